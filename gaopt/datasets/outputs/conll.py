"""Dependency parses in CoNLL-X and CoNLL-U."""

import unicodedata
from dataclasses import replace
from pathlib import Path

from gaopt.datasets.outputs.output import Line, Output
from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.conll import DEPREL, FORM, HEAD, ID, NUMBER, UPOS, WIDTH
from gaopt.errors import GaoptError

NO_HEAD = -1


def looks_like_conll(lines: list[Line]) -> bool:
    return conll.looks_like_conll([line.text for line in lines])


def read_conll(path: Path, lines: list[Line], is_gold: bool) -> Output:
    """A system may leave a word without a head, `_`, which then counts as wrong."""
    fields = conll.declared_fields(line.text for line in lines)
    lines = [line for line in lines if conll.is_word(line.text, fields)]
    if not lines:
        raise GaoptError(f"{path} holds no words.")
    if fields:
        lines = [_in_standard_order(line, fields) for line in lines]
    rows = [conll.cells(line.text) for line in lines]
    for line, row in zip(lines, rows, strict=True):
        if not DEPREL < len(row) <= WIDTH or not NUMBER.fullmatch(row[ID]):
            raise GaoptError(
                f"{path}, line {line.number}: a CoNLL word has 8 to 10 columns and starts with "
                f"its number, but this has {len(row)} and starts with {row[ID][:40]!r}."
            )
        if not NUMBER.fullmatch(row[HEAD]) and (is_gold or row[HEAD] != "_"):
            raise GaoptError(
                f"{path}, line {line.number}: the head, in column 7, is {row[HEAD]!r} "
                "and not a word's number."
            )
    is_punctuation = [row[UPOS] == "PUNCT" for row in rows]
    if not any(is_punctuation):  # No universal tags: the CoNLL-X rule goes by the characters.
        is_punctuation = [_is_punctuation(row[FORM]) for row in rows]
    return Output(
        path,
        "a CoNLL parse",
        lines,
        labels=[row[DEPREL].split(":")[0] for row in rows],  # As UD's scorer: no subtypes.
        words=[unicodedata.normalize("NFC", row[FORM]) for row in rows],
        heads=[NO_HEAD if row[HEAD] == "_" else int(row[HEAD]) for row in rows],
        is_punctuation=is_punctuation,
    )


def _in_standard_order(line: Line, fields: tuple[str, ...]) -> Line:
    return replace(line, text="\t".join(conll.standard_cells(line.text, fields)[:WIDTH]))


def tags_of(parse: Output) -> list[list[str]]:
    return [conll.cells(line.text)[UPOS : conll.FEATS] for line in parse.lines]


def _is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in word)
