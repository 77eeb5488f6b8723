"""Figures drawn from journals whose every score is known."""

import pytest
from matplotlib.figure import Figure

from gaopt import load_run
from gaopt.errors import GaoptError
from gaopt.report.canvas import method_style, render
from gaopt.report.figures import overlay
from gaopt.report.look import Look
from gaopt.runs.journal import Header, Journal
from gaopt.search.methods import offered_methods
from gaopt.space.candidate import Candidate, Fit, FitState


def killed_run(folder, trials, names=("a", "b"), shares=None, **identity):
    """`trials` are pairs of parameters and a score, which is None for a failed fit."""
    folder.mkdir()
    identity = {"method": "ga", "learner": "tree", "scoring": "accuracy", **identity}
    about = {"dataset": "toy", "feature_names": names, "free": {}}
    journal = Journal.open(folder / "journal.jsonl", Header(identity, about))
    for second, (params, score) in enumerate(trials, 1):
        failed = {"state": FitState.FAILED, "error": "failed"}
        outcome = failed if score is None else {"score": score, "scores": (score,)}
        journal.add_fit(Fit(Candidate((0,), params), elapsed=second, **outcome))
    if shares:
        scores = {"best": 0.5, "best_features": 1, "mean": 0.5, "std": 0}
        journal.add_step({"step": 1, "fits": len(trials), **scores, "feature_share": shares})
    return load_run(folder)


def row_names(ax):
    return [text.get_text() for text in ax.get_yticklabels()]


def line(ax, name):
    return next(line for line in ax.lines if line.get_label() == name)


def test_the_best_score_never_falls_and_skips_failed_fits(tmp_path):
    run = killed_run(tmp_path / "run", [({}, score) for score in (None, 0.5, 0.75, None, 0.25)])
    fits, best = line(run.plot(), "ga").get_data()
    assert (fits[0], fits[-1]) == (2, 5)
    assert best.tolist() == [50 if spent < 3 else 75 for spent in fits]


def test_only_parameters_that_vary_are_shown_and_those_of_one_feature_last(tmp_path):
    trials = [
        ({"fixed": 1, "metric[3]": "x", "tree.max_depth": 10}, 0.25),
        ({"fixed": 1, "metric[3]": "y", "tree.max_depth": 2}, 0.5),
        ({"fixed": 1, "metric[3]": "y", "tree.max_depth": None}, 0.5),
        ({"fixed": 1, "metric[3]": "y"}, 1.0),
        ({"fixed": 2, "metric[3]": "z"}, None),
    ]
    ax = killed_run(tmp_path / "run", trials).plot("parameters")
    assert list(zip(row_names(ax), line(ax, "best").get_xdata(), strict=True)) == [
        ("tree.max_depth = 2", 50),
        ("tree.max_depth = 10", 25),
        ("tree.max_depth = None", 50),
        ("metric[3] = y", 100),
        ("metric[3] = x", 25),
    ]


def test_real_values_are_shown_in_ranges(tmp_path):
    trials = [({"C": step / 4}, step / 32) for step in range(20)]
    ax = killed_run(tmp_path / "run", trials).plot("parameters")
    assert row_names(ax) == [f"C = {low} to {low}.75" for low in range(5)]
    assert line(ax, "best").get_xdata().tolist() == [100 * n / 32 for n in (3, 7, 11, 15, 19)]


def test_thousands_of_features_with_long_names_still_fit(tmp_path):
    names = [f"{'long_' * 40}{number}" for number in range(2000)]
    trials = [({f"metric[{n}]": value for n in range(2000)}, 0.5) for value in "xy"]
    run = killed_run(tmp_path / "run", trials, names, shares=[0.0] * 1999 + [1.0])
    ax = run.plot("features")
    render(ax.figure, ["svg"])
    assert len(row_names(ax)) == 30 and row_names(ax)[-1].endswith("1999 (2000)")
    assert "30 of 2,000" in ax.get_title() and ax.get_position().width > 0.4
    assert "8 of 2000" in run.plot("parameters").get_title()


def test_where_most_features_are_kept_the_others_are_shown(tmp_path):
    names = [f"s0.word+s0.upos+b0.word+b{number}.upos" for number in range(100)]
    run = killed_run(tmp_path / "run", [({}, 0.5)], names, shares=[1.0] * 99 + [0.25])
    ax = run.plot("features")
    assert row_names(ax)[-1] == f"{names[-1]} (100)" and "least used" in ax.get_title()


def test_composed_templates_are_compared_by_their_number(tmp_path):
    trials = [({f"join{n}": f"s{n}.word+b{m}.upos" for n in range(1, 25)}, 0.5) for m in range(30)]
    trials += [({"join7": "s0.word+b0.word"}, 0.75), ({}, 0.25)]
    ax = killed_run(tmp_path / "run", trials).plot("parameters")
    assert row_names(ax) == [f"composed templates = {count}" for count in (0, 1, 24)]
    assert line(ax, "best").get_xdata().tolist() == [25, 75, 50]


def test_plot_draws_on_the_callers_axes_and_lists_its_kinds(tmp_path):
    run = killed_run(tmp_path / "run", [({}, 0.5)], shares=[1.0, 0.25])
    ax = Figure(figsize=(5, 5)).add_subplot()
    assert run.plot("features", ax) is ax and ax.figure.get_figheight() == 5
    assert ax.images[0].get_array().tolist() == [[100], [25]]
    with pytest.raises(GaoptError, match="kinds: fitness, features"):
        run.plot("pie")


def test_an_overlay_pools_seeds_and_keeps_other_runs_apart(tmp_path):
    runs = [
        killed_run(tmp_path / "one", [({}, 0.5)], seed=0),
        killed_run(tmp_path / "two", [({}, 0.25), ({}, 1.0)], seed=1),
        killed_run(tmp_path / "big", [({}, 0.25)], seed=0, population=99),
    ]
    ax = overlay(runs, Look()).axes[0]
    pooled, other = line(ax, "ga (2 seeds)"), line(ax, "ga, population 99")
    assert pooled.get_ydata()[[0, -1]].tolist() == [37.5, 75] and len(ax.collections) == 1
    assert pooled.get_color() != other.get_color() and pooled.get_marker() != other.get_marker()
    with pytest.raises(GaoptError, match="accuracy, f1_macro"):
        overlay([runs[0], killed_run(tmp_path / "f", [({}, 0.5)], scoring="f1_macro")], Look())


def test_a_run_without_a_usable_fit_says_so(tmp_path):
    with pytest.raises(GaoptError, match="usable fit"):
        killed_run(tmp_path / "run", [({}, None)]).plot()


@pytest.mark.parametrize("aspect", ["color", "linestyle", "marker"])
def test_no_two_methods_look_alike(aspect):
    methods = offered_methods()  # A variant is stored, and so drawn, as the method it stands for.
    assert len({method_style(method)[aspect] for method in methods}) == len(methods)
