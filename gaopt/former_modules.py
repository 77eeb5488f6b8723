"""The modules that earlier releases had, so that the objects that users pickled still load."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, cast

from gaopt.registry import resolve

_STEPS, _TABLE = "gaopt.former_steps", "gaopt.tasks.table"
MOVED = {
    # Release 1.0
    "gaopt.comparing": "gaopt.api.comparison",
    "gaopt.estimators": "gaopt.api.estimators",
    "gaopt.runs.model": _STEPS,
    "gaopt.runs.run": "gaopt.api.run",
    "gaopt.space.committee": f"{_TABLE}.pipelines.committee",
    "gaopt.space.encoding": _STEPS,
    "gaopt.space.steps": _STEPS,
    # Release 1.1
    "gaopt.datasets.arrays": _STEPS,
    f"{_TABLE}.bagging": f"{_TABLE}.pipelines.bagging",
    f"{_TABLE}.committee": f"{_TABLE}.pipelines.committee",
    f"{_TABLE}.derived": _STEPS,
    f"{_TABLE}.encoding": _STEPS,
    f"{_TABLE}.sklearn_models": _STEPS,
    f"{_TABLE}.steps": _STEPS,
    f"{_TABLE}.xgboost_models": f"{_TABLE}.learners.xgboost_models",
}
# Classes that did not go where the rest of their module went.
ELSEWHERE = {
    "AsGiven": f"{_TABLE}.pipelines.steps:Unchanged",
    "MLPRegressor": f"{_TABLE}.learners.networks:MLPRegressor",
    "Model": f"{_STEPS}:Unused",
    "Sample": f"{_TABLE}.pipelines.sampling:Sample",
    "SampledPipeline": f"{_TABLE}.pipelines.sampling:SampledPipeline",
}


class FormerModules:
    """A finder and loader, without the base classes, which are slow to import."""

    def find_spec(self, fullname: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(fullname, cast(Any, self)) if fullname in MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        home = MOVED[module.__name__]
        vars(module)["__getattr__"] = lambda name: resolve(ELSEWHERE.get(name, f"{home}:{name}"))


sys.meta_path.append(FormerModules())
