"""Word lists and word classes as further columns."""

from pathlib import Path
from random import Random

import pytest

from gaopt import evolve, load_run
from gaopt.tasks.sentences.lexicons import Lexicon
from tests.treebanks import treebank

RNG = Random(0)
TOWNS, OTHERS = (["".join(RNG.choices("abcdefgh", k=7)) for _ in range(200)] for _ in range(2))
LINE = "evolve --task tag --data train.txt --test test.txt --folds 2 --budget 1 --jobs 1 --json"


@pytest.fixture
def towns(gaopt):
    """Only the list tells a town from another word, and no word occurs twice."""
    pairs = list(zip(TOWNS, OTHERS, strict=True))
    for name, own in ("train.txt", pairs[:150]), ("test.txt", pairs[150:]):
        Path(name).write_text("".join(f"to\tO\n{a}\tB-LOC\n\nto\tO\n{b}\tO\n\n" for a, b in own))
    Path("towns.txt").write_text("\n".join(TOWNS))


def test_the_longest_entry_wins_whatever_its_case():
    lexicon = Lexicon({"new": "adj", "new york": "town", "new york times": "paper"})
    assert lexicon.cells(["New", "York", "is", "NEW"]) == ["B-town", "I-town", "_", "B-adj"]


@pytest.mark.parametrize(
    ("name", "line", "encoding"),
    [
        ("a.txt", "{}\n", "utf-8"),
        ("a.tsv", " {}\ttown\r\n\r\n", "utf-16"),
        ("a.csv", "{};x\n", "utf-8-sig"),
    ],
)
def test_a_list_tells_unseen_words_and_is_stored_in_the_model(gaopt, towns, name, line, encoding):
    Path(name).write_bytes("".join(line.format(town.title()) for town in TOWNS).encode(encoding))
    assert gaopt(LINE, "--lexicon", name, "--out", "run").json["test_score"] == 1
    assert gaopt("evolve --config run/config.toml --out run --json").json["test_score"] == 1
    Path(name).unlink()
    assert load_run("run").predict([["to", TOWNS[-1]]]) == [["O", "B-LOC"]]


def test_its_templates_are_features_and_another_list_is_another_run(gaopt, towns):
    assert gaopt(LINE).json["test_score"] < 0.85
    result = gaopt(LINE, "--lexicon", "towns.txt", "--out", "run").json
    assert "lexicon[0]" in result["feature_names"]
    Path("towns.txt").write_text("\n".join(TOWNS[1:]))
    assert gaopt(LINE, "--lexicon", "towns.txt", "--out", "run").refused("lexicon")


def test_a_list_that_matches_nothing_is_refused(gaopt, towns):
    Path("spaced.txt").write_text("".join(f"{town} town\n" for town in TOWNS))
    assert gaopt(LINE, "--lexicon", "spaced.txt").refused("spaced.txt", "a tab")


@pytest.mark.parametrize("task", ["parse", "annotate"])
def test_parsers_and_chains_take_several_from_python(tmp_path, task):
    options = {"budget": 1, "folds": 2, "out": tmp_path, "report": False}
    run = evolve(treebank(30), task=task, lexicon=[{"the", "a"}, {"of": "P"}], **options)
    assert {"s0.lexicon", "b0.lexicon2"} <= set(run.result["templates"])
    assert len(run.predict(treebank(3, 1))) == 3
