"""A sparse table is written out in full only where that is cheap or a learner needs it."""

import json

import numpy as np
import pytest
from scipy import sparse

from gaopt import Dataset, GaoptError, evolve, load_run


def table(rows, columns):
    """As from a file. The class shows in the first two columns, beside one stray cell a row."""
    labels = np.arange(rows) % 2
    places = np.column_stack([labels, np.random.RandomState(0).randint(2, columns, rows)])
    starts = np.arange(rows + 1) * 2
    X = sparse.csr_matrix((np.tile([2.5, 1], rows), places.ravel(), starts), (rows, columns))
    names = tuple(f"f{number}" for number in range(1, columns + 1))
    layout = {"columns": columns + 1, "target": columns, "named": False}
    return Dataset(X, np.array(["a", "b"], dtype=object)[labels], names, layout=layout)


def run(data, folder, learner):
    options = {"method": "default", "folds": 2, "jobs": 1, "report": False}
    return evolve(data, learner=learner, out=folder, **options)


@pytest.mark.parametrize("kind", [float, np.float32, int, bool])
def test_a_sparse_table_has_the_digest_of_its_dense_twin(kind):
    data = table(9, 5)
    X = data.X.astype(kind)
    one, twin = (Dataset(cells, data.y, data.feature_names) for cells in (X, X.toarray()))
    assert one.digests == twin.digests


def test_a_wide_table_is_never_written_out(tmp_path, monkeypatch):
    data = table(5000, 30_000)
    for kind in (sparse.csr_matrix, sparse.csc_matrix):
        monkeypatch.setattr(kind, "toarray", None)
    assert run(data, tmp_path, "logistic").result["test_score"] == 1
    assert json.loads((tmp_path / "model.json").read_text())["version"] == 3
    assert list(load_run(tmp_path).predict(data.X)) == list(data.y)
    assert data.followed_by(data).X.nnz == 20_000


@pytest.mark.parametrize("learner", ["timbl", "ripper", "boosting", "naive-bayes"])
def test_a_dense_learner_takes_a_small_table_and_refuses_a_wide_one(tmp_path, learner):
    data = table(60, 4)
    stored = run(data, tmp_path / "small", learner)
    assert list(stored.predict(data.X)) == list(stored.model.predict(data.X)) == list(data.y)
    with pytest.raises(GaoptError, match="keep a table sparse: logistic"):
        run(table(5000, 30_000), tmp_path / "wide", learner)
