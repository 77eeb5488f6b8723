"""A tagger and a parser that learn by the averaged perceptron (Collins 2002)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learners.structured.layout import MOVES, Hashes, Lesson, Scores, Table
from learners.structured.models import SYSTEMS, Arrays, Parser, SentenceModel, Tagger
from learners.table import Indices

BATCH = 500  # Sentences in one call of a kernel, after which Ctrl-C gets through.
FIRST_ROWS = 2**14
_NO_LESSON = Lesson(0.0, 0, 0.0, 0)


def _table(keys: Hashes, weights: Scores, means: Scores, used: int) -> Table:
    from learners.structured.weight_kernels import index_keys

    slots = np.zeros(1 << (2 * len(keys)).bit_length(), dtype=np.uint64)
    index_keys(table := Table(slots, keys, weights, means, np.array([used], dtype=np.int64)))
    return table


def _with_room(table: Table, rows: int) -> Table:
    used = int(table.used[0])
    if used + rows <= len(table.keys):
        return table
    size = (1 << max(FIRST_ROWS, used + rows).bit_length()) - 1

    def grown(old: Any) -> Any:
        new = np.zeros((size, *old.shape[1:]), old.dtype)
        new[:used] = old[:used]
        return new

    return _table(grown(table.keys), grown(table.weights), grown(table.means), used)


class _Perceptron(SentenceModel):
    """
    Parameters
    ----------
    epochs : int
        Passes over the training sentences, each in a new random order.
    margin : float
        The right class must win by this much, where one update moves a score by 1.
    dropout : float
        The share of the features that each decision in training must do without.
    """

    def _train(self, widths: dict[str, int], bounds: Indices, teach: Callable[..., int]) -> Arrays:
        """`teach(tables, bounds, epoch, lesson, share_step)` returns how many sentences it did."""
        epochs, count = self._number("epochs", 1, 1000, whole=True), len(self._templates.seeds)
        margin = float(self._number("margin", 0, 100) * count)
        dropout = round(self._number("dropout", 0, 0.9) * 256)
        rng, step = np.random.RandomState(getattr(self, "random_state")), 1 / (epochs * len(bounds))  # noqa: B009
        nothing = [np.zeros((0, width), np.float32) for width in widths.values()]
        tables = [_table(np.zeros(0, np.uint64), empty, empty, 0) for empty in nothing]
        for epoch in range(epochs):
            shuffled, noise, done = bounds[rng.permutation(len(bounds))], rng.randint(2**31), 0
            while done < len(bounds):
                start, end = shuffled[done].tolist()
                tables = [_with_room(table, 4 * count * (end - start)) for table in tables]
                lesson = Lesson(margin, dropout, 1 - (epoch * len(bounds) + done) * step, noise)
                done += teach(tables, shuffled[done : done + BATCH], epoch, lesson, step)
        arrays: Arrays = {}
        for name, table in zip(widths, tables, strict=True):
            used = table.used[0]
            arrays |= {f"{name}_keys": table.keys[:used], f"{name}_weights": table.means[:used]}
        return arrays

    def _stored_table(self, name: str, width: int) -> Table:
        keys = self._array(f"{name}_keys", np.uint64, None)
        weights = self._array(f"{name}_weights", np.float32, len(keys), width)
        return _table(keys, weights, weights, len(keys))


class PerceptronTagger(_Perceptron, Tagger):
    """`decoder` is "viterbi" or "greedy". `recall` is a further margin over the commonest tag."""

    def __init__(
        self,
        decoder: str = "viterbi",
        epochs: int = 10,
        margin: float = 1.0,
        dropout: float = 0.2,
        recall: float = 0.0,
        random_state: int | None = None,
    ) -> None:
        self.decoder = decoder
        self.epochs = epochs
        self.margin = margin
        self.dropout = dropout
        self.recall = recall
        self.random_state = random_state

    def _learn(self, columns: Hashes, bounds: Indices, tags: Indices) -> Arrays:
        claimed = np.zeros_like(tags)

        def teach(tables: list[Table], some: Indices, _: int, lesson: Lesson, step: float) -> int:
            return self._run(tables[0], columns, some, tags, lesson, step, claimed)

        return self._train({"tag": len(self.classes_)}, bounds, teach)

    def _prepare(self) -> None:
        super()._prepare()
        self._table = self._stored_table("tag", len(self.classes_))

    def _decode(self, columns: Hashes, bounds: Indices, usual: Hashes) -> Indices:
        tags = np.zeros(len(columns), dtype=np.int64)
        for start in range(0, len(bounds), BATCH):
            some = bounds[start : start + BATCH]
            self._run(self._table, columns, some, tags[:0], _NO_LESSON, 0.0, tags)
        return tags

    def _run(
        self, table: Table, columns: Hashes, bounds: Indices, gold: Indices, *more: Any
    ) -> int:
        from learners.structured.tag_kernels import tag_sentences

        handicaps = np.full(len(self.classes_), more[0].margin, dtype=np.float32)
        handicaps[0] += self._number("recall", 0, 100) * len(self._templates.seeds)
        by_viterbi = self._choice("decoder", ("viterbi", "greedy")) == "viterbi"
        return tag_sentences(
            self._templates, table, columns, bounds, gold, by_viterbi, handicaps, *more
        )


class PerceptronParser(_Perceptron, Parser):
    """`system` is "arc-eager" or "swap", which also builds trees with crossing arcs.

    A "static" `oracle` teaches one right sequence of moves. A "dynamic" one accepts any, and from
    the second epoch on lets the parser make its mistakes and learn to recover.
    """

    def __init__(
        self,
        system: str = "arc-eager",
        oracle: str = "dynamic",
        epochs: int = 10,
        margin: float = 1.0,
        dropout: float = 0.2,
        random_state: int | None = None,
    ) -> None:
        self.system = system
        self.oracle = oracle
        self.epochs = epochs
        self.margin = margin
        self.dropout = dropout
        self.random_state = random_state

    def _learn(self, columns: Hashes, bounds: Indices, trees: Indices) -> Arrays:
        from learners.structured.parse_kernels import DYNAMIC, EXPLORING, STATIC

        is_static = self._choice("oracle", ("dynamic", "static")) == "static"
        claimed = np.zeros_like(trees)

        def teach(tables: list[Table], some: Indices, epoch: int, *lesson: Any) -> int:
            oracle = STATIC if is_static else EXPLORING if epoch else DYNAMIC
            return self._run(tables, columns, some, trees, oracle, *lesson, claimed)

        return self._train(self._widths, bounds, teach)

    @property
    def _widths(self) -> dict[str, int]:
        return {"move": MOVES, "label": len(self.classes_)}

    def _prepare(self) -> None:
        super()._prepare()
        self._tables = [self._stored_table(name, width) for name, width in self._widths.items()]

    def _decode(self, columns: Hashes, bounds: Indices) -> Indices:
        trees, no_gold = np.zeros((2, len(columns)), np.int64), np.zeros((2, 0), np.int64)
        for start in range(0, len(bounds), BATCH):
            some = bounds[start : start + BATCH]
            self._run(self._tables, columns, some, no_gold, 0, _NO_LESSON, 0.0, trees)
        return trees

    def _run(self, tables: list[Table], *arguments: Any) -> int:
        from learners.structured import parse_kernels

        system = SYSTEMS[self._choice("system", SYSTEMS)]
        parser = parse_kernels.Parser(self._templates, system, tables[0], tables[1], self._allowed)
        return parse_kernels.parse_sentences(parser, *arguments)
