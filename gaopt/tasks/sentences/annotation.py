"""What sets tagging apart from parsing, and the model that does either."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gaopt.datasets.sentences.given import tagged, trees
from gaopt.datasets.sentences.schemes import well_formed
from gaopt.datasets.sentences.writing import with_tags, with_trees
from gaopt.errors import GaoptError, unknown
from gaopt.models.model import Model
from gaopt.tasks.sentences.confidence import agreement, variants_of
from gaopt.tasks.sentences.lexicons import Lexicons, with_lexicons
from gaopt.tasks.sentences.profile import Profile, warn_if_unlike
from gaopt.tasks.sentences.roots import MARK, with_all_roots
from learners.structured.models import Parser, SentenceModel, Tagger
from learners.structured.notation import TREE_ATTRIBUTES, Atom, atoms_of, parser_atom, tagger_atom
from learners.structured.vote import ParserVote
from learners.structured.words import Words, derivation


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
    learner: SentenceModel | ParserVote
    scheme: str | None = None  # That of a tagger's spans, which its output keeps to.
    profile: Profile = field(default_factory=dict)
    lexicons: Lexicons = field(default_factory=dict)

    def predict(self, inputs: Iterable[object], confidence: bool = False) -> list[list[Any]]:
        """With `confidence`, a parser gives each word's certainty after its head and relation."""
        sentences = self.annotation.checked(inputs, False)
        filled = [sentence for sentence in sentences if sentence["word"]]
        for column in self.needs:
            if not all(column in sentence for sentence in filled):
                raise GaoptError(f"The model reads the column {column}, which a sentence lacks.")
        warn_if_unlike(words := Words(filled), self.needs, self.profile, "given")
        annotate = self._with_confidence if confidence else self.annotate
        answers = iter(annotate(with_lexicons(words, self.lexicons)) if filled else [])
        return [next(answers) if sentence["word"] else [] for sentence in sentences]

    def annotate(self, words: Words) -> list[list[Any]]:
        """The same, for words that are already checked and encoded."""
        return self.finished(self.learner.predict(words))

    def _with_confidence(self, words: Words) -> list[list[Any]]:
        if self.annotation != TREES:
            raise GaoptError("--confidence is for the tasks parse and annotate.")
        trees = self.annotate(words)
        opinions = [self.finished(one.predict(words)) for one in variants_of(self.learner)]
        return [
            [(*arc, share) for arc, share in zip(*pair, strict=True)]
            for pair in zip(trees, agreement(trees, opinions), strict=True)
        ]

    def finished(self, answers: list[list[Any]]) -> list[list[Any]]:
        """Its learner's answers, in the form of the corpus."""
        if self.scheme:
            return [well_formed(tags, self.scheme) for tags in answers]
        if any(label.endswith(MARK) for label in self.learner.classes_):
            return [with_all_roots(arcs) for arcs in answers]
        return answers

    @property
    def learners(self) -> Sequence[SentenceModel]:
        """Its one learner, or those that vote."""
        return self.learner.members if isinstance(self.learner, ParserVote) else [self.learner]

    @property
    def needs(self) -> list[str]:
        """The columns of the input that it reads."""
        columns = map(self.annotation.column_of, self.learner.attributes_)
        return [name for name in dict.fromkeys(columns) if name and name not in self.lexicons]

    @property
    def classes_(self) -> list[str]:
        """The labels that the learner chooses from."""
        return list(dict.fromkeys(label.removesuffix(MARK) for label in self.learner.classes_))

    @property
    def templates_(self) -> list[str]:
        """The feature templates that the learner was trained with."""
        return self.learner.templates_
