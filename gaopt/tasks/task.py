"""The interface between the data and everything else."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, NamedTuple, TypeAlias

from sklearn.exceptions import ConvergenceWarning

from gaopt.columns.frames import Cells
from gaopt.datasets.folds import TIME, Fold, LeaveOneOut, make_folds
from gaopt.datasets.units import Data, Examples
from gaopt.errors import GaoptError, unknown
from gaopt.runs.insight_records import Insights
from gaopt.runs.records import Details, Explanation, Identity
from gaopt.search.jobs import Job
from gaopt.search.methods import GA, Method
from gaopt.search.quiet import ignoring
from gaopt.search.workers.threads import one_thread
from gaopt.space.candidate import Candidate, Fit, Rule, Team
from gaopt.space.space import Params, Space
from gaopt.stats.metrics import Floats, Metric, Tallies
from gaopt.stats.trial import Trial
from gaopt.tasks.constructor import Constructor
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.lineup import TaskGene, line_up
from gaopt.tasks.objective import CrossValidation, Exam, checked_tallies
from gaopt.tasks.options import Setup, SpaceOptions
from gaopt.tasks.space_builder import SpaceBuilder
from gaopt.tasks.workshop import Workshop

Trained: TypeAlias = Any  # What `train` returns. Each task has its own form.


class Inspection(NamedTuple):
    """What drives a model, and the test units' probability of each class."""

    insights: Insights
    probabilities: Mapping[str, Floats]


class Task(ABC):
    """Units of data, their folds, and the learners that compete on them.

    A new task names its features and metrics, and says how to `train`, `predict` and `tally`. It
    may then replace any of the defaults below those.
    """

    feature_names: Sequence[str]
    metrics: ClassVar[Mapping[str, Metric]] = {}  # By the name that `scoring` takes.
    genes: ClassVar[Mapping[str, TaskGene]] = {}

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
        self.workshop = Workshop()
        self.lineup = line_up(setup, self.genes, self._admit)
        self.metric = self._find_metric()

    @abstractmethod
    def train(self, candidate: Candidate, data: Any) -> Trained:
        """A model of any form. `self.lineup.estimator(candidate)` is its unfitted learner."""

    @abstractmethod
    def predict(self, model: Trained, inputs: Any) -> Any:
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
        """What must be the same for a run to resume."""
        return {**self.data.digests, "task": self.setup.task, **self.options.identity()}

    def show(self, inputs: Any, predictions: Any) -> str:
        """Predictions as the command line writes them."""
        return "".join(f"{prediction}\n" for prediction in predictions)

    # The search.

    @property
    def default(self) -> Candidate:
        """The untuned learner, on all the features that a search may choose."""
        return Candidate(tuple(range(len(self.feature_names))))

    @cached_property
    def folds(self) -> Sequence[Fold]:
        """The training and test units of each fold."""
        data, setup, kind = self.data, self.setup, self.setup.task_type
        if self._given_folds:
            return self._given_folds
        count, split = setup.n_folds, kind.split_for(data, setup.split)
        if setup.preset and not setup.folds:
            plan = setup.preset.folds(len(data))
            folds = make_folds(data, plan.n_folds, split, setup.seed, kind.unit)
            return folds[-1:] if plan.only_last else folds
        if not isinstance(count, str):
            return make_folds(data, count, split, setup.seed, kind.unit)
        if split == TIME:
            raise GaoptError("--folds loo trains on the future, which a split by time forbids.")
        one_by_one = LeaveOneOut(data, kind.unit)
        if one_by_one.is_by_unit and not self._scores_single_units():
            raise GaoptError(
                f"{setup.scoring_name} cannot score a single {kind.unit}, so it does not go with "
                "--folds loo. Give a number of folds, or another --scoring."
            )
        return one_by_one

    @cached_property
    def space_builder(self) -> SpaceBuilder:
        """What makes its spaces."""
        return SpaceBuilder(self.lineup, self.wanted, self.feature_names, self.default.features)

    @cached_property
    def objective(self) -> CrossValidation:
        """What workers get, to score its candidates."""
        return CrossValidation(self, self._exam())

    def constructor(self) -> Constructor | None:
        """What evolves formulas before its search, if any are wanted."""
        return None

    def space(self, method: Method | None = None) -> Space:
        """What a search may propose; by default, that of `evolve`."""
        preset = self.setup.preset
        return self.space_builder.space(method or (preset.method if preset else GA))

    def cross_validate(
        self,
        candidate: Candidate,
        variants: Sequence[Params] = ({},),
        predictions: Cells | None = None,
    ) -> Fit:
        """Score `candidate` with each of `variants`. A failure is a result, not an exception.

        An array given as `predictions` receives each unit's prediction by the first variant.
        """
        return self.objective.run(Job(candidate, variants), predictions).fit

    # The final model, and its test score.

    def fit(
        self,
        members: Sequence[Candidate],
        weights: Sequence[float] | None = None,
        rule: Rule | None = None,
    ) -> Trained:
        """The final model, on all units. Its failure is bad input, such as a value out of range."""
        try:
            # A FutureWarning would be about our genes, not about users' code.
            with one_thread(), ignoring(ConvergenceWarning, FutureWarning):
                return self._train_team(Team(members, weights, rule))
        except Exception as error:  # The learner may be anybody's code.
            raise GaoptError(f"The learner failed: {type(error).__name__}: {error}") from error

    def as_searched(self) -> "Task":
        """The task on the training units of its one fold, with the models that it has of those."""
        raise GaoptError("This task keeps no model of its search.")

    def test(self, model: Trained, data: Any) -> Trial:
        """Try a final model on other units."""
        predictions = self.predict(model, data)
        tallies = Tallies(checked_tallies(self, data, predictions))
        return Trial(self.metric, tallies, data.groups, predictions)

    def details(self, data: Any, predictions: Any) -> Details:
        """What there is to say about predictions besides their score, such as scores by class."""
        return {}

    def inspect(self, model: Trained, team: Team, data: Any, seconds: float) -> Inspection:
        """Look into a final model on units that it has not seen, for about so many seconds."""
        return Inspection({}, {})

    def kinds_read(self, candidate: Candidate) -> set[str]:
        """Names for what its fits meet in the data, by which corrections tell outdated scores."""
        return set()

    def explain(self, model: Trained, members: Sequence[Candidate]) -> Explanation:
        """What a final model has learned, where that can be put in words."""
        return {"timbl_options": None, "timbl_note": None, "rules": None}

    # What only gaopt's own tasks replace.

    def _admit(self, entrant: Entrant) -> Entrant:
        """Adapt a learner to this data, or refuse it."""
        return entrant

    def _find_metric(self) -> Metric:
        if self.setup.scoring not in self.metrics:
            raise unknown("scoring", self.setup.scoring, self.metrics)
        return self.metrics[self.setup.scoring]

    def _scores_single_units(self) -> bool:
        return self.metric.by_unit

    def _exam(self) -> Exam:
        is_pooled = not self._given_folds
        return Exam(self.data, self.folds, self.metric, self.setup.scoring_name, is_pooled)

    def _train_team(self, team: Team) -> Trained:
        return self.train(team.members[0], self.data)
