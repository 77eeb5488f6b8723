"""How a file's columns write their values: the pattern of dates, and the unit of numbers."""

from collections.abc import Iterable, Mapping

from gaopt.columns.date_patterns import century_doubt
from gaopt.columns.dates import date_form, first_non_date, fitting_patterns, is_date
from gaopt.columns.numbers import is_number
from gaopt.columns.units import DURATION, unit_of
from gaopt.datasets.form import TableForm
from gaopt.datasets.formats.grid import Grid
from gaopt.datasets.formats.layout import Layout
from gaopt.errors import GaoptError
from gaopt.text import shown


def find_patterns(grid: Grid, columns: Iterable[int], given: str | None) -> dict[int, str]:
    """The pattern of each of `columns` that holds dates, unless they are all ISO dates."""
    patterns, unsettled = {}, {}
    for index in columns:
        if first_non_date(texts := grid.column(index)) is None:
            continue
        stated = grid.table.date_patterns.get(index, given)
        if stated and (index in grid.table.date_patterns or _mostly_fit(texts, stated)):
            check_dates(grid, index, stated)
            patterns[index] = stated
        elif len(fitting := fitting_patterns(texts)) == 1:
            patterns[index] = fitting[0]
        elif fitting:
            unsettled[index] = fitting
    for index, fitting in unsettled.items():  # One file writes its dates in one way.
        if len(shared := set(fitting) & set(patterns.values())) != 1:
            raise _ambiguity(grid, index, fitting)
        patterns[index] = shared.pop()
    _check_use(grid, given, patterns)
    for index, pattern in sorted(patterns.items()):
        if doubt := century_doubt(grid.column(index), pattern):
            grid.table.warnings.append(f"{grid.title(index)} {doubt}")
        if pattern != given:
            grid.table.notes.append(f"{grid.title(index)} read as dates of the form {pattern}")
    return patterns


def notations_like(
    grid: Grid, known: TableForm, features: list[int], places: Mapping[str, int], given: str | None
) -> dict[int, str]:
    """Those of the training rows, unless the file or the user says otherwise. None is guessed."""
    of_roles = Layout.of(known).notations
    notations = {features[place]: each for place, each in known.schema.notations.items()}
    notations |= {index: of_roles[role] for role, index in places.items() if role in of_roles}
    dates = [features[place] for place in known.schema.dates]
    for index in [*dates, *(index for role, index in places.items() if role == "order")]:
        if declared := grid.table.date_patterns.get(index):
            notations[index] = declared
        elif given and _mostly_fit(grid.column(index), given):
            notations[index] = given
    _check_use(grid, given, notations)
    return notations


def find_units(grid: Grid, columns: Iterable[int]) -> dict[int, str]:
    """The unit of each of `columns` that has one."""
    units = {index: unit for index in columns if (unit := unit_of(grid.column(index)))}
    for index, unit in units.items():
        meaning = {"%": "fractions (50% is 0.5)", DURATION: "seconds"}.get(unit, f"{unit} amounts")
        grid.table.notes.append(f"{grid.title(index)} read as {meaning}")
    return units


def check_dates(grid: Grid, index: int, pattern: str | None) -> None:
    if (text := first_non_date(grid.column(index), pattern)) is not None:
        cause = f"{shown(text)} is not {date_form(pattern)}, but {grid.title(index)} holds dates."
        advice = "Correct it, or give --date-format."
        raise grid.table.refusal(grid.line_of(index, text), f"{cause} {advice}")


def _check_use(grid: Grid, given: str | None, notations: Mapping[int, str]) -> None:
    if given and given not in notations.values():
        raise GaoptError(f"{grid.table.path}: no column has dates that fit --date-format {given}.")


def _mostly_fit(texts: list[str], pattern: str) -> bool:
    """Whether the cells are meant as such dates. Digits may fit by chance, so of those all must."""
    if first_non_date(texts, pattern) is None:
        return True
    sample = [text for text in dict.fromkeys(texts[:200]) if not (is_number(text) or is_date(text))]
    return sum(is_date(text, pattern) for text in sample) > len(sample) / 2


def _ambiguity(grid: Grid, index: int, patterns: list[str]) -> GaoptError:
    text = str(first_non_date(grid.column(index)))
    options = " or ".join(f"--date-format {pattern}" for pattern in patterns)
    return grid.table.refusal(
        grid.line_of(index, text),
        f"{grid.title(index)} holds dates, such as {shown(text)}, but none shows which number is "
        f"the day. Give {options}, or --symbolic {index + 1}.",
    )
