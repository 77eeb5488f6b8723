from itertools import product
from pathlib import Path

import pytest
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_val_predict

from gaopt import GaoptError, MemoryBasedClassifier
from gaopt.search.methods import METHODS, offered_methods
from gaopt.search.options import Limits
from gaopt.studies.options import RunOptions
from gaopt.studies.searcher import Searcher
from tests.tables import as_dataset, symbolic_rows

PAPER = "baseline --dataset diminutive --split interleaved --holdout 0 --json"
GRID = {"metric": ["overlap", "mvdm"], "k": [1, 3]}


def test_grid_search_reaches_the_papers_score_on_diminutive(gaopt):
    result = gaopt(f"{PAPER} --method grid").json
    assert (result["search_score"], result["evaluations"]) == (3863 / 3949, 400)


def test_forward_selection_reaches_the_score_that_timbl_confirms_on_diminutive(gaopt):
    result = gaopt(f"{PAPER} --method forward").json
    assert (result["search_score"], result["features"]) == (3864 / 3949, [7, 10, 11, 12])


def naive_greedy(data, folds, forward, grid):
    def score(columns):
        models = (
            MemoryBasedClassifier(**dict(zip(grid, values, strict=True)))
            for values in product(*grid.values())
        )
        X = data.X[:, sorted(columns)]
        return max(
            accuracy_score(data.y, cross_val_predict(m, X, data.y, cv=folds)) for m in models
        )

    everything = set(range(data.X.shape[1]))
    chosen, best = (set(), -1) if forward else (everything, score(everything))
    while steps := [chosen ^ {c} for c in sorted(everything - chosen if forward else chosen)]:
        step = max(steps, key=lambda columns: score(columns) if columns else -1)
        if not step or score(step) < best or (forward and score(step) == best):
            break
        chosen, best = step, score(step)
    return tuple(sorted(chosen)), best


@pytest.mark.parametrize("method", ["forward", "backward", "forward-untuned", "backward-untuned"])
@pytest.mark.parametrize("seed", range(2))
def test_greedy_search_equals_a_naive_one(method, seed):
    data = as_dataset(symbolic_rows(60, seed, features=4, noise=0.4))
    searcher = Searcher(data, RunOptions(space=GRID, folds=3))
    best = searcher.search(METHODS[method], Limits()).best
    grid = GRID if METHODS[method].tunes else {}
    expected = naive_greedy(data, searcher.task.folds, method.startswith("forward"), grid)
    assert (best.candidate.features, best.score) == expected


@pytest.mark.parametrize("method", [name for name in offered_methods() if name != "ga"])
def test_every_baseline_resumes_to_the_same_result(gaopt, table, method):
    line = f"baseline --data rows.txt --method {method} --folds 3 --budget 70 --jobs 1 --out run"
    unbroken = gaopt(f"{line} --json").json
    journal = Path("run/journal.jsonl")
    header, _, rest = journal.read_text().partition("\n")
    journal.write_text(f"{header}\n{rest[: len(rest) // 2]}")
    resumed = gaopt(f"{line} --json").json
    assert resumed | {"seconds": 0} == unbroken | {"seconds": 0}


def test_random_search_ends_when_the_space_is_used_up():
    searcher = Searcher(
        as_dataset(symbolic_rows(30, 0, features=2)), RunOptions(space=GRID, folds=2)
    )
    search = searcher.search(METHODS["random"], Limits(budget=100))
    assert (search.stopped, len(search.fits), search.evaluations) == ("finished", 6, 12)


def test_exhaustive_search_tries_every_subset_or_refuses():
    searcher = Searcher(
        as_dataset(symbolic_rows(30, 0, features=3)), RunOptions(space=GRID, folds=2)
    )
    assert searcher.search(METHODS["exhaustive"], Limits()).evaluations == 7 * 4
    with pytest.raises(GaoptError, match="All subsets of 20 features"):
        Searcher(as_dataset(symbolic_rows(30, 0, features=20)), RunOptions()).search(
            METHODS["exhaustive"], Limits()
        )
