"""The searches as scikit-learn estimators."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from time import monotonic, perf_counter
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.exceptions import FitFailedWarning, NotFittedError
from sklearn.utils import Tags, check_array, check_random_state, get_tags
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gaopt.api.callbacks import Callback, Callbacks
from gaopt.api.grids import entrants_and_space, with_first_steps
from gaopt.api.scorers import named_scores, route, router_of
from gaopt.api.search_attributes import search_attributes
from gaopt.api.search_facts import search_facts
from gaopt.api.search_folder import search_into
from gaopt.api.search_inputs import (
    Columns,
    doubts_about,
    folds_for,
    is_list_of_texts,
    refuse_other_task,
    with_request,
    with_text,
)
from gaopt.api.search_tags import search_tags
from gaopt.api.signatures import with_options
from gaopt.api.transforming import Transforming, added_by
from gaopt.columns.frames import AnyTable, Cells, as_table
from gaopt.datasets.dataset import numeric_columns
from gaopt.datasets.folds import TIME, Fold
from gaopt.datasets.python_checks import check_classes
from gaopt.datasets.python_rows import as_dataset, check_rows
from gaopt.errors import GaoptError, unknown
from gaopt.models.heads.head import Estimator
from gaopt.options import as_list
from gaopt.report.library import import_matplotlib
from gaopt.report.notebook import facts_html
from gaopt.report.progress import Meter, SearchProgress
from gaopt.runs.construction_records import construction_notes, leak_warnings
from gaopt.search.endings import Ending
from gaopt.search.failures import Failures
from gaopt.search.methods import GA, METHODS, Method
from gaopt.search.options import FitOptions, Limits
from gaopt.space.candidate import Team
from gaopt.studies.implied_task import implies_regression
from gaopt.studies.options import RunOptions
from gaopt.studies.search_result import front_of
from gaopt.studies.searcher import Searcher, Tuned
from gaopt.tasks.catalog import CLASSIFY, REGRESS, preset_named
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.options import Setup, SpaceOptions
from gaopt.tasks.stored_model import FinalModel
from gaopt.tasks.table.requests import Requested
from gaopt.tasks.table.scoring.scorers import Scoring
from gaopt.tasks.table.task import TableTask

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_GROUPS = (SpaceOptions, CLASSIFY.options, Limits, FitOptions)
_TASKS = (CLASSIFY.name, REGRESS.name)
_SAID_OTHERWISE = ("jobs", "fixed")  # As `n_jobs`, and in the estimator itself.


def _offers(method: str) -> Callable[["_SearchCV"], bool]:
    def check(search: "_SearchCV") -> bool:
        fitted = getattr(search, "best_estimator_", None)
        return hasattr(search._first_estimator() if fitted is None else fitted, method)

    return check


class _SearchCV(Transforming, MetaEstimatorMixin, BaseEstimator):
    """What the two searches share. Subclasses list their parameters, as scikit-learn requires."""

    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    __metadata_request__score: ClassVar = {"sample_weight": True}

    out: str | PathLike[str] | None = None  # For objects that were pickled without them.
    text: Columns | None = None
    task: str | None = None
    _task, _is_vector = CLASSIFY.name, False

    def fit(
        self, X: AnyTable, y: ArrayLike, groups: ArrayLike | None = None, **params: object
    ) -> Self:
        """Search on `X` and `y`. Rows of one group stay in one fold.

        `params`, such as `sample_weight`, go where `GridSearchCV` would send them.
        """
        started = monotonic()
        if self.task not in (None, *_TASKS):
            raise unknown("task for a table:", self.task, _TASKS)
        given, self._task = self.get_params(deep=False), self._implied_task(y)
        entrants, space = entrants_and_space(self.estimator, self.space, self._task)
        self._is_vector = hasattr(entrants[0].estimator, "steps") and is_list_of_texts(X)
        if self.task:
            refuse_other_task(entrants, self.task)
        data = self._table(X, y, groups, params)
        if self.text is not None:
            data = with_text(data, self.text, entrants)
        seed = 0 if self.out and given["random_state"] is None else given["random_state"]
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        # The other parameters are scikit-learn's own, or a subclass's.
        declared = {name: given[name] for name in given.keys() & RunOptions().values.keys()}
        declared |= {"task": self._task, "space": space, "seed": int(seed)}
        preset = preset_named(self.estimator)
        declared |= {"learner": preset.name if preset else entrants}
        declared |= {"scoring": self._scoring(), "jobs": given["n_jobs"]}
        if data.request.is_kernel or self._is_vector:
            if declared["search"] == "features" or declared["genes"]:
                raise GaoptError("A kernel or a list of texts has only parameters to search.")
            declared["search"] = "params"
        options = RunOptions(**declared)
        if preset:
            options.refuse_unused([self._method()])
        folds: Sequence[Fold] = ()  # A preset makes its own, unless `cv` is given.
        if not preset or given["cv"] is not None:
            classifies = is_classifier(self._first_estimator())
            folds = folds_for(data, given["cv"], int(seed), classifies)
        if len(folds) > 1 and all(np.max(train) < np.min(test) for train, test in folds):
            data = replace(data, split=TIME)  # So that no row's formulas know later labels.
        self.warnings_ = doubts_about(data, folds, self._task == REGRESS.name)
        for warning in self.warnings_:
            warnings.warn(warning, stacklevel=2)
        searcher = Searcher(replace(data, warnings=self.warnings_), options, folds)
        searcher.started = started
        if callable(given["refit"]) and (options.values["ensemble"] or 1) > 1:
            raise GaoptError("A function for refit picks one candidate, so it needs ensemble=1.")
        self._search(searcher, given["callbacks"], given["verbose"], given["refit"])
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        return router_of(self)

    def predict(self, X: AnyTable) -> Cells:
        return self._model().predict(self._checked(X))

    @available_if(_offers("predict_proba"))
    def predict_proba(self, X: AnyTable) -> Cells:
        return self._model().predict_proba(self._checked(X))

    @available_if(_offers("predict_log_proba"))
    def predict_log_proba(self, X: AnyTable) -> Cells:
        return self._model().predict_log_proba(self._checked(X))

    @available_if(_offers("decision_function"))
    def decision_function(self, X: AnyTable) -> Cells:
        return self._model().decision_function(self._checked(X))

    def score(self, X: AnyTable, y: ArrayLike, **params: object) -> float:
        """The best model's score on these rows, by the score that the search went by."""
        model, X, y = self._model(), self._checked(X), np.ravel(y)
        scoring = Scoring(self._scoring(), np.concatenate([y, getattr(self, "classes_", y[:0])]))
        name = next(iter(self._scores()))
        return scoring.score(model, X, y, **route(self, "score", {name: scoring}, params)[1][name])

    def plot(
        self, kind: "str | Axes | None" = None, ax: "Axes | None" = None, **look: Any
    ) -> "Axes":
        """Draw a figure as `Run.plot` does, by default the fitness curve, and return its axes."""
        import_matplotlib()
        from gaopt.api.search_plots import plot_search

        check_is_fitted(self)
        scoring = Setup(scoring=self._scoring()).scoring_name
        return plot_search(self, self._method(), scoring, kind, ax, look)

    def __sklearn_tags__(self) -> Tags:
        return search_tags(super().__sklearn_tags__(), self.estimator, self._first_estimator())

    def _repr_html_inner(self) -> str:
        """Once fitted, a summary above scikit-learn's diagram."""
        diagram = self._html_repr()
        return facts_html(search_facts(self)) + diagram if hasattr(self, "support_") else diagram

    def _repr_mimebundle_(self, **settings: object) -> dict[str, str]:
        shown = super()._repr_mimebundle_(**settings)
        if "text/html" in shown:
            return shown | {"text/html": self._repr_html_inner()}
        return shown

    def _method(self) -> Method:
        raise NotImplementedError

    def _implied_task(self, y: object) -> str:
        if self.task in _TASKS:
            return self.task
        first = [with_first_steps(one, self.space) for one in as_list(self.estimator)[:1]]
        scoring = next(iter(named_scores(self.scoring, self.refit).values()))
        is_named = any(isinstance(one, str) for one in first)  # An object knows its own task.
        if is_named:
            is_implied = implies_regression(first, scoring, [y])
        else:
            is_implied = implies_regression(first, None, [])
        return REGRESS.name if is_implied else CLASSIFY.name

    def _first_estimator(self) -> Estimator:
        first = as_list(self.estimator)[0]
        if not isinstance(first, str):
            return with_first_steps(first, self.space)
        task = vars(self).get("_task") or self._implied_task(None)
        return find_entrants(first, task)[0].estimator

    def _scores(self) -> dict[str, object]:
        default = "accuracy" if is_classifier(self._first_estimator()) else "r2"
        named = named_scores(self.scoring, self.refit)
        return {name: default if wanted is None else wanted for name, wanted in named.items()}

    def _scoring(self) -> object:
        return next(iter(self._scores().values()))

    def _table(
        self, X: AnyTable, y: ArrayLike, groups: ArrayLike | None, params: Mapping[str, object]
    ) -> Requested:
        X = np.fromiter(X, object)[:, np.newaxis] if self._is_vector else X
        data, first = as_dataset(X, y, groups, owner=self), self._first_estimator()
        self._checked(data.X, reset=True)
        if is_classifier(first):
            check_classes(data.y)
            check_classification_targets(data.y)
            self.classes_ = np.unique(data.y)
        if groups is not None:
            params = {**params, "groups": groups}
        return with_request(self, data, self._scores(), params, self._is_vector)

    def _search(
        self,
        searcher: Searcher,
        callbacks: Callback | Sequence[Callback] | None,
        verbose: bool,
        refit: object,
    ) -> None:
        method, scoring = self._method(), searcher.task.setup.scoring_name
        limits = method.limits(searcher.options[Limits])
        for note in searcher.task.lineup.notes:
            warnings.warn(note, stacklevel=3)
        with Meter(silent=not verbose) as meter:
            progress = SearchProgress(meter, limits, method, scoring)
            observers = [progress, Callbacks(callbacks, self.space)]
            keep = partial(self._keep, searcher=searcher, refit=refit)
            if self.out:
                out, has_callbacks = Path(self.out), bool(callbacks)
                tuned = search_into(out, searcher, method, limits, observers, has_callbacks, keep)
            else:
                tuned = searcher.tune(method, limits, observers)
        if tuned.search.stopped is Ending.INTERRUPTED:
            # Ctrl-C keeps the best so far, and still stops.
            keep(tuned, refit=False)
            raise KeyboardInterrupt
        for warning in Failures.of(tuned.search).warnings():
            warnings.warn(warning, FitFailedWarning, stacklevel=3)
        if not self.out:
            keep(tuned)

    def _keep(self, tuned: Tuned, searcher: Searcher, refit: object) -> FinalModel | None:
        """Set the fitted attributes. Return the final model, if there is one."""
        task = searcher.task
        assert isinstance(task, TableTask)
        attributes, best = search_attributes(
            tuned, searcher, self._method(), self.space, list(self._scores()), refit
        )
        self.__dict__.update(attributes)
        self.__dict__.pop("best_estimator_", None)
        self._formulas, constructed = added_by(task.decoder, best), attributes["constructed_"]
        doubts = [*leak_warnings(constructed), *tuned.delivery.warnings]
        self.warnings_ = [*self.warnings_, *doubts]
        if task.options.construct == "on":
            doubts += construction_notes(attributes["construction_"], constructed)
        for warning in doubts:
            warnings.warn(warning, stacklevel=4)
        if not refit:
            return None
        # A function for refit overrules the search's own winner, but not a vote.
        is_overruled = callable(refit) and task.options.vote == 1
        rules = {fit.candidate: fit.rule for fit in tuned.search.fits} if is_overruled else {}
        team = Team([best], rule=rules.get(best)) if is_overruled else tuned.delivery.team
        started = perf_counter()
        if tuned.delivery.is_as_searched:
            task = task.as_searched()
        if self._method().plans_time:  # On one core, as the search has planned.
            self.best_estimator_ = task.fit(team.members, team.weights, team.rule)
        else:  # As GridSearchCV refits.
            self.best_estimator_ = task.train_as_asked(team)
        self.refit_time_ = perf_counter() - started
        front = [fit.candidate for fit in front_of(tuned.search)]
        return FinalModel(task, team, self.best_estimator_, front)

    def _model(self) -> Estimator:
        check_is_fitted(self)
        if not hasattr(self, "best_estimator_"):
            raise NotFittedError(
                "There is no model: the search had refit=False or was interrupted."
            )
        return self.best_estimator_

    def _checked(self, X: AnyTable, reset: bool = False) -> AnyTable:
        if self._is_vector and not reset:
            return X
        X = check_rows(as_table(X), owner=self)
        if not get_tags(self).input_tags.allow_nan and all(numeric_columns(X)):
            # Otherwise the search would quietly steer round every column that has a hole.
            check_array(X, accept_sparse=True, estimator=self._first_estimator(), input_name="X")
        return validate_data(self, X, skip_check_array=True, reset=reset)


