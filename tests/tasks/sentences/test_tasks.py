"""Tagging and parsing from end to end, alone and with the options that all tasks share."""

import json
import re
from io import StringIO
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from udtools import udeval

import gaopt as api
from tests.runs.test_release_1_0 import break_off, fits
from tests.treebanks import is_tree, tagged, treebank, write_conllu

FILES = "--data train.conllu --dev dev.conllu --test test.conllu"
both = pytest.mark.parametrize("task", ["tag", "parse"])


@pytest.fixture(autouse=True)
def _files(gaopt):
    for seed, name in enumerate(["train", "dev", "test"]):
        write_conllu(Path(f"{name}.conllu"), treebank(40, seed))


@pytest.fixture
def evolve(gaopt):
    def run(task, more="", files=FILES):
        budget = "" if "--budget" in more else "--budget 6"
        return gaopt(f"evolve --task {task} {files} --jobs 1 --json --out run {budget} {more}")

    return run


@pytest.mark.parametrize("learner", ["perceptron", "timbl"])
def test_the_test_score_is_the_official_las_of_what_predict_prints(gaopt, evolve, learner):
    result = evolve("parse", f"--learner {learner}").json
    texts = Path("test.conllu").read_text(), gaopt("predict run test.conllu").out
    scores = udeval.evaluate(*(udeval.load_conllu(StringIO(text), "", {}) for text in texts))
    assert result["test_score"] == pytest.approx(scores["LAS"].f1)
    assert result["majority_score"] < 0.5 < 0.8 < result["test_score"] < 1


@both
def test_predict_never_looks_at_gold(gaopt, evolve, task):
    evolve(task)
    blank = {"tag": ["upos"], "parse": ["head", "deprel"]}[task]
    bare = [one | {name: "_" * len(one["word"]) for name in blank} for one in treebank(40, 2)]
    write_conllu(Path("bare.conllu"), bare)
    assert gaopt("predict run bare.conllu").out == gaopt("predict run test.conllu").out != ""


@both
def test_a_sentence_of_a_thousand_tokens_works(evolve, task):
    long = {
        "word": ["the", "bos"] * 500,
        "upos": ["D", "N"] * 500,
        "head": [*range(2, 1001), 0],
        "deprel": ["dep"] * 999 + ["root"],
    }
    write_conllu(Path("train.conllu"), [*treebank(40), long])
    assert evolve(task, "--budget 3").json["failed_fits"] == 0
    (predicted,) = api.load_run("run").predict(write_conllu(Path("long.conllu"), [long]))
    assert len(predicted) == 1000 and (task == "tag" or is_tree([h for h, _ in predicted]))


@both
def test_a_model_loads_from_plain_arrays_without_training(gaopt, evolve, task, monkeypatch):
    evolve(task)
    assert all(a.dtype != object for a in np.load("run/model.npz", allow_pickle=False).values())
    assert "units" not in Path("run/model.json").read_text()
    monkeypatch.delattr("learners.structured.models.SentenceModel.fit")
    assert gaopt("predict run test.conllu").code == 0
    Path("run/model.npz").write_bytes(Path("run/model.npz").read_bytes()[:-40])
    assert gaopt("predict run test.conllu").refused("model.npz")


@pytest.mark.parametrize(
    ("task", "more"), [("tag", ""), ("parse", ""), ("tag", "--lag 3 --population 6")]
)
def test_resuming_and_workers_change_nothing(evolve, task, more):
    whole = evolve(task, f"--budget 24 {more}").json
    path = [fit["params"] for fit in fits(Path("run/journal.jsonl"))]
    break_off(Path("run"))
    resumed = evolve(task, f"--budget 24 {more} --jobs 2").json
    assert [fit["params"] for fit in fits(Path("run/journal.jsonl"))] == path
    assert {**resumed, "seconds": 0} == {**whole, "seconds": 0}
    assert any("join" in name for params in path for name in params)


