"""The steady-state GA, and searches side by side."""

import json
import os
import signal
import threading
from itertools import count
from pathlib import Path

import pytest
from joblib import parallel_config

from gaopt import Bit, GeneticSearchCV, Ordered, compare
from gaopt.search.evaluator import Evaluator
from gaopt.search.jobs import Job, Outcome
from gaopt.search.loop import run_search
from gaopt.search.methods import GA
from gaopt.search.options import FitOptions, Limits
from gaopt.search.workers import pool as workers
from gaopt.search.workers.lanes import Lanes, wait_until
from gaopt.search.workers.pool import Workers
from gaopt.space.candidate import Fit
from gaopt.space.features import feature_space
from gaopt.space.space import Space
from tests.tables import as_dataset, symbolic_rows
from tests.troublemakers import Troublemaker

LINE = "evolve --data rows.txt --learner tree --folds 3 --population 6 --lag 4 --json --jobs 1"
DATA = as_dataset(symbolic_rows(60, seed=0))


class OddFeatures:
    """Odd features help. `before` sees each candidate, in the thread that scores it."""

    def __init__(self, before=lambda candidate: None):
        self.before, self.leaders = before, []

    def run(self, job):
        self.before(candidate := job.candidate)
        self.leaders.append(job.leader)
        score = sum(1.0 if feature % 2 else -1.0 for feature in candidate.features)
        return Outcome(Fit(candidate, score, (score, score), (score,)))

    def is_compiled(self, candidate):
        return False


def new_strategy(n_features=20, **options):
    space = Space(feature_space(n_features, (), (), None), {"on": Bit(), "n": Ordered([1, 2])})
    return GA.strategy(space, GA.options(population=10, **options), 0)


def searched(objective, limits, fitting=None, n_features=20, **options):
    strategy, fitting = new_strategy(n_features, **options), fitting or FitOptions(jobs=1)
    evaluator = Evaluator(strategy.space, Workers(objective, fitting), fitting)
    with parallel_config("threading"):
        return run_search(strategy, evaluator, limits, n_features)


def lines_of(journal):
    records = [json.loads(line) for line in Path(journal).read_text().splitlines()]
    return [record["fit"] | {"elapsed": 0} if "fit" in record else record for record in records]


@pytest.mark.parametrize(("lag", "jobs"), [(1, 1), (4, 1), (4, 3), (25, 8)])
def test_candidate_n_is_bred_from_the_fits_up_to_n_minus_lag(lag, jobs):
    strategy, expected = new_strategy(lag=lag), []
    for n in range(300):
        if n >= lag:
            strategy.tell([OddFeatures().run(Job(expected[n - lag])).fit])
        expected += strategy.ask()
    search = searched(OddFeatures(), Limits(budget=300), FitOptions(jobs=jobs), lag=lag)
    assert [fit.candidate for fit in search.fits] == expected
    assert len(set(expected)) == 300 and search.best.score >= 9


def test_there_is_no_barrier():
    """Each fit ends only once the next has begun, which no split into batches would survive."""
    order = [fit.candidate for fit in searched(OddFeatures(), Limits(budget=40), lag=2).fits]
    begun = {candidate: threading.Event() for candidate in order}

    def wait_for_next(candidate):
        begun[candidate].set()
        assert begun[order[min(order.index(candidate) + 1, 39)]].wait(5)

    search = searched(OddFeatures(wait_for_next), Limits(budget=40), FitOptions(jobs=2), lag=2)
    assert len(search.fits) == 40


def test_a_race_is_as_wide_as_the_lag_and_against_the_leader_of_that_time():
    together = threading.Barrier(24, timeout=5)
    fitting = FitOptions(jobs=24, race=True)
    searched(OddFeatures(lambda _: together.wait()), Limits(budget=72), fitting, lag=24)
    objective = OddFeatures()
    fits = searched(objective, Limits(budget=72), FitOptions(jobs=1, race=True), lag=24).fits
    best = [max(fit.score for fit in fits[: n + 1]) for n in range(48)]
    assert objective.leaders == [()] * 24 + [(score, score) for score in best]


@pytest.mark.parametrize(
    ("limits", "stopped", "fits"),
    [
        (Limits(generations=3), "generations", [10, 20, 30]),
        (Limits(budget=25), "budget", [10, 20, 25]),
        (Limits(time=0), "time", [1]),
    ],
)
def test_a_generation_is_a_population_of_fits_and_none_is_wasted(limits, stopped, fits):
    objective = OddFeatures()
    search = searched(objective, limits, lag=16)
    assert (search.stopped, [step["fits"] for step in search.history]) == (stopped, fits)
    assert len(objective.leaders) == fits[-1]


