"""What each column of a tagged file holds: the word, another input, the tag, or nothing of use."""

import re
from collections.abc import Sequence

from gaopt.datasets.sentences import conll
from gaopt.datasets.sentences.sentence import Corpus
from gaopt.errors import GaoptError
from gaopt.text import counted

SKIP = "-"
NAME = re.compile(r"[a-z][a-z0-9_]*")
NAME_RULE = "A name has lower-case letters, digits and underscores, and starts with a letter."


def check_names(names: Sequence[object]) -> None:
    for name in names:
        if name == SKIP:
            continue
        if not isinstance(name, str) or not NAME.fullmatch(name):
            raise GaoptError(f"--columns cannot have {name!r}. {NAME_RULE} A - skips a column.")
        if names.count(name) > 1:
            raise GaoptError(f"--columns has {name} twice.")
    if "word" not in names:
        raise GaoptError("--columns must say which column is the word, as in word,pos,tag.")


def inputs(names: Sequence[str]) -> list[str]:
    return [name for name in names if name not in (SKIP, "tag")]


def check_inputs(names: Sequence[str], trained: Sequence[str]) -> None:
    if lacking := [name for name in inputs(trained) if name not in names]:
        raise GaoptError(f"--columns lacks {lacking[0]}, which the model was trained with.")


def default_names(width: int) -> list[str]:
    return ["word", *(f"col{number}" for number in range(2, width)), "tag"]


def fitted(names: Sequence[str], corpus: Corpus, labelled: bool) -> list[str]:
    """One name for each column of a column file, which may lack the tag unless it is `labelled`."""
    if labelled and "tag" not in names:
        raise GaoptError("--columns must say which column is the tag, as in word,pos,tag.")
    kept = list(names)
    if not labelled and corpus.width < len(names):
        is_bare = corpus.width == len(inputs(names))
        kept = inputs(names) if is_bare else [name for name in names if name != "tag"]
    if set(kept[corpus.width :]) - {SKIP}:
        raise corpus.error(
            next(corpus.tokens()),
            f"{counted(corpus.width, 'column')}, too few for {','.join(names)}. A line holds one "
            "token, and --columns names its columns.",
        )
    return (kept + [SKIP] * corpus.width)[: corpus.width]


def are_conll_fields(names: Sequence[str]) -> bool:
    return set(names) <= {*conll.INPUTS, "tag"}


def target_place(target: str) -> int:
    """Among CoNLL-U's own ten columns, MISC stands for any further target."""
    return conll.TAG_COLUMNS.get(target, conll.MISC)


def conll_names(names: Sequence[str], target: str | None) -> list[str]:
    """One name for each column of CoNLL-U. `names` are its own fields, or else go by position."""
    if are_conll_fields(names):
        fields = {place: name for name, place in conll.INPUTS.items() if name in names}
        placed = [fields.get(place, SKIP) for place in range(conll.WIDTH)]
    elif names.index("word") != conll.ID and names[conll.ID] != "tag" and len(names) <= conll.WIDTH:
        placed = [*names, *[SKIP] * (conll.WIDTH - len(names))]
    else:
        raise GaoptError(
            f"The columns {','.join(names)} do not suit CoNLL-U. Give --columns some of "
            f"{','.join(conll.INPUTS)}, or name its columns in order, as in -,word,lemma,tag."
        )
    if target or "tag" not in placed:
        target = target or "upos"
        place = target_place(target)
        if placed[place] not in (SKIP, "tag"):
            raise GaoptError(f"{target} cannot be both an input and the --target.")
        if "tag" in placed and placed[place] != "tag":
            raise GaoptError(f"--columns and --target {target} put the tag in different columns.")
        placed[place] = "tag"
    return placed