def test_fresh_seeds_pick_the_winner(evolve):
    Path("poor.txt").write_text("s0.word\nb0.word\ns0.suffix1\nb0.suffix1\nb1.suffix1\n")
    result = evolve("parse", "--templates poor.txt --conjunctions 0 --budget 20").json
    finalists = result["finalists"]
    means = [round(fmean(one["fresh_scores"]), 9) for one in finalists]
    assert len(finalists) >= 5 and means[0] == max(means) > min(means)
    assert finalists[0]["params"] == result["params"] and "random_state" not in result["params"]
    assert any(len(set(one["fresh_scores"])) > 1 for one in finalists)


@both
def test_a_runs_templates_rebuild_its_model(gaopt, evolve, reports, task):
    result = evolve(task, "--budget 12").json
    own = {name: value for name, value in result["params"].items() if "join" not in name}
    settings = " ".join(f"--set {name}={value}" for name, value in own.items())
    line = f"evaluate --task {task} --data train.conllu --test test.conllu --json {settings}"
    assert gaopt(f"{line} --templates run/templates.txt").json["score"] == result["test_score"]


def test_the_ga_composes_what_the_templates_lack(evolve):
    Path("poor.txt").write_text("# Alone, these say little.\ns0.word\nb0.word\nb1.word\n")
    result = evolve("parse", "--templates poor.txt --budget 30").json
    assert result["test_score"] > result["default_score"] + 0.1
    assert any("+" in template for template in result["templates"])


def test_each_point_of_a_front_predicts(gaopt, evolve):
    front = evolve("parse", "--pareto --population 8 --budget 24").json["front"]
    sizes = [len(point["features"]) for point in front]
    assert len(front) > 1
    for number, size in enumerate(sizes, 1):
        assert len(api.load_run("run", point=number).model.templates_) == size


def test_a_cap_holds_and_starts_from_the_first_templates(evolve):
    assert evolve("parse", "--max-features 5 --force s0.upos").json["n_features"] <= 5
    assert fits(Path("run/journal.jsonl"))[0]["features"][:4] == [1, 2, 3, 4]


@both
def test_compare_resamples_sentences(gaopt, task):
    line = f"compare --task {task} {FILES} --methods majority,default,ga --budget 4 --jobs 1 --json"
    result = gaopt(line).json
    assert result["unit"] == "sentence"
    assert result["methods"]["ga"]["test_score"] > result["methods"]["majority"]["test_score"]


def test_the_learner_can_be_a_gene(evolve):
    assert evolve("tag", "--learner perceptron,timbl --budget 10").json["failed_fits"] == 0
    learners = {fit["params"]["learner"] for fit in fits(Path("run/journal.jsonl"))}
    assert learners == {"perceptron", "timbl"}


def test_python_takes_lists_of_sentences():
    pairs = [list(zip(one["word"], one["tag"], strict=True)) for one in tagged(80)]
    run = api.evolve(pairs, task="tag", budget=3, jobs=1, report=False)
    assert run.predict([["the", "zzion", "zzed"]]) == [["D", "N", "V"]]


def test_the_final_model_learns_from_dev_only_if_asked(evolve):
    marked = treebank(40, 1)
    marked[0]["upos"][0] = "DEV"
    write_conllu(Path("dev.conllu"), marked)
    for flag in ("", "--train-on-dev"):
        assert evolve("tag", f"--budget 2 {flag}").json["trained_on_dev"] == bool(flag)
        assert ("DEV" in api.load_run("run").model.classes_) == bool(flag)


def test_a_table_takes_a_dev_file_too(gaopt, table):
    rows = table.read_text().splitlines(keepends=True)
    Path("a.txt").write_text("".join(rows[:80]))
    Path("b.txt").write_text("".join(rows[80:]))
    searched = gaopt("baseline --method default --data a.txt --dev b.txt --holdout 0 --json").json
    assert (
        searched["search_score"] == gaopt("evaluate --data a.txt --test b.txt --json").json["score"]
    )
    assert json.loads(Path(searched["run_dir"], "result.json").read_text())["dev_rows"] == 40


@pytest.mark.parametrize(
    ("task", "more", "cause"),
    [
        ("tag", "--ensemble 3", "ensemble"),
        ("parse", "--race", "dev"),
        ("parse", "--learner tree", "tree"),
        ("parse", "--scoring span_f1", "las"),
        ("parse", "--pareto --conjunctions 3", "--pareto"),
        ("parse", "--set decoder=greedy", "decoder"),
        ("parse", "--set epochs=0", "epochs"),
        ("tag", "--scoring span_f1", "B-PER"),
        ("tag", "--folds 3 --train-on-dev", "--folds"),
    ],
)
def test_what_cannot_take_effect_is_refused(evolve, task, more, cause):
    assert evolve(task, more).refused(cause)


