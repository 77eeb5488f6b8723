"""The search estimators' `text` and `task`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, load_run

QUICK = {"cv": 2, "budget": 2, "search": "params", "random_state": 0}
SEARCHES = pytest.mark.parametrize("kind", [GeneticSearchCV, GreedySearchCV])


def titles(start=0):
    """Too short to pass for text, and each is new, so that only its first word can tell."""
    words = np.tile(["good", "poor"], 30)
    title = [f"{word} x{start + row}" for row, word in enumerate(words)]
    return pd.DataFrame({"size": np.arange(60) % 7, "title": title}), words


@SEARCHES
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("text", ["title", [1]])
def test_text_is_read_for_its_words(kind, text):
    plain, worded = (kind("logistic", text=one, **QUICK).fit(*titles()) for one in (None, text))
    assert plain.score(*titles(100)) < 0.7
    assert worded.score(*titles(100)) == 1


@pytest.mark.filterwarnings("ignore")
def test_text_reaches_an_own_estimator_and_the_stored_model(tmp_path):
    GeneticSearchCV(LogisticRegression(), text="title", out=tmp_path, **QUICK).fit(*titles())
    X, y = titles(100)
    assert (load_run(tmp_path, trust=True).predict(X) == y).all()


@SEARCHES
def test_task_overrules_the_guess(kind):
    X = np.arange(60.0)[:, np.newaxis]
    y = np.arange(60) // 20
    assert is_classifier(kind("tree", **QUICK).fit(X, y))
    search = kind("tree", task="regress", **QUICK)
    assert is_regressor(clone(search)) and is_regressor(search.fit(X, y).best_estimator_)


@pytest.mark.parametrize(
    ("estimator", "given", "words"),
    [
        ("tree", {"task": "tag"}, "task for a table"),
        (LogisticRegression(), {"task": "regress"}, "cannot regress"),
        ("ridge", {"task": "classify"}, "ridge"),
        ("tree", {"text": "titel"}, "title"),
        ("tree", {"text": 2}, "0 to 1"),
        ("tree", {"text": "size"}, "no strings"),
        (make_pipeline(DummyClassifier()), {"text": "title"}, "no effect"),
    ],
)
def test_what_cannot_take_effect_is_refused(estimator, given, words):
    with pytest.raises(GaoptError, match=words):
        GeneticSearchCV(estimator, **given, **QUICK).fit(*titles())


def test_a_pickle_from_before_them_has_neither():
    search = GeneticSearchCV("tree")
    del search.text, search.task
    params = clone(pickle.loads(pickle.dumps(search))).get_params()
    assert params["text"] is params["task"] is None
