"""A task whose units are sentences, and whose features are templates."""

import warnings
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse
from typing import Any, ClassVar, Self

import numpy as np

from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError, unknown
from gaopt.runs.records import Explanation, Identity
from gaopt.space.candidate import Candidate
from gaopt.stats.metrics import Metric, Ratio
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.lineup import TaskGene
from gaopt.tasks.options import Setup
from gaopt.tasks.sentences.objective import SentenceObjective
from gaopt.tasks.sentences.options import CONJUNCTIONS, TemplateOptions
from gaopt.tasks.sentences.space_builder import JOINS, SentenceSpaceBuilder
from gaopt.tasks.sentences.templates import distinct, read_templates
from gaopt.tasks.task import Task
from gaopt.text import digest, listed
from learners.structured.models import Arrays, SentenceModel
from learners.structured.notation import Atom, atoms_of
from learners.structured.words import BLANK, Words, derivation

MOST_LABELS = 500


class SentenceTask(Task):
    data: Examples
    options: TemplateOptions
    genes = dict.fromkeys(JOINS, TaskGene(None))
    stores_arrays = True

    model_type: ClassVar[type[SentenceModel]]
    gold_columns: ClassVar[tuple[str, ...]]  # The labels come last.
    own_attributes: ClassVar[Collection[str]]  # Those that the model works out as it goes.
    tallies: ClassVar[Mapping[str, Callable[[Any, Any], tuple[float, float]]]]  # By score.
    read_atom: ClassVar[Callable[[str], Atom]]
    checked: ClassVar[Callable[[Any, bool], list[Any]]]  # Sentences, labelled or not.

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.inputs = [name for name in self.data.items[0] if name not in self.gold_columns]
        for name in self.inputs:
            if derivation(name) or name in self.own_attributes:
                raise GaoptError(f"Templates have their own {name}. Give the column another name.")
        given = self.options.templates
        self.feature_names = (
            self.own_templates() if given is None else read_templates(given, self.check_template)
        )
        self._words = Words(self.data.items)
        if odd := next((one for one in self.data if one.keys() != self.data.items[0].keys()), None):
            raise GaoptError(f"The dev sentences have the columns {list(odd)}, unlike the others.")
        for train, dev in self._given_folds:
            known = self._words.take(train)
            _warn_if_blank(self._words.take(dev), filterfalse(known.is_blank, self.inputs), "dev")
        if (count := len(self._words.coded(self.gold_columns[-1])[0])) > MOST_LABELS:
            raise GaoptError(
                f"{self.data.name} has {count:,} different labels, and the limit is {MOST_LABELS}. "
                "Is the right column taken for the label?"
            )

    @abstractmethod
    def own_templates(self) -> list[str]:
        """Those that a user gets who gives none."""

    def templates_of(self, candidate: Candidate) -> list[str]:
        """The templates that a candidate chooses and composes."""
        composed = filter(None, map(candidate.params.get, JOINS))
        return distinct([*(self.feature_names[index] for index in candidate.features), *composed])

    def train(self, candidate: Candidate, data: Examples) -> SentenceModel:
        return self.train_on_words(
            candidate, self._words if data is self.data else Words(data.items)
        )

    def train_on_words(self, candidate: Candidate, words: Words) -> SentenceModel:
        """As `train`, on words that are already encoded."""
        return self.lineup.estimator(candidate).fit(words, self.templates_of(candidate))

    def predict(self, model: SentenceModel, inputs: Any) -> list[list[Any]]:
        sentences = type(self).checked(inputs, False)
        needed = dict.fromkeys(filter(None, map(self._column_of, model.attributes_)))
        for column in needed:
            if not all(column in sentence for sentence in sentences):
                raise GaoptError(f"The model reads the column {column}, which a sentence lacks.")
        _warn_if_blank(words := Words(sentences), needed, "given")
        return model.predict(words)

    def tally(self, data: Any, predictions: Any) -> list[tuple[float, float]]:
        return list(map(self.tallies[self.setup.scoring], data, predictions))

    # Data, in and out.

    @classmethod
    def adopt(cls, given: Any, y: Any, groups: Any) -> list[Examples]:
        def check(data: Any) -> Any:
            parts = {part: check(getattr(data, part)) for part in ("test", "dev")} if data else {}
            return data and replace(data, items=cls.checked(data.items, True), **parts)

        return [check(data) for data in super().adopt(given, y, groups)]

    def identity(self) -> Identity:
        templates = digest(list(self.feature_names))
        return {**self.data.digests, "task": self.setup.task, "templates": templates}

    def to_json(self) -> dict[str, Any]:
        layout = self.data.layout or {"columns": [*self.inputs, *self.gold_columns]}
        return {"layout": layout, "inputs": self.inputs, "templates": list(self.feature_names)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any], setup: Setup) -> Self:
        """The training sentences are not stored. One blank word stands for their columns."""
        blank = {column: [BLANK] for column in (*record["inputs"], *cls.gold_columns)}
        options = TemplateOptions(templates=list(record["templates"]))
        return cls(Examples([blank], layout=record["layout"]), setup, options)

    def to_arrays(self, model: SentenceModel) -> Arrays:
        return {"classes": np.array(model.classes_), **model.arrays_}

    def from_arrays(self, members: Sequence[Candidate], arrays: Arrays) -> SentenceModel:
        (candidate,), classes = members, [str(label) for label in arrays.pop("classes")]
        templates = read_templates(self.templates_of(candidate), self.check_template)
        return self.lineup.estimator(candidate).restore(templates, classes, arrays)

    # The space.

    def _admit(self, entrant: Entrant) -> Entrant:
        if not isinstance(entrant.estimator, self.model_type):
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
        if (n_joins := self.options.conjunctions) is None:
            n_joins = CONJUNCTIONS if self._likes_conjunctions else 0
        return SentenceSpaceBuilder(self.lineup, self.wanted, self, n_joins)

    @property
    def _likes_conjunctions(self) -> bool:
        return any(each.estimator.likes_conjunctions for each in self.lineup.entrants.values())

    def _column_of(self, attribute: str) -> str | None:
        if attribute in self.own_attributes:
            return None
        return (derivation(attribute) or [attribute])[0]

    def check_template(self, text: str) -> None:
        """Refuse a template that is miswritten, or reads what the corpus lacks."""
        try:
            atoms = list(map(type(self).read_atom, atoms_of(text)))
        except ValueError as error:
            raise GaoptError(str(error)) from error
        for _, name in atoms:
            if self._column_of(name) not in (None, *self.inputs):
                derived = "lower", "shape", "prefix1..9", "suffix1..9"
                raise unknown("attribute", name, [*self.inputs, *derived, *self.own_attributes])

    def is_filled(self, atom: str) -> bool:
        """Whether any word has a value for what this atom reads."""
        attribute = type(self).read_atom(atom).attribute
        return attribute in self.own_attributes or not self._words.is_blank(attribute)

    # The search score.

    def _find_metric(self) -> Metric:
        if not isinstance(self.setup.scoring, str) or self.setup.scoring not in self.tallies:
            raise unknown("scoring", self.setup.scoring_name, self.tallies)
        return Ratio()

    @cached_property
    def objective(self) -> SentenceObjective:
        return SentenceObjective(self, self._exam(), self._words, self.setup.seed)

    def explain(self, model: SentenceModel, members: Sequence[Candidate]) -> Explanation:
        return {**super().explain(model, members), "templates": model.templates_}


def _warn_if_blank(words: Words, columns: Iterable[str], which: str) -> None:
    for column in columns:
        # A few words may well have no features.
        if len(words.positions) > 20 * (column == "feats") and words.is_blank(column):
            warnings.warn(
                f"The model reads the column {column}, but the {which} sentences have only {BLANK} "
                "there. Expect worse predictions.",
                stacklevel=1,
            )
