"""The recipe for shap and MAPIE gives right answers, on searches and on stored models."""

import re

import numpy as np
import pytest

import gaopt
from tests.paths import ROOT

pytest.importorskip("mapie")
pytest.importorskip("shap")
PAGE = ROOT / "docs" / "recipes" / "shap-and-mapie.md"


def check(names):
    X, new, prices, bands = (names[key] for key in ("X", "new", "prices", "bands"))
    rows, by_column, by_class = X[new][:5], names["by_column"], names["by_class"]
    assert np.allclose(by_column.values.sum(1) + by_column.base_values, prices.predict(rows))
    assert np.allclose(by_class.values.sum(1) + by_class.base_values, bands.predict_proba(rows))
    area, noise, town, listed = np.abs(by_column.values).mean(axis=0)
    assert min(area, town) > 3 * max(noise, listed)
    assert ((by_column.values[:, 2] > 0) == (rows["town"] == "Oslo")).all()

    # By definition, split conformal prediction goes by the 271st of 300 errors: 0.9 * 301.
    spare = names["spare"]
    margin = np.sort(np.abs(names["price"][spare] - prices.predict(X[spare])))[270]
    ends = prices.predict(X[new])[:, np.newaxis] + [-margin, margin]
    assert np.allclose(names["intervals"][:, :, 0], ends)
    is_true = names["band"][spare].to_numpy()[:, np.newaxis] == bands.classes_
    doubts = np.sort(1 - bands.predict_proba(X[spare])[is_true])
    doubt, sets = 1 - bands.predict_proba(X[new]), names["sets"][:, :, 0]
    assert sets[doubt < doubts[270]].all() and not sets[doubt > doubts[271] + 1e-6].any()


def test_shares_add_up_and_intervals_are_the_conformal_ones(tmp_path):
    first, *rest = re.findall(r"^```python\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M)
    names = {}
    exec(first + "".join(rest), names)
    check(names)
    assert all(len(names[key].best_estimator_.estimators_) > 1 for key in ("prices", "bands"))

    runs = {}
    for key, target in ("prices", "price"), ("bands", "band"):
        frame = names["X"].assign(y=names[target])[names["train"]]
        options = {"learner": "auto", "budget": 4, "folds": 2, "holdout": 0, "report": False}
        runs[key] = gaopt.evolve(frame, target="y", out=tmp_path / key, **options)
    names |= {key: run.model for key, run in runs.items()}
    exec("".join(rest), names)
    check(names)

    for key, run in runs.items():
        run._stored.write_slim(tmp_path / f"slim-{key}")
        names[key] = gaopt.load_run(tmp_path / f"slim-{key}").model
    exec("".join(rest), names)
    check(names)
