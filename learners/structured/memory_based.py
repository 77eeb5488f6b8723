"""A tagger and a parser that ask the memory-based learner for each decision.

All sentences advance in step, so that one neighbour search serves a decision of each.
"""

from collections.abc import Generator, Iterable
from types import ModuleType

import numpy as np

from learners.memory.classifier import MemoryBasedClassifier
from learners.structured.layout import DEPREL, HEAD, MOVES, NOBODY, STATE_ROWS, Hashes
from learners.structured.models import SYSTEMS, Arrays, Parser, SentenceModel, Tagger
from learners.table import Floats, Indices

Decisions = Generator[Hashes, Floats, None]  # Yields a row, and gets each class's share of votes.


class _MemoryBased(SentenceModel):
    """The parameters are those of `MemoryBasedClassifier`. The model is its rows and classes."""

    likes_conjunctions = False
    releases_gil = False
    holds_words = True

    def _row(self, atoms: Hashes) -> Hashes:
        from learners.structured.weight_kernels import join_atoms

        count = len(self._templates.seeds)
        keys = np.empty(count - 1, dtype=np.uint64)
        join_atoms(self._templates, 1, count, atoms, 0, 0, keys)
        return keys

    def _remember(self, n_answers: int) -> None:
        rows = self._array("rows", np.uint64, None, len(self.templates_))
        params = self.get_params()
        settings = {name: params[name] for name in params.keys() - {"system", "direction"}}
        symbolic = [settings["metric"]] * rows.shape[1]
        self._memory = MemoryBasedClassifier(**settings, feature_metrics=symbolic)
        self._memory.fit(rows, self._array("answers", np.int64, len(rows)))
        self._n_answers = n_answers

    def _answer(self, sentences: Iterable[Decisions]) -> None:
        waiting = {sentence: next(sentence) for sentence in sentences}
        while waiting:
            shares = np.zeros((len(waiting), self._n_answers))
            shares[:, self._memory.classes_] = self._memory.predict_proba(
                np.array(list(waiting.values()))
            )
            for sentence, own in zip(list(waiting), shares, strict=True):
                try:
                    waiting[sentence] = sentence.send(own)
                except StopIteration:
                    del waiting[sentence]


class MemoryTagger(_MemoryBased, Tagger):
    def __init__(
        self,
        algorithm: str = "ib1",
        metric: str = "overlap",
        weighting: str = "gain_ratio",
        voting: str = "majority",
        k: int = 1,
    ) -> None:
        self.algorithm = algorithm
        self.metric = metric
        self.weighting = weighting
        self.voting = voting
        self.k = k

    def _row_at(self, words: Hashes, tags: Indices, position: int) -> Hashes:
        from learners.structured.tag_kernels import read_atoms

        atoms = np.zeros(len(self._templates.atoms) + 1, dtype=np.uint64)
        last, before = (tags[position - back] if position >= back else NOBODY for back in (1, 2))
        read_atoms(self._templates, words, position, last, before, atoms)
        return self._row(atoms)

    def _learn(self, columns: Hashes, bounds: Indices, tags: Indices) -> Arrays:
        rows = [
            self._row_at(columns[start:end], tags[start:end], position)
            for start, end in bounds.tolist()
            for position in range(end - start)
        ]
        return {"rows": np.array(rows), "answers": np.hstack([tags[a:b] for a, b in bounds])}

    def _prepare(self) -> None:
        super()._prepare()
        self._remember(len(self.classes_))

    def _decode(self, columns: Hashes, bounds: Indices, usual: Hashes) -> Indices:
        def tag(words: Hashes, own: Indices) -> Decisions:
            for position in range(len(words)):
                own[position] = (yield self._row_at(words, own, position)).argmax()

        tags = np.zeros(len(columns), dtype=np.int64)
        self._answer(tag(columns[start:end], tags[start:end]) for start, end in bounds)
        return tags


class MemoryParser(_MemoryBased, Parser):
    """Move and relation are one class, and the oracle is static (Nivre, Hall and Nilsson 2004)."""

    def __init__(
        self,
        system: str = "arc-eager",
        algorithm: str = "ib1",
        metric: str = "overlap",
        weighting: str = "gain_ratio",
        voting: str = "majority",
        k: int = 1,
        direction: str = "forward",
    ) -> None:
        self.system = system
        self.direction = direction
        self.algorithm = algorithm
        self.metric = metric
        self.weighting = weighting
        self.voting = voting
        self.k = k

    def _row_in(self, words: Hashes, state: Indices) -> Hashes:
        from learners.structured.transition_kernels import read_atoms

        found = np.empty(len(self._templates.places), dtype=np.int64)
        atoms = np.zeros(len(self._templates.atoms) + 1, dtype=np.uint64)
        read_atoms(self._templates, words, state, found, atoms)
        return self._row(atoms)

    def _begin(self, length: int) -> tuple[ModuleType, Indices, int]:
        from learners.structured import transition_kernels

        transition_kernels.begin(state := np.empty((STATE_ROWS, length + 2), np.int64), length)
        return transition_kernels, state, SYSTEMS[self._choice("system", SYSTEMS)]

    def _learn(self, columns: Hashes, bounds: Indices, trees: Indices) -> Arrays:
        from learners.structured import oracle_kernels as oracle

        rows, answers, costs = [], [], np.empty(MOVES, dtype=np.int64)
        for start, end in bounds.tolist():
            moves, state, system = self._begin(end - start)
            gold = np.empty((oracle.GOLD_ROWS, state.shape[1]), dtype=np.int64)
            oracle.learn_tree(trees[0, start:end], gold)
            while legal := moves.legal_moves(state, system):
                move = oracle.price_moves(state, system, legal, gold, costs)
                dependent = moves.arc_of(state, system, move)[1]
                label = 0 if dependent == NOBODY else trees[1, start + dependent]
                rows.append(self._row_in(columns[start:end], state))
                answers.append(move * len(self.classes_) + label)
                oracle.lose_arcs(state, system, move, gold, True)
                moves.make_move(state, system, move, label)
        return {"rows": np.array(rows), "answers": np.array(answers, dtype=np.int64)}

    def _prepare(self) -> None:
        super()._prepare()
        self._remember(MOVES * len(self.classes_))

    def _decode(self, columns: Hashes, bounds: Indices) -> Indices:
        def parse(words: Hashes, tree: Indices) -> Decisions:
            moves, state, system = self._begin(len(words))
            while legal := moves.legal_moves(state, system):
                votes = (yield self._row_in(words, state)).reshape(MOVES, -1)
                move = int(np.where(legal >> np.arange(MOVES) & 1, votes.sum(axis=1), -1).argmax())
                is_root = moves.arc_of(state, system, move)[0] == len(words)
                label = np.where(self._allowed[int(is_root)], votes[move], -1).argmax()
                moves.make_move(state, system, move, label)
            tree[:] = state[[HEAD, DEPREL], : len(words)]

        trees = np.zeros((2, len(columns)), dtype=np.int64)
        self._answer(parse(columns[start:end], trees[:, start:end]) for start, end in bounds)
        return trees
