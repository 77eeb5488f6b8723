"""The score on unseen units for each size or cost, and the smallest panel that ties with the best.

Only search scores choose a fold's candidate for a size. Test scores choose among the sizes.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from gaopt.runs.panel_records import Best, Fronts, Panel
from gaopt.search.methods import METHODS
from gaopt.space.candidate import Candidate, Fit, pareto_front
from gaopt.stats.display import direction, reported_gap
from gaopt.stats.intervals import why_untested
from gaopt.studies.comparison.analysis import Evidence, Outcome
from gaopt.studies.comparison.stability import Menu
from gaopt.tasks.options import Setup

RUNGS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10)  # Times any power of ten.


def rung_of(cost: float) -> float:
    """The lowest rung that a cost stays within. All folds share these, and few are trained."""
    if cost <= 0:
        return 0.0
    power = math.floor(math.log10(cost))
    return min(rung for step in RUNGS if (rung := float(f"{step}e{power}")) >= cost)


def points_to_test(fits: Sequence[Fit], cost: Callable[[Candidate], float]) -> list[Fit]:
    """The best point of a search's front on each rung, the cheapest first."""
    return list({rung_of(cost(fit.candidate)): fit for fit in pareto_front(fits, cost)}.values())


def analyse_fronts(
    winners: Evidence, menus: Mapping[str, Menu], test: str, setup: Setup, by_cost: bool
) -> Fronts:
    """Test every method's panels against the best score, which may be that of a whole winner."""
    scoring, sign = setup.scoring_name, direction(setup.scoring_name)
    rows = [row for name, own in winners.outcomes.items() for row in _levels(name, own)]
    rows += [
        (name, None, own)
        for name, own in winners.outcomes.items()
        if not METHODS[own[0].winner["method"]].is_floor
    ]
    evidence = winners.about({str(number): row[2] for number, row in enumerate(rows)})
    summaries = [evidence.summary(name) for name in evidence.outcomes]
    top = max(
        range(len(rows)),
        key=lambda n: (sign * summaries[n]["test_score"], -_or_infinite(rows[n][1])),
    )
    best = Best(system=rows[top][0], at_most=rows[top][1], test_score=summaries[top]["test_score"])
    panels = [
        Panel(
            system=system,
            at_most=at_most,
            n_features=summary["n_features"],
            search_score=summary["search_score"],
            test_score=summary["test_score"],
            interval=summary["interval"],
            difference=summary["test_score"] - best["test_score"],
            difference_interval=(
                None if n == top else reported_gap(evidence.gap(test, str(n), str(top)), scoring)
            ),
            stability=menus[system].agreement([outcome.winner for outcome in outcomes]),
        )
        for n, ((system, at_most, outcomes), summary) in enumerate(
            zip(rows, summaries, strict=True)
        )
        if at_most is not None
    ]
    found = Fronts(by_cost=by_cost, panels=panels, best=best, smallest_tie=None)
    if evidence.gap(test, str(top), str(top)) is None:
        found["not_tested"] = why_untested(evidence.groups, setup.task_type.unit)
        return found
    ties = [panel for n, panel in enumerate(panels) if n == top or _may_be_equal(panel)]
    found["smallest_tie"] = min(
        ties, key=lambda panel: (panel["at_most"], -sign * panel["test_score"]), default=None
    )
    return found


def _levels(
    system: str, searches: Sequence[Outcome]
) -> Iterator[tuple[str, float | None, Sequence[Outcome]]]:
    """For each rung that every search has a candidate within: the largest cost, and those."""
    for rung in sorted({rung_of(cost) for search in searches for cost in search.front}):
        costs = [[cost for cost in search.front if cost <= rung] for search in searches]
        if all(costs):
            chosen = [search.front[max(own)] for search, own in zip(searches, costs, strict=True)]
            yield system, max(map(max, costs)), chosen


def _may_be_equal(panel: Panel) -> bool:
    ends = panel["difference_interval"]
    return ends is not None and ends[0] <= 0 <= ends[1]


def _or_infinite(at_most: float | None) -> float:
    return math.inf if at_most is None else at_most
