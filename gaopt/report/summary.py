"""A run's result in words."""

import textwrap
from collections.abc import Iterator, Mapping
from statistics import fmean

from gaopt.report.class_tables import class_table, confusion_list, confusion_matrix
from gaopt.report.text import TextTable, show_list, show_params
from gaopt.runs.records import (
    Interval,
    Result,
    Stability,
    TuningResult,
    floor_of,
    joins_of,
    tested_units,
    unit_of,
)
from gaopt.search.endings import Ending
from gaopt.stats.display import (
    TEST_TITLES,
    gap_sentence,
    is_fraction,
    score_label,
    show_interval,
    show_p,
    show_score,
)
from gaopt.studies.evaluation import Evaluation
from gaopt.text import counted, listed, printable

LONGEST_FACT, MAIN_CONFUSIONS = 2000, 5
TEMPLATES = "templates.txt"


def run_facts(result: TuningResult) -> dict[str, str]:
    """The winner and the search, as named facts."""
    counts = {"failed": result["failed_fits"], "dropped early": result["dropped_fits"]}
    unscored = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    scoring, units = result["scoring"], f"{unit_of(result)}s"
    facts = {
        "Templates" if result.get("templates") else "Features": _features(result),
        "Cost": _cost(result),
        "Parameters": show_params(result["params"]),
        "Stability": _stability(result),
        "Model": _team(result),
        "timbl options": result["timbl_options"] or result.get("timbl_note"),
        "Search": f"{counted(result['fits'], 'fit')}{unscored}, "
        f"{counted(result['evaluations'], 'evaluation')}, "
        f"{result['seconds']:.1f} s; {Ending(result['stopped']).wording}",
        "Time": f"{total:.1f} s, with the final model"
        if (total := result.get("total_seconds"))
        else None,
        "Search score": f"{show_score(result['search_score'], scoring)} (optimistic: "
        f"{_searched_on(result)}, where the defaults "
        f"get {show_score(result['default_search_score'], scoring)})",
        "Finalists": _final(result),
    }
    if result.get("dev_rows"):
        use = "also learns" if result.get("trained_on_dev") else "does not learn"
        facts["Dev file"] = f"the final model {use} from its {units}"
    if not result["test_rows"]:
        facts["Test score"] = f"none, as no {units} were held out"
    return {
        name: fact if len(fact) <= LONGEST_FACT else "too long to show; see result.json"
        for name, fact in facts.items()
        if isinstance(fact, str) and fact
    }


def _cost(result: TuningResult) -> str | None:
    return f"{result['cost']:,.10g}, for these features" if "cost" in result else None


def _features(result: TuningResult) -> str:
    share = f"{result['n_features']} of {result['n_features_in']}"
    if not result.get("templates"):
        chosen = zip(result["features"], result["feature_names"], strict=True)
        return f"{share}: " + show_list([f"{name} ({number})" for number, name in chosen])
    added = (result["templates"] or [])[result["n_features"] :]  # A join may repeat a template.
    if joins := [text for text in added if text in joins_of(result["params"]).values()]:
        share += f", and {len(joins)} composed ({listed(joins, 3)})"
    return f"{share}; {TEMPLATES} lists them all"


def _searched_on(result: TuningResult) -> str:
    seen = "one of the best seen" if result.get("finalists") else "the best seen"
    trained = f"{result['search_rows']:,} {unit_of(result)}s"
    if n_dev := result.get("dev_rows"):
        return f"{seen} on {counted(n_dev, f'dev {unit_of(result)}')} after training on {trained}"
    return f"{seen} in {counted(result['folds'], 'fold')} of {trained}"


def _final(result: TuningResult) -> str | None:
    if not (finalists := result.get("finalists")):
        return None
    fresh = finalists[0]["fresh_scores"]
    return (
        f"{len(finalists)}, scored again with {counted(len(fresh), 'fresh training seed')}; "
        f"this one has the best mean, {show_score(fmean(fresh), result['scoring'])}"
    )


def all_trained(result: TuningResult) -> str:
    """What the stored model has learned from."""
    left_out = result.get("dev_rows") and not result.get("trained_on_dev")
    return f"all {'training ' if left_out else ''}{unit_of(result)}s"


