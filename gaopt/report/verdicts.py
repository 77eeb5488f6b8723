"""What a run's test shows, in sentences."""

from collections.abc import Iterator

from gaopt.runs.insight_records import is_clear
from gaopt.runs.records import Result, TuningResult, tested_units, unit_of
from gaopt.stats.display import TEST_TITLES, gap_sentence, is_fraction, show_p, show_score


def conditions(result: Result) -> Iterator[str]:
    """What a reader must know to take the scores rightly."""
    unit = unit_of(result)
    if result.get("by_time"):
        yield (
            f"The split is by time: each fold and hold-out lies after all its training {unit}s. "
            f"Time is the --order column, or without one the order of the {unit}s themselves."
        )
    if result.get("task") == "annotate":
        yield (
            "Scores start from the treebank's own words and sentences. In plain text, wrong cuts "
            "cost a little more."
        )
    if result.get("weighted"):
        by_class = " Scores by class and confusions are not: they count rows."
        yield (
            f"Scores, intervals and tests are weighted by each {unit}'s weight."
            + by_class * bool(result.get("per_class"))
        )


def default_verdict(result: TuningResult) -> Iterator[str]:
    """Whether the chosen model beats the default learner, if that can be told."""
    if not (paired := result.get("against_default")):
        if reason := result.get("not_tested"):
            yield f"Not tested against the default learner: {reason}."
        elif result["default_score"] is not None and result["test_interval"] is None:
            yield f"The {tested_units(result)} are too few or too alike for a significance test."
        return
    finding = "No detectable difference between the chosen model and the default learner"
    if result.get("beats_default"):
        finding = "The chosen model beats the default learner"
    elif paired["significant"]:
        finding = "The default learner beats the chosen model"
    scoring, test = result["scoring"], TEST_TITLES[paired["significance_test"]]
    difference = show_score(paired["difference"], scoring, "+")
    if is_fraction(scoring):
        difference += " points"
    yield (
        f"{finding} on the {tested_units(result)}: a difference in {scoring} of "
        f"{difference} (p {show_p(paired['p_value'], '= ')}, by {test})."
        + gap_sentence(paired.get("difference_interval"), scoring, paired["significant"])
    )


def weakest_class(result: TuningResult) -> str | None:
    """The class of which the model finds the smallest share, unless it finds all of every class."""
    by_class = result["per_class"]
    if not by_class or "nouns" in by_class:
        return None
    present = {name: each for name, each in by_class["classes"].items() if each["support"]}
    name, scores = min(present.items(), key=lambda pair: pair[1]["recall"])
    if scores["recall"] == 1:
        return None
    found = round(scores["recall"] * scores["support"])
    claimed = sum(count for _, predicted, count in by_class["confusion"] if predicted == name)
    return (
        f"The hardest class is {name}: the model finds {found:,} of its {scores['support']:,} "
        f"test rows, and wrongly gives it to {claimed - found:,} more."
    )


def no_drivers(result: TuningResult) -> str | None:
    """What to say if no column is known to drive the model."""
    if not (found := result.get("importance")):
        return result.get("importance_note")
    if any(map(is_clear, found)):
        return None
    if found[0]["interval"] is None:
        return "The test groups are too few to tell which columns drive the model."
    return f"No column clearly helps the model on the {tested_units(result)}."
