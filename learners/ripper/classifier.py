"""The rule learner as a scikit-learn classifier."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from learners.ripper.layout import AT_MOST
from learners.ripper.rules import Condition
from learners.ripper.training import TrainingSet
from learners.table import Floats, Indices, encode_columns, encode_table, keep_cell_types


class RipperClassifier(ClassifierMixin, BaseEstimator):
    """Cohen's RIPPER: an ordered list of if-then rules, of which the first that matches decides.

    A column of real numbers is numeric and any other column is symbolic. None and NaN are missing
    values: one more symbol, or a number that meets no condition. An unseen symbol meets only `!=`.

    Parameters
    ----------
    class_order : {"increasing", "decreasing", "mdl"}
        Learn the rarest class first, the commonest first, or the one with the shortest
        description first. The last class gets no rules and is the default.
    negation : bool
        Allow `!=` on symbolic features with more than two values.
    simplification : float
        A factor on the cost of a rule. Above 1 gives fewer rules, and below 1 more.
    min_coverage : int
        A condition must leave this many positive growing rows covered.
    optimization_passes : int
        How often the rules of a class are revised. With 0, none is deleted either.
    random_state : int, RandomState or None
        Seeds the splits into growing and pruning rows. None gives other splits at every fit.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    n_rules_ : int
        The number of rules, without the default.
    """

    def __init__(
        self,
        class_order: str = "increasing",
        negation: bool = True,
        simplification: float = 1.0,
        min_coverage: int = 2,
        optimization_passes: int = 2,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.class_order = class_order
        self.negation = negation
        self.simplification = simplification
        self.min_coverage = min_coverage
        self.optimization_passes = optimization_passes
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn rules from the rows of `X` (a 2-D array, a list of rows or a data frame)."""
        X, y = validate_data(self, keep_cell_types(X), y, dtype=None, ensure_all_finite=False)
        check_classification_targets(y)
        table = encode_table(X, y)
        rows = np.arange(table.n_rows)
        training = TrainingSet(table, rows)
        rules = training.learn(range(table.n_features), self.get_params())

        self._rules = rules
        self._counts = rules.class_counts(training.cells(rows), table.labels, len(table.classes))
        self._is_numeric = training.index.is_numeric
        # Only the symbols that rules name are kept: any other behaves as an unseen one.
        named = rules.operands[rules.operators < AT_MOST].astype(np.int64).tolist()
        self._symbols = {value: training.symbol(value) for value in named}
        self._value_of: list[dict[Hashable, int]] = [{} for _ in table.columns]
        for value, symbol in self._symbols.items():
            self._value_of[training.index.feature_of[value]][symbol] = value
        self.classes_ = table.classes
        self.n_rules_ = len(rules.lengths)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of the first rule that each row meets."""
        matches = self.fired_rules(X)
        return self.classes_[self._rules.classes[matches]]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the smoothed class shares among the training rows that each row's rule decides.

        The rule's own class is raised to just above the others, so the argmax is the prediction.
        """
        matches = self.fired_rules(X)
        return self._rules.probabilities(self._counts)[matches]

    def rules_text(self, feature_names: Sequence[str] | None = None) -> str:
        """Return the rules, one a line, with the training rows that each gets right and wrong.

        Without `feature_names`, columns go by their names in a data frame, or as f1, f2 and so on.
        """
        check_is_fitted(self, "classes_")
        if feature_names is None:
            numbered = [f"f{number + 1}" for number in range(self.n_features_in_)]
            feature_names = getattr(self, "feature_names_in_", numbered)
        names = list(feature_names)
        if len(names) != self.n_features_in_:
            raise ValueError(
                f"feature_names must name each of the {self.n_features_in_} fitted columns; "
                f"got {len(names)} names."
            )
        return self._rules.text(self._counts, names, self._symbols, self.classes_.tolist())

    def rule_list(self) -> tuple[list[list[Condition]], Floats]:
        """Return each rule's conditions, and its probability of each class. The last has none."""
        check_is_fitted(self, "classes_")
        return self._rules.conditions(self._symbols), self._rules.probabilities(self._counts)

    def fired_rules(self, X: ArrayLike) -> Indices:
        """Return, for each row, the line of `rules_text` that decides it, counted from 0."""
        check_is_fitted(self, "classes_")
        rows = validate_data(
            self, keep_cell_types(X), reset=False, dtype=None, ensure_all_finite=False
        )
        cells = np.empty(rows.shape)
        for feature, (codes, column) in enumerate(zip(*encode_columns(rows), strict=True)):
            cell_of = column.numbers
            if not self._is_numeric[feature]:
                value_of = self._value_of[feature]
                cell_of = np.array([value_of.get(symbol, np.nan) for symbol in column.values])
            cells[:, feature] = cell_of[codes]
        return self._rules.match(cells)
