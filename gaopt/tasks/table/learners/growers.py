"""Training a booster once, and keeping the number of trees that does best on the scored rows."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from sklearn.base import is_classifier
from threadpoolctl import threadpool_limits

from gaopt.columns.frames import Cells
from gaopt.columns.typed import Floats
from gaopt.models.heads.head import Estimator
from gaopt.space.space import Params
from gaopt.tasks.table.learners.sweeps import LIGHTGBM, NoSweepError, Rows

PATIENCE = 3  # It stops a tenth past its best tree, plus trees whose rates add up to this.
SECONDS_FOR_A_LEAF = 2e-6  # To write a booster out and read it in, which frees its training state.
MOST_WAITING = 0.01  # The seconds that threads may add to one tiny tree.
# A binned table serves all fits that agree on everything but these.
_AFTER_BINNING = """n_estimators learning_rate num_leaves colsample_bytree subsample reg_lambda
    extra_trees min_data_per_group cat_smooth max_cat_to_onehot num_threads"""


@dataclass(frozen=True, eq=False)
class Plot:
    """The rows that boosters grow on. Their fits share it."""

    rows: Rows
    loss: Callable[[Floats], float]  # Of answers for the test rows: probabilities or quantities.
    binned: dict[Hashable, tuple[Estimator, Estimator]] = field(default_factory=dict)


class Grown(NamedTuple):
    """The estimator is then as a fit of its own with so many `trees` would leave it."""

    trees: int
    answers: Floats  # For the test rows.
    seconds_for_a_tree: float


# It takes an unfitted estimator, whose number of trees is the most to grow, a deadline and threads.
Grower = Callable[[Estimator, Plot, float, int], Grown]


def useful_threads(wanted: int) -> int:
    """One, if other programs hold the cores, as threads then mostly wait for each other."""
    if wanted == 1:
        return 1
    from sklearn.ensemble import HistGradientBoostingRegressor  # A slow import.

    numbers, seconds = np.arange(200.0), []
    for threads in (1, wanted):
        with threadpool_limits(threads, "openmp"):
            started = time.perf_counter()
            stump = HistGradientBoostingRegressor(max_iter=1, max_leaf_nodes=2)
            stump.fit(numbers[:, np.newaxis], numbers)
            seconds.append(time.perf_counter() - started)
    return wanted if seconds[1] < seconds[0] + MOST_WAITING else 1


def grow_lightgbm(model: Estimator, plot: Plot, deadline: float, threads: int) -> Grown:
    """It also stops at the deadline, as `time.time` counts, and once it no longer gains."""
    import lightgbm

    if model.objective or model.class_weight or not LIGHTGBM.suits(model):
        raise NoSweepError
    booster, most = _unfitted_booster(model, plot, threads), model.n_estimators
    best, least, answers = 0, np.inf, np.empty(0)
    size, started = 0, time.time()

    def watch(found: Floats, _: object) -> tuple[str, float, bool]:
        nonlocal best, least, answers
        found = _with_both_classes(model, found)
        if (loss := plot.loss(found)) < least or not best:
            best, least, answers = size, loss, found.copy()
        return "loss", loss, False

    for size in range(1, most + 1):
        is_stuck = booster.update()
        closing = SECONDS_FOR_A_LEAF * model.num_leaves * booster.num_trees()
        is_done = is_stuck or size == most or time.time() + closing > deadline
        if is_done or size % (1 + size // 100) == 0:
            booster.eval_valid(watch)
            if is_done or size > 1.1 * best + PATIENCE / model.learning_rate:
                break
    seconds, rows = time.time() - started, plot.rows
    # The estimator has no public way to take a binned table, or a booster. So a few rows teach it
    # the classes and columns, and its booster is then replaced.
    some = np.unique(rows.y, return_index=True)[1] if is_classifier(model) else np.arange(2)
    model.set_params(n_estimators=1).fit(rows.X[some], rows.y[some]).set_params(n_estimators=best)
    model._Booster = lightgbm.Booster(model_str=booster.model_to_string(num_iteration=best))
    return Grown(best, answers, seconds / size)


def _unfitted_booster(model: Estimator, plot: Plot, threads: int) -> Estimator:
    """With the estimator's parameters, on the binned rows."""
    import lightgbm

    rows, y = plot.rows, plot.rows.y
    params = _native_params(model) | {"objective": "regression", "metric": "None"}
    if is_classifier(model):
        classes, y = np.unique(y, return_inverse=True)
        several: Params = {"objective": "multiclass", "num_class": len(classes)}
        params |= several if len(classes) > 2 else {"objective": "binary"}
    params["num_threads"] = threads
    key = repr({name: v for name, v in params.items() if name not in _AFTER_BINNING.split()})
    if key not in plot.binned:
        plot.binned.clear()
        train = lightgbm.Dataset(rows.X, y, weight=rows.params.get("sample_weight"), params=params)
        test = train.create_valid(rows.test, np.zeros(rows.test.shape[0]), params=params)
        plot.binned[key] = train.construct(), test.construct()
    train, test = plot.binned[key]
    return lightgbm.Booster(params, train).add_valid(test, "test")


def grow_boosting(model: Estimator, plot: Plot, deadline: float, threads: int) -> Grown:
    """scikit-learn's booster grows all its trees, and then loses those that did not help."""
    if model.loss not in ("log_loss", "squared_error") or model.early_stopping:
        raise NoSweepError
    rows, started = plot.rows, time.time()
    with threadpool_limits(threads, "openmp"):
        model.fit(rows.X, rows.y, **rows.params)
    stages = model.staged_predict_proba if is_classifier(model) else model.staged_predict
    best, least, answers = 0, np.inf, np.empty(0)
    for size, found in enumerate(stages(rows.test), 1):
        if (loss := plot.loss(found)) < least or not best:
            best, least, answers = size, loss, found.copy()
    seconds = (time.time() - started) / model.max_iter
    del model._predictors[best:]  # It has no public way to drop trees.
    model.set_params(max_iter=best)
    return Grown(best, answers, seconds)


def _native_params(model: Estimator) -> Params:
    only_the_estimators = "n_estimators", "n_jobs", "importance_type", "class_weight"
    params = model.get_params().items()
    return {name: v for name, v in params if v is not None and name not in only_the_estimators}


def _with_both_classes(model: Estimator, answers: Cells) -> Floats:
    is_binary = answers.ndim == 1 and is_classifier(model)
    return np.column_stack([1 - answers, answers]) if is_binary else answers
