import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.model_selection import ShuffleSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from gaopt import GeneticSearchCV, GreedySearchCV, compare, load_run
from gaopt.extend import Candidate, Fit, make_task
from gaopt.models.heads.estimators import scores_of
from gaopt.runs.probabilities import ProbabilityStore
from gaopt.search.finish import blending
from gaopt.search.finish.library import Library, Truth
from gaopt.search.jobs import Answers, Job
from tests.tables import as_dataset, symbolic_rows
from tests.troublemakers import Troublemaker

LINE = "evolve --data rows.txt --folds 3 --budget 14 --ensemble 5 --json"
NOISY = as_dataset(symbolic_rows(90, seed=0, noise=0.4))


def test_a_blend_takes_members_that_err_differently_and_leaves_out_the_hopeless():
    rng = np.random.default_rng(0)
    truth = np.eye(2, dtype=np.float32)[rng.integers(0, 2, 400)]
    noise = rng.normal(0, 0.3, (400, 1)).astype(np.float32) * [1, -1]
    library = [truth + noise, truth + noise, 1 - truth, truth - noise]
    assert blending.choose_blend(library, truth, 10) == {0: 6, 3: 4}  # The twins weigh on the aim.


@pytest.mark.parametrize("learner", ["timbl", "ripper", "tree"])
def test_the_answers_are_out_of_fold_probabilities(learner):
    task, candidate = make_task(NOISY, learner=learner, folds=3), Candidate((0, 1, 4))
    model, order = task.decoder.build(candidate), np.concatenate([t for _, t in task.folds])
    wanted = cross_val_predict(model, NOISY.X, NOISY.y, cv=task.folds, method="predict_proba")
    answers = task.objective.run(Job(candidate, wants_answers=True)).answers
    assert answers.rows.tolist() == order.tolist()
    assert answers.probabilities == pytest.approx(wanted[order], abs=1e-6)
    truth = task.objective.truth().answers.probabilities
    assert (truth.argmax(axis=1) == np.searchsorted(list("XYZ"), NOISY.y[order])).all()


@pytest.mark.parametrize("learner", ["timbl", "tree --set min_samples_leaf=1", "timbl,knn"])
def test_the_stored_model_is_the_weighted_mean_of_the_listed_members(gaopt, table, learner):
    result = gaopt(f"{LINE} --jobs 1 --out run --learner {learner}").json
    members, run = result["ensemble"], load_run("run")
    assert 1 < len(members) <= 5 and sum(m["weight"] for m in members) == pytest.approx(1)
    task = make_task(as_dataset(symbolic_rows(120, seed=0)), learner=learner.split()[0])
    each = [task.fit([Candidate.from_json(member)]).predict_proba(NOISY.X) for member in members]
    wanted = np.average(each, axis=0, weights=[member["weight"] for member in members])
    assert run.predict_proba(NOISY.X) == pytest.approx(wanted)
    plain = gaopt(f"{LINE} --jobs 1 --learner {learner} --ensemble 1").json
    assert (result["params"], result["single_score"]) == (plain["params"], plain["test_score"])


