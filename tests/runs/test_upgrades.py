"""A search of the user's own objects resumes with other versions of Python and scikit-learn."""

import sysconfig
from functools import wraps

import pytest
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

from gaopt import GaoptError, GeneticSearchCV, compare, load_run

X, Y = load_iris(return_X_y=True)


def scorer(body):
    return eval(f"lambda model, X, y: {body}")


def search(budget, body="0.5 * model.score(X, y)", **params):
    tree, space = DecisionTreeClassifier(random_state=0, **params), {"max_depth": [1, 2, 3]}
    GeneticSearchCV(tree, space, scoring=scorer(body), cv=2, budget=budget, out="run").fit(X, Y)
    return load_run("run").result["fits"]


def upgrade_scikit_learn(monkeypatch):
    """A new release brings a new parameter."""
    get_params, init = DecisionTreeClassifier.get_params, DecisionTreeClassifier.__init__

    @wraps(init)
    def new_init(self, novelty=None, **params):
        init(self, **params)

    def new_get_params(self, deep=True):
        is_subclass = type(self) is not DecisionTreeClassifier
        return get_params(self, deep) | ({} if is_subclass else {"novelty": None})

    monkeypatch.setattr(DecisionTreeClassifier, "__init__", new_init)
    monkeypatch.setattr(DecisionTreeClassifier, "get_params", new_get_params)


def test_it_resumes_with_a_later_scikit_learn(gaopt, monkeypatch):
    search(2)
    upgrade_scikit_learn(monkeypatch)
    with pytest.warns(UserWarning, match="another version"):
        assert search(4) == 4
    with pytest.raises(GaoptError, match="these differ: learner"):
        search(4, min_samples_leaf=9)
    with pytest.raises(GaoptError, match="scoring"):
        search(4, "0.5 - model.score(X, y)")


def test_a_comparison_does_too(gaopt, monkeypatch):
    def run():
        options = {"methods": ["default"], "folds": 2, "outer_folds": 2, "out": "c"}
        return compare(X, Y, learner=DecisionTreeClassifier(), **options).result

    first = run()
    upgrade_scikit_learn(monkeypatch)
    with pytest.warns(UserWarning, match="another version"):
        assert run() == first


def test_it_resumes_with_a_python_that_compiles_the_scorer_otherwise(gaopt, monkeypatch):
    search(2)
    monkeypatch.setattr(sysconfig, "get_python_version", lambda: "3.99")
    with pytest.warns(UserWarning, match="the code of your estimator or scorer"):
        assert search(4, "model.score(X, y) * 0.5") == 4
    with pytest.raises(GaoptError, match="these differ: scoring"):
        search(4, "0.25 * model.score(X, y)")
