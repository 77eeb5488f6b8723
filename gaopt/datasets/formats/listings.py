"""Rows that list only the features that are not 0."""

from collections.abc import Sequence

from gaopt.datasets.formats.table import RawTable

# A line's number, its values by feature number, and its class if it has one.
Listing = tuple[int, dict[int, str], str]


def numbered(table: RawTable, lines: Sequence[str], listings: list[Listing]) -> list[Listing]:
    """Settle `table.width`, the highest feature number, and hold the rows to it."""
    if not any(label for _, _, label in listings):
        # Without a class, a row of zeros is a blank line.
        blank = [n for n in range(listings[0][0], listings[-1][0]) if not lines[n - 1].strip(" \t")]
        listings = sorted([*listings, *((n, {}, "") for n in blank)], key=lambda item: item[0])
    width = table.width = table.width or max(max(values, default=0) for _, values, _ in listings)
    for number, values, _ in listings:
        if wrong := [index for index in values if not 1 <= index <= width]:
            cause = f"there is no feature {wrong[0]}: they are numbered 1 to {width} (--width)."
            raise table.refusal(number, cause)
    table.lines = [number for number, _, _ in listings]
    return listings


def spread(table: RawTable, listings: list[Listing], width: int) -> None:
    """Write out the features that each line leaves at 0."""
    widest = max(listings, key=lambda item: max(item[1], default=0))[0]
    table.check_size(widest, len(listings) * (width + 1), width + 1)
    for _, values, label in listings:
        row = ["0"] * width + [label]
        for index, value in values.items():
            row[index - 1] = value
        table.rows.append(tuple(row))
