"""A comparison's tables about the features that its methods chose."""

from collections.abc import Iterator

from gaopt.report.text import MOST_ITEMS, TextTable
from gaopt.runs.panel_records import Agreement, Fronts, PanelFindings
from gaopt.stats.display import show_gap, show_interval, show_score
from gaopt.studies.comparison.panel_verdict import show_agreed

STABILITY = (
    "Stability of the winners' features (Nogueira's index: 1 is always the same, 0 is chance)"
)


def stability_table(section: PanelFindings) -> TextTable:
    """Each method's index, and the panel that its searches agree on."""
    rows = [
        (name, _index(each), show_agreed(each, MOST_ITEMS) or "none")
        for name, each in section.get("stability", {}).items()
    ]
    return TextTable(("method", "stability", "chosen by most searches"), rows, labels=3)


def stability_lines(section: PanelFindings) -> Iterator[str]:
    """The same for a terminal, where long lists have to wrap."""
    for name, each in section.get("stability", {}).items():
        agreed = f"; most chose {show_agreed(each) or 'no feature in common'}"
        yield f"{name}: {_index(each)}{agreed if each['searches'] > 1 else ''}"


def panels_caption(fronts: Fronts) -> str:
    """What the rows of the panels' table are."""
    size = "cost" if fronts["by_cost"] else "size"
    return f"Each search's best panel up to a {size}, and its difference from the best test score"


def panels_table(fronts: Fronts, scoring: str) -> TextTable:
    """Each method's scores by size or cost."""
    rows = [
        (
            panel["system"],
            f"{panel['at_most']:.12g}",
            show_score(panel["search_score"], scoring),
            show_score(panel["test_score"], scoring),
            show_interval(panel["interval"], scoring),
            show_score(panel["difference"], scoring, "+"),
            show_gap(panel["difference_interval"], scoring),
            "-" if (index := panel["stability"]["index"]) is None else f"{index:z.2f}",
        )
        for panel in fronts["panels"]
    ]
    size = "cost" if fronts["by_cost"] else "size"
    header = ("method", size, "search", "test", "95% interval", "difference", "its interval")
    return TextTable((*header, "stability"), rows)


def _index(agreement: Agreement) -> str:
    if agreement["index"] is None:
        return f"undefined, as {agreement['undefined']}"
    return f"{agreement['index']:z.2f}"
