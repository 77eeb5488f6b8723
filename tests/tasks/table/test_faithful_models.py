"""The model is the one that its owner described, on the table as they meant it."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier as Tree

from gaopt import Dataset, GaoptError, GeneticSearchCV, compare, evolve, read_dataset
from gaopt.tasks.renamed import parameters, set_parameters

RNG = np.random.RandomState(0)
X = RNG.normal(size=(120, 4))
y = np.where(X[:, 0] > 0, "yes", "no")
QUICK = {"method": "default", "folds": 2, "jobs": 1, "report": False}
needs_alpha = pytest.mark.skipif(
    not hasattr(LogisticRegression(), "alpha"), reason="needs scikit-learn 1.10"
)


def search(estimator, space=None, **options):
    return GeneticSearchCV(estimator, space, cv=2, budget=6, random_state=0, **options)


@pytest.mark.parametrize(("space", "vote"), [({"C": [1, 2]}, 3), ({"C": [1], "bagging": [3]}, 1)])
@pytest.mark.parametrize(("rare", "common"), [(1, 2), ("rare", "common")])
def test_class_weights_reach_their_classes(space, vote, rare, common):
    labels = np.where(np.arange(len(X)) % 10 == 0, rare, common)
    learner = LogisticRegression(class_weight={rare: 1000, common: 1})
    found = search(learner, space, vote=vote).fit(X, labels)
    assert np.mean(found.predict(X)[labels == rare] == rare) == 1


@pytest.mark.parametrize(
    ("learner", "genes"), [("tree", ()), (Tree(), "representation"), ("timbl", "representation")]
)
def test_a_polars_frame_keeps_its_names(learner, genes):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame(X, schema=list("abcd"))
    if isinstance(learner, str):
        frame = frame.with_columns(d=polars.Series(["u", "v", None] * 40))
    found = search(learner, genes=genes, force=["a"]).fit(frame, polars.Series(y))
    assert found.score(frame, y) > 0.9
    assert found.transform(frame).columns == list(found.get_feature_names_out())
    backwards = frame.select(reversed(frame.columns))
    with pytest.raises(ValueError, match="same order"):
        found.predict(backwards)
    assert list(found.best_estimator_.predict(backwards)) == list(found.predict(frame))


@pytest.mark.parametrize("true", ["True", "TRUE"])
@pytest.mark.parametrize("options", [QUICK, QUICK | {"method": "random", "budget": 5, "vote": 3}])
def test_a_stored_model_reads_a_frame_as_its_file_was_read(tmp_path, true, options):
    flags = np.where(y == "yes", true, "FALSE")
    pd.DataFrame({"flag": flags, "size": X[:, 1], "class": y}).to_csv(
        path := tmp_path / "rows.csv", index=False
    )
    data, frame = read_dataset(path, report=print), pd.read_csv(path)[["size", "flag"]]
    run = evolve(data, learner="logistic", out=tmp_path / "run", **options)
    expected = run.model.predict_proba(data.X)
    assert list(run.model.classes_[expected.argmax(axis=1)]) == list(y)
    assert run.model.predict_proba(frame) == pytest.approx(expected)
    assert run.predict_proba(frame) == pytest.approx(expected)
    assert "vote" in options or (type(run.model) is Pipeline and len(run.model) == 2)
    with pytest.raises(GaoptError, match="lacks the column 'flag'"):
        run.model.predict_proba(frame.rename(columns={"flag": "other"}))


@pytest.mark.parametrize("kind", [float, object])
def test_a_continuous_target_is_refused(tmp_path, kind):
    target = X[:, 0].astype(kind)
    data = Dataset(X, target, tuple("abcd"))
    for call in (
        lambda: search(Tree()).fit(X, target),
        lambda: compare(X, target, task="classify"),
        lambda: compare(data, learner="timbl"),
        lambda: evolve(data, scoring="accuracy", out=tmp_path),
    ):
        with pytest.raises(GaoptError, match="the target is continuous"):
            call()


def test_many_whole_numbers_as_classes_get_a_warning():
    with pytest.warns(UserWarning, match="looks continuous: its 30 different numbers"):
        search("tree").fit(X, np.arange(len(X)) % 30)


def test_periods_are_refused_unless_a_pipeline_takes_them():
    frame = pd.DataFrame({"a": X[:, 0], "day": pd.period_range("2020", periods=len(X), freq="D")})
    for learner in ("tree", "timbl", Tree()):
        with pytest.raises(GaoptError, match="'day' holds times"):
            search(learner).fit(frame, y)
    first = make_column_transformer(("passthrough", ["a"]))
    assert search(make_pipeline(first, Tree())).fit(frame, y).score(frame, y) == 1


@pytest.mark.parametrize("learner", ["logistic", "boosting", "timbl"])
def test_pandas_output_changes_no_score(learner):
    frame = pd.DataFrame({"a": X[:, 0], "word": [f"w{row}" for row in range(len(X))]})
    plain = GeneticSearchCV(learner, cv=2, budget=3, random_state=0, vote=3, force=["word"])
    with sklearn.config_context(transform_output="pandas"):
        found = clone(plain).fit(frame, y)
        labels, selected = found.predict(frame), found.transform(frame)
    assert not any(found.cv_results_["error"])
    assert list(labels) == list(plain.fit(frame, y).predict(frame))
    assert list(selected.columns) == list(found.get_feature_names_out())


@pytest.mark.parametrize("kind", ["Int64", "string"])
def test_inverse_transform_keeps_holes(kind):
    holed = pd.array([None, *range(1, len(X))], dtype="Int64").astype(kind)
    frame = pd.DataFrame({"a": X[:, 0], "b": holed, "c": X[:, 1]})
    found = search("tree", force=[0, 1], max_features=2).fit(frame, y)
    whole = found.inverse_transform(found.transform(frame))
    assert np.isnan(whole[0, 1])
    assert list(whole[1]) == [X[1, 0], holed[1], 0]
    cells = frame.to_numpy(dtype=object)
    assert list(clone(found).fit(cells, y).predict(cells)) == list(found.predict(frame))


@needs_alpha
@pytest.mark.filterwarnings("error::FutureWarning")
def test_alpha_and_c_are_one_parameter(tmp_path):
    for learner in (
        LogisticRegression(alpha=5),
        make_pipeline(StandardScaler(), LogisticRegression(alpha=5)),
    ):
        found = search(learner).fit(X, y)
        assert not any(found.cv_results_["error"])
        clone(learner).set_params(**found.best_params_).fit(X, y)
    data = Dataset(X, y, tuple("abcd"))
    for name, value in (("C", 0.25), ("alpha", 4)):
        run = evolve(data, learner="logistic", fixed={name: value}, out=tmp_path / name, **QUICK)
        assert run.model[-1].alpha == 4
        assert run.result["params"].keys() == {name, "class_weight"}
    with pytest.raises(GaoptError, match="only one"):
        evolve(data, learner="logistic", fixed={"C": 1, "alpha": 2}, out=tmp_path, **QUICK)


def test_a_run_that_stored_c_as_unset_resumes(tmp_path, monkeypatch):
    def unset(estimator):
        return estimator.get_params() | {"C": "deprecated"}

    data = Dataset(X, y, tuple("abcd"))
    with monkeypatch.context() as former:
        former.setattr("gaopt.tasks.lineup.parameters", unset)
        former.setattr("gaopt.tasks.lineup.set_parameters", lambda estimator, _: estimator)
        before = evolve(data, learner="logistic", out=tmp_path, **QUICK).result
    journal = tmp_path / "journal.jsonl"  # As release 1.0 left it, when it was killed.
    journal.write_text(journal.read_text().replace('"version": 3', '"version": 1', 1))
    (tmp_path / "result.json").unlink()
    after = evolve(data, learner="logistic", out=tmp_path, **QUICK).result
    assert (before["params"]["C"], after["params"]["C"]) == ("deprecated", 1)
    assert after["search_score"] == before["search_score"]


def test_c_outlives_its_removal(monkeypatch):
    class Later(BaseEstimator):
        def __init__(self, alpha=1.0):
            self.alpha = alpha

    monkeypatch.setattr("sklearn.linear_model.LogisticRegression", Later)
    assert parameters(Later(4)) == {"alpha": 4, "C": 0.25}
    assert set_parameters(Later(), {"C": 0.5}).alpha == 2
    assert set_parameters(Later(), {"C": "deprecated"}).alpha == 1
