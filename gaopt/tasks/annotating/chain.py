"""The model that takes plain text or bare words to all the columns of a treebank."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gaopt.datasets.sentences.given import bare_words
from gaopt.datasets.sentences.sentence import Sentence
from gaopt.models.model import Model
from gaopt.tasks.annotating.cutter import Cutter
from gaopt.tasks.annotating.stages import COLUMNS, Stage, tagged_by
from gaopt.tasks.parsing.scores import Arcs
from gaopt.tasks.sentences.annotation import Annotator
from gaopt.tasks.sentences.confidence import agreement, variants_of
from gaopt.tasks.sentences.lexicons import with_lexicons
from learners.structured.words import Words

Annotated = dict[str, list[Any]]  # With the keys word, lemma, upos, xpos, feats, head and deprel.


@dataclass(frozen=True, eq=False)
class Chain(Model[str | Iterable[object], list[Annotated]]):
    """It takes a text, or sentences, of which it reads only the words."""

    cutter: Cutter
    stages: Sequence[Stage]
    parser: Annotator

    def predict(self, inputs: str | Iterable[object], confidence: bool = False) -> list[Annotated]:
        """With `confidence`, each sentence has a list of that name too."""
        sentences = self.cutter.cut(inputs) if isinstance(inputs, str) else bare_words(inputs)
        answers = iter(self._annotate([one for one in sentences if one["word"]], confidence))
        keys = ["word", *COLUMNS, "head", "deprel", *(["confidence"] if confidence else [])]
        return [next(answers) if one["word"] else {key: [] for key in keys} for one in sentences]

    def _annotate(self, sentences: Sequence[Annotated], confidence: bool) -> list[Annotated]:
        if not sentences:
            return []
        words = with_lexicons(Words(sentences), self.parser.lexicons)
        tagged = tagged_by(self.stages, words)
        trees = self.parser.annotate(tagged)
        answers = annotated(sentences, tagged, trees)
        if confidence:
            opinions = []
            for number, parser in enumerate(variants_of(self.parser.learner)):
                own = tagged_by((stage.variant(number) for stage in self.stages), words)
                opinions.append(_decisions(own, self.parser.finished(parser.predict(own))))
            shares = agreement(_decisions(tagged, trees), opinions)
            for answer, share in zip(answers, shares, strict=True):
                answer["confidence"] = share
        return answers

    @property
    def templates_(self) -> list[str]:
        """The feature templates of its parser."""
        return self.parser.templates_


def annotated(
    sentences: Iterable[Mapping[str, object]], tagged: Words, trees: Iterable[Arcs]
) -> list[Annotated]:
    """The words with these tags and trees. A sentence from a file still remembers its lines."""
    names, answers = ("word", *COLUMNS), []
    for sentence, tree, *cells in zip(sentences, trees, *map(tagged.column, names), strict=True):
        answer: Annotated = dict(zip(names, cells, strict=True))
        answer["head"], answer["deprel"] = map(list, zip(*tree, strict=True))
        if isinstance(sentence, Sentence):
            answer = Sentence(answer, sentence.origin)
        answers.append(answer)
    return answers


def _decisions(tagged: Words, trees: Sequence[Arcs]) -> list[list[object]]:
    pairs = zip(tagged.column("upos"), trees, strict=True)
    return [list(zip(tags, tree, strict=True)) for tags, tree in pairs]
