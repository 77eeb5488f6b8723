"""Planning a search's time, so that the final model too is ready when the time is up."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Protocol

from gaopt.search.strategies.base import Timekeeper
from gaopt.space.candidate import FULL_SECONDS, Candidate, Fit
from gaopt.space.space import LEARNER

RECENT = 3  # A learner's last fits tell how its effort turns into seconds.
BASELINE_SHARE = 0.15  # A baseline that would take more of the time is left out.
GRACE = 0.05  # Overrunning by this share is a smaller evil than a much weaker model.


class Costs(Protocol):
    """What a task knows of its candidates' costs before it has timed any."""

    @property
    def usual_training_share(self) -> float:
        """As `training_share`, for a candidate that is not known yet."""

    def effort(self, candidate: Candidate) -> float:
        """A guess at a fit's seconds, up to a factor that depends on the data and the machine."""

    def training_share(self, candidate: Candidate) -> float:
        """The time to train it on all the search's units, as a share of its fit's."""


@dataclass(frozen=True)
class Afterwork:
    """What is done after the search, and must end within its time."""

    # How often the team is trained. Training on more units than the search's counts for more.
    trainings: float = 1.0
    tests: bool = False  # The best single candidate and the baseline are trained too.
    baseline: Candidate | None = None  # It is scored.
    tested: float = 0.0  # The test units, as a share of the search's.


class Clock(Timekeeper):
    """Learns from each fit how long the next will take, and keeps back time for the afterwork."""

    def __init__(
        self, seconds: float | None, costs: Costs, workers: int, afterwork: Afterwork, blends: bool
    ) -> None:
        self.seconds, self.workers = math.inf if seconds is None else seconds, workers
        self._costs, self._afterwork = costs, afterwork
        self.trains_leader = afterwork.tests and blends  # Beside the team.
        self._began = time.monotonic()
        self._rates: dict[str, list[float]] = {}  # Seconds for a unit of effort, by learner.
        self._reserve: float | None = None  # None until there is a model to train.

    def observe(self, fit: Fit) -> None:
        """Set the clock by a fit that has arrived, and learn from its seconds."""
        self._began = time.monotonic() - fit.elapsed
        if fit.error is None or fit.timeout:
            seconds = fit.timeout or fit.measures[FULL_SECONDS][0]
            rate = max(seconds, 1e-6) / self._costs.effort(fit.candidate)
            self._rates.setdefault(fit.candidate.params[LEARNER], []).append(rate)

    def used(self) -> float:
        return time.monotonic() - self._began

    def left(self) -> float:
        return self.seconds - self.used() - (self._reserve or 0.0)

    def deadline(self) -> float:
        """When a fit that begins now must end. Never, until there is a model."""
        return math.inf if self._reserve is None else time.time() + self.left()

    def fit_seconds(self, candidate: Candidate) -> float:
        every = [rates[-1] for rates in self._rates.values()]
        rates = self._rates.get(candidate.params[LEARNER], every)[-RECENT:]
        return self._costs.effort(candidate) * geometric_mean(rates) if rates else 0.0

    def price(self, candidate: Candidate) -> float:
        trainings = self._afterwork.trainings + (1 if self.trains_leader else 0)
        return self.fit_seconds(candidate) * (1 + trainings * self._costs.training_share(candidate))

    def member_seconds(self, fit: Fit) -> float:
        """What a place in the team costs: all the trainings of this fit's candidate."""
        return self._afterwork.trainings * self._training_seconds(fit)

    def allowance(self, leader: Fit) -> float:
        """The seconds that the team's members may cost together, if the search ended now."""
        spare = self.seconds - self.used() - self._baseline_reserve()
        if self.trains_leader:
            spare -= self._training_seconds(leader)
        return max(spare, 0) + GRACE * self.seconds

    def reserve_for(self, members: Sequence[Fit], leader: Fit) -> None:
        """Keep back the time for the afterwork with this team."""
        self._reserve = sum(map(self.member_seconds, members)) + self._baseline_reserve()
        if self.trains_leader and list(members) != [leader]:
            self._reserve += self._training_seconds(leader)

    def keeps(self, members: Sequence[Fit], leader: Fit) -> bool:
        """Whether to deliver this team as the search trained it, without the scored units."""
        return False

    def affords_baseline(self) -> bool:
        """Whether the baseline takes a small enough part of the time."""
        return self._baseline_seconds() <= BASELINE_SHARE * self.seconds

    def _baseline_reserve(self) -> float:
        return self._baseline_seconds() if self.affords_baseline() else 0.0

    def _baseline_seconds(self) -> float:
        if (baseline := self._afterwork.baseline) is None:
            return 0.0
        training = self._costs.training_share(baseline) if self._afterwork.tests else 0.0
        return self.fit_seconds(baseline) * (1 + training)

    def _training_seconds(self, fit: Fit) -> float:
        return fit.seconds * self._costs.training_share(fit.candidate)
