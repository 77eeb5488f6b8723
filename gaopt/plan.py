"""From rows and settings to a search that is ready to run."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

from gaopt.datasets.dataset import Dataset, digest
from gaopt.errors import GaoptError, unknown
from gaopt.evaluation.evaluator import Evaluator
from gaopt.evaluation.folds import make_folds
from gaopt.evaluation.problem import Problem
from gaopt.evaluation.workers import Workers
from gaopt.search import Observer, Search, run_search
from gaopt.settings import DEFAULT_GENERATIONS, Limits, Settings
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.catalog import find_learner
from gaopt.space.decoder import Decoder
from gaopt.space.features import FeatureSpace
from gaopt.space.genes import Choice
from gaopt.space.notation import read_genes
from gaopt.space.space import Space
from gaopt.strategies.genetic import Genetic


class Plan:
    """One set of rows and folds, on which any number of methods can search."""

    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.data, self.settings = data, settings
        self.n_features = len(data.feature_names)
        self.learner = find_learner(settings.learner)
        self._custom = None if settings.space is None else read_genes(settings.space)
        for name in (*settings.fixed, *(self._custom or ())):
            if name not in self.learner.estimator.get_params():
                raise unknown("parameter", name, self.learner.estimator.get_params())
        self.decoder = Decoder(self.learner, data.numeric, settings.seed)
        self.folds = make_folds(data, settings.folds, settings.split or data.split, settings.seed)
        self.problem = Problem(data, self.folds, self.decoder)
        self.default = Candidate(tuple(range(self.n_features)))
        self._workers = Workers(self.problem, settings.jobs, settings.fit_timeout)

    def space(self, method: str) -> Space:
        columns = self.default.features
        features = FeatureSpace(tuple((column,) for column in columns))
        if self.settings.search == "params":
            features = FeatureSpace((), columns)
        genes = dict(self.learner.genes if self._custom is None else self._custom)
        if self.settings.search == "features":
            genes = {}
        genes |= {name: Choice([value]) for name, value in self.settings.fixed.items()}
        return Space(features, genes, self.learner.estimator.get_params(), self.learner.free)

    def limits(self, method: str) -> Limits:
        limits = self.settings.limits
        return replace(limits, generations=DEFAULT_GENERATIONS) if limits == Limits() else limits

    def search(
        self, method: str, observers: Sequence[Observer] = (), recorded: Iterable[Fit] = ()
    ) -> Search:
        space = self.space(method)
        strategy = Genetic(space, self.settings.evolution, self.settings.seed)
        evaluator = Evaluator(space, self._workers, recorded)
        return run_search(strategy, evaluator, self.limits(method), self.n_features, observers)

    def cross_validate(self, candidate: Candidate) -> Fit:
        """Score one candidate outside any search."""
        (fit,) = self._workers.fits([(candidate, [{}])])
        return fit

    def identity(self, method: str) -> dict[str, Any]:
        """Everything but the limits that decides which path a search takes."""
        if len(self.problem.classes) < 2:
            raise GaoptError("The rows to search on have only one class.")
        return {
            **self.data.digests(),
            "folds": digest([digest(test.tolist()) for _, test in self.folds]),
            "learner": self.learner.name,
            "space": digest(self.space(method).describe()),
            "seed": self.settings.seed,
            "method": method,
            **asdict(self.settings.evolution),
        }
