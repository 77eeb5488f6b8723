"""What may inflate a score. Each suspect knows the stricter split that would show it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from shlex import quote

import numpy as np

from gaopt.columns.frames import Positions
from gaopt.columns.kinds import Kind
from gaopt.columns.typed import Floats
from gaopt.datasets.folds import Fold
from gaopt.studies.audit import identifiers
from gaopt.studies.audit.copies import copy_codes
from gaopt.studies.audit.nature import are_natural
from gaopt.studies.audit.probe import loss_alone
from gaopt.studies.audit.rows import Column, Rows
from gaopt.text import listed, shown

COPIES, GROUPS = "repeated rows", "shared groups"  # The topics that are no column's.
EXPOSED = 0.01  # If a smaller share of the test rows is concerned, no score can gain much.
MOST_OF_A_KIND = 3
PERIODS = 24  # A learner can look these up, as it does months.
FEW_CELLS, SCREENED_ROWS = 20_000, 10_000
# The `loss_alone` of a column that gives the answer away. Quantities are often well predicted.
TELLING_OF_CLASSES, TELLING_OF_QUANTITIES = 0.15, 0.03
ALL_BUT = 0.93


@dataclass(frozen=True, eq=False)
class Suspect:
    topic: str  # One warning is enough for each.
    finding: str
    strictly: str  # How the second score was measured.
    advice: str
    without: Sequence[Column] = ()  # The stricter model lacks these.
    marks: Sequence[Column] = ()  # The usual one may look up a row's group or period by these.
    groups: Positions | None = None  # The stricter split keeps these together,
    times: Floats | None = None  # or goes by these. With neither, it is the usual one.
    least: float = -np.inf  # Below this, the usual score says that it is innocent.


@dataclass(frozen=True, eq=False)
class Scene:
    """A table, and the folds on which it is scored."""

    rows: Rows
    folds: Sequence[Fold]
    role: str | None = None  # "test" or "dev", if the tested rows were given apart.
    has_flags: bool = True  # Advice may name flags. If not, the table is an `X` in Python.
    left_out: Sequence[Column] = ()  # They give the answer away, and would hide any other leak.

    @cached_property
    def columns(self) -> list[Column]:
        return [column for column in self.rows.columns if column not in self.left_out]

    @cached_property
    def without_repeats(self) -> "Scene":
        """Its folds have only the first of equal rows, whose copies any column would give away."""
        is_first = np.zeros(len(self._copy_codes), bool)
        is_first[np.unique(self._copy_codes, return_index=True)[1]] = True
        folds = [(train[is_first[train]], test[is_first[test]]) for train, test in self.folds]
        filled = [fold for fold in folds if all(map(len, fold))]
        return self if is_first.all() or not filled else replace(self, folds=filled)

    def of_the_split(self) -> Iterator[Suspect]:
        """What may let a model recognise test rows. The likelier causes come first."""
        yield from self._row_numbers()
        yield from self._shared_groups()
        yield from self._entities()
        yield from self._copies()
        yield from self._times()

    @cached_property
    def losses_alone(self) -> dict[Column, float]:
        """How well each column predicts by itself, the best first."""
        rng = np.random.default_rng(0)  # Among equal values, the file's order must not help.
        is_small = len(self.columns) * len(self.rows.data) <= FEW_CELLS
        folds = [
            (rng.permutation(train)[:SCREENED_ROWS], rng.permutation(test)[:SCREENED_ROWS])
            for train, test in (self.folds if is_small else self.folds[-1:])
        ]
        losses = {column: loss_alone(self.rows, column, folds) for column in self.columns}
        return dict(sorted(losses.items(), key=lambda item: item[1]))

    @cached_property
    def _numbering(self) -> list[Column]:
        return [column for column in self.columns if identifiers.numbers_rows(column)]

    @cached_property
    def _content(self) -> list[Column]:
        """A copy of a row may have got a number of its own."""
        content = [column for column in self.columns if column not in self._numbering]
        return content or self.columns

    @cached_property
    def _copy_codes(self) -> Positions:
        return copy_codes(self._content)

    def _row_numbers(self) -> Iterator[Suspect]:
        for column in self._numbering[:MOST_OF_A_KIND]:
            if not identifiers.is_time(column):
                finding = f"{shown(column.name)} numbers the rows, and is sorted with the target"
                advice = f"If it is an identifier, {self._leaving_out([column])}."
                yield Suspect(column.name, finding, "without it", advice, [column])

    def _shared_groups(self) -> Iterator[Suspect]:
        if self.rows.data.groups is None:
            return
        groups = np.unique(self.rows.data.groups.astype(str), return_inverse=True)[1]
        if self._are_shared(groups):
            finding = f"Some groups have both training and {self.role or 'test'} rows"
            advice = self._either("Keep each group in one file.", "Choose a cv that takes groups.")
            marks = [column for column in self.columns if identifiers.marks(column, groups)]
            yield Suspect(GROUPS, finding, "on unseen groups", advice, groups=groups, marks=marks)

    def _entities(self) -> Iterator[Suspect]:
        columns = filter(identifiers.names_entities, self.columns)
        for column in sorted(columns, key=identifiers.is_named_identifier)[::-1][:MOST_OF_A_KIND]:
            if not self._are_shared(column.codes):
                continue
            name, is_named = shown(column.name), identifiers.is_named_identifier(column)
            # A number of another name may be a measurement, such as an age.
            own = [column] if is_named or column.kind is Kind.SYMBOLS else []
            remedy = self._either(
                f"give --groups {quote(column.name)}", "pass it as groups, and drop it from X"
            )
            if self.rows.data.order is not None:
                remedy += " in place of --order"  # Groups that overlap in time cannot be cut by it.
            yield Suspect(
                column.name,
                f"{name} looks like an identifier, and its values are in both training and "
                f"{self.role or 'test'} rows",
                "on unseen values",
                f"If new rows will have other values, {remedy}"
                + (", and keep each value in one file." if self.role else "."),
                without=own,
                marks=own,
                groups=column.codes,
            )

    def _copies(self) -> Iterator[Suspect]:
        codes = self._copy_codes
        if not self._are_shared(codes) or are_natural(self._content, codes):
            return
        finding, advice = "Some rows are copies of others", "Remove the copies."
        if self.role:
            train, test = self.folds[0]
            count = np.isin(codes[test], codes[train]).sum()
            finding = f"{count:,} of the {len(test):,} {self.role} rows are also training rows"
            advice = "Remove them from one of the two."
        elif self.has_flags and self.rows.data.groups is None and not self._numbering:
            advice = "Remove the copies, or give --group-repeats."
        topic = COPIES if len(self.columns) > 1 or self.role else self.columns[0].name
        yield Suspect(topic, finding, "on rows without a copy in training", advice, groups=codes)

    def _times(self) -> Iterator[Suspect]:
        for column in list(filter(identifiers.is_time, self.columns))[:MOST_OF_A_KIND]:
            if not self._looks_ahead(column.values):
                continue
            remedy = self._either(
                f"give --order {quote(column.name)}", "sort the rows by it, and split them by time"
            )
            yield Suspect(
                column.name,
                f"The target drifts along {shown(column.name)}, and the split does not go by that",
                "when it learns from earlier rows only",
                f"If new rows will be later ones, {remedy}"
                + (f", and choose the latest as {self.role} rows." if self.role else "."),
                times=column.values,
                marks=[column.in_periods(PERIODS)],
            )

    def copies_of_target(self) -> Suspect | None:
        """Columns that are the target under another name, which needs no measurement."""
        columns = [column for column in self.columns if _is_target(column, self.rows)]
        return self._giveaway(columns, "copies the target", "copy the target") if columns else None

    def giveaway(self) -> Suspect | None:
        """The column that predicts best by itself, if it is all but perfect."""
        most = TELLING_OF_QUANTITIES if self.rows.is_quantity else TELLING_OF_CLASSES
        telling = [column for column, loss in self.losses_alone.items() if loss <= most]
        if not telling:
            return None
        # Without one of two perfect columns, a model would still have the other.
        columns = [c for c in telling if self.losses_alone[c] <= most / 10] or telling[:1]
        wordings = "all but gives the answer away", "all but give the answer away"
        return replace(self._giveaway(columns, *wordings), least=ALL_BUT)

    def _giveaway(self, columns: Sequence[Column], of_one: str, of_several: str) -> Suspect:
        names = listed([shown(column.name) for column in columns])
        finding = f"{names} {of_one if len(columns) == 1 else of_several}"
        advice = f"If that is not known when you predict, {self._leaving_out(columns)}."
        return Suspect(columns[0].name, finding, "without it", advice, columns)

    def _are_shared(self, groups: Positions) -> bool:
        shares = [np.isin(groups[test], groups[train]).mean() for train, test in self.folds]
        return bool(np.mean(shares) >= EXPOSED)

    def _looks_ahead(self, times: Floats) -> bool:
        shares = [(times[test] < np.fmax.reduce(times[train])).mean() for train, test in self.folds]
        return bool(np.mean(shares) >= EXPOSED)

    def _leaving_out(self, columns: Sequence[Column]) -> str:
        names = quote(",".join(column.name for column in columns))
        return self._either(f"give --ignore {names}", "drop it from X")

    def _either(self, with_flags: str, in_python: str) -> str:
        return with_flags if self.has_flags else in_python


def _is_target(column: Column, rows: Rows) -> bool:
    """Classes may go under other names, and a quantity in other units."""
    return all(_pair_off(column.values[:size], rows, size) for size in (100, len(column.values)))


def _pair_off(values: Floats, rows: Rows, size: int) -> bool:
    target = rows.target[:size]
    if np.ptp(target) == 0:
        return size < len(rows.data)  # The first rows cannot tell.
    if rows.is_quantity:
        return bool(np.ptp(values) > 0 and abs(np.corrcoef(values, target)[0, 1]) > 1 - 1e-9)
    codes = np.unique(values, return_inverse=True)[1]
    n_pairs = len(np.unique(codes * (target.max() + 1) + target))
    return n_pairs == codes.max() + 1 == len(np.unique(target))
