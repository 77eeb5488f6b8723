"""Choosing a folder's figures, and overlaying those of several folders."""

import json
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaopt.errors import GaoptError
from gaopt.report.canvas import Chart, new_axes, new_figure
from gaopt.report.comparison_plots import comparison_charts
from gaopt.report.cost_plots import COSTS, draw_cost
from gaopt.report.learning_curve import curve_charts
from gaopt.report.panel_plots import panel_charts
from gaopt.report.run_plots import run_charts
from gaopt.report.sources import Trace, traces_of
from gaopt.runs.folder import RunFolder

_SET_BY_SEED = ("seed", "data", "labels", "folds")  # The seed picks the hold-out and the folds.


def charts_of(run: RunFolder) -> list[Chart]:
    """All the charts that a folder's contents allow."""
    if run.kind == "learning-curve":
        charts = list(curve_charts(run.result)) if run.result else []
    else:
        charts = list(run_charts(run) if run.kind == "search" else comparison_charts(run))
        charts += panel_charts(run)
    if not charts:
        raise _nothing_to_show(run)
    return charts


def plot(run: RunFolder, kind: str | None, ax: Axes | None) -> Axes:
    """Draw the chart of this kind, or else the first."""
    charts = {chart.kind: chart for chart in charts_of(run)}
    if kind is not None and kind not in charts:
        raise GaoptError(f"{run.folder} has no figure {kind!r}. Its kinds: {', '.join(charts)}.")
    return charts[kind or next(iter(charts))].plot(ax)


def overlay(runs: Sequence[RunFolder]) -> Figure:
    """The best score against fits and seconds. Searches that differ only in seed share a band."""
    groups = _groups(runs)
    if len(scorings := sorted({traces[0].scoring for traces in groups.values()})) > 1:
        raise GaoptError(f"Runs with different scores cannot be overlaid: {', '.join(scorings)}.")
    figure = new_figure(7 + 0.2 * len(groups))
    for ax, cost in zip(figure.subplots(2), COSTS, strict=True):
        draw_cost(new_axes(ax), groups, cost, "Best search score" if cost == COSTS[0] else None)
    return figure


def _groups(runs: Sequence[RunFolder]) -> dict[str, list[Trace]]:
    alike: dict[str, tuple[str, list[Trace]]] = {}
    for run in runs:
        if run.kind == "learning-curve":
            raise GaoptError(f"{run.folder} holds a learning curve, which cannot be overlaid.")
        if not (traces := traces_of(run)):
            raise _nothing_to_show(run)
        for trace in traces:
            name = run.folder.resolve().name
            if run.kind == "comparison":
                if trace.method.is_floor:
                    continue
                name = f"{trace.dataset}, {trace.learner}, {trace.method.name}"
            identity = trace.journal.header["identity"]
            setup = {key: value for key, value in identity.items() if key not in _SET_BY_SEED}
            key = json.dumps([trace.dataset, run.kind, setup], sort_keys=True)
            alike.setdefault(key, (name, []))[1].append(trace)
    if not alike:
        raise _nothing_to_show(runs[0])
    groups: dict[str, list[Trace]] = {}
    for name, traces in alike.values():
        name += f" and {len(traces) - 1} alike" if len(traces) > 1 else ""
        groups[f"{name} ({len(groups) + 1})" if name in groups else name] = traces
    return groups


def _nothing_to_show(run: RunFolder) -> GaoptError:
    is_curve = run.kind == "learning-curve"
    cause = "it is unfinished" if is_curve else "no search in it has a usable fit"
    return GaoptError(
        f"{run.folder} has nothing to show yet: {cause}. Repeat its command to resume it."
    )
