"""`compare`, the Python face of `gaopt compare`."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

from gaopt.comparison.design import Design
from gaopt.comparison.nested import Comparison
from gaopt.datasets.arrays import as_dataset
from gaopt.datasets.bundled import load_dataset
from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError, unknown
from gaopt.report.comparison_summary import comparison_text
from gaopt.report.progress import ComparisonProgress, Meter
from gaopt.settings import DEFAULT_METHODS, Evolution, Limits, Settings, numbered_from_one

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
    `load_run(out)` draws its figures. `options` are `folds`, `split`, and those of
    `GeneticSearchCV` that describe the space, the score, the limits and the GA.
    """
    options = {_RENAMED.get(name, name): value for name, value in options.items()}
    known = {option.name for kind in (Settings, Limits, Evolution) for option in fields(kind)}
    for name in options.keys() - (known - {"limits", "evolution"}):
        raise unknown("option", name, sorted(known - {"limits", "evolution"}))
    settings = Settings.from_options(numbered_from_one(options))
    if isinstance(seeds, int):
        seeds = range(settings.seed, settings.seed + seeds)
    datasets = (
        [_dataset(one) for one in _listed(data)] if y is None else [as_dataset(data, y, groups)]
    )
    design = Design(tuple(_listed(methods)), tuple(seeds), outer_folds, significance)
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


def _dataset(given: Any) -> Dataset:
    if not isinstance(given, str | Dataset):
        raise GaoptError("Pass a bundled set's name, or a table together with its labels y.")
    return load_dataset(given) if isinstance(given, str) else given
