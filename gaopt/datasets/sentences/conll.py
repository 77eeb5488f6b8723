"""The lines of CoNLL-U, of its forerunner CoNLL-X, and of CoNLL-U Plus."""

import re
from collections.abc import Iterable, Sequence

from gaopt.datasets.sentences.sentence import ABSENT, is_blank

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
WIDTH = 10
FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
HEADER = re.compile(r"\s*# *global\.columns *=(.*)")  # CoNLL-U Plus names its columns.
INPUTS = {"word": FORM, "lemma": LEMMA, "upos": UPOS, "xpos": XPOS, "feats": FEATS}
TAG_COLUMNS = {"upos": UPOS, "xpos": XPOS}
MISC_KEY = re.compile(r"[^\s|=]+")
NUMBER = re.compile(r"[0-9]{1,9}")
NOT_A_WORD = re.compile(r"#|[0-9]+[-.][0-9]+\s")  # Comments, multiword tokens, empty nodes.


def cells(line: str) -> list[str]:
    # Words may hold spaces, so spaces separate only where there are no tabs.
    line = line.strip(" \t")  # A no-break space is content, as in SpacesAfter.
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else re.split(" +", line)


def declared_fields(lines: Iterable[str]) -> tuple[str, ...]:
    """The columns that the opening comments name, unless they are CoNLL-U's own."""
    for line in lines:
        if header := HEADER.match(line):
            fields = tuple(header[1].upper().split())
            return () if fields == FIELDS else fields
        if not is_blank(line) and not line.lstrip().startswith("#"):
            break
    return ()


def added_fields(fields: Sequence[str]) -> list[str]:
    return [field for field in fields if field not in FIELDS]


def standard_cells(line: str, fields: Sequence[str]) -> list[str]:
    """With declared `fields`: CoNLL-U's ten cells in their usual order, and then the added ones."""
    if not fields:
        return cells(line)
    named = dict(zip(fields, cells(line), strict=False))
    return [named.get(field, ABSENT) for field in (*FIELDS, *added_fields(fields))]


def is_word(line: str, fields: Sequence[str]) -> bool:
    """Whether a line that is not blank is no comment, multiword token or empty node."""
    if fields and not line.lstrip().startswith("#"):
        line = standard_cells(line, fields)[ID] + "\t"
    return not NOT_A_WORD.match(line.lstrip())


def misc_values(cell: str) -> dict[str, str]:
    pairs = (item.partition("=") for item in cell.split("|"))
    return {key: value for key, sign, value in pairs if key and sign}


def looks_like_conll(lines: Sequence[str], unchecked_widths: Iterable[int] = ()) -> bool:
    """Whether a header says so, or numbered words have heads or one of the `unchecked_widths`."""
    if "FORM" in declared_fields(lines):
        return True
    words = (cells(line) for line in map(str.strip, lines) if line and not NOT_A_WORD.match(line))
    first, second = next(words, [""]), next(words, ["1"])
    has_head = DEPREL < len(first) <= WIDTH and (first[HEAD] == "_" or first[HEAD].isdecimal())
    is_numbered = first[ID] == "1" and second[ID] in ("1", "2")
    return is_numbered and (has_head or len(first) in unchecked_widths)
