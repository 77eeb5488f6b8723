"""A tagger and a parser that learn by the averaged perceptron (Collins 2002)."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from learners.structured.layout import (
    BLOCK,
    HEAVIEST,
    MOVES,
    NOBODY,
    NOISE_STEP,
    Hashes,
    Lesson,
    Scores,
    Table,
    Templates,
)
from learners.structured.models import SYSTEMS, VARIANTS, Arrays, Parser, SentenceModel, Tagger
from learners.structured.notation import compile_for_graphs
from learners.table import Indices

Number = TypeVar("Number", bound=np.number)

BATCH = 500  # Sentences in one call of a kernel, after which Ctrl-C gets through.
FIRST_ROWS = 2**14
GRAPH = "graph"
VARIANT_DROPOUT = 64  # Of 256 features, a variant does without so many in each decision.


def _table(keys: Hashes, weights: NDArray[np.int16], means: Scores, used: int) -> Table:
    from learners.structured.weight_kernels import index_keys

    slots = np.zeros(1 << (4 * len(keys)).bit_length(), dtype=np.uint64)
    index_keys(table := Table(slots, keys, weights, means, np.array([used], dtype=np.int64)))
    return table


def _with_room(table: Table, rows: int) -> Table:
    used = int(table.used[0])
    if used + rows <= len(table.keys):
        return table
    size = (1 << max(FIRST_ROWS, used + rows).bit_length()) - 1

    def grown(old: NDArray[Number]) -> NDArray[Number]:
        new = np.zeros((size, *old.shape[1:]), old.dtype)
        new[:used] = old[:used]
        return new

    return _table(grown(table.keys), grown(table.weights), grown(table.means), used)


class _Perceptron(SentenceModel):
    """The model is each feature's key, and its mean weights, scaled to whole numbers."""

    epochs: int  # Passes over the training sentences, each in a new random order.
    margin: float  # The right class must win by this much, where one update moves a score by 1.
    dropout: float  # The share of the features that each decision in training must do without.
    random_state: int | None
    _in_prediction = Lesson(0.0, 0, 0.0, 0)

    def variants(self) -> list[Self]:
        variants = [copy(self) for _ in range(VARIANTS)]
        for number, variant in enumerate(variants):
            variant._in_prediction = Lesson(0.0, VARIANT_DROPOUT, 0.0, number * NOISE_STEP)
        return variants

    @abstractmethod
    def _count_columns(self) -> int: ...

    @abstractmethod
    def _run(self, table: Table, *arguments: Any) -> int:
        """Label sentences, and learn if there is gold. Return for how many the table had room.

        The arguments are the columns, bounds, gold labels, epoch, lesson, share step and output.
        """

    @property
    def _width(self) -> int:
        return -(-self._count_columns() // BLOCK) * BLOCK

    def _learn(self, columns: Hashes, bounds: Indices, gold: Indices) -> Arrays:
        epochs, count = self._number("epochs", 1, 1000, whole=True), len(self._templates.seeds)
        margin = float(self._number("margin", 0, 100) * count)
        dropout = round(self._number("dropout", 0, 0.9) * 256)
        rng, step = np.random.RandomState(self.random_state), 1 / (epochs * len(bounds))
        empty, out = np.zeros((0, self._width), np.float32), np.zeros_like(gold)
        table = _table(np.zeros(0, np.uint64), empty.astype(np.int16), empty, 0)
        for epoch in range(epochs):
            shuffled, noise, done = bounds[rng.permutation(len(bounds))], rng.randint(2**31), 0
            while done < len(bounds):
                some = shuffled[done : done + BATCH]
                table = _with_room(table, 2 * count * int(some[0, 1] - some[0, 0]))
                share = 1 - (epoch * len(bounds) + done) * step
                lesson = Lesson(margin, dropout, share, noise + done * NOISE_STEP)
                done += self._run(table, columns, some, gold, epoch, lesson, step, out)
        keys, weights, means = (array[: table.used[0]] for array in table[1:4])
        means *= (HEAVIEST - 1) / max(means.max(initial=1), -means.min(initial=0))
        return {"keys": keys, "weights": np.rint(means, out=weights, casting="unsafe")}

    def _prepare(self) -> None:
        super()._prepare()
        keys = self._array("keys", np.uint64, None)
        weights = self._array("weights", np.int16, len(keys), self._width)
        self._table = _table(keys, weights, np.zeros((0, 0), np.float32), len(keys))

    def _label(self, columns: Hashes, bounds: Indices, out: Indices) -> Indices:
        no_gold = np.zeros_like(out[..., :0])
        for start in range(0, len(bounds), BATCH):
            some = bounds[start : start + BATCH]
            self._run(self._table, columns, some, no_gold, 0, self._in_prediction, 0.0, out)
        return out


class PerceptronTagger(_Perceptron, Tagger):
    """`decoder` is "viterbi" or "greedy". `recall` is a further margin over the commonest tag."""

    def __init__(
        self,
        decoder: str = "viterbi",
        epochs: int = 10,
        margin: float = 0.5,
        dropout: float = 0.1,
        recall: float = 1.0,
        random_state: int | None = None,
    ) -> None:
        self.decoder = decoder
        self.epochs = epochs
        self.margin = margin
        self.dropout = dropout
        self.recall = recall
        self.random_state = random_state

    def _count_columns(self) -> int:
        return len(self.classes_)

    def _decode(self, columns: Hashes, bounds: Indices, usual: Hashes) -> Indices:
        return self._label(columns, bounds, np.zeros(len(columns), np.int64))

    def _run(self, table: Table, *arguments: Any) -> int:
        from learners.structured.tag_kernels import tag_sentences

        columns, bounds, gold, _, lesson, *more = arguments
        handicaps = np.full(len(self.classes_), lesson.margin, dtype=np.float32)
        handicaps[0] += self._number("recall", 0, 100) * len(self._templates.seeds)
        by_viterbi = self._choice("decoder", ("viterbi", "greedy")) == "viterbi"
        return tag_sentences(
            self._templates, table, columns, bounds, gold, by_viterbi, handicaps, lesson, *more
        )


class PerceptronParser(_Perceptron, Parser):
    """`system` is "arc-eager" or "swap", which also builds trees with crossing arcs. Or it is
    "graph", which scores all pairs of words and has no oracle.

    A "static" `oracle` teaches one right sequence of moves. A "dynamic" one accepts any, and from
    the second epoch on lets the parser make its mistakes and learn to recover.
    """

    def __init__(
        self,
        system: str = "arc-eager",
        oracle: str = "dynamic",
        epochs: int = 10,
        margin: float = 2.0,
        dropout: float = 0.1,
        random_state: int | None = None,
        direction: str = "forward",
    ) -> None:
        self.system = system
        self.direction = direction
        self.oracle = oracle
        self.epochs = epochs
        self.margin = margin
        self.dropout = dropout
        self.random_state = random_state

    @property
    def _is_graph(self) -> bool:
        return self._choice("system", [*SYSTEMS, GRAPH]) == GRAPH

    def _compile(self, templates: Sequence[str]) -> tuple[Templates, list[str]]:
        return compile_for_graphs(templates) if self._is_graph else super()._compile(templates)

    def _count_columns(self) -> int:
        return BLOCK if self._is_graph else MOVES + 2 * len(self.classes_)

    def _decode(self, columns: Hashes, bounds: Indices) -> Indices:
        return self._label(columns, bounds, np.zeros((2, len(columns)), np.int64))

    def _run(self, table: Table, *arguments: Any) -> int:
        from learners.structured import parse_kernels as kernels
        from learners.structured.graph_kernels import GraphParser, parse_graphs

        columns, bounds, gold, epoch, *more = arguments
        if self._is_graph:
            tags = self.attributes_.index("upos") if "upos" in self.attributes_ else NOBODY
            graphs = GraphParser(self._templates, table, self._allowed, tags)
            return parse_graphs(graphs, columns, bounds, gold, *more)
        oracle = kernels.EXPLORING if epoch else kernels.DYNAMIC
        if self._choice("oracle", ("dynamic", "static")) == "static":
            oracle = kernels.STATIC
        system = SYSTEMS[self.system]
        parser = kernels.Parser(self._templates, system, table, self._allowed)
        return kernels.parse_sentences(parser, columns, bounds, gold, oracle, *more)
