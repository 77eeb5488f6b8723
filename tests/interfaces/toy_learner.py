"""A learner for the toy task, and for tables too."""

from collections import Counter, defaultdict

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from gaopt import Ordered, Real
from gaopt.extend import Learner


class Ballot(ClassifierMixin, BaseEstimator):
    """Each feature's value votes for the labels that it was seen with."""

    def __init__(self, min_count=1, sharpness=1.0):
        self.min_count, self.sharpness = min_count, sharpness

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), defaultdict(Counter)
        for row, label in zip(X, y, strict=True):
            for cell in enumerate(row):
                self.seen_[cell][label] += 1
        return self

    def predict(self, X):
        return np.array([self._elect(row) for row in X])

    def _elect(self, row):
        votes = dict.fromkeys(self.classes_.tolist(), 0.0)
        for cell in enumerate(row):
            counts = self.seen_.get(cell, Counter())
            if (total := counts.total()) >= self.min_count:
                for label, count in counts.items():
                    votes[label] += (count / total) ** self.sharpness
        return max(votes, key=votes.get)


BALLOT = Learner(
    "ballot",
    {"toy-tag": Ballot, "classify": Ballot},
    {"min_count": Ordered([1, 2, 4]), "sharpness": Real(0.5, 4.0)},
    encoding=None,
    takes_sparse=False,
)
