"""Genes that switch constructed features. A candidate holds each formula itself, as text.

So it needs nothing else to be scored by a worker, stored, or trained again on other rows.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from gaopt.space.genes import Choice, Gene

_PREFIX = "formula"


class Switch(Choice):
    """A formula, or by default nothing."""

    is_optional = True

    def __init__(self, code: str) -> None:
        super().__init__([None, code])


def formula_genes(codes: Sequence[str], singly: bool) -> dict[str, Gene]:
    """Unless they switch `singly`, all follow the first, so that a grid only doubles."""
    named = [(f"{_PREFIX}{number}", code) for number, code in enumerate(codes, 1)]
    return {
        name: Switch(code) if singly or place == 0 else Choice([code], when=dict(named[:1]))
        for place, (name, code) in enumerate(named)
    }


def formulas_of(named: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a candidate's parameters, or of a space's genes, that stand for formulas."""
    return {
        name: value
        for name, value in named.items()
        if name.startswith(_PREFIX) and name.removeprefix(_PREFIX).isdigit()
    }
