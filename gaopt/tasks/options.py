"""The options that every task has."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from gaopt.datasets.folds import LOO, SPLITS
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.options import Options, option
from gaopt.tasks.catalog import CLASSIFY, LEARNERS, PRESETS, TASKS, TaskType, preset_named
from gaopt.tasks.preset import Preset


@dataclass(frozen=True)
class Setup(Options):
    """What is learned, by which learner, and how it is judged."""

    task: str = option(
        None,
        f"What is learned.  [default: {CLASSIFY.name}, or the bundled set's own]",
        choices=TASKS,
    )
    learner: Any = option(
        None,
        lambda: (
            f"{', '.join(LEARNERS)} or package.module:Class. In evolve and baseline, a,b makes "
            f"the learner a gene. In evolve, {' or '.join(PRESETS)} chooses for a table.  "
            f"[default: the task's own; {CLASSIFY.learner} for tables]"
        ),
        metavar="NAME",
    )
    scoring: Any = option(
        None,
        "Such as f1_macro, recall_micro, precision:LABEL, cost:LABEL=5, or a scikit-learn scorer.  "
        f"[default: the task's own; {CLASSIFY.scoring} for tables]",
        metavar="NAME",
    )
    folds: int | Literal["loo"] | None = option(
        None,
        f"Cross-validation folds, or {LOO} to leave out one row, sentence or group at a time.  "
        f"[default: the task's own; {CLASSIFY.folds} for tables]",
        low=2,
        words=(LOO,),
        metavar=f"N|{LOO}",
    )
    train_on_dev: bool = option(False, "Train the final model on the dev data too.")
    split: str | None = option(
        None,
        "How rows are dealt into folds; interleaved puts row i in fold i mod N, and time trains on "
        "the past only.  [default: stratified, or the bundled set's own]",
        choices=SPLITS,
    )
    seed: int = option(0, "Seeds folds, search and learner.", low=0, high=2**32 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._settle("task", self.task or CLASSIFY.name)
        defaults = {"learner": self.task_type.learner, "scoring": self.task_type.scoring}
        for name, default in defaults.items():
            if getattr(self, name) is None:
                self._settle(name, default)

    def check_beside(self, others: Mapping[str, object]) -> None:
        if self.folds == LOO and others["race"]:
            raise GaoptError("--race compares the scores of whole folds, which --folds loo lacks.")
        if self.preset:
            self.preset.check(self.task, others)

    @cached_property
    def preset(self) -> Preset | None:
        """The preset that `learner` names, if it names one."""
        return preset_named(self.learner)

    @cached_property  # So that it travels to workers, where the task may not be registered.
    def task_type(self) -> TaskType:
        """The task's record."""
        return TASKS[self.task]

    @property
    def scoring_name(self) -> str:
        """The score's name, also if it is a function."""
        wanted = self.scoring
        return wanted if isinstance(wanted, str) else getattr(wanted, "__name__", repr(wanted))

    @property
    def n_folds(self) -> int | Literal["loo"]:
        """The given folds, or else the task's own."""
        return self.folds or self.task_type.folds

    def dev_of(self, data: Data) -> Data | None:
        """Its dev units, unless folds were asked for."""
        dev = None if self.folds else data.dev
        if self.train_on_dev and dev is None:
            raise GaoptError("--train-on-dev needs --dev, and does not go with --folds.")
        return dev


@dataclass(frozen=True)
class SpaceOptions(Options):
    """What the user adds to the learner's genes, or takes out of the search."""

    space: Any = option(None, "Genes in place of the learner's own.")
    fixed: Any = option(None, "Fix a parameter. Can be repeated.", metavar="NAME=VALUE")
    timbl: str | None = option(
        None,
        "Fix parameters and ignore features in TiMBL's words, such as '-mM:I2 -k3'.",
        metavar="OPTIONS",
    )
    search: str = option(
        "both",
        "Choose features, parameters or both.",
        choices=("both", "features", "params"),
        noun="kind of search",
    )
    force: Any = option(
        (), "Features that are always on, such as 1,3 or names.", metavar="FEATURES"
    )
    link: Any = option(
        (), "Features that switch together. Can be repeated.", metavar="FEATURES", repeats=True
    )
    max_features: int | None = option(None, "Select at most this many.", low=1)
    costs: Path | Any = option(
        None, "Each feature's cost, in lines of NAME,COST. A front then goes by it.", metavar="FILE"
    )
    max_cost: float | None = option(None, "Select features that cost at most this together.", low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.space, Mapping | None):
            raise GaoptError(f"space must be one dict from names to values, got {self.space!r}.")
        if self.search == "params" and self.max_features:
            raise GaoptError("A search of params alone keeps every feature: drop max_features.")
        if self.search == "params" and self.max_cost is not None:
            raise GaoptError("A search of params alone keeps every feature: drop max_cost.")
        if self.max_cost is not None and self.costs is None:
            raise GaoptError("max_cost needs the features' costs: give costs too.")
        self._settle("fixed", self.fixed or {})


@dataclass(frozen=True)
class OneSetting(SpaceOptions):
    """The space of `evaluate`, which names its features too."""

    features: str | None = option(
        None, "Such as 1,3,5-7, or names.  [default: all]", metavar="LIST"
    )
