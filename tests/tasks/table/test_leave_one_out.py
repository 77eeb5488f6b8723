"""`--folds loo` equals training without the row, wherever folds are taken."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, LeaveOneOut

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, MemoryBasedClassifier, evolve
from gaopt.extend import Candidate, make_task
from gaopt.search.jobs import Job
from tests.tables import as_dataset, symbolic_rows, write_rows

ROWS = symbolic_rows(30, seed=0, noise=0.3)
LOO = "--data rows.txt --folds loo"


@pytest.fixture
def rows(tmp_path):
    write_rows(tmp_path / "rows.txt", ROWS)


@pytest.mark.parametrize(
    ("options", "fields", "params"),
    [
        ({}, {}, {"metric": "mvdm", "k": 3}),
        ({"scoring": "f1_macro"}, {}, {}),
        ({"scoring": "neg_log_loss"}, {}, {"k": 2}),
        ({}, {"groups": np.arange(30) % 7}, {}),
        ({}, {}, {"keep": 2}),
        ({"learner": "ripper"}, {}, {}),
        ({"learner": "tree"}, {"weights": 1.0 + np.arange(30) % 3}, {}),
    ],
)
def test_it_equals_as_many_folds_as_rows_or_groups(options, fields, params):
    data, count = as_dataset(ROWS, **fields), len(set(fields.get("groups", range(30))))
    candidate, found = Candidate((0, 1, 2, 4), params), []
    for folds in ("loo", count):
        task = make_task(data, folds=folds, split="interleaved", **options)
        predictions = np.empty(30, object)
        outcome = task.objective.run(Job(candidate, wants_answers=True), predictions)
        probabilities = outcome.answers.probabilities.tolist()
        found.append((round(outcome.fit.score, 12), predictions.tolist(), probabilities))
    assert found[0] == found[1]


def test_the_memory_based_learner_takes_one_pass(monkeypatch):
    task = make_task(as_dataset(ROWS), folds="loo")
    monkeypatch.setattr("learners.memory.fold.MemoryFold", None)
    assert len(task.cross_validate(task.default).fold_scores) == 1


@pytest.mark.parametrize("cv", ["loo", LeaveOneOut()])
def test_an_estimator_scores_each_row_as_scikit_learn_does(cv):
    data, learner = as_dataset(ROWS), MemoryBasedClassifier(k=2)
    ours = GreedySearchCV(learner, {}, cv=cv, search="params").fit(data.X, data.y)
    theirs = GridSearchCV(learner, {}, cv=LeaveOneOut()).fit(data.X, data.y)
    for key in (f"split{row}_test_score" for row in range(30)):
        assert ours.cv_results_[key][0] == theirs.cv_results_[key][0]


def test_an_estimator_leaves_out_whole_groups():
    data, search = as_dataset(ROWS), GeneticSearchCV("timbl", cv="loo", budget=2)
    assert search.fit(data.X, data.y, groups=np.arange(30) % 4).n_splits_ == 4


@pytest.mark.usefixtures("rows")
def test_a_run_resumes_from_its_config_and_not_with_other_folds(gaopt):
    line = f"evolve {LOO} --ensemble 3 --population 6 --json"
    whole = gaopt(line, "--out", "whole", "--generations", 3).json
    gaopt(line, "--out", "part", "--generations", 1)
    assert 'folds = "loo"' in Path("part/config.toml").read_text()
    resumed = gaopt("evolve --config part/config.toml --out part --generations 3 --json").json
    for key in ("search_score", "features", "ensemble", "fits"):
        assert resumed[key] == whole[key]
    assert whole["folds"] == whole["search_rows"] == 24
    assert gaopt(line.replace("loo", "5"), "--out", "part").refused("folds")


@pytest.mark.usefixtures("rows")
def test_a_comparison_takes_it_for_its_inner_folds(gaopt):
    line = f"compare {LOO} --methods default,random --budget 3 --outer-folds 2 --json"
    assert gaopt(line).json["folds"] == "loo"


@pytest.mark.usefixtures("rows")
@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"evolve {LOO} --race", "--race"),
        (f"evolve {LOO} --dev rows.txt", "--dev"),
        (f"evaluate {LOO} --split time", "future"),
        (f"evaluate {LOO} --scoring roc_auc_ovr", "single row"),
        (f"evaluate {LOO}p", "nor loo"),
    ],
)
def test_it_is_refused_where_it_makes_no_sense(gaopt, line, words):
    assert gaopt(line).refused(words)


def test_python_refuses_another_word_and_a_single_group():
    with pytest.raises(GaoptError, match="number or loo"):
        evolve(as_dataset(ROWS), folds="all")
    with pytest.raises(GaoptError, match="more than one group"):
        _ = make_task(as_dataset(ROWS, groups=np.zeros(30)), folds="loo").folds
