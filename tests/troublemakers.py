"""Learners that misbehave on request. Worker processes import them from here."""

import os
import time

import numpy as np
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_info


class Troublemaker(DecisionTreeClassifier):
    fits = 0

    def __init__(self, trouble="none"):
        super().__init__(random_state=0)
        self.trouble = trouble

    def fit(self, X, y):
        Troublemaker.fits += 1
        if self.trouble == "raise":
            raise RuntimeError("out of cheese")
        if self.trouble == "hang":
            time.sleep(600)
        if self.trouble == "kill":
            os._exit(1)
        return super().fit(X, y)


def nan_on_request(model, X, y):
    return np.nan if model[-1].trouble == "nan" else model.score(X, y)


def most_threads(model, X, y):
    return max(pool["num_threads"] for pool in threadpool_info())
