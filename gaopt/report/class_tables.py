"""Scores by class, and what was mistaken for what."""

from gaopt.report.text import TextTable
from gaopt.stats.display import show_score
from gaopt.stats.metrics import ClassReport, Measures, Nouns

MAX_CONFUSIONS = 50


def nouns_of(report: ClassReport) -> Nouns:
    """What a report calls its labels, and what it counts."""
    return report.get("nouns", Nouns(label="class", counted="rows"))


def show_measures(scores: Measures) -> list[str]:
    """Precision, recall and F1, as text."""
    return [show_score(each) for each in (scores["precision"], scores["recall"], scores["f1"])]


def class_table(report: ClassReport) -> TextTable:
    """The scores of each class, and their averages."""
    averages = [("micro average", report["micro"]), ("macro average", report["macro"])]
    rows = [
        (name, *show_measures(scores), str(scores.get("support", "")))
        for name, scores in (*report["classes"].items(), *averages)
    ]
    nouns = nouns_of(report)
    return TextTable((nouns["label"], "precision", "recall", "F", nouns["counted"]), rows)


def confusion_matrix(report: ClassReport) -> TextTable:
    """Only for a report without `nouns`: the others also name kinds of error."""
    counts = {(gold, predicted): count for gold, predicted, count in report["confusion"]}
    names = list(report["classes"])
    rows = [(gold, *(str(counts.get((gold, name), 0)) for name in names)) for gold in names]
    return TextTable(("true / predicted", *names), rows)


def confusion_list(report: ClassReport, most: int = MAX_CONFUSIONS) -> TextTable:
    """The commonest errors."""
    errors = sorted((c for c in report["confusion"] if c[0] != c[1]), key=lambda c: -c[2])
    rows = [(gold, predicted, str(count)) for gold, predicted, count in errors[:most]]
    return TextTable(("true", "predicted", nouns_of(report)["counted"]), rows, labels=2)
