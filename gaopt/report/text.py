"""Plain text for terminals. Users' names and values stay text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len


def printable(text: object) -> str:
    """Spell out control characters, which could otherwise drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def is_fraction(scoring: str) -> bool:
    """Whether scores of this kind run from 0 to 1, and so read best as percentages."""
    return scoring.startswith(("accuracy", "balanced_accuracy", "f1", "precision", "recall"))


def show_score(score: float | None, scoring: str = "accuracy", sign: str = "") -> str:
    if score is None:
        return "-"
    return f"{100 * score:{sign}z.2f}" if is_fraction(scoring) else f"{score:{sign}z.4f}"


def show_interval(interval: Sequence[float] | None, scoring: str = "accuracy") -> str:
    return " to ".join(show_score(end, scoring) for end in interval) if interval else "-"


def show_p(p_value: float, equals: str = "") -> str:
    return "< 0.001" if p_value < 0.001 else f"{equals}{p_value:.3f}"


def score_label(scoring: str) -> str:
    return f"{scoring} (%)" if is_fraction(scoring) else scoring


def show_params(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items()) or "the defaults"


@dataclass(frozen=True)
class TextTable:
    """Cells of text. The first `labels` columns hold words and the rest figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1

    def text(self) -> str:
        cells = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        lines = []
        for row in cells:
            gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
            padded = (
                cell + gap if index < self.labels else gap + cell
                for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
            )
            lines.append("  ".join(padded).rstrip())
        return "\n".join(lines)
