"""Reading a user's feature templates."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from gaopt.datasets.formats.text import read_text
from gaopt.errors import GaoptError
from gaopt.options import as_list

MOST_TEMPLATES = 2000


def read_templates(given: Any, check: Callable[[str], None]) -> list[str]:
    """From a file with one a line and `#` comments, or from a list."""
    is_file = isinstance(given, str | PathLike)
    lines = read_text(Path(given)).split("\n") if is_file else as_list(given)
    source = f"{given}, line" if is_file else "template"
    templates = []
    for number, line in enumerate(lines, 1):
        if template := "+".join(map(str.strip, str(line).partition("#")[0].split("+"))):
            try:
                check(template)
            except GaoptError as error:
                raise GaoptError(f"{source} {number}: {error}") from error
            templates.append(template)
    if not 0 < len(templates) <= MOST_TEMPLATES:
        owner = given if is_file else "The list"
        raise GaoptError(f"{owner} has {len(templates):,} templates, not 1 to {MOST_TEMPLATES:,}.")
    return distinct(templates)


def distinct(templates: Iterable[str]) -> list[str]:
    """The first of those that join the same atoms, in whatever order."""
    firsts: dict[frozenset[str], str] = {}
    for template in templates:
        firsts.setdefault(frozenset(template.split("+")), template)
    return list(firsts.values())
