"""Features made from dates and from free text, by parts that need no gaopt to load."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial, reduce
from operator import methodcaller
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2, f_regression
from sklearn.pipeline import Pipeline, make_pipeline

from gaopt.datasets.dataset import column_values, take_columns
from gaopt.datasets.dates import as_moments
from gaopt.search.quiet import ignoring
from gaopt.tasks.table.encoding import Encode, names_in

MOST_NGRAMS, MOST_DENSE_NGRAMS = 50_000, 100
SECONDS_A_YEAR = 31_556_952
# Cells of any type become a list of strings, in which a missing one is empty. For a moment each
# has the first letter of its type before it, which tells None from the word "None".
AS_TEXT = (
    partial(map, "{0.__class__.__name__:.1}{0!s}".format),
    partial(map, partial(re.compile(r"\A((NNone|fnan|N<NA>|NNaT)\Z|.)").sub, "")),
    list,
)


def _count(unit: str, *then: tuple[str, float]) -> list[Any]:
    """Whole units since 1970, and then some arithmetic. NaT becomes NaN."""
    start = ("astype", f"datetime64[{unit}]"), ("__sub__", np.datetime64(0, unit))  # type: ignore[call-overload]
    calls = *start, ("__truediv__", np.timedelta64(1, unit)), *then  # type: ignore[call-overload]
    return [methodcaller(*call) for call in calls]


CALENDAR = {
    "year": _count("s", ("__truediv__", SECONDS_A_YEAR), ("__add__", 1970)),  # With its fraction.
    "month": _count("M", ("__mod__", 12), ("__add__", 1)),
    "weekday": _count("D", ("__add__", 3), ("__mod__", 7), ("__add__", 1)),  # Monday is 1.
    "hour": _count("h", ("__mod__", 24)),
}


class Derive(TransformerMixin, BaseEstimator):
    """The other columns as the steps `rest` leave them, then the calendar, then the n-grams.

    `style` is the learner's encoding. One that `needs_dense` gets only the most telling n-grams.
    """

    def __init__(
        self,
        rest: Any,
        dates: tuple[int, ...],
        text: tuple[int, ...],
        style: str | None,
        needs_dense: bool,
        is_quantity: bool,
    ) -> None:
        self.rest, self.dates, self.text, self.style = rest, dates, text, style
        self.needs_dense, self.is_quantity = needs_dense, is_quantity

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None, **_: Any) -> Any:
        self.n_features_in_ = X.shape[1]
        self.others_ = tuple(i for i in range(X.shape[1]) if i not in self.dates + self.text)
        self.rest_ = self.calendar_ = None
        if self.rest and self.others_:
            self.rest_ = clone(self.rest).fit(take_columns(X, self.others_))
        if self.style and self.dates:  # A linear model needs an indicator for each month.
            numeric = [name == "year" or self.style == "ordinal" for name in CALENDAR]
            self.calendar_ = Encode(self.style, (*numeric,) * len(self.dates)).fit(self._parts(X))
        labels = tuple(np.asarray(y).tolist()) if self.needs_dense else None
        learned = [
            _learn_ngrams(tuple(_texts(X, column)), labels, self.is_quantity, not self.style)
            for column in self.text
        ]
        self.ngrams_ = [model for model, _ in learned]
        return self._joined(X, [matrix for _, matrix in learned])

    def transform(self, X: Any) -> Any:
        pairs = zip(self.ngrams_, self.text, strict=True)
        return self._joined(X, [model.transform(_texts(X, column)) for model, column in pairs])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        names = names_in(input_features, self.n_features_in_)
        calendar = [f"{names[column]}:{part}" for column in self.dates for part in CALENDAR]
        found = []
        for step, own in ((self.rest_, names[list(self.others_)]), (self.calendar_, calendar)):
            found += list(step.get_feature_names_out(own) if step else own)
        for model, column in zip(self.ngrams_, self.text, strict=True):
            found += [f"{names[column]}:{ngram}" for ngram in model.get_feature_names_out()]
        return np.array(found, dtype=object)

    def _parts(self, X: Any) -> NDArray[np.float64]:
        moments = [as_moments(column_values(X, column)) for column in self.dates]
        return np.column_stack([_apply(way, one) for one in moments for way in CALENDAR.values()])

    def _joined(self, X: Any, ngrams: list[Any]) -> Any:
        blocks = []
        if self.others_:
            others = take_columns(X, self.others_)
            blocks.append(self.rest_.transform(others) if self.rest_ else others)
        if self.dates:
            parts = self._parts(X)
            blocks.append(self.calendar_.transform(parts) if self.calendar_ else parts)
        blocks += [matrix.toarray() for matrix in ngrams] if self.needs_dense else ngrams
        if any(map(sparse.issparse, blocks)):
            return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
        return np.hstack([np.asarray(block, float if self.style else object) for block in blocks])


@lru_cache(maxsize=24)  # The candidates of a search meet the same folds again and again.
def _learn_ngrams(
    texts: tuple[str, ...], y: tuple[Any, ...] | None, is_quantity: bool, as_presence: bool
) -> tuple[Pipeline, Any]:
    """Words and pairs of words; with `y`, only those that say most about it."""
    counting = {"binary": True, "use_idf": False, "norm": None} if as_presence else {}
    vectoriser = TfidfVectorizer(
        token_pattern=r"\w+", ngram_range=(1, 2), max_features=MOST_NGRAMS, sublinear_tf=True
    )
    chooser = SelectKBest(f_regression if is_quantity else chi2, k=MOST_DENSE_NGRAMS)
    model = make_pipeline(vectoriser.set_params(**counting), *[chooser] * (y is not None))
    with ignoring(UserWarning):  # There may be fewer n-grams than are wanted.
        return model, model.fit_transform(texts, None if y is None else np.array(y))


def _texts(X: Any, column: int) -> list[str]:
    return _apply(AS_TEXT, column_values(X, column))


def _apply(functions: Sequence[Any], value: Any) -> Any:
    return reduce(lambda so_far, function: function(so_far), functions, value)
