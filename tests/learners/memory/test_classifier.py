import os
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from learners import MemoryBasedClassifier
from tests.paths import ROOT

ROWS = [["a", 0.0, "1"], ["b", 10.0, "2"], ["a", 4.0, "3"], ["c", None, "3"]]
LABELS = ["x", "y", "x", "z"]


@parametrize_with_checks(
    [
        MemoryBasedClassifier(),
        MemoryBasedClassifier("tribl2", "mvdm", voting="inverse_distance", k=3),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_real_numbers_are_numeric_and_everything_else_is_symbolic():
    frame = pd.DataFrame({"float": [0.5, np.nan, 2], "int": [1, 2, 3], "bool": [True, False, True]})
    assert MemoryBasedClassifier().fit(frame, [0, 1, 0]).feature_metrics_[2] == "overlap"
    frame["text"] = ["1", "2", None]
    frame["category"] = pd.Categorical(["a", "b", "a"])
    model = MemoryBasedClassifier(metric="mvdm").fit(frame, [0, 1, 0])
    assert model.feature_metrics_ == ("numeric", "numeric", "mvdm", "mvdm", "mvdm")
    assert model.predict(frame).tolist() == [0, 1, 0]


def test_a_missing_number_is_at_distance_one_from_every_number():
    model = MemoryBasedClassifier(weighting="none", k=4).fit([row[1:2] for row in ROWS], LABELS)
    number, missing = model.neighbors([[3.0], [np.nan]])
    assert number.rows.tolist() == [2, 0, 1, 3]
    assert number.distances.tolist() == [0.1, 0.3, 0.7, 1.0]
    assert missing.distances.tolist() == [0, 1, 1, 1]


def test_igtree_ignores_k_voting_and_metric():
    plain = MemoryBasedClassifier("igtree").fit(ROWS, LABELS)
    other = MemoryBasedClassifier("igtree", "mvdm", voting="inverse_linear", k=9).fit(ROWS, LABELS)
    queries = [*ROWS, ["d", 1.0, "3"]]
    assert np.array_equal(plain.predict_proba(queries), other.predict_proba(queries))
    assert other.timbl_options() == "-a 1 -mO:N2 -w gr"


def test_timbl_options_place_the_columns_in_a_wider_file():
    model = MemoryBasedClassifier(metric="mvdm", k=9, feature_metrics=["overlap", None, None])
    options = model.fit(ROWS, LABELS).timbl_options([6, 9, 10], 12)
    assert options == "-mM:O7:N10:I1-6,8,9,12 -w gr -k 9 -d Z"
    with pytest.raises(ValueError, match="3 different positions from 0 to 11"):
        model.timbl_options([6, 6, 12], 12)


def test_timbl_has_no_options_for_multipliers():
    model = MemoryBasedClassifier(feature_weights=[1, 2, 1]).fit(ROWS, LABELS)
    assert model.timbl_options() is None


@pytest.mark.parametrize(
    ("name", "value", "allowed"),
    [
        ("algorithm", "ib2", "one of ib1, igtree"),
        ("metric", ["mvdm"], "one of overlap, mvdm"),
        ("weighting", None, "one of gain_ratio"),
        ("voting", "Z", "one of majority"),
        ("k", 0, "at least 1"),
        ("k", 1.0, "an integer"),
        ("tribl_depth", 0, "at least 1"),
        ("min_value_count", True, "an integer"),
        ("n_bins", 1, "at least 2"),
        ("prefer_exact_match", "yes", "True or False"),
        ("decay_rate", -1, "at least 0"),
        ("decay_power", float("nan"), "finite"),
        ("feature_metrics", ["mvdm"], "each of the 3 features"),
        ("feature_metrics", "abc", "each of the 3 features"),
        ("feature_weights", 2, "each of the 3 features"),
    ],
)
def test_errors_name_the_parameter_what_is_allowed_and_what_arrived(name, value, allowed):
    with pytest.raises(ValueError, match=f"^{name} must be .*{allowed}") as error:
        MemoryBasedClassifier(**{name: value}).fit(ROWS, LABELS)
    assert str(error.value).endswith(f"got {value!r}.")


@pytest.mark.parametrize(
    ("name", "entries"),
    [("feature_metrics", [None, None, "cosine"]), ("feature_weights", [1, 1, -1])],
)
def test_a_bad_entry_for_one_feature_is_refused(name, entries):
    with pytest.raises(ValueError, match=f"{name} must be .* got {entries[-1]!r}"):
        MemoryBasedClassifier(**{name: entries}).fit(ROWS, LABELS)


def test_a_model_loaded_read_only_needs_no_second_compilation(tmp_path):
    from learners.memory.classify_kernels import classify

    model = MemoryBasedClassifier().fit(ROWS, LABELS)
    model.predict(ROWS)
    compiled = list(getattr(classify, "signatures", []))
    joblib.dump(model, tmp_path / "model")
    assert joblib.load(tmp_path / "model", mmap_mode="r").predict(ROWS).tolist() == LABELS
    assert getattr(classify, "signatures", []) == compiled


def run_python(code, **environment):
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=os.environ | environment, check=True)


def test_importing_the_package_loads_neither_numba_nor_scikit_learn():
    run_python(
        "import sys, learners.memory.fold; assert not {'numba', 'sklearn'} & set(sys.modules)"
    )


def test_a_kernel_compiles_where_it_cannot_be_cached():
    # Code given with -c has no file, so numba finds no cache folder, as in a read-only install.
    run_python("from learners.jit import kernel; assert kernel(lambda x: x + 1)(1) == 2")
