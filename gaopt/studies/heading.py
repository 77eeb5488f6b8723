"""What every kind of result says about how it came about."""

import platform
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata

from gaopt.datasets.folds import TIME
from gaopt.datasets.units import Data
from gaopt.runs.records import Result
from gaopt.studies.doubts import reading_warnings
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.options import Setup
from gaopt.version import VERSION

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "deap")


def result_heading(
    setup: Setup, method: str, cautions: Sequence[str], datasets: Sequence[Data]
) -> Result:
    """The keys that every kind of result has."""
    kind = setup.task_type
    return {
        "gaopt": VERSION,
        "versions": _versions(setup),
        "task": setup.task,
        "unit": kind.unit,
        "floor": kind.floor_title,
        "weighted": any(getattr(data, "weights", None) is not None for data in datasets),
        "by_time": all(kind.split_for(data, setup.split) == TIME for data in datasets),
        "warnings": [*reading_warnings(datasets), *cautions],
        "method": method,
        "scoring": setup.scoring_name,
    }


@cache
def _common_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _versions(setup: Setup) -> dict[str, str]:
    """Of Python, of what any score depends on, and of the learners' own libraries."""
    versions = dict(_common_versions())
    for entrant in find_entrants(setup.learner, setup.task):
        package = entrant.learner.extra or type(entrant.estimator).__module__.partition(".")[0]
        version = getattr(sys.modules.get(package), "__version__", None)
        if version and package not in ("sklearn", "gaopt"):
            versions[package] = str(version)
    return versions
