"""Leave-one-out on diminutive, beside TiMBL's own."""

from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from experiments.results import markdown
from experiments.timing import median_seconds, timbl_test, write_rows
from gaopt import Dataset, load_dataset
from gaopt.extend import Candidate, make_task

REPEATS = 5
SETTINGS = {
    "the defaults": {},
    "k = 5": {"k": 5},
    "MVDM": {"metric": "mvdm"},
    "MVDM, k = 11, inverse distance": {"metric": "mvdm", "k": 11, "voting": "inverse_distance"},
}


def beside_timbl(folder: Path) -> str:
    data = load_dataset("diminutive")
    task, rows = make_task(data, folds="loo"), []
    task.objective.warm_up()
    write_rows(folder / "all", data)
    for name, params in SETTINGS.items():
        candidate = Candidate(task.default.features, params)
        options = task.fit([candidate])[-1].timbl_options()
        ours = median_seconds(partial(_predict, data, candidate), REPEATS)
        peer = median(
            timbl_test(folder, "all", "leave_one_out", options).seconds for _ in range(REPEATS)
        )
        theirs = [line.split()[-1] for line in (folder / "timbl.out").read_text().splitlines()]
        differing = np.count_nonzero(_predict(data, candidate) != theirs)
        rows.append((name, f"{ours:.3f}", f"{peer:.2f}", f"{peer / ours:.1f}×", str(differing)))
    header = ("setting", "gaopt (s)", "timbl (s)", "ratio", f"of {len(data):,} predictions differ")
    return markdown(header, rows)


def _predict(data: Dataset, candidate: Candidate) -> np.ndarray:
    """With a fresh task, so that encoding and statistics count too."""
    predictions = np.empty(len(data), object)
    make_task(data, folds="loo").cross_validate(candidate, predictions=predictions)
    return predictions
