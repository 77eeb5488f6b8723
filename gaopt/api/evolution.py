"""`evolve`, the Python face of `gaopt evolve` and `gaopt baseline`."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

from gaopt.api.run import Run
from gaopt.errors import GaoptError
from gaopt.report.library import import_matplotlib
from gaopt.report.progress import Meter, SearchProgress
from gaopt.search.endings import Ending
from gaopt.search.methods import GA, find_method
from gaopt.studies.doubts import unsaid
from gaopt.studies.inputs import from_python
from gaopt.studies.options import HoldOut
from gaopt.studies.tuning import TuningStudy


def evolve(
    data: Any,
    *,
    method: str = GA.name,
    holdout: float | None = None,
    out: str | PathLike[str] | None = None,
    report: bool = True,
    verbose: bool = False,
    **options: Any,
) -> Run:
    """Set test units aside, search on the rest, test the winner, and return the stored run.

    `data` is a bundled set's name, a file, a data frame with the column `target`, a `Dataset`, or
    the units of another `task`, such as sentences. `options` are the command's, `dev` and `test`
    among them, with `fixed` for `--set`. Without a `task`, a regression score, a regressor or a
    continuous target means regression. The same call resumes. Without `report`, nothing is drawn.
    """
    if holdout and options.get("test") is not None:
        raise GaoptError("Give either test or holdout, not both.")
    (one, *more), checked = from_python(data, None, options.pop("groups", None), options)
    if more:
        raise GaoptError("evolve takes one data set. compare takes several.")
    study = TuningStudy(one, checked, find_method(method), HoldOut(holdout))
    with study.claim(Path(out) if out else None) as journal:
        with Meter(silent=not verbose) as meter:
            progress = SearchProgress(meter, study.limits, study.method, study.setup.scoring_name)
            result, folder, notes = study.run(journal, [progress])
        later = unsaid(result.get("warnings", []), study.warnings, [one])
        for warning in [*study.warnings, *later, *notes]:
            warnings.warn(warning, stacklevel=2)
        if report:
            import_matplotlib()
            from gaopt.report import publish

            if publish.needs_report(folder):
                publish.try_report(folder)
    if result["stopped"] == Ending.INTERRUPTED:
        raise KeyboardInterrupt  # The folder keeps the best so far.
    return Run(folder)
