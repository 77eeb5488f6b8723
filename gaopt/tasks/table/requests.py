"""What a caller asks of each fit and score, beyond a table and its labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from gaopt.columns.frames import AnyTable, Positions, take_rows
from gaopt.datasets.dataset import Dataset
from gaopt.runs.identity import fingerprint

Named = Mapping[str, Any]


@dataclass(frozen=True)
class Request:
    """The parameters and further scores that a scikit-learn caller passed with the data."""

    fit: Named = field(default_factory=dict)  # Parameters of the learner's `fit`,
    score: Named = field(default_factory=dict)  # and of the scorer.
    is_kernel: bool = False  # A column stands for a row.
    is_vector: bool = False  # The learner gets the only column as a list.
    # Scores to record besides the search's own, by name: each a scoring and its parameters.
    more_scores: Mapping[str, tuple[Any, Named]] = field(default_factory=dict)
    is_timed: bool = False

    @classmethod
    def of(cls, data: Dataset) -> "Request":
        """What comes with this data: the caller's request, or only its row weights."""
        if isinstance(data, Requested):
            return data.request
        weights = {} if data.weights is None else {"sample_weight": data.weights}
        return cls(weights, weights)

    @property
    def needs_model(self) -> bool:
        """Whether only a fitted estimator can meet it."""
        return any(self.parts)

    @property
    def has_learners_params(self) -> bool:
        """Whether a fit gets more than row weights."""
        return bool(self.fit.keys() - {"sample_weight"})

    @property
    def parts(self) -> tuple[object, ...]:
        """What tells one request from another."""
        return self.fit, self.score, self.more_scores

    def rows(self, X: AnyTable, rows: Positions, train: Positions) -> AnyTable:
        """Those rows of `X`; of a kernel, only the columns of the training rows."""
        return np.asarray(X)[np.ix_(rows, train)] if self.is_kernel else take_rows(X, rows)


@dataclass(frozen=True, eq=False)
class Requested(Dataset):
    """A data set that carries its caller's request to every fit and score."""

    request: Request = Request()

    def take(self, rows: Positions) -> Dataset:
        own, count = self.request, len(self)
        more = {name: (how, for_rows(p, rows, count)) for name, (how, p) in own.more_scores.items()}
        fit, score = for_rows(own.fit, rows, count), for_rows(own.score, rows, count)
        taken = super().take(rows)
        assert isinstance(taken, Requested)
        return replace(taken, request=replace(own, fit=fit, score=score, more_scores=more))

    @cached_property
    def digests(self) -> dict[str, str]:
        return {**super().digests, "request": fingerprint(self.request.parts)}


def for_rows(params: Named, rows: Positions, count: int) -> dict[str, object]:
    """As in scikit-learn, a parameter with `count` entries has one for each row."""

    def has_rows(value: object) -> bool:
        is_list = isinstance(value, list | tuple) and len(value) == count
        return is_list or getattr(value, "shape", ())[:1] == (count,)

    return {name: _safe_indexing(v, rows) if has_rows(v) else v for name, v in params.items()}
