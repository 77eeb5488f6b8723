"""What a user can say about a file, in place of each guess."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaopt.columns.date_patterns import pattern_fault
from gaopt.errors import GaoptError
from gaopt.options import Options, option

# Each format's name as an option, and in a sentence.
FORMATS = {
    "csv": "comma-separated",
    "semicolon": "semicolon-separated",
    "tsv": "tab-separated",
    "pipe": "pipe-separated",
    "space": "space-separated with quotes",
    "xlsx": "xlsx",
    "parquet": "Parquet",
    "arff": "ARFF",
    "c4.5": "C4.5",
    "columns": "space-separated Columns",
    "tabbed": "Tabbed",
    "compact": "Compact",
    "sparse": "Sparse",
    "binary": "Binary",
    "libsvm": "libsvm",
    "libsvm0": "libsvm with indices from 0",
}
DECIMAL_MARKS = ("point", "comma")
COLUMN_OPTIONS = ("target", "groups", "weights", "order", "ignore", "numeric", "symbolic", "text")

# A name, a number from 1, a list such as "1,3-5,age", or a sequence of names and numbers.
Wanted = str | int | Sequence[str | int] | None


@dataclass(frozen=True)
class ReadingOptions(Options):
    """None leaves the matter to a guess."""

    target: str | int | None = option(
        None, "What to predict, by name or number.  [default: the last]", metavar="COLUMN"
    )
    groups: str | int | None = option(
        None, "Keep rows that share its value in one fold.", metavar="COLUMN"
    )
    group_repeats: bool = option(False, "Keep rows with equal features in one fold.")
    weights: str | int | None = option(
        None, "How much each row counts, in training and in scores.", metavar="COLUMN"
    )
    order: str | int | None = option(
        None, "Each row's time for --split time: numbers or dates.", metavar="COLUMN"
    )
    ignore: Wanted = option(None, "Leave these out, such as id,3,5-7.", metavar="COLUMNS")
    numeric: Wanted = option(None, "Read these, or all, as numbers.", metavar="COLUMNS")
    symbolic: Wanted = option(None, "Read these, or all, as symbols.", metavar="COLUMNS")
    text: Wanted = option(None, "Read these as free text, for its n-grams.", metavar="COLUMNS")
    format: str | None = option(
        None, f"{', '.join(FORMATS)}.  [default: guessed]", choices=FORMATS, metavar="NAME"
    )
    header: bool | None = option(None, "The first row names the columns.")
    no_header: bool | None = option(None, "The first row is data.")
    skip: int | None = option(None, "Lines above the table.", low=0, metavar="LINES")
    encoding: str | None = option(None, "Such as cp1251.  [default: guessed]", metavar="NAME")
    decimal: str | None = option(
        None, "The decimal mark.", choices=DECIMAL_MARKS, noun="decimal mark"
    )
    date_format: str | None = option(
        None, "How dates are written, such as %d/%m/%Y.  [default: guessed]", metavar="PATTERN"
    )
    skip_unlabelled: bool = option(False, "Leave out the rows that have no target.")
    sheet: str | int | None = option(
        None, "A workbook's sheet.  [default: the first]", metavar="NAME"
    )
    width: int | None = option(
        None, "Characters in a compact field, or features in a sparse row.", low=1, metavar="N"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.header and self.no_header:
            raise GaoptError("Give either --header or --no-header, not both.")
        if self.group_repeats and self.groups is not None:
            raise GaoptError("Give either --groups or --group-repeats, not both.")
        if self.date_format is not None and (fault := pattern_fault(str(self.date_format))):
            raise GaoptError(
                f"--date-format {self.date_format} cannot be used: {fault}. For 31/03/2024, "
                "write %d/%m/%Y."
            )
        if self.no_header:
            self._settle("header", False)
