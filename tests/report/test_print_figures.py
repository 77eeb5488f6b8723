"""Figures for a paper: whole curves, true legends, and the size and words that were asked for."""

from pathlib import Path

import joblib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from sklearn.datasets import load_iris

from gaopt import GeneticSearchCV, load_run
from gaopt.errors import GaoptError
from gaopt.report.canvas import render
from gaopt.report.figures import charts_of
from gaopt.runs.journal import Journal
from tests.paths import STORED_RUNS
from tests.report.test_figures import killed_run, line

SMALL = "--data rows.txt --learner tree --folds 2 --jobs 1"


def evolved(folder, bests, **identity):
    """A run with one fit in each generation."""
    killed_run(folder, [({}, score) for score in bests], **identity)
    journal = Journal(folder / "journal.jsonl")
    for step, best in enumerate(bests, 1):
        scores = {"best": best, "mean": best - 0.5 / step**4, "std": 0.001, "best_features": 1}
        journal.add_step({"step": step, "fits": step, **scores, "feature_share": [1.0, 0.0]})
    return load_run(folder)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_search_seeds_share_a_mean_and_a_band_beside_a_greedy_method(tmp_path):
    one = evolved(tmp_path / "one", [0.5, 0.75, 1.0], seed=0, search_seed=1)
    two = evolved(tmp_path / "two", [0.25, 0.5], seed=0, search_seed=2)
    greedy = evolved(tmp_path / "greedy", [0.25, 0.625], seed=0, method="forward")
    ax = one.plot(beside=[two, greedy.folder])
    assert legend(ax) == ["ga (2 search seeds): 2 to 3 fits", "forward: 2 fits"]
    assert ax.lines[0].get_xydata().tolist() == [[1, 37.5], [2, 62.5], [3, 75]]
    corners = {tuple(point) for point in ax.collections[0].get_paths()[0].vertices}
    assert corners == {(1, 25), (1, 50), (2, 50), (2, 75), (3, 50), (3, 100)}
    assert set(ax.lines[1].get_ydata()) == {62.5}


@pytest.mark.parametrize("kind", ["fitness", "fits"])
@pytest.mark.parametrize("seed", range(4))
def test_no_curve_leaves_the_canvas(tmp_path, kind, seed):
    rng = np.random.default_rng(seed)
    bests = [0.1, *np.sort(0.9 + rng.random(20) / 10**seed / 10)]
    ax = evolved(tmp_path / "run", bests).plot(kind)
    low, high = ax.get_ylim()
    assert all(low < y < high for curve in ax.lines for y in curve.get_ydata())
    assert ("stretched" in ax.get_ylabel()) == (ax.get_yscale() != "linear")
    assert sum(low <= tick <= high for tick in set(ax.get_yticks())) >= 4


def test_runs_that_differ_are_named_by_that_and_look_unlike_in_grey(gaopt, table):
    flags = ["", "--search-seed 1", "--folds 3", "--budget 5", "--selection random", "--force 1"]
    for number, flag in enumerate(flags):
        assert gaopt(f"evolve {SMALL} --budget 4 {flag} --out {number}").code == 0
    ax = load_run("0").plot("fits", beside=list("12345"))
    assert legend(ax) == [
        "ga, folds 2, tournament 2, budget 4 (2 search seeds)",
        "ga, folds 3, tournament 2, budget 4",
        "ga, folds 2, tournament 2, budget 5",
        "ga, folds 2, selection random, budget 4",
        "ga, folds 2, force 1, tournament 2, budget 4",
    ]
    assert len({curve.get_marker() for curve in ax.lines}) == 5


def test_other_data_under_one_name_is_not_pooled(tmp_path):
    one, two = (evolved(tmp_path / name, [0.5], seed=0, data=name) for name in "ab")
    assert legend(one.plot("fits", beside=[two])) == ["ga, data 1", "ga, data 2"]


