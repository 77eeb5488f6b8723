"""gaopt beside its peers, in one run: python -m experiments.benchmark"""

import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from random import Random

from experiments.timing import measure, timbl_cross_validation, write_folds
from gaopt import load_dataset
from gaopt.plan import Plan
from gaopt.settings import Settings
from gaopt.space.candidate import Candidate


def main() -> None:
    data = load_dataset("diminutive")
    settings = Settings(split="interleaved", jobs=1)
    plan = Plan(data, settings)
    space, rng = plan.space("ga"), Random(0)
    plan.cross_validate(plan.default)  # Loads the compiled code.

    def timbl_seconds(candidate: Candidate) -> float:
        learner = plan.decoder.build(candidate).fit(data.X, data.y)[-1]
        options = learner.timbl_options(candidate.features, plan.n_features)
        return timbl_cross_validation(folder, options).seconds

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_folds(folder, [data.take(test) for _, test in plan.folds])
        candidates = [space.decode(*space.sample(rng)) for _ in range(100)]
        theirs = sum(map(timbl_seconds, candidates))
        started = time.perf_counter()
        fresh = Plan(data, settings)
        for candidate in candidates:
            fresh.cross_validate(candidate)
        ours = time.perf_counter() - started
        print(f"100 random candidates: {ours:.2f} s, timbl {theirs:.1f} s, {theirs / ours:.1f}x")
        cost = measure([sys.executable, "-m", "gaopt", "evolve", "--dataset", "diminutive"], folder)
        print(f"default evolve: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", flush=True)

        fits = list(space.grid([True] * plan.n_features))
        started = time.perf_counter()
        fresh = Plan(data, settings)
        for candidate in fits:
            fresh.problem.fit(candidate, space.variants(candidate))
        ours = time.perf_counter() - started
        grid = product(fits, space.variants(fits[0]))
        theirs = sum(timbl_seconds(fit.updated(variant)) for fit, variant in grid)
        print(f"the grid: {ours:.2f} s, timbl {theirs:.1f} s, {theirs / ours:.0f}x")


if __name__ == "__main__":
    main()
