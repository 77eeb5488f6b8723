"""The options that only tables have."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gaopt.errors import GaoptError
from gaopt.options import Options, option

GENE_SETS = (
    "algorithm",
    "feature-metrics",
    "feature-weights",
    "representation",
    "sampling",
    "bagging",
)


@dataclass(frozen=True)
class TableOptions(Options):
    genes: tuple[str, ...] = option(
        (),
        f"Further genes: {', '.join(GENE_SETS)}.",
        choices=GENE_SETS,
        noun="kind of genes",
        metavar="LIST",
    )
    vote: int = option(
        1,
        "Make the model a vote of N good, diverse candidates; try 15.",
        low=1,
        high=300,
        metavar="N",
    )

    def check_beside(self, others: Mapping[str, Any]) -> None:
        if self.genes and others["search"] == "features":
            raise GaoptError("A search of features alone takes no further genes.")
