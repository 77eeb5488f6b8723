"""Optuna and sklearn-genetic-opt on gaopt's own space, folds and fast path.

They get what gaopt's strategies get: every k and voting for free, and repeats at no cost.
"""

import random
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import optuna
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn_genetic import GASearchCV
from sklearn_genetic.callbacks.base import BaseCallback
from sklearn_genetic.space import Categorical

from gaopt.extend import Candidate, Fit, Task

MAX_PROPOSALS = 3  # Times the budget. A peer that only repeats itself would otherwise never end.


class Objective:
    def __init__(self, task: Task, budget: int) -> None:
        self._task, self._space, self.budget = task, task.space(), budget
        self._cache: dict[Candidate, Fit] = {}
        self._proposals = 0
        self.choices = {f"use{column}": (True, False) for column in task.default.features}
        for name, gene in self._space.genes.items():
            if name not in self._space.free and len(gene.grid()) > 1:
                self.choices[name] = gene.grid()

    @property
    def is_spent(self) -> bool:
        return len(self._cache) >= self.budget or self._proposals >= MAX_PROPOSALS * self.budget

    @property
    def fits(self) -> list[Fit]:
        return list(self._cache.values())[: self.budget]

    def __call__(self, chosen: Mapping[str, Any]) -> float:
        self._proposals += 1
        bits = [chosen[f"use{column}"] for column in self._task.default.features]
        if not any(bits):
            return 0.0
        candidate = self._space.decode(bits, {**self._space.start, **chosen})
        if candidate not in self._cache:
            variants = self._space.variants(candidate)
            self._cache[candidate] = self._task.cross_validate(candidate, variants)
        return self._cache[candidate].score


def optuna_tpe(objective: Objective, seed: int) -> list[Fit]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    while not objective.is_spent:
        trial = study.ask()
        chosen = {
            n: trial.suggest_categorical(n, values) for n, values in objective.choices.items()
        }
        study.tell(trial, objective(chosen))
    return objective.fits


class _Carrier(ClassifierMixin, BaseEstimator):
    """Learns nothing: it carries the peer's choices to the scorer."""

    def __init__(self, **chosen: Any) -> None:
        self.chosen = chosen

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self.chosen)

    def set_params(self, **chosen: Any) -> "_Carrier":
        self.chosen = self.chosen | chosen
        return self

    def fit(self, X: Any, y: Any) -> "_Carrier":
        return self


class _Spent(Exception):
    """Ends the search at once: the peer's own summary would take longer than all its fits."""


class _StopWhenSpent(BaseCallback):
    def __init__(self, objective: Objective) -> None:
        self._objective = objective

    def on_step(self, record: Any = None, logbook: Any = None, estimator: Any = None) -> bool:
        if self._objective.is_spent:
            raise _Spent
        return False


def genetic_opt(objective: Objective, seed: int) -> list[Fit]:
    """Its own classes search features or parameters; as parameters, the bits make it joint."""
    search = GASearchCV(
        _Carrier(**{name: values[0] for name, values in objective.choices.items()}),
        cv=[([0], [1])],
        scoring=lambda carrier, X, y: objective(carrier.chosen),
        param_grid={name: Categorical(list(values)) for name, values in objective.choices.items()},
        generations=objective.budget,
        refit=False,
        verbose=False,
    )
    random.seed(seed)  # Only now: each `Categorical` reseeds it from the system.
    np.random.seed(seed)
    with warnings.catch_warnings(), suppress(_Spent):
        warnings.simplefilter("ignore")
        search.fit(np.zeros((2, 1)), [0, 1], callbacks=_StopWhenSpent(objective))
    return objective.fits