def test_plot_takes_a_size_a_resolution_and_labels(gaopt, tmp_path):
    run = evolved(tmp_path / "one", [0.5, 0.75])
    evolved(tmp_path / "two", [0.5], method="forward")
    assert gaopt("plot one two --kind fitness --size 3.3x2.5 --dpi 100 --out a.png").code == 0
    words = {"title": "$T", "xlabel": "X", "ylabel": "Y", "labels": ["_GA", "greedy"]}
    ax = run.plot(beside="two", size=(3.3, 2.5), dpi=100, **words)
    ax.figure.savefig("b.png")
    assert imread("a.png").shape[:2] == imread("b.png").shape[:2] == (250, 330)
    assert (ax.get_title(), ax.get_xlabel(), ax.get_ylabel()) == (r"\$T", "X", "Y")
    assert legend(ax) == [" _GA", "greedy"] and not Path("one/fitness.png").exists()
    for flags, word in {
        "--size wide": "inches",
        "--size 3x2x1": "size",
        "--size nan": "size",
        "--dpi 0": "dpi",
        "--size 50 --dpi 2000": "pixels",
        "--size 1x1": "larger",
        "--label GA": "has 2",
        "--xlabel X": "--kind",
        "--kind front": "fitness, fits, seconds",
    }.items():
        assert gaopt(f"plot one two {flags}").refused(word), flags
    with pytest.raises(GaoptError, match="new figure"):
        run.plot(ax=Figure().add_subplot(), size=3)


def test_long_words_stay_within_a_column(tmp_path):
    run = evolved(tmp_path / "run", [0.5, 0.75], names=["long_" * 20, "b"], population=7)
    words = {"title": "A title that is far too long for one line of a journal's column"}
    for ax in (
        run.plot("features", size=3.3, dpi=100),
        run.plot("fits", size=3.3, dpi=100, labels=["a b " * 30], **words),
        run.plot("fitness", size=3.3, dpi=100, title=""),
    ):
        render(ax.figure, ["png"])
        for part in filter(None, (ax.title, ax.get_legend(), *ax.get_yticklabels())):
            box = part.get_window_extent()
            assert box.x0 >= 0 and box.x1 <= ax.figure.bbox.width
            assert box.y1 <= ax.figure.bbox.height or not box.width
        assert ax.get_position().width > 0.25


def test_a_search_estimator_draws_what_its_folder_does(tmp_path):
    X, y = load_iris(return_X_y=True, as_frame=True)
    options = {"pareto": True, "population": 4, "generations": 3, "cv": 2, "n_jobs": 1}
    search = GeneticSearchCV("timbl", out=tmp_path, **options).fit(X, y)
    run = load_run(tmp_path)
    kinds = [chart.kind for chart in charts_of(run)]
    assert {"front", "hypervolume", "diversity", "features", "parameters"} <= set(kinds)
    for kind in kinds:
        ours, theirs = search.plot(kind), run.plot(kind)
        assert ours.get_xlabel() == theirs.get_xlabel()
        if kind in ("fitness", "front", "hypervolume", "diversity"):
            assert np.allclose(ours.lines[0].get_xydata(), theirs.lines[0].get_xydata())
    drawn = search.plot("diversity").lines[0].get_ydata()
    assert list(drawn) == [step["diversity"] for step in search.history_]
    weights = search.best_estimator_[-1].feature_weights_
    assert [bar.get_width() for bar in search.plot("weights").patches] == sorted(weights)[::-1]
    ax = Figure().add_subplot()
    assert search.plot(ax) is search.plot(ax=ax) is ax and line(ax, "best so far")
    with pytest.raises(GaoptError, match="needs test rows"):
        search.plot("residuals")


@pytest.mark.filterwarnings("ignore")
def test_a_pickled_search_of_an_earlier_release_still_plots():
    pickles = STORED_RUNS / "1.1" / "pickles"
    assert line(joblib.load(pickles / "genetic-dates-text-timbl.joblib").plot(), "best so far")
