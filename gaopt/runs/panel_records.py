"""The shapes of what a comparison stores about the features that its methods chose."""

from typing import NotRequired, TypedDict


class Agreement(TypedDict):
    """How far several searches chose the same features."""

    index: float | None  # Nogueira's stability: 1 if all agree, and about 0 by chance.
    undefined: NotRequired[str]  # Why there is no index.
    searches: int
    agreed: dict[str, int]  # The features that over half of them chose, and how many did.


class Panel(TypedDict):
    """Each search's best candidate up to one size or cost, tested on that search's unseen units."""

    system: str
    at_most: float
    n_features: float  # The mean over the searches, as is the search score.
    search_score: float
    test_score: float
    interval: tuple[float, float] | None
    difference: float  # Its test score less the best one.
    difference_interval: tuple[float, float] | None
    stability: Agreement


class Best(TypedDict):
    """The best test score, of any panel or any method's winner."""

    system: str
    at_most: float | None  # None for the method's winner.
    test_score: float


class Fronts(TypedDict):
    """What `compare --pareto` finds."""

    by_cost: bool
    panels: list[Panel]
    best: Best
    smallest_tie: Panel | None
    not_tested: NotRequired[str]  # Why no difference has an interval.


class PanelFindings(TypedDict, total=False):
    """Beside one data set's other findings."""

    stability: dict[str, Agreement]  # For each system that selects features.
    pareto: Fronts
