"""Scoring many settings of a learner from one fit. Each gives the answers of its own fit."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache, partial
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.utils import Tags, check_array, get_tags
from sklearn.utils.metaestimators import available_if

from gaopt.columns.frames import AnyTable, Cells, own_copy
from gaopt.columns.typed import Floats
from gaopt.models.heads.head import Estimator
from gaopt.models.heads.units import Units
from gaopt.registry import resolve
from gaopt.space.space import Params
from gaopt.tasks.entrants import recognise

Settings = Sequence[Params]


class NoSweepError(Exception):
    """One fit cannot answer for these settings, so each needs its own."""


class Rows(NamedTuple):
    """One fold, as the learner gets it."""

    X: AnyTable
    y: Cells
    params: Params
    test: AnyTable
    units: Units | None = None  # Those of `y`, unless it is as the user gave it.

    def for_scorer(self, fitted: Estimator) -> Estimator:
        """A model of this fold, with its answers for the test rows in the user's units."""
        if self.units is None:
            return fitted
        answers = {"predict": self.units.restored(fitted.predict(self.test))}
        return Answers(fitted, answers.__getitem__)

    def fitted(self, model: Estimator, **setting: object) -> Estimator:
        """A copy of `model` with this setting, trained on the fold."""
        X, y = own_copy(self.X), own_copy(self.y)
        return clone(model).set_params(**setting).fit(X, y, **self.params)

    def shared_fit(self, model: Estimator, **setting: object) -> Estimator:
        """As `fitted`. If the learner fails, only the settings' own fits tell which is bad."""
        try:
            return self.fitted(model, **setting)
        except Exception as error:  # The learner may be anybody's code.
            raise NoSweepError from error


class Answers(BaseEstimator):
    """To a scorer it is a fitted `model` with another setting. `ask` takes a method's name."""

    def __init__(self, model: Estimator, ask: Callable[[str], Cells]) -> None:
        self.model, self.ask = model, ask

    @property
    def classes_(self) -> Cells:
        """The fitted model's classes, where a scorer looks for them."""
        return self.model.classes_

    def predict(self, X: AnyTable) -> Cells:
        return self.ask("predict")

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: AnyTable) -> Cells:
        return self.ask("predict_proba")

    @available_if(lambda self: hasattr(self.model, "decision_function"))
    def decision_function(self, X: AnyTable) -> Cells:
        """This setting's margins on the test rows. `X` is not read."""
        return self.ask("decision_function")

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)


def from_means(model: Estimator, means: Floats) -> Answers:
    """`means` are probabilities, or a regressor's predictions."""
    labels = model.classes_[means.argmax(axis=1)] if is_classifier(model) else means
    return Answers(model, {"predict": labels, "predict_proba": means}.__getitem__)


def _largest(
    model: Estimator, settings: Settings, rows: Rows, name: str
) -> tuple[Estimator, list[int]]:
    sizes = [setting[name] for setting in settings]
    if not all(type(size) is int and size > 0 for size in sizes):
        raise NoSweepError
    return rows.shared_fit(model, **{name: max(sizes)}), sizes


def _forest(model: Estimator, settings: Settings, rows: Rows) -> Iterator[Estimator]:
    """A smaller forest is the first trees of a larger one."""
    forest, sizes = _largest(model, settings, rows, "n_estimators")
    X = check_array(rows.test, accept_sparse="csr", dtype=np.float32, ensure_all_finite="allow-nan")
    total, means, wanted = 0.0, {}, set(sizes)
    for size, tree in enumerate(forest.estimators_, 1):
        answer = tree.predict_proba if is_classifier(forest) else tree.predict
        total = total + answer(X, check_input=sparse.issparse(X))
        if size in wanted:
            means[size] = total / size
    return (from_means(forest, means[size]) for size in sizes)


