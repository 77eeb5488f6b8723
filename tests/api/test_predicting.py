import pandas as pd
import pytest

from gaopt import GaoptError, load_run
from tests.tables import write_rows


def test_a_data_frame_is_read_as_its_file_would_be(gaopt, tmp_path):
    codes = {"007": "p", "010": "q", "": "r"}
    rows = [
        (code, size, label + "sl"[size > 2]) for code, label in codes.items() for size in (1, 4)
    ]
    write_rows(tmp_path / "t.csv", [("code", "size", "kind"), *rows * 4], ",")
    gaopt("baseline --method default --data t.csv --learner tree --folds 2 --jobs 1 --out run")
    run, frame = load_run("run"), pd.read_csv("t.csv")  # Its codes are now 7.0, 10.0 and NaN.
    for X in (frame, frame[["size", "code"]], frame[["code", "size"]].to_numpy()):
        assert run.predict(X).tolist() == frame["kind"].tolist()
    with pytest.raises(GaoptError, match="lacks the column 'size'"):
        run.predict(frame[["code", "kind"]])
    with pytest.raises(GaoptError, match="'size' needs numbers"):
        run.predict([["007", "large"]])
