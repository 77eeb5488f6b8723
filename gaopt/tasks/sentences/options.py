"""The options that only taggers and parsers have."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.options import Options, option
from gaopt.search.options import ensemble_option

CONJUNCTIONS, MOST_CONJUNCTIONS = 24, 100


@dataclass(frozen=True)
class TemplateOptions(Options):
    """Which feature templates a tagger or a parser may choose from."""

    for_open_ended = ("conjunctions",)

    templates: Path | Any = option(
        None, "For sentences: feature templates, in place of gaopt's own.", metavar="FILE"
    )
    conjunctions: int | None = option(
        None,
        "For sentences: how many templates the search may compose.  "
        f"[default: {CONJUNCTIONS} for the perceptron]",
        low=0,
        high=MOST_CONJUNCTIONS,
        metavar="N",
    )
    lexicon: Path | Any = option(
        (),
        "For sentences: words or phrases, each perhaps with a tab and its class. Can be repeated.",
        metavar="FILE",
        repeats=True,
    )

    def check_beside(self, others: Mapping[str, object]) -> None:
        if others["pareto"] or others["max_features"] or others["search"] != "both":
            if self.conjunctions:
                raise GaoptError(
                    "Composed conjunctions do not go with --pareto, --max-features or --search."
                )
            self._settle("conjunctions", 0)


@dataclass(frozen=True)
class ParserOptions(TemplateOptions):
    """Parsers can vote."""

    ensemble: int | None = ensemble_option()

    @property
    def votes(self) -> bool:
        return (self.ensemble or 1) > 1

    def check_beside(self, others: Mapping[str, object]) -> None:
        super().check_beside(others)
        for name in ("pareto", "max_features", "race"):
            if self.votes and others[name]:
                flag = "--" + name.replace("_", "-")
                raise GaoptError(f"A vote needs many parsers that differ, so drop {flag}.")
