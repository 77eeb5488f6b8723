"""What the report makes of the keys that taggers and parsers add to a result."""

import json
from itertools import combinations
from pathlib import Path

import matplotlib
import pytest

from gaopt import load_run
from gaopt.report.arc_plots import STYLES, TRUE, WRONG, draw_specimens
from gaopt.report.canvas import new_axes
from gaopt.report.comparison_summary import comparison_text
from gaopt.report.summary import evaluation_text, run_text
from gaopt.tasks.parsing import scores as parsing
from gaopt.tasks.tagging import scores as tagging
from tests.report.test_publish import SMALL, csv_rows, page_text, svg_texts

SENTENCE = {
    "word": ["$x^$", "<b>", "saw", "a", "cat"],
    "head": [2, 3, 0, 5, 3],
    "deprel": ["det", "nsubj", "root", "det", "obj"],
}
ARCS = [(2, "det"), (3, "obl"), (0, "root"), (3, "det"), (3, "obj")]
JOINS = {f"join{n}": f"s{n}.upos+b0.<word>" for n in range(1, 25)}
TEMPLATES = [*(f"s0.word+s0.upos+b{n}.word+b{n}.upos" for n in range(90)), *JOINS.values()]


@pytest.fixture
def result(gaopt, table):
    """A table's run, stored as if a parser had been tuned on a dev file."""
    gaopt(f"evolve --data rows.txt {SMALL} --out run")
    stored = json.loads(Path("run/result.json").read_text())
    winner = {key: stored[key] for key in ("features", "feature_names")}
    winner |= {"params": {"epochs": 10, **JOINS}, "search_score": 0.7}
    stored |= winner | {
        "unit": "sentence",
        "scoring": "las",
        "folds": 1,
        "n_features_in": 100,
        "stability": {"overlap": 1, "by_chance": 0.5, "folds": [1]},
        "search_rows": 2000,
        "dev_rows": 250,
        "trained_on_dev": False,
        "templates": TEMPLATES,
        "finalists": [
            winner | {"fresh_scores": [0.68, 0.7]},
            winner | {"params": {"epochs": 5}, "search_score": 0.71, "fresh_scores": [0.66, 0.67]},
        ],
        "per_class": parsing.breakdown([SENTENCE], [ARCS]),
        "further_scores": parsing.further_scores([SENTENCE], [ARCS]),
        "specimens": parsing.specimens([SENTENCE], [ARCS]),
    }
    Path("run/result.json").write_text(json.dumps(stored))
    return load_run("run").result


def test_the_folder_gets_the_templates_scores_finalists_and_sentences(gaopt, result, reports):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert gaopt("report run").code == 0
    assert Path("run/templates.txt").read_text().splitlines() == TEMPLATES
    page = page_text("run")
    assert all(template in page for template in TEMPLATES)
    assert "one of the best that the search saw on the dev sentences" in page
    assert "by relation" in page and "fold" not in page.replace("folder", "")
    assert csv_rows("run/tables/classes.csv")[0][::4] == ["relation", "words"]
    assert csv_rows("run/tables/confusion.csv") == [
        ["true", "predicted", "words"],
        ["det", "det (wrong head)", "1"],
        ["nsubj", "obl", "1"],
    ]
    assert csv_rows("run/tables/further-scores.csv")[2] == ["UAS", "80.00", "5 words"]
    first, second = csv_rows("run/tables/finalists.csv")[1:]
    assert first[3:] == ["70.00", "69.00", "68.00 to 70.00"] and second[1] == "epochs=5"
    assert set(SENTENCE["word"]) <= svg_texts("run/figures/sentences.svg")


def test_the_summary_is_short_and_says_what_the_search_chose_by(result):
    text = run_text(result)
    assert len(text.splitlines()) < 35 and max(map(len, text.splitlines())) <= 100
    assert "epochs=10, 24 composed templates\n" in text and "det (wrong head)" in text
    text = " ".join(text.split())
    assert "one of the best seen on 250 dev sentences after training on 2,000 sentences" in text
    assert "best mean, 69.00" in text and "does not learn from" in text
    assert "also learns from" in run_text(result | {"trained_on_dev": True})


def test_a_comparison_on_a_dev_file_says_so(gaopt, table):
    result = gaopt(f"compare --data rows.txt {SMALL} --methods default --outer-folds 2 --json").json
    assert "dev" not in comparison_text(result)
    assert "searched on dev rows" in comparison_text(result | {"dev": True})


def test_an_evaluation_counts_spans_among_spans():
    by_type = tagging.breakdown([{"tag": ["B-X", "B-X", "O"]}], [["B-X", "O", "O"]], by_spans=True)
    result = {"score": 2 / 3, "scoring": "span_f1", "unit": "sentence", "folds": None}
    text = evaluation_text(result | {"n_correct": 1, "n_rows": 7, "per_class": by_type}, True)
    assert "1 of 2 spans right in 7 sentences" in text and "(no span)" in text


def drawn(words):
    """The axes, and each word's text."""
    ax = new_axes()
    draw_specimens(ax, parsing.specimens([SENTENCE | {"word": words}], [ARCS]))
    return ax, ax.texts[: len(words)]


def test_wrong_arcs_are_marked_above_the_words_and_corrected_below():
    ax, words = drawn(SENTENCE["word"])

    def arcs(mark):
        """The words nearest to each arc's ends, and whether it runs above them."""
        places, height = [word.get_position()[0] for word in words], words[0].get_position()[1]
        return {
            (
                *(1 + min(range(5), key=lambda i: abs(places[i] - x)) for x in xs[::3]),
                ys[1] > height,
            )
            for xs, ys in (ln.get_data() for ln in ax.lines if ln.get_color() == STYLES[mark][0])
            if len(xs) == 4
        }

    assert arcs(WRONG) == {(3, 2, True), (3, 4, True)}
    assert arcs(TRUE) == {(3, 2, False), (5, 4, False)}


def test_a_right_to_left_sentence_starts_on_the_right():
    for word, is_reversed in (("كتاب", True), ("ספר", True), ("book", False)):
        places = [text.get_position()[0] for text in drawn([word] * 4 + ["."])[1]]
        assert places == sorted(places, reverse=is_reversed)


def test_long_words_cover_nothing():
    ax, _ = drawn(["Donaudampfschiff" * 9, "MAXIMUM" * 9, "a", "m" * 12, "m" * 12])
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
