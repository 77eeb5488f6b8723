"""Plain text for terminals. Users' names and values stay text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich.cells import cell_len

from gaopt.runs.records import joins_of
from gaopt.space.formula_genes import formulas_of
from gaopt.text import counted, listed, printable

MOST_ITEMS = 30


def show_params(params: Mapping[str, object]) -> str:
    """A candidate's parameters, in a line."""
    joins, formulas = joins_of(params), formulas_of(params)
    shown = [f"{name}={value}" for name, value in params.items() if name not in joins | formulas]
    made = {"composed template": joins, "formula": formulas}
    composed = [counted(len(genes), noun) for noun, genes in made.items() if genes]
    return show_list([*shown, *composed]) or "the defaults"


def show_weights(weights: Mapping[str, float]) -> str:
    """Each learner's part in a blend, the largest first."""
    parts = sorted((pair for pair in weights.items() if pair[1]), key=lambda pair: -pair[1])
    return ", ".join(f"{weight:.0%} {learner}" for learner, weight in parts)


def show_list(items: Sequence[str]) -> str:
    """The run folder's JSON has all of a long list."""
    return listed(items, MOST_ITEMS)


@dataclass(frozen=True)
class TextTable:
    """Cells of text. The first `labels` columns hold words and the rest figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1

    def text(self) -> str:
        """In aligned columns, for a terminal."""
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