def _team(result: TuningResult) -> str | None:
    if members := result.get("ensemble"):
        if len(members) == 1:
            why = (
                "no blend did better in the time"
                if result.get("families")
                else "no blend did better"
            )
            return f"the one member below, as {why}; above is the best search score"
        used = counted(len({n for member in members for n in member["features"]}), "feature")
        return f"a blend of {len(members)} candidates, on {used}; above is the best single one"
    if result["stopped"] == Ending.INTERRUPTED and result["voters"] == 1:
        return "the best single candidate so far"  # Even if an ensemble was asked for.
    others = result["voters"] - 1
    return f"a vote of this candidate and {others} others" if others else None


def stability_of(result: TuningResult) -> Stability | None:
    """It says nothing unless features were selected, and in several folds."""
    is_telling = result["n_features"] < result["n_features_in"] and result["folds"] > 1
    return result.get("stability") if is_telling else None


def _stability(result: TuningResult) -> str | None:
    if not (stability := stability_of(result)):
        return None
    always = stability["folds"].count(result["folds"])
    return (
        f"every fold also keeps {always} of these {result['n_features']} features; two folds share "
        f"{stability['overlap']:.0%} of theirs on average ({stability['by_chance']:.0%} by chance)"
    )


def _changes(params: Mapping[str, object], result: TuningResult) -> str:
    changed = {name: v for name, v in params.items() if result["params"].get(name, ()) != v}
    return show_params(changed) if changed else "none"


def finalists_table(result: TuningResult) -> TextTable:
    """The candidates of a play-off, with their fresh scores."""
    scoring, rows = result["scoring"], []
    for number, finalist in enumerate(result.get("finalists", []), 1):
        fresh, joins = finalist["fresh_scores"], joins_of(finalist["params"])
        plain = {name: value for name, value in finalist["params"].items() if name not in joins}
        rows.append(
            (
                str(number),
                _changes(plain, result),
                f"{len(finalist['features'])}" + (f" and {len(joins)} composed" if joins else ""),
                show_score(finalist["search_score"], scoring),
                show_score(fmean(fresh), scoring),
                show_interval((min(fresh), max(fresh)), scoring),
            )
        )
    labels = ("finalist", "parameters unlike the winner's", "features")
    return TextTable((*labels, "search score", "fresh mean", "fresh range"), rows, len(labels))


def members_table(result: TuningResult) -> TextTable:
    """The members of a blend, with their weights."""
    rows = [
        (
            f"{member['weight']:.2f}",
            show_score(member["search_score"], result["scoring"]),
            _changes(member["params"], result),
            show_list([str(number) for number in member["features"]]),
        )
        for member in result.get("ensemble", [])
    ]
    return TextTable(
        ("weight", "search score", "parameters unlike the best's", "features"), rows, labels=4
    )


def families_table(result: TuningResult) -> TextTable:
    """Each learner's part in a search that chose among them."""
    families = result.get("families", [])
    total = sum(family["seconds"] for family in families) or 1
    rows = [
        (
            family["learner"],
            show_score(family["search_score"], result["scoring"]),
            f"{family['fits']:,}",
            f"{family['seconds'] / total:.0%}",
            f"{family['weight']:.2f}",
        )
        for family in families
    ]
    return TextTable(("learner", "best search score", "fits", "share of time", "weight"), rows)