def _stages(name: str, model: Estimator, settings: Settings, rows: Rows) -> Iterator[Estimator]:
    booster, sizes = _largest(model, settings, rows, name)

    @cache
    def staged(method: str) -> dict[int, Cells]:
        found = {}
        for size, answer in enumerate(getattr(booster, f"staged_{method}")(rows.test), 1):
            if size in sizes:
                found[size] = answer.copy()
        # It may have stopped early, as the larger ones then would.
        return dict.fromkeys(sizes, answer) | found

    def ask(size: int, method: str) -> Cells:
        answer = staged(method)[size]
        return answer.ravel() if answer.shape[1:] == (1,) else answer

    return (Answers(booster, partial(ask, size)) for size in sizes)


def _xgboost(model: Estimator, settings: Settings, rows: Rows) -> Iterator[Estimator]:
    booster, sizes = _largest(model, settings, rows, "n_estimators")

    @cache
    def ask(size: int, method: str) -> Cells:
        return getattr(booster, method)(rows.test, iteration_range=(0, size))

    return (Answers(booster, partial(ask, size)) for size in sizes)


def _lightgbm(model: Estimator, settings: Settings, rows: Rows) -> Iterator[Estimator]:
    fitted, sizes = _largest(model, settings, rows, "n_estimators")

    @cache
    def ask(size: int, method: str) -> Cells:
        # The estimator's own checks would take longer than the trees.
        is_raw = method == "decision_function"
        answer = fitted.booster_.predict(rows.test, num_iteration=size, raw_score=is_raw)
        if is_classifier(fitted) and answer.ndim == 1 and not is_raw:
            answer = np.column_stack([1 - answer, answer])
        return answer if is_raw else from_means(fitted, answer).ask(method)

    return (Answers(fitted, partial(ask, size)) for size in sizes)


def _neighbours(model: Estimator, settings: Settings, rows: Rows) -> Iterator[Estimator]:
    settings = [{"n_neighbors": model.n_neighbors, "weights": model.weights, **s} for s in settings]
    fitted, sizes = _largest(model, settings, rows, "n_neighbors")
    are_known = all(setting["weights"] in ("uniform", "distance") for setting in settings)
    if max(sizes) >= len(rows.y) or not are_known:
        raise NoSweepError
    distances, nearest = fitted.kneighbors(rows.test, max(sizes) + 1)
    is_classes = is_classifier(model)
    targets = np.searchsorted(fitted.classes_, rows.y) if is_classes else np.asarray(rows.y, float)

    @cache
    def found(k: int) -> tuple[Floats, Cells]:
        if not np.isclose(distances[:, k - 1], distances[:, k], 1e-8, 1e-7).any():
            return distances[:, :k], nearest[:, :k]
        # Who wins a tie for the last place depends on k.
        return rows.fitted(model, n_neighbors=k).kneighbors(rows.test)

    for setting in settings:
        away, places = found(setting["n_neighbors"])
        inverse = np.where((away == 0).any(axis=1, keepdims=True), away == 0, 1 / away)
        weights = {"uniform": np.ones(away.shape), "distance": inverse}[setting["weights"]]
        if is_classes:
            votes = np.zeros((len(places), len(fitted.classes_)))
            np.add.at(votes, (np.arange(len(places))[:, np.newaxis], targets[places]), weights)
            yield from_means(fitted, votes / votes.sum(axis=1, keepdims=True))
        else:
            yield from_means(fitted, (targets[places] * weights).sum(axis=1) / weights.sum(axis=1))


def _alphas(settings: Settings) -> Floats:
    alphas = [setting["alpha"] for setting in settings]
    if not all(isinstance(alpha, Real) for alpha in alphas):  # It may be one for each column.
        raise NoSweepError
    return np.array(alphas, dtype=float)


