"""What a strategy has asked for, and has not been told yet."""

import math
from collections import deque
from typing import NamedTuple

from gaopt.search.evaluator import Evaluator
from gaopt.search.strategies.base import Strategy
from gaopt.space.candidate import Candidate


class Question(NamedTuple):
    """The candidates of one call of `ask`."""

    candidates: list[Candidate]
    unseen: list[Candidate]  # Those that need a fit, as far as the budget goes.


class Agenda:
    """Asks as far ahead as the strategy's lag. Limits only decide how much of that is begun."""

    def __init__(self, strategy: Strategy, evaluator: Evaluator, budget: int | None) -> None:
        self._strategy, self._evaluator, self._fits_left = strategy, evaluator, budget
        self._asked: deque[list[Candidate]] = deque()
        self._begun: deque[Question] = deque()
        self._is_done = False

    def next(self, horizon: float = math.inf) -> Question | None:
        """The oldest question. The search will end after `horizon` more, if not sooner."""
        lag = self._strategy.lag
        while not self._is_done and len(self._asked) + len(self._begun) < lag:
            if candidates := self._strategy.ask():
                self._asked.append(candidates)
            self._is_done = not candidates
        while self._asked and len(self._begun) < horizon:
            candidates = self._asked.popleft()
            unseen = self._evaluator.unseen(candidates)[: self._fits_left]
            if self._fits_left is not None:
                self._fits_left -= len(unseen)
            if lag > 1:
                self._evaluator.begin(unseen)
            self._begun.append(Question(candidates, unseen))
        return self._begun.popleft() if self._begun else None