def conditions(result: Result) -> Iterator[str]:
    """What a reader must know to take the scores rightly."""
    unit = unit_of(result)
    if result.get("by_time"):
        yield (
            f"The split is by time: each fold and hold-out lies after all its training {unit}s. "
            f"Time is the --order column, or without one the order of the {unit}s themselves."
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


def held_out_scores(result: TuningResult) -> list[tuple[str, float | None, Interval]]:
    """Each tested model's title, score and interval."""
    scores = [
        ("chosen model", result["test_score"], result["test_interval"]),
        ("default learner", result["default_score"], result["default_interval"]),
        (floor_of(result), result["majority_score"], result["majority_interval"]),
    ]
    if (single := result.get("single_score")) is not None:
        scores.insert(1, ("best single candidate", single, result.get("single_interval")))
    return scores if result["majority_score"] is not None else scores[:-1]


def held_out_table(result: TuningResult) -> TextTable:
    """The test scores and their intervals."""
    scoring, tested = result["scoring"], f"{result['test_rows']:,} {tested_units(result)}"
    rows = [
        (name, show_score(score, scoring), show_interval(interval, scoring))
        for name, score, interval in held_out_scores(result)
    ]
    return TextTable((f"Test score, {tested}", score_label(scoring), "95% interval"), rows)


def further_table(result: TuningResult) -> TextTable:
    """The test scores besides the search's own."""
    scores = result.get("further_scores", [])
    rows = [
        (
            each["name"],
            show_score(each["score"], each.get("scoring", "accuracy")),
            f"{each['count']:,} {each['counted']}",
        )
        for each in scores
    ]
    heading = "score" if any("scoring" in each for each in scores) else "%"
    return TextTable(("The chosen model", heading, "of"), rows)


def front_table(result: TuningResult) -> TextTable:
    """The points of a Pareto front."""
    rows = [
        (
            str(number),
            show_list(point["feature_names"]),
            show_params(point["params"]),
            str(len(point["features"])),
            *([f"{point['cost']:,.10g}"] if "cost" in result else []),
            show_score(point["search_score"], result["scoring"]),
        )
        for number, point in enumerate(result["front"], 1)
    ]
    sizes = ("count", "cost") if "cost" in result else ("count",)
    return TextTable(("point", "features", "parameters", *sizes, "search score"), rows, labels=3)


def _front_text(result: TuningResult) -> str:
    """The long lists of features go last, so that a terminal shows the figures beside the point."""
    table = front_table(result)
    shown = -1 if result.get("templates") else None  # No terminal is wide enough for templates.
    header, *rows = (
        (point, *figures, params, features)[:shown]
        for point, features, params, *figures in (table.header, *table.rows)
    )
    return TextTable(header, rows, labels=len(header)).text()


def facts_text(facts: Mapping[str, str]) -> str:
    """Named facts, in aligned lines."""
    width = max(map(len, facts)) + 2
    return "\n".join(f"{name + ':':<{width}}{printable(fact)}" for name, fact in facts.items())


def run_text(result: TuningResult) -> str:
    """A search's result, as the command prints it."""
    parts = [facts_text(run_facts(result))]
    if result.get("families"):
        parts.append("\n".join([families_table(result).text(), *map(printable, result["notes"])]))
    if result.get("ensemble"):
        parts.append(f"Members of the blend:\n{members_table(result).text()}")
    if result["front"]:
        parts.append(f"Pareto front; predict --point N uses any point:\n{_front_text(result)}")
    if result["front"] and result.get("finalists"):
        parts.append("Without --point, predict uses the best finalist, which may be off the front.")
    if result["rules"]:
        heading = f"Rules, learned from {all_trained(result)}:"
        parts.append("\n".join(map(printable, [heading, *result["rules"]])))
    if result["test_rows"]:
        parts.append(held_out_table(result).text())
    if result.get("further_scores"):
        parts.append(further_table(result).text())
    by_class = result["per_class"] or {}
    if (
        "nouns" in by_class
        and (errors := confusion_list(result["per_class"], MAIN_CONFUSIONS)).rows
    ):
        parts.append(f"Its main confusions:\n{errors.text()}")
    if notes := [*default_verdict(result), *conditions(result), *result.get("advice", [])]:
        parts.append("\n".join(textwrap.fill(printable(note), 100) for note in notes))
    parts += [printable(f"Warning: {warning}") for warning in result.get("warnings", [])]
    return "\n\n".join(parts)


def evaluation_text(result: Evaluation, per_class: bool) -> str:
    """One setting's score, as `gaopt evaluate` prints it."""
    scoring, by_class, units = result["scoring"], result["per_class"], f"{result['unit']}s"
    given = f"the {'dev' if result.get('on_dev') else 'test'} {units}"
    how = f"{result['folds']}-fold cross-validation" if result["folds"] else given
    count = f"{result['n_rows']} {units}"
    if by_class and (nouns := by_class.get("nouns")):
        total = sum(scores["support"] for scores in by_class["classes"].values())
        right = round(by_class["micro"]["recall"] * total)
        count = f"{right} of {total} {nouns['counted']} right in {count}"
    elif result["n_correct"] is not None:
        count = f"{result['n_correct']} of {result['n_rows']} right"
    score = show_score(result["score"], scoring)
    parts = [printable(f"{score_label(scoring)}: {score} ({count}, on {how})")]
    if per_class and by_class:
        confusions = confusion_list if "nouns" in by_class else confusion_matrix
        parts += [class_table(by_class).text(), confusions(by_class).text()]
    return "\n\n".join(parts)
