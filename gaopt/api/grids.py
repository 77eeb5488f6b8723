"""A space as `GridSearchCV` takes it: perhaps a list of dicts, perhaps with steps as values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sklearn.base import clone

from gaopt.errors import GaoptError
from gaopt.models.heads.head import Estimator
from gaopt.options import as_list
from gaopt.space.genes import Gene
from gaopt.space.space import LEARNER
from gaopt.tasks.entrants import Entrant, find_entrants


def is_several(space: object) -> bool:
    """Whether the space is a list of dicts."""
    return isinstance(space, list | tuple) and all(isinstance(one, Mapping) for one in space)


def with_first_steps(estimator: Estimator, space: Any) -> Estimator:
    """Where a gene chooses a step, the space may name parameters that only that step has."""
    space = space[0] if is_several(space) and space else space
    if not isinstance(space, Mapping):
        return estimator
    steps: dict[str, Any] = {}
    for name, written in space.items():
        values = written.grid() if isinstance(written, Gene) else written
        if not isinstance(values, list | tuple):
            continue
        for value in values:
            if hasattr(value, "get_params") and name in _parameters(estimator):
                steps.setdefault(name, value)
    return clone(estimator).set_params(**clone(steps, safe=False)) if steps else estimator


def entrants_and_space(estimator: Any, space: Any, task: str) -> tuple[list[Entrant], Any]:
    """With several dicts, the learner enters once for each, with that dict's genes alone."""
    if not is_several(space) or len(space) == 1:
        space = space[0] if is_several(space) else space
        return find_entrants(with_first_steps(estimator, space), task), space
    if not space or len(as_list(estimator)) > 1:
        raise GaoptError("A list as the space needs at least one dict, and a single estimator.")
    entrants, genes = [], dict[str, Any]()
    for number, own in enumerate(space, 1):
        (entrant,) = find_entrants(with_first_steps(estimator, own), task)
        name = f"grid{number}"
        entrants.append(replace(entrant, name=name, learner=replace(entrant.learner, genes={})))
        genes |= {f"{name}.{key}": values for key, values in own.items()}
    return entrants, genes


def as_written(params: Mapping[str, object], space: Any) -> dict[str, object]:
    """A candidate's parameters by the names that the user's space has for them."""
    if not is_several(space) or len(space) == 1:
        return dict(params)
    prefix = f"{params[LEARNER]}."
    return {name.removeprefix(prefix): v for name, v in params.items() if name != LEARNER}


def _parameters(estimator: object) -> Mapping[str, object]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}
