"""What all figures share: styles, axes and rendering."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from gaopt.errors import GaoptError
from gaopt.report.fonts import add_fallback_fonts, text_width
from gaopt.search.methods import recorded_method
from gaopt.stats.display import is_fraction, reported, score_label
from gaopt.text import printable

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, RED, GREEN, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"
GREY, BLACK = "#555555", "#000000"
WIDTH, NARROW = 7.0, 5.0  # In inches. A narrow figure, such as a journal's column, has small type.
SMALL_TYPE, DPI = 7, 130


@dataclass(frozen=True)
class Chart:
    """A figure that has not been drawn yet. `kind` names it in Python and on disk."""

    kind: str
    caption: str
    draw: Callable[[Axes], object]
    is_wide: bool = False  # It needs the whole width of the page.
    is_in_report: bool = True  # Otherwise only `plot` draws it: every search waits for its report.
    is_blank: bool = False  # It gets its files, but shows too little for a place on the page.


class OwnFigure(Figure):
    """A figure of ours, which may grow to fit its rows; a caller's figure keeps its size."""

    asked_width: float | None = None
    asked_height: float | None = None
    asked_dpi: float | None = None

    def savefig(self, fname: Any, **settings: Any) -> None:
        """As any figure's, but at the resolution that was asked for."""
        if self.asked_dpi:
            settings.setdefault("dpi", self.asked_dpi)
        super().savefig(fname, **settings)


def new_figure() -> OwnFigure:
    """An empty figure that needs no display."""
    return OwnFigure(figsize=(WIDTH, 4.2), layout="constrained")


def new_axes(ax: Axes | None = None) -> Axes:
    """`ax` in the common style, or the axes of a new figure."""
    ax = ax or new_figure().add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25)
    ax.set_axisbelow(True)
    return ax


def method_style(method: str, **changes: Any) -> dict[str, Any]:
    """Each method has its own colour, dashes and marker, so none of them has to do alone."""
    colour, dashes, marker = recorded_method(method).style
    return {"color": colour, "linestyle": dashes, "marker": marker, **changes}


def label(text: object, width: int = 60) -> str:
    """A user's text for matplotlib, which would read `$x$` as mathematics."""
    shown = printable(text)
    if len(shown) > width:  # Long names tend to differ at their ends.
        shown = f"{shown[: width // 2]}…{shown[-((width - 1) // 2) :]}"
    # A legend skips labels that start with an underscore.
    return (" " if shown.startswith("_") else "") + shown.replace("$", r"\$")


def scale_of(scoring: str) -> int:
    """Fractions are drawn as percentages."""
    return 100 if is_fraction(scoring) else 1


def plotted(scores: Any, scoring: str) -> Any:
    """A search's scores or reported ones, as an axis shows them."""
    return scale_of(scoring) * reported(scores, scoring)


def count_along(ax: Axes, name: str) -> None:
    """Label a horizontal axis of whole numbers."""
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=(1, 2, 5)))
    ax.set_xlabel(name)


def room(ax: Axes) -> float:
    """The inches across that these axes have, with their labels."""
    left, right = _slot(ax)
    return (right - left) * ax.figure.bbox.width / ax.figure.dpi


def _slot(ax: Axes) -> tuple[float, float]:
    """Where their part of the figure begins and ends, as shares of its width."""
    if (place := ax.get_subplotspec()) is None:
        return ax.get_position().x0, ax.get_position().x1
    place = place.get_topmost_subplotspec()
    columns = place.get_gridspec().ncols
    return place.colspan.start / columns, place.colspan.stop / columns


def search_axis(scoring: str) -> str:
    """The label of an axis of search scores."""
    return label(f"search score: {score_label(scoring)}")


def name_rows(
    ax: Axes, names: Sequence[str], positions: Sequence[float] | None = None, longest: int = 40
) -> None:
    """Write `names` down the left side, and make the figure as tall as they need."""
    positions = positions or range(len(names))
    is_narrow = room(ax) < NARROW
    longest = int(9 * room(ax)) if is_narrow else longest
    ax.set_yticks(positions, [label(name, longest) for name in names])
    ax.set_ylim(positions[-1] + 0.5, -0.5)
    ax.tick_params(axis="y", length=0, labelsize=SMALL_TYPE if is_narrow else 9)
    ax.locator_params(axis="x", nbins=3 if is_narrow else 6)  # An error's ticks can be long.
    ax.grid(False, axis="y")
    height = 1.5 + max(1.1, 0.22 * (positions[-1] + 1))
    resize(ax, 0.65 * height if is_narrow else height)


