import gzip
import shutil
import subprocess
from pathlib import Path

import pytest
from scipy import stats
from sklearn.metrics import f1_score

from tests.tables import symbolic_rows, write_rows

COMMAND = "significance gold a b"
GOLD = ["noun phrase", "#", "verb, past"] * 8
A = [*GOLD[:-1], "#"]
B = [*GOLD[1:10], *GOLD[9:]]  # Wrong on the first nine rows.
PARSE = """\
# text = Don't go.
1-2 Don't _ _ _ _ _ _ _ _
1 Do _ AUX _ _ 3 aux _ _
2 n't _ PART _ _ 3 advmod _ _
3 go _ VERB _ _ 0 root _ _
3.1 go _ VERB _ _ _ _ 3:conj _
4 . _ PUNCT _ _ 3 punct _ _

1 New~York _ PROPN _ _ 2 nsubj _ _
2 # _ SYM _ _ 0 root _ _

""".replace(" ", "\t").replace("~", " ")
# One wrong label, and two wrong heads of which one is on punctuation.
WORSE = (
    PARSE.replace("advmod", "aux").replace("3\tpunct", "1\tpunct").replace("2\tnsubj", "_\tnsubj")
)


@pytest.fixture
def write(tmp_path):
    def files(gold=GOLD, a=A, b=B, **others):
        for name, content in {"gold": gold, "a": a, "b": b, **others}.items():
            text = content if isinstance(content, str) else "\n".join(content) + "\n"
            (tmp_path / name).write_text(text, encoding="utf-8")

    return files


def in_sentences(labels, length):
    return [label + "\n" * (row % length == length - 1) for row, label in enumerate(labels)]


def scores(result):
    return [result[system]["score"] for system in "ab"]


def test_labels_are_scored_and_tested_by_row(gaopt, write):
    write()
    result = gaopt(COMMAND, "--json").json
    exact = stats.binomtest(1, 10).pvalue
    assert scores(result) == [23 / 24, 15 / 24]
    assert (result["test"], result["p_value"]) == ("mcnemar", pytest.approx(exact))
    assert result["p_values"]["randomisation"] == pytest.approx(exact, abs=0.006)
    assert 0 < result["difference_interval"][0] < 8 / 24 < result["difference_interval"][1]
    assert result["classes"]["#"]["a"] == {"precision": 8 / 9, "recall": 1, "f1": 16 / 17}


def test_the_last_line_names_the_winner_in_either_order(gaopt, write):
    write()
    finished = gaopt("significance gold b a")
    assert finished.out.splitlines()[-1].startswith("B (a) beats A (b): accuracy 95.83 against 62")
    assert "Read gold as one label a line: 24 rows." in finished.err
    same = gaopt("significance gold a a").out.splitlines()[-1]
    assert same.startswith("No detectable difference") and "p = 1.000" in same


def test_scoring_picks_the_metric(gaopt, write):
    write()
    result = gaopt(COMMAND, "--json", "--scoring", "f1_macro").json
    assert scores(result) == pytest.approx([f1_score(GOLD, y, average="macro") for y in (A, B)])
    assert list(result["p_values"]) == ["randomisation"]


@pytest.mark.parametrize("how", ["blank lines", "option"])
def test_sentences_and_groups_are_shuffled_whole(gaopt, write, how):
    groups = [f"text {row // 3}" for row in range(24)]
    write(gold=in_sentences(GOLD, 3) if how == "blank lines" else GOLD, groups=groups)
    result = gaopt(COMMAND, "--json", *(["--groups", "groups"] if how == "option" else [])).json
    assert result["n_units"] == 8
    # A leads by 3, 3, 3 and -1: 4 of the 16 ways to swap these give 8 or more.
    assert result["p_value"] == pytest.approx(4 / 16, abs=0.02)


def test_compressed_and_windows_files_read_the_same(gaopt, write):
    write()
    Path("a").write_bytes(gzip.compress(Path("a").read_bytes()))
    Path("b").write_bytes("\r\n".join(B).encode("utf-16"))
    assert scores(gaopt(COMMAND, "--json").json) == [23 / 24, 15 / 24]


def test_labels_cannot_drive_the_terminal(gaopt, write):
    write(a=["\x1b[2J[red]", *A[1:]])
    assert "\\x1b[2J[red]" in gaopt(COMMAND).out


@pytest.mark.parametrize("separator", [",", " ", "\t"])
@pytest.mark.parametrize("extras", ["", " { 0 2.00000, 1 1.00000 }        0.5000000000000"])
@pytest.mark.parametrize("gold_is_table", [False, True])
def test_timbl_output_is_read_up_to_its_prediction(gaopt, write, separator, extras, gold_is_table):
    rows = [separator.join(row) for row in ("{00", "}11", "x11", "y00")]
    a, b = (
        [row + separator + label + extras for row, label in zip(rows, labels, strict=True)]
        for labels in ("0111", "1011")
    )
    write(rows if gold_is_table else list("0110"), a, b)
    assert scores(gaopt(COMMAND, "--json").json) == [3 / 4, 1 / 4]


def test_a_gold_table_may_have_a_header_and_quotes(gaopt, write):
    write(gold=["id,class", *(f'{row},"{label}"' for row, label in enumerate(GOLD))])
    assert scores(gaopt(COMMAND, "--json").json) == [23 / 24, 15 / 24]


