"""The options that only tables have."""

from collections.abc import Mapping
from dataclasses import dataclass

from gaopt.errors import GaoptError
from gaopt.options import Options, option
from gaopt.search.options import ensemble_option
from gaopt.space.features import WIDE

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
    """The options that only classification and regression take."""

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
    ensemble: int | None = ensemble_option()
    screen: str = option(
        "auto",
        f"With {WIDE} features or more, search a ranking and a count in place of a bit for each.",
        choices=("auto", "off"),
    )
    construct: str = option(
        "auto",
        "Evolve formulas over the columns, as further features; auto means with --learner auto.",
        choices=("auto", "on", "off"),
    )

    def check_beside(self, others: Mapping[str, object]) -> None:
        if self.genes and others["search"] == "features":
            raise GaoptError("A search of features alone takes no further genes.")
        if self.vote > 1 and (self.ensemble or 1) > 1:
            raise GaoptError("A model is either a vote or an ensemble. Give one of the two.")
        if self.construct == "on" and others["pareto"]:
            raise GaoptError("--construct on does not go with --pareto, which counts columns.")
