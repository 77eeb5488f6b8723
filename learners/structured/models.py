"""What all taggers share, what all parsers share, and the trivial one of each."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from learners.structured.layout import ARC_EAGER, SWAP_SYSTEM, Hashes, Templates
from learners.structured.lexicon import UNKNOWN, jackknifed_tags, look_up, usual_tags
from learners.structured.notation import compile_for_parser, compile_for_tagger
from learners.structured.words import Words
from learners.table import Indices

Arrays = dict[str, NDArray[Any]]
SYSTEMS = {"arc-eager": ARC_EAGER, "swap": SWAP_SYSTEM}
DIRECTIONS = ("forward", "backward")
VARIANTS = 16


class SentenceModel(BaseEstimator, ABC):
    """Once fitted, it is its parameters, its `templates_`, its `classes_` and its `arrays_`."""

    likes_conjunctions: ClassVar[bool] = True
    releases_gil: ClassVar[bool] = True
    holds_words: ClassVar[bool] = False  # Whether its arrays are its training words, as hashes.
    label_column: ClassVar[str]

    def fit(self, words: Words, templates: Sequence[str]) -> Self:
        classes, labels = words.classes(self.label_column)
        self._set_up(templates, classes)
        return self.restore(templates, classes, self._study(words, labels))

    def restore(
        self, templates: Sequence[str], classes: Sequence[str], arrays: Mapping[str, NDArray[Any]]
    ) -> Self:
        """Become a fitted model. The kernels check no bounds, so this checks the arrays."""
        self._set_up(templates, classes)
        self.arrays_ = dict(arrays)
        self._prepare()
        return self

    @abstractmethod
    def predict(self, words: Words) -> list[list[Any]]: ...

    def variants(self) -> list[Self]:
        """Up to `VARIANTS` fitted models that differ from this one where it is unsure."""
        return []

    @abstractmethod
    def _compile(self, templates: Sequence[str]) -> tuple[Templates, list[str]]: ...

    @abstractmethod
    def _study(self, words: Words, labels: Indices) -> Arrays: ...

    def _prepare(self) -> None:
        """Build what prediction needs from the `arrays_`."""

    def _set_up(self, templates: Sequence[str], classes: Sequence[str]) -> None:
        if not classes:
            raise ValueError("There must be a class.")
        self.templates_, self.classes_ = list(templates), list(classes)
        self._templates, self.attributes_ = self._compile(templates)

    def _array(self, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
        array = self.arrays_[name]
        fits = array.ndim == len(shape) and all(
            map(lambda a, b: b in (a, None), array.shape, shape)
        )
        if array.dtype != dtype or not fits:
            raise ValueError(f"{name} has the type {array.dtype} and the shape {array.shape}")
        return np.ascontiguousarray(array)

    def _columns(self, words: Words, own: Mapping[str, Hashes]) -> Hashes:
        columns = np.empty((words.total, len(self.attributes_)), dtype=np.uint64)
        for index, name in enumerate(self.attributes_):
            columns[:, index] = own[name] if name in own else words.hashed(name)
        return columns

    def _choice(self, name: str, choices: Collection[str]) -> str:
        if (value := getattr(self, name)) not in list(choices):
            raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")
        return value

    def _number(self, name: str, low: float, high: float, whole: bool = False) -> Any:
        value = getattr(self, name)
        is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        if not (is_number and low <= value <= high):
            kind = "a whole number" if whole else "a number"
            raise ValueError(f"{name} must be {kind} from {low} to {high}; got {value!r}.")
        return value


class Tagger(SentenceModel):
    label_column = "tag"
    _compile = staticmethod(compile_for_tagger)

    def predict(self, words: Words) -> list[list[str]]:
        """A tag for each word."""
        usual = look_up(self._lexicon, words.hashed("lower"))
        tags = self._decode(self._columns(words, {"usual": usual}), words.bounds, usual)
        return words.by_sentence(np.array(self.classes_, dtype=object)[tags])

    def knows(self, words: Words) -> list[list[bool]]:
        """For each word, whether it occurred in training, in any case."""
        usual = look_up(self._lexicon, words.hashed("lower"))
        return words.by_sentence((usual != UNKNOWN).tolist())

    def _study(self, words: Words, labels: Indices) -> Arrays:
        own, lower = words.positions, words.hashed("lower")
        usual = np.zeros(words.total, dtype=np.uint64)
        if "usual" in self.attributes_:
            usual[own] = jackknifed_tags(lower[own], labels[own], words.bounds)
        return {
            "lexicon": usual_tags(lower[own], labels[own]),
            **self._learn(self._columns(words, {"usual": usual}), words.bounds, labels),
        }

    def _prepare(self) -> None:
        self._lexicon = self._array("lexicon", np.uint64, 2, None)

    @abstractmethod
    def _learn(self, columns: Hashes, bounds: Indices, tags: Indices) -> Arrays: ...

    @abstractmethod
    def _decode(self, columns: Hashes, bounds: Indices, usual: Hashes) -> Indices: ...


class Parser(SentenceModel):
    """Inside, a tree is a row of heads and a row of labels, and the root follows the last word."""

    label_column = "deprel"
    direction = "forward"  # With "backward", it reads each sentence from its end.

    def _compile(self, templates: Sequence[str]) -> tuple[Templates, list[str]]:
        return compile_for_parser(templates)

    def predict(self, words: Words) -> list[list[tuple[int, str]]]:
        """For each word its head, counted from 1 with 0 for the root, and its relation."""
        own, (order, sign) = words.positions, self._reading_order(words)
        heads, labels = self._decode(self._columns(words, {})[order], words.bounds)[:, order]
        heads[own] = sign * (heads[own] + 1) % (_lengths(words) + 1)
        relations = np.array(self.classes_, dtype=object)[labels]
        return words.by_sentence(zip(heads.tolist(), relations, strict=True))

    def _study(self, words: Words, labels: Indices) -> Arrays:
        own, (numbers, codes) = words.positions, words.coded("head")
        heads = np.array(numbers, dtype=np.int64)[codes]
        allowed = np.zeros((2, len(self.classes_)), dtype=np.bool_)
        allowed[(heads[own] == 0).astype(int), labels[own]] = True
        allowed[0] |= ~allowed[0].any()  # Sentences of one word show no other relation.
        order, sign = self._reading_order(words)
        heads[own] = (sign * heads[own] - 1) % (_lengths(words) + 1)
        self._allowed, trees = allowed, np.array([heads[order], labels[order]])
        columns = self._columns(words, {})[order]
        return {"allowed": allowed, **self._learn(columns, words.bounds, trees)}

    def _reading_order(self, words: Words) -> tuple[Indices | slice, int]:
        """The order, which is its own inverse; and -1 if a head is counted from the end."""
        if self._choice("direction", DIRECTIONS) == "forward":
            return slice(None), 1
        order, (starts, ends) = np.arange(words.total), words.bounds.T
        order[words.positions] = np.repeat(starts + ends - 1, ends - starts) - words.positions
        return order, -1

    def _prepare(self) -> None:
        self._allowed = self._array("allowed", np.bool_, 2, len(self.classes_))
        if not self._allowed.any(axis=1).all():
            raise ValueError("no relation is allowed")

    @abstractmethod
    def _learn(self, columns: Hashes, bounds: Indices, trees: Indices) -> Arrays: ...

    @abstractmethod
    def _decode(self, columns: Hashes, bounds: Indices) -> Indices: ...


class UsualTagger(Tagger):
    """Gives each word its commonest tag, and an unknown word the commonest of all."""

    def _learn(self, columns: Hashes, bounds: Indices, tags: Indices) -> Arrays:
        return {}

    def _decode(self, columns: Hashes, bounds: Indices, usual: Hashes) -> Indices:
        return np.where(usual == UNKNOWN, 0, usual).astype(np.int64)


class ChainParser(Parser):
    """Attaches each word to the next one, by the commonest relation."""

    def _learn(self, columns: Hashes, bounds: Indices, trees: Indices) -> Arrays:
        return {}

    def _decode(self, columns: Hashes, bounds: Indices) -> Indices:
        trees = np.zeros((2, len(columns)), dtype=np.int64)
        inner, root = self._allowed.argmax(axis=1)
        for start, end in bounds:
            trees[:, start:end] = np.arange(1, end - start + 1), np.full(end - start, inner)
            trees[1, end - 1] = root
        return trees


def _lengths(words: Words) -> Indices:
    """For each of its own words, the length of its sentence."""
    lengths = words.bounds[:, 1] - words.bounds[:, 0]
    return np.repeat(lengths, lengths)
