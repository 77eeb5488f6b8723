"""The one place that turns fits into the delivered team: the best, a vote, a blend, a play-off."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from gaopt.search.clock import Clock
from gaopt.search.endings import Ending
from gaopt.search.finish.playoff import Finalist
from gaopt.search.finish.shelf import Blend, Shelf
from gaopt.search.finish.voting import choose_members
from gaopt.search.loop import Observer, Search
from gaopt.search.strategies.base import Ranking
from gaopt.space.candidate import Candidate, Fit, Team
from gaopt.space.space import LEARNER

PLANNING_SHARE = 0.03  # Of the time, at most, goes into blends that only foresee the final one.
JUDGING_SHARE = 0.04  # Likewise into adjusting the final one to the user's score.

PlayOff = Callable[[Sequence[Fit]], list[Finalist]]


@dataclass(frozen=True)
class Delivery:
    """What a search comes to."""

    winner: Fit  # The best single candidate.
    team: Team  # What the model is made of.
    finalists: Sequence[Finalist] = ()  # Of a play-off, the winner first.
    skips_baseline: bool = False  # The time does not allow scoring the default learner.
    is_as_searched: bool = False  # Nor training the team again, with the scored units.
    score: float | None = None  # The team's search score, if it is a blend that has one.
    warnings: Sequence[str] = ()  # About what the blend does out of fold.


class Finisher(Observer):
    """Follows a search, and then delivers its team.

    With a `library` the team is a blend of at most `size` picks, and otherwise a vote of `size`.
    With a `clock`, it keeps foreseeing the team, so that the clock can reserve time to train it.
    """

    def __init__(
        self,
        size: int = 1,
        library: Shelf | None = None,
        play_off: PlayOff = lambda fits: [],
        clock: Clock | None = None,
        n_recorded: int = 0,
        affords: Callable[[Collection[int]], bool] = lambda columns: True,
    ) -> None:
        """The first `n_recorded` fits are replayed, and need no foresight.

        `affords` judges the features of all voters together.
        """
        self._size, self._library, self._play_off, self.clock = size, library, play_off, clock
        self._n_recorded, self._affords = n_recorded, affords
        self._fits: dict[Candidate, Fit] = {}
        self._foreseen = Team([])
        self._foresee_at = 0.0

    def wants_answers(self, candidate: Candidate) -> bool:
        """Whether its fit should come with its out-of-fold answers."""
        return self._library is not None and self._library.wants_answers(candidate)

    def on_fit(self, search: Search, is_new: bool) -> None:
        fit = search.fits[-1]
        if self._library:
            self._library.add(fit, len(search.fits), search.latest_answers, is_new)
        if self.clock:
            self._fits[fit.candidate] = fit
            self.clock.observe(fit)
            is_due = self.clock.used() >= self._foresee_at or fit is search.leader
            if search.has_winner and is_due and len(search.fits) >= self._n_recorded:
                self._foresee(search, self.clock)

    def ranking(self) -> Ranking | None:
        """How to rank fits that are bred for its team, if not by their own scores."""
        return self._library.ranking() if self._library else None

    def learner_weights(self) -> dict[str, float]:
        """Each learner's weight in the team that it last foresaw."""
        return self._foreseen.weight_by(LEARNER)

    def deliver(self, search: Search) -> Delivery:
        """Settle the team. After Ctrl-C, that takes no further fit."""
        best = search.best
        if search.stopped is Ending.INTERRUPTED:
            return Delivery(best, Team.of(best) if self._library else self._vote(search))
        if self._library is None and (finalists := self._play_off(search.fits)):
            winner = finalists[0].fit
            return Delivery(winner, Team.of(winner), finalists)
        skips_baseline = self.clock is not None and not self.clock.affords_baseline()
        team, score, warnings = self._settle(search, is_final=True)
        keeps = self.clock is not None and self.clock.keeps(
            [self._fits[m] for m in team.members], best
        )
        return Delivery(best, team, (), skips_baseline, keeps, score, warnings)

    def _vote(self, search: Search) -> Team:
        members, best = choose_members(search.fits, self._size, self._affords), search.best
        return Team.of(best) if members == [best.candidate] else Team(members)

    def _settle(self, search: Search, is_final: bool) -> Blend:
        """Foresight needs only the members, and spares the time that the user's score takes."""
        if self._library is None:
            return Blend(self._vote(search))
        clock, leader = self.clock, search.best
        cost = clock.member_seconds if clock else lambda fit: 0.0
        allowance = clock.allowance(leader) if clock else math.inf
        if clock and clock.trains_leader and allowance < cost(leader):
            # A blend without the leader would be weaker than the model that is trained anyway.
            return Blend(Team.of(leader))
        if not is_final:
            return Blend(self._library.blend(self._size, cost, allowance))
        if clock is None:
            return self._library.scored_blend(self._size)
        end = clock.used() + JUDGING_SHARE * clock.seconds
        return self._library.scored_blend(self._size, cost, allowance, lambda: clock.used() < end)

    def _foresee(self, search: Search, clock: Clock) -> None:
        started = clock.used()
        self._foreseen = self._settle(search, is_final=False).team
        clock.reserve_for([self._fits[member] for member in self._foreseen.members], search.best)
        self._foresee_at = started + (clock.used() - started) / PLANNING_SHARE
