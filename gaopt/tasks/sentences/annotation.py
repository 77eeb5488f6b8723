"""What sets tagging apart from parsing, and the model that does either."""

import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gaopt.datasets.sentences.given import tagged, trees
from gaopt.datasets.sentences.writing import with_tags, with_trees
from gaopt.errors import GaoptError, unknown
from gaopt.models.model import Model
from learners.structured.models import Parser, SentenceModel, Tagger
from learners.structured.notation import TREE_ATTRIBUTES, Atom, atoms_of, parser_atom, tagger_atom
from learners.structured.words import BLANK, Words, derivation

_FEW_WORDS = 20


@dataclass(frozen=True)
class Annotation:
    """The columns that are added to a sentence, and how templates and files speak of them."""

    learner_type: type
    gives: tuple[str, ...]  # The labels come last.
    own_attributes: Collection[str]  # Those that the learner works out as it goes.
    read_atom: Callable[[str], Atom]
    checked: Callable[[Any, bool], list[Any]]  # A caller's sentences, labelled or not.
    written: Callable[[list[Any], list[Any]], str]  # Sentences with their predictions, as a file.

    def column_of(self, attribute: str) -> str | None:
        """The column from which an attribute is read, if any."""
        if attribute in self.own_attributes:
            return None
        return (derivation(attribute) or [attribute])[0]

    def check_template(self, text: str, inputs: Sequence[str]) -> None:
        """Refuse a template that is miswritten, or reads another column than the `inputs`."""
        try:
            atoms = list(map(self.read_atom, atoms_of(text)))
        except ValueError as error:
            raise GaoptError(str(error)) from error
        for _, name in atoms:
            if self.column_of(name) not in (None, *inputs):
                derived = "lower", "shape", "prefix1..9", "suffix1..9"
                raise unknown("attribute", name, [*inputs, *derived, *self.own_attributes])


TAGS = Annotation(Tagger, ("tag",), ("tag", "usual"), tagger_atom, tagged, with_tags)
TREES = Annotation(
    Parser, ("head", "deprel"), tuple(TREE_ATTRIBUTES), parser_atom, trees, with_trees
)


@dataclass(frozen=True, eq=False)
class Annotator(Model[Iterable[Any], list[list[Any]]]):
    """A fitted tagger or parser. It gives a tag, or a head and a relation, for each word."""

    annotation: Annotation
    learner: SentenceModel

    def predict(self, inputs: Iterable[object]) -> list[list[Any]]:
        sentences = self.annotation.checked(inputs, False)
        for column in self.needs:
            if not all(column in sentence for sentence in sentences):
                raise GaoptError(f"The model reads the column {column}, which a sentence lacks.")
        warn_if_blank(words := Words(sentences), self.needs, "given")
        return self.learner.predict(words)

    @property
    def needs(self) -> list[str]:
        """The columns that it reads."""
        columns = map(self.annotation.column_of, self.learner.attributes_)
        return list(dict.fromkeys(filter(None, columns)))

    @property
    def classes_(self) -> list[str]:
        """The labels that the learner chooses from."""
        return self.learner.classes_

    @property
    def templates_(self) -> list[str]:
        """The feature templates that the learner was trained with."""
        return self.learner.templates_


def warn_if_blank(words: Words, columns: Iterable[str], which: str) -> None:
    """Warn of each column that the model reads and these sentences leave empty."""
    for column in columns:
        may_be_blank = column == "feats" and len(words.positions) <= _FEW_WORDS
        if len(words.positions) and not may_be_blank and words.is_blank(column):
            warnings.warn(
                f"The model reads the column {column}, but the {which} sentences have only {BLANK} "
                "there. Expect worse predictions.",
                stacklevel=1,
            )
