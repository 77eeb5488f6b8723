"""The printed options make `timbl` predict as the model does, from the user's own file."""

import gzip
import subprocess

import numpy as np
import pytest

from gaopt import evolve, read_dataset
from tests.oracle import HAS_TIMBL

RNG = np.random.RandomState(0)
CELLS = RNG.randint(5, size=(160, 4))
ROWS = [
    [f"s{a}", f"g{RNG.randint(8)}", str(b + RNG.randint(9) / 8), f"t{c}", f"u{d}", f"c{label % 3}"]
    for (a, b, c, d), label in zip(CELLS, CELLS[:, 1] + CELLS[:, 2] // 3, strict=True)
]


def stored(folder, rows=ROWS, separator=",", fixed=None, **reading):
    for name, part in (("train", rows[:120]), ("test", rows[120:])):
        (folder / name).write_text("".join(separator.join(row) + "\n" for row in part))
    data = read_dataset(folder / "train", report=print, **reading)
    options = {"method": "default", "folds": 2, "jobs": 1, "report": False}
    return evolve(data, fixed=fixed or {"k": 3}, out=folder / "run", **options)


@pytest.mark.skipif(not HAS_TIMBL, reason="needs timbl")
@pytest.mark.parametrize(
    ("target", "separator", "reading"),
    [(5, ",", {"ignore": "2"}), (5, "\t", {"groups": "2"}), (0, " ", {"ignore": "3"})],
)
def test_the_options_reproduce_the_model(tmp_path, target, separator, reading):
    rows = [[*row[:target], row[-1], *row[target:-1]] for row in ROWS]
    rows[0][4] = rows[130][4] = "?"  # Among symbols, it is one more.
    run = stored(tmp_path, rows, separator, target=str(target + 1), **reading)
    command = f"timbl -f train -t test -o out {run.result['timbl_options']}"
    subprocess.run(command.split(), cwd=tmp_path, capture_output=True, check=True)
    theirs = [line.strip()[-2:] for line in (tmp_path / "out").read_text().splitlines()]
    features = [[*row[:target], *row[target + 1 :]] for row in rows[120:]]
    assert theirs == list(run.predict(np.delete(features, 1, axis=1)))
    assert run.result["timbl_note"] is None


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"rows": [list("abcdef"), *ROWS]}, "Without the header, use -mO:N3 -w gr -k 3"),
        ({"rows": [*ROWS[:9], ["s1", "g1", "?", "t1", "u1", "c1"], *ROWS]}, "missing numbers"),
        ({"fixed": {"voting": "inverse_linear"}}, "one test row at a time, use -m"),
        ({"fixed": {"bagging": 2}}, "bag"),
        ({"separator": ";"}, "comma-separated"),
    ],
)
def test_without_such_options_the_result_says_why(tmp_path, given, words):
    result = stored(tmp_path, **given).result
    assert result["timbl_options"] is None
    assert words in result["timbl_note"]


@pytest.mark.parametrize(
    ("save", "reading", "is_plain"),
    [
        (lambda text: b"a,b,c,d,e,f\n" + text, {"skip": 1}, False),
        (lambda text: b"|1x3 Cross validator\n" + text, {}, False),
        (gzip.compress, {}, False),
        (lambda text: text.decode().encode("utf-8-sig"), {}, False),
        (lambda text: text.decode().encode("utf-16"), {}, False),
        (lambda text: text.replace(b"s", "é".encode()).replace(b"\n", b"\r\n\r\n"), {}, True),
    ],
)
def test_options_are_only_for_a_file_of_bare_rows(tmp_path, save, reading, is_plain):
    (tmp_path / "t").write_bytes(save("".join(",".join(row) + "\n" for row in ROWS).encode()))
    data = read_dataset(tmp_path / "t", report=print, **reading)
    run = evolve(data, method="default", folds=2, jobs=1, report=False, out=tmp_path / "run")
    assert bool(run.result["timbl_options"]) == is_plain
    assert is_plain or "On plain comma-separated rows, use -m" in run.result["timbl_note"]
