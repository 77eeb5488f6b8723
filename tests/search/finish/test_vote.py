"""Parsers that are bred and chosen for their vote."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from gaopt import GaoptError, evolve, load_run
from gaopt.search.finish.jury import by_help
from tests.treebanks import is_tree, tagged, treebank

TEMPLATES = ["s0.suffix1+b0.suffix1", "s0.word", "b0.word", "b1.suffix1", "s0.prefix1+b0.prefix1"]


def search(out, task="parse", **options):
    """With poor templates, so that parsers err. The test sentences are the dev sentences."""
    usual = {"dev": treebank(80, 1), "test": treebank(80, 1), "budget": 22, "ensemble": 5}
    usual |= {"templates": TEMPLATES, "conjunctions": 0, "report": False}
    return evolve(treebank(25), task=task, out=out, **usual | options)


def test_a_weaker_candidate_that_errs_elsewhere_comes_before_a_copy_of_the_best():
    best, other = np.zeros((2, 100), np.int32)
    best[:20], other[20:45] = 1, 2
    assert list(by_help(np.array([best, best, other]), best * 0)) == [0, 2, 1]


@pytest.mark.parametrize("task", ["parse", "annotate"])
@pytest.mark.parametrize("scoring", ["las", "uas"])
def test_the_votes_search_score_is_that_of_the_stored_model(tmp_path, task, scoring):
    result = search(tmp_path, task, scoring=scoring).result
    assert result["model_search_score"] == pytest.approx(result["test_score"])
    assert result["model_search_score"] > result["search_score"] and result["voters"] == 5
    kinds = {(one["params"]["system"], one["params"]["direction"]) for one in result["ensemble"]}
    assert len(kinds) > 1
    sentences = treebank(80, 1)
    answers = load_run(tmp_path).predict(sentences)
    heads = [one["head"] if task == "annotate" else [h for h, _ in one] for one in answers]
    is_right = np.concatenate(heads) == np.concatenate([one["head"] for one in sentences])
    (uas,) = (each["score"] for each in result["further_scores"] if each["name"] == "UAS")
    assert all(map(is_tree, heads)) and is_right.mean() == pytest.approx(uas)


@pytest.mark.parametrize("keeps_answers", [True, False])
def test_an_extended_search_takes_the_path_of_an_unbroken_one(tmp_path, keeps_answers):
    whole = search(tmp_path / "whole", jobs=2).result
    search(tmp_path / "parts", budget=15)
    if not keeps_answers:
        shutil.rmtree(tmp_path / "parts" / "probabilities-2")
    parts = search(tmp_path / "parts").result
    assert parts["ensemble"] == whole["ensemble"] and parts["history"] == whole["history"]


def test_the_population_is_ranked_for_the_vote(tmp_path, monkeypatch):
    bred = search(tmp_path / "bred").result["history"]
    monkeypatch.setattr("gaopt.search.finish.jury.Jury.ranking", lambda jury: None)
    assert search(tmp_path / "plain").result["history"] != bred


def test_a_vote_marks_its_certainty_and_its_report_calls_it_a_vote(tmp_path):
    run = search(tmp_path, report=True)
    arcs = [arc for tree in run.predict(treebank(30, 2), confidence=True) for arc in tree]
    assert 0 <= min(arc[2] for arc in arcs) < max(arc[2] for arc in arcs) <= 1
    page = Path(tmp_path, "report.html").read_text("utf-8")
    assert "Members of the vote" in page and "blend" not in page


@pytest.mark.parametrize(
    "more", [{"pareto": True}, {"max_features": 2}, {"race": True}, {"task": "tag"}]
)
def test_what_cannot_vote_is_refused(tmp_path, more):
    sentences = tagged(9) if "task" in more else treebank(9)
    with pytest.raises(GaoptError, match=r"vote|ensemble"):
        evolve(sentences, out=tmp_path, **{"task": "parse", "ensemble": 3, **more})
