"""The interface between the data and everything else."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from gaopt.datasets.folds import TIME, Fold, LeaveOneOut, make_folds
from gaopt.datasets.units import Data, Examples, Positions
from gaopt.errors import GaoptError, unknown
from gaopt.runs.journal import REVISION
from gaopt.runs.records import Details, Explanation, Identity, Stability
from gaopt.search.fitting import Costs, OutOfFold, Pace, fit_from_tallies
from gaopt.search.methods import GA, Method
from gaopt.search.quiet import ignoring
from gaopt.search.workers import one_thread
from gaopt.space.candidate import Candidate, Fit, best_fit
from gaopt.space.genes import Gene
from gaopt.space.space import Params, Space
from gaopt.stats.metrics import ClassReport, Floats, Metric, Tallies
from gaopt.stats.trial import Trial
from gaopt.tasks.assembly import assemble
from gaopt.tasks.entrants import Entrant, find_entrants
from gaopt.tasks.learner import Genes
from gaopt.tasks.lineup import Lineup, TaskGene
from gaopt.tasks.options import Setup, SpaceOptions


class Task(ABC):
    """Units of data, their folds, and the learners that compete on them.

    A new task names its features and metrics, and says how to `train`, `predict` and `tally`. It
    may then replace any of the defaults below those.
    """

    feature_names: Sequence[str]
    metrics: ClassVar[Mapping[str, Metric]] = {}  # By the name that `scoring` takes.
    genes: ClassVar[Mapping[str, TaskGene]] = {}
    stores_arrays: ClassVar[bool] = False  # Whether it has `to_arrays` and `from_arrays`.

    def __init__(
        self,
        data: Any,
        setup: Setup,
        options: Any = None,
        folds: Sequence[Fold] = (),
        wanted: SpaceOptions | None = None,
    ) -> None:
        """Given `folds` may overlap, so a score is their mean, as in scikit-learn."""
        self.data, self.setup, self._given_folds = data, setup, folds
        self.options: Any = options or setup.task_type.options()
        self.wanted = wanted or SpaceOptions()
        self.lineup = Lineup(self.entrants(), self.genes, setup.seed)
        self.metric = self.find_metric()

    @abstractmethod
    def train(self, candidate: Candidate, data: Any) -> Any:
        """A model of any form. `self.lineup.estimator(candidate)` is its unfitted learner."""

    @abstractmethod
    def predict(self, model: Any, inputs: Any) -> Any:
        """One prediction for each unit."""

    @abstractmethod
    def tally(self, data: Any, predictions: Any) -> Any:
        """One tally for each unit, of the width that `self.metric` takes."""

    # Data, in and out.

    @classmethod
    def adopt(cls, given: Any, y: Any, groups: Any) -> Sequence[Data]:
        """The data sets in what a Python caller passed: units, or one or more `Examples`."""
        if y is not None or groups is not None or isinstance(given, str | PathLike):
            raise GaoptError("This task takes a list of units, or Examples with their own groups.")
        items = [given] if isinstance(given, Examples) else list(given)
        return items if items and isinstance(items[0], Examples) else [Examples(items)]

    def identity(self) -> Identity:
        return {**self.data.digests, "task": self.setup.task, **self.options.identity()}

    def to_json(self) -> dict[str, Any]:
        """What `from_json` needs to train a stored model again."""
        data = self.data
        return {"options": self.options.identity(), "layout": data.layout, "units": list(data)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any], setup: Setup) -> Self:
        data = Examples(record["units"], layout=record["layout"])
        return cls(data, setup, setup.task_type.options(**record["options"]))

    def to_arrays(self, model: Any) -> dict[str, Any]:
        """A trained model as NumPy arrays, so that loading it takes no training."""
        raise NotImplementedError

    def from_arrays(self, members: Sequence[Candidate], arrays: dict[str, Any]) -> Any:
        raise NotImplementedError

    def show(self, inputs: Any, predictions: Any) -> str:
        """Predictions as the command line writes them."""
        return "".join(f"{prediction}\n" for prediction in predictions)

    # The space.

    def space(self, method: Method = GA, revision: int = REVISION) -> Space:
        return assemble(self, method, revision)

    def promising(self, space: Space, for_front: bool) -> list[Candidate]:
        """Candidates that are worth trying early, besides the default."""
        return []

    @property
    def default(self) -> Candidate:
        """The untuned learner, on all the features that a search may choose."""
        return Candidate(tuple(range(len(self.feature_names))))

    def entrants(self) -> list[Entrant]:
        return [self.admit(one) for one in find_entrants(self.setup.learner, self.setup.task)]

    @property
    def learner_name(self) -> str:
        return self.lineup.name

    @property
    def notes(self) -> list[str]:
        """What the user should know about learners that do not take part."""
        return []

    def admit(self, entrant: Entrant) -> Entrant:
        """Adapt a learner to this data, or refuse it."""
        return entrant

    def added_genes(self, method: Method) -> Genes:
        """Genes to search besides the learners' own."""
        return {}

    def check_gene(self, name: str, gene: Gene) -> None:  # noqa: B027
        """Refuse values that one of the task's `genes` cannot take."""

    def scores_free_settings(self, genes: Genes) -> bool:
        """Whether `fold_tallies` takes several variants."""
        return False

    # The search score.

    def find_metric(self) -> Metric:
        if self.setup.scoring not in self.metrics:
            raise unknown("scoring", self.setup.scoring, self.metrics)
        return self.metrics[self.setup.scoring]

    @cached_property
    def folds(self) -> Sequence[Fold]:
        data, setup, kind = self.data, self.setup, self.setup.task_type
        if self._given_folds:
            return self._given_folds
        count, split = setup.n_folds, kind.split_for(data, setup.split)
        if not isinstance(count, str):
            return make_folds(data, count, split, setup.seed, kind.unit)
        if split == TIME:
            raise GaoptError("--folds loo trains on the future, which a split by time forbids.")
        folds = LeaveOneOut(data, kind.unit)
        if folds.is_by_unit and not self.scores_single_units:
            raise GaoptError(
                f"{setup.scoring_name} cannot score a single {kind.unit}, so it does not go with "
                "--folds loo. Give a number of folds, or another --scoring."
            )
        return folds

    @property
    def scores_single_units(self) -> bool:
        return self.metric.by_unit

    def cross_validate(
        self,
        candidate: Candidate,
        variants: Sequence[Params] = ({},),
        leader: Sequence[float] = (),
        with_shares: bool = False,
        deadline: float | None = None,
        predictions: Any = None,
    ) -> Fit:
        """Score `candidate` with each of `variants`. A failure is a result, not an exception.

        With a `leader`'s fold scores, a hopeless candidate is dropped early. An array given as
        `predictions` receives each unit's prediction by the first variant, and `with_shares` the
        fit carries the best variant's probabilities. With a `deadline`, as `time.time` counts, the
        fit is timed, and dropped if its first folds show that it would end later.
        """
        kept = OutOfFold(predictions, [] if with_shares else None)
        tallies = self.fold_tallies(candidate, variants, kept)
        if isinstance(self.folds, LeaveOneOut) and self.folds.is_pooled:
            tallies = _as_one_fold(tallies)
        pooled, name = not self._given_folds, self.setup.scoring_name
        pace = Pace(len(self.folds), deadline)
        fit = fit_from_tallies(
            candidate, variants, tallies, self.metric, name, pooled, leader, pace
        )
        if kept.shares and fit.usable:
            best = [*map(candidate.updated, variants)].index(fit.candidate)
            if best < len(kept.shares[0]):  # A fast path keeps only the first variant's.
                own = [fold[best] for fold in kept.shares]
                fit.baggage.append(np.concatenate(own, dtype=np.float32))
        return replace(fit, measures=(kept.measures if fit.usable else {}) | pace.measures())

    def fold_tallies(
        self, candidate: Candidate, variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        """Yield each fold's summed tallies, as `[variant, count]`."""
        for train, test in self.folds:
            model = self.train(candidate, self.data.take(train))
            yield self.fold_tally(test, self.predict(model, self.data.take(test)), kept)

    def fold_tally(self, test: Positions, predicted: Any, kept: OutOfFold) -> Floats:
        for position, prediction in zip(test, predicted, strict=True):
            if kept.predictions is not None:
                kept.predictions[position] = prediction
        return self._checked_tallies(self.data.take(test), predicted).sum(axis=0)[np.newaxis]

    def is_compiled(self, candidate: Candidate) -> bool:
        """Whether its fit releases the GIL, so that threads can stand in for processes."""
        return False

    @property
    def fits_are_dear(self) -> bool:
        return not self.is_compiled(self.default)

    def costs(self) -> Costs | None:
        """What a search needs to plan its time, and to end with the final model in time."""
        return None

    def reseeded(self, candidate: Candidate) -> list[Candidate]:
        """The same with other training seeds, where luck with the seed could pick the winner."""
        return []

    def warm_up(self) -> None:  # noqa: B027
        """Load or compile code, so that no clock counts that."""

    # The final model, and its test score.

    def members(self, fits: Sequence[Fit]) -> list[Candidate]:
        """The candidates that make up the final model, the winner first."""
        return [best_fit(fits).candidate]

    @property
    def ensemble_size(self) -> int:
        """Above 1, the task keeps `OutOfFold.shares`, has `true_shares`, and trains blends."""
        return 1

    def true_shares(self) -> Any:
        """What a perfect candidate's probabilities would be."""
        raise NotImplementedError

    def stability(self, candidate: Candidate) -> Stability | None:
        """How far the folds agree on its features, if each chooses its own."""
        return None

    def train_together(
        self, members: Sequence[Candidate], weights: Sequence[float] | None = None
    ) -> Any:
        return self.train(members[0], self.data)

    def fit(self, members: Sequence[Candidate], weights: Sequence[float] | None = None) -> Any:
        """The final model, on all units. Its failure is bad input, such as a value out of range."""
        try:
            # A FutureWarning would be about our genes, not about users' code.
            with one_thread(), ignoring(ConvergenceWarning, FutureWarning):
                return self.train_together(members, weights)
        except Exception as error:  # The learner may be anybody's code.
            raise GaoptError(f"The learner failed: {type(error).__name__}: {error}") from error

    def test(self, model: Any, data: Any) -> Trial:
        """Try a final model on other units."""
        predictions = self.predict(model, data)
        tallies = Tallies(self._checked_tallies(data, predictions))
        return Trial(self.metric, tallies, data.groups, predictions)

    def tallies_of(self, data: Any, predictions: Any) -> Tallies:
        """Of predictions that another task has made, on a part of this one's units."""
        each = self.tally(data, predictions)
        return each if sparse.issparse(each) else Tallies(np.asarray(each, dtype=float))

    def _checked_tallies(self, data: Any, predictions: Any) -> Floats:
        tallies = np.asarray(self.tally(data, predictions), dtype=float)
        if tallies.ndim != 2 or len(tallies) != len(data):
            raise GaoptError(f"Expected {len(data)} tallies, one a unit; got {tallies.shape}.")
        return tallies

    def breakdown(self, data: Any, predictions: Any) -> ClassReport | None:
        """Scores by class, if the task has classes."""
        return None

    def details(self, data: Any, predictions: Any) -> Details:
        return {}

    def explain(self, model: Any, members: Sequence[Candidate]) -> Explanation:
        return {"timbl_options": None, "timbl_note": None, "rules": None}


def _as_one_fold(tallies: Iterator[Floats]) -> Iterator[Floats]:
    """Their sum, so that a fit does not keep a score for each unit."""
    yield reduce(np.add, tallies)
