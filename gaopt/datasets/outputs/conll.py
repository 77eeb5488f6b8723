"""Dependency parses in CoNLL-X and CoNLL-U."""

import re
import unicodedata
from pathlib import Path

from gaopt.datasets.outputs.output import Line, Output
from gaopt.errors import GaoptError

ID, FORM, TAG, HEAD, RELATION = 0, 1, 3, 6, 7
NO_HEAD = -1
_NUMBER = re.compile(r"[0-9]{1,9}")
_NOT_A_WORD = re.compile(r"#|[0-9]+[-.][0-9]+\s")  # Comments, multiword tokens, empty nodes.


def looks_like_conll(lines: list[Line]) -> bool:
    words = (_columns(line) for line in lines if not _NOT_A_WORD.match(line.text))
    first, second = next(words, []), next(words, ["1"])
    return (
        len(first) in (8, 9, 10)
        and first[ID] == "1"
        and second[ID] in ("1", "2")
        and (first[HEAD] == "_" or first[HEAD].isdecimal())
    )


def read_conll(path: Path, lines: list[Line], is_gold: bool) -> Output:
    """A system may leave a word without a head, `_`, which then counts as wrong."""
    lines = [line for line in lines if not _NOT_A_WORD.match(line.text)]
    if not lines:
        raise GaoptError(f"{path} holds no words.")
    rows = [_columns(line) for line in lines]
    for line, row in zip(lines, rows, strict=True):
        if not RELATION < len(row) <= 10 or not _NUMBER.fullmatch(row[ID]):
            raise GaoptError(
                f"{path}, line {line.number}: a CoNLL word has 8 to 10 columns and starts with "
                f"its number, but this has {len(row)} and starts with {row[ID][:40]!r}."
            )
        if not _NUMBER.fullmatch(row[HEAD]) and (is_gold or row[HEAD] != "_"):
            raise GaoptError(
                f"{path}, line {line.number}: the head, in column 7, is {row[HEAD]!r} "
                "and not a word's number."
            )
    is_punctuation = [row[TAG] == "PUNCT" for row in rows]
    if not any(is_punctuation):  # No universal tags: the CoNLL-X rule goes by the characters.
        is_punctuation = [_is_punctuation(row[FORM]) for row in rows]
    return Output(
        path,
        "a CoNLL parse",
        lines,
        labels=[row[RELATION].split(":")[0] for row in rows],  # As UD's scorer: no subtypes.
        words=[unicodedata.normalize("NFC", row[FORM]) for row in rows],
        heads=[NO_HEAD if row[HEAD] == "_" else int(row[HEAD]) for row in rows],
        is_punctuation=is_punctuation,
    )


def _columns(line: Line) -> list[str]:
    # Words may hold spaces, so spaces separate only where there are no tabs.
    return [cell.strip() for cell in line.text.split("\t" if "\t" in line.text else None)]


def _is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in word)