@with_options([*_GROUPS, GA.options], without=_SAID_OTHERWISE)
class GeneticSearchCV(_SearchCV):
    """Choose features and parameters together with a genetic algorithm.

    Parameters
    ----------
    estimator : estimator, learner's name, or a list of them
        With a list, the learner itself is a gene, and `space` has keys such as `tree.max_depth`.
        With "auto", it chooses among the installed learners, and `time` covers the refit too.
    space : dict or list of dicts, optional
        From parameter name to a list, a scipy distribution or a gene. Known learners need none.
    scoring, cv, n_jobs, random_state, refit, verbose
        As in `GridSearchCV`. `scoring` may be any function of a fitted model, `X` and `y`.
        With several scores, the search goes by the one that `refit` names, or else the first.
    out : path, optional
        A run folder, with the model and the report. The same call then resumes, and the default
        seed is 0.
    callbacks : function or list of functions, optional
        Each gets a dict after every generation, and ends the search by returning true.
    text : column or list of columns, optional
        Read these as free text, for their n-grams, besides those that look like it.
    task : "classify" or "regress", optional
        By default the score, the estimator and `y` decide.

    `text`, `force` and `link` take columns by name, or by position from 0. With a `vote` or an
    `ensemble`, `best_estimator_` holds the members as `estimators_` with their `weights`, and any
    decision `rule`. `best_score_` is a blend's own; the rest describes the best single candidate.

    Attributes
    ----------
    best_estimator_ : Pipeline
        Takes all the original columns. Its last step is the learner.
    best_params_, best_index_, support_, cv_results_, history_, pareto_front_, families_
    constructed_, construction_
        The model's formulas, each with its gain; and what their evolution came to, or None.
    warnings_ : list of str
        What the audit of the folds has found.
    best_score_ : float
        The mean over the folds. The search chose on it, so it is optimistic; more so with formulas,
        which were evolved on the same rows.
    """

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        *,
        scoring: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        verbose: int = 0,
        callbacks: Callback | Sequence[Callback] | None = None,
        out: str | PathLike[str] | None = None,
        text: Columns | None = None,
        task: str | None = None,
        **options: Any,
    ) -> None: ...

    def _method(self) -> Method:
        preset = preset_named(self.estimator)
        return preset.method if preset else GA


@with_options(_GROUPS, without=[*_SAID_OTHERWISE, "generations", "stagnation"])
class GreedySearchCV(_SearchCV):
    """Forward selection or backward elimination, with the whole grid retuned inside every step.

    `direction` is "forward" or "backward". The rest is as in `GeneticSearchCV`; a range or a
    distribution in `space` stands for five values.
    """

    direction: str

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        *,
        direction: str = "forward",
        scoring: Any = None,
        cv: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        verbose: int = 0,
        callbacks: Callback | Sequence[Callback] | None = None,
        out: str | PathLike[str] | None = None,
        text: Columns | None = None,
        task: str | None = None,
        **options: Any,
    ) -> None: ...

    def _method(self) -> Method:
        if self.direction not in ("forward", "backward"):
            raise unknown("direction", self.direction, ("forward", "backward"))
        return METHODS[self.direction]
