"""What every score of a parser that reads the treebank's own tags must say."""

from gaopt.datasets.sentences.sentence import ABSENT
from gaopt.datasets.units import Examples

_NAMES = {"upos": "UPOS", "xpos": "XPOS", "feats": "FEATS", "lemma": "lemmas"}


def gold_tags(data: Examples) -> list[str]:
    """A warning, unless the sentences have nothing but words."""
    read = [
        name
        for column, name in _NAMES.items()
        if any(cell != ABSENT for sentence in data for cell in sentence.get(column, ()))
    ]
    if not read:
        return []
    return [
        f"The scores rest on gold tags ({', '.join(read)}). New text has none, and with a tagger's "
        "the parser may do far worse. --task annotate starts from bare words."
    ]
