"""What a user can say about a file, in place of each guess."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaopt.errors import GaoptError, unknown

# Each format's name as an option, and in a sentence.
FORMATS = {
    "csv": "comma-separated",
    "semicolon": "semicolon-separated",
    "tsv": "tab-separated",
    "xlsx": "xlsx",
    "arff": "ARFF",
    "c4.5": "C4.5",
    "columns": "space-separated Columns",
    "tabbed": "Tabbed",
    "compact": "Compact",
    "sparse": "Sparse",
    "binary": "Binary",
}
DECIMAL_MARKS = ("point", "comma")

# A name, a number from 1, a list such as "1,3-5,age", or a sequence of names and numbers.
Wanted = str | int | Sequence[str | int] | None


@dataclass(frozen=True)
class ReadingOptions:
    """None leaves the matter to a guess."""

    format: str | None = None
    header: bool | None = None
    skip: int | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | int | None = None
    width: int | None = None
    target: str | int | None = None
    groups: str | int | None = None
    numeric: Wanted = None
    symbolic: Wanted = None
    ignore: Wanted = None

    def __post_init__(self) -> None:
        if self.format is not None and self.format not in FORMATS:
            raise unknown("format", self.format, FORMATS)
        if self.decimal is not None and self.decimal not in DECIMAL_MARKS:
            raise unknown("decimal mark", self.decimal, DECIMAL_MARKS)
        for name, value, least in (("skip", self.skip, 0), ("width", self.width, 1)):
            if value is not None and value < least:
                raise GaoptError(f"--{name} must be at least {least}, not {value}.")
