import gzip
import hashlib
from pathlib import Path

import numpy as np
import pytest

from gaopt.datasets.bundled import bundled_text, catalogue, load_dataset, notice_path, own_task
from gaopt.errors import GaoptError
from tests.oracle import HAS_TIMBL, run_timbl

# Training rows, test rows, features and classes.
SHAPES = {
    "diminutive": (3949, 0, 12, 5),
    "tag-known": (10000, 5000, 11, 46),
    "tag-unknown": (10000, 5000, 9, 28),
    "wsd-line": (124, 0, 14, 22),
    "wsd-little": (206, 0, 14, 6),
    "wsd-make": (750, 0, 14, 24),
    "wsd-then": (480, 0, 14, 3),
    "wsd-time": (511, 0, 14, 9),
}
# The rows that TiMBL 6.5 gets right with its defaults, in each fold of `fold_numbers`.
TIMBL_FOLDS = {
    "diminutive": [372, 386, 380, 376, 380, 377, 379, 386, 386, 380],
    "tag-known": [952, 941, 943, 956, 949, 954, 950, 957, 967, 946],
    "tag-unknown": [767, 781, 817, 857, 821, 831, 835, 828, 840, 824],
    "wsd-line": [3, 3, 0, 0, 4, 4, 1, 1, 2, 5],
    "wsd-little": [13, 13, 15, 13, 14, 9, 13, 12, 12, 14],
    "wsd-make": [33, 34, 32, 32, 27, 31, 26, 37, 24, 29],
    "wsd-then": [27, 35, 36, 30, 34, 33, 27, 37, 32, 30],
    "wsd-time": [30, 33, 33, 26, 25, 30, 27, 23, 30, 26],
}
TIMBL_TEST = {"tag-known": 4716, "tag-unknown": 4041}
# Of web.conllu in turkish-treebanks 1.0.0, without its final line ends.
WEB_CONLLU = "d6f92b12b74f367a36e30dd3d644d7a0bb01a991584602e6e69f1191664f86bf"


def fold_numbers(name):
    rows = np.arange(SHAPES[name][0])
    return rows * 10 // len(rows) if name in TIMBL_TEST else rows % 10


def cross_validated(gaopt, name):
    """Our default prediction for each training row."""
    split = "" if name in TIMBL_TEST else "--split interleaved"  # Tagging has blocks by default.
    run = gaopt(f"evaluate --dataset {name} {split} --jobs 1 --predictions labels.txt")
    assert run.code == 0, run.err
    return np.array(Path("labels.txt").read_text(encoding="utf-8").splitlines())


def test_the_list_gives_every_set_and_its_shape(gaopt):
    keys = ("rows", "test_rows", "features", "classes")
    listed = gaopt("datasets --json").json
    shapes = SHAPES | {"turkish-web": (2033, 254, 5, 43)}
    assert {name: tuple(facts[key] for key in keys) for name, facts in listed.items()} == shapes
    assert [line.split()[0] for line in gaopt("datasets").out.splitlines()[1:]] == sorted(shapes)


@pytest.mark.parametrize("name", SHAPES)
def test_a_set_names_its_features_and_carries_its_notice(name):
    data = load_dataset(name)
    assert len(set(data.feature_names)) == data.X.shape[1]
    assert (data.split == "blocks") == (data.test is not None)
    assert catalogue()[name]["source"]
    assert "Copyright" in notice_path(name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", SHAPES)
def test_default_scores_equal_timbls_in_every_fold(gaopt, name):
    right = cross_validated(gaopt, name) == load_dataset(name).y
    assert np.bincount(fold_numbers(name), weights=right).tolist() == TIMBL_FOLDS[name]


@pytest.mark.parametrize("name", TIMBL_TEST)
def test_default_scores_on_the_exported_test_rows_equal_timbls(gaopt, name):
    gaopt(f"datasets export {name} --out train.txt --test-out test.txt")
    result = gaopt("evaluate --data train.txt --test test.txt --json").json
    assert result["score"] == TIMBL_TEST[name] / 5000


@pytest.mark.skipif(not HAS_TIMBL, reason="needs the timbl program")
@pytest.mark.parametrize("name", SHAPES)
def test_timbl_itself_makes_our_predictions(gaopt, name):
    data, folds, ours = load_dataset(name), fold_numbers(name), cross_validated(gaopt, name)
    rows = np.column_stack([data.X, data.y])
    for fold in [0] if name in TIMBL_TEST else range(10):  # TiMBL is slow on the large sets.
        held = folds == fold
        assert run_timbl(rows[~held], rows[held], "") == ours[held].tolist()


def test_export_writes_plain_or_gzipped_text(gaopt):
    assert gaopt("datasets export tag-unknown --out train.txt --test-out test.txt.gz").code == 0
    written = Path("train.txt").read_bytes(), gzip.decompress(Path("test.txt.gz").read_bytes())
    assert written == bundled_text("tag-unknown")


def test_the_treebank_is_no_table_and_carries_its_licence():
    assert [own_task(name) for name in ("turkish-web", "wsd-line", "absent")] == [
        "parse",
        "classify",
        "classify",
    ]
    assert "Version 2.0, January 2004" in notice_path("turkish-web").read_text(encoding="utf-8")
    with pytest.raises(GaoptError, match="holds sentences, for --task parse or tag"):
        load_dataset("turkish-web")


def test_the_exported_treebank_is_its_makers_file_dealt_out(gaopt):
    assert gaopt("datasets export turkish-web --out train --dev-out dev --test-out test").code == 0
    parts = ("train", "dev", "test")
    train, dev, test = (iter(Path(part).read_bytes().split(b"\n\n")) for part in parts)
    whole = b"\n\n".join(next(([train] * 8 + [dev, test])[i % 10]) for i in range(2541))
    assert hashlib.sha256(whole).hexdigest() == WEB_CONLLU


def test_export_refuses_before_it_writes_anything(gaopt):
    Path("mine.txt").write_text("precious")
    export = "datasets export tag-known --out new.txt --test-out"
    assert gaopt(export, "mine.txt").refused("mine.txt exists")
    assert gaopt(export, "./new.txt").refused("both name")
    assert gaopt(export, "absent/test.txt").refused("no folder absent")
    assert gaopt("datasets export wsd-line --out a --test-out b").refused("no test rows")
    assert gaopt("datasets export tag-known --out a --dev-out b").refused("no dev rows")
    assert gaopt("datasets export turkish-web --out a --dev-out a").refused("both name")
    assert gaopt("datasets export wsd-lin --out a").refused("Did you mean 'wsd-line'")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"mine.txt": "precious"}
