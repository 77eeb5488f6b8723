"""Each encoding gives what scikit-learn's own parts give."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from gaopt.columns import encodings
from gaopt.columns.planning import Choices, encoded
from gaopt.columns.preparing import prepare
from gaopt.columns.schema import Schema
from gaopt.columns.table import Table
from gaopt.columns.target import Target

NUMBER_AND_SYMBOL = Schema(("x", "s"), {1: ()})


def prepared(X, n_train, encoding, schema=NUMBER_AND_SYMBOL, choices=None, stays_sparse=False):
    choices = choices or Choices(tuple(range(X.shape[1])))
    plan, rows = encoded(schema, choices, encoding, stays_sparse), np.arange(X.shape[0])
    return prepare(plan, Table(schema, X), Target(rows % 2, False), rows[:n_train], rows[n_train:])


@pytest.mark.parametrize("values", [4, 300])
def test_one_hot_equals_scikit_learns_up_to_column_order(values):
    rng = np.random.default_rng(0)
    X = np.empty((400, 2), dtype=object)
    X[:, 0], X[:, 1] = rng.normal(3, 2, 400), rng.integers(0, values, 400).astype(str)
    train, test = X[:300], X[300:]
    ours = prepared(X, 300, encodings.ONE_HOT).test
    assert sparse.issparse(ours) == (values == 300)
    hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(train[:, 1:])
    scaler = StandardScaler().fit(train[:, :1])
    theirs = np.hstack([scaler.transform(test[:, :1]), hot.transform(test[:, 1:])])
    assert ours.shape == theirs.shape
    assert np.allclose(sparse.csr_matrix(ours @ ours.T).toarray(), theirs @ theirs.T)


def test_missing_and_unseen_values_in_each_encoding():
    X = np.array([[1.0, "a"], [3.0, "b"], [np.nan, "b"], [np.nan, "new"]], dtype=object)
    dense = prepared(X, 3, encodings.DENSE)
    assert dense.test.tolist() == [[0, 1, 0, 0]]
    assert dense.fitted.names(["x", "s"]) == ["x", "x missing", "s=b", "s=a"]
    assert np.isnan(prepared(X, 3, encodings.ORDINAL).test).all()
    assert prepared(X, 3, encodings.BINNED).test.tolist() == [[0] * 10 + [1, 0, 0]]


def test_sparse_scaling_differs_from_dense_by_a_shift_alone():
    X = sparse.random(20, 4, 0.5, "csr", random_state=0)
    schema = Schema(tuple("abcd"), {}, is_sparse=True)
    choices = Choices((0, 1, 2, 3), weights={1: 2, 2: 0.5})
    scaled, dense = (
        prepared(X, 19, encodings.ONE_HOT, schema, choices, stays_sparse).train
        for stays_sparse in (True, False)
    )
    assert scaled.toarray() - scaled.toarray().mean(axis=0) == pytest.approx(dense)


def test_ngrams_are_scikit_learns_tf_idf():
    rng = np.random.default_rng(0)
    words = ["Box", "box", "of", "naïve", "a", "x1", "it's", "-"]
    texts = [" ".join(rng.choice(words, rng.integers(2, 7))) for _ in range(60)] + ["unheard", ""]
    schema, choices = Schema(("note",), {}, text=(0,)), Choices((), text=(0,))
    ours = prepared(np.array(texts, dtype=object)[:, None], 40, encodings.ONE_HOT, schema, choices)
    theirs = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), sublinear_tf=True)
    theirs.fit(texts[:40])
    assert ours.test.toarray() == pytest.approx(theirs.transform(texts[40:]).toarray())
    assert ours.fitted.names(["n"]) == [f"n:{ngram}" for ngram in theirs.get_feature_names_out()]


def test_the_calendar_is_that_of_pandas():
    seconds = np.random.default_rng(0).integers(-2 * 10**9, 4 * 10**9, 200)
    when = pd.Series(pd.to_datetime(seconds, unit="s"))
    schema, choices = Schema(("when",), {}, dates=(0,)), Choices((), dates=(0,))
    parts = prepared(when.to_frame("when"), 199, encodings.ORDINAL, schema, choices).train
    theirs = np.column_stack([when.dt.month, when.dt.day, when.dt.day_of_week + 1, when.dt.hour])
    assert parts[:, 1:].tolist() == theirs[:199].tolist()
    assert parts[:, 0] == pytest.approx((when.dt.year + when.dt.day_of_year / 365)[:199], abs=0.01)
