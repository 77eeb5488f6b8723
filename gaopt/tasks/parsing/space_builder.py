"""A parser's space, with the genes that make the members of a vote differ."""

from itertools import product

from gaopt.search.methods import Method
from gaopt.space.candidate import Candidate
from gaopt.space.genes import Choice
from gaopt.space.space import LEARNER, Space
from gaopt.tasks.learner import Genes
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.options import SpaceOptions
from gaopt.tasks.sentences.space_builder import SentenceSpaceBuilder, Templates
from learners.structured.models import DIRECTIONS, SYSTEMS
from learners.structured.perceptrons import GRAPH

# Parsers that differ in these err differently, most of all in the last.
KINDS = (LEARNER, "oracle", "direction", "system")
SEEDS = 8


class ParserSpaceBuilder(SentenceSpaceBuilder):
    """A search for a vote begins with a parser of each kind."""

    def __init__(
        self,
        lineup: Lineup,
        wanted: SpaceOptions,
        templates: Templates,
        n_joins: int,
        votes: bool,
        has_directions: bool,
    ) -> None:
        super().__init__(lineup, wanted, templates, n_joins)
        self._votes, self._has_directions = votes, has_directions or votes

    def added_genes(self, method: Method) -> Genes:
        known = {name for params in self.lineup.defaults.values() for name in params}
        genes = dict(super().added_genes(method))
        if self._has_directions and "direction" in known:
            genes["direction"] = Choice(list(DIRECTIONS))
        if self._votes and method.is_open_ended and "random_state" in known:
            genes["random_state"] = Choice([(self.lineup.seed + n) % 2**32 for n in range(SEEDS)])
        if self._votes and "perceptron" in self.lineup.entrants:
            genes["perceptron.system"] = Choice([*SYSTEMS, GRAPH])
            genes["perceptron.oracle"] = Choice(["dynamic", "static"], when={"system": [*SYSTEMS]})
        return genes

    def promising(self, space: Space, for_front: bool) -> list[Candidate]:
        if not self._votes:
            return super().promising(space, for_front)
        names = [name for name in space.genes if name.rpartition(".")[2] in KINDS]
        names.sort(key=lambda name: KINDS.index(name.rpartition(".")[2]))
        kinds = product(*(space.genes[name].grid() for name in names))
        bits = space.encode(self._templates.default)[0]
        settings = (space.start | dict(zip(names, kind, strict=True)) for kind in kinds)
        return list(dict.fromkeys(space.decode(bits, values) for values in settings))
