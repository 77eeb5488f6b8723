"""What holds for every task, with its default learner and score."""

import pickle
from dataclasses import replace
from random import Random

import cloudpickle
import numpy as np
import pytest

from gaopt import GaoptError
from gaopt.datasets.folds import SPLITS
from gaopt.extend import make_task
from gaopt.space.candidate import FitState, Team
from gaopt.tasks.stored_model import FinalModel, open_model
from tests.interfaces.samples import ALL_TASKS, name_of, sample


@pytest.fixture(params=ALL_TASKS, ids=name_of)
def make(request):
    name = request.param.name

    def build(data=None, **options):
        return make_task(data or sample(name), **{"task": name, "folds": 4} | options)

    return build


@pytest.fixture
def task(make):
    return make()


@pytest.fixture
def unseen(make, task):
    return make(sample(task.setup.task, 20, seed=1)).data


@pytest.fixture
def candidate(task):
    space = task.space()
    return space.decode(*space.sample(Random(1)))


@pytest.mark.parametrize("split", [split for split in SPLITS if split != "time"])
def test_folds_partition_the_units(make, split):
    task = make(split=split)
    units = list(range(len(task.data)))
    assert len(task.folds) == 4
    assert sorted(unit for _, test in task.folds for unit in test) == units
    assert all(sorted([*train, *test]) == units for train, test in task.folds)


def test_folds_by_time_train_on_all_earlier_units(make):
    task = make(split="time")
    assert len(task.folds) == 4
    assert all([*train, *test] == list(range(test[-1] + 1)) for train, test in task.folds)
    assert task.cross_validate(task.default).usable


def test_folds_keep_groups_together(make, task):
    groups = np.arange(len(task.data)) // 5
    for train, test in make(replace(task.data, groups=groups)).folds:
        assert not set(groups[train]) & set(groups[test])


def test_cross_validation_equals_a_loop_over_fit_and_test(make, task, candidate):
    trials, expected = [], {}
    for train, test in task.folds:
        part = make(task.data.take(train))
        trials.append(part.test(part.fit([candidate]), task.data.take(test)))
        expected |= zip(test, trials[-1].predictions, strict=True)
    predictions = np.empty(len(task.data), dtype=object)
    fit = task.cross_validate(candidate, predictions=predictions)
    pooled = task.metric.value(sum(trial.tallies.sum(axis=0) for trial in trials))
    assert fit.fold_scores == pytest.approx([trial.score for trial in trials])
    assert fit.score == pytest.approx(pooled)
    assert dict(enumerate(predictions)) == expected


def test_each_unit_has_the_tally_that_it_would_get_alone(task, candidate, unseen):
    model = task.fit([candidate])
    trial = task.test(model, unseen)
    alone = [task.test(model, unseen.take(np.array([i]))) for i in range(len(unseen))]
    tallies = np.vstack([one.tallies.toarray() for one in alone])
    assert tallies.shape[0] == len(unseen)
    assert trial.tallies.toarray() == pytest.approx(tallies)
    assert trial.score == pytest.approx(task.metric.value(tallies.sum(axis=0)))
    low, high = trial.interval(seed=0)
    assert low <= trial.score <= high and low < high


def test_a_candidates_features_decide_what_the_model_sees(task):
    count = len(task.feature_names)
    singles = [replace(task.default, features=(feature,)) for feature in range(count)]
    assert len({task.cross_validate(single).score for single in singles}) > 1


def test_a_saved_model_predicts_alike(task, candidate, unseen, tmp_path):
    trained = task.fit([candidate])
    FinalModel(task, Team([candidate]), trained).save(tmp_path)
    loaded, expected = open_model(tmp_path), task.predict(trained, unseen)
    loaded.predict(unseen)
    for model in (loaded, pickle.loads(pickle.dumps(loaded))):
        predicted = model.predict(unseen)
        if task.setup.task == "regress":  # A head may add up in another order.
            assert predicted == pytest.approx(expected, rel=1e-9)
        else:
            assert model.show(unseen, predicted) == task.show(unseen, expected)


def test_it_travels_to_a_worker_even_after_use(task, candidate):
    fit = task.cross_validate(candidate)
    assert fit.usable and pickle.loads(cloudpickle.dumps(task)).cross_validate(candidate) == fit


def test_a_failure_is_a_result_in_a_search_and_an_error_in_the_final_fit(task):
    broken = replace(task.default, features=(len(task.feature_names),))
    fit = task.cross_validate(broken)
    assert fit.state is FitState.FAILED and fit.error
    with pytest.raises(GaoptError, match="The learner failed"):
        task.fit([broken])


def test_its_identity_follows_the_data(make, task):
    count = len(task.data)
    others = (
        sample(task.setup.task, count, seed=1),
        task.data.take(np.arange(count - 1)),
        task.data.take(np.arange(count)[::-1]),
    )
    assert make().identity() == task.identity()
    assert all(make(other).identity() != task.identity() for other in others)
