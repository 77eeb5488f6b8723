"""Scoring taggers and parsers, whose fits all share the encoded words."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from gaopt.datasets.folds import Fold
from gaopt.search.fitting import OutOfFold
from gaopt.space.candidate import Candidate
from gaopt.space.space import Params
from gaopt.stats.metrics import Floats
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.objective import CrossValidation, Exam, Learning
from gaopt.tasks.sentences.annotation import Annotator
from learners.structured.words import Words

FRESH_SEEDS = 3


class Rehearsal(NamedTuple):
    """One fold, as a candidate's learner sees it."""

    train: Words
    test: Words
    complete: Callable[[list[Any]], Sequence[Any]] = list  # From its answers to the predictions.


class LearningFromWords(Learning, Protocol):
    """A task that can train on words that are already encoded."""

    feature_names: Sequence[str]
    lineup: Lineup

    def rehearsal(self, fold: Fold) -> Rehearsal: ...

    def train_on_words(self, candidate: Candidate, words: Words) -> Annotator: ...


class SentenceObjective(CrossValidation):
    """Its learners depend on their seed, so its best candidates get a play-off."""

    task: LearningFromWords

    def __init__(self, task: LearningFromWords, exam: Exam, words: Words, seed: int) -> None:
        super().__init__(task, exam)
        self._words, self._lineup, self._seed = words, task.lineup, seed

    def fold_tallies(
        self, candidate: Candidate, variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        for fold in self.folds:
            train, test, complete = self.task.rehearsal(fold)
            model = self.task.train_on_words(candidate, train)
            self._keep(answers := model.learner.predict(test), kept)
            yield self._fold_tally(fold[1], complete(model.finished(answers)), kept)

    def _keep(self, answers: Sequence[Any], kept: OutOfFold) -> None:
        """Add what an ensemble needs of a learner's answers in one fold, if one is wanted."""

    def is_compiled(self, candidate: Candidate) -> bool:
        return self._lineup.sort_genes(candidate)[0].estimator.releases_gil

    def warm_up(self) -> None:
        first = self._words.take(np.zeros(1, dtype=int))
        for entrant in self._lineup.entrants.values():
            type(entrant.estimator)().fit(first, self.task.feature_names[:1]).predict(first)

    def reseeded(self, candidate: Candidate) -> list[Candidate]:
        entrant, params, _ = self._lineup.sort_genes(candidate)
        name = self._lineup.gene_name(entrant.name, "random_state")
        if "random_state" not in params or name in candidate.params:
            return []
        seeds = np.random.RandomState(self._seed).randint(2**31, size=FRESH_SEEDS)
        return [candidate.updated({name: seed}) for seed in seeds.tolist()]
