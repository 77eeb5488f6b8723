"""A method's space, from a task's learners and features and the user's options."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from gaopt.errors import GaoptError
from gaopt.runs.records import Stability
from gaopt.search.methods import Method
from gaopt.space.candidate import Candidate
from gaopt.space.features import WIDE, Columns, FeatureSpace, feature_space, parse_features
from gaopt.space.genes import Choice, Gene, split_feature_gene
from gaopt.space.notation import read_genes
from gaopt.space.space import LEARNER, Params, Space
from gaopt.tasks.feature_costs import read_costs
from gaopt.tasks.learner import Genes
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.options import OneSetting, SpaceOptions


class Settled(NamedTuple):
    """What `--timbl` fixes."""

    fixed: Params  # With the genes that the user has fixed in other ways.
    ignored: set[int]


class SpaceBuilder:
    """Makes the space of any task. A task with genes of its own has a subclass."""

    suits_climbing = True  # Whether a front is best begun from single features.

    def __init__(
        self, lineup: Lineup, wanted: SpaceOptions, feature_names: Sequence[str], offered: Columns
    ) -> None:
        """`offered` are the features that a search may choose."""
        self.lineup, self.wanted = lineup, wanted
        self.feature_names, self.offered = feature_names, offered

    def space(self, method: Method) -> Space:
        """What a search by this method may propose."""
        return self.plain_space(method)

    def space_with(self, method: Method, formulas: Sequence[str]) -> Space:
        """The same, with genes that switch these formulas of its task's `constructor`."""
        raise GaoptError("This task has no formulas.")

    def promising(self, space: Space, for_front: bool) -> list[Candidate]:
        """Candidates that are worth trying early, besides the default."""
        return []

    def thrifty_starts(self, space: Space) -> list[Candidate]:
        """Further candidates to begin with, for a search that has too few fits to find them."""
        return []

    def small_starts(self, space: Space) -> list[Candidate]:
        """Candidates with few features, for such a search by a score that may reward those."""
        return []

    def stability(self, candidate: Candidate) -> Stability | None:
        """How far the folds agree on its features, if each chooses its own."""
        return None

    def added_genes(self, method: Method) -> Genes:
        """Genes to search besides the learners' own."""
        return {}

    def check_gene(self, name: str, gene: Gene) -> None:
        """Refuse values that one of the task's `genes` cannot take."""

    def scores_free_settings(self, genes: Genes) -> bool:
        """Whether a fit can score all values of the learners' `free` parameters."""
        return False

    def settle_timbl(self, text: str, fixed: Params, searched: Collection[str]) -> Settled:
        """Read `--timbl`, beside the genes that the user has asked for in other ways."""
        raise GaoptError("--timbl is for tables. Give a tagger's or parser's parameters by --set.")

    def plain_space(self, method: Method) -> Space:
        """A bit for each feature, and the genes that the learners have and the user asks for."""
        lineup, options = self.lineup, self.wanted
        names = list(lineup.entrants)
        several, tunes = len(names) > 1, method.tunes and options.search != "features"
        added = lineup.share_out(self.added_genes(method))
        custom = lineup.share_out(read_genes(options.space or {}))
        fixed = lineup.share_out(options.fixed)
        ignored, checked = set[int](), set[str]()
        if options.timbl is not None:
            first = names[0]
            by_feature = [name for name in added[first] if split_feature_gene(name)[1] is not None]
            searched = [*custom[first], *by_feature]
            settled, ignored = self.settle_timbl(options.timbl, fixed[first], searched)
            checked, fixed[first] = settled.keys() - fixed[first].keys(), settled
        genes: dict[str, Gene] = {LEARNER: Choice(names if tunes else names[:1])} if several else {}
        defaults: Params = {}
        free: list[str] = []
        for owner, entrant in lineup.entrants.items():
            own = self._genes_of(owner, tunes, added[owner], custom[owner], fixed[owner])
            for name, gene in own.items():
                if name in lineup.defaults[owner]:
                    when = {lineup.gene_name(owner, p): values for p, values in gene.when.items()}
                    full_name = lineup.gene_name(owner, name)
                    genes[full_name] = gene.given(when | ({LEARNER: owner} if several else {}))
                    defaults[full_name] = lineup.defaults[owner][name]
                elif task_gene := lineup.task_gene(name):
                    if name not in checked:  # The task would count the ignored features too.
                        self.check_gene(name, gene)
                    affected = {LEARNER: lineup.affected_by(name)}
                    genes[name] = gene.given(affected) if several else gene
                    defaults[name] = task_gene.neutral
            free += [lineup.gene_name(owner, name) for name in entrant.learner.free]
        features = self._features(self._offered(ignored), method)
        free = free if self.scores_free_settings(genes) else []
        return Space(features, genes, defaults, free, keeps_size=len(features.units) >= WIDE)

    def _genes_of(
        self, owner: str, tunes: bool, added: Genes, custom: Genes, fixed: Mapping[str, object]
    ) -> dict[str, Gene]:
        """An entrant's genes, by their bare names."""
        lineup, learner = self.lineup, self.lineup.entrants[owner].learner
        own: dict[str, Gene] = {n: Choice([lineup.defaults[owner][n]]) for n in learner.genes}
        if tunes:
            replaced = self.wanted.space == {} or not all(map(lineup.task_gene, custom))
            own = {**({} if replaced else learner.genes), **added, **custom}
            if learner.reconcile:
                own = dict(learner.reconcile(own, added))
        own |= {name: Choice([value]) for name, value in fixed.items()}
        for name in lineup.overruled(owner, {*custom, *fixed}):
            own.pop(name, None)
        return own

    def _offered(self, ignored: set[int]) -> Columns:
        names, options = self.feature_names, self.wanted
        chosen = options.features if isinstance(options, OneSetting) else None
        if ignored and chosen is not None:
            raise GaoptError("--timbl ignores features, so it does not go with --features.")
        if chosen is not None:
            return parse_features(chosen, names)
        if not ignored:
            return self.offered
        for wanted in (options.force, *options.link):
            if both := ignored.intersection(parse_features(wanted, names)):
                name = names[min(both)]
                raise GaoptError(f"--timbl ignores {name!r}, which is forced or linked.")
        return tuple(column for column in self.offered if column not in ignored)

    def _features(self, offered: Columns, method: Method) -> FeatureSpace:
        names, options = self.feature_names, self.wanted
        forced = parse_features(options.force, names) if len(offered) < len(names) else ()
        if options.search == "params" or not method.selects:
            return FeatureSpace((), tuple(sorted({*offered, *forced})), costs=self._feature_costs)
        links = [parse_features(link, names) for link in options.link]
        if any(len(link) < 2 for link in links):
            raise GaoptError(
                "Each link needs two features or more: --link 1,2, or in Python link=[[0, 1]]."
            )
        forced = parse_features(options.force, names)
        space, wanted = feature_space(len(names), forced, links, options.max_features), set(offered)
        units = tuple(unit for unit in space.units if wanted.intersection(unit))
        return replace(space, units=units).priced(self._feature_costs, options.max_cost)

    @cached_property
    def _feature_costs(self) -> tuple[float, ...] | None:
        given = self.wanted.costs
        return None if given is None else read_costs(given, self.feature_names)
