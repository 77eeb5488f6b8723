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
# Each with its pairs of runs. On shared cores, single ratios differ by a quarter.
JOB_SEARCHES = {"": 7, "--learner tree --budget 180": 3, "--learner auto": 3}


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
    """`auto` spends a fixed time, so its ratio is that of the fits that it makes."""
    rows = []
    for number, (options, pairs) in enumerate(JOB_SEARCHES.items()):
        runs: dict[int, list[float]] = {1: [], 2: []}
        for repeat, jobs in product(range(pairs), runs):
            line = f"evolve --dataset diminutive {options} --jobs {jobs}"
            _, result = gaopt(folder, *line.split(), "--out", f"{number}-{repeat}-{jobs}")
            runs[jobs].append(result["fits"] / result.get("total_seconds", result["seconds"]))
        ratios = [two / one for one, two in zip(*runs.values(), strict=True)]
        ratio = f"{median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"
        rates = (f"{median(own):.1f}" for own in runs.values())
        rows.append((f"`{options}`" if options else "the default", str(pairs), *rates, ratio))
    return markdown(("search", "pairs of runs", "1 job", "2 jobs", "ratio"), rows)