def _smoothing(model: Estimator, settings: Settings, rows: Rows) -> Iterator[Estimator]:
    """Naive Bayes counts once, and smooths for each setting."""
    settings = [{"alpha": model.alpha, "fit_prior": model.fit_prior, **s} for s in settings]
    if not all(isinstance(setting["fit_prior"], bool) for setting in settings):
        raise NoSweepError
    counted = rows.shared_fit(model, alpha=_alphas(settings).min())
    by_class = counted.class_count_[:, np.newaxis]
    for setting in settings:
        twin, smoothed = copy(counted), counted.feature_count_ + setting["alpha"]
        is_binary = hasattr(model, "binarize")
        whole = (
            by_class + 2 * setting["alpha"] if is_binary else smoothed.sum(axis=1, keepdims=True)
        )
        twin.feature_log_prob_ = np.log(smoothed) - np.log(whole)
        priors = counted.class_count_ ** setting["fit_prior"]
        twin.class_log_prior_ = np.log(priors) - np.log(priors.sum())
        yield twin


def _penalties(model: Estimator, settings: Settings, rows: Rows) -> Iterator[Estimator]:
    """Ridge regression's closed form, from one singular value decomposition."""
    alphas = _alphas(settings)
    fitted = rows.shared_fit(model, alpha=alphas.min())
    is_direct = fitted.solver_ in ("cholesky", "svd") and fitted.coef_.dtype == np.float64
    if not (is_direct and fitted.fit_intercept and alphas.min() > 0) or rows.params:
        raise NoSweepError
    X, y = np.asarray(rows.X, float), np.asarray(rows.y, float)
    left, values, right = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    test, aim = (np.asarray(rows.test, float) - X.mean(axis=0)) @ right.T, left.T @ (y - y.mean())
    for alpha in alphas:
        yield from_means(fitted, test @ (aim * values / (values**2 + alpha)) + y.mean())


class Sweep(NamedTuple):
    """The parameters that are `free`, and how one fit answers for all their settings."""

    free: tuple[str, ...]
    run: Callable[[Estimator, Settings, Rows], Iterator[Estimator]]
    needs: Mapping[str, tuple[object, ...]] = {}  # With other values, its answers would differ.

    def suits(self, model: Estimator) -> bool:
        """Whether the model's other parameters have values with which this sweep holds."""
        found = ((getattr(model, key, None), allowed) for key, allowed in self.needs.items())
        return all(isinstance(value, Hashable) and value in allowed for value, allowed in found)


_OBJECTIVES = None, "binary", "multiclass", "regression", "regression_l1", "poisson", "tweedie"
# They would overrule `boosting_type` or `n_estimators`, or change how the trees are read.
_LIGHTGBM_ALIASES = """boosting boost num_iterations num_iteration n_iter num_tree num_trees
    num_round num_rounds nrounds num_boost_round max_iter pred_early_stop start_iteration_predict
    num_iteration_predict predict_raw_score is_predict_raw_score predict_rawscore"""
SMOOTHING = Sweep(
    ("alpha", "fit_prior"), _smoothing, {"class_prior": (None,), "force_alpha": (True,)}
)
PENALTIES = Sweep(("alpha",), _penalties)
NEIGHBOURS = Sweep(("n_neighbors", "weights"), _neighbours)
FOREST = Sweep(("n_estimators",), _forest)
STAGES = Sweep(("n_estimators",), partial(_stages, "n_estimators"))
ITERATIONS = Sweep(("max_iter",), partial(_stages, "max_iter"))
LIGHTGBM = Sweep(
    ("n_estimators",),
    _lightgbm,
    {"boosting_type": ("gbdt",), "objective": _OBJECTIVES}
    | dict.fromkeys(_LIGHTGBM_ALIASES.split(), (None,)),
)
XGBOOST = Sweep(
    ("n_estimators",),
    _xgboost,
    {"booster": (None, "gbtree"), "callbacks": (None,), "early_stopping_rounds": (None,)},
)


def sweep_of(model: Estimator) -> Sweep | None:
    """That of the learner which declares its very class. A subclass may fit in another way."""
    sweep = resolve(recognise(model).sweep) if hasattr(model, "get_params") else None
    return sweep if sweep and sweep.suits(model) else None
