"""The chain: from plain text or bare words to all the columns of a treebank."""

import gzip
import pickle
import shutil
from io import StringIO
from pathlib import Path
from random import Random

import pytest
from udtools import udeval

from gaopt import evolve, load_run
from gaopt.cli import main
from gaopt.datasets.bundled import bundled_files
from gaopt.datasets.sentences.tokens import Written, as_sentence
from gaopt.extend import make_task
from gaopt.tasks.annotating.cutter import learn_cutter
from gaopt.tasks.annotating.lemmas import edit_between, edited
from learners.structured.perceptrons import PerceptronParser, PerceptronTagger
from tests.paths import STORED_RUNS
from tests.treebanks import is_tree, treebank

STORED = STORED_RUNS / "1.2-chain"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A little of the bundled treebank, and a chain in the folder `chain`."""
    folder, files = tmp_path_factory.mktemp("chain"), bundled_files("turkish-web", "annotate")
    for part, count in ("train", 250), ("test", 60):
        sentences = gzip.decompress(files[part].read_bytes()).decode().split("\n\n")[:count]
        (folder / f"{part}.conllu").write_text("\n\n".join([*sentences, ""]), "utf-8")
    with pytest.raises(SystemExit) as stop:
        main([*evaluation(folder).split(), "--out", str(folder / "chain")])
    assert stop.value.code == 0
    return folder


def evaluation(home):
    files = f"--data {home}/train.conllu --test {home}/test.conllu"
    return f"evaluate --task annotate {files} --jobs 1"


def official(gold, predicted):
    both = (udeval.load_conllu(StringIO(text), "-", {}) for text in (gold, predicted))
    return {name: score.f1 for name, score in udeval.evaluate(*both).items()}


def word_rows(text):
    return [line.split("\t") for line in text.splitlines() if line.partition("\t")[0].isdigit()]


def test_the_reported_scores_are_the_official_ones_of_what_predict_prints(gaopt, home):
    printed = gaopt("predict", home / "chain", home / "test.conllu").out
    scores = official((home / "test.conllu").read_text("utf-8"), printed)
    result = load_run(home / "chain").result
    reported = {each["name"]: each["score"] for each in result["further_scores"]}
    assert result["test_score"] == pytest.approx(scores["LAS"]) and scores["UPOS"] > 0.7
    for ours, theirs in ("UPOS", "UPOS"), ("XPOS", "XPOS"), ("lemmas", "Lemmas"), ("UAS", "UAS"):
        assert reported[ours] == pytest.approx(scores[theirs])
    assert not result["warnings"]


@pytest.mark.parametrize("how", ["blanked", "scrambled"])
@pytest.mark.parametrize("flags", ["", "--confidence"])
def test_the_inputs_gold_columns_change_no_output(gaopt, home, how, flags):
    text = (home / "test.conllu").read_text("utf-8")
    rng, others, lines = Random(0), word_rows(text), []
    for cells in (line.split("\t") for line in text.splitlines()):
        if cells[0].isdigit():
            cells[2:9] = ["_"] * 7 if how == "blanked" else rng.choice(others)[2:9]
        lines.append("\t".join(cells) + "\n")
    Path("other.conllu").write_text("".join(lines), "utf-8")
    printed = gaopt(f"predict {home}/chain other.conllu {flags}")
    assert printed.code == 0
    assert printed.out == gaopt(f"predict {home}/chain {home}/test.conllu {flags}").out


def test_a_word_on_each_line_gives_what_conllu_gives(gaopt, home):
    blocks = (home / "test.conllu").read_text("utf-8").split("\n\n")
    words = ("".join(f"{row[1]}\r\n" for row in word_rows(block)) for block in blocks)
    Path("words.txt").write_bytes("\r\n".join(words).encode("utf-8-sig"))
    own, usual = (
        gaopt("predict", home / "chain", f).out for f in ("words.txt", home / "test.conllu")
    )
    assert [row[:9] for row in word_rows(own)] == [row[:9] for row in word_rows(usual)] != []


def test_plain_text_comes_out_whole_as_valid_trees(gaopt, home):
    text = "Bu bir deneme. İkinci cümle\nde burada, değil mi?\n\nKonu\n\n#etiket _ 3,5 <b>"
    Path("story.txt").write_text(text, "utf-8")
    printed = gaopt("predict", home / "chain", "story.txt").out
    assert official(printed, printed)["LAS"] == 1
    texts = [line[9:] for line in printed.splitlines() if line.startswith("# text = ")]
    assert texts[0] == "Bu bir deneme." and "Konu" in texts
    assert " ".join(texts).split() == text.split()
    model = pickle.loads(pickle.dumps(load_run(home / "chain").model))
    assert [u for one in model.predict(text) for u in one["upos"]] == [
        row[3] for row in word_rows(printed)
    ]
    assert model.predict(" \n") == [] and model.predict([[]])[0]["head"] == []


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("1 Bu da bir ev gibi\n2 O da bir el gibi", "", "1 Bu da bir ev gibi 2 O da bir el gibi"),
        ("Ali\tBu ev\nCan\tO el\n", "", "Ali Bu ev Can O el"),
        ("1\tBu\n2\tev\n", "", "Bu ev"),
        ("Evet.\n\nYok.\n", "", "Evet . Yok ."),
        ("ev,\nel\n", "--read-as text", "ev , el"),
        (
            "Bu «ev» https://a.org/b?c=1 ve a.b@c.org için",
            "",
            "Bu « ev » https://a.org/b?c=1 ve a.b@c.org için",
        ),
    ],
)
def test_no_word_is_lost_to_a_wrong_guess_at_the_file(gaopt, home, text, flags, words):
    Path("new.txt").write_text(text, "utf-8")
    rows = word_rows(gaopt(f"predict {home}/chain new.txt {flags}").out)
    assert [row[1] for row in rows] == words.split()


def test_test_sentences_change_no_model_and_untagged_ones_no_tagger(tmp_path):
    def plural(sentence):
        return {**sentence, "feats": ["N=P" if w[-1] == "s" else "_" for w in sentence["word"]]}

    train = [{**one, "upos": ["_"] * len(one["word"])} for one in treebank(90)]
    train += map(plural, treebank(40, 1))
    dev = [{**one, "feats": ["Case=Nom"] * len(one["word"])} for one in treebank(9, 2)]
    test = [*map(plural, treebank(30, 3)), *train[:9]]
    options = {"task": "annotate", "method": "default", "out": tmp_path, "report": False}
    result = evolve(train, dev=dev, test=test, **options).result
    assert not any("Case" in template for template in result["templates"])
    scores = {each["name"]: each["score"] for each in result["further_scores"]}
    assert scores["FEATS"] > 0.97 and scores["UPOS"] > 0.9


def test_uncertain_words_hold_more_of_the_errors_wherever_their_sentence_stands(gaopt, home):
    gold = word_rows((home / "test.conllu").read_text("utf-8"))
    rows = word_rows(gaopt(f"predict {home}/chain {home}/test.conllu --confidence").out)
    marked = [(float(r[9][-4:]), r[6:8] == true[6:8]) for r, true in zip(rows, gold, strict=True)]
    is_right = [right for _, right in sorted(marked, key=lambda pair: pair[0])]
    third = len(rows) // 3
    assert sum(is_right[-third:]) > 2 * sum(is_right[:third])
    run = load_run(home / "chain")
    last = run.predict(home / "test.conllu", confidence=True)[-1]
    assert run.predict([last["word"]], confidence=True) == [last]


def test_evaluate_trains_the_chain_once(gaopt, home, monkeypatch):
    trained, fit = [], PerceptronParser.fit
    monkeypatch.setattr(PerceptronParser, "fit", lambda *a: trained.append(a[1]) or fit(*a))
    for flags in "", "--task parse --out parser --folds 3":
        trained.clear()
        assert gaopt(f"{evaluation(home)} --out chain {flags}").code == 0
        sizes = [len(words.bounds) for words in trained if len(words.bounds) > 1]
        assert sizes.count(250) == 1 and len(sizes) == (4 if flags else 1)


def test_the_parser_learns_from_tags_as_wrong_as_those_of_new_text(monkeypatch):
    """The tags are random, so only a tagger that has seen a word's sentence can know them."""
    rng, sentences = Random(0), treebank(150)
    for number, one in enumerate(sentences):
        one["word"] = [f"w{number}x{place}" for place in range(len(one["word"]))]
        one["upos"] = rng.choices("AB", k=len(one["word"]))
    seen, fit = [], PerceptronParser.fit
    monkeypatch.setattr(PerceptronParser, "fit", lambda *a: seen.append(a[1]) or fit(*a))
    task = make_task(sentences, task="annotate")
    model = task.fit([task.default])

    def accuracy(tags):
        pairs = zip(sum(tags, []), sum((one["upos"] for one in sentences), []), strict=True)  # noqa: RUF017
        return sum(own == true for own, true in pairs) / sum(map(len, tags))

    assert accuracy([one["upos"] for one in model.predict(sentences)]) > 0.9
    assert accuracy(seen[-1].column("upos")) < 0.6


