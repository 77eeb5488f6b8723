"""The steps before a learner, carried out once for all the candidates that share them."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import partial
from typing import TypeVar, cast

from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from gaopt.columns.frames import AnyTable, Cells, own_copy
from gaopt.columns.operation import Fitted
from gaopt.columns.preparing import Cache
from gaopt.datasets.folds import Fold
from gaopt.models.heads.head import Estimator
from gaopt.space.candidate import token
from gaopt.space.space import Params
from gaopt.tasks.table.learners.sweeps import Rows
from gaopt.tasks.table.pipelines.decoder import Decoder
from gaopt.tasks.table.pipelines.sampling import learner_params, sampled_rows
from gaopt.tasks.table.pipelines.standard import lesson_for
from gaopt.tasks.table.requests import Request, for_rows

MOST_BYTES = 2**27  # In each process.
_lock = threading.Lock()
Pair = tuple[AnyTable, AnyTable]  # For a fold's training rows and its test rows.
Held = TypeVar("Held")


class Recent:
    """Keeps the results that were used last, up to `MOST_BYTES`. It travels empty."""

    def __init__(self) -> None:
        self._held: OrderedDict[Hashable, tuple[object, int]] = OrderedDict()
        self.size = 0

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Recent, ()

    def get(self, key: Hashable, make: Callable[[], Held]) -> Held:
        """What is held under `key`, or else what `make` gives."""
        with _lock:
            if key in self._held:
                self._held.move_to_end(key)
                return cast(Held, self._held[key][0])
        made = make()
        with _lock:
            if key not in self._held:
                self._held[key] = made, _bytes(made)
                self.size += self._held[key][1]
            while self.size > MOST_BYTES:
                self.size -= self._held.popitem(last=False)[1][1]
        return made

    def for_rows(self, name: Hashable) -> Cache:
        """A cache of operations. `name` stands for their training rows and test rows."""
        return lambda operation, make: self.get((name, operation), make)


def split_learner(
    learner: Estimator, request: Request
) -> tuple[list[tuple[str, Estimator]], str, Estimator]:
    """A user's pipeline as its steps, its last step's prefix, and that step."""
    if type(learner) is not Pipeline or request.fit:  # It alone knows where parameters go.
        return [], "", learner
    *steps, (name, last) = learner.steps
    return steps, f"{name}__", last


class SharedSteps:
    """Our plan's operations, and then the steps of a user's own pipeline."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder, self._request, self._recent = decoder, Request.of(decoder.data), Recent()

    def rows(
        self, model: Pipeline, index: int, fold: Fold, origin: Hashable, genes: Params
    ) -> Rows:
        """What the last step of the unfitted `model` gets in the fold with this `index`.

        `origin` names all that decides our own step. `genes` are the learner's.
        """
        (train, test), decoder, y = fold, self._decoder, self._decoder.data.y
        train = train[sampled_rows(model, y[train])]
        cache = self._recent.for_rows((index, getattr(model, "sample", None)))
        theirs, last, _ = split_learner(model[-1], self._request)
        steps = [partial(clone, step, safe=False) for _, step in theirs]

        def after(count: int) -> Pair:
            later = (last, *(f"{name}__" for name, _ in theirs[count:]))
            own = [(n, token(v)) for n, v in genes.items() if not f"{n}__".startswith(later)]
            if count == 0:
                return model[0].fold(decoder.table, decoder.target, (train, test), cache)
            key = index, origin, count, tuple(sorted(own))
            return self._recent.get(
                key, lambda: _through(steps[count - 1](), after(count - 1), y[train])
            )

        X, unseen = after(len(steps))
        params = for_rows(learner_params(model, self._request.fit), train, len(y))
        lesson = lesson_for(model, y[train], params)
        return Rows(X, lesson.y, lesson.params, own_copy(unseen), lesson.units)


def _through(step: Estimator, pair: Pair, y: Cells) -> Pair:
    if step is None or step == "passthrough":
        return pair
    X, unseen = map(own_copy, pair)
    has_both = hasattr(step, "fit_transform")
    X = step.fit_transform(X, y) if has_both else step.fit(X, y).transform(X)
    return X, step.transform(unseen)


def _bytes(held: AnyTable) -> int:
    """Roughly. A symbol or an n-gram that a state holds is taken to need 100."""
    if isinstance(held, list | tuple):
        return sum(map(_bytes, held)) + 64
    if isinstance(held, Fitted):
        return sum(100 * len(part) for part in held.state.values() if isinstance(part, dict))
    if sparse.issparse(held):
        return 12 * held.nnz
    return 8 * math.prod(getattr(getattr(held, "codes", held), "shape", [8]))
