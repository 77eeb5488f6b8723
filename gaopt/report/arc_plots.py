"""Parsed sentences with their arcs. All lengths are in points."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from unicodedata import bidirectional

from matplotlib.axes import Axes

from gaopt.report.canvas import BLUE, GREY, RED, add_heading, label, resize
from gaopt.report.fonts import text_width
from gaopt.runs.records import Specimen

CAPTION = (
    "Short test sentences, ranked by their share of right arcs: the worst of each quarter. "
    "Above the words are the model's arcs; below, the true ones where they differ."
)
RIGHT, WRONG, TRUE = "right", "wrong head or relation", "true arc"
STYLES = {RIGHT: (GREY, "-"), WRONG: (RED, "--"), TRUE: (BLUE, ":")}
WORD_SIZE, RELATION_SIZE, LONGEST_TEXT = 11, 8.5, 30
CLEARANCE, LEVEL_HEIGHT, SENTENCE_GAP, LEAST_WIDTH = 11, 15, 30, 720
UP, DOWN = 1, -1
NON_JOINER = "\u200c"  # Unprintable, but part of Persian spelling.
Arcs = Mapping[int, tuple[int, str]]  # A word's head and relation, by the word's number.


def draw_specimens(ax: Axes, specimens: Sequence[Specimen]) -> None:
    """A few test sentences, with their gold and predicted arcs."""
    asked = getattr(ax.figure, "asked_width", None)
    points = 72 * (asked - 0.1) if asked else LEAST_WIDTH
    width = max(points, *(sum(_widths(specimen)) for specimen in specimens))
    scale = points / width if asked else 1  # A sentence cannot wrap, so it shrinks.
    bottom = 0.0
    for number, specimen in enumerate(specimens):
        if number:
            ax.axhline(bottom, color="#cccccc", linewidth=0.8)
        bottom = _draw_sentence(ax, specimen, width, bottom)
    for text in ax.texts:
        text.set_fontsize(scale * float(text.get_fontsize()))
    for line in ax.lines:
        line.set(linewidth=scale * line.get_linewidth(), markersize=scale * line.get_markersize())
    for name, (colour, dashes) in STYLES.items():
        ax.plot([], [], color=colour, linestyle=dashes, label=name)
    ax.set(xlim=(0, width), ylim=(bottom, 0))
    ax.set_axis_off()
    resize(ax, 0.6 - scale * bottom / 72, 0.1 + width / 72)
    add_heading(ax, "Parsed test sentences")


def _draw_sentence(ax: Axes, specimen: Specimen, width: float, top: float) -> float:
    """Draw below `top`, and return where the drawing ends."""
    predicted = dict(enumerate(specimen["predicted"], 1))
    missed = {word: arc for word, arc in enumerate(specimen["gold"], 1) if arc != predicted[word]}
    widths = _widths(specimen)
    centres = [end - own / 2 for end, own in zip(accumulate(widths), widths, strict=True)]
    if _runs_right_to_left("".join(specimen["words"])):
        centres = [width - centre for centre in centres]
    line = top - _height(predicted)
    for centre, word in zip(centres, specimen["words"], strict=True):
        ax.text(centre, line - 3, _shown(word), size=WORD_SIZE, ha="center", va="baseline")
    marks = {word: WRONG if word in missed else RIGHT for word in predicted}
    _draw_arcs(ax, predicted, marks, centres, line, UP)
    _draw_arcs(ax, missed, dict.fromkeys(missed, TRUE), centres, line, DOWN)
    return line - _height(missed)


def _draw_arcs(
    ax: Axes, arcs: Arcs, marks: Mapping[int, str], centres: list[float], line: float, side: int
) -> None:
    foot = line + side * CLEARANCE
    for word, level in _levels(arcs).items():
        (head, relation), (colour, dashes) = arcs[word], STYLES[marks[word]]
        start = end = centres[word - 1]
        peak = foot + side * level * LEVEL_HEIGHT
        corners = [(end, peak), (end, foot + side * 2)]
        if head:
            # The arcs of one head leave it side by side, the longest nearest its middle.
            longer = sum(h == head and (w - word) * (word - head) > 0 for w, (h, _) in arcs.items())
            start = centres[head - 1]
            start += (5 + 3 * longer) * (1 if end > start else -1)
            corners = [(start, foot), (start, peak), *corners]
        ax.plot(*zip(*corners, strict=True), color=colour, linestyle=dashes, linewidth=1)
        ax.plot(*corners[-1], "v" if side == UP else "^", color=colour, markersize=4)
        text = ax.text((start + end) / 2, peak, _shown(relation), color=colour)
        text.set(size=RELATION_SIZE, ha="center", va="center_baseline")
        text.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 1})


def _levels(arcs: Arcs) -> dict[int, int]:
    """Each arc runs one level beyond the shorter ones that it overlaps; the root's beyond all."""
    reach = {word: sorted((word, head)) for word, (head, _) in arcs.items() if head}
    levels: dict[int, int] = {}
    for word, (left, right) in sorted(reach.items(), key=lambda item: item[1][1] - item[1][0]):
        under = (n for w, n in levels.items() if reach[w][0] < right and left < reach[w][1])
        levels[word] = 1 + max(under, default=0)
    return dict.fromkeys(arcs, 1 + max(levels.values(), default=0)) | levels


def _height(arcs: Arcs) -> float:
    return CLEARANCE + LEVEL_HEIGHT * max(_levels(arcs).values(), default=0) + SENTENCE_GAP / 2


def _widths(specimen: Specimen) -> list[float]:
    """Room for each word, and for its relations on an arc to the next word."""
    words = zip(specimen["words"], specimen["gold"], specimen["predicted"], strict=True)
    return [
        max(_room(word, WORD_SIZE) + 16, *(_room(arc[1], RELATION_SIZE) + 30 for arc in arcs))
        for word, *arcs in words
    ]


def _room(text: str, size: float) -> float:
    return text_width(_shown(text), size)


def _shown(text: str) -> str:
    return NON_JOINER.join(label(part, LONGEST_TEXT) for part in text.split(NON_JOINER))


def _runs_right_to_left(text: str) -> bool:
    directions = [bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")
