"""A lemma as a label: the edit that makes it from its word."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache


def _lower(word: str) -> str:
    return word.replace("İ", "i").lower()  # Python would leave its dot behind.


_CASES: dict[str, Callable[[str], str]] = {
    "lower": _lower,
    "kept": str,
    "title": lambda word: word[:1].upper() + _lower(word[1:]),
}


@lru_cache(2**16)
def edit_between(word: str, lemma: str) -> str:
    """Five cells: a change of case, and what goes and what comes at the start and at the end."""
    edits = []
    for name, recase in _CASES.items():
        cased = recase(word)
        start, new_start, size = SequenceMatcher(None, cased, lemma, False).find_longest_match()
        starts = cased[:start], lemma[:new_start]
        edits.append((size, [name, *starts, cased[start + size :], lemma[new_start + size :]]))
    return "\t".join(max(edits, key=lambda edit: edit[0])[1])


def edited(word: str, edit: str) -> str:
    """A start or an end that the word lacks is left as it is."""
    case, start, new_start, end, new_end = edit.split("\t")
    lemma = _CASES[case](word)
    if lemma.endswith(end):
        lemma = lemma.removesuffix(end) + new_end
    if lemma.startswith(start):
        lemma = new_start + lemma.removeprefix(start)
    return lemma.strip() or word
