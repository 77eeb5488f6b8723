"""Free settings and shared steps give the scores of plain fits, with less work."""

from random import Random

import numpy as np
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn import ensemble, naive_bayes
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_classification
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, TargetEncoder
from xgboost import XGBClassifier, XGBRegressor

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV
from gaopt.extend import make_task
from gaopt.tasks.table.learners import sweeps
from gaopt.tasks.table.learners.sweeps import Rows, sweep_of
from gaopt.tasks.table.scoring import shared_steps
from tests.real_tables import graded

pytestmark = pytest.mark.filterwarnings("ignore")
X, Y = make_classification(150, 6, n_informative=4, n_classes=3, random_state=0)
X, TIED = abs(X), abs(X).round()
TREES, NEAR = (
    {"n_estimators": [1, 4, 7]},
    {"n_neighbors": [1, 2, 5], "weights": ["uniform", "distance"]},
)
SMOOTH = {"alpha": [0.01, 30], "fit_prior": [True, False]}
CASES = [
    (KNeighborsClassifier(), NEAR),
    (KNeighborsRegressor(p=1), NEAR),
    (ensemble.RandomForestClassifier(class_weight="balanced_subsample", random_state=0), TREES),
    (ensemble.ExtraTreesRegressor(random_state=0), TREES),
    (ensemble.GradientBoostingClassifier(subsample=0.5, random_state=0), TREES),
    (ensemble.GradientBoostingRegressor(n_iter_no_change=1, tol=0.1, random_state=0), TREES),
    (
        ensemble.HistGradientBoostingClassifier(max_features=0.5, random_state=0),
        {"max_iter": [1, 4]},
    ),
    (LGBMClassifier(colsample_bytree=0.5, verbosity=-1, n_jobs=1), TREES),
    (LGBMRegressor(verbosity=-1, n_jobs=1), TREES),
    (XGBClassifier(subsample=0.5, n_jobs=1), TREES),
    (XGBRegressor(n_jobs=1), TREES),
    (naive_bayes.MultinomialNB(), SMOOTH),
    (naive_bayes.BernoulliNB(binarize=1), SMOOTH),
    (Ridge(), {"alpha": [0.001, 1, 300]}),
]


@pytest.mark.parametrize(
    ("rows", "y"), [(X, Y), (TIED, (Y > 0).astype(int))], ids=["three classes", "two, with ties"]
)
@pytest.mark.parametrize(("model", "grid"), CASES, ids=[type(model).__name__ for model, _ in CASES])
def test_a_sweep_answers_as_each_settings_own_fit(model, grid, rows, y):
    settings, fold = list(ParameterGrid(grid)), Rows(rows[:100], y[:100], {}, rows[100:])
    for setting, swept in zip(settings, sweep_of(model).run(model, settings, fold), strict=True):
        plain = clone(model).set_params(**setting).fit(fold.X, fold.y)
        for method in ("predict", "predict_proba", "decision_function"):
            assert hasattr(swept, method) == hasattr(plain, method)
            if hasattr(plain, method):
                ours, theirs = (getattr(one, method)(fold.test) for one in (swept, plain))
                assert ours.shape == theirs.shape and np.allclose(ours, theirs, 1e-10, 1e-10)


@pytest.mark.parametrize(
    ("model", "grid", "rows", "fit"),
    [
        (*CASES[2], sparse.csr_matrix(X), {"sample_weight": np.arange(150) % 3}),
        (*CASES[11], sparse.csr_matrix(X), {"sample_weight": np.arange(150) % 3}),
        (*CASES[-1], X, {"sample_weight": np.arange(150) % 3}),
        (*CASES[-1], sparse.csr_matrix(X), {}),
        (Ridge(copy_X=False), CASES[-1][1], X.copy(), {}),
        (Ridge(copy_X=False), CASES[-1][1], X.copy(), {"sample_weight": np.arange(150) % 3}),
        (
            LGBMClassifier(
                pred_early_stop=True, pred_early_stop_freq=1, pred_early_stop_margin=0.1, verbose=-1
            ),
            TREES,
            X,
            {},
        ),
        (naive_bayes.MultinomialNB(), {"alpha": [1, -1, 9]}, X, {}),
        (KNeighborsClassifier(), {"n_neighbors": [1, 5, 75, 200]}, X, {}),
        (
            LGBMRegressor(verbosity=-1, random_state=0),
            {"boosting_type": ["gbdt", "dart"], **TREES},
            X,
            {},
        ),
        (make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 50]}, X, {}),
    ],
)
def test_a_grid_has_grid_searchs_scores_also_where_no_sweep_is_exact(model, grid, rows, fit):
    shared = {"cv": 2, "scoring": "roc_auc_ovr" if is_classifier(model) else "r2"}
    ours, theirs = (
        {repr(sorted(p.items())): s for p, s in zip(r["params"], r["mean_test_score"], strict=True)}
        for r in (
            GreedySearchCV(model, grid, search="params", **shared).fit(rows, Y, **fit).cv_results_,
            GridSearchCV(model, grid, **shared).fit(rows, Y, **fit).cv_results_,
        )
    )
    assert ours == pytest.approx(theirs, nan_ok=True)


