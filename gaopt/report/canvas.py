"""What all figures share: styles, axes and rendering."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaopt.report.fonts import add_fallback_fonts
from gaopt.search.methods import recorded_method
from gaopt.stats.display import direction, is_fraction, reported, score_label
from gaopt.text import printable

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, RED, GREEN, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9"
GREY, BLACK = "#555555", "#000000"
WIDTH = 7.0


@dataclass(frozen=True)
class Chart:
    """A figure that has not been drawn yet. `kind` names it in Python and on disk."""

    kind: str
    caption: str
    draw: Callable[[Axes], object]
    is_wide: bool = False  # It needs the whole width of the page.

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw it on `ax`, or on new axes, and return the axes."""
        ax = new_axes(ax)
        self.draw(ax)
        return ax


class _OwnFigure(Figure):
    """A figure of ours, which may grow to fit its rows; a caller's figure keeps its size."""


def new_figure(height: float = 4.2) -> Figure:
    """An empty figure that needs no display."""
    return _OwnFigure(figsize=(WIDTH, height), layout="constrained")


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


def frame(ax: Axes, worst: float, best: float, scoring: str) -> None:
    """Set the vertical limits, given on a scale where higher is better."""
    ax.set_ylim(*sorted(direction(scoring) * end for end in (worst, best)))


def search_axis(scoring: str) -> str:
    """The label of an axis of search scores."""
    return label(f"search score: {score_label(scoring)}")


def name_rows(ax: Axes, names: Sequence[str], positions: Sequence[float] | None = None) -> None:
    """Write `names` down the left side, and make the figure as tall as they need."""
    positions = positions or range(len(names))
    ax.set_yticks(positions, [label(name, 40) for name in names], fontsize=9)
    ax.set_ylim(positions[-1] + 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=6)  # An error's ticks can be long.
    ax.grid(False, axis="y")
    resize(ax, 1.5 + max(1.1, 0.22 * (positions[-1] + 1)))


def resize(ax: Axes, height: float, width: float = WIDTH) -> None:
    """Set the figure's size in inches, unless it is the user's own."""
    if isinstance(ax.figure, _OwnFigure):
        ax.figure.set_size_inches(width, height)


def add_heading(ax: Axes, title: str, legend_columns: int = 4) -> None:
    """The title, and under it the legend, where it can hide no data."""
    entries = len(ax.get_legend_handles_labels()[0])
    if entries:
        ax.legend(
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=legend_columns,
            fontsize=9,
            frameon=False,
            borderaxespad=0.1,
            columnspacing=1.2,
            handlelength=3,
        )
    lines = -(-entries // legend_columns)
    # Giving `y` spares matplotlib a costly search for the title's place.
    ax.set_title(label(title, 48), fontsize=11, y=1, pad=8 + 14 * lines)


def render(figure: Figure, formats: Sequence[str] = ("png", "svg")) -> dict[str, bytes]:
    """The bytes of each file format. The layout, the costly part, is worked out once."""
    images = {}
    add_fallback_fonts(figure)
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.hashsalt": "gaopt"}):
        warnings.filterwarnings("ignore", "Glyph")  # A script that no installed font has.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        for name in formats:
            buffer = io.BytesIO()
            metadata = {"Date": None} if name == "svg" else {}
            figure.savefig(buffer, format=name, dpi=130, metadata=metadata)
            images[name] = buffer.getvalue()
    return images
