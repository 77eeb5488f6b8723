"""Count the predictions on which the memory-based learner and the `timbl` binary differ.

Run from the project's root: python -m experiments.agreement
The exit status is 1 if any diminutive row differs, or more than 1 in 10,000 generated rows.
"""

import argparse
import sys
from itertools import product

import numpy as np

from learners import MemoryBasedClassifier
from tests import oracle

GENERATED_SHAPES = [(400, 200, 30), (110, 50, 12), (250, 150, 4)]  # Training, test, classes.
TOLERATED_SHARE = 1e-4


def paper_grid():
    train, test = oracle.diminutive_split()
    names = ["metric", "weighting", "voting", "k"]
    for values in product(oracle.METRICS[:2], oracle.WEIGHTINGS, oracle.VOTINGS, oracle.K_VALUES):
        yield train, test, list(range(train.shape[1] - 1)), dict(zip(names, values, strict=True))


def generated(seeds, paper_grid):
    for seed in seeds:
        train, test = oracle.tied_split(seed, *GENERATED_SHAPES[seed % len(GENERATED_SHAPES)])
        yield train, test, *oracle.random_setting(seed, train.shape[1] - 1, paper_grid)


def compare(title, cases, n_sampled):
    """Print the disagreements over `cases`, and return their share of the predictions."""
    rng = np.random.default_rng(0)
    n_settings = n_rows = n_different = 0
    for train, test, features, params in cases:
        model = MemoryBasedClassifier(**params).fit(train[:, features], train[:, -1])
        options = model.timbl_options(features, train.shape[1] - 1)
        if "-d IL" in options:  # Each of these rows costs a process.
            test = test[rng.permutation(len(test))[:n_sampled]]
        different = model.predict(test[:, features]) != oracle.run_timbl(train, test, options)
        if different.any():
            print(f"  case {n_settings}: {different.sum()} differ with {options}", file=sys.stderr)
        n_settings += 1
        n_rows += len(test)
        n_different += int(different.sum())
    print(f"{title}: {n_different} of {n_rows:,} differ ({n_settings} settings)", flush=True)
    return n_different / max(n_rows, 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--settings", type=int, default=1000, help="for each generated part")
    parser.add_argument("--sampled", type=int, default=5, help="rows per inverse-linear setting")
    parser.add_argument("--skip-diminutive", action="store_true", help="leave out the slow part")
    args = parser.parse_args()
    if not oracle.HAS_TIMBL:
        parser.error("timbl is not on PATH; on Debian, run: apt-get install timbl")

    n = args.settings
    shares = [
        compare("generated, the paper's settings", generated(range(n), True), args.sampled),
        compare("generated, all options", generated(range(n, 2 * n), False), args.sampled),
    ]
    agrees = max(shares) <= TOLERATED_SHARE
    if not args.skip_diminutive:
        agrees &= compare("diminutive, the paper's grid", paper_grid(), args.sampled) == 0
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
