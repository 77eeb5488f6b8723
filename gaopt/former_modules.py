"""Release 1.0's module names, so that the estimators and runs that users pickled still load."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, cast

from gaopt.registry import resolve

MOVED = {
    "gaopt.comparing": "gaopt.api.comparison",
    "gaopt.estimators": "gaopt.api.estimators",
    "gaopt.runs.model": "gaopt.tasks.predictor",
    "gaopt.runs.run": "gaopt.api.run",
    "gaopt.space.committee": "gaopt.tasks.table.committee",
    "gaopt.space.encoding": "gaopt.tasks.table.encoding",
    "gaopt.space.steps": "gaopt.tasks.table.steps",
}
RENAMED = {"Model": "Predictor"}


class FormerModules:
    """A finder and loader, without the base classes, which are slow to import."""

    def find_spec(self, fullname: str, *_: Any, **__: Any) -> ModuleSpec | None:
        return ModuleSpec(fullname, cast(Any, self)) if fullname in MOVED else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        home = MOVED[module.__name__]
        vars(module)["__getattr__"] = lambda name: resolve(f"{home}:{RENAMED.get(name, name)}")


sys.meta_path.append(FormerModules())
