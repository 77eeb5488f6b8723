"""From rows and settings to a search that is ready to run."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from gaopt.datasets.dataset import Dataset, digest
from gaopt.datasets.folds import Fold, make_folds
from gaopt.errors import GaoptError
from gaopt.runs.folder import safe_name
from gaopt.runs.identity import fingerprint
from gaopt.runs.journal import Journal
from gaopt.search.evaluator import Evaluator
from gaopt.search.loop import INTERRUPTED, Observer, Recorder, Search, run_search
from gaopt.search.strategies.base import Strategy
from gaopt.search.strategies.genetic import Genetic
from gaopt.search.strategies.greedy import Greedy
from gaopt.search.strategies.grid import GridSearch
from gaopt.search.strategies.random import RandomSearch
from gaopt.search.workers import Workers
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.notation import read_genes
from gaopt.space.space import Space
from gaopt.stats.metrics import MEASURES
from gaopt.studies.settings import DEFAULT_BUDGET, DEFAULT_GENERATIONS, METHODS, Limits, Settings
from gaopt.tasks.assembly import assemble
from gaopt.tasks.table.catalog import find_learner, find_learners, name_learners, share_out
from gaopt.tasks.table.decoder import Decoder
from gaopt.tasks.table.pipeline_genes import kind_of
from gaopt.tasks.table.scoring import Scoring
from gaopt.tasks.table.task import Problem


class Plan:
    """One set of rows and folds, on which any number of methods can search."""

    def __init__(self, data: Dataset, settings: Settings, folds: Sequence[Fold] = ()) -> None:
        """Given `folds` may overlap, so a score is their mean, as in scikit-learn."""
        self.data, self.settings = data, settings
        self.n_features = len(data.feature_names)
        self.learners = find_learners(settings.learner, data)
        self.learner_name = ",".join(learner.name for learner in self.learners)
        self.decoder = Decoder(self.learners, data, settings.seed)
        split = settings.split or data.split
        self.folds = folds or make_folds(data, settings.folds, split, settings.seed)
        self.scoring = _scoring(settings.scoring, data, pooled=not folds)
        self.problem = Problem(data, self.folds, self.decoder, self.scoring)
        self.default = Candidate(tuple(range(self.n_features)))
        self._workers = Workers(self.problem, settings.jobs, settings.fit_timeout)

    def space(self, method: str) -> Space:
        fast = not self.scoring.needs_model
        return assemble(self.learners, self.data, self.settings, METHODS[method], fast)

    def warm_up(self) -> None:
        """Load or compile the learners' kernels, so that no clock counts that."""
        for learner in self.learners:
            if learner.fold_class:
                _load_kernels(kind_of(learner.name))

    def limits(self, method: str, limits: Limits) -> Limits:
        """`limits`, or without any, those that end a method which has no end of its own."""
        if limits != Limits() or not METHODS[method].is_open_ended:
            return limits
        if method == "ga":
            return replace(limits, generations=DEFAULT_GENERATIONS)
        return replace(limits, budget=DEFAULT_BUDGET)

    def search(
        self,
        method: str,
        limits: Limits,
        observers: Sequence[Observer] = (),
        recorded: Iterable[Fit] = (),
    ) -> Search:
        space = self.space(method)
        self.warm_up()
        recorded = [replace(fit, candidate=space.restore(fit.candidate)) for fit in recorded]
        evaluator = Evaluator(space, self._workers, recorded, self.settings.race)
        strategy = self._strategy(method, space)
        limits = self.limits(method, limits)
        return run_search(strategy, evaluator, limits, self.n_features, observers)

    def search_in(
        self,
        folder: Path | None,
        place: str,
        method: str,
        limits: Limits,
        observers: Sequence[Observer] = (),
    ) -> tuple[Search, str | None]:
        """Run or resume one of a folder's many searches; return it and its journal's path there."""
        path, recorded = None, list[Fit]()
        if folder:
            name = f"{self.data.name}-{self.learner_name}-{method}-{place}"
            path = f"searches/{safe_name(name)}-{digest(name)[:4]}.jsonl"
            (folder / path).parent.mkdir(exist_ok=True)
            journal = Journal.open(folder / path, self.identity(method), self.about(method))
            observers, recorded = [Recorder(journal), *observers], journal.fits
        search = self.search(method, limits, observers, recorded)
        if search.stopped == INTERRUPTED:
            raise KeyboardInterrupt
        return search, path

    def cross_validate(self, candidate: Candidate) -> Fit:
        """Score one candidate outside any search."""
        (fit,) = self._workers.fits([(candidate, [{}], ())])
        return fit

    def identity(self, method: str) -> dict[str, Any]:
        """Everything but the limits that decides which path a search takes."""
        return {
            **self.data.digests,
            "folds": digest([digest(test.tolist()) for _, test in self.folds]),
            "learner": self.learner_name,
            "space": digest(self.space(method).describe()),
            "scoring": self.scoring.name,
            "seed": self.settings.seed,
            "race": self.settings.race,
            "method": method,
            **(asdict(self.settings.evolution) if method == "ga" else {}),
        }

    def about(self, method: str) -> dict[str, Any]:
        """What a reader of the journal needs besides its fits."""
        space = self.space(method)
        return {
            "dataset": self.data.name,
            "feature_names": self.data.feature_names,
            "free": {name: space.genes[name].grid() for name in space.free},
        }

    def _strategy(self, method: str, space: Space) -> Strategy:
        if method == "ga":
            return Genetic(space, self.settings.evolution, self.settings.seed)
        if method == "random":
            return RandomSearch(space, self.settings.seed)
        if method.startswith(("forward", "backward")):
            return Greedy(space, forward=method.startswith("forward"))
        return GridSearch(space)


def _scoring(wanted: Any, data: Dataset, pooled: bool) -> Scoring:
    try:
        scoring = Scoring(wanted, data.y, pooled)
    except GaoptError as error:
        if not str(wanted).startswith(tuple(f"{measure}:" for measure in MEASURES)):
            raise
        raise GaoptError(f"{error} A class that only test rows have cannot be learned.") from error
    if len(scoring.classes) < 2:
        raise GaoptError("The rows to search on have only one class.")
    return scoring


@cache
def _load_kernels(name: str) -> None:
    learner = find_learner(name)
    # The last values, such as MVDM, need every kernel.
    params = {param: gene.grid()[-1] for param, gene in learner.genes.items()}
    learner.estimator.set_params(**params).fit([["a"], ["b"]], [0, 1]).predict([["a"]])


def joint_identity(plans: Sequence[Plan], method: str) -> dict[str, Any]:
    """One identity for a folder that holds the searches of several plans."""
    identities = [plan.identity(method) for plan in plans]
    for plan, identity in zip(plans, identities, strict=True):
        # Two estimators, or two functions, can share a name and yet give other scores.
        for learner in plan.learners:
            if learner.is_object:
                identity["learner"] += fingerprint(learner.estimator)
        if callable(plan.settings.scoring):
            identity["scoring"] += fingerprint(plan.settings.scoring)
    return {key: digest([each[key] for each in identities]) for key in identities[0]}


def settings_by_learner(learners: Sequence[Any], settings: Settings) -> dict[str, Settings]:
    """Separate settings for learners that are to be searched one by one."""
    found = name_learners(learners)
    fixed = share_out(settings.fixed, found)
    genes = share_out(read_genes(settings.space or {}), found)
    without_genes = None if settings.space else settings.space  # An empty space tunes nothing.
    return {
        learner.name: replace(
            settings,
            learner=learner,
            fixed=fixed[learner.name],
            space=genes[learner.name] or without_genes,
        )
        for learner in found
    }