def resize(ax: Axes, height: float, width: float = WIDTH) -> None:
    """Set the figure's size in inches, as far as the user has not chosen it."""
    if isinstance(figure := ax.figure, OwnFigure):
        figure.set_size_inches(figure.asked_width or width, figure.asked_height or height)


def add_heading(ax: Axes, title: str, legend_columns: int = 4) -> None:
    """The title, and under it the legend, where it can hide no data."""
    ax.set_title(label(title, 48), y=1)  # `y` spares matplotlib a costly search for its place.
    arrange_heading(ax, legend_columns)


def arrange_heading(ax: Axes, most_columns: int = 4) -> None:
    """Set the legend in as many columns as there is room for, and the title above it."""
    is_narrow, points = room(ax) < NARROW, 72 * room(ax)
    size = SMALL_TYPE if is_narrow else 9
    handles, names = ax.get_legend_handles_labels()
    names = [wrapped(name, points - 6 * size, size) for name in names]
    columns = _columns(names, min(most_columns, len(names)), points, size)
    # Row names push the axes aside, and a heading centred on those would leave the figure.
    across = blended_transform_factory(ax.figure.transSubfigure, ax.transAxes)
    middle, height = sum(_slot(ax)) / 2, 0.0
    if names:
        legend = ax.legend(
            handles,
            names,
            loc="lower center",
            bbox_to_anchor=(middle, 1),
            bbox_transform=across,
            ncols=columns,
            fontsize=size,
            frameon=False,
            borderaxespad=0.1,
            columnspacing=1.2,
            handlelength=3.5,
            handletextpad=0.5,
        )
        legend.set_in_layout(not ax.get_title())  # A title's distance keeps its place free.
        lines = [0.3 + 1.35 * len(name.splitlines()) for name in names]
        height = size * max(column.sum() for column in np.array_split(lines, columns))
    ax.set_title(wrapped(ax.get_title(), points, size + 2), fontsize=size + 2, x=middle, y=1)
    raised = ScaledTranslation(0, (0.8 * size + height) / 72, ax.figure.dpi_scale_trans)
    ax.title.set_transform(across + raised)


def wrapped(text: str, points: float, size: float) -> str:
    """The text, in lines that are at most about so many points long in type of this size."""
    if "\n" in text:
        return "\n".join(wrapped(line, points, size) for line in text.split("\n"))
    if (width := text_width(text, size)) <= points:
        return text
    return textwrap.fill(text, max(8, int(0.92 * len(text) * points / width)))


def _columns(names: Sequence[str], most: int, points: float, size: float) -> int:
    widths = [max(text_width(line, size) for line in name.split("\n")) for name in names]
    for count in range(most, 1, -1):
        if sum(column.max() + 5.2 * size for column in np.array_split(widths, count)) <= points:
            return math.ceil(len(names) / math.ceil(len(names) / count))  # Equally full.
    return 1


def render(figure: Figure, formats: Sequence[str] = ("png", "svg")) -> dict[str, bytes]:
    """The bytes of each file format. The layout, the costly part, is worked out once."""
    images = {}
    add_fallback_fonts(figure)
    dpi = getattr(figure, "asked_dpi", None) or DPI
    # Journals refuse the Type 3 fonts that a PDF would otherwise get.
    settings: Any = {"svg.hashsalt": "gaopt", "pdf.fonttype": 42}
    with warnings.catch_warnings(), matplotlib.rc_context(settings):
        warnings.filterwarnings("ignore", "Glyph")  # A script that no installed font has.
        _lay_out(figure)
        for name in formats:
            buffer = io.BytesIO()
            metadata = {"Date": None} if name == "svg" else {}
            figure.savefig(buffer, format=name, dpi=dpi, metadata=metadata)
            images[name] = buffer.getvalue()
    return images


def _lay_out(figure: Figure) -> None:
    if not (engine := figure.get_layout_engine()):
        return
    if getattr(figure, "asked_width", None):
        warnings.filterwarnings("error", "constrained_layout not applied")
    try:
        engine.execute(figure)
    except UserWarning as error:
        raise GaoptError("At this size the labels leave no room. Give a larger one.") from error
    figure.set_layout_engine(None)
