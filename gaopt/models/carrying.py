"""Pickles that load without gaopt, because they carry the source of the modules that they need.

So an exported model runs the very code that the run does, and no operation is written twice.
"""

import ast
import hashlib
import inspect
import io
import pickle
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from gaopt.columns.operation import Operation
from gaopt.errors import GaoptError
from gaopt.models import unwrapping
from gaopt.models.heads.head import Head

# They need only scikit-learn and what comes with it, and each its own booster.
_CARRIED = ("gaopt.columns.", "gaopt.models.", "gaopt.errors")
_OURS = ("gaopt", "learners")


def carried(estimator: object) -> object:
    """A stand-in that is pickled as `estimator`, together with its code."""
    pickler = _NotingPickler(content := io.BytesIO())
    pickler.dump(estimator)
    sources: dict[str, str] = {}
    while wanted := pickler.modules - sources.keys():
        for name in wanted:
            sources[name] = inspect.getsource(import_module(name))
            pickler.modules.update(_our_imports(sources[name]))
    sources = dict(sorted(sources.items()))
    package = f"gaopt_export_{hashlib.sha256(repr(sources).encode()).hexdigest()[:12]}"
    return unwrapping.Parcel(inspect.getsource(unwrapping), package, sources, content.getvalue())


class _NotingPickler(pickle.Pickler):
    """It notes which modules have to be carried."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, part: object) -> Any:
        if not (isinstance(part, type) or inspect.isfunction(part)):
            return NotImplemented
        module = part.__module__
        is_added = isinstance(part, type) and issubclass(part, Operation | Head)
        if is_added or module.startswith(_CARRIED):
            self.modules.add(module)
        elif module.partition(".")[0] in _OURS:
            raise _needs_gaopt(part.__name__)
        elif module == "__main__" or module not in sys.modules:
            raise GaoptError(f"This model has {part.__name__} from a script. Put it in a module.")
        return NotImplemented


def _our_imports(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        module = (node.module or "") if isinstance(node, ast.ImportFrom) else ""
        if module.startswith(_CARRIED):
            yield module
        elif module.partition(".")[0] in _OURS:
            raise _needs_gaopt(module)


def _needs_gaopt(part: str) -> GaoptError:
    return GaoptError(
        f"This model uses {part}, which does not run without gaopt. Use gaopt predict, or search "
        "with another --learner, such as boosting."
    )
