"""Small data: the GA and forward selection, each with and without an ensemble."""

from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np

from experiments.results import SENSE_SETS, markdown
from gaopt import evolve, load_dataset
from gaopt.extend import make_folds

OUTER_FOLDS, INNER_FOLDS, MEMBERS, RESAMPLES = 5, 5, 25, 10_000
METHODS = {"forward selection": "forward", "GA": "ga"}


def cells(stage: str) -> list[tuple]:
    sets = SENSE_SETS if stage == "report" else ()
    return [(name, fold) for name in sets for fold in range(OUTER_FOLDS)]


def run(name: str, fold: int, seed: int) -> dict[str, list[int]]:
    """The test rows that each model gets right. The GA has as many fits as forward selection."""
    data = load_dataset(name)
    train, test = make_folds(data, OUTER_FOLDS, "stratified", seed)[fold]
    rows, right, budget = replace(data.take(train), split="stratified"), {}, None
    for title, method in METHODS.items():
        with TemporaryDirectory() as out:
            for suffix, size in ("", 1), (", ensemble", MEMBERS):
                options = {"folds": INNER_FOLDS, "seed": seed, "budget": budget, "ensemble": size}
                found = evolve(rows, method=method, holdout=0, out=out, report=False, **options)
                right[title + suffix] = test[found.predict(data.X[test]) == data.y[test]].tolist()
            budget = found.result["fits"]
    return right


def table(results: dict[tuple, dict]) -> str:
    """All models share the resampled rows, so their differences are paired."""
    titles, rng, scores = list(next(iter(results.values()))), np.random.default_rng(0), []
    for name in SENSE_SETS:
        size, own = len(load_dataset(name)), [r for cell, r in results.items() if cell[0] == name]
        counts = [np.bincount([i for r in own for i in r[t]], minlength=size) for t in titles]
        right = np.array(counts) * OUTER_FOLDS / len(own)
        weights = np.vstack([np.ones(size), rng.multinomial(size, [1 / size] * size, RESAMPLES)])
        scores.append(100 * right @ weights.T / size)
    means, rows = np.mean(scores, axis=0), []
    for index, title in enumerate(titles):
        gain = means[index] - means[0]
        low, high = np.percentile(gain[1:], [2.5, 97.5])
        each = (f"{own[index, 0]:.1f}" for own in (*scores, means))
        rows.append((title, *each, f"{gain[0]:+.2f} ({low:+.2f} to {high:+.2f})" if index else ""))
    words = (name.removeprefix("wsd-") for name in SENSE_SETS)
    return markdown(("model", *words, "mean", "against forward selection"), rows)