def test_a_search_trains_the_taggers_once_for_each_fold_on_any_number_of_cores(
    tmp_path, monkeypatch
):
    count, fit = [], PerceptronTagger.fit
    monkeypatch.setattr(PerceptronTagger, "fit", lambda *a: count.append(1) or fit(*a))
    options = {"task": "annotate", "dev": treebank(30, 1), "test": treebank(30, 2), "budget": 6}
    runs = [
        evolve(treebank(60), out=tmp_path / str(jobs), jobs=jobs, report=False, **options)
        for jobs in (1, 2)
    ]
    assert len(count) == 2 * 8  # UPOS for the whole and five parts; its cutter, and the floor's.
    assert runs[0].result["test_score"] == runs[1].result["test_score"] > 0.7
    (sentence,) = runs[0].predict([["the", "bodion", "komed"]])
    assert sentence["upos"] == ["D", "N", "V"] and is_tree(sentence["head"])
    assert sentence["lemma"] == ["_"] * 3


@pytest.mark.parametrize("seed", range(50))
def test_an_edit_makes_its_lemma_from_its_word(seed):
    rng = Random(seed)
    word, lemma = ("".join(rng.choices("abAßİé", k=rng.randint(1, 6))) for _ in range(2))
    assert edited(word, edit_between(word, lemma)) == lemma


