"""What a notebook shows: a progress bar, figures, and a summary in HTML."""

import sys
from collections.abc import Mapping
from html import escape
from time import monotonic
from typing import TYPE_CHECKING, Any

from gaopt.runs.insight_records import is_clear
from gaopt.runs.records import TuningResult
from gaopt.text import listed, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


PAUSE = 0.3  # Seconds between two updates.


def in_notebook() -> bool:
    """Whether this code runs in a Jupyter kernel."""
    ipython: Any = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class NotebookBar:
    """A search that is over within a moment never shows it."""

    def __init__(self) -> None:
        self._handle: Any = None
        self._due, self._text = monotonic() + PAUSE, ""

    def show(self, text: str, share: float | None) -> None:
        """Redraw it, unless that was done a moment ago."""
        self._text = text
        if monotonic() >= self._due:
            value = "" if share is None else f' value="{share:.3f}"'
            self._draw(f"<progress{value}></progress> ")
            self._due = monotonic() + PAUSE

    def close(self) -> None:
        """Leave the last text, without the bar."""
        if self._handle:
            self._draw("")

    def _draw(self, bar: str) -> None:
        from IPython.display import display

        shown = {"text/plain": self._text, "text/html": f"{bar}<code>{_safe(self._text)}</code>"}
        if self._handle:
            self._handle.update(shown, raw=True)
        else:
            self._handle = display(shown, raw=True, display_id=True)


def inline(ax: "Axes | None") -> "Axes | None":
    """`ax`; or else, in a notebook, the axes of a figure that it will show."""
    if ax is not None or not in_notebook():
        return ax
    from matplotlib import pyplot

    from gaopt.report.canvas import new_figure

    like = new_figure()
    size = like.get_figwidth(), like.get_figheight()
    return pyplot.figure(FigureClass=type(like), figsize=size, layout="constrained").add_subplot()


def facts_html(facts: Mapping[str, str]) -> str:
    """Named facts, as a table."""
    left = 'style="text-align: left"'
    rows = (
        f"<tr><th {left}>{_safe(k)}</th><td {left}>{_safe(v)}</td></tr>" for k, v in facts.items()
    )
    # The classes keep a notebook from reading a user's dollar signs as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'


def run_html(result: TuningResult) -> str:
    """A search's result, as a notebook shows it."""
    from gaopt.report.run_facts import model_facts, search_facts
    from gaopt.report.run_tables import held_out_table
    from gaopt.report.verdicts import default_verdict

    facts = model_facts(result)
    if result["test_rows"]:
        table = held_out_table(result)
        facts[table.header[0]] = table.header[1]
        facts |= {name: f"{score} (95% interval {ends})" for name, score, ends in table.rows}
        if finding := " ".join(default_verdict(result)):
            facts["Verdict"] = finding
    if drivers := [each["feature"] for each in result.get("importance", []) if is_clear(each)]:
        facts["What drives it"] = listed(drivers)
    if formulas := result.get("constructed"):
        facts["Formulas"] = listed([each["formula"] for each in formulas])
    facts |= search_facts(result)
    warnings = " ".join(result.get("warnings", []))
    return facts_html(facts | ({"Warning": warnings} if warnings else {}))


def _safe(text: str) -> str:
    return escape(printable(text))
