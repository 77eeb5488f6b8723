"""Tables as CSV, Markdown and LaTeX. Users' names and values stay text in each."""

import csv
import io
import re
from collections.abc import Callable, Collection

from gaopt.report.text import TextTable
from gaopt.runs.folder import safe_name
from gaopt.text import printable

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?|-")  # A lone dash stands for a missing number.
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
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(map(_inert, table.header))
    for row in table.rows:
        words, figures = row[: table.labels], row[table.labels :]
        figures = [cell if _NUMBER.fullmatch(cell) else _inert(cell) for cell in figures]
        writer.writerow([*map(_inert, words), *figures])
    return buffer.getvalue()


def to_markdown(table: TextTable) -> str:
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


def _inert(cell: str) -> str:
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _markdown(text: str) -> str:
    return text.translate(str.maketrans(_MARKDOWN))


def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(str.maketrans(_LATEX)))  # `--` is a dash.
