"""A run's result in words."""

from collections.abc import Mapping
from typing import Any

from gaopt.report.text import TextTable, show_list, show_params
from gaopt.runs.records import Interval, TuningResult, floor_of, tested_units, unit_of
from gaopt.stats.display import score_label, show_interval, show_score
from gaopt.stats.metrics import ClassReport, Measures
from gaopt.studies.evaluation import Evaluation
from gaopt.text import counted, printable

LONGEST_FACT = 2000
ENDINGS = {
    "finished": "it had nothing more to try",
    "generations": "the last generation was done",
    "stagnation": "the best score had stopped rising",
    "budget": "the budget was spent",
    "time": "the time was up",
    "interrupted": "it was interrupted; the same command resumes it",
}


def run_facts(result: TuningResult) -> dict[str, str]:
    chosen = zip(result["features"], result["feature_names"], strict=True)
    counts = {"failed": result["failed_fits"], "dropped early": result["dropped_fits"]}
    unscored = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    scoring, units = result["scoring"], f"{unit_of(result)}s"
    facts = {
        "Features": f"{result['n_features']} of {result['n_features_in']}: "
        + show_list([f"{name} ({number})" for number, name in chosen]),
        "Parameters": show_params(result["params"]),
        "Stability": _stability(result),
        "Model": _team(result),
        "timbl options": result["timbl_options"] or result.get("timbl_note"),
        "Search": f"{counted(result['fits'], 'fit')}{unscored}, "
        f"{counted(result['evaluations'], 'evaluation')}, "
        f"{result['seconds']:.1f} s; {ENDINGS[result['stopped']]}",
        "Search score": f"{show_score(result['search_score'], scoring)} (optimistic: the best "
        f"seen in {result['folds']} folds of {result['search_rows']:,} {units}, where the defaults "
        f"get {show_score(result['default_search_score'], scoring)})",
    }
    if not result["test_rows"]:
        facts["Test score"] = f"none, as no {units} were held out"
    return {
        name: fact if len(fact) <= LONGEST_FACT else "too long to show; see result.json"
        for name, fact in facts.items()
        if isinstance(fact, str) and fact
    }


def _team(result: TuningResult) -> str | None:
    if members := result.get("ensemble"):
        if len(members) == 1:
            return "the one member below, as no blend did better; above is the best search score"
        return f"a blend of {len(members)} candidates; above is the best single one"
    if result["stopped"] == "interrupted" and result["voters"] == 1:
        return "the best single candidate so far"  # Even if an ensemble was asked for.
    others = result["voters"] - 1
    return f"a vote of this candidate and {others} others" if others else None


def _stability(result: TuningResult) -> str | None:
    if not (stability := result.get("stability")):
        return None
    if result["n_features"] == result["n_features_in"]:
        return None  # Nothing was selected.
    always = stability["folds"].count(result["folds"])
    return (
        f"every fold also keeps {always} of these {result['n_features']} features; two folds share "
        f"{stability['overlap']:.0%} of theirs on average ({stability['by_chance']:.0%} by chance)"
    )


def members_table(result: TuningResult) -> TextTable:
    def changes(params: Mapping[str, Any]) -> str:
        changed = {name: v for name, v in params.items() if result["params"].get(name, ()) != v}
        return show_params(changed) if changed else "none"

    rows = [
        (
            f"{member['weight']:.2f}",
            show_score(member["search_score"], result["scoring"]),
            changes(member["params"]),
            show_list([str(number) for number in member["features"]]),
        )
        for member in result.get("ensemble", [])
    ]
    return TextTable(
        ("weight", "search score", "parameters unlike the best's", "features"), rows, labels=4
    )


def held_out_scores(result: TuningResult) -> list[tuple[str, float | None, Interval]]:
    scores = [
        ("chosen model", result["test_score"], result["test_interval"]),
        ("default learner", result["default_score"], result["default_interval"]),
        (floor_of(result), result["majority_score"], result["majority_interval"]),
    ]
    if (single := result.get("single_score")) is not None:
        scores.insert(1, ("best single candidate", single, result.get("single_interval")))
    return scores if result["majority_score"] is not None else scores[:-1]


def held_out_table(result: TuningResult) -> TextTable:
    scoring, tested = result["scoring"], f"{result['test_rows']:,} {tested_units(result)}"
    rows = [
        (name, show_score(score, scoring), show_interval(interval, scoring))
        for name, score, interval in held_out_scores(result)
    ]
    return TextTable((f"Test score, {tested}", score_label(scoring), "95% interval"), rows)


def front_table(result: TuningResult) -> TextTable:
    rows = [
        (
            str(number),
            show_list(point["feature_names"]),
            show_params(point["params"]),
            str(len(point["features"])),
            show_score(point["search_score"], result["scoring"]),
        )
        for number, point in enumerate(result["front"], 1)
    ]
    return TextTable(("point", "features", "parameters", "count", "search score"), rows, labels=3)


def _front_text(result: TuningResult) -> str:
    """The long lists of features go last, so that a terminal shows the figures beside the point."""
    table = front_table(result)
    header, *rows = (
        (point, count, score, params, features)
        for point, features, params, count, score in (table.header, *table.rows)
    )
    return TextTable(header, rows, labels=len(header)).text()


def facts_text(facts: Mapping[str, str]) -> str:
    width = max(map(len, facts)) + 2
    return "\n".join(f"{name + ':':<{width}}{printable(fact)}" for name, fact in facts.items())


def run_text(result: TuningResult) -> str:
    parts = [facts_text(run_facts(result))]
    if result.get("ensemble"):
        parts.append(f"Members of the blend:\n{members_table(result).text()}")
    if result["front"]:
        parts.append(f"Pareto front; predict --point N uses any point:\n{_front_text(result)}")
    if result["rules"]:
        parts.append("\n".join(["Rules, learned from all rows:", *map(printable, result["rules"])]))
    if result["test_rows"]:
        parts.append(held_out_table(result).text())
    parts += [printable(f"Warning: {warning}") for warning in result.get("warnings", [])]
    return "\n\n".join(parts)


def show_measures(scores: Measures) -> list[str]:
    return [show_score(each) for each in (scores["precision"], scores["recall"], scores["f1"])]


def class_table(report: ClassReport) -> TextTable:
    averages = [("micro average", report["micro"]), ("macro average", report["macro"])]
    rows = [
        (name, *show_measures(scores), str(scores.get("support", "")))
        for name, scores in (*report["classes"].items(), *averages)
    ]
    return TextTable(("class", "precision", "recall", "F", "rows"), rows)


def confusion_table(report: ClassReport) -> TextTable:
    counts = {(gold, predicted): count for gold, predicted, count in report["confusion"]}
    names = list(report["classes"])
    rows = [(gold, *(str(counts.get((gold, name), 0)) for name in names)) for gold in names]
    return TextTable(("true / predicted", *names), rows)


def evaluation_text(result: Evaluation, per_class: bool) -> str:
    scoring, by_class, units = result["scoring"], result["per_class"], f"{result['unit']}s"
    how = f"{result['folds']}-fold cross-validation" if result["folds"] else f"the test {units}"
    count = f"{result['n_rows']} {units}"
    if result["n_correct"] is not None:
        count = f"{result['n_correct']} of {result['n_rows']} right"
    score = show_score(result["score"], scoring)
    parts = [printable(f"{score_label(scoring)}: {score} ({count}, on {how})")]
    if per_class and by_class:
        parts += [table(by_class).text() for table in (class_table, confusion_table)]
    return "\n\n".join(parts)