@pytest.mark.parametrize(("lag", "blind"), [(10, 0), (25, 2)])
def test_stagnation_counts_the_generations_that_were_bred_after_a_gain(lag, blind):
    search = searched(OddFeatures(), Limits(stagnation=3), lag=lag)
    assert search.stopped == "stagnation"
    assert len(search.history) == search.fits.index(search.best) // 10 + 1 + blind + 3


def test_a_space_smaller_than_the_lag_is_used_up():
    search = searched(OddFeatures(), Limits(budget=99), n_features=2, lag=50)
    assert (search.stopped, len(search.fits), search.history[-1]["fits"]) == ("finished", 12, 12)


@pytest.mark.parametrize("more", ["--race", "--pareto", "--ensemble 3"])
def test_a_killed_or_a_longer_run_resumes_on_the_same_path(gaopt, table, more):
    whole = gaopt(f"{LINE} {more} --budget 20 --out whole").json
    gaopt(f"{LINE} {more} --budget 12 --out parts")
    journal = Path("parts/journal.jsonl")
    journal.write_text("\n".join(journal.read_text().splitlines()[:11])[:-9])
    parts = gaopt(f"{LINE} {more} --budget 20 --out parts").json
    assert lines_of("parts/journal.jsonl") == lines_of("whole/journal.jsonl")
    assert all(parts[key] == whole[key] for key in ("front", "ensemble", "test_score"))
    assert gaopt(f"{LINE} {more} --out parts --lag 5").refused("differ: lag")


def test_a_fit_that_hangs_or_kills_its_process_fails_alone():
    space = {"trouble": ["none", "hang", "kill"]}
    options = {"search": "params", "cv": 2, "n_jobs": 2, "fit_timeout": 2, "lag": 3}
    search = GeneticSearchCV(Troublemaker(), space, **options).fit(DATA.X, DATA.y)
    assert search.best_params_ == {"trouble": "none"}
    assert len(search.cv_results_["params"]) == 3


def compared(out, jobs, **limits):
    design = {"methods": ["random", "majority", "ga"], "outer_folds": 2, "folds": 2}
    with parallel_config("threading"):
        result = compare(DATA, learner=["tree", "knn"], out=out, jobs=jobs, **design, **limits)
    return result.pairs, {path.name: lines_of(path) for path in (out / "searches").iterdir()}


@pytest.mark.parametrize("limits", [{"budget": 4}, {"generations": 2, "population": 2, "lag": 3}])
def test_searches_side_by_side_resume_and_equal_those_in_turn(tmp_path, monkeypatch, limits):
    in_turn = compared(tmp_path / "a", 1, **limits)
    monkeypatch.setattr(workers, "WORKERS_PER_LANE", 1)
    fit, calls = workers._fit, count()

    def interrupting(parcel, request):
        if next(calls) == 15:
            os.kill(os.getpid(), signal.SIGINT)
        return fit(parcel, request)

    monkeypatch.setattr(workers, "_fit", interrupting)
    with pytest.raises(KeyboardInterrupt):
        compared(tmp_path / "b", 3, **limits)
    assert compared(tmp_path / "b", 3, **limits) == in_turn


def test_folds_and_methods_run_at_once(tmp_path, monkeypatch):
    """Each of the four searches has one fit, which waits for the other three."""
    monkeypatch.setattr(workers, "WORKERS_PER_LANE", 1)
    fit, together = workers._fit, threading.Barrier(4, timeout=20)
    monkeypatch.setattr(workers, "_fit", lambda *sent: (together.wait(), fit(*sent))[1])
    with parallel_config("threading"):
        compare(DATA, learner="tree", methods=["ga", "random"], outer_folds=2, budget=1, jobs=4)


@pytest.mark.parametrize("trouble", [KeyboardInterrupt, ZeroDivisionError])
def test_ctrl_c_or_an_error_stops_every_lane(trouble):
    never, begun = threading.Event(), []

    def job():
        begun.append(1)
        if len(begun) == 3:  # So the first two have stood aside.
            os.kill(os.getpid(), signal.SIGINT) if trouble is KeyboardInterrupt else 1 / 0
        wait_until(never.wait)

    with pytest.raises(trouble):
        Lanes(3, 3).run([job] * 6)
    assert len(begun) == 3
