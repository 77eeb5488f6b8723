"""Planning a search's time, so that the final model too is ready when the time is up."""

import math
import time
from collections.abc import Sequence
from statistics import geometric_mean

from gaopt.runs.records import Family
from gaopt.search.blending import Library
from gaopt.search.fitting import Costs
from gaopt.search.loop import Observer, Search
from gaopt.space.candidate import FULL_SECONDS, Candidate, Fit, Team
from gaopt.space.space import LEARNER

RECENT = 3  # A learner's last fits tell how its effort turns into seconds.
PLANNING_SHARE = 0.03  # Of the time, at most, goes into blends that only foresee the final one.
BASELINE_SHARE = 0.15  # A baseline that would take more of the time is left out.
GRACE = 0.05  # Overrunning by this share is a smaller evil than a much weaker model.


class Clock(Observer):
    """It keeps back the time to train the model that the search would end with now.

    `recorded` are the fits of a run that is being resumed. With `trains_leader`, the best single
    candidate is trained too, beside the blend. The `baseline` is scored afterwards, and trained
    if the leader is.
    """

    def __init__(
        self,
        seconds: float | None,
        costs: Costs,
        library: Library | None,
        size: int,
        workers: int,
        recorded: Sequence[Fit],
        trains_leader: bool,
        baseline: Candidate | None,
    ) -> None:
        self.seconds, self.workers = math.inf if seconds is None else seconds, workers
        self.recorded = [fit.candidate for fit in recorded]
        self._costs, self._library, self._size = costs, library, size
        self._trains_leader = trains_leader and library is not None
        self._baseline, self._trains_baseline = baseline, trains_leader
        self._began = time.monotonic()
        self._fits: dict[Candidate, Fit] = {}
        self._rates: dict[str, list[float]] = {}
        self._team = Team([])
        self._reserve = self._plan_again = 0.0

    def on_fit(self, search: Search, is_new: bool) -> None:
        fit = search.fits[-1]
        self._began, self._fits[fit.candidate] = time.monotonic() - fit.elapsed, fit
        if fit.error is None or fit.timeout:
            seconds = fit.timeout or fit.measures[FULL_SECONDS][0]
            rate = max(seconds, 1e-6) / self._costs.effort(fit.candidate)
            self._rates.setdefault(fit.candidate.params[LEARNER], []).append(rate)
        is_due = time.monotonic() > self._plan_again or fit is search.leader
        if search.has_winner and is_due and len(search.fits) >= len(self.recorded):
            started = time.monotonic()
            self._plan(search)
            self._plan_again = started + (time.monotonic() - started) / PLANNING_SHARE

    @property
    def used(self) -> float:
        return time.monotonic() - self._began

    @property
    def left(self) -> float:
        """For further fits."""
        return self.seconds - self.used - self._reserve

    def deadline(self) -> float:
        """None for the first usable fit, as there must be a model."""
        return time.time() + self.left if self._team.members else math.inf

    def fit_seconds(self, candidate: Candidate) -> float:
        every = [rates[-1] for rates in self._rates.values()]
        rates = self._rates.get(candidate.params[LEARNER], every)[-RECENT:]
        return self._costs.effort(candidate) * geometric_mean(rates) if rates else 0.0

    def price(self, candidate: Candidate) -> float:
        """The seconds to score a candidate, and to train it if it wins."""
        trainings = 1 + self._trains_leader
        return self.fit_seconds(candidate) * (1 + trainings * self._costs.training_share(candidate))

    def weights(self) -> dict[str, float]:
        """Each learner's weight in the model."""
        found: dict[str, float] = {}
        for member, weight in zip(self._team.members, self._team.weights or [1.0], strict=False):
            found[member.params[LEARNER]] = found.get(member.params[LEARNER], 0.0) + weight
        return found

    def finish(self, search: Search, learners: Sequence[str]) -> None:
        self._plan(search)
        search.team, weights = self._team, self.weights()
        search.skips_baseline = self._baseline_seconds() is None
        for learner in learners:
            own = [fit for fit in search.fits if fit.candidate.params[LEARNER] == learner]
            family = Family(
                learner=learner,
                search_score=max((fit.score for fit in own if fit.usable), default=None),
                fits=len(own),
                seconds=sum(fit.seconds for fit in own),
                weight=weights.get(learner, 0.0),
            )
            search.families.append(family)

    def _plan(self, search: Search) -> None:
        leader, leader_seconds = search.best.candidate, self._training_seconds(search.best)
        besides = leader_seconds * self._trains_leader + (self._baseline_seconds() or 0)
        allowance = max(self.seconds - self.used - besides, 0) + GRACE * self.seconds
        self._team = Team([leader])
        # A blend without the leader would be weaker than the model that is trained anyway.
        if self._library and not (self._trains_leader and allowance < leader_seconds):
            self._team = self._library.blend(self._size, self._training_seconds, allowance)
        seconds = sum(self._training_seconds(self._fits[one]) for one in self._team.members)
        is_shared = self._trains_leader and list(self._team.members) == [leader]
        self._reserve = besides + (0 if is_shared else seconds)

    def _baseline_seconds(self) -> float | None:
        """None if there is no time for it."""
        if self._baseline is None:
            return 0.0
        training = self._trains_baseline * self._costs.training_share(self._baseline)
        seconds = self.fit_seconds(self._baseline) * (1 + training)
        return seconds if seconds <= BASELINE_SHARE * self.seconds else None

    def _training_seconds(self, fit: Fit) -> float:
        return fit.seconds * self._costs.training_share(fit.candidate)