def test_an_edit_carries_over_to_other_words():
    assert edited("Gesagt", edit_between("gemacht", "machen")) == "sagen"
    assert edited("İller", edit_between("Evler", "ev")) == "il"


def written(*tokens):
    """A token is `form`, or `form=word+word`. One that ends in ~ has no space after it."""
    parts = [(token.rstrip("~").partition("="), token.endswith("~")) for token in tokens]
    own = [Written(form, tuple((words or form).split("+")), g) for (form, _, words), g in parts]
    return as_sentence(own, 1, False)


def test_the_cutter_learns_abbreviations_and_multiword_tokens():
    nouns = ["chat", "chien", "pain", "vin"] * 8
    lessons = [written("M.", "Roy", "parle", "du=de+le", f"{noun}~", ".") for noun in nouns]
    lessons[1::3] = [written("Le", f"{noun}~", ".") for noun in nouns[1::3]]
    first, second = learn_cutter(lessons, 0).cut("M. Roy parle du thé. Du pain.")
    assert first["word"] == ["M.", "Roy", "parle", "de", "le", "thé", "."]
    assert second["word"] == ["De", "le", "pain", "."]
    assert "4-5\tdu" + "\t_" * 8 in first.origin.lines


def test_the_cutter_learns_a_script_without_spaces():
    rng, words = Random(0), ["我们~", "喜欢~", "猫~", "学校~"]
    lessons = [written(*rng.choices(words, k=3), "。~") for _ in range(60)]
    cut = learn_cutter(lessons, 0).cut("我们喜欢学校。猫喜欢我们。")
    assert [one["word"] for one in cut] == [
        ["我们", "喜欢", "学校", "。"],
        ["猫", "喜欢", "我们", "。"],
    ]


def test_a_parser_says_that_its_scores_rest_on_gold_tags(gaopt, home):
    line = f"{evaluation(home)} --task parse"
    assert "gold tags" in gaopt(line).err
    assert "gold tags" not in gaopt(line, "--ignore", "lemma,upos,xpos,feats").err


def test_a_stored_chain_with_a_vote_and_a_lexicon_predicts_as_it_did(gaopt, tmp_path):
    """Never regenerate this folder."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert gaopt("export chain --slim --out slim").code == 0
    for folder in "chain", "slim":
        assert gaopt("predict", folder, "story.txt").out == Path("story.conllu").read_text("utf-8")
