"""Every claim in every learner's record is true."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier, is_regressor

from gaopt import Dataset, GaoptError
from gaopt.extend import Candidate, make_task, register
from gaopt.registry import resolve
from gaopt.tasks.entrants import find_entrants, recognise
from gaopt.tasks.table.space.pipeline_genes import gene_set
from tests.interfaces.samples import ALL_LEARNERS, ALL_TASKS, name_of, sample

pytestmark = pytest.mark.filterwarnings("ignore")
TABLE_LEARNERS = [learner for learner in ALL_LEARNERS if "classify" in learner.estimators]
PAIRS = [(learner, task) for learner in ALL_LEARNERS for task in learner.estimators]
RUNNABLE = [(learner, task) for learner, task in PAIRS if task in map(name_of, ALL_TASKS)]


def those(claim=lambda learner: True):
    return pytest.mark.parametrize("learner", list(filter(claim, TABLE_LEARNERS)), ids=name_of)


def numbers(seed):
    X = np.random.default_rng(seed).integers(0, 9, (60, 3)).astype(float)
    return Dataset(X, (X.sum(axis=1) > 12).astype(int), ("a", "b", "c"))


def entrant_of(learner, task):
    (entrant,) = find_entrants(learner.name, task)
    return entrant


def quickened(learner, task="classify"):
    """Three trees show as much as a hundred."""
    params = entrant_of(learner, task).estimator.get_params()
    return {name: 3 for name in ("n_estimators", "max_iter") if params.get(name) == 100}


@pytest.mark.parametrize(("learner", "task"), PAIRS, ids=name_of)
def test_it_builds_and_its_genes_are_parameters(learner, task):
    entrant, learner = entrant_of(learner, task), learner.by_task.get(task, learner)
    params = clone(entrant.estimator).get_params()
    added = [name for genes in learner.gene_sets.values() for name in genes]
    assert {*entrant.learner.genes, *added, *learner.per_feature.values()} <= params.keys()
    assert learner.arguments.items() <= params.items()
    assert {*learner.free, *learner.only_for} <= learner.genes.keys()
    assert set(learner.only_for.values()) <= learner.estimators.keys()
    if check := {"classify": is_classifier, "regress": is_regressor}.get(task):
        assert check(entrant.estimator)


@pytest.mark.parametrize(("learner", "task"), PAIRS, ids=name_of)
def test_an_instance_is_recognised_but_a_namesake_is_not(learner, task):
    entrant = entrant_of(learner, task)
    found = recognise(entrant.estimator)
    assert (found.name, list(found.genes)) == (learner.name, list(entrant.learner.genes))
    kind = type(entrant.estimator)
    assert not recognise(type(kind.__name__, (kind,), {})()).genes


@pytest.mark.parametrize(("learner", "task"), RUNNABLE, ids=name_of)
def test_every_value_of_every_gene_fits(learner, task):
    built = make_task(sample(task), task=task, learner=learner.name)
    space = built.space()
    for name, gene in space.genes.items():
        parents = {parent: values[0] for parent, values in gene.when.items()}
        for value in gene.grid():
            params = space.start | parents | {name: value} | quickened(learner, task)
            model = built.fit([built.default.updated(params)])
            assert len(built.predict(model, built.data)) == len(built.data)


@pytest.mark.parametrize(("learner", "task"), RUNNABLE, ids=name_of)
def test_the_runs_seed_decides_its_fits(learner, task):
    built = make_task(sample(task), task=task, learner=learner.name, folds=2)
    candidate = built.default.updated(quickened(learner, task))
    first = built.cross_validate(candidate)
    assert first.usable and built.cross_validate(candidate) == first


@those()
def test_takes_sparse(learner):
    data = replace(numbers(0), X=sparse.csr_array(numbers(0).X))
    if learner.takes_sparse:
        task = make_task(data, learner=learner.name, folds=2)
        assert task.cross_validate(task.default.updated(quickened(learner))).error is None
    else:
        with pytest.raises(GaoptError, match="no sparse matrix"):
            make_task(data, learner=learner.name)


@those(lambda learner: learner.feels_scale)
def test_feels_scale(learner):
    """A weight multiplies a column after it is encoded."""
    task = make_task(numbers(0), learner=learner.name)
    plain = task.default.updated(quickened(learner))
    models = (task.fit([one]) for one in (plain, plain.updated({"weight[1]": 1 / 64})))
    before, after = (task.predict(model, numbers(1)).tolist() for model in models)
    assert before != after


@those(lambda learner: learner.per_feature)
def test_per_feature_genes_reach_their_parameter(learner):
    task = make_task(sample("classify"), learner=learner.name)
    for kind, parameter in learner.per_feature.items():
        value = gene_set(f"feature-{kind}s", task.data.numeric, True)[f"{kind}[3]"].grid()[-1]
        model = task.fit([Candidate((0, 2), {f"{kind}[3]": value})])
        assert list(model[-1].get_params()[parameter]) == [task.genes[kind].neutral, value]


@those(lambda learner: learner.fast_path or learner.free)
def test_the_fast_path_equals_the_plain_fit_for_every_free_setting(learner):
    assert callable(resolve(learner.fast_path))
    genes = [*learner.gene_sets, *(f"feature-{kind}s" for kind in learner.per_feature)]
    for added in ([], genes):
        task = make_task(sample("classify"), learner=learner.name, folds=2, genes=added)
        space, rng = task.space(), Random(0)
        assert set(space.free) == set(learner.free)
        for _ in range(3):
            candidate = space.decode(*space.sample(rng))
            variants = space.variants(candidate)[::7]
            plain = []
            for setting in map(candidate.updated, variants):
                right = 0
                for train, test in task.folds:
                    model = task.train(setting, task.data.take(train))
                    right += sum(task.predict(model, task.data.take(test)) == task.data.y[test])
                plain.append(right / len(task.data))
            assert task.objective.is_compiled(candidate)
            assert task.cross_validate(candidate, variants).scores == pytest.approx(plain)


def test_an_unknown_encoding_is_refused():
    with pytest.raises(GaoptError, match="onehot"):
        register(replace(TABLE_LEARNERS[-1], encoding="onehot"))
        task = make_task(sample("classify"), learner=TABLE_LEARNERS[-1].name)
        task.fit([task.default])
