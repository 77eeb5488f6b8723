"""`compare`, the Python face of `gaopt compare`."""

import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.report.comparison_summary import comparison_text
from gaopt.report.progress import ComparisonProgress, Meter
from gaopt.runs.panel_records import Agreement, Fronts
from gaopt.runs.records import ComparisonResult, DatasetFindings, Pair, SystemSummary
from gaopt.studies.comparison.design import Design
from gaopt.studies.comparison.nested import ComparisonStudy
from gaopt.studies.doubts import unsaid
from gaopt.studies.inputs import from_python


@dataclass(frozen=True, repr=False)
class Compared:
    """`result` holds what `gaopt compare --json` prints. Printing this shows its tables."""

    result: ComparisonResult

    @property
    def methods(self) -> dict[str, SystemSummary]:
        """Each method's scores and work, by name."""
        return dict(self.result["methods"])

    @property
    def pairs(self) -> list[Pair]:
        """The tested differences between methods."""
        return list(self.result["pairs"])

    @property
    def verdict(self) -> str:
        """The findings, in a paragraph."""
        return " ".join(self.result["verdict"])

    def stability(self, dataset: str | None = None) -> dict[str, Agreement]:
        """For each method that selects features: its `index`, and the features `agreed` on."""
        return dict(self._findings(dataset).get("stability", {}))

    def pareto(self, dataset: str | None = None) -> Fronts:
        """The tested `panels` of each size or cost, the `best` score, and its `smallest_tie`."""
        if fronts := self._findings(dataset).get("pareto"):
            return fronts
        raise GaoptError("This comparison has no fronts: run a new one with pareto=True.")

    def _findings(self, dataset: str | None) -> DatasetFindings:
        datasets = self.result["datasets"]
        if dataset is None and len(datasets) == 1:
            (dataset,) = datasets
        if dataset is None or dataset not in datasets:
            raise GaoptError(f"Name one of the comparison's data sets: {', '.join(datasets)}.")
        return datasets[dataset]

    def __repr__(self) -> str:
        return comparison_text(self.result)


def compare(
    data: Any,
    y: Any = None,
    *,
    learner: Any = None,
    methods: Sequence[str] | None = None,
    outer_folds: int | None = None,
    seeds: int | Sequence[int] = 1,
    significance: str | None = None,
    groups: Any = None,
    out: str | PathLike[str] | None = None,
    verbose: bool = False,
    **options: Any,
) -> Compared:
    """Compare search methods, and learners, on rows that no search saw.

    `data` is a bundled set's name, a file, a data frame with the column `target`, a `Dataset`, a
    list of such, a table with its labels `y`, or the units of another `task`. Files and frames
    take the options of `read_dataset`, and `task` is settled as in `evolve`.
    `learner` is a name, an estimator or a list of either; by default, `timbl`. With `out`, the
    comparison resumes, and `load_run(out)` draws its figures. `options` are `task`, `folds`,
    `split`, `fixed` (`--set`) and those of `GeneticSearchCV` that describe the space, the score,
    the limits and the GA. With `pareto`, each method's best panel of every size or cost is tested.
    """
    if outer_folds and options.get("test") is not None:
        raise GaoptError("Give either test or outer_folds, not both.")
    datasets, checked = from_python(data, y, groups, {**options, "learner": learner})
    design = Design(methods, outer_folds, seeds, significance)  # type: ignore[arg-type]
    folder = Path(out) if out else None
    study = ComparisonStudy(datasets, checked, design, folder)
    with (
        study.claim(folder) if folder else nullcontext() as journal,
        Meter(silent=not verbose) as meter,
    ):
        for warning in study.warnings:
            warnings.warn(warning, stacklevel=2)
        progress = ComparisonProgress(meter, study)
        if journal is None:
            result, notes = study.run(None, progress), list[str]()
        else:
            done = study.conclude(journal, progress)
            result, notes = done.result, list(done.notes)
    for warning in [*unsaid(result.get("warnings", []), study.warnings, datasets), *notes]:
        warnings.warn(warning, stacklevel=2)
    return Compared(result)
