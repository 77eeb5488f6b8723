import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from gaopt.tasks.table.encoding import Encode


@pytest.mark.parametrize("values", [4, 300])
def test_one_hot_equals_scikit_learns_up_to_column_order(values):
    rng = np.random.default_rng(0)
    X = np.empty((400, 2), dtype=object)
    X[:, 0], X[:, 1] = rng.normal(3, 2, 400), rng.integers(0, values, 400).astype(str)
    train, test = X[:300], X[300:]
    ours = Encode("one-hot", (True, False)).fit(train).transform(test)
    assert sparse.issparse(ours) == (values == 300)
    hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(train[:, 1:])
    scaler = StandardScaler().fit(train[:, :1])
    theirs = np.hstack([scaler.transform(test[:, :1]), hot.transform(test[:, 1:])])
    assert ours.shape == theirs.shape
    assert np.allclose(sparse.csr_matrix(ours @ ours.T).toarray(), theirs @ theirs.T)


def test_missing_and_unseen_values_in_each_style():
    train = np.array([[1.0, "a"], [3.0, "b"], [np.nan, "b"]], dtype=object)
    test = np.array([[np.nan, "new"]], dtype=object)

    def encode(style):
        return Encode(style, (True, False)).fit(train).transform(test)[0]

    assert encode("dense").tolist() == [0, 1, 0, 0]
    assert np.isnan(encode("ordinal")).all()
    assert encode("binned").tolist() == [0] * 10 + [1, 0, 0]
