import numpy as np
import pytest
from sklearn.metrics import get_scorer, log_loss
from sklearn.model_selection import cross_val_predict, cross_val_score

from gaopt.space.candidate import Candidate
from gaopt.studies.searcher import Plan
from gaopt.studies.settings import Settings
from tests.tables import as_dataset, symbolic_rows

DATA = as_dataset(symbolic_rows(90, seed=3, noise=0.4))
VARIANTS = [{"k": 1, "voting": "majority"}, {"k": 5, "voting": "inverse_distance"}]


@pytest.mark.parametrize(
    "scoring", ["accuracy", "f1_macro", "recall_micro", "balanced_accuracy", "roc_auc_ovr"]
)
@pytest.mark.parametrize(("learner", "variants"), [("timbl", VARIANTS), ("ripper", [{}])])
def test_a_fast_path_scores_as_scikit_learn_scores_the_plain_model(learner, variants, scoring):
    plan = Plan(DATA, Settings(learner, scoring=scoring, folds=3))
    candidate = Candidate((0, 1, 4))
    assert plan.problem.is_compiled(candidate)
    for variant in variants:
        model = plan.decoder.build(candidate.updated(variant))
        expected = cross_val_score(model, DATA.X, DATA.y, cv=plan.folds, scoring=scoring)
        assert plan.problem.fit(candidate, [variant]).fold_scores == pytest.approx(expected)
    alone = [plan.problem.fit(candidate, [variant]).score for variant in variants]
    assert plan.problem.fit(candidate, variants).scores == tuple(alone)


@pytest.mark.parametrize("learner", ["timbl", "tree"])
def test_a_metric_is_pooled_over_the_folds(learner):
    plan = Plan(DATA, Settings(learner, scoring="f1:Y", folds=4))
    predicted = cross_val_predict(plan.decoder.build(plan.default), DATA.X, DATA.y, cv=plan.folds)
    hits = np.sum((predicted == "Y") & (DATA.y == "Y"))
    expected = 2 * hits / (np.sum(predicted == "Y") + np.sum(DATA.y == "Y"))
    assert plan.cross_validate(plan.default).score == pytest.approx(expected)


def test_only_a_users_own_function_leaves_the_fast_path():
    assert Plan(DATA, Settings(scoring=get_scorer("f1_weighted"))).problem.is_compiled(
        Candidate((0,))
    )
    assert not Plan(DATA, Settings(scoring=lambda model, X, y: 1.0)).problem.is_compiled(
        Candidate((0,))
    )


@pytest.mark.parametrize("learner", ["timbl", "logistic"])
def test_log_loss_takes_a_class_that_some_folds_lack(learner):
    data = as_dataset([*symbolic_rows(40, seed=3), [*"aaaaaa", "A"]])
    plan = Plan(data, Settings(learner, scoring="neg_log_loss", folds=3))
    assert plan.problem.is_compiled(plan.default) == (learner == "timbl")
    model = plan.decoder.build(plan.default)
    with pytest.warns(RuntimeWarning, match="Number of classes"):
        shares = cross_val_predict(model, data.X, data.y, cv=plan.folds, method="predict_proba")
    assert plan.cross_validate(plan.default).score == pytest.approx(-log_loss(data.y, shares))
