"""What all figures share: colours, axes and saving."""

import io
import warnings
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaopt.report.text import printable
from gaopt.runs.files import write_file

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GREY = "#555555"


def new_axes(ax: Axes | None = None, height: float = 4.0) -> Axes:
    ax = ax or Figure(figsize=(7, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25)
    ax.set_axisbelow(True)
    return ax


def label(text: object, width: int = 60) -> str:
    """A user's text for matplotlib, which would read `$x$` as mathematics."""
    shown = printable(text)
    shown = shown if len(shown) <= width else shown[: width - 1] + "…"
    # A legend skips labels that start with an underscore.
    return (" " if shown.startswith("_") else "") + shown.replace("$", r"\$")


def render(ax: Axes, kind: str) -> bytes:
    figure = ax.get_figure(root=True)
    assert figure is not None
    buffer = io.BytesIO()
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.hashsalt": "gaopt"}):
        warnings.filterwarnings("ignore", "Glyph")  # A script that the font lacks.
        figure.savefig(
            buffer, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else {}
        )
    return buffer.getvalue()


def save(ax: Axes, stem: Path) -> list[Path]:
    paths = [stem.with_name(f"{stem.name}.{kind}") for kind in ("png", "svg")]
    for path in paths:
        write_file(path, render(ax, path.suffix[1:]))
    return paths
