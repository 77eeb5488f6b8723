"""libsvm's format, and the sparse matrix that it shares with wide Sparse files."""

import re
from collections.abc import Sequence

from gaopt.columns.numbers import parse_column
from gaopt.datasets.formats import table as tables
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.formats.listings import Listing, numbered, spread
from gaopt.datasets.formats.table import RawTable, filled_lines
from gaopt.text import counted, shown

MAX_FEATURES = 5_000_000
_PAIR = re.compile(r"([0-9]{1,9}):([-+]?\.?[0-9][-+.0-9eE]*)")
_START = re.compile(rf"\s*([^\s:;,]+\s+)?(qid:\S+\s+)?{_PAIR.pattern}(\s+[0-9]+:|\s*(#|$))")


def looks_like_libsvm(sample: Sequence[str]) -> bool:
    """Any number of rows may be all zeros, and so hold only a class."""
    rows = [line for line in sample if ":" in line or len(line.split()) > 1]
    rows = [line for line in rows if not line.startswith("#")]
    paired = [line for line in rows if _START.match(line) and ":" in line.split("#")[0].split()[-1]]
    return len(paired) > 0.9 * len(rows)


def read_libsvm(table: RawTable, lines: Sequence[str], trained: Layout | None) -> list[Listing]:
    listings = []
    for number, line in filled_lines(lines):
        if not (words := [w for w in line.split("#")[0].split() if not w.startswith("qid:")]):
            continue
        label, values = "" if ":" in words[0] else words.pop(0), {}
        for word in words:
            if not (pair := _PAIR.fullmatch(word)) or int(pair[1]) in values:
                raise table.refusal(number, f"{shown(word)} is not a new index:number.")
            values[int(pair[1])] = pair[2]
        listings.append((number, values, label))
    if any("qid:" in line for line in lines):
        table.notes.append("qid not used")
    if trained and trained.format in ("libsvm", "libsvm0"):
        table.format = trained.format
    elif any(0 in values for _, values, _ in listings):
        table.format = "libsvm0"
    if table.format == "libsvm0":
        listings = [(n, {i + 1: v for i, v in values.items()}, y) for n, values, y in listings]
    if trained:  # A feature that training never saw was 0 throughout, so it tells nothing.
        last = trained.columns - 1
        if unseen := {i for _, values, _ in listings for i in values if i > last}:
            table.notes.append(f"{counted(len(unseen), 'feature')} beyond training's not used")
            listings = [(n, {i: v[i] for i in v.keys() - unseen}, y) for n, v, y in listings]
    return listings


def store(
    table: RawTable, lines: Sequence[str], listings: list[Listing], sparse: bool | None
) -> None:
    """Unless `sparse` decides, libsvm stays sparse, as do numbers too wide to write out."""
    if not listings:
        return
    listings = numbered(table, lines, listings)
    width = table.width or 0
    if sparse is None:
        wide = width >= tables.MAX_COLUMNS or len(listings) * (width + 1) > tables.MAX_CELLS
        sparse = wide or table.format.startswith("libsvm")
    texts = [text for _, values, _ in listings for text in values.values()] if sparse else []
    numbers = parse_column(texts, "point")
    if sparse and numbers is not None and width > MAX_FEATURES:
        widest = max(listings, key=lambda item: max(item[1], default=0))[0]
        raise table.refusal(widest, f"the table exceeds the limit of {MAX_FEATURES:,} features.")
    if not sparse or numbers is None or not width:
        spread(table, listings, width)
        return
    from scipy.sparse import csr_matrix

    rows = [row for row, (_, values, _) in enumerate(listings) for _ in values]
    columns = [index - 1 for _, values, _ in listings for index in values]
    table.matrix = csr_matrix((numbers, (rows, columns)), shape=(len(listings), width))
    table.rows = [(label,) for _, _, label in listings]
