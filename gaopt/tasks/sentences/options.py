"""The options that only taggers and parsers have."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.options import Options, option

CONJUNCTIONS, MOST_CONJUNCTIONS = 24, 100


@dataclass(frozen=True)
class TemplateOptions(Options):
    """Which feature templates a tagger or a parser may choose from."""

    for_open_ended = ("conjunctions",)

    templates: Path | Any = option(
        None, "For tag and parse: feature templates, in place of gaopt's own.", metavar="FILE"
    )
    conjunctions: int | None = option(
        None,
        "For tag and parse: how many templates the search may compose.  "
        f"[default: {CONJUNCTIONS} for the perceptron]",
        low=0,
        high=MOST_CONJUNCTIONS,
        metavar="N",
    )

    def check_beside(self, others: Mapping[str, object]) -> None:
        if others["pareto"] or others["max_features"] or others["search"] != "both":
            if self.conjunctions:
                raise GaoptError(
                    "Composed conjunctions do not go with --pareto, --max-features or --search."
                )
            self._settle("conjunctions", 0)
