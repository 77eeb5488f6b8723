"""Which columns look like identifiers, and which like times."""

import re

import numpy as np

from gaopt.columns.frames import Positions
from gaopt.columns.kinds import Kind
from gaopt.datasets.formats.checks import is_identifier
from gaopt.studies.audit.rows import Column

# What the last word of an identifier's name may be.
_ENTITIES = """id uid uuid guid key patient subject participant person user customer client account
    household speaker author document doc session device animal"""
_TIMES = ("year", "time stamp", "timestamp", "date")
FEWEST_NAMED, FEWEST_UNNAMED = 10, 30  # Distinct values.
LARGEST_SHARE = 0.05  # Of the rows, for one value. Words and categories are far less even.


def is_named_identifier(column: Column) -> bool:
    words = _words(column.name)
    return column.kind is not Kind.DATES and bool(words) and words[-1] in _ENTITIES.split()


def numbers_rows(column: Column) -> bool:
    """Whether it gives each row a number of its own, from which a learner can tell its place."""
    return column.kind is Kind.NUMBERS and is_identifier(column.values, column.name)


def names_entities(column: Column) -> bool:
    """Whether its values may be people or things, each of which has several rows."""
    is_named = is_named_identifier(column)
    if column.kind is Kind.NUMBERS:
        if (np.floor(column.values) < column.values).any():
            return False
    elif column.kind is not Kind.SYMBOLS:
        return False
    sizes = np.bincount(column.codes)
    if sizes.max() < 2 or len(sizes) < (FEWEST_NAMED if is_named else FEWEST_UNNAMED):
        return False
    if is_named:
        return True
    is_even = sizes.max() <= LARGEST_SHARE * sizes.sum()
    runs = 1 + np.count_nonzero(np.diff(column.codes))
    are_codes = bool(column.symbols) and all(re.search(r"\d\d", s) for s in column.symbols)
    return bool(is_even and (runs == len(sizes) or are_codes))


def marks(column: Column, groups: Positions) -> bool:
    """Whether each group has one value, which few others have, as a patient has a height."""
    n_pairs = len(np.unique(groups * (column.codes.max() + 1) + column.codes))
    return bool(n_pairs == groups.max() + 1 < 2 * (column.codes.max() + 1))


def is_time(column: Column) -> bool:
    if column.kind is Kind.NUMBERS:
        return " ".join(_words(column.name)) in _TIMES
    return column.kind is Kind.DATES


def _words(name: str) -> list[str]:
    """Of `patient_id`, `Patient ID` and `patientId` alike."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
