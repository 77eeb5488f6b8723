"""Choosing a folder's figures, and overlaying those of several folders."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaopt.errors import GaoptError
from gaopt.report import cost_plots
from gaopt.report.canvas import Chart, new_axes, new_figure
from gaopt.report.comparison_plots import comparison_charts
from gaopt.report.cost_plots import COSTS, MEASURES, Groups
from gaopt.report.learning_curve import curve_charts
from gaopt.report.legends import named_groups
from gaopt.report.look import Look
from gaopt.report.panel_plots import panel_charts
from gaopt.report.run_plots import run_charts
from gaopt.report.sources import traces_of
from gaopt.runs.folder import RunFolder

_OVERLAID = ("fitness", *COSTS, *MEASURES)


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


def choose(charts: Iterable[Chart], kind: str | None, owner: object) -> Chart:
    """The chart of this kind, or else the first."""
    charts = list(charts)
    for chart in charts:
        if kind in (None, chart.kind):
            return chart
    kinds = ", ".join(dict.fromkeys(chart.kind for chart in charts))
    raise GaoptError(f"{owner} has no figure {kind!r}. Its kinds: {kinds}.")


def plot(runs: Sequence[RunFolder], kind: str | None, ax: Axes | None, look: Look) -> Axes:
    """Draw one figure of one run, or of several together."""
    if len(runs) > 1:
        return look.draw(choose(_overlays(_groups(runs)), kind, "The overlay of these runs"), ax)
    charts = charts_of(runs[0])
    if kind in _OVERLAID and all(chart.kind != kind for chart in charts):
        charts += _overlays(_groups(runs))
    return look.draw(choose(charts, kind, runs[0].folder), ax)


def overlay(runs: Sequence[RunFolder], look: Look) -> Figure:
    """The best score against fits and against seconds."""
    groups, figure = _groups(runs), new_figure()
    axes = [new_axes(ax) for ax in figure.subplots(len(COSTS))]
    look.prepare(axes[0], len(axes))
    for ax, cost in zip(axes, COSTS, strict=True):
        title = _title("Best search score", groups) if ax is axes[0] else None
        cost_plots.draw_cost(ax, groups, cost, title)
    look.finish(axes)
    return figure


def _overlays(groups: Groups) -> Iterator[Chart]:
    traces = [trace for group in groups.values() for trace in group]
    title = _title("Best search score", groups)
    if any(map(cost_plots.has_generations, traces)):
        draw = partial(cost_plots.draw_generations, groups=_with_fits(groups), title=title)
        yield Chart("fitness", "The best search score by generation.", draw)
    for cost in COSTS:
        draw = partial(cost_plots.draw_cost, groups=groups, cost=cost, title=title)
        yield Chart(cost, f"The best search score by {cost}.", draw)
    for measure, caption in MEASURES.items():
        if all(t.history and all(measure in step for step in t.history) for t in traces):
            draw = partial(cost_plots.draw_measure, groups=groups, measure=measure)
            yield Chart(measure, caption, partial(draw, title=_title(measure.title(), groups)))


def _title(subject: str, groups: Groups) -> str:
    has_band = any(len(traces) > 1 for traces in groups.values())
    return f"{subject}: mean and range" if has_band else subject


def _with_fits(groups: Groups) -> Groups:
    """Generations hide what each method spent, so the legend says it."""
    named = {}
    for name, traces in groups.items():
        fits = sorted(len(trace.journal.fits) for trace in traces)
        spent = " to ".join(f"{count:,}" for count in dict.fromkeys((fits[0], fits[-1])))
        named[f"{name}: {spent} {'fit' if spent == '1' else 'fits'}"] = traces
    return named


def _groups(runs: Sequence[RunFolder]) -> Groups:
    searches = []
    for run in {run.folder.resolve(): run for run in runs}.values():
        if run.kind == "learning-curve":
            raise GaoptError(f"{run.folder} holds a learning curve, which cannot be overlaid.")
        traces = [t for t in traces_of(run) if run.kind == "search" or not t.method.is_floor]
        if not traces:
            raise _nothing_to_show(run)
        searches += [(run, trace) for trace in traces]
    if len(scorings := sorted({trace.scoring for _, trace in searches})) > 1:
        raise GaoptError(f"Runs with different scores cannot be overlaid: {', '.join(scorings)}.")
    return named_groups(searches)


def _nothing_to_show(run: RunFolder) -> GaoptError:
    is_curve = run.kind == "learning-curve"
    cause = "it is unfinished" if is_curve else "no search in it has a usable fit"
    return GaoptError(
        f"{run.folder} has nothing to show yet: {cause}. Repeat its command to resume it."
    )
