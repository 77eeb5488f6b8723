"""The tables of one search."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from gaopt.report.run_facts import is_best_single
from gaopt.report.text import TextTable, show_list, show_params
from gaopt.runs.insight_records import Importance
from gaopt.runs.records import Interval, TuningResult, floor_of, joins_of, tested_units
from gaopt.space.formula_genes import formulas_of
from gaopt.stats.display import score_label, show_interval, show_score
from gaopt.studies.evaluation import Evaluation
from gaopt.text import counted

FEW_FEATURES = 10


def held_out_scores(result: TuningResult) -> list[tuple[str, float | None, Interval]]:
    """Each tested model's title, score and interval."""
    scores = [
        ("chosen model", result["test_score"], result["test_interval"]),
        ("default learner", result["default_score"], result["default_interval"]),
        (floor_of(result), result["majority_score"], result["majority_interval"]),
    ]
    single = result.get("single_score")
    if single is not None and not (is_best_single(result) and single == result["test_score"]):
        scores.insert(1, ("best single candidate", single, result.get("single_interval")))
    return [row for row in scores if row[1] is not None]


def held_out_table(result: TuningResult) -> TextTable:
    """The test scores and their intervals."""
    scoring, tested = result["scoring"], f"{result['test_rows']:,} {tested_units(result)}"
    rows = [
        (name, show_score(score, scoring), show_interval(interval, scoring))
        for name, score, interval in held_out_scores(result)
    ]
    return TextTable((f"Test score, {tested}", score_label(scoring), "95% interval"), rows)


def further_table(
    result: TuningResult | Evaluation, subject: str = "The chosen model"
) -> TextTable:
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
    return TextTable((subject, heading, "of"), rows)


def importance_table(found: Sequence[Importance], heading: str = "feature") -> TextTable:
    """Columns with their importance and its interval."""
    rows = [
        (each["feature"], show_score(each["importance"]), show_interval(each["interval"]))
        for each in found
    ]
    return TextTable((heading, "importance (%)", "95% interval"), rows)


def _changes(params: Mapping[str, object], result: TuningResult) -> str:
    plain = {name: value for name, value in params.items() if name not in formulas_of(params)}
    changed = {name: v for name, v in plain.items() if result["params"].get(name, ()) != v}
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


def _numbers(features: Sequence[int], out_of: int) -> str:
    if len(features) == out_of > FEW_FEATURES:
        return f"all {out_of}"
    return show_list([str(number) for number in features])


def _and_formulas(params: Mapping[str, object]) -> str:
    return f", and {counted(count, 'formula')}" if (count := len(formulas_of(params))) else ""


def members_table(result: TuningResult) -> TextTable:
    """The members of a blend, with their weights."""
    rows = [
        (
            f"{member['weight']:.2f}",
            show_score(member["search_score"], result["scoring"]),
            _changes(member["params"], result),
            _numbers(member["features"], result["n_features_in"]) + _and_formulas(member["params"]),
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
