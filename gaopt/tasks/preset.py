"""A preset: learners, a method, defaults and a portfolio, under one name for `--learner`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gaopt.errors import GaoptError
from gaopt.search.methods import Method
from gaopt.space.space import Params


class StandIn(NamedTuple):
    """The learner that takes the place of one that is not installed."""

    learner: str
    genes: Mapping[str, str]  # Its names for the other's genes, where they differ.
    note: str  # What the user is missing.


class FoldPlan(NamedTuple):
    """Into how many folds the units are dealt, and whether only the last of them is scored."""

    n_folds: int
    only_last: bool = False


@dataclass(frozen=True)
class Preset:
    """Learners that compete with their wide genes. Any that cannot take the data is left out."""

    name: str
    tasks: tuple[str, ...]
    learners: tuple[str, ...]  # The first that takes part is the default learner.
    method: Method  # It runs in place of the one that it is a `variant_of`.
    # For a task, the settings to try first: each a `learner`, and values of its wide genes.
    portfolio: Callable[[str], Sequence[Params]]
    folds: Callable[[int], FoldPlan]  # For so many units, unless the user gives folds.
    defaults: Mapping[str, object] = field(default_factory=dict)  # Of options that are not given.
    allows: Mapping[str, Sequence[object]] = field(default_factory=dict)  # Only these values.
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)
    # For so many units, if that is a large number: the short fits that lead to long training on a
    # single split. They are written as the portfolio is, each with the largest sample that it may
    # have. The first is a booster.
    openings: Callable[[int], Sequence[Params]] = lambda units: ()

    def check(self, task: str, options: Mapping[str, object]) -> None:
        """Refuse a task or an option that does not go with it."""
        if task not in self.tasks:
            raise GaoptError(
                f"--learner {self.name} is for the tasks {' and '.join(self.tasks)}, and not for "
                f"the task {task}."
            )
        for name, allowed in self.allows.items():
            if options[name] not in allowed:
                raise GaoptError(
                    f"The option {name} does not go with the learner {self.name}, which brings its "
                    "own genes and ends in a blend. Name the learners instead, such as "
                    "forest,boosting."
                )

    def settings_for(self, written: Sequence[Params], learners: Sequence[str]) -> list[Params]:
        """The `written` settings for those of its learners, or their stand-ins, that take part."""
        settings = []
        for setting in written:
            stand_in = self.stand_ins.get(setting["learner"])
            if setting["learner"] in learners:
                settings.append(setting)
            elif stand_in and stand_in.learner in learners:
                own = {stand_in.genes.get(gene, gene): value for gene, value in setting.items()}
                settings.append(own | {"learner": stand_in.learner})
        return settings
