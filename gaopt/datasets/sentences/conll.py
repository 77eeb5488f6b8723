"""The lines of CoNLL-U, and of its forerunner CoNLL-X."""

import re
from collections.abc import Iterable

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
WIDTH = 10
INPUTS = {"word": FORM, "lemma": LEMMA, "upos": UPOS, "xpos": XPOS, "feats": FEATS}
NUMBER = re.compile(r"[0-9]{1,9}")
NOT_A_WORD = re.compile(r"#|[0-9]+[-.][0-9]+\s")  # Comments, multiword tokens, empty nodes.
EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+\s")


def cells(line: str) -> list[str]:
    # Words may hold spaces, so spaces separate only where there are no tabs.
    line = line.strip()
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else line.split()


def looks_like_conll(lines: Iterable[str], unchecked_widths: Iterable[int] = ()) -> bool:
    """Whether numbered words have heads, or else one of the `unchecked_widths`."""
    words = (cells(line) for line in map(str.strip, lines) if line and not NOT_A_WORD.match(line))
    first, second = next(words, [""]), next(words, ["1"])
    has_head = DEPREL < len(first) <= WIDTH and (first[HEAD] == "_" or first[HEAD].isdecimal())
    is_numbered = first[ID] == "1" and second[ID] in ("1", "2")
    return is_numbered and (has_head or len(first) in unchecked_widths)
