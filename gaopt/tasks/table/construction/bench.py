"""Trying sets of features with a quick model, on evolution's rows and on the guard's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import stats

from gaopt.columns.formulas import Formula, formula_plan
from gaopt.columns.frames import Positions
from gaopt.columns.kinds import Kind
from gaopt.columns.planning import Choices, encoded
from gaopt.columns.preparing import prepare
from gaopt.columns.table import Table
from gaopt.columns.target import Target
from gaopt.columns.typed import Floats, Numbers
from gaopt.datasets.folds import Fold
from gaopt.tasks.table.construction.models import Answering, Lesson, Reference

FOLDS, MOST_CLASSES = 3, 5  # Rarer classes count as one.
SHUFFLED_ROWS = 500  # Of each fold, when a feature's worth is measured.
_LEAST_PROBABILITY = 1e-4


class Block(NamedTuple):
    """What the model gets of one column or formula."""

    evolving: Numbers
    guarding: Numbers


@dataclass(frozen=True, eq=False)
class Attempt:
    """A model for each fold of evolution's rows."""

    features: Sequence[Formula]
    models: Sequence[Answering]
    answers: Floats  # Out of fold, for the bench's `scored` rows.
    losses: Floats  # Likewise.


class Bench:
    """Only `guard_losses` and `explained_by` look at the labels of the guard's rows."""

    def __init__(self, table: Table, target: Target, split: Fold, reference: Reference) -> None:
        self.table, self.target, self.reference = table, target, reference
        self.evolving, self.guarding = split
        self.folds = target[self.evolving].inner_folds(FOLDS)
        # Places among evolution's rows. The earliest have no past to be predicted from.
        self.scored = np.concatenate([own for _, own in self.folds])
        weights = np.ones(len(table)) if target.weights is None else target.weights
        self.weights = weights / weights.mean()
        self.labels: list[str | None] = [None]  # Of the classes that are told apart.
        if target.is_quantity:
            values = target.values.astype(float)
            own = values[self.evolving]
            self._y = (values - own.mean()) / (own.std() or 1)
            self.truth = self._y[:, np.newaxis]
        else:
            classes, codes = np.unique(target.values, return_inverse=True)
            counts = np.bincount(codes[self.evolving], minlength=len(classes))
            order = np.argsort(-counts, kind="stable")
            self._y = np.argsort(order)[codes].clip(max=MOST_CLASSES - 1)
            self.truth = np.eye(self._y.max() + 1)[self._y]
            labels = [str(label) for label in classes[order[:MOST_CLASSES]].tolist()]
            self.labels = [*labels[1:]] if len(labels) == 2 else [*labels]
        self._blocks: dict[Formula, Block] = {}

    def block(self, feature: Formula) -> Block:
        """A column or a formula, encoded. Target means are out of fold in evolution's rows."""
        if feature not in self._blocks:
            schema, choices = self.table.schema, Choices((), formulas=(feature,))
            if isinstance(feature, int):
                choices = (
                    Choices((), (feature,)) if feature in schema.dates else Choices((feature,))
                )
            plan = encoded(schema, choices, self.reference.encoding, stays_sparse=False)
            prepared = prepare(plan, self.table, self.target, self.evolving, self.guarding)
            self._blocks[feature] = Block(prepared.train, prepared.test)
        return self._blocks[feature]

    def matrix(self, features: Sequence[Formula]) -> Numbers:
        """Of evolution's rows."""
        return np.hstack([self.block(feature).evolving for feature in features])

    def attempt(self, features: Sequence[Formula]) -> Attempt:
        """Cross-validate the model on these features."""
        X, starts = self.matrix(features), self._starts(features)
        categories = [
            int(start)
            for feature, start in zip(features, starts, strict=False)
            if isinstance(feature, int) and self.table.schema.kind(feature) is Kind.SYMBOLS
        ]
        models = [self._trained(X, fold, categories) for fold in self.folds]
        pairs = zip(models, self.folds, strict=True)
        answers = np.vstack([model(X[own]) for model, (_, own) in pairs])
        return Attempt(features, models, answers, self._losses(answers, self.evolving[self.scored]))

    def blind(self) -> Attempt:
        """A model that always answers the mean."""
        mean = np.average(self.truth[self.evolving], 0, self.weights[self.evolving])
        answers = np.tile(mean, (len(self.scored), 1))
        losses = self._losses(answers, self.evolving[self.scored])
        return Attempt([], [lambda X: np.tile(mean, (len(X), 1))], answers, losses)

    def worth(self, attempt: Attempt, wanted: Sequence[Formula]) -> dict[Formula, float]:
        """How much the loss out of fold rises when each of these features is shuffled."""
        X, starts = self.matrix(attempt.features), self._starts(attempt.features)
        rises = dict.fromkeys(wanted, 0.0)
        for model, (_, own) in zip(attempt.models, self.folds, strict=True):
            own = own[:SHUFFLED_ROWS]  # They are in random order.
            rows, before = self.evolving[own], X[own]
            loss = self._losses(model(before), rows).mean()
            for feature in wanted:
                place, after = attempt.features.index(feature), before.copy()
                part = slice(starts[place], starts[place + 1])
                after[:, part] = np.roll(before[:, part], 1, axis=0)
                rises[feature] += self._losses(model(after), rows).mean() - loss
        return rises

    def guard_losses(self, attempt: Attempt) -> Floats:
        """For each of the guard's rows, that of the folds' models together."""
        blocks = (self.block(feature).guarding for feature in attempt.features)
        X = np.hstack([np.empty((len(self.guarding), 0)), *blocks])
        return self._losses(np.mean([model(X) for model in attempt.models], axis=0), self.guarding)

    def chance_of(self, before: Floats, after: Floats) -> float:
        """The one-sided p-value of a fall in the `guard_losses`. A group counts once.

        A quantity goes by absolute errors, since among squared ones a few rows drown the rest.
        """
        gains = before - after
        if self.target.is_quantity:
            gains = np.sqrt(self.weights[self.guarding]) * (np.sqrt(before) - np.sqrt(after))
        by_group = np.bincount(self.target[self.guarding].group_numbers(), gains)
        if len(by_group) < 2 or not by_group.std():
            return 1.0
        return float(stats.ttest_1samp(by_group, 0, alternative="greater").pvalue)

    def explained_by(self, formula: Formula) -> float:
        """The share of the target's variance that it explains alone, where the guard has it."""
        from sklearn.tree import DecisionTreeRegressor

        bench = self.table, self.target, self.evolving, self.guarding
        prepared = prepare(formula_plan(formula, self.table.schema), *bench)
        values = np.concatenate([prepared.train, prepared.test])[:, 0]
        # By rank, since the tree works in single precision.
        ranks = np.unique(values, return_inverse=True)[1][:, np.newaxis]
        seen, unseen = np.split(ranks, [len(self.evolving)])
        if not (has_it := ~np.isnan(prepared.test[:, 0])).any():
            return 0.0
        tree = DecisionTreeRegressor(min_samples_leaf=5, random_state=0)
        tree.fit(seen, self.truth[self.evolving])
        truth = self.truth[self.guarding[has_it]]
        answers = tree.predict(unseen[has_it]).reshape(truth.shape)
        spread = ((truth - truth.mean(axis=0)) ** 2).sum()
        return float(1 - ((truth - answers) ** 2).sum() / spread) if spread else 0.0

    def _starts(self, features: Sequence[Formula]) -> Positions:
        return np.cumsum([0, *(self.block(feature).evolving.shape[1] for feature in features)])

    def _trained(self, X: Numbers, fold: Fold, categories: Sequence[int]) -> Answering:
        """The fold's training rows may lack a class."""
        y, weights, (train, test) = self._y[self.evolving], self.weights[self.evolving], fold
        if self.target.is_quantity:
            rows, check = (Lesson(X[part], y[part], weights[part]) for part in fold)
            return self.reference.train(rows, check, 0, categories)
        seen = np.unique(y[train])
        test = test[np.isin(y[test], seen)]
        to_all = np.eye(self.truth.shape[1])[seen]
        if len(seen) < 2 or not len(test):
            return lambda X: np.tile(to_all.mean(axis=0), (len(X), 1))
        codes = np.searchsorted(seen, y)
        rows, check = (Lesson(X[part], codes[part], weights[part]) for part in (train, test))
        return partial(_widened, self.reference.train(rows, check, len(seen), categories), to_all)

    def _losses(self, answers: Floats, rows: Positions) -> Floats:
        """Each row's weighted squared error, or log loss."""
        if self.target.is_quantity:
            return self.weights[rows] * (answers[:, 0] - self._y[rows]) ** 2
        right = answers[np.arange(len(rows)), self._y[rows]]
        return -self.weights[rows] * np.log(np.maximum(right, _LEAST_PROBABILITY))


def _widened(model: Callable[[Numbers], Floats], to_all: Floats, X: Numbers) -> Floats:
    return model(X) @ to_all
