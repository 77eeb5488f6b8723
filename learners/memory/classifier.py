"""The memory-based learner as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from learners.memory.model import Batch
from learners.memory.recall import Recall, batch_of
from learners.memory.settings import (
    FEATURE_METRICS,
    VOTINGS,
    format_timbl_options,
)
from learners.table import Floats, Indices, Table, column_of, encode_table, keep_cell_types

_DISTANCES_AT_ONCE = 2**22


class Neighbors(NamedTuple):
    """The training rows that decided one prediction, nearest first."""

    rows: Indices  # 0-based positions in the training data.
    distances: Floats
    classes: NDArray[Any]


class MemoryBasedClassifier(ClassifierMixin, BaseEstimator):
    """Nearest-neighbour classification of symbols and numbers that predicts as TiMBL does.

    A column of real numbers is numeric and any other column is symbolic. None and NaN are missing
    values: one more symbol, or at distance 1 from every number. The order of the training rows
    decides some ties.

    Parameters
    ----------
    algorithm : {"ib1", "igtree", "tribl", "tribl2"}
        "ib1" searches all rows. "igtree" is a decision tree, and ignores `k`, `voting` and
        `metric`. "tribl" descends that tree for `tribl_depth` features and "tribl2" until a value
        fails to match; both then search the rows that remain.
    metric : {"overlap", "mvdm", "jeffrey", "jensen_shannon"}
        The distance between two symbols.
    weighting : {"gain_ratio", "none", "info_gain", "chi_squared", "shared_variance"}
        How much each feature counts.
    voting : {"majority", "inverse_distance", "inverse_linear", "exponential_decay"}
        How a neighbour's vote depends on its distance.
    k : int
        The number of nearest *distances*. All rows at those distances vote.
    feature_metrics : sequence, optional
        For each column a metric, "numeric", or None for the usual choice.
    feature_weights : sequence of float, optional
        For each column a non-negative multiplier on top of `weighting`.
    tribl_depth : int
        The number of features that "tribl" descends (TiMBL's -q).
    min_value_count : int
        Values seen less often than this are compared by overlap (-L).
    n_bins : int
        The number of bins on which a numeric feature is weighted (-B).
    prefer_exact_match : bool
        If training rows equal the query, only they vote, whatever `k` is (+x).
    decay_rate, decay_power : float
        "exponential_decay" gives a vote exp(-decay_rate * distance ** decay_power) (-d ED:a:b).

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    feature_weights_ : float64 array of shape (n_features,)
        Each column's weight, multiplier included.
    feature_metrics_ : tuple of str
        The metric that each column got.
    """

    def __init__(
        self,
        algorithm: str = "ib1",
        metric: str = "overlap",
        weighting: str = "gain_ratio",
        voting: str = "majority",
        k: int = 1,
        feature_metrics: Sequence[str | None] | None = None,
        feature_weights: Sequence[float] | None = None,
        tribl_depth: int = 1,
        min_value_count: int = 1,
        n_bins: int = 20,
        prefer_exact_match: bool = False,
        decay_rate: float = 1.0,
        decay_power: float = 1.0,
    ) -> None:
        self.algorithm = algorithm
        self.metric = metric
        self.weighting = weighting
        self.voting = voting
        self.k = k
        self.feature_metrics = feature_metrics
        self.feature_weights = feature_weights
        self.tribl_depth = tribl_depth
        self.min_value_count = min_value_count
        self.n_bins = n_bins
        self.prefer_exact_match = prefer_exact_match
        self.decay_rate = decay_rate
        self.decay_power = decay_power

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the rows of `X` (a 2-D array, a list of rows or a data frame) and weigh them."""
        X, labels = validate_data(self, keep_cell_types(X), y, dtype=None, ensure_all_finite=False)
        is_text = isinstance(labels[0], str)
        if not is_text:
            check_classification_targets(labels)
        table = encode_table(X, labels)
        if is_text:  # The check sorts the labels, which for text takes longer than the whole fit.
            check_classification_targets(table.labels)
        recall = Recall(table, self.get_params())
        model = recall.model

        self._statistics, self._model = recall.statistics, model
        self._code_of, self._variant = recall.code_of, recall.variant.tolist()
        self._has_multipliers = self.feature_weights is not None and any(
            weight != 1 for weight in self.feature_weights
        )
        levels = np.argsort(model.features)
        self.classes_ = table.classes
        self.feature_weights_ = np.array(model.weights)[levels]
        self.feature_metrics_ = tuple(list(FEATURE_METRICS)[model.metrics[i]] for i in levels)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each row."""
        batch = self._batch(self._check_rows(X))
        return self.classes_[batch.predict(self._model, self._variants())[0]]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each class's share of the deciding vote.

        The winner of a tie gets a billionth more, so the argmax is always the predicted class.
        """
        batch = self._batch(self._check_rows(X))
        return batch.predict_proba(self._model, self._variants())[0]

    def neighbors(self, X: ArrayLike) -> list[Neighbors]:
        """Return, for each row, the training rows whose vote decided its class.

        They include the next distance if that broke a tie. Where a tree decides, they are the rows
        of the last matching node, at distance 0.
        """
        X = self._check_rows(X)
        training = self._statistics.training
        step = max(1, _DISTANCES_AT_ONCE // len(training.labels))
        result = []
        for start in range(0, len(X), step):
            batch = self._batch(X[start : start + step])
            for distances in batch.voter_distances(self._model, self._variants()):
                rows = np.flatnonzero(~np.isnan(distances))
                rows = rows[np.argsort(distances[rows], kind="stable")]
                classes = self.classes_[training.class_ids[training.labels[rows]]]
                result.append(Neighbors(rows, distances[rows], classes))
        return result

    def training_table(self) -> Table:
        """Return the rows that it has stored."""
        check_is_fitted(self)
        training = self._statistics.training
        columns = tuple(column_of(list(code_of)) for code_of in self._code_of)
        return Table(training.codes, columns, self.classes_, training.class_ids[training.labels])

    def timbl_options(
        self, columns: Sequence[int] | None = None, n_columns: int | None = None
    ) -> str | None:
        """Return the `timbl` options for this model, or None if it has `feature_weights`.

        `columns` are the 0-based positions of the fitted columns in a file of `n_columns`
        features. The options tell TiMBL to ignore the others.
        """
        check_is_fitted(self)
        columns = list(range(self.n_features_in_) if columns is None else columns)
        if n_columns is None:
            n_columns = max(columns, default=0) + 1
        usable = {column for column in columns if 0 <= column < n_columns}
        if not len(columns) == len(usable) == self.n_features_in_:
            raise ValueError(
                f"columns must be {self.n_features_in_} different positions from 0 to "
                f"{n_columns - 1}, one for each fitted column; got {columns!r}."
            )
        if self._has_multipliers:
            return None
        metrics: list[int | None] = [None] * n_columns
        for feature, metric in zip(self._model.features, self._model.metrics, strict=True):
            metrics[columns[feature]] = metric
        k, voting = self._variant[0]
        return format_timbl_options(self._model.settings, k, list(VOTINGS)[voting], metrics)

    def _variants(self) -> Indices:
        return np.array(self._variant, dtype=np.int64)

    def _check_rows(self, X: ArrayLike) -> NDArray[Any]:
        check_is_fitted(self, "classes_")
        return validate_data(
            self, keep_cell_types(X), reset=False, dtype=None, ensure_all_finite=False
        )

    def _batch(self, X: NDArray[Any]) -> Batch:
        return batch_of(X, self._statistics, self._code_of)
