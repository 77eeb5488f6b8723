"""One self-contained HTML page: the verdict, then sections of facts, tables and figures."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources

from jinja2 import Environment, StrictUndefined

from gaopt.report.canvas import Chart
from gaopt.report.text import TextTable
from gaopt.text import printable
from gaopt.version import VERSION


@dataclass(frozen=True)
class Exhibit:
    """A table on the page, which is also exported as `tables/<name>.*`."""

    name: str
    caption: str
    table: TextTable
    is_folded: bool = False  # A figure shows the same, so the reader opens it at will.


@dataclass(frozen=True)
class Section:
    heading: str
    exhibits: Sequence[Exhibit] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    listing: Sequence[str] = ()  # Many short items, which the page sets in columns.
    charts: Sequence[str] = ()  # The kinds of figure that stand here, if the folder has them.
    text: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    title: str
    verdict: Sequence[str]
    sections: Sequence[Section] = ()
    methods: str = ""  # A paragraph for a paper.

    def html(self, figures: Sequence[tuple[Chart, bytes]]) -> str:
        """The page, with each chart's SVG inside it."""
        environment = Environment(
            autoescape=True,
            finalize=_shown,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        template = resources.files("gaopt.report").joinpath("page.html").read_text("utf-8")
        left = {chart.kind: (chart, base64.b64encode(svg).decode()) for chart, svg in figures}
        sections = []
        for section in self.sections:
            own = [left.pop(kind) for kind in section.charts if kind in left]
            if own or section.exhibits or section.facts or section.listing or section.text:
                sections.append((section, own))
        return environment.from_string(template).render(
            page=self, sections=sections, figures=list(left.values()), version=VERSION
        )


def _shown(value: object) -> str:
    if isinstance(value, str) and hasattr(value, "__html__"):
        return value  # It is a macro's, whose own values have been through here.
    text = str(value)
    return text if text.isprintable() else printable(text)  # The check spares the long images.
