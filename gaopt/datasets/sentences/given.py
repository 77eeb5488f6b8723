"""Checking the sentences that a Python caller passes, and bringing them into one form."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set, Sized
from numbers import Integral
from typing import Any, TypeGuard

from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.naming import NAME, NAME_RULE
from gaopt.datasets.sentences.sentence import ABSENT, MAX_TOKENS, Sentence, check_tree, normal
from gaopt.errors import GaoptError, unknown

Columns = dict[str, list[Any]]
_TREE = ("head", "deprel")
_BREAK = re.compile(r"[\t\n\r]")


def tagged(units: Iterable[object], labelled: bool) -> list[Columns]:
    """Each is a dict of lists, a list of (word, tag) pairs, or if not `labelled` of words."""
    sentences = _each(units, _tagged, labelled)
    names = {n: sorted(set(one) - {"tag"}) for n, one in enumerate(sentences, 1) if one["word"]}
    first = next(iter(names.values()), [])
    for number, own in names.items():
        if own != first:
            raise GaoptError(f"Sentence {number} has the inputs {own}, but the first {first}.")
    return sentences


def trees(units: Iterable[object], labelled: bool) -> list[Columns]:
    """Each is a dict of lists, or if not `labelled` a list of words."""
    return _each(units, _tree, labelled)


def bare_words(units: Iterable[object]) -> list[Columns]:
    """Each is a list of words, or a dict of which only the list `word` is read."""
    return _each(units, _bare, False)


def _bare(unit: object, labelled: bool) -> Columns:
    if isinstance(unit, Sentence):
        return Sentence({"word": unit["word"]}, unit.origin)
    given = unit if isinstance(unit, Mapping) else {"word": _listed(unit, "its words")}
    _require(given, ["word"])
    return _columns(given, ["word"])


def _each(
    units: object, convert: Callable[[object, bool], Columns], labelled: bool
) -> list[Columns]:
    sentences = []
    for number, unit in enumerate(_listed(units, "The sentences"), 1):
        try:
            sentences.append(convert(unit, labelled))
        except GaoptError as error:
            raise GaoptError(f"Sentence {number}: {error}") from None
    return sentences


def _tagged(unit: object, labelled: bool) -> Columns:
    given = unit if isinstance(unit, Mapping) else _from_tokens(unit)
    _require(given, ["word", "tag"] if labelled else ["word"])
    if isinstance(unit, Sentence):
        return unit
    for name in given:
        if not isinstance(name, str) or not NAME.fullmatch(name):
            raise GaoptError(f"{name!r} cannot name a column. {NAME_RULE}")
    others = sorted(set(given) - {"word", "tag"})
    return _columns(given, ["word", *others, *(["tag"] if labelled else [])])


def _tree(unit: object, labelled: bool) -> Columns:
    given = unit if isinstance(unit, Mapping) else {"word": _listed(unit, "its words")}
    _require(given, ["word", *_TREE] if labelled else ["word"])
    if isinstance(unit, Sentence) and unit.keys() >= conll.INPUTS.keys():
        return unit
    for name in given:
        if name not in (*conll.INPUTS, *_TREE):
            raise unknown("column", name, [*conll.INPUTS, *_TREE])
    words = _listed(given["word"], "word")
    filled = {**dict.fromkeys(conll.INPUTS, [ABSENT] * len(words)), **given, "word": words}
    sentence = _columns(filled, [*conll.INPUTS, *(["deprel"] if labelled else [])])
    if labelled:
        heads = _values(given, "head", len(words))
        for place, head in enumerate(heads):
            if not isinstance(head, Integral) or isinstance(head, bool):
                raise _at_token(place, f"the head is {head!r:.40} and not a whole number.")
        sentence["head"], sentence["deprel"] = list(map(int, heads)), sentence.pop("deprel")
        check_tree(sentence["head"], sentence["deprel"], _at_token)
    return sentence


def _from_tokens(unit: object) -> Columns:
    tokens = _listed(unit, "its tokens")
    if all(isinstance(token, str) for token in tokens):
        return {"word": tokens}
    pairs = [list(token) if _is_list(token) else [token] for token in tokens]
    for place, pair in enumerate(pairs):
        if len(pair) != 2:
            fault = "is not a (word, tag) pair. For more columns, pass a dict of lists."
            raise _at_token(place, f"{tokens[place]!r:.60} {fault}")
    return {"word": [word for word, _ in pairs], "tag": [tag for _, tag in pairs]}


def _require(given: Mapping[Any, Any], names: list[str]) -> None:
    """An empty sentence can be predicted, but not learned from."""
    words = given.get("word")
    if names != ["word"] and isinstance(words, Sized) and not len(words):
        raise GaoptError("it is empty.")
    if lacking := [name for name in names if name not in given]:
        raise GaoptError(
            f"it has no {lacking[0]!r}. Pass a dict with the lists {', '.join(names)}."
        )


def _columns(given: Mapping[str, object], names: list[str]) -> Columns:
    size = len(_listed(given["word"], "word"))
    if size > MAX_TOKENS:
        raise GaoptError(f"it has {size:,} tokens, and the limit is {MAX_TOKENS:,}.")
    return {name: _texts(_values(given, name, size), name) for name in names}


def _values(given: Mapping[str, object], name: str, size: int) -> list[Any]:
    values = _listed(given[name], name)
    if len(values) != size:
        raise GaoptError(f"word has the length {size}, but {name} has {len(values)}.")
    return values


def _texts(values: Sequence[object], name: str) -> list[str]:
    for place, value in enumerate(values):
        if not isinstance(value, str):
            raise _at_token(place, f"the {name} is {value!r:.40} and not a string.")
        if _BREAK.search(value):
            raise _at_token(place, f"the {name} {value!r:.40} holds a tab or a line break.")
        if name in ("word", "tag") and not value.strip(" "):
            raise _at_token(place, f"the {name} is empty.")
    return [normal(str(value)) for value in values]


def _is_list(given: object) -> TypeGuard[Iterable[object]]:
    return isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping | Set)


def _listed(given: object, what: str) -> list[Any]:
    if not _is_list(given):
        raise GaoptError(f"{what} must be a list, not {given!r:.60}.")
    return list(given)


def _at_token(place: int, fault: str) -> GaoptError:
    return GaoptError(f"at token {place + 1}, {fault}")