def test_timbl_output_as_gold_needs_the_format(gaopt, write):
    write(*[["f,X,X", "g,Y,X", "h,Y,Y", "i,X,X"]] * 3)
    assert gaopt(COMMAND).refused("--format timbl")
    assert scores(gaopt(COMMAND, "--json", "--format", "timbl").json) == [3 / 4, 3 / 4]


@pytest.mark.skipif(not shutil.which("timbl"), reason="timbl is not installed")
def test_scores_are_those_that_timbl_reports(gaopt, tmp_path):
    write_rows(tmp_path / "train", symbolic_rows(40, seed=0))
    write_rows(tmp_path / "gold", symbolic_rows(60, seed=1))
    reports = [
        subprocess.check_output(f"timbl -f train -t gold {options}".split(), text=True)
        for options in ("-o a +vdb+di+md", "-o b -w0 -k3 -G0 +vn+cf+db+di")
    ]
    for score, report in zip(scores(gaopt(COMMAND, "--json").json), reports, strict=True):
        assert f"({round(60 * score)}/60)" in report


def test_parses_get_attachment_scores(gaopt, write):
    write(PARSE, PARSE, WORSE)
    result = gaopt(COMMAND, "--json").json
    found = {name: scores(own) for name, own in result["scores"].items()}
    assert found == {"las": [1, 3 / 6], "uas": [1, 4 / 6], "label_accuracy": [1, 5 / 6]}
    assert (result["unit"], result["n_units"]) == ("sentence", 2)
    assert result["p_value"] is result["test"] is None and "Not tested" in result["verdict"]
    assert result["classes"]["aux"]["b"] == {"precision": 1 / 2, "recall": 1, "f1": 2 / 3}
    assert result["classes"]["nsubj"]["b"]["recall"] == 0
    assert "too few sentences" in result["verdict"]


def test_las_ignores_subtypes_as_the_official_scorer_does(gaopt, write):
    plain = PARSE.replace("New York", "York")
    gold = plain.replace("aux", "aux:pass").replace("nsubj", "nsubj:pass")
    write(gold, plain.replace("advmod", "advmod:neg"), gold.replace("advmod", "obl"))
    # What `udeval -v` of udtools prints for these files.
    assert scores(gaopt(COMMAND, "--json").json) == pytest.approx([1, 0.8333], abs=5e-5)


@pytest.mark.parametrize(("tag", "words"), [("PUNCT", 5), ("Fp", 4)])
def test_punctuation_goes_by_universal_tag_or_else_by_characters(gaopt, write, tag, words):
    write(PARSE.replace("PUNCT", tag), PARSE, WORSE)
    result = gaopt(COMMAND, "--json", "--no-punctuation", "--scoring", "uas").json
    assert (result["n_rows"], result["b"]["score"]) == (words, (words - 1) / words)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ((GOLD, A, B[:20]), ["gold, line 21", "b, which ends after 20"]),
        ((GOLD, [*A, "#"], B), ["a, line 25"]),
        ((in_sentences(GOLD, 3), in_sentences(A, 4), B), ["gold, line 5 starts", "a, line 4"]),
        ((list("XYX"), list("XYX"), ["f,X,X", "h,X,X"]), ["b, line 2", "'X'", "'Y'"]),
        ((list("XYX"), list("XYX"), ["f,X,X", "Y,X", "h,X,X"]), ["b, line 2", "3 columns"]),
        ((GOLD, A, ["other"] * 24), ["No label of b"]),
        ((GOLD, "\n", B), ["a is empty"]),
        ((GOLD, PARSE, B), ["a looks like a CoNLL parse"]),
        ((PARSE, PARSE, PARSE.replace("\tn't", "\tnot")), ["b, line 4", "'not'"]),
        ((PARSE, PARSE.replace("\n\n", "\n"), PARSE), ["gold, line 9 starts", "a, line 8"]),
        ((PARSE, A, PARSE), ["a, line 1", "8 to 10 columns"]),
        ((WORSE, PARSE, PARSE), ["gold, line 9", "head"]),
    ],
)
def test_faulty_files_are_refused_at_the_first_faulty_line(gaopt, write, files, words):
    write(*files)
    assert gaopt(COMMAND).refused(*words)


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--scoring las", "f1_macro"),
        ("--format conl", "conll"),
        ("--format labels,labels", "three"),
        ("--format conll,labels,labels", "only with parses"),
        ("--no-punctuation", "CoNLL"),
        ("--seed -1", "seed"),
        ("--groups short", "short, which ends"),
    ],
)
def test_options_that_cannot_apply_are_refused(gaopt, write, options, word):
    write(short=["one"])
    assert gaopt(f"{COMMAND} {options}").refused(word)


@pytest.mark.parametrize("flags", ["a a b", "gold a b", "a a b --format timbl"])
def test_a_runs_predictions_are_read_by_their_header(gaopt, flags):
    Path("gold").write_text("=x\ny\ny\n")
    Path("a").write_text("row,true,predicted,probability:y\n1,'=x,'=x,0.1\n2,y,y,0.8\n3,y,y,0.7\n")
    Path("b").write_text("row,true,predicted\n1,'=x,y\n2,y,y\n3,y,y\n")
    result = gaopt(f"significance {flags} --json").json
    assert (result["a"]["score"], result["b"]["score"]) == pytest.approx((1, 2 / 3))
