"""A task whose units are sentences, and whose features are templates."""

import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, filterfalse
from typing import Any, ClassVar

from gaopt.datasets.folds import Fold
from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError, unknown
from gaopt.runs.records import Explanation, Identity
from gaopt.space.candidate import Candidate
from gaopt.stats.metrics import Metric, Ratio
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.lineup import TaskGene
from gaopt.tasks.sentences.annotation import Annotation, Annotator
from gaopt.tasks.sentences.lexicons import read_lexicons, with_lexicons
from gaopt.tasks.sentences.objective import Rehearsal, SentenceObjective
from gaopt.tasks.sentences.options import CONJUNCTIONS, TemplateOptions
from gaopt.tasks.sentences.profile import Profile, profile_of, warn_if_unlike
from gaopt.tasks.sentences.space_builder import JOINS, SentenceSpaceBuilder
from gaopt.tasks.sentences.templates import distinct, read_templates
from gaopt.tasks.task import Task
from gaopt.text import digest, listed
from learners.structured.words import Words, derivation


class SentenceTask(Task):
    """What tagging and parsing share: units are sentences, and features are templates."""

    data: Examples
    options: TemplateOptions
    genes = dict.fromkeys(JOINS, TaskGene(None))

    annotation: ClassVar[Annotation]
    tallies: ClassVar[Mapping[str, Callable[[Any, Any], tuple[float, float]]]]  # By score.
    most_labels: ClassVar[int]  # A perceptron's memory grows with their number.

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.inputs = [name for name in self.data.items[0] if name not in self.annotation.gives]
        self.lexicons = read_lexicons(self.options.lexicon, Words(self.data.items))
        self.readable = [*self.inputs, *self.lexicons]  # What templates may read.
        for name in self.inputs:
            if derivation(name) or name in (*self.annotation.own_attributes, *self.lexicons):
                raise GaoptError(f"Templates have their own {name}. Give the column another name.")
        self.feature_names = self._offered_templates()
        self._words = self._encoded(self.data)
        if odd := next((one for one in self.data if one.keys() != self.data.items[0].keys()), None):
            raise GaoptError(f"The dev sentences have the columns {list(odd)}, unlike the others.")
        for train, dev in self._given_folds:
            known = self._words.take(train)
            filled = list(filterfalse(known.is_blank, self.inputs))
            warn_if_unlike(self._words.take(dev), filled, profile_of(known, filled), "dev")
        if (count := len(self._words.coded(self.annotation.gives[-1])[0])) > self.most_labels:
            raise GaoptError(
                f"{self.data.name} has {count:,} different labels, and the limit is "
                f"{self.most_labels:,}. Is the right column taken for the label?"
            )

    @abstractmethod
    def own_templates(self) -> list[str]:
        """Those that a user gets who gives none."""

    @abstractmethod
    def lexicon_templates(self, column: str) -> list[str]:
        """Those that read a lexicon's column."""

    def _offered_templates(self) -> list[str]:
        """The user's or our own, and ours for each lexicon that none of those reads."""
        given = self.options.templates
        offered = (
            self.own_templates() if given is None else read_templates(given, self.check_template)
        )
        read = {self.annotation.read_atom(atom).attribute for atom in "+".join(offered).split("+")}
        unread = (column for column in self.lexicons if column not in read)
        return [*offered, *chain(*map(self.lexicon_templates, unread))]

    @property
    @abstractmethod
    def rewrites_labels(self) -> bool:
        """Whether its scores can differ from those of the learner's own answers."""

    @cached_property
    def scheme(self) -> str | None:
        """The scheme for spans that the labels keep to, if any."""
        return None

    @property
    def profile(self) -> Profile:
        """That of all its input columns, whichever of them a model comes to read."""
        return profile_of(self._words, self.inputs)

    def _as_learned(self, sentence: Mapping[str, Any]) -> Mapping[str, Any]:
        return sentence

    def _encoded(self, data: Examples) -> Words:
        return with_lexicons(Words(list(map(self._as_learned, data))), self.lexicons)

    def train(self, candidate: Candidate, data: Examples) -> Annotator:
        words = self._words if data is self.data else self._encoded(data)
        return with_profile(self.train_on_words(candidate, words), words)

    def rehearsal(self, fold: Fold) -> Rehearsal:
        """The words that a candidate learns from in a fold, and those that it is tested on."""
        return Rehearsal(self._words.take(fold[0]), self._words.take(fold[1]))

    def train_on_words(self, candidate: Candidate, words: Words) -> Annotator:
        """A model without a profile, from words that are already encoded."""
        templates = templates_of(candidate, self.feature_names)
        learner = self.lineup.estimator(candidate).fit(words, templates)
        return Annotator(self.annotation, learner, self.scheme, lexicons=self.lexicons)

    def predict(self, model: Annotator, inputs: Iterable[object]) -> list[list[Any]]:
        return model.predict(inputs)

    def show(self, inputs: Iterable[object], predictions: Iterable[Any]) -> str:
        return self.annotation.written(list(inputs), list(predictions))

    def tally(self, data: Examples, predictions: Any) -> list[tuple[float, float]]:
        return list(map(self.tallies[self.setup.scoring], data, predictions))

    # Data, in and out.

    @classmethod
    def adopt(cls, given: object, y: object, groups: object) -> list[Examples]:
        def check(data: Any) -> Examples:
            parts = {part: check(getattr(data, part)) for part in ("test", "dev")} if data else {}
            return data and replace(data, items=cls.annotation.checked(data.items, True), **parts)

        return [check(data) for data in super().adopt(given, y, groups)]

    def identity(self) -> Identity:
        templates = digest(list(self.feature_names))
        identity = {**self.data.digests, "task": self.setup.task, "templates": templates}
        if self.lexicons:
            identity["lexicon"] = digest([each.entries for each in self.lexicons.values()])
        return identity

    # The space.

    def _admit(self, entrant: Entrant) -> Entrant:
        if not isinstance(entrant.estimator, self.annotation.learner_type):
            raise GaoptError(f"{entrant.name} cannot {self.setup.task}. Try perceptron or timbl.")
        return entrant

    @cached_property
    def default(self) -> Candidate:
        """All of a user's templates. Of our own, those that suit the corpus and the learner."""
        if self.options.templates is not None:
            atoms = dict.fromkeys("+".join(self.feature_names).split("+"))
            if blank := listed(list(filterfalse(self.is_filled, atoms))):
                warnings.warn(f"No word of {self.data.name} has a value for {blank}.", stacklevel=1)
            return super().default
        return Candidate(
            tuple(
                index
                for index, template in enumerate(self.feature_names)
                if all(map(self.is_filled, template.split("+")))
                and ("+" not in template or self._likes_conjunctions)
            )
        )

    @cached_property
    def space_builder(self) -> SentenceSpaceBuilder:
        return SentenceSpaceBuilder(self.lineup, self.wanted, self, self._n_joins)

    @property
    def _n_joins(self) -> int:
        if self.options.conjunctions is not None:
            return self.options.conjunctions
        return CONJUNCTIONS if self._likes_conjunctions else 0

    @property
    def _likes_conjunctions(self) -> bool:
        return any(each.estimator.likes_conjunctions for each in self.lineup.entrants.values())

    def check_template(self, text: str) -> None:
        """Refuse a template that is miswritten, or reads what the corpus lacks."""
        self.annotation.check_template(text, self.readable)

    def is_filled(self, atom: str) -> bool:
        """Whether any training word has a value for what this atom reads."""
        attribute = self.annotation.read_atom(atom).attribute
        return attribute in self.annotation.own_attributes or not self._trained.is_blank(attribute)

    @cached_property
    def _trained(self) -> Words:
        """Without any dev sentences, which must not decide what a model reads."""
        return self._words.take(self._given_folds[0][0]) if self._given_folds else self._words

    # The search score.

    def _find_metric(self) -> Metric:
        if not isinstance(self.setup.scoring, str) or self.setup.scoring not in self.tallies:
            raise unknown("scoring", self.setup.scoring_name, self.tallies)
        return Ratio()

    @cached_property
    def objective(self) -> SentenceObjective:
        return SentenceObjective(self, self._exam(), self._words, self.setup.seed)

    def explain(self, model: Annotator, members: Sequence[Candidate]) -> Explanation:
        return {**super().explain(model, members), "templates": model.templates_}


def with_profile(annotator: Annotator, words: Words) -> Annotator:
    """The model, knowing the tag sets of the words that it has learned from."""
    return replace(annotator, profile=profile_of(words, annotator.needs))


def templates_of(candidate: Candidate, offered: Sequence[str]) -> list[str]:
    """Those that it has chosen among the `offered` ones, and those that it has composed."""
    composed = filter(None, map(candidate.params.get, JOINS))
    return distinct([*(offered[index] for index in candidate.features), *composed])
