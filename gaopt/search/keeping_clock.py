"""The clock of a search whose own models are delivered if no time is left to train them again."""

import time
from collections.abc import Container, Sequence

from gaopt.search.clock import GRACE, Afterwork, Clock, Costs
from gaopt.space.candidate import Candidate, Fit

TESTING = 0.8  # Answering for a test unit, as a share of the time to train on one.


class KeepingClock(Clock):
    """A kept model costs only its test. Training it again, on all units, is then a luxury."""

    def __init__(
        self,
        seconds: float | None,
        costs: Costs,
        afterwork: Afterwork,
        blends: bool,
        kept: Container[Candidate] | None,
    ) -> None:
        """`kept` changes as the search goes on. With None, the team is always trained again."""
        super().__init__(seconds, costs, 1, afterwork, blends)
        self._may_keep, self._kept = kept is not None, () if kept is None else kept
        self._has_kept = False  # Fits that run in another process leave no model here.
        self._testing = TESTING * afterwork.tested
        self._needed = 0.0  # The part of the reserve that is no luxury.
        self._can_retrain = True

    def observe(self, fit: Fit) -> None:
        super().observe(fit)
        self._has_kept |= fit.candidate in self._kept

    def longest_fit(self) -> float:
        """It is taken to join the team, or with little time to replace it."""
        spare = self.seconds - self.used() - (self._needed if self._has_kept else 0.0)
        trainings = 0.0 if self._has_kept else self._afterwork.trainings
        trainings *= self._costs.usual_training_share
        return spare / (1 + self._testing + trainings)

    def deadline(self) -> float:
        """Even the first fit has one, since what has grown by then is a model."""
        return time.time() + self.longest_fit()

    def price(self, candidate: Candidate) -> float:
        if self._can_retrain or not self._has_kept:
            return super().price(candidate)
        return self.fit_seconds(candidate) * (1 + self._testing)

    def member_seconds(self, fit: Fit) -> float:
        training = 0.0 if fit.candidate in self._kept else super().member_seconds(fit)
        return training + self._testing * fit.seconds

    def allowance(self, leader: Fit) -> float:
        spare = self.seconds - self.used() - self._baseline_reserve()
        return max(spare, self.member_seconds(leader)) + GRACE * self.seconds

    def reserve_for(self, members: Sequence[Fit], leader: Fit) -> None:
        self._needed = sum(map(self.member_seconds, members)) + self._baseline_reserve()
        retraining = self._retraining_seconds(members, leader)
        self._can_retrain = retraining <= self.seconds - self.used()
        self._reserve = retraining if self._can_retrain else self._needed

    def keeps(self, members: Sequence[Fit], leader: Fit) -> bool:
        spare = self.seconds * (1 + GRACE) - self.used()
        return self._may_keep and self._retraining_seconds(members, leader) > spare

    def _retraining_seconds(self, members: Sequence[Fit], leader: Fit) -> float:
        seconds = self._baseline_reserve()
        for fit in members:
            seconds += super().member_seconds(fit) + self._testing * fit.seconds
        if self.trains_leader and list(members) != [leader]:
            seconds += self._training_seconds(leader)
        return seconds
