import numpy as np
import pytest
from sklearn.metrics import get_scorer, log_loss
from sklearn.model_selection import cross_val_predict, cross_val_score

from gaopt.space.candidate import Candidate
from gaopt.studies.options import RunOptions
from gaopt.studies.searcher import Searcher
from tests.tables import as_dataset, symbolic_rows

DATA = as_dataset(symbolic_rows(90, seed=3, noise=0.4))
VARIANTS = [{"k": 1, "voting": "majority"}, {"k": 5, "voting": "inverse_distance"}]


@pytest.mark.parametrize(
    "scoring", ["accuracy", "f1_macro", "recall_micro", "balanced_accuracy", "roc_auc_ovr"]
)
@pytest.mark.parametrize(("learner", "variants"), [("timbl", VARIANTS), ("ripper", [{}])])
def test_a_fast_path_scores_as_scikit_learn_scores_the_plain_model(learner, variants, scoring):
    searcher = Searcher(DATA, RunOptions(learner=learner, scoring=scoring, folds=3))
    candidate = Candidate((0, 1, 4))
    assert searcher.task.objective.is_compiled(candidate)
    for variant in variants:
        model = searcher.task.decoder.build(candidate.updated(variant))
        expected = cross_val_score(model, DATA.X, DATA.y, cv=searcher.task.folds, scoring=scoring)
        assert searcher.task.cross_validate(candidate, [variant]).fold_scores == pytest.approx(
            expected
        )
    alone = [searcher.task.cross_validate(candidate, [variant]).score for variant in variants]
    assert searcher.task.cross_validate(candidate, variants).scores == tuple(alone)


@pytest.mark.parametrize("learner", ["timbl", "tree"])
def test_a_metric_is_pooled_over_the_folds(learner):
    searcher = Searcher(DATA, RunOptions(learner=learner, scoring="f1:Y", folds=4))
    predicted = cross_val_predict(
        searcher.task.decoder.build(searcher.task.default), DATA.X, DATA.y, cv=searcher.task.folds
    )
    hits = np.sum((predicted == "Y") & (DATA.y == "Y"))
    expected = 2 * hits / (np.sum(predicted == "Y") + np.sum(DATA.y == "Y"))
    assert searcher.cross_validate(searcher.task.default).score == pytest.approx(expected)


def test_only_a_users_own_function_leaves_the_fast_path():
    assert Searcher(DATA, RunOptions(scoring=get_scorer("f1_weighted"))).task.objective.is_compiled(
        Candidate((0,))
    )
    assert not Searcher(
        DATA, RunOptions(scoring=lambda model, X, y: 1.0)
    ).task.objective.is_compiled(Candidate((0,)))


@pytest.mark.parametrize("learner", ["timbl", "logistic"])
def test_log_loss_takes_a_class_that_some_folds_lack(learner):
    data = as_dataset([*symbolic_rows(40, seed=3), [*"aaaaaa", "A"]])
    searcher = Searcher(data, RunOptions(learner=learner, scoring="neg_log_loss", folds=3))
    assert searcher.task.objective.is_compiled(searcher.task.default) == (learner == "timbl")
    model = searcher.task.decoder.build(searcher.task.default)
    with pytest.warns(RuntimeWarning, match="Number of classes"):
        shares = cross_val_predict(
            model, data.X, data.y, cv=searcher.task.folds, method="predict_proba"
        )
    assert searcher.cross_validate(searcher.task.default).score == pytest.approx(
        -log_loss(data.y, shares)
    )
