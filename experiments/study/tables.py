"""The study's tables and figures, from the results of its commands."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product, zip_longest
from pathlib import Path
from statistics import mean, median

import numpy as np
from matplotlib.figure import Figure
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from experiments.results import markdown
from experiments.study.paper import TABLE_1, TABLE_2
from experiments.study.protocol import (
    CONDITIONS,
    LEARNERS,
    REDUCED_BUDGET,
    TAGGING_SETS,
    Result,
    Study,
)
from gaopt import load_run

PAPER_CONDITIONS = ("default", "grid", "forward")
EXACT_BELOW = 1000  # Disagreements, as in `gaopt compare`.
SMALLEST_P = 0.001
TESTED_PAIRS = (("forward", "default"), ("ga", "forward"))
GAINS = ("gain in search score", "real gain")
Details = tuple[list[str], list[list[str]]]  # A CSV file's header and rows.


def _percent(score: float) -> str:
    return f"{100 * score:.2f}"


def _yes_or_no(fact: bool) -> str:
    return "yes" if fact else "no"


def _groups(study: Study) -> dict[str, Sequence[str]]:
    """The label of each row on the page, and the sets that it averages."""
    others = (n for n in study.small_sets + study.tagging_sets if n not in study.sense_sets)
    return {"mean of the sense sets": study.sense_sets} | {name: [name] for name in others}


def _means(study: Study, names: Sequence[str], learner: str, honest: bool) -> dict[str, float]:
    scores = [_scores(study, name, learner, honest) for name in names]
    return {method: mean(own[method] for own in scores) for method in CONDITIONS}


def _cells(study: Study, names: Sequence[str], learner: str, honest: bool) -> list[str]:
    return [
        _percent(score) + "†" * any(study.is_reduced(name, learner, method) for name in names)
        for method, score in _means(study, names, learner, honest).items()
    ]


def _details(study: Study, honest: bool, more_header: list[str], more: Callable) -> Details:
    """A row for each set and learner: its scores, and the cells of `more(label, sets, learner)`."""
    groups, rows = {name: [name] for name in study.sense_sets} | _groups(study), []
    for (label, names), learner in product(groups.items(), LEARNERS):
        scores = map(_percent, _means(study, names, learner, honest).values())
        reduced = _yes_or_no(any(study.is_reduced(name, learner, "ga") for name in names))
        rows.append([label, learner, *scores, reduced, *more(label, names, learner)])
    kind = "test" if honest else "search"
    header = ["set", "learner", *(f"{title}: {kind} accuracy (%)" for title in CONDITIONS.values())]
    return [*header, f"GA limited to {REDUCED_BUDGET} fits", *more_header], rows


def _papers(table: dict, names: Sequence[str], learner: str) -> list[str]:
    return [f"{score:.2f}" for score in np.mean([table[name][learner] for name in names], axis=0)]


def _beside_paper(study: Study, groups: dict[str, Sequence[str]], honest: bool) -> str:
    paper, rows = TABLE_2 if honest else TABLE_1, []
    for (label, names), learner in product(groups.items(), LEARNERS):
        theirs = [f" ({score})" for score in _papers(paper, names, learner)]
        cells = zip_longest(_cells(study, names, learner, honest), theirs, fillvalue="")
        rows.append([label, learner, *map("".join, cells)])
    return markdown(("set", "learner", *CONDITIONS.values()), rows, labels=2)


def table_1(study: Study) -> str:
    return _beside_paper(study, _groups(study), honest=False)


def table_1_details(study: Study) -> Details:
    header = [f"{CONDITIONS[method]}: the paper's accuracy (%)" for method in PAPER_CONDITIONS]
    return _details(study, False, header, lambda _, *cell: _papers(TABLE_1, *cell))


def table_2(study: Study) -> str:
    return _beside_paper(study, {name: [name] for name in study.tagging_sets}, honest=True)


def _scores(study: Study, name: str, learner: str, honest: bool) -> dict[str, float]:
    """Table 1's scores; or if `honest`, the same cells' scores on unseen rows."""
    if honest and name not in TAGGING_SETS:
        return {m: each["test_score"] for m, each in study.nested(name, learner)["methods"].items()}
    key = "test_score" if honest else "search_score"
    return {method: result[key] for method, result in study.cells(name, learner).items()}


def _mcnemar(a_is_right: np.ndarray, b_is_right: np.ndarray) -> float:
    only_a, only_b = np.sum(a_is_right & ~b_is_right), np.sum(b_is_right & ~a_is_right)
    exact = only_a + only_b < EXACT_BELOW or only_a == only_b
    return mcnemar([[0, only_a], [only_b, 0]], exact=exact).pvalue


def _p_values(study: Study, name: str, learner: str) -> dict[tuple[str, str], float]:
    """McNemar's test with Holm's correction, for each condition against each earlier one."""
    if name not in TAGGING_SETS:
        return {(p["a"], p["b"]): p["p_value"] for p in study.nested(name, learner)["pairs"]}
    right = {method: study.right_on_test_rows(name, learner, method) for method in CONDITIONS}
    pairs = [(a, b) for b, a in combinations(CONDITIONS, 2)]
    p_values = [_mcnemar(right[a], right[b]) for a, b in pairs]
    return dict(zip(pairs, multipletests(p_values, method="holm")[1], strict=True))


def _gains(study: Study, names: Sequence[str], learner: str) -> list[str]:
    seen, unseen = (_means(study, names, learner, honest) for honest in (False, True))
    return [f"{100 * (each['forward'] - each['default']):+.1f}" for each in (seen, unseen)]


def nested_table(study: Study) -> str:
    rows = [
        [label, learner, *_cells(study, names, learner, True), *_gains(study, names, learner)]
        for (label, names), learner in product(_groups(study).items(), LEARNERS)
    ]
    return markdown(("set", "learner", *CONDITIONS.values(), *GAINS), rows, labels=2)


def nested_details(study: Study) -> Details:
    def figures(label: str, names: Sequence[str], learner: str) -> list[str]:
        tested = ["", ""] * len(TESTED_PAIRS)
        if label in names:  # One set, not a mean.
            p_values, tested = _p_values(study, label, learner), []
            for p in (p_values[pair] for pair in TESTED_PAIRS):
                tested += [f"{max(p, SMALLEST_P):.3f}", _yes_or_no(p < SMALLEST_P)]
        return [*_gains(study, names, learner), *tested]

    header = [f"forward selection over defaults: {gain} (points)" for gain in GAINS]
    for a, b in TESTED_PAIRS:
        pair = f"{CONDITIONS[a]} against {CONDITIONS[b]}"
        header += [f"{pair}: p-value", f"{pair}: p-value is an upper bound"]
    return _details(study, True, header, figures)


def claim_table(study: Study) -> str:
    rows, held = [], [0, 0]
    for name in study.small_sets + study.tagging_sets:
        row = [name]
        for honest in (False, True):
            by_learner = (_scores(study, name, learner, honest) for learner in LEARNERS)
            scores = 100 * np.array([[own[m] for m in PAPER_CONDITIONS] for own in by_learner])
            leads = scores[0] - scores[1]
            within, between = np.ptp(scores, axis=1).mean(), np.abs(leads).mean()
            held[honest] += within > between
            row += [f"{within:.1f}", f"{between:.1f}", _yes_or_no(leads.min() < 0 < leads.max())]
        rows.append(row)
    total = ["range exceeds gap", *(cell for n in held for cell in (f"{n} of {len(rows)}", "", ""))]
    header = (
        f"{kind}: {what}" for kind in ("search", "unseen") for what in ("range", "gap", "flips")
    )
    return markdown(("set", *header), [*rows, total])


def _fit_scores(result: Result) -> Iterator[float]:
    with (Path(result["run_dir"]) / "journal.jsonl").open() as journal:
        for record in map(json.loads, journal):
            if "fit" in record:
                yield record["fit"]["score"]


def optimum_table(study: Study) -> str:
    everything = study.climb("exhaustive")
    size, top = everything["search_rows"], everything["search_score"]
    rows = []
    for method, results in {"exhaustive": [everything], **study.climbs()}.items():
        right = [round(size * result["search_score"]) for result in results]
        found = [list(_fit_scores(r)).index(r["search_score"]) + 1 for r in results]
        short = ", ".join(str(round(size * top) - count) for count in right)
        rows.append(
            (
                method,
                f"{median(right):.0f}",
                short,
                f"{median(found):,.0f}",
                f"{median(r['fits'] for r in results):,.0f}",
            )
        )
    optima = sum(score == top for score in _fit_scores(everything))
    header = (
        "method",
        f"rows right, of {size:,}",
        "rows short of the optimum",
        "fits until its best score",
        "fits in all",
    )
    return (
        f"{markdown(header, rows)}\n\nThe best of the {everything['evaluations']:,} combinations "
        f"scores {_percent(top)}%, and {optima} of the fits reach that score.\n"
        "In TiMBL's options, the simplest of the best combinations is "
        f"`{everything['timbl_options'] or everything['timbl_note']}`."
    )


def curve_table(study: Study) -> str:
    rows = []
    for point in sorted(
        study.learning_curve()["points"], key=lambda p: LEARNERS.index(p["learner"])
    ):
        bands = point["parameters"], point["joint"]
        spreads = (band["upper_quartile"] - band["lower_quartile"] for band in bands)
        gain = max(band["max"] for band in bands) - point["default"]
        figures = map(_percent, (point["default"], *spreads, gain))
        rows.append(
            (
                point["learner"],
                f"{point['rows']:,}",
                *figures,
                f"{100 * gain / (1 - point['default']):.0f}%",
            )
        )
    header = ("learner", "training rows", "default", "spread: parameters", "spread: with features")
    return markdown((*header, "best minus default", "errors removed"), rows)


def save_figures(study: Study, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    for ax, kind in zip(figure.subplots(1, 2), ("parameters", "joint"), strict=True):
        load_run(study.learning_curve()["run_dir"]).plot(kind, ax)
    figure.savefig(folder / "learning-curve.png", dpi=90)
