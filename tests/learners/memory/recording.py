"""The cases whose `timbl` predictions are kept in timbl_predictions.json.gz.

To record them again, run from the project's root: python -m tests.learners.memory.recording
"""

import gzip
import json
from functools import cache
from pathlib import Path

from learners import MemoryBasedClassifier
from tests import oracle

RECORDING = Path(__file__).with_name("timbl_predictions.json.gz")
CASES = [f"diminutive-{seed}" for seed in range(30)] + [f"tied-{seed}" for seed in range(200)]
ROWS_FOR_INVERSE_LINEAR = 25

_diminutive_split = cache(oracle.diminutive_split)


def run_case(name):
    """Return a case's training rows, test rows, `timbl` options and our predictions."""
    kind, number = name.split("-")
    seed = int(number)
    if kind == "diminutive":
        train, test = _diminutive_split()
    else:
        train, test = oracle.tied_split(seed, *[(300, 100, 30), (110, 50, 5)][seed % 2])
    n_columns = train.shape[1] - 1
    features, params = oracle.random_setting(seed, n_columns, paper_grid=seed % 3 == 0)
    model = MemoryBasedClassifier(**params).fit(train[:, features], train[:, -1])
    options = model.timbl_options(features, n_columns)
    if "-d IL" in options:
        test = test[:ROWS_FOR_INVERSE_LINEAR]
    return train, test, options, model.predict(test[:, features]).tolist()


@cache
def recorded():
    """Return, by case, the options that `timbl` got and its space-separated predictions."""
    return json.loads(gzip.decompress(RECORDING.read_bytes()))


def record():
    outputs = {}
    for name in CASES:
        train, test, options, _ = run_case(name)
        outputs[name] = [options, " ".join(oracle.run_timbl(train, test, options))]
    RECORDING.write_bytes(gzip.compress(json.dumps(outputs, indent=0).encode(), mtime=0))


if __name__ == "__main__":
    record()
