"""Two systems' scores, and the test between them, in words."""

from typing import Literal

from gaopt.report.class_tables import show_measures
from gaopt.report.summary import facts_text
from gaopt.report.text import TextTable
from gaopt.stats.display import gap_sentence, show_gap, show_interval, show_p, show_score
from gaopt.stats.significance import ALPHA
from gaopt.studies.two_systems import Judgement, TwoSystemsResult
from gaopt.text import printable

SYSTEMS: tuple[Literal["a", "b"], ...] = ("a", "b")
TITLES = {"las": "LAS", "uas": "UAS", "label_accuracy": "label accuracy"}
TESTS = {"randomisation": "approximate randomisation", "mcnemar": "McNemar's test"}


def two_systems_text(result: TwoSystemsResult) -> str:
    """The long table comes first, so that the scores and the verdict stay on the screen."""
    rows = "words" if result["kind"] == "parses" else "rows"
    facts = {
        "A": result["files"]["a"],
        "B": result["files"]["b"],
        "Scored": f"{result['n_rows']:,} {rows}",
        "Shuffles": f"{result['shuffles']:,}, by {result['unit']} ({result['n_units']:,}), "
        f"with seed {result['seed']}",
    }
    parts = [_class_table(result, rows).text(), facts_text(facts)]
    parts += [_score_text(name, scores) for name, scores in result["scores"].items()]
    return "\n\n".join([*parts, printable(verdict(result))])


def verdict(result: TwoSystemsResult) -> str:
    """Which of two systems is better, if that can be told."""
    order = SYSTEMS[::-1] if result["significant"] and result["difference"] < 0 else SYSTEMS
    first, second = (f"{key.upper()} ({result['files'][key]})" for key in order)
    finding = f"No detectable difference between {first} and {second}"
    if result["significant"]:
        finding = f"{first} beats {second}"
    scores = " against ".join(show_score(result[key]["score"]) for key in order)
    scores = f"{TITLES.get(result['scoring'], result['scoring'])} {scores}"
    if result["test"] is None or result["p_value"] is None:
        reason = f"there are too few {result['unit']}s"
        return f"Not tested, as {reason}: {scores} for {first} and {second}."
    sentence = (
        f"{finding}: {scores} (p {show_p(result['p_value'], '= ')}, {TESTS[result['test']]})."
    )
    if not result["significant"]:  # The table has the interval; this says what it allows.
        sentence += gap_sentence(result["difference_interval"], "accuracy", is_significant=False)
    if 2 * 0.5 ** result["n_units"] >= ALPHA:  # The smallest p-value that so few units allow.
        sentence += f" There are too few {result['unit']}s to detect any difference."
    return sentence


def _score_text(name: str, scores: Judgement) -> str:
    rows = [
        (key.upper(), show_score(scores[key]["score"]), show_interval(scores[key]["interval"]))
        for key in SYSTEMS
    ]
    difference = show_score(scores["difference"], sign="+")
    rows.append(("A - B", difference, show_gap(scores["difference_interval"], "accuracy")))
    table = TextTable(("", f"{TITLES.get(name, name)} (%)", "95% interval"), rows)
    tests = (f"p {show_p(p, '= ')} by {TESTS[test]}" for test, p in scores["p_values"].items())
    return f"{table.text()}\n{'; '.join(tests) or 'not tested'}"


def _class_table(result: TwoSystemsResult, counted: str) -> TextTable:
    header = (
        "relation" if result["kind"] == "parses" else "class",
        counted,
        *(f"{system} {measure}" for system in "AB" for measure in ("precision", "recall", "F")),
    )
    rows = [
        (name, str(own["support"]), *show_measures(own["a"]), *show_measures(own["b"]))
        for name, own in result["classes"].items()
    ]
    return TextTable(header, rows)
