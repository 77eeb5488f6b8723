"""The best score against what it cost, for several searches at once."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from gaopt.report.canvas import (
    add_heading,
    frame,
    label,
    method_style,
    plotted,
    scale_of,
    search_axis,
)
from gaopt.report.sources import Trace
from gaopt.stats.display import direction
from gaopt.stats.metrics import Floats

COSTS = ("fits", "seconds")
POINTS = 150
SHORTEST_TIME = 1e-3  # A logarithmic axis has no zero.


def draw_cost(
    ax: Axes, groups: Mapping[str, Sequence[Trace]], cost: str, title: str | None
) -> None:
    """One line for the mean of each group of searches, in a band from its worst to its best."""
    scoring = next(iter(groups.values()))[0].scoring
    spare_markers, seen = cycle("xd*1p+"), set()
    settled, tops, ends, better = [], [], [], direction(scoring)
    for name, traces in groups.items():
        method = traces[0].method
        style = method_style(method.name)
        if method.name in seen:
            style["marker"] = next(spare_markers)
        seen.add(method.name)
        spent, best = _aligned(traces, cost)
        best = plotted(best, scoring)
        mean, colour = best.mean(axis=0), style["color"]
        marks = [*range(POINTS - 1, 0, -POINTS // 4)]
        ax.step(spent, mean, where="post", markevery=marks, label=label(name, 44), **style)
        if not method.searches:
            ax.axhline(mean[-1], color=colour, linestyle=style["linestyle"], linewidth=1)
        elif len(traces) > 1:
            low, high = best.min(axis=0), best.max(axis=0)
            ax.fill_between(spent, low, high, step="post", color=colour, alpha=0.13, linewidth=0)
        settled.append((better * best[:, -1]).min())
        tops.append((better * best).max())
        ends += [spent[0], spent[-1]]
    # The first fits of a greedy search lie so low that they would flatten everything else.
    span = max(tops) - min(settled) or 0.02 * (abs(max(tops)) or scale_of(scoring))
    worst = min(better * end for end in ax.get_ylim())
    frame(ax, max(worst, min(settled) - 0.5 * span), max(tops) + 0.06 * span, scoring)
    ax.set_xscale("log")
    ax.set_xlim(min(ends) / 1.25, max(ends) * 1.25)
    steps = (1,) if max(ends) / min(ends) > 2000 else (1, 2, 5)
    ax.xaxis.set_major_locator(LogLocator(subs=steps))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlabel(f"{cost} (logarithmic scale)")
    ax.set_ylabel(f"best {search_axis(scoring)}")
    if title is not None:
        add_heading(ax, title, min(5, max(1, 80 // (max(map(len, groups)) + 8))))


def _aligned(traces: Sequence[Trace], cost: str) -> tuple[Floats, Floats]:
    """Common costs, and `best[search, cost]`. A search that has ended keeps its last score."""
    curves = [trace.best_so_far(cost) for trace in traces]
    first = max(SHORTEST_TIME, *(spent[0] for spent, _ in curves))
    last = max(first, *(spent[-1] for spent, _ in curves))
    grid = np.geomspace(first, last, POINTS).clip(first, last)
    return grid, np.array([best[spent.searchsorted(grid, "right") - 1] for spent, best in curves])
