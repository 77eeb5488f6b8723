"""A task whose units are sentences, and whose features are templates."""

import warnings
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse
from typing import Any, ClassVar, Self

import numpy as np

from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError, unknown
from gaopt.runs.records import Explanation, Identity
from gaopt.search.fitting import OutOfFold
from gaopt.search.methods import Method
from gaopt.space.candidate import Candidate
from gaopt.space.genes import Gene
from gaopt.space.space import Params, Space
from gaopt.stats.metrics import Floats, Metric, Ratio
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.learner import Genes
from gaopt.tasks.lineup import TaskGene
from gaopt.tasks.options import Setup
from gaopt.tasks.sentences.conjunctions import MOST_ATOMS, Conjunction
from gaopt.tasks.sentences.options import CONJUNCTIONS, MOST_CONJUNCTIONS, TemplateOptions
from gaopt.tasks.sentences.templates import distinct, read_templates
from gaopt.tasks.task import Task
from gaopt.text import digest, listed
from learners.structured.models import Arrays, SentenceModel
from learners.structured.notation import Atom, atoms_of
from learners.structured.words import BLANK, Words, derivation

MOST_LABELS = 500
FRESH_SEEDS = 3
PARTS = 12  # A search for a front starts from each twelfth of the templates.
_JOINS = [f"join{number}" for number in range(1, MOST_CONJUNCTIONS + 1)]


class SentenceTask(Task):
    data: Examples
    options: TemplateOptions
    genes = dict.fromkeys(_JOINS, TaskGene(None))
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
            self.own_templates() if given is None else read_templates(given, self._check_template)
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
        composed = filter(None, map(candidate.params.get, _JOINS))
        return distinct([*(self.feature_names[index] for index in candidate.features), *composed])

    def train(self, candidate: Candidate, data: Examples) -> SentenceModel:
        return self._train(candidate, self._words if data is self.data else Words(data.items))

    def _train(self, candidate: Candidate, words: Words) -> SentenceModel:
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
        templates = read_templates(self.templates_of(candidate), self._check_template)
        return self.lineup.estimator(candidate).restore(templates, classes, arrays)

    # The space.

    def admit(self, entrant: Entrant) -> Entrant:
        if not isinstance(entrant.estimator, self.model_type):
            raise GaoptError(f"{entrant.name} cannot {self.setup.task}. Try perceptron or timbl.")
        return entrant

    @cached_property
    def default(self) -> Candidate:
        """All of a user's templates. Of our own, those that suit the corpus and the learner."""
        if self.options.templates is not None:
            atoms = dict.fromkeys("+".join(self.feature_names).split("+"))
            if blank := listed(list(filterfalse(self._is_filled, atoms))):
                warnings.warn(f"No word of {self.data.name} has a value for {blank}.", stacklevel=1)
            return super().default
        return Candidate(
            tuple(
                index
                for index, template in enumerate(self.feature_names)
                if all(map(self._is_filled, template.split("+")))
                and ("+" not in template or self._likes_conjunctions)
            )
        )

    def promising(self, space: Space, for_front: bool) -> list[Candidate]:
        """The first few templates where size counts, and all: random subsets are far worse."""
        offered, features = self.default.features, space.features
        counts = [len(offered) * part // PARTS for part in range(1, PARTS)] * for_front
        firsts = (features.first(offered, n) for n in [*counts, len(self.feature_names)])
        return [space.decode(*space.encode(Candidate(first))) for first in firsts]

    def added_genes(self, method: Method) -> Genes:
        count = self.options.conjunctions
        count = CONJUNCTIONS * self._likes_conjunctions if count is None else count
        joined = (template for template in self.own_templates() if "+" in template)
        uses = Counter("+".join([*joined, *self.feature_names]).split("+"))
        atoms = {atom: weight for atom, weight in uses.items() if self._is_filled(atom)}
        lacking = distinct([*self.feature_names, *self.own_templates()])[len(self.feature_names) :]
        gene = Conjunction(atoms, [text for text in lacking if set(atoms_of(text)) <= atoms.keys()])
        can_compose = method.is_open_ended and len(atoms) > MOST_ATOMS
        return dict.fromkeys(_JOINS[:count], gene) if can_compose else {}

    def check_gene(self, name: str, gene: Gene) -> None:
        for value in gene.grid():
            if value is not None:
                self._check_template(str(value))

    @property
    def _likes_conjunctions(self) -> bool:
        return any(each.estimator.likes_conjunctions for each in self.lineup.entrants.values())

    def _column_of(self, attribute: str) -> str | None:
        if attribute in self.own_attributes:
            return None
        return (derivation(attribute) or [attribute])[0]

    def _check_template(self, text: str) -> None:
        try:
            atoms = list(map(type(self).read_atom, atoms_of(text)))
        except ValueError as error:
            raise GaoptError(str(error)) from error
        for _, name in atoms:
            if self._column_of(name) not in (None, *self.inputs):
                derived = "lower", "shape", "prefix1..9", "suffix1..9"
                raise unknown("attribute", name, [*self.inputs, *derived, *self.own_attributes])

    def _is_filled(self, atom: str) -> bool:
        attribute = type(self).read_atom(atom).attribute
        return attribute in self.own_attributes or not self._words.is_blank(attribute)

    # The search score.

    def find_metric(self) -> Metric:
        if not isinstance(self.setup.scoring, str) or self.setup.scoring not in self.tallies:
            raise unknown("scoring", self.setup.scoring_name, self.tallies)
        return Ratio()

    def fold_tallies(
        self, candidate: Candidate, variants: Sequence[Params], kept: OutOfFold
    ) -> Iterator[Floats]:
        """As by default, but all fits share the encoded words."""
        for train, test in self.folds:
            model = self._train(candidate, self._words.take(train))
            yield self.fold_tally(test, model.predict(self._words.take(test)), kept)

    def is_compiled(self, candidate: Candidate) -> bool:
        return self.lineup.sort_genes(candidate)[0].estimator.releases_gil

    @property
    def fits_are_dear(self) -> bool:
        return True

    def warm_up(self) -> None:
        first = self._words.take(np.zeros(1, dtype=int))
        for entrant in self.lineup.entrants.values():
            type(entrant.estimator)().fit(first, self.feature_names[:1]).predict(first)

    def reseeded(self, candidate: Candidate) -> list[Candidate]:
        entrant, params, _ = self.lineup.sort_genes(candidate)
        name = f"{entrant.name}." * (len(self.lineup.entrants) > 1) + "random_state"
        if "random_state" not in params or name in candidate.params:
            return []
        seeds = np.random.RandomState(self.setup.seed).randint(2**31, size=FRESH_SEEDS)
        return [candidate.updated({name: seed}) for seed in seeds.tolist()]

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
