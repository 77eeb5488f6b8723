"""A comparison's result as tables and text."""

import textwrap
from collections.abc import Iterable, Iterator

from gaopt.report import panel_tables
from gaopt.report.text import TextTable, show_list, show_params
from gaopt.runs.records import ComparisonResult, DatasetFindings, Findings, unit_of
from gaopt.search.methods import recorded_method
from gaopt.stats.display import (
    TEST_TITLES,
    direction,
    score_label,
    show_gap,
    show_interval,
    show_p,
    show_score,
)
from gaopt.text import printable


def sections(result: ComparisonResult) -> dict[str, Findings]:
    """A heading and its `methods`, `pairs`, test and `diagnosis`, for each set and for all."""
    notes = f", {len(result['seeds'])} seeds" if len(result["seeds"]) > 1 else ""
    notes += f", votes of {result['vote']}" if result["vote"] > 1 else ""
    notes += f", ensembles of up to {size}" if (size := result.get("ensemble", 1)) > 1 else ""
    parts: dict[str, Findings] = {}
    units = f"{unit_of(result)}s"
    notes += f", searched on dev {units}" if result.get("dev") else ""
    notes += ", split by time" if result.get("by_time") else ""
    notes += f", scores weighted by {unit_of(result)}" if result.get("weighted") else ""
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
    """Each method's scores and work."""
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
    """Differences from the trivial learner are listed only where they are not significant."""
    better = direction(scoring)
    floors = [
        n for n, each in section["methods"].items() if recorded_method(each["method"]).is_floor
    ]
    rows = [
        (
            pair["a"],
            pair["b"],
            show_score(pair["difference"], scoring, "+"),
            show_gap(pair.get("difference_interval"), scoring),
            show_p(pair["p_value"]),
            "yes" if pair["significant"] else "no",
        )
        for pair in section["pairs"]
        if not (pair["b"] in floors and pair["significant"] and better * pair["difference"] > 0)
    ]
    rows += [
        (pair["a"], pair["b"], show_score(pair["difference"], scoring, "+"), "-", "-", "not tested")
        for pair in section.get("untested_pairs", [])
    ]
    header = ("method", "against", "difference", "95% interval", "p", "detectable")
    if any("difference_interval" in pair for pair in section["pairs"]):
        return TextTable(header, rows, labels=2)
    return TextTable(header[:3] + header[4:], [row[:3] + row[4:] for row in rows], labels=2)


def winners_table(section: DatasetFindings, scoring: str) -> TextTable:
    """What each search chose, method by method."""
    names, systems = section["feature_names"], list(section["methods"])
    searches = [each for each in section["searches"] if recorded_method(each["method"]).searches]
    rows = [
        (
            each["system"],
            str(each["seed"]),
            str(each["fold"]),
            f"all {len(names)}"
            if len(each["features"]) == len(names)
            else show_list([names[number - 1] for number in each["features"]]),
            show_params(each["params"]),
            show_score(each["search_score"], scoring),
            show_score(each["test_score"], scoring),
        )
        for each in sorted(searches, key=lambda each: systems.index(each["system"]))
    ]
    header = ("method", "seed", "fold", "features", "parameters", "search", "test")
    return TextTable(header, rows, labels=5)


def pairs_caption(section: Findings, scoring: str) -> str:
    """How the pairs were tested."""
    test, count = TEST_TITLES[section["significance_test"]], len(section["pairs"])
    if not count:
        return "Not tested"
    caption = f"By {test}" + (f", with Holm's correction for {count} pairs" if count > 1 else "")
    return f"{caption}; below 0, the method errs less" if direction(scoring) < 0 else caption


def comparison_text(result: ComparisonResult) -> str:
    """A comparison's result, as the command prints it."""
    scoring, parts = result["scoring"], []
    for heading, section in sections(result).items():
        title = printable(f"{heading}; {score_label(scoring)}")
        parts.append(f"{title}\n{methods_table(section, scoring).text()}")
        if (pairs := pairs_table(section, scoring)).rows:
            parts.append(f"{pairs_caption(section, scoring)}\n{pairs.text()}")
    for name, data in result["datasets"].items():
        where = printable(f"{name}: ") if len(result["datasets"]) > 1 else ""
        parts += [where + part for part in _panel_parts(data, scoring)]
    return "\n\n".join([*parts, _wrapped("Verdict", result["verdict"])])


def _panel_parts(data: DatasetFindings, scoring: str) -> Iterator[str]:
    if fronts := data.get("pareto"):
        table = panel_tables.panels_table(fronts, scoring)
        yield f"{panel_tables.panels_caption(fronts)}\n{table.text()}"
    if data.get("stability"):
        yield _wrapped(panel_tables.STABILITY, panel_tables.stability_lines(data))


def _wrapped(heading: str, lines: Iterable[str]) -> str:
    filled = (textwrap.fill(printable(line), 100, subsequent_indent="  ") for line in lines)
    return "\n".join([heading, *filled])
