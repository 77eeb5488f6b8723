"""The tasks, learners and presets that have a name. Listing them imports nothing heavy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from gaopt.datasets.folds import QUANTILES, TIME, order_of
from gaopt.datasets.sentences.sources import AnnotationSource, TagSource, TreeSource
from gaopt.datasets.sources import QuantitySource, Source, TableSource
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.options import Options
from gaopt.registry import Registry
from gaopt.search.methods import DEFAULT_METHODS
from gaopt.search.options import Limits
from gaopt.tasks.learner import Learner
from gaopt.tasks.parsing.gold_tags import gold_tags
from gaopt.tasks.preset import Preset
from gaopt.tasks.sentences.learners import SENTENCE_LEARNERS
from gaopt.tasks.sentences.options import ParserOptions, TemplateOptions
from gaopt.tasks.table.learners.auto import AUTO
from gaopt.tasks.table.learners.records import TABLE_LEARNERS, UNNAMED_LEARNERS
from gaopt.tasks.table.options import TableOptions


@dataclass(frozen=True)
class TaskType:
    """A task under a name, with its defaults."""

    name: str
    implementation: Any  # A subclass of `Task`, or `module:Class`.
    unit: str  # What is dealt into folds and resampled, as a noun.
    learner: str  # The default.
    scoring: str = "accuracy"  # The default.
    floor: str | None = None  # A trivial learner that any model should beat.
    floor_title: str = "trivial learner"
    options: type[Options] = Options
    source: type[Source] = Source
    # Defaults that a task with slow fits lowers.
    folds: int = 10
    limits: Limits | None = None  # For the methods that have no end of their own.
    methods: tuple[str, ...] = DEFAULT_METHODS  # Of a comparison.
    floor_name: str | None = None  # In a comparison, if not the method's own.
    stratifies_by: str = "stratified"
    stored_model: str = "gaopt.tasks.stored_units:StoredUnits"  # A `StoredModel`.
    doubts: Callable[[Any], list[str]] | None = None  # About any score on this training data.
    evaluates_once: bool = False  # With test units, `evaluate --out` does without folds.

    def split_for(self, data: Data, asked: str | None) -> str:
        """How to cut `data`: as the user asks, else by its order if it has one, else its way."""
        if order_of(data) is not None and asked not in (None, TIME):
            raise GaoptError(f"--order is for --split time, not for --split {asked}.")
        split = asked or (data.split if order_of(data) is None else TIME)
        return self.stratifies_by if split == "stratified" else split


CLASSIFY = TaskType(
    "classify",
    "gaopt.tasks.table.task:TableTask",
    unit="row",
    learner="timbl",
    floor="majority",
    floor_title="majority class",
    options=TableOptions,
    source=TableSource,
    stored_model="gaopt.tasks.table.delivery.stored:StoredTable",
)
REGRESS = replace(
    CLASSIFY,
    name="regress",
    implementation="gaopt.tasks.table.regression:RegressionTask",
    learner="ridge",
    scoring="rmse",
    floor_title="mean",
    floor_name="mean",
    source=QuantitySource,
    stratifies_by=QUANTILES,
    # No regressor has a fast path, so retuning the grid at each step of a selection is too slow.
    methods=("majority", "default", "grid", "random", "ga"),
)
TAG = TaskType(
    "tag",
    "gaopt.tasks.tagging.task:TaggingTask",
    unit="sentence",
    learner="perceptron",
    floor="majority",
    floor_title="usual tag of each word",
    options=TemplateOptions,
    source=TagSource,
    stored_model="gaopt.tasks.sentences.stored:StoredTagger",
    folds=3,
    limits=Limits(budget=200),
    # Forward selection that retunes the grid at every step would take days.
    methods=("majority", "default", "grid", "forward-untuned", "random", "ga"),
)
PARSE = replace(
    TAG,
    name="parse",
    implementation="gaopt.tasks.parsing.task:ParsingTask",
    scoring="las",
    floor_title="next word as head",
    options=ParserOptions,
    source=TreeSource,
    stored_model="gaopt.tasks.sentences.stored:StoredParser",
    doubts=gold_tags,
)
ANNOTATE = replace(
    PARSE,
    name="annotate",
    implementation="gaopt.tasks.annotating.task:AnnotatingTask",
    source=AnnotationSource,
    stored_model="gaopt.tasks.annotating.stored:StoredChain",
    doubts=None,
    evaluates_once=True,
)
TASKS = Registry("task", TaskType, [CLASSIFY, REGRESS, TAG, PARSE, ANNOTATE])
LEARNERS = Registry("learner", Learner, [one.joined(SENTENCE_LEARNERS) for one in TABLE_LEARNERS])
LEARNERS_BY_CLASS = UNNAMED_LEARNERS  # For a user's object of a class that has no name here.
PRESETS = Registry("preset", Preset, [AUTO])


def preset_named(learner: object) -> Preset | None:
    """The preset that stands where a learner was asked for, if it is one."""
    return PRESETS.get(learner) if isinstance(learner, str) and learner not in LEARNERS else None
