"""Several searches at once: their best score by its cost, or a measure by generation."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from gaopt.report import canvas
from gaopt.report.canvas import label, method_style, plotted, search_axis
from gaopt.report.sources import Trace
from gaopt.report.stretch import name_scores
from gaopt.search.methods import GA
from gaopt.stats.metrics import Floats

Groups = Mapping[str, Sequence[Trace]]  # Searches that share a curve, by its name.
Measure = Literal["diversity", "hypervolume"]
MEASURES: dict[Measure, str] = {
    "diversity": "The share of features and genes in which two candidates differ, on average.",
    "hypervolume": "The area under the Pareto front so far.",
}
# For further curves of one method. No built-in method has these dashes or markers.
SPARE_COLOURS = (canvas.BLACK, "#44AA99", "#882255", "#999933", "#332288")
SPARE_DASHES = (
    (4, 2),
    (1, 1),
    (6, 1.5, 1, 1.5, 1, 1.5, 1, 1.5),
    (3, 4),
    (9, 1, 3, 1),
    (1, 2, 4, 2),
)
SPARE_MARKERS = "xd+p1H2"
COSTS = ("fits", "seconds")
POINTS = 150
SHORTEST_TIME = 1e-3  # A logarithmic axis has no zero.


def draw_cost(ax: Axes, groups: Groups, cost: str, title: str | None) -> None:
    """One line for the mean of each group of searches, in a band from its worst to its best."""
    scoring, ends = _scoring(groups), []
    for name, traces, style in _styled(groups):
        spent, best = _aligned(traces, cost)
        best = plotted(best, scoring)
        _draw_band(ax, spent, best, name, style, step="post")
        if not traces[0].method.searches:
            ax.axhline(best[:, -1].mean(), color=style["color"], ls=style["linestyle"], lw=1)
        ends += [spent[0], spent[-1]]
    ax.set_xscale("log")
    ax.set_xlim(min(ends) / 1.25, max(ends) * 1.25)
    steps = (1,) if max(ends) / min(ends) > 40 * canvas.room(ax) ** 2 else (1, 2, 5)
    ax.xaxis.set_major_locator(LogLocator(subs=steps))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlabel(f"{cost} (logarithmic scale)")
    name_scores(ax, f"best {search_axis(scoring)}", scoring, _settled(groups))
    if title is not None:
        canvas.add_heading(ax, title, 5)


def has_generations(trace: Trace) -> bool:
    """Whether it is a GA's, with at least one generation done."""
    return trace.method.step_name == GA.step_name and bool(trace.history)


def draw_generations(ax: Axes, groups: Groups, title: str) -> None:
    """The best score by generation. A method that has none is a level line at its final score."""
    scoring = _scoring(groups)
    evolved = (trace for traces in groups.values() for trace in traces if has_generations(trace))
    last = max(len(trace.history) for trace in evolved)
    for name, traces, style in _styled(groups):
        if all(map(has_generations, traces)):
            best = _padded([[step["best"] for step in trace.history] for trace in traces])
            steps = np.arange(1.0, best.shape[1] + 1)
        else:
            steps = np.linspace(1, max(2, last), POINTS)
            best = np.array([[trace.best_so_far("fits")[1][-1]] * POINTS for trace in traces])
        _draw_band(ax, steps, plotted(best, scoring), name, style)
    canvas.count_along(ax, GA.step_name)
    name_scores(ax, f"best {search_axis(scoring)}", scoring, _settled(groups))
    canvas.add_heading(ax, title)


def draw_measure(ax: Axes, groups: Groups, measure: Measure, title: str) -> None:
    """A measure that every search's history has, step by step."""
    for name, traces, style in _styled(groups):
        values = _padded([[step[measure] for step in trace.history] for trace in traces])
        _draw_band(ax, np.arange(1.0, values.shape[1] + 1), values, name, style)
    step_names = dict.fromkeys(traces[0].method.step_name for traces in groups.values())
    canvas.count_along(ax, " or ".join(step_names))
    ax.set_ylabel(measure)
    canvas.add_heading(ax, title)


def _settled(groups: Groups) -> list[float]:
    """The best scores over the last quarter of each search, as drawn."""
    traces = [trace for group in groups.values() for trace in group]
    searched = [trace for trace in traces if not trace.method.is_floor] or traces
    curves = [plotted(trace.best_so_far("fits")[1], trace.scoring) for trace in searched]
    return [curve[place] for curve in curves for place in (3 * len(curve) // 4, -1)]


def _scoring(groups: Groups) -> str:
    return next(iter(groups.values()))[0].scoring


def _styled(groups: Groups) -> Iterator[tuple[str, Sequence[Trace], dict[str, Any]]]:
    """A method's first curve has its style. Any other differs in colour, dashes and marker."""
    taken, spares = [], count()
    for name, traces in groups.items():
        style = method_style(traces[0].method.name)
        if style in taken:
            spare = next(spares)
            style = {
                "color": SPARE_COLOURS[spare % len(SPARE_COLOURS)],
                "linestyle": (0, SPARE_DASHES[spare % len(SPARE_DASHES)]),
                "marker": SPARE_MARKERS[spare % len(SPARE_MARKERS)],
            }
        taken.append(style)
        yield name, traces, style


def _draw_band(
    ax: Axes,
    places: Floats,
    values: Floats,
    name: str,
    style: dict[str, Any],
    step: Literal["post"] | None = None,
) -> None:
    """The mean and the range of `values[search, place]`."""
    # Curves often coincide, so each has its markers in other places.
    gap = max(1, len(places) // 4)
    shift = len(ax.get_legend_handles_labels()[0]) * max(1, gap // 5) % gap
    marks = sorted({len(places) - 1, *range(len(places) - 1 - shift - gap, -1, -gap)})
    joined = f"steps-{step}" if step else "default"
    mean, shown = values.mean(axis=0), label(name, 200)
    ax.plot(places, mean, drawstyle=joined, markevery=marks, label=shown, **style)
    if len(values) > 1:
        # In grey, only the dashes of its edge tell whose band it is.
        fill, edge = (to_rgba(style["color"], alpha) for alpha in (0.12, 0.6))
        low, high = values.min(axis=0), values.max(axis=0)
        band = ax.fill_between(places, low, high, step=step, facecolor=fill, edgecolor=edge)
        band.set(linewidth=0.5, linestyle=[style["linestyle"]])


def _padded(curves: Sequence[Sequence[float]]) -> Floats:
    """A search that has ended keeps its last value."""
    length = max(map(len, curves))
    return np.array([np.pad(curve, (0, length - len(curve)), "edge") for curve in curves])


def _aligned(traces: Sequence[Trace], cost: str) -> tuple[Floats, Floats]:
    """Common costs, and `best[search, cost]`. A search that has ended keeps its last score."""
    curves = [trace.best_so_far(cost) for trace in traces]
    first = max(SHORTEST_TIME, *(spent[0] for spent, _ in curves))
    last = max(first, *(spent[-1] for spent, _ in curves))
    grid = np.geomspace(first, last, POINTS).clip(first, last)
    return grid, np.array([best[spent.searchsorted(grid, "right") - 1] for spent, best in curves])
