"""`compare`, the Python face of `gaopt compare`."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.utils.multiclass import check_classification_targets

from gaopt.datasets.arrays import as_dataset
from gaopt.datasets.bundled import load_dataset
from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError, unknown
from gaopt.report.comparison_summary import comparison_text
from gaopt.report.progress import ComparisonProgress, Meter
from gaopt.studies.comparison.design import Design
from gaopt.studies.comparison.nested import Comparison
from gaopt.studies.settings import DEFAULT_METHODS, Evolution, Limits, Settings, check_number

_RENAMED = {"random_state": "seed", "n_jobs": "jobs"}


@dataclass(frozen=True, repr=False)
class Compared:
    """`result` holds what `gaopt compare --json` prints. Printing this shows its tables."""

    result: dict[str, Any]

    @property
    def methods(self) -> dict[str, dict[str, Any]]:
        return dict(self.result["methods"])

    @property
    def pairs(self) -> list[dict[str, Any]]:
        return list(self.result["pairs"])

    @property
    def verdict(self) -> str:
        return " ".join(self.result["verdict"])

    def __repr__(self) -> str:
        return comparison_text(self.result)


def compare(
    data: Any,
    y: Any = None,
    *,
    learner: Any = "timbl",
    methods: Sequence[str] = DEFAULT_METHODS,
    outer_folds: int | None = None,
    seeds: int | Sequence[int] = 1,
    significance: str | None = None,
    groups: Any = None,
    out: str | PathLike[str] | None = None,
    verbose: bool = False,
    **options: Any,
) -> Compared:
    """Compare search methods, and learners, on rows that no search saw.

    `data` is a bundled set's name, a `Dataset`, a list of either, or a table with its labels `y`.
    `learner` is a name, an estimator or a list of either. With `out`, the comparison resumes, and
    `load_run(out)` draws its figures. `options` are `folds`, `split`, `fixed` (`--set`) and those
    of `GeneticSearchCV` that describe the space, the score, the limits and the GA.
    """
    options = {_RENAMED.get(name, name): value for name, value in options.items()}
    known = {option.name for kind in (Settings, Limits, Evolution) for option in fields(kind)}
    for name in options.keys() - (known - {"limits", "evolution"}):
        raise unknown("option", name, sorted(known - {"limits", "evolution"}))
    settings = Settings.from_options(options)
    if isinstance(seeds, int | Integral):
        seeds = range(settings.seed, settings.seed + int(seeds))
    for number in (outer_folds, *seeds):
        check_number("each of outer_folds and seeds", number, 0, whole=True)
    outer_folds, seeds = outer_folds and int(outer_folds), tuple(map(int, seeds))
    design = Design(tuple(_listed(methods)), seeds, outer_folds, significance)
    datasets = _datasets(data, y, groups)
    comparison = Comparison(datasets, _listed(learner), settings, design)
    with (
        comparison.claim(Path(out)) if out else nullcontext() as folder,
        Meter(silent=not verbose) as meter,
    ):
        return Compared(comparison.run(folder, ComparisonProgress(meter, comparison)))


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str):
        return [name.strip() for name in given.split(",")]
    return list(given) if isinstance(given, list | tuple) else [given]


def _datasets(data: Any, y: Any, groups: Any) -> list[Dataset]:
    if y is not None:
        table = as_dataset(data, y, groups)
        check_classification_targets(table.y)
        return [table]
    if not (given := _listed(data)) or not all(isinstance(one, str | Dataset) for one in given):
        raise GaoptError("Pass a bundled set's name, or a table together with its labels y.")
    if groups is not None:
        raise GaoptError("groups goes with a table and its labels y. A Dataset has its own groups.")
    return [load_dataset(one) if isinstance(one, str) else one for one in given]
