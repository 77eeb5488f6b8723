"""Choose a classifier's features and parameters together, and compare the results honestly."""

from gaopt import import_path  # noqa: F401 - First, because it decides where the others come from.

# isort: split
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gaopt import former_modules  # noqa: F401
from gaopt.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from gaopt.api.comparison import compare
    from gaopt.api.estimators import GeneticSearchCV, GreedySearchCV
    from gaopt.api.evolution import evolve
    from gaopt.api.run import load_run
    from gaopt.datasets.bundled import load_dataset
    from gaopt.datasets.dataset import Dataset
    from gaopt.datasets.reading import read_dataset
    from gaopt.errors import GaoptError
    from gaopt.space.genes import Bit, Choice, Integer, LogReal, Ordered, Real
    from learners import MemoryBasedClassifier, RipperClassifier

__all__ = [
    "Bit",
    "Choice",
    "Dataset",
    "GaoptError",
    "GeneticSearchCV",
    "GreedySearchCV",
    "Integer",
    "LogReal",
    "MemoryBasedClassifier",
    "Ordered",
    "Real",
    "RipperClassifier",
    "compare",
    "evolve",
    "load_dataset",
    "load_run",
    "read_dataset",
]

# Names load on first use, so that `gaopt --help` needs neither scikit-learn nor numba.
_HOMES = {
    "gaopt.datasets.bundled": ("load_dataset",),
    "gaopt.api.comparison": ("compare",),
    "gaopt.api.evolution": ("evolve",),
    "gaopt.api.estimators": ("GeneticSearchCV", "GreedySearchCV"),
    "gaopt.datasets.dataset": ("Dataset",),
    "gaopt.datasets.reading": ("read_dataset",),
    "gaopt.errors": ("GaoptError",),
    "gaopt.api.run": ("load_run",),
    "gaopt.space.genes": ("Bit", "Choice", "Integer", "LogReal", "Ordered", "Real"),
    "learners.memory.classifier": ("MemoryBasedClassifier",),
    "learners.ripper.classifier": ("RipperClassifier",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'gaopt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
