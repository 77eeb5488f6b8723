"""A comparison's result as tables and text."""

import textwrap

from gaopt.report.text import TextTable
from gaopt.runs.records import ComparisonResult, Findings, unit_of
from gaopt.search.methods import recorded_method
from gaopt.stats.display import score_label, show_interval, show_p, show_score
from gaopt.text import printable

TESTS = {
    "mcnemar": "McNemar's test",
    "randomisation": "approximate randomisation",
    "t": "the paired t-test",
    "corrected-t": "the corrected paired t-test",
    "5x2cv-t": "the 5x2cv t-test",
    "5x2cv-f": "the 5x2cv F-test",
    "wilcoxon": "Wilcoxon's signed-rank test",
}


def sections(result: ComparisonResult) -> dict[str, Findings]:
    """A heading and its `methods`, `pairs`, test and `diagnosis`, for each set and for all."""
    notes = f", {len(result['seeds'])} seeds" if len(result["seeds"]) > 1 else ""
    notes += f", votes of {result['vote']}" if result["vote"] > 1 else ""
    notes += f", ensembles of up to {size}" if (size := result.get("ensemble", 1)) > 1 else ""
    parts: dict[str, Findings] = {}
    units = f"{unit_of(result)}s"
    notes += f", searched on dev {units}" if result.get("dev") else ""
    for name, data in result["datasets"].items():
        folds = data["outer_folds"]
        tested = f"{folds} outer folds" if folds else f"{data['test_rows']:,} test {units}"
        parts[f"{name}: {data['rows']:,} {units}, {tested}{notes}"] = data
    if len(parts) > 1:
        friedman = result["friedman_p_value"]
        ranks = "" if friedman is None else f" (Friedman's test: p {show_p(friedman, '= ')})"
        parts[f"Mean of {len(parts)} data sets{ranks}"] = result
    return parts


def methods_table(section: Findings, scoring: str) -> TextTable:
    header = ("method", "search", "test", "95% interval", "optimism", "features", "fits", "seconds")
    rows = [
        (
            name,
            show_score(summary["search_score"], scoring),
            show_score(summary["test_score"], scoring),
            show_interval(summary["interval"], scoring),
            show_score(summary["optimism"], scoring, "+"),
            "-" if recorded_method(summary["method"]).is_floor else f"{summary['n_features']:.1f}",
            str(summary["fits"]),
            f"{summary['seconds']:.1f}",
        )
        for name, summary in section["methods"].items()
    ]
    return TextTable(header, rows)


def pairs_table(section: Findings, scoring: str) -> TextTable:
    """Differences from the majority class are listed only where they are not significant."""
    floors = [
        n for n, each in section["methods"].items() if recorded_method(each["method"]).is_floor
    ]
    rows = [
        (
            pair["a"],
            pair["b"],
            show_score(pair["difference"], scoring, "+"),
            show_p(pair["p_value"]),
            "yes" if pair["significant"] else "no",
        )
        for pair in section["pairs"]
        if not (pair["b"] in floors and pair["significant"] and pair["difference"] > 0)
    ]
    return TextTable(("method", "against", "difference", "p", "detectable"), rows, labels=2)


def pairs_caption(section: Findings) -> str:
    test, count = TESTS[section["significance_test"]], len(section["pairs"])
    return f"By {test}" + (f", with Holm's correction for {count} pairs" if count > 1 else "")


def comparison_text(result: ComparisonResult) -> str:
    scoring, parts = result["scoring"], []
    for heading, section in sections(result).items():
        title = printable(f"{heading}; {score_label(scoring)}")
        parts.append(f"{title}\n{methods_table(section, scoring).text()}")
        if (pairs := pairs_table(section, scoring)).rows:
            parts.append(f"{pairs_caption(section)}\n{pairs.text()}")
    lines = (
        textwrap.fill(printable(line), 100, subsequent_indent="  ") for line in result["verdict"]
    )
    return "\n\n".join([*parts, "\n".join(["Verdict", *lines])])
