"""The taggers of a chain. Each gives one column, from the words and the earlier stages' columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from operator import or_

import numpy as np
from sklearn.base import clone

from gaopt.datasets.sentences.sentence import ABSENT
from gaopt.tasks.annotating.lemmas import edit_between, edited
from gaopt.tasks.tagging.templates import TEMPLATES, lexicon_templates
from gaopt.tasks.workshop import Workshop
from learners.structured.models import Tagger
from learners.structured.words import Words
from learners.table import Indices

LEMMA = "lemma"
COLUMNS = ("upos", "xpos", "feats", LEMMA)  # In the order in which they are learned.
PARTS = 5
MOST_LABELS, MOST_EDITS = 1000, 200  # Time and memory grow with their number.
TAGGER_SETTINGS = {"decoder": "greedy", "dropout": 0.3, "margin": 1.0, "recall": 0.0}
FURTHER_TEMPLATES = """
prefix2[0]+suffix2[0] usual[-1]+lower[0] lower[0]+usual[1] usual[1]+usual[2] usual[1]+suffix2[0]
tag[-1]+usual[1] lower[1]+lower[2]
"""
EARLIER_TEMPLATES = "{0}[0] {0}[-1] {0}[1] {0}[0]+suffix1[0] {0}[0]+suffix3[0] {0}[0]+lower[0]"

Column = list[list[str]]  # For each sentence, each word's cell.


@dataclass(frozen=True, eq=False)
class Stage:
    """That of the lemmas looks a word up first, and its tagger chooses edits for the others."""

    gives: str
    tagger: Tagger
    lemmas: Mapping[str, str] = field(default_factory=dict)  # By a word and its UPOS.

    def predict(self, words: Words) -> Column:
        labels = self.tagger.predict(words)
        if self.gives != LEMMA:
            return labels
        return [
            [self._lemma(*cells) for cells in zip(*sentence, strict=True)]
            for sentence in zip(words.column("word"), words.column("upos"), labels, strict=True)
        ]

    def variant(self, number: int) -> "Stage":
        """One that errs where this one is unsure, if its tagger has such."""
        variants = self.tagger.variants() or [self.tagger]
        return replace(self, tagger=variants[number % len(variants)])

    def _lemma(self, word: str, upos: str, edit: str) -> str:
        return self.lemmas.get(f"{word}\t{upos}") or edited(word, edit)


def tagged_by(stages: Iterable[Stage], words: Words) -> Words:
    """A whole corpus, with the stages' columns in place of any that it had. The rest are blank."""
    blanks = [[ABSENT] * len(sentence) for sentence in words.column("word")]
    for column in COLUMNS:
        words = words.with_column(column, blanks)
    for stage in stages:
        words = words.with_column(stage.gives, stage.predict(words))
    return words


def learn_stages(
    gold: Words, tagger: Tagger, lexicons: Iterable[str], workshop: Workshop
) -> tuple[list[Stage], Words]:
    """A stage for each column that a corpus has, and the corpus as those would tag it if new.

    Each part of it is tagged by a stage that has learned from the other parts, so that what learns
    from those tags meets their errors. The parts are runs of sentences, as new text has new topics.
    """
    stages: list[Stage] = []
    words, everything = tagged_by([], gold), np.arange(len(gold.bounds))
    parts = np.array_split(everything, min(PARTS, len(everything)))
    templates = [
        *TEMPLATES.split(),
        *FURTHER_TEMPLATES.split(),
        *chain(*map(lexicon_templates, lexicons)),
    ]
    for column in COLUMNS:
        usable = np.flatnonzero(has_column(column, gold))
        if gold.is_blank(column):
            continue
        labelled = words.with_column("tag", _labels(gold, column))
        learn = partial(_learned, column, tagger, templates, labelled, gold)
        others = [np.setdiff1d(usable, part) for part in parts]
        stage, *of_parts = workshop.map(learn, [usable, *others])
        if stage is None:
            continue
        stages.append(stage)
        cells = (
            (own or stage).predict(words.take(part))
            for own, part in zip(of_parts, parts, strict=True)
        )
        words = words.with_column(column, chain(*cells))
        templates = [*templates, *EARLIER_TEMPLATES.format(column).split()]
    return stages, words


def has_column(column: str, gold: Words) -> list[bool]:
    """For each sentence, whether somebody has filled it in.

    A word may well have no FEATS, and in some treebanks no XPOS or lemma.
    """
    is_filled = [set(cells) != {ABSENT} for cells in gold.column(column)]
    is_tagged = [ABSENT not in cells for cells in gold.column("upos")]
    if column == "feats":
        return list(map(or_, is_filled, is_tagged)) if any(is_tagged) else [True] * len(is_filled)
    return is_tagged if column == "upos" else is_filled


def _labels(gold: Words, column: str) -> Column:
    """Of too many labels, a rare one gives way to the commonest that shares most of its FEATS."""
    labels, most = gold.column(column), MOST_LABELS
    if column == LEMMA:
        labels, most = _cell_by_cell(_edit, gold.column("word"), labels), MOST_EDITS
    ranked = [label for label, _ in Counter(chain(*labels)).most_common()]
    kept = {label: set(label.split("|")) for label in ranked[:most]}
    nearest = {label: _nearest(set(label.split("|")), kept) for label in ranked[most:]}
    return [[nearest.get(label, label) for label in sentence] for sentence in labels]


def _nearest(parts: set[str], kept: Mapping[str, set[str]]) -> str:
    return min(kept, key=lambda label: len(kept[label] ^ parts))


def _edit(word: str, lemma: str) -> str:
    return edit_between(word, word if lemma == ABSENT else lemma)


def _cell_by_cell(join: Callable[[str, str], str], left: Column, right: Column) -> Column:
    return [list(map(join, *pair)) for pair in zip(left, right, strict=True)]


def _learned(
    column: str,
    tagger: Tagger,
    templates: Sequence[str],
    labelled: Words,
    gold: Words,
    sentences: Indices,
) -> Stage | None:
    if not len(sentences):
        return None
    tagger = clone(tagger).fit(labelled.take(sentences), templates)
    return Stage(column, tagger, _usual_lemmas(gold.take(sentences)) if column == LEMMA else {})


def _usual_lemmas(gold: Words) -> dict[str, str]:
    columns = (chain(*gold.column(name)) for name in ("word", "upos", LEMMA))
    rarest_first = reversed(Counter(zip(*columns, strict=True)).most_common())
    return {f"{word}\t{upos}": lemma for (word, upos, lemma), _ in rarest_first if lemma != ABSENT}
