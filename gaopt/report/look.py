"""The size, resolution and labels that a user asks of a figure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self, TypedDict

from matplotlib.axes import Axes

from gaopt.errors import GaoptError, unknown
from gaopt.report import canvas
from gaopt.report.canvas import NARROW, SMALL_TYPE, WIDTH, Chart, OwnFigure

INCHES, DOTS = (1, 50), (10, 2400)
MOST_PIXELS, LONGEST_LABEL = 2e8, 300
SMALL_MARKS = 0.7  # Of their usual size, in a narrow figure.


class LookOptions(TypedDict, total=False):
    """The fields of `Look`, as Python's `plot` takes them."""

    size: float | Sequence[float] | None
    dpi: float | None
    title: str | None
    xlabel: str | None
    ylabel: str | None
    labels: Sequence[str]


@dataclass(frozen=True)
class Look:
    """What is left out stays as the chart has it. Without a height, it takes what it needs."""

    size: float | Sequence[float] | None = None
    dpi: float | None = None
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    labels: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.size is not None and not (
            len(self._sides) in (1, 2) and all(_is_within(side, *INCHES) for side in self._sides)
        ):
            raise GaoptError(
                f"size must be a width, or a width and a height, from {INCHES[0]} to {INCHES[1]} "
                f"inches; got {self.size!r}."
            )
        if self.dpi is not None and not _is_within(self.dpi, *DOTS):
            raise GaoptError(f"dpi must be from {DOTS[0]} to {DOTS[1]}; got {self.dpi!r}.")
        if (max(self._sides, default=WIDTH) * (self.dpi or canvas.DPI)) ** 2 > MOST_PIXELS:
            raise GaoptError("That makes too many pixels. Give a smaller size or dpi.")
        if not isinstance(self.labels, list | tuple):
            raise GaoptError(f"labels must be a list of names; got {self.labels!r}.")

    @classmethod
    def of(cls, given: Mapping[str, Any], ax: Axes | None) -> Self:
        """From Python's arguments, for a figure on the caller's `ax` or on new axes."""
        if strange := given.keys() - LookOptions.__annotations__.keys():
            raise unknown("option", min(strange), list(LookOptions.__annotations__))
        look = cls(**given)
        if ax is not None and (look.size is not None or look.dpi is not None):
            raise GaoptError("size and dpi are for a new figure. With ax, set them on its figure.")
        return look

    @property
    def _sides(self) -> Sequence[Any]:
        if self.size is None:
            return ()
        return self.size if isinstance(self.size, list | tuple) else (self.size,)

    def draw(self, chart: Chart, ax: Axes | None = None) -> Axes:
        """Draw a chart on `ax`, or on new axes, and return the axes."""
        ax = canvas.new_axes(ax)
        self.prepare(ax)
        chart.draw(ax)
        self.finish([ax])
        return ax

    def prepare(self, ax: Axes, panels: int = 1) -> None:
        """Size a new figure, before anything is drawn on it."""
        if not isinstance(figure := ax.figure, OwnFigure):
            return
        if self._sides:
            figure.asked_width, figure.asked_height = (*self._sides, None)[:2]
        if self.dpi:
            figure.asked_dpi = self.dpi
            figure.set_dpi(self.dpi)
        width = figure.asked_width or WIDTH
        canvas.resize(ax, 0.7 + panels * (0.7 + 0.4 * width))

    def finish(self, axes: Sequence[Axes]) -> None:
        """Put the user's words on a figure's drawn panels, of which the first has the heading."""
        first = axes[0]
        if self.title is not None:
            first.title.set_text(canvas.label(self.title, LONGEST_LABEL))
        if self.labels:
            self._rename(first)
        if self.xlabel is not None and len(axes) > 1:
            raise GaoptError("The overlay's panels have different x axes. Name one with --kind.")
        for ax in axes:
            for text, wanted in ((ax.xaxis.label, self.xlabel), (ax.yaxis.label, self.ylabel)):
                if wanted is not None:
                    _, newline, scale = text.get_text().partition("\n")  # A reader must know it.
                    text.set_text(canvas.label(wanted, LONGEST_LABEL) + newline + scale)
            if canvas.room(ax) < NARROW:
                _shrink(ax)
        if self.labels or self.title is not None or canvas.room(first) < NARROW:
            canvas.arrange_heading(first)
        if (legend := first.get_legend()) and isinstance(figure := first.figure, OwnFigure):
            lines = sum(len(text.get_text().splitlines()) for text in legend.get_texts())
            if (
                lines > 2 and canvas.room(first) < NARROW
            ):  # A long legend must not flatten the curves.
                height = figure.get_figheight() + 0.14 * (lines - 2)
                canvas.resize(first, height, figure.get_figwidth())
        for ax in axes:
            _wrap_labels(ax, len(axes))

    def _rename(self, ax: Axes) -> None:
        handles, names = ax.get_legend_handles_labels()
        if len(names) != len(self.labels):
            raise GaoptError(
                f"Give one label for each entry of the legend, which has {len(names)}, not "
                f"{len(self.labels)}: {'; '.join(names) or 'none'}."
            )
        for handle, name in zip(handles, self.labels, strict=True):
            handle.set_label(canvas.label(name, LONGEST_LABEL) or " ")


def _is_within(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high


def _wrap_labels(ax: Axes, panels: int) -> None:
    """matplotlib's own wrapping comes after the layout, and would push a label off the figure."""
    height = ax.figure.bbox.height / ax.figure.dpi / panels
    for text, inches in ((ax.xaxis.label, canvas.room(ax)), (ax.yaxis.label, height)):
        text.set_text(
            canvas.wrapped(text.get_text(), 0.75 * 72 * inches, float(text.get_fontsize()))
        )


def _shrink(ax: Axes) -> None:
    """Small type and fine lines, for a narrow figure."""
    for each in (ax, *(image.colorbar.ax for image in ax.images if image.colorbar)):
        each.tick_params(labelsize=SMALL_TYPE)
        for axis in (each.xaxis, each.yaxis):
            axis.label.set_fontsize(SMALL_TYPE + 1)
            axis.get_offset_text().set_fontsize(SMALL_TYPE)
    for text in ax.texts:
        text.set_fontsize(min(SMALL_TYPE, float(text.get_fontsize())))
    for line in ax.lines:
        line.set_markersize(SMALL_MARKS * line.get_markersize())
        line.set_linewidth(min(line.get_linewidth(), max(1, SMALL_MARKS * line.get_linewidth())))
