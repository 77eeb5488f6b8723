"""The figure of how formulas evolved."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from gaopt.report.canvas import BLUE, GREY, Chart, add_heading, name_rows
from gaopt.runs.construction_records import Construction, Lineage

CAPTION = (
    "Each round's winners, and how the best fitness in their population rose from the first "
    "generation to the last. A later round works on what the earlier winners leave unexplained."
)
MOST_ROWS = 14


def formula_charts(made: Construction | None) -> Iterator[Chart]:
    """One figure, if any formulas were evolved."""
    if made and (lineages := made.get("lineages")):
        kept = {each["formula"] for each in made["formulas"]}
        draw = partial(_draw, lineages=lineages[:MOST_ROWS], kept=kept)
        yield Chart("formulas", CAPTION, draw, is_wide=True)


def _draw(ax: Axes, lineages: Sequence[Lineage], kept: set[str]) -> None:
    legend: dict[str, str | None] = {BLUE: "kept", GREY: "not kept"}
    for row, lineage in enumerate(lineages):
        colour, curve = BLUE if lineage["formula"] in kept else GREY, lineage["fitness"]
        ax.plot(curve, np.full(len(curve), row), color=colour, marker="|", markersize=7)
        first = "first generation" if row == 0 else None
        ax.plot(curve[0], row, "o", color="white", markeredgecolor=GREY, label=first)
        marker = "D" if colour == BLUE else "o"
        ax.plot(curve[-1], row, marker, color=colour, label=legend.pop(colour, None))
    name_rows(ax, [f"{each['round']}: {each['formula']}" for each in lineages], longest=56)
    ax.set_xscale("symlog", linthresh=10)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_xlim(min(0, ax.get_xlim()[0]), max(10.5, 1.2 * ax.get_xlim()[1]))
    ax.set_xlabel("fitness (z-score on the residuals)")
    add_heading(ax, "How the formulas evolved, by round")
