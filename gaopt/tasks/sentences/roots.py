"""Sentences with several roots, for parsers that build one.

They learn that the further roots hang from the main one, by a marked relation.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

MARK = "\troot"  # No relation of a treebank holds a tab.


def with_one_root(sentence: Mapping[str, Any]) -> Mapping[str, Any]:
    """The main root is the one with the most dependents, and so hardly ever punctuation."""
    heads, relations = list(sentence["head"]), list(sentence["deprel"])
    roots = [word for word, head in enumerate(heads, 1) if head == 0]
    if len(roots) == 1:
        return sentence
    main = max(roots, key=Counter(heads).__getitem__)
    for word in roots:
        if word != main:
            heads[word - 1], relations[word - 1] = main, relations[word - 1] + MARK
    return {**sentence, "head": heads, "deprel": relations}


def with_all_roots(arcs: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
    return [
        (0, relation.removesuffix(MARK)) if relation.endswith(MARK) else (head, relation)
        for head, relation in arcs
    ]
