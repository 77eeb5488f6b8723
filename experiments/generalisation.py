"""Does the GA generalise better than its rivals? python -m experiments.generalisation

Every search gets as many fits as forward selection used in the same outer fold.
"""

from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from joblib import Parallel, delayed

from experiments import peers
from experiments.results import RESULTS, SENSE_SETS, WORK, markdown, publish, remembered, write_csv
from gaopt import evolve, load_dataset
from gaopt.extend import choose_members, make_folds, make_task

SETS = (*SENSE_SETS, "diminutive")
OUTER_FOLDS = dict.fromkeys(SENSE_SETS, 5) | {"diminutive": 3}
SEEDS, INNER_FOLDS, VOTERS, RESAMPLES = range(3), 5, 15, 10_000
PEERS = {"Optuna TPE": peers.optuna_tpe, "sklearn-genetic-opt": peers.genetic_opt}
OURS = {"forward selection": "forward", "GA": "ga", "random search": "random"}
PAGE = RESULTS / "searches.md"


def run_fold(name: str, seed: int, fold: int) -> dict[str, Any]:
    data = load_dataset(name)
    train, test = make_folds(data, OUTER_FOLDS[name], "stratified", seed)[fold]
    seen, options = data.take(train), {"folds": INNER_FOLDS, "seed": seed}
    results, budget = {}, None

    def record(search: float, fits: int, single: Any, vote: Any) -> dict[str, Any]:
        right = [test[m.predict(data.X[test]) == data.y[test]].tolist() for m in (single, vote)]
        return {"search": search, "fits": fits, "single": right[0], "vote": right[1]}

    for title, method in OURS.items():
        with TemporaryDirectory() as out:
            search = partial(evolve, seen, method=method, holdout=0, out=out, report=False, jobs=1)
            run = search(budget=budget, **options)
            result, single = run.result, run.model  # The next call overwrites both, with no fits.
            vote = search(budget=budget, vote=VOTERS, **options).model
        results[title] = record(result["search_score"], result["fits"], single, vote)
        budget = results["forward selection"]["fits"]
    task = make_task(seen, **options)
    for title, peer in PEERS.items():
        fits = peer(peers.Objective(task, budget), seed)
        best, members = max(fits, key=lambda fit: fit.rank), choose_members(fits, VOTERS)
        results[title] = record(best.score, len(fits), task.fit(members[:1]), task.fit(members))
    return results


class Scores:
    """One set's scores. All methods share the resampled rows, so their differences are paired."""

    def __init__(self, name: str, folds: list[dict[str, Any]]) -> None:
        self._folds, self._rows = folds, len(load_dataset(name))
        rng = np.random.default_rng(SETS.index(name))
        self._weights = rng.multinomial(self._rows, [1 / self._rows] * self._rows, RESAMPLES)

    def mean(self, title: str, key: str) -> float:
        return float(np.mean([fold[title][key] for fold in self._folds]))

    def test(self, title: str, model: str) -> np.ndarray:
        """The test score, followed by its bootstrap replicates."""
        rows = np.concatenate([fold[title][model] for fold in self._folds]).astype(int)
        right = np.bincount(rows, minlength=self._rows) / len(SEEDS)
        return np.append(right.mean(), self._weights @ right / self._rows)


def score_and_ends(scores: np.ndarray, sign: str = "") -> list[str]:
    figures = scores[0], *np.percentile(scores[1:], [2.5, 97.5])
    return [f"{100 * figure:{sign}.1f}" for figure in figures]


def with_interval(scores: np.ndarray, sign: str = "") -> str:
    return "{} ({} to {})".format(*score_and_ends(scores, sign))


def write_tables(scores: dict[str, Scores]) -> None:
    titles = [*OURS, *PEERS]

    def senses(title: str, model: str) -> np.ndarray:
        return np.mean([scores[name].test(title, model) for name in SENSE_SETS], axis=0)

    forward = senses("forward selection", "single")
    rows = [
        (
            title,
            f"{np.mean([scores[name].mean(title, 'fits') for name in SENSE_SETS]):.0f}",
            f"{100 * np.mean([scores[name].mean(title, 'search') for name in SENSE_SETS]):.2f}",
            with_interval(senses(title, "single")),
            with_interval(senses(title, "single") - forward, "+"),
            with_interval(senses(title, "vote") - forward, "+"),
        )
        for title in titles
    ]
    gaps = (f"{model} against forward selection" for model in ("winner", "vote"))
    header = ["method", "fits", "search score", "test score", *gaps]
    publish(PAGE, "means", markdown(header, rows))
    rows = [
        (
            name,
            title,
            f"{100 * scores[name].mean(title, 'search'):.1f}",
            *score_and_ends(scores[name].test(title, "single")),
            *score_and_ends(scores[name].test(title, "vote")),
        )
        for name in SETS
        for title in titles
    ]
    figures = ("test accuracy (%)", "low end of 95% interval", "high end of 95% interval")
    header = ["set", "method", "winner: search accuracy (%)"]
    header += [f"{model}: {each}" for model in ("winner", f"vote of {VOTERS}") for each in figures]
    write_csv(RESULTS / "searches-tuners.csv", header, rows)


@click.command()
@click.option("--jobs", default=-1)
def main(jobs: int) -> None:
    cells = [(name, seed, i) for name in SETS for seed in SEEDS for i in range(OUTER_FOLDS[name])]
    folds = Parallel(jobs)(
        delayed(remembered)(
            WORK / "generalisation" / ("{}-{}-{}.json".format(*cell)), partial(run_fold, *cell)
        )
        for cell in cells
    )
    by_set = {name: [f for f, c in zip(folds, cells, strict=True) if c[0] == name] for name in SETS}
    write_tables({name: Scores(name, own) for name, own in by_set.items()})


if __name__ == "__main__":
    main()
