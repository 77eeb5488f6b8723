"""What a search asks of a task that can invent features."""

from typing import Protocol

from gaopt.runs.construction_records import Construction


class Constructor(Protocol):
    """Evolves formulas before a search, which then switches them by genes."""

    def why_not(self, seconds: float) -> str | None:
        """The reason, as a clause, if it would construct nothing in so many seconds."""

    def construct(self, seconds: float) -> Construction:
        """The formulas that it finds in about so many seconds at most."""
