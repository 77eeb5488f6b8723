"""What a trained tagger or parser gives for new sentences."""

import json
import pickle
import warnings
from io import StringIO
from pathlib import Path

import pytest
from udtools import udeval

import gaopt as api
from tests.treebanks import tagged, treebank, write_conllu

QUICK = "--folds 2 --jobs 1 --json --out run"
ENTITIES = "Ana B-PER\nLund I-PER\nvisits O\nOslo B-LOC\nnow O\n. O\n\n" * 10
NEW = (
    "# text = Oslo.\n1\tOslo\tOslo\tPROPN\t_\t_\t0\troot\t_\tSpaceAfter=No{}\n"
    "2\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t{}\n\n"
)


def as_in_release_1_1(path):
    record = json.loads(path.read_text())
    del record["scheme"], record["profile"]
    record["layout"] = {"columns": record["layout"]["columns"]}
    path.write_text(json.dumps({**record, "version": 2}))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("prefix", ["B-", ""])
def test_an_entity_tagger_keeps_upos_and_writes_to_misc(gaopt, prefix, is_old):
    Path("train").write_text(ENTITIES if prefix else ENTITIES.replace("B-", "").replace("I-", ""))
    Path("new").write_text(NEW.format("", "_"))
    assert gaopt(f"evaluate --task tag --data train --scoring span_f1 {QUICK}").json["score"] == 1
    if is_old:
        as_in_release_1_1(Path("run/model.json"))
    written = gaopt("predict run new").out
    assert written == NEW.format(f"|NER={prefix}LOC", "NER=O")
    texts = NEW.format("", "_"), written
    scores = udeval.evaluate(*(udeval.load_conllu(StringIO(text), "", {}) for text in texts))
    assert scores["UPOS"].f1 == scores["LAS"].f1 == 1


def test_an_entity_tagger_can_read_upos(gaopt):
    Path("train").write_text("Oslo PROPN B-LOC\n. PUNCT O\n\n" * 10)
    Path("new").write_text(NEW.format("", "_"))
    assert gaopt(f"evaluate --task tag --data train --columns word,upos,tag {QUICK}").code == 0
    assert gaopt("predict run new").out == NEW.format("|NER=B-LOC", "NER=O")


def test_an_entity_tagger_is_not_scored_against_upos(gaopt):
    Path("train").write_text(ENTITIES)
    Path("new").write_text(NEW.format("", "_"))
    assert gaopt("evaluate --task tag --data train --test new").refused("MISC's NER")


def test_a_span_never_starts_inside_but_an_old_model_predicts_as_it_did(gaopt):
    places = [f"{first} B-LOC\n{last} I-LOC\n" for first, last in (("New", "York"), ("Old", "Goa"))]
    Path("train").write_text("".join(f"we O\nsaw O\n{one}today O\n\n" for one in places) * 5)
    assert gaopt(f"evaluate --task tag --data train --learner majority {QUICK}").code == 0
    assert api.load_run("run").predict([["saw", "York"]]) == [["O", "B-LOC"]]
    as_in_release_1_1(Path("run/model.json"))
    assert api.load_run("run").predict([["saw", "York"]]) == [["O", "I-LOC"]]


def test_a_parser_learns_several_roots(gaopt):
    forest = {
        "word": ["the", "cat", "sleeps", "."],
        "upos": ["DET", "NOUN", "VERB", "PUNCT"],
        "head": [2, 3, 0, 0],
        "deprel": ["det", "nsubj", "root", "punct"],
    }
    path = write_conllu(Path("train"), [forest] * 10)
    done = gaopt(f"evaluate --task parse --data train {QUICK}")
    assert done.json["score"] == 1 and "several roots" in done.err
    assert gaopt("predict run train").out == path.read_text()
    assert sorted(api.load_run("run").model.classes_) == sorted(forest["deprel"])


@pytest.mark.parametrize("folder", ["run", "slim"])
def test_another_tag_set_gets_a_warning(gaopt, folder):
    write_conllu(Path("train"), treebank(40))
    other = [one | {"upos": [tag * 2 for tag in one["upos"]]} for one in treebank(5, 1)]
    write_conllu(Path("new"), other)
    assert gaopt(f"evaluate --task parse --data train {QUICK}").code == 0
    assert gaopt("export run --slim --out slim").code == 0
    with pytest.warns(UserWarning, match="upos .* another tag set"):
        gaopt(f"predict {folder} new")
    with pytest.warns(UserWarning, match="upos .* another tag set"):
        api.load_run(folder).predict(other)
    with warnings.catch_warnings(action="error"):
        api.load_run(folder).predict(treebank(5, 1))
    assert json.loads(Path(folder, "model.json").read_text())["profile"] == {"upos": list("ADNPV")}


def test_a_tagger_learns_over_500_tags(gaopt):
    lines = (f"w{n} T{n}\n" + "\n" * (n % 10 == 9) for n in range(620))
    Path("train").write_text("".join(lines) * 2)
    line = "evaluate --task tag --data train --set decoder=greedy --folds 2 --json"
    assert gaopt(line).json["score"] == 1


def test_a_run_and_its_model_predict_after_pickling_and_skip_an_empty_sentence(tmp_path):
    run = api.evolve(tagged(40), task="tag", budget=1, jobs=1, report=False, out=tmp_path / "run")
    sentences, tags = [[], ["the", "zzion", "zzed"], []], [[], ["D", "N", "V"], []]
    assert run.predict(sentences) == run.model.predict(sentences) == tags
    assert pickle.loads(pickle.dumps(run)).predict(sentences) == tags
    assert run.predict([[]]) == [[]]


def test_significance_reads_word_tag_text_and_conllu_plus(gaopt):
    for name, tag in (("gold", "N"), ("a", "N"), ("b", "V")):
        Path(name).write_text(f"the/D cat/{tag}\n" * 5)
        words = f"1\tthe\t2\tdet\n2\tcat\t0\t{tag}\n\n" * 5
        Path(f"{name}.plus").write_text(f"# global.columns = ID FORM HEAD DEPREL\n{words}")
    for line in ("gold a b --format tags", "gold.plus a.plus b.plus"):
        result = gaopt(f"significance {line} --json").json
        assert (result["a"]["score"], result["b"]["score"]) == (1, 0.5)
