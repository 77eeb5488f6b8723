"""What a worker is given, and what it gives back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gaopt.space.candidate import Candidate, Fit
from gaopt.space.space import Params

Probabilities = NDArray[np.float32]  # `[row, class]`. A quantity has one column, with its value.


@dataclass(frozen=True)
class Job:
    """One pass over the folds."""

    candidate: Candidate
    variants: Sequence[Params] = ({},)  # The settings of its free genes, which are all scored.
    leader: Sequence[float] = ()  # In a race, the fold scores to keep up with.
    wants_answers: bool = False
    # As `time.time` counts. The fit is then timed, and dropped once it is sure to end later.
    deadline: float | None = None
    cutoff: float = math.inf  # Likewise. From then on, nobody wants the fit, and no fold is begun.


@dataclass(frozen=True, eq=False)
class Answers:
    """Out-of-fold probabilities, fold after fold. Row weights have not touched them."""

    rows: NDArray[np.intp]  # Each one's place in the data. Folds that overlap repeat a row.
    probabilities: Probabilities


@dataclass(frozen=True)
class Outcome:
    """A job's fit, and the answers of its best variant if they were wanted and could be had."""

    fit: Fit
    answers: Answers | None = None


class Objective(Protocol):
    """All that a worker knows of its task."""

    def run(self, job: Job) -> Outcome:
        """Score a candidate. A failure is an outcome, not an exception."""

    def is_compiled(self, candidate: Candidate) -> bool:
        """Whether its fit releases the GIL, so that threads can stand in for processes."""