@pytest.mark.parametrize(
    ("task", "template", "cause"),
    [
        ("parse", "s0.colour", "colour"),
        ("parse", "word[0]", "s0.upos"),
        ("parse", "s0.upos+", "''"),
        ("parse", "+".join(f"s{depth}.upos" for depth in range(6)), "at most 5"),
        ("tag", "tag[1]", "tag[-1]"),
        ("tag", "head[0]", "head"),
    ],
)
def test_a_bad_template_is_refused_with_its_line(evolve, task, template, cause):
    Path("mine.txt").write_text(f"# Mine\n\n{template}\n")
    assert evolve(task, "--templates mine.txt").refused("mine.txt, line 3", cause)


def test_what_is_blank_or_seen_twice_gets_a_warning(evolve):
    write_conllu(Path("dev.conllu"), [o | {"upos": "_" * len(o["word"])} for o in treebank(40, 1)])
    Path("mine.txt").write_text("s0.upos\nb0.UPOS\n")
    with pytest.warns(UserWarning) as caught:
        evolve("parse", "--templates mine.txt --budget 1")
    said = " ".join(str(warning.message) for warning in caught)
    assert "upos, but the dev sentences have only _" in said and "a value for b0.UPOS" in said
    files = "--data train.conllu --dev train.conllu --test test.conllu"
    (warning,) = evolve("tag", "--budget 1 --out other", files).json["warnings"]
    assert "40 dev sentences are also training sentences" in warning


def test_dev_and_test_sentences_are_checked_like_the_others():
    wider = [one | {"pos": one["tag"]} for one in tagged(20)]
    with pytest.raises(api.GaoptError, match="dev sentences have the columns"):
        api.evolve(wider, task="tag", dev=tagged(5))
    train, test = ([[("x", "O"), ("y", tag)]] * 9 for tag in ("B-PER", "NOUN"))
    with pytest.raises(api.GaoptError, match="NOUN"):
        api.evolve(train, task="tag", test=test, scoring="span_f1")


def test_random_search_starts_from_the_default_as_the_ga_does(gaopt):
    result = gaopt(f"baseline --method random --task parse {FILES} --budget 1 --json").json
    assert result["search_score"] == result["default_search_score"]


@pytest.mark.parametrize("scoring", ["accuracy", "span_f1"])
@pytest.mark.parametrize("name", ["conllu", "columns"])
def test_significance_scores_two_taggers_as_evaluate_does(gaopt, name, scoring):
    spanned = {"D": "B-NP", "A": "I-NP", "N": "I-NP"}
    for seed, part in enumerate(["train", "test"]):
        corpus = [
            o | {"upos": [spanned.get(t, "O") for t in o["upos"]]} for o in treebank(30, seed)
        ]
        rows = (enumerate(zip(o["word"], o["upos"], strict=True), 1) for o in corpus)
        text = ("".join(f"{n}\t{word}\t{tag}\t-\n" for n, (word, tag) in own) for own in rows)
        Path(f"{part}.columns").write_text("".join(f"# text = x\n{one}\n" for one in text))
        write_conllu(Path(f"{part}.conllu"), corpus)
    own = f"--scoring {scoring} " + "--columns -,word,tag" * (name == "columns")
    line = f"evaluate --task tag --data train.{name} --test test.{name} {own}"
    systems = {"a": "perceptron", "b": "majority"}
    scores = [
        gaopt(f"{line} --learner {learner} --predictions {key} --json").json["score"]
        for key, learner in systems.items()
    ]
    judged = gaopt(f"significance test.{name} a b --format tags {own} --json").json
    assert [judged[key]["score"] for key in systems] == pytest.approx(scores)
    assert judged["significant"] and judged["unit"] == "sentence"
    assert gaopt(f"significance test.{name} a b").refused("--format tags")
    assert re.search(r"\(\d+ of \d+ (words|spans) right", gaopt(line).out)
