"""The study's tables and figures, from the results of its commands."""

import json
from collections.abc import Iterator, Sequence
from itertools import combinations, product, zip_longest
from pathlib import Path
from statistics import mean, median

import numpy as np
from matplotlib.figure import Figure
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from experiments.results import markdown
from experiments.study.paper import TABLE_1, TABLE_2
from experiments.study.protocol import CONDITIONS, LEARNERS, TAGGING_SETS, Result, Study
from gaopt import load_run

PAPER_CONDITIONS = ("default", "grid", "forward")
EXACT_BELOW = 1000  # Disagreements, as in `gaopt compare`.


def _percent(score: float) -> str:
    return f"{100 * score:.2f}"


def _groups(study: Study) -> dict[str, Sequence[str]]:
    """The label of each row, and the sets that it averages."""
    sets = study.small_sets + study.tagging_sets
    return {name: [name] for name in sets} | {"mean of the sense sets": study.sense_sets}


def _means(study: Study, names: Sequence[str], learner: str, honest: bool) -> dict[str, float]:
    scores = [_scores(study, name, learner, honest) for name in names]
    return {method: mean(own[method] for own in scores) for method in CONDITIONS}


def _cells(study: Study, names: Sequence[str], learner: str, honest: bool) -> list[str]:
    return [
        _percent(score) + "†" * any(study.is_reduced(name, learner, method) for name in names)
        for method, score in _means(study, names, learner, honest).items()
    ]


def _beside_paper(study: Study, groups: dict[str, Sequence[str]], honest: bool) -> str:
    paper, rows = TABLE_2 if honest else TABLE_1, []
    for (label, names), learner in product(groups.items(), LEARNERS):
        theirs = [f" ({m:.2f})" for m in np.mean([paper[name][learner] for name in names], axis=0)]
        cells = zip_longest(_cells(study, names, learner, honest), theirs, fillvalue="")
        rows.append([label, learner, *map("".join, cells)])
    return markdown(("set", "learner", *CONDITIONS.values()), rows, labels=2)


def table_1(study: Study) -> str:
    return _beside_paper(study, _groups(study), honest=False)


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


def nested_table(study: Study) -> str:
    rows = []
    for (label, names), learner in product(_groups(study).items(), LEARNERS):
        seen, unseen = (_means(study, names, learner, honest) for honest in (False, True))
        gains = (f"{100 * (each['forward'] - each['default']):+.1f}" for each in (seen, unseen))
        tested = ["", ""]
        if label in names:  # One set, not a mean.
            p_values = _p_values(study, label, learner)
            shown = p_values["forward", "default"], p_values["ga", "forward"]
            tested = ["< 0.001" if p < 0.001 else f"{p:.3f}" for p in shown]
        rows.append([label, learner, *_cells(study, names, learner, honest=True), *gains, *tested])
    figures = ("gain in Table 1", "real gain", "p: (iii) to (i)", "p: (iv) to (iii)")
    return markdown(("set", "learner", *CONDITIONS.values(), *figures), rows, labels=2)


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
            row += [
                f"{within:.1f}",
                f"{between:.1f}",
                "yes" if leads.min() < 0 < leads.max() else "no",
            ]
        rows.append(row)
    total = ["range exceeds gap", *(cell for n in held for cell in (f"{n} of {len(rows)}", "", ""))]
    header = (
        f"{kind}: {what}" for kind in ("Table 1", "unseen") for what in ("range", "gap", "flips")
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
        f"right of {size:,}",
        "rows short of the optimum",
        "fits to its best",
        "fits in all",
    )
    return (
        f"{markdown(header, rows)}\n\nOf {everything['evaluations']:,} settings the best scores "
        f"{_percent(top)}%, which {optima} of the fits reach. The simplest is "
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
    return markdown((*header, "best minus default", "share of its errors"), rows)


def save_figures(study: Study, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    for ax, kind in zip(figure.subplots(1, 2), ("parameters", "joint"), strict=True):
        load_run(study.learning_curve()["run_dir"]).plot(kind, ax)
    figure.savefig(folder / "learning-curve.png", dpi=90)