@pytest.mark.parametrize("learner", ["timbl", "tree"])
def test_the_blend_is_the_same_after_a_kill_with_two_jobs_or_added_later(gaopt, table, learner):
    line = f"{LINE} --learner {learner} --out"
    wanted = gaopt(f"{line} run --jobs 1").json["ensemble"]
    journal = Path("run/journal.jsonl")
    journal.write_text(journal.read_text()[: journal.stat().st_size // 2])
    for path in sorted(Path("run").glob("probabilities-2/*"))[:2]:
        path.write_bytes(b"damaged")
    gaopt(f"{line} later --jobs 1 --ensemble 1")
    for rest in ("run --jobs 1", "two --jobs 2", "later --jobs 1"):
        assert gaopt(f"{line} {rest}").json["ensemble"] == wanted


def test_it_repeats_no_fit_of_the_search_even_on_resuming(tmp_path):
    def fits(**options):
        Troublemaker.fits = 0
        (tmp_path / "result.json").unlink(missing_ok=True)  # Or it would only be read.
        shared = {"methods": "ga", "budget": 9, "folds": 2, "outer_folds": 2, "out": tmp_path}
        compare(*load_iris(return_X_y=True), learner=Troublemaker(), **shared, **options)
        return Troublemaker.fits

    assert 2 * 9 * 2 < fits(ensemble=3) <= 2 * (9 * 2 + 3)
    assert fits(ensemble=3) <= 2 * 3
    shutil.rmtree(tmp_path / "searches" / "probabilities-2")
    assert fits(ensemble=3) > 2 * 9 * 2


def test_the_library_stays_within_its_bytes_and_keeps_the_best(tmp_path, monkeypatch):
    truth = np.zeros((100, 2), dtype=np.float32)
    monkeypatch.setattr("gaopt.search.finish.shelf.MOST_BYTES", 10 * truth.nbytes)
    rows, store = np.arange(100), ProbabilityStore(tmp_path / "journal")
    held = Library(Truth(Answers(rows, truth)), NoWorkers(), store)
    for place, score in enumerate(np.random.default_rng(0).permutation(200).tolist(), 1):
        held.add(Fit(Candidate((score,)), score), place, Answers(rows, truth + 199 - score), True)
    assert len(list(tmp_path.glob("*/*.npy"))) == 10
    assert held.blend(size=3).members == [Candidate((199,))]


def test_answers_are_unweighted_and_the_blend_counts_each_row_by_its_weight():
    weights = 1.0 + 8 * (np.arange(90) % 2)
    task = make_task(replace(NOISY, weights=weights), learner="tree", folds=3)
    answers = task.objective.run(Job(task.default, wants_answers=True)).answers
    assert answers.probabilities.sum(axis=1) == pytest.approx(1)
    truth = task.objective.truth()
    for heavy in (0, 1):  # One candidate is right on the even rows, and the other on the odd.
        held = Library(replace(truth, weights=np.roll(weights, 1 - heavy)), NoWorkers())
        for right in (0, 1):
            own = truth.answers.probabilities * (answers.rows % 2 == right)[:, np.newaxis]
            held.add(Fit(Candidate((right,)), 0.5), right, Answers(answers.rows, own), True)
        assert held.blend(size=1).members == [Candidate((heavy,))]


def test_a_blend_that_can_afford_only_weak_candidates_gives_way_to_the_best_single_one():
    truth = np.random.default_rng(0).normal(size=(100, 1)).astype(np.float32)
    rows, strong, weak = np.arange(100), Candidate((0,)), Candidate((1,))
    held = Library(Truth(Answers(rows, truth)), NoWorkers())
    held.add(Fit(strong, 0.84), 1, Answers(rows, 0.6 * truth), True)
    held.add(Fit(weak, 0.0), 2, Answers(rows, 0 * truth), True)
    team = held.blend(10, cost=lambda fit: 5 if fit.candidate == strong else 0.01, allowance=0.1)
    assert (team.members, team.weights) == ([strong], [1.0])


class NoWorkers:
    def run(self, jobs):
        assert not jobs
        return []


@pytest.mark.parametrize(
    "options",
    [
        "--learner svm",
        "--learner logistic --scoring roc_auc_ovr --race",
        "--genes sampling,bagging --pareto --population 5",
        "--groups 6 --folds 2 --scoring f1_macro",
    ],
)
def test_it_works_beside_other_options(gaopt, table, options):
    result = gaopt(f"{LINE} --jobs 1 --out run {options}").json
    assert result["ensemble"] and result["test_score"] > result["majority_score"] + 0.1
    assert len(gaopt("predict run rows.txt").out.split()) == 120


def test_the_summary_and_the_page_list_the_members(gaopt, reports, table):
    out = gaopt("baseline --method grid --data rows.txt --folds 2 --ensemble 4 --out run").out
    members = load_run("run").result["ensemble"]
    assert "best single candidate" in out and f"a blend of {len(members)} candidates" in out
    assert len(Path("run/tables/ensemble.csv").read_text().splitlines()) == 1 + len(members)
    assert "algorithm=" not in Path("run/tables/ensemble.csv").read_text()  # All have the same.
    assert "for the best single candidate, " in Path("run/report.html").read_text()
    assert json.loads(Path("run/model.json").read_text())["version"] == 3


def test_a_vote_and_an_ensemble_exclude_each_other(gaopt, table):
    assert gaopt(f"{LINE} --vote 3").refused("vote or an ensemble")


@pytest.mark.parametrize("kind", [GeneticSearchCV, GreedySearchCV])
def test_regressors_blend_on_folds_that_overlap(kind):
    X, y = load_diabetes(return_X_y=True)
    options = {"cv": ShuffleSplit(3, test_size=0.3, random_state=0), "random_state": 0}
    tree = DecisionTreeRegressor(max_depth=5)
    single, blend = (
        kind(tree, {}, budget=40, ensemble=size, **options).fit(X[:250], y[:250]) for size in (1, 9)
    )
    assert blend.best_params_ == single.best_params_ and len(blend.best_estimator_.weights) > 1
    assert blend.score(X[250:], y[250:]) > single.score(X[250:], y[250:])


@pytest.mark.parametrize("classes", [3, 4])
def test_margins_between_pairs_of_classes_are_not_taken_for_the_classes(classes):
    y = np.arange(40) % classes
    model = make_pipeline(SVC(decision_function_shape="ovo")).fit(X := np.eye(classes)[y], y)
    assert scores_of(model, X, model.classes_).argmax(axis=1).tolist() == y.tolist()


def test_one_member_is_not_called_a_blend(gaopt, table):
    out = gaopt("baseline --method default --data rows.txt --learner tree --ensemble 3").out
    assert "tree alone" in out


@pytest.mark.parametrize("junk", ["not numbers", "a file for the folder"])
def test_junk_among_the_probabilities_only_costs_fits(gaopt, table, monkeypatch, junk):
    monkeypatch.setattr(Library, "most_candidates", 5)
    line, store = f"{LINE} --learner tree --jobs 1 --out", Path("run/probabilities-2")
    wanted = gaopt(f"{line} whole").json["ensemble"]
    gaopt(f"{line} run --budget 10")
    for path in store.iterdir():
        np.save(path, np.load(path) * np.nan)
    if junk == "a file for the folder":
        shutil.rmtree(store)
        store.touch()
    assert gaopt(f"{line} run").json["ensemble"] == wanted


def test_a_function_for_refit_and_an_ensemble_exclude_each_other():
    with pytest.raises(ValueError, match="needs ensemble=1"):
        GeneticSearchCV("tree", ensemble=3, refit=lambda results: 0).fit(NOISY.X, NOISY.y)
