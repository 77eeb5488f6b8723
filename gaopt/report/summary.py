"""A run's result in words."""

from collections.abc import Mapping
from typing import Any

from gaopt.datasets.formats.table import counted
from gaopt.report.text import (
    TextTable,
    printable,
    score_label,
    show_interval,
    show_params,
    show_score,
)
from gaopt.stats.metrics import MEASURES

ENDINGS = {
    "finished": "it had nothing more to try",
    "generations": "the last generation was done",
    "stagnation": "the best score had stopped rising",
    "budget": "the budget was spent",
    "time": "the time was up",
    "interrupted": "it was interrupted; the same command resumes it",
}


def run_facts(result: Mapping[str, Any]) -> dict[str, str]:
    chosen = zip(result["features"], result["feature_names"], strict=True)
    counts = {"failed": result["failed_fits"], "dropped early": result["dropped_fits"]}
    unscored = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    scoring = result["scoring"]
    facts = {
        "Features": f"{result['n_features']} of {result['n_features_in']}: "
        + ", ".join(f"{name} ({number})" for number, name in chosen),
        "Parameters": show_params(result["params"]),
        "Model": result["voters"] > 1
        and f"a vote of this candidate and {result['voters'] - 1} others",
        "timbl options": result["timbl_options"],
        "Search": f"{counted(result['fits'], 'fit')}{unscored}, "
        f"{counted(result['evaluations'], 'evaluation')}, "
        f"{result['seconds']:.1f} s; {ENDINGS[result['stopped']]}",
        "Search score": f"{show_score(result['search_score'], scoring)} (optimistic: the best "
        f"seen in {result['folds']} folds of {result['search_rows']:,} rows, where the defaults "
        f"get {show_score(result['default_search_score'], scoring)})",
    }
    if not result["test_rows"]:
        facts["Test score"] = "none, as no rows were held out"
    return {name: fact for name, fact in facts.items() if fact}


def held_out_table(result: Mapping[str, Any]) -> TextTable:
    scoring = result["scoring"]
    names = {"test": "chosen model", "default": "default learner", "majority": "majority class"}
    return TextTable(
        (f"Test score, {result['test_rows']:,} unseen rows", score_label(scoring), "95% interval"),
        [
            (
                name,
                show_score(result[f"{key}_score"], scoring),
                show_interval(result[f"{key}_interval"], scoring),
            )
            for key, name in names.items()
        ],
    )


def front_table(result: Mapping[str, Any]) -> TextTable:
    rows = [
        (
            str(number),
            ", ".join(point["feature_names"]),
            show_params(point["params"]),
            str(len(point["features"])),
            show_score(point["search_score"], result["scoring"]),
        )
        for number, point in enumerate(result["front"], 1)
    ]
    return TextTable(("point", "features", "parameters", "count", "search score"), rows, labels=3)


def _front_text(result: Mapping[str, Any]) -> str:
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


def run_text(result: Mapping[str, Any]) -> str:
    parts = [facts_text(run_facts(result))]
    if result["front"]:
        parts.append(f"Pareto front; predict --point N uses any point:\n{_front_text(result)}")
    if result["rules"]:
        parts.append("\n".join(["Rules, learned from all rows:", *map(printable, result["rules"])]))
    if result["test_rows"]:
        parts.append(held_out_table(result).text())
    return "\n\n".join(parts)


def class_table(report: Mapping[str, Any]) -> TextTable:
    averages = [(f"{kind} average", report[kind]) for kind in ("micro", "macro")]
    rows = [
        (name, *(show_score(scores[m]) for m in MEASURES), str(scores.get("support", "")))
        for name, scores in (*report["classes"].items(), *averages)
    ]
    return TextTable(("class", "precision", "recall", "F", "rows"), rows)


def confusion_table(report: Mapping[str, Any]) -> TextTable:
    counts = {(gold, predicted): count for gold, predicted, count in report["confusion"]}
    names = list(report["classes"])
    rows = [(gold, *(str(counts.get((gold, name), 0)) for name in names)) for gold in names]
    return TextTable(("true / predicted", *names), rows)


def evaluation_text(result: Mapping[str, Any], per_class: bool) -> str:
    scoring = result["scoring"]
    how = f"{result['folds']}-fold cross-validation" if result["folds"] else "the test rows"
    parts = [
        printable(
            f"{score_label(scoring)}: {show_score(result['score'], scoring)} "
            f"({result['n_correct']} of {result['n_rows']} right, on {how})"
        )
    ]
    if per_class:
        parts += [table(result["per_class"]).text() for table in (class_table, confusion_table)]
    return "\n\n".join(parts)
