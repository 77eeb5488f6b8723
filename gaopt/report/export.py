"""Tables as CSV, Markdown and LaTeX. Users' names and values stay text in each."""

import re
from collections.abc import Callable, Collection

from gaopt.report.text import TextTable
from gaopt.runs.folder import safe_name
from gaopt.runs.spreadsheets import csv_text, inert, number_or_inert
from gaopt.text import printable

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After a line break, `[` and `*` would be read as its options.
    **{character: f"{{{character}}}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_MARKDOWN = {
    **{character: f"\\{character}" for character in "\\`*_[]|$~"},
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
}


def to_csv(table: TextTable) -> str:
    """The table for a spreadsheet."""
    rows = (
        [*map(inert, row[: table.labels]), *map(number_or_inert, row[table.labels :])]
        for row in table.rows
    )
    return csv_text([map(inert, table.header), *rows])


def to_markdown(table: TextTable) -> str:
    """The table in Markdown."""
    header, *rows = _escaped(table, _markdown)
    rule = [":--" if column < table.labels else "--:" for column in range(len(header))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def to_latex(table: TextTable) -> str:
    """A `tabular` that needs no package."""
    header, *rows = (" & ".join(row) + r" \\" for row in _escaped(table, _latex))
    columns = ("l" * table.labels).ljust(len(table.header), "r")
    lines = (rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline")
    return "\n".join([*lines, r"\end{tabular}", ""])


FORMATS = {"csv": to_csv, "md": to_markdown, "tex": to_latex}


def file_suffixes(names: Collection[str]) -> dict[str, str]:
    """Endings that keep the files of these data sets or learners apart; none if there is one."""
    if len(names) == 1:
        return dict.fromkeys(names, "")
    safe = [safe_name(name)[-60:] for name in names]
    if not all(safe) or len({name.lower() for name in safe}) < len(safe):
        safe = [f"{number}-{name}".rstrip("-") for number, name in enumerate(safe, 1)]
    return {name: f"-{ending}" for name, ending in zip(names, safe, strict=True)}


def _escaped(table: TextTable, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(printable(cell)) for cell in row] for row in (table.header, *table.rows)]


def _markdown(text: str) -> str:
    return text.translate(str.maketrans(_MARKDOWN))


def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(str.maketrans(_LATEX)))  # `--` is a dash.