def test_candidates_share_the_steps_that_they_agree_on(monkeypatch):
    calls = []

    def power(rows, exponent):
        calls.append(exponent)
        return rows**exponent

    steps = (
        FunctionTransformer(power),
        StandardScaler(copy=False),
        TargetEncoder(cv=2, shuffle=False),
    )
    model = make_pipeline(*steps, ensemble.ExtraTreesClassifier(3, random_state=0))
    grid = {
        "functiontransformer__kw_args": [{"exponent": 0}, {"exponent": 2}],
        "standardscaler__with_std": [True, False],
        "extratreesclassifier__max_depth": [1, 3],
    }
    theirs = sorted(GridSearchCV(model, grid, cv=2).fit(TIED, Y).cv_results_["mean_test_score"])
    for room, expected in ((2**20, 2 * 2 * 2), (0, 8 * 2 * 2)):  # Settings, folds and two sides.
        monkeypatch.setattr(shared_steps, "MOST_BYTES", room)
        calls.clear()
        search = GreedySearchCV(model, grid, search="params", cv=2, refit=False).fit(TIED, Y)
        assert sorted(search.cv_results_["mean_test_score"]) == pytest.approx(theirs)
        assert len(calls) == expected


@pytest.mark.parametrize("learner", ["knn", "naive-bayes", "lightgbm", "tree"])
def test_a_table_that_is_encoded_once_scores_as_whole_pipelines_do(learner):
    options = {"learner": learner, "folds": 2, "genes": ["sampling"]}
    task, rng = make_task(graded(), target="grade", text="note", **options), Random(0)
    space = task.space()
    for turn in range(6):
        candidate = space.decode(*space.sample(rng))
        candidate = candidate.without(["train_fraction", "class_cap"] * (turn % 3 > 0))
        variants = space.variants(candidate)[:3]
        plain = [
            sum(
                sum(
                    task.predict(task.train(one, task.data.take(a)), task.data.take(b))
                    == task.data.y[b]
                )
                for a, b in task.folds
            )
            for one in map(candidate.updated, variants)
        ]
        assert task.cross_validate(candidate, variants).scores == pytest.approx(
            np.divide(plain, 120)
        )


def test_a_grid_takes_one_fit_for_all_its_free_settings(gaopt, table):
    line = f"baseline --method grid --data {table} --learner knn --folds 2 --jobs 1 --json"
    result = gaopt(line).json
    assert (result["fits"], result["evaluations"]) == (2, 24)


def test_a_blend_takes_each_members_own_setting():
    shared = {"cv": 3, "ensemble": 5, "search": "params", "random_state": 0}
    space = {"n_neighbors": [60, 3], "p": [1, 2, 3]}  # The first is always the worse.
    swept = GeneticSearchCV(KNeighborsClassifier(), space, **shared).fit(X, Y)
    alone = GeneticSearchCV(KNeighborsClassifier(3), {"p": [1, 2, 3]}, **shared).fit(X, Y)
    assert np.array_equal(swept.predict_proba(X), alone.predict_proba(X))


@pytest.mark.parametrize(("model", "grid"), CASES, ids=[type(model).__name__ for model, _ in CASES])
def test_a_search_fits_once_in_each_fold_for_all_free_settings(monkeypatch, model, grid):
    fits, fit = [], Rows.fitted
    monkeypatch.setattr(
        Rows, "fitted", lambda *args, **setting: fits.append(1) or fit(*args, **setting)
    )
    search = GreedySearchCV(model, grid, search="params", cv=2, refit=False).fit(X, Y)
    assert len(search.cv_results_["params"]) == len(ParameterGrid(grid)) and len(fits) == 2


def test_a_sweep_that_crashes_is_not_hidden(monkeypatch):
    def crash(model, settings, rows):
        raise ZeroDivisionError("a fault of the sweep's own")

    monkeypatch.setattr(sweeps, "PENALTIES", sweeps.PENALTIES._replace(run=crash))
    with pytest.raises(GaoptError, match="a fault of the sweep's own"):
        GreedySearchCV(*CASES[-1], search="params", cv=2).fit(X, Y)
