"""Scoring parsers, and keeping their arcs for a vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaopt.datasets.units import Examples
from gaopt.runs.probabilities import ProbabilityStore
from gaopt.search.finish.jury import Jury, Marks
from gaopt.search.fitting import OutOfFold
from gaopt.search.jobs import Probabilities
from gaopt.search.workers.pool import Workers
from gaopt.space.features import FeatureSpace
from gaopt.tasks.parsing.scores import TALLIES, Arcs, Sentence, without_subtype
from gaopt.tasks.sentences.objective import SentenceObjective
from gaopt.tasks.sentences.roots import with_all_roots, with_one_root
from learners.structured.vote import coded_arcs, named_arcs, voted


class ParsingObjective(SentenceObjective):
    """A candidate's answers are a head and a relation's code for each word that is tested."""

    def shelf(
        self, workers: Workers, store: ProbabilityStore | None, allowed: FeatureSpace
    ) -> Jury:
        sentences = self.exam.data.take(self._tested_rows())
        assert isinstance(sentences, Examples)
        return Jury(_Ballot(sentences.items, self._code, self.exam.scoring_name), workers, store)

    def _keep(self, answers: Sequence[Arcs], kept: OutOfFold) -> None:
        if kept.probabilities is not None:
            kept.probabilities.append(coded_arcs(answers, self._code)[np.newaxis].astype(float))

    @cached_property
    def _code(self) -> dict[str, int]:
        return {label: code for code, label in enumerate(self._words.coded("deprel")[0])}


@dataclass(frozen=True)
class _Ballot:
    sentences: Sequence[Sentence]
    code: dict[str, int]
    scoring: str

    @cached_property
    def truth(self) -> Probabilities:
        learned = map(with_one_root, self.sentences)
        trees = [list(zip(one["head"], one["deprel"], strict=True)) for one in learned]
        return coded_arcs(trees, self.code).astype(np.float32)

    def marks(self, answers: Probabilities) -> Marks:
        heads, labels = answers.astype(np.int32).T
        if self.scoring == "uas":
            return heads
        scored = np.unique(list(map(without_subtype, self.code)), return_inverse=True)[1]
        return (heads * len(scored) + scored[labels]).astype(np.int32)

    def score(self, answers: Sequence[Probabilities]) -> float:
        lengths = np.array([len(one["word"]) for one in self.sentences])
        arcs = voted(np.array(answers, dtype=np.int64), lengths)
        trees = map(with_all_roots, named_arcs(arcs, lengths, list(self.code)))
        right, total = np.sum(list(map(TALLIES[self.scoring], self.sentences, trees)), axis=0)
        return float(right / total)
