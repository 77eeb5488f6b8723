"""The steps before a learner, carried out once for all the candidates that share them."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from copy import copy
from functools import partial
from typing import Any

from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from gaopt.datasets.dataset import Dataset, take_columns, take_rows
from gaopt.datasets.folds import Fold
from gaopt.space.candidate import token
from gaopt.tasks.table.encoding import Encode
from gaopt.tasks.table.requests import Request, for_rows
from gaopt.tasks.table.sweeps import Rows, own_copy

MOST_BYTES = 2**27  # In each process.
_lock = threading.Lock()
Pair = tuple[Any, Any]  # For a fold's training rows and its test rows.


class Recent:
    """Keeps the pairs that were used last, up to `MOST_BYTES`. It travels empty."""

    def __init__(self) -> None:
        self._held: OrderedDict[Hashable, tuple[Pair, int]] = OrderedDict()
        self.size = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Recent, ()

    def get(self, key: Hashable, make: Callable[[], Pair]) -> Pair:
        with _lock:
            if key in self._held:
                self._held.move_to_end(key)
                return self._held[key][0]
        pair = make()
        with _lock:
            if key not in self._held:
                self._held[key] = pair, _bytes(pair)
                self.size += self._held[key][1]
            while self.size > MOST_BYTES:
                self.size -= self._held.popitem(last=False)[1][1]
        return pair


def split_learner(learner: Any, request: Request) -> tuple[list[tuple[str, Any]], str, Any]:
    """A user's pipeline as its steps, its last step's prefix, and that step."""
    if type(learner) is not Pipeline or request.fit:  # It alone knows where parameters go.
        return [], "", learner
    *steps, (name, last) = learner.steps
    return steps, f"{name}__", last


class SharedSteps:
    def __init__(self, data: Dataset) -> None:
        self._data, self._request, self._recent = data, Request.of(data), Recent()

    def rows(self, model: Pipeline, origin: Hashable, genes: Mapping[str, Any], fold: Fold) -> Rows:
        """What the last step of the unfitted `model` gets.

        `origin` names the fold and all that decides our own steps. `genes` are the learner's.
        """
        (train, test), y = fold, self._data.y
        if sample := getattr(model, "sample", None):
            train = train[sample.rows(y[train])]
        theirs, last, _ = split_learner(model[-1], self._request)
        steps = [partial(clone, step, safe=False) for _, step in theirs]

        def after(count: int) -> Pair:
            later = (last, *(f"{name}__" for name, _ in theirs[count:]))
            own = [(n, token(v)) for n, v in genes.items() if not f"{n}__".startswith(later)]
            if count == 0:
                return self._ours(model, origin, train, test)
            key = origin, count, tuple(sorted(own))
            return self._recent.get(
                key, lambda: _through(steps[count - 1](), after(count - 1), y[train])
            )

        X, unseen = after(len(steps))
        return Rows(X, y[train], for_rows(self._request.fit, train, len(y)), own_copy(unseen))

    def _ours(self, model: Pipeline, origin: Any, train: Any, test: Any) -> Pair:
        X, steps = self._data.X, dict(model.steps[:-1])
        encode = steps.get("encode")
        is_by_column = encode and len(steps) == 2 and not (encode.weights or sparse.issparse(X))
        if is_by_column and not getattr(model, "sample", None):
            return self._by_column(encode, model[0].columns, origin[0], train, test)

        def make() -> Pair:
            pair = self._request.rows(X, train, train), self._request.rows(X, test, train)
            for step in steps.values():
                pair = _through(copy(step), pair, self._data.y[train])
            return pair

        return self._recent.get(origin, make) if len(steps) > 1 else make()

    def _by_column(self, encode: Any, columns: Any, fold: int, train: Any, test: Any) -> Pair:
        """Each column is encoded once for each fold, whichever others are chosen with it."""

        def encoded(column: int) -> Pair:
            cells = take_columns(self._data.X, (column,))
            known, unseen = take_rows(cells, train), take_rows(cells, test)
            own = Encode(encode.style, (self._data.numeric[column],)).fit(known)
            return own.pieces(known), own.pieces(unseen)

        pieces = [self._recent.get((fold, encode.style, c), partial(encoded, c)) for c in columns]

        def joined(side: int, rows: Any) -> Any:
            reals, indicators = ([one for pair in pieces for one in pair[side][n]] for n in (0, 1))
            return encode.assemble(reals, indicators, len(rows))

        return joined(0, train), joined(1, test)


def _through(step: Any, pair: Pair, y: Any) -> Pair:
    if step is None or step == "passthrough":
        return pair
    X, unseen = map(own_copy, pair)
    has_both = hasattr(step, "fit_transform")
    X = step.fit_transform(X, y) if has_both else step.fit(X, y).transform(X)
    return X, step.transform(unseen)


def _bytes(held: Any) -> int:
    if isinstance(held, list | tuple):
        return sum(map(_bytes, held)) + 64
    return 12 * held.nnz if sparse.issparse(held) else 8 * math.prod(getattr(held, "shape", [8]))
