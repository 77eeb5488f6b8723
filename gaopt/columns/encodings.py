"""The encodings: for each sort of learner, which operation each kind of column goes through."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from gaopt.columns.operation import Plan
from gaopt.columns.operations.boosting import FitSinglePrecision, ManyCategories
from gaopt.columns.operations.calendar import PARTS
from gaopt.columns.operations.ngrams import MostTelling, Ngrams
from gaopt.columns.operations.numeric import BinIndicators, ScaleSparse, Standardise, ZeroIfEmpty
from gaopt.columns.operations.symbolic import Categories, OneHot

MOST_DENSE_VALUES = 254  # For each column; also what histogram boosting can hold.
MOST_DENSE_NGRAMS = 100
Step = Callable[[Plan], Plan]  # It puts an operation after a plan, as `Operation.of` does.


def unchanged(plan: Plan) -> Plan:
    return plan


def for_single_precision(numbers: Plan) -> Plan:
    return FitSinglePrecision.of(ZeroIfEmpty.of(numbers))


def all_ngrams(texts: Plan) -> Plan:
    return Ngrams.of(texts, weighs=True)


def telling_ngrams(texts: Plan, weighs: bool = True) -> Plan:
    return MostTelling.of(Ngrams.of(texts, weighs=weighs), count=MOST_DENSE_NGRAMS)


@dataclass(frozen=True)
class Encoding:
    numbers: Step  # It gets `Numbers`, of many columns at once unless `numbers_singly`.
    symbols: Step  # It gets one column of `Symbols`.
    text: Step  # It gets one column of `Texts`.
    sparse_numbers: Step | None = None  # Without it, a sparse table is written out in full,
    most_written_cells: int = 0  # and up to this size it is anyway.
    numbers_first: bool = False  # If not, the columns keep the table's order.
    numbers_singly: bool = False
    is_dense: bool = False  # If not, many indicators make a sparse matrix.
    gives_cells: bool = False  # The learner reads symbols itself, so it gets no matrix.
    # Each column stays one column, and a month is a number. The learner is told which were symbols.
    is_ordinal: bool = False
    writes_zeros: bool = False  # The learner takes a cell that is not stored for a missing one.
    calendar: tuple[str, ...] = PARTS  # What a date gives.

    def dense(self) -> "Encoding":
        """For a learner that takes no sparse matrix."""
        text = telling_ngrams if self.text is all_ngrams else self.text
        return replace(self, text=text, sparse_numbers=None, is_dense=True)


ONE_HOT = Encoding(
    Standardise.of,
    OneHot.of,
    all_ngrams,
    sparse_numbers=ScaleSparse.of,
    most_written_cells=20_000_000,  # So a small sparse table is encoded as its dense twin is.
    numbers_first=True,
)
DENSE = replace(ONE_HOT.dense(), symbols=partial(OneHot.of, most=MOST_DENSE_VALUES))
BINNED = Encoding(partial(BinIndicators.of, count=10), OneHot.of, all_ngrams, numbers_singly=True)
ORDINAL = Encoding(
    ZeroIfEmpty.of, partial(Categories.of, most=MOST_DENSE_VALUES), telling_ngrams, is_ordinal=True
)
SPARSE_ORDINAL = replace(
    ORDINAL,
    numbers=for_single_precision,
    symbols=partial(ManyCategories.of, most=MOST_DENSE_VALUES),
    text=all_ngrams,
    sparse_numbers=unchanged,
)
STORED_ZEROS = replace(SPARSE_ORDINAL, writes_zeros=True)
CELLS = Encoding(unchanged, unchanged, partial(telling_ngrams, weighs=False), gives_cells=True)
