"""Figures of the columns that drive a model, and of how they move its predictions."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from gaopt.report.canvas import BLACK, BLUE, GREEN, RED, Chart, add_heading, label, name_rows
from gaopt.runs.insight_records import Effect, Importance, is_clear
from gaopt.runs.records import TuningResult

IMPORTANCE_MEANS = (
    "A column's importance is the share of the target's variance that the model explains thanks to "
    "it, found by swapping its cells between rows. It shows what the model leans on, not what "
    "causes what: columns that say the same thing share their credit, or one takes it all."
)
MOST_BARS = 15
SERIES = ((BLUE, "o"), (RED, "s"), (GREEN, "^"))


def driver_charts(result: TuningResult) -> Iterator[Chart]:
    """Those that the result has the figures for."""
    found = result.get("importance", [])
    if any(each["importance"] for each in found):
        caption = "Each column's importance. A pale bar may well be chance."
        yield Chart("importance", caption, partial(_draw_importance, found=found))
    if effects := result.get("effects"):
        caption = "The mean prediction if every test row had this value, and kept its other cells."
        draw = partial(_draw_effects, effects=effects, is_quantity="quantity" in result)
        yield Chart("effects", caption, draw)


def _draw_importance(ax: Axes, found: Sequence[Importance]) -> None:
    shown = found[:MOST_BARS]
    colours = [BLUE if is_clear(each) else "#c4d5e0" for each in shown]
    ax.barh(range(len(shown)), [100 * each["importance"] for each in shown], color=colours)
    if shown[0]["interval"]:
        low, high = 100 * np.transpose([each["interval"] or (0, 0) for each in shown])
        ax.hlines(range(len(shown)), low, high, color=BLACK, linewidth=1.2, label="95% interval")
    ax.use_sticky_edges = False
    name_rows(ax, [each["feature"] for each in shown])
    ax.set_xlabel("share of the target's variance (%)")
    part = f": the top {len(shown)} of {len(found)}" if len(shown) < len(found) else ""
    add_heading(ax, f"Importance{part}")


def _draw_effects(ax: Axes, effects: Sequence[Effect], is_quantity: bool) -> None:
    """All columns share one axis, so that the sizes of their effects compare."""
    names: list[str] = []
    places: list[float] = []
    answers, scale = list(effects[0]["means"]), 1 if is_quantity else 100
    for effect in effects:
        start = places[-1] + 1.6 if places else 0
        if places:
            ax.axhline(start - 0.8, color="#cccccc", linewidth=0.8)
        own = start + np.arange(len(effect["values"]))
        for answer, (colour, marker) in zip(answers, SERIES, strict=False):
            ax.plot(
                scale * np.array(effect["means"][answer]),
                own,
                color=colour,
                marker=marker,
                markersize=5,
                linestyle="-" if effect["is_ordered"] else "",
                label=label(answer, 30) if len(answers) > 1 and not places else None,
            )
        names += [f"{effect['feature']} = {value}" for value in effect["values"]]
        places += own.tolist()
    name_rows(ax, names, places)
    if is_quantity:
        ax.set_xlabel(f"mean predicted {label(answers[0], 30)}")
    else:
        which = label(answers[0], 30) if len(answers) == 1 else "each class"
        ax.set_xlabel(f"mean probability of {which} (%)")
    add_heading(ax, "How the leading columns move the prediction")
