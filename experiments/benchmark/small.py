"""Diminutive: single candidates and the grid beside TiMBL, RIPPER beside JRip, and two jobs."""

from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import median

from experiments.jrip import N_FOLDS, interleaved_accuracy, jrip_cross_validation
from experiments.results import markdown
from experiments.timing import gaopt, median_seconds, timbl_cross_validation, write_folds
from gaopt import evolve, load_dataset
from gaopt.extend import Candidate, make_task

SAMPLE = 100
JOB_PAIRS = 7  # On shared cores, single ratios differ by a quarter.


def beside_originals(folder: Path) -> str:
    data, split = load_dataset("diminutive"), "interleaved"
    task, rng = make_task(data, split=split), Random(0)
    space, n_features = task.space(), len(task.feature_names)
    task.objective.warm_up()
    write_folds(folder, [data.take(test) for _, test in task.folds])

    def timbl_seconds(candidate: Candidate) -> float:
        options = task.fit([candidate])[-1].timbl_options(candidate.features, n_features)
        return timbl_cross_validation(folder, options).seconds

    def score_all() -> None:
        fresh = make_task(data, split=split)  # Encoding and fold statistics count too.
        for candidate in candidates:
            fresh.cross_validate(candidate)

    candidates = [space.decode(*space.sample(rng)) for _ in range(SAMPLE)]
    times = {
        "100 random candidates": (median_seconds(score_all), sum(map(timbl_seconds, candidates)))
    }
    fits = list(space.grid([True] * n_features))
    grid = [fit.updated(variant) for fit, variant in product(fits, space.variants(fits[0]))]
    search = partial(evolve, data, method="grid", split=split, holdout=0, report=False, jobs=1)
    times["the 400-setting grid"] = (
        median(search(out=folder / f"grid{repeat}").result["seconds"] for repeat in range(3)),
        sum(map(timbl_seconds, rng.sample(grid, SAMPLE))) * len(grid) / SAMPLE,
    )
    interleaved_accuracy(data)  # Loads RIPPER's kernels.
    jrip = median(jrip_cross_validation(data, folder).seconds for _ in range(3))
    times["RIPPER, beside JRip"] = (
        median_seconds(lambda: interleaved_accuracy(data)),
        jrip * N_FOLDS / (N_FOLDS + 1),
    )
    rows = [
        (name, f"{ours:.2f}", f"{peer:.1f}", f"{peer / ours:.0f}×")
        for name, (ours, peer) in times.items()
    ]
    return markdown(("work", "gaopt (s)", "peer (s)", "ratio"), rows)


def two_jobs(folder: Path) -> str:
    searches = {
        "the default `evolve`": "",
        "`--learner tree --budget 180`": "--learner tree --budget 180",
    }
    rows = []
    for number, (name, options) in enumerate(searches.items()):
        runs: dict[int, list] = {1: [], 2: []}
        for repeat, jobs in product(range(JOB_PAIRS), runs):
            line = (
                f"evolve --dataset diminutive {options} --jobs {jobs} --out {number}{repeat}{jobs}"
            )
            runs[jobs].append(gaopt(folder, *line.split()))
        alone, shared = ([result["seconds"] for _, result in own] for own in runs.values())
        ratios = [one / two for one, two in zip(alone, shared, strict=True)]
        ratio = f"{median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"
        whole = " and ".join(f"{median(c.seconds for c, _ in own):.1f}" for own in runs.values())
        peak = max(cost.megabytes for cost, _ in runs[2])
        seconds = (f"{median(own):.1f}" for own in (alone, shared))
        rows.append((name, *seconds, ratio, whole, f"{peak:.0f}"))
    header = ("search", "1 job (s)", "2 jobs (s)", "ratio", "whole command (s)", "peak MB")
    return markdown(header, rows)
