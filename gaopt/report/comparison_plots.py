"""The figures of a comparison."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gaopt.report import canvas, parameter_plots
from gaopt.report.canvas import BLACK, GREY, Chart, add_heading, method_style, name_rows, scale_of
from gaopt.report.cost_plots import COSTS, draw_cost
from gaopt.report.export import file_suffixes
from gaopt.report.feature_plots import draw_selection
from gaopt.report.sources import Trace, traces_of
from gaopt.report.stretch import name_scores
from gaopt.runs.folder import RunFolder
from gaopt.runs.records import DatasetFindings, Findings
from gaopt.search.methods import GRID, METHODS, recorded_method
from gaopt.stats.display import score_label

CONDITIONS = ("default", "grid", "forward")  # Daelemans and Hoste's (i), (ii) and (iii).


def comparison_charts(run: RunFolder) -> Iterator[Chart]:
    """The figures that this comparison has the data for, the main one first.

    Where there are several data sets or learners, a kind ends in their names: `fits-make-timbl`.
    """
    traces = [trace for trace in traces_of(run) if not trace.method.is_floor]
    result: Any = run.result or {"datasets": dict.fromkeys(trace.dataset for trace in traces)}
    datasets = result["datasets"]
    if run.result and len(datasets) > 1:
        title = f"Mean of {len(datasets)} data sets"
        yield Chart(
            "scores",
            "Mean test scores over the data sets, beside the optimistic search scores.",
            partial(_draw_scores, section=result, scoring=result["scoring"], title=title),
        )
    for name, suffix in file_suffixes(datasets).items():
        own = [trace for trace in traces if trace.dataset == name]
        tested = _result_charts(name, datasets[name], result["scoring"]) if run.result else ()
        for chart in (*tested, *_journal_charts(name, own, datasets[name])):
            kind, dash, learner = chart.kind.partition("-")
            yield replace(chart, kind=kind + suffix + dash + learner)


def _result_charts(name: str, section: DatasetFindings, scoring: str) -> Iterator[Chart]:
    yield Chart(
        "scores",
        "Test scores with their 95% intervals, beside the optimistic search scores.",
        partial(_draw_scores, section=section, scoring=scoring, title=name),
    )
    if searches := [s for s in section["searches"] if recorded_method(s["method"]).selects]:
        yield Chart(
            "features",
            "How often each method kept each feature, over the outer folds and seeds.",
            partial(draw_selection, searches=searches, names=section["feature_names"], title=name),
        )


def _journal_charts(
    name: str, traces: Sequence[Trace], section: Findings | None
) -> Iterator[Chart]:
    learners: dict[str, dict[str, list[Trace]]] = {}
    place = {method: number for number, method in enumerate(METHODS)}
    for trace in sorted(traces, key=lambda trace: place.get(trace.method.name, len(place))):
        learners.setdefault(trace.learner, {}).setdefault(trace.method.name, []).append(trace)
    if any(trace.method.name in CONDITIONS[1:] for trace in traces):
        yield Chart(
            "spread",
            "Search scores of all settings tried, by learner and condition.",
            partial(_draw_spread, learners=learners, section=section, title=name),
        )
    for learner, suffix in file_suffixes(learners).items():
        methods, title = learners[learner], f"{name}, {learner}"
        for cost in COSTS:
            yield Chart(
                cost + suffix,
                f"Best search score by {cost}: mean and range over outer folds and seeds.",
                partial(draw_cost, groups=methods, cost=cost, title=title),
            )
        # A grid tries every value equally often and on the same features: the fairest evidence.
        evidence = methods.get(GRID.name) or [
            trace for group in methods.values() for trace in group
        ]
        if effects := parameter_plots.parameter_effects(parameter_plots.evaluations_of(evidence)):
            draw = partial(parameter_plots.draw_parameters, effects=effects, title=title)
            draw = partial(draw, scoring=evidence[0].scoring)
            yield Chart("parameters" + suffix, parameter_plots.CAPTION, draw)


def _draw_scores(ax: Axes, section: Findings, scoring: str, title: str) -> None:
    scale, methods = scale_of(scoring), section["methods"]
    rows = [1.4 * row + 0.3 for row in range(len(methods))]
    for row, summary in zip(rows, methods.values(), strict=True):
        style = method_style(summary["method"], linestyle="")
        if summary["interval"]:
            ax.hlines(row, *scale * np.array(summary["interval"]), color=style["color"], lw=2)
        ax.plot(scale * summary["test_score"], row, markersize=7, **style)
        ax.plot(scale * summary["search_score"], row - 0.45, markerfacecolor="white", **style)
    has_intervals = any(summary["interval"] for summary in methods.values())
    shape, meaning = ("o-", "test, 95% interval") if has_intervals else ("o", "test")
    ax.plot([], [], shape, color=BLACK, label=f"filled: {meaning}")
    ax.plot([], [], "o", color=BLACK, markerfacecolor="white", label="hollow: search (optimistic)")
    name_rows(ax, list(methods), rows)
    ax.grid(True, axis="y", alpha=0.25)
    serious = [each for each in methods.values() if not recorded_method(each["method"]).is_floor]
    settled = [
        scale * score
        for each in serious or methods.values()
        for score in (each["test_score"], each["search_score"], *(each["interval"] or ()))
    ]
    name_scores(ax, canvas.label(score_label(scoring)), scoring, settled, is_across=True)
    add_heading(ax, title)


def _draw_spread(
    ax: Axes,
    learners: Mapping[str, Mapping[str, list[Trace]]],
    section: Findings | None,
    title: str,
) -> None:
    summaries = section["methods"].values() if section else ()
    tested = {(each["learner"], each["method"]): each["test_score"] for each in summaries}
    names: list[str] = []
    rows: list[float] = []
    for group, (learner, methods) in enumerate(learners.items()):
        for method in (method for method in CONDITIONS if method in methods):
            scoring, row = methods[method][0].scoring, 1.4 * len(rows) + 0.7 * group + 0.1
            scores = np.concatenate([trace.scores() for trace in methods[method]])
            quantiles = canvas.plotted(np.quantile(scores, (0, 0.25, 0.5, 0.75, 1)), scoring)
            lowest, low, median, high, highest = quantiles
            colour = method_style(method)["color"]
            ax.hlines((row, row), (lowest, low), (highest, high), colour, lw=(1.2, 9), alpha=0.7)
            ax.plot(median, row, "|", color=BLACK, markersize=13, markeredgewidth=2)
            if (learner, method) in tested:
                score = scale_of(scoring) * tested[learner, method]
                ax.plot(score, row, "*", color=BLACK, markerfacecolor="white", markersize=11)
            names.append(f"{learner}: {method}")
            rows.append(row)
    ax.plot([], [], color=GREY, linewidth=1.2, label="range")
    ax.plot([], [], color=GREY, linewidth=7, alpha=0.7, solid_capstyle="butt", label="middle half")
    ax.plot([], [], "|", color=BLACK, markersize=10, markeredgewidth=2, label="median")
    if tested:
        ax.plot([], [], "*", color=BLACK, markerfacecolor="white", ms=11, label="winner's test")
    name_rows(ax, names, rows)
    ax.set_xlabel(canvas.search_axis(scoring))
    add_heading(ax, title)
