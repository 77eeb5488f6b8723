"""A tagger's or parser's space: templates to switch on and off, and some to compose."""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from gaopt.errors import GaoptError
from gaopt.search.methods import Method
from gaopt.space.candidate import Candidate
from gaopt.space.genes import Gene
from gaopt.space.space import Space
from gaopt.tasks.learner import Genes
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.options import SpaceOptions
from gaopt.tasks.sentences.conjunctions import MOST_ATOMS, Conjunction
from gaopt.tasks.sentences.options import MOST_CONJUNCTIONS
from gaopt.tasks.sentences.templates import distinct
from gaopt.tasks.space_builder import SpaceBuilder
from learners.structured.notation import atoms_of

JOINS = [f"join{number}" for number in range(1, MOST_CONJUNCTIONS + 1)]
PARTS = 12  # A search for a front starts from each twelfth of the templates.


class Templates(Protocol):
    """What a task knows of the templates that its corpus allows."""

    feature_names: Sequence[str]

    @property
    def default(self) -> Candidate: ...

    def own_templates(self) -> list[str]: ...

    def check_template(self, text: str) -> None: ...

    def is_filled(self, atom: str) -> bool: ...


class SentenceSpaceBuilder(SpaceBuilder):
    """An open-ended method also composes up to `n_joins` templates."""

    suits_climbing = False  # Fits are slow, and the templates come in order of merit.

    def __init__(
        self, lineup: Lineup, wanted: SpaceOptions, templates: Templates, n_joins: int
    ) -> None:
        if wanted.costs is not None:
            raise GaoptError("The option costs is for a table's features, and not for templates.")
        super().__init__(lineup, wanted, templates.feature_names, templates.default.features)
        self._templates, self._n_joins = templates, n_joins

    def promising(self, space: Space, for_front: bool) -> list[Candidate]:
        """The first few templates where size counts, and all: random subsets are far worse."""
        offered, features = self.offered, space.features
        counts = [len(offered) * part // PARTS for part in range(1, PARTS)] if for_front else []
        firsts = (features.first(offered, n) for n in [*counts, len(self.feature_names)])
        return [space.nearest(Candidate(first)) for first in firsts]

    def added_genes(self, method: Method) -> Genes:
        given, own = self.feature_names, self._templates.own_templates()
        joined = (template for template in own if "+" in template)
        uses = Counter("+".join([*joined, *given]).split("+"))
        atoms = {atom: weight for atom, weight in uses.items() if self._templates.is_filled(atom)}
        lacking = distinct([*given, *own])[len(given) :]
        gene = Conjunction(atoms, [text for text in lacking if set(atoms_of(text)) <= atoms.keys()])
        can_compose = method.is_open_ended and len(atoms) > MOST_ATOMS
        return dict.fromkeys(JOINS[: self._n_joins], gene) if can_compose else {}

    def check_gene(self, name: str, gene: Gene) -> None:
        for value in gene.grid():
            if value is not None:
                self._templates.check_template(str(value))
