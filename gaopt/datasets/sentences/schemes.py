"""Tags that mark spans, such as named entities: IO, IOB1, IOB2, IOBES, BILOU and BMES."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from gaopt.datasets.sentences.sentence import ABSENT

Tags = Sequence[str]
Span = tuple[int, int, str]

OUTSIDE = "O"
# The letters for a span's first, inner and last word, and for a span of one word.
SCHEMES = {"IOB2": "BIIB", "IOBES": "BIES", "BILOU": "BILU", "BMES": "BMES"}
_SPAN_TAG = re.compile(r"([BIESLUM])(?:-(.*))?")
_IN_IOBES = {"L": "E", "U": "S", "M": "I"}
_FAITHFUL = 0.9  # Annotators slip, so this share of well-formed sentences shows a scheme.


@lru_cache(maxsize=4096)
def _place_and_type(tag: str) -> tuple[str, str]:
    if match := _SPAN_TAG.fullmatch(tag):
        return _IN_IOBES.get(match[1], match[1]), match[2] or ""
    return (OUTSIDE, "") if tag in (OUTSIDE, ABSENT) else ("I", tag)


def has_prefix(tag: str) -> bool:
    """Whether a tag says where in a span its word stands, as `B-PER` and `B` do."""
    return bool(_SPAN_TAG.fullmatch(tag))


def are_span_tags(tagset: Iterable[str]) -> bool:
    """Whether all tags but `O` have a prefix; or else none has, and they are types beside `O`."""
    tags = set(tagset)
    prefixed = {has_prefix(tag) for tag in tags - {OUTSIDE}}
    return prefixed == {True} or (prefixed == {False} and OUTSIDE in tags)


def marks_spans(ranked: Sequence[str]) -> bool:
    """Whether these tags, the commonest first, are surely those of spans.

    Some sets of word classes have an `O` too, but there it is not the commonest tag.
    """
    return are_span_tags(ranked) and (ranked[0] == OUTSIDE or any(map(has_prefix, ranked)))


def by_frequency(tags: Iterable[str]) -> list[str]:
    return [tag for tag, _ in Counter(tags).most_common()]


def spans(tags: Tags) -> list[Span]:
    """Each span's start, end and type; its words are `[start:end]`.

    As in conlleval, an `I` or `E` that continues nothing opens a span. Bare `B` and `I` have the
    type "", and a bare type such as `PER` counts as `I-PER`.
    """
    found: list[Span] = []
    start, open_type = 0, None
    for index, (place, kind) in enumerate(map(_place_and_type, tags)):
        if open_type is not None and (kind != open_type or place not in "IE"):
            found.append((start, index, open_type))
            open_type = None
        if open_type is None and place != OUTSIDE:
            start, open_type = index, kind
        if place in "ES":
            found.append((start, index + 1, kind))
            open_type = None
    if open_type is not None:
        found.append((start, len(tags), open_type))
    return found


def well_formed(tags: Tags, scheme: str) -> list[str]:
    """The same spans, written as one of the `SCHEMES` demands."""
    first, inner, last, single = list(SCHEMES[scheme])
    written = list(tags)
    for start, end, kind in spans(tags):
        places = single if end - start == 1 else first + inner * (end - start - 2) + last
        written[start:end] = [f"{place}-{kind}" if kind else place for place in places]
    return written


def scheme_of(sentences: Sequence[Tags]) -> str | None:
    """The one of the `SCHEMES` that these sentences keep to, if any."""
    if not all(map(has_prefix, {tag for tags in sentences for tag in tags} - {OUTSIDE})):
        return None
    marked = [list(tags) for tags in sentences if set(tags) != {OUTSIDE}]
    kept = {name: sum(well_formed(tags, name) == tags for tags in marked) for name in SCHEMES}
    best = max(kept, key=kept.__getitem__)
    return best if marked and kept[best] >= _FAITHFUL * len(marked) else None
