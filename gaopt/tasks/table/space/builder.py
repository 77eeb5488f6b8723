"""A table's space: screening, dates, free settings, samples, and the genes around a learner."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from random import Random

from gaopt.errors import GaoptError
from gaopt.runs.records import Stability
from gaopt.search.methods import GA, Method
from gaopt.space.candidate import Candidate
from gaopt.space.formula_genes import formula_genes, formulas_of
from gaopt.space.genes import Choice, Gene, Ordered, split_feature_gene
from gaopt.space.growing import GrowingSpace
from gaopt.space.space import CEILING, LEARNER, SAMPLE, SCREEN_GENES, Params, Space
from gaopt.tasks.learner import Genes
from gaopt.tasks.options import SpaceOptions
from gaopt.tasks.space_builder import Settled, SpaceBuilder
from gaopt.tasks.table.learners.wide_genes import TREES
from gaopt.tasks.table.options import TableOptions
from gaopt.tasks.table.scoring.plain_path import PlainPath
from gaopt.tasks.table.space.costs import TableCosts
from gaopt.tasks.table.space.large import (
    growing_space,
    large_genes,
    sample_within,
    with_growing_trees,
)
from gaopt.tasks.table.space.pipeline_genes import check_pipeline_gene, gene_set
from gaopt.tasks.table.space.screening import RankingScreen
from gaopt.tasks.table.space.unread import without_unread
from gaopt.tasks.table.timbl.setting import timbl_setting

SMALL_SIZES = 2, 4, 8
PLAIN_STARTS = 4  # So that a blend can do without formulas.


class TableSpaceBuilder(SpaceBuilder):
    """It adds to the plain space what the table and the method call for."""

    def __init__(
        self,
        wanted: SpaceOptions,
        options: TableOptions,
        plain_path: PlainPath,
        costs: TableCosts,
        portfolio: Sequence[Params],
        is_quantity: bool,
        openings: Sequence[Params] = (),
    ) -> None:
        """`plain_path` knows which settings one fit scores. A large table has `openings`."""
        self._data, self._decoder = plain_path.data, plain_path.decoder
        names = self._data.feature_names
        super().__init__(self._decoder.lineup, wanted, names, tuple(range(len(names))))
        self._options, self._plain_path, self._costs = options, plain_path, costs
        self._portfolio, self._is_quantity = portfolio, is_quantity
        self._openings = openings

    def space(self, method: Method) -> Space:
        return self.space_with(method, ())

    def space_with(self, method: Method, formulas: Sequence[str]) -> Space:
        space = self._bitwise_space(method, formulas)
        if self._should_screen(space, method):
            space = self._screen.space(space)
        if not method.plans_time:
            return space
        if not self._openings:
            return _with_ceiling(space)
        space = with_growing_trees(space, self.lineup)
        bits = self._starting_subsets(space)[0]
        settings = (
            _with_formulas(space) | self._as_genes(one, space) | sample_within(space, one[SAMPLE])
            for one in self._openings
        )
        return growing_space(space, self.lineup, [space.decode(bits, one) for one in settings])

    def promising(self, space: Space, for_front: bool) -> list[Candidate]:
        screened = self._screen.promising(space) if space.screen else []
        if not self._portfolio:
            if not formulas_of(space.genes):
                return screened
            return [
                space.decode(self._starting_subsets(space)[0], _with_formulas(space)),
                *screened,
            ]
        openings = space.openings if isinstance(space, GrowingSpace) else ()
        return [*openings, *self._portfolio_starts(space, screened[:3])]

    def thrifty_starts(self, space: Space) -> list[Candidate]:
        return [space.decode(bits, space.start) for bits in self._ranked_subsets(space)]

    def small_starts(self, space: Space) -> list[Candidate]:
        counts = [count for count in SMALL_SIZES if 2 * count <= len(space.features.units)]
        if self._options.screen != "auto":
            return []
        subsets = (self._screen.features({"keep": count, "ranking": "linear"}) for count in counts)
        return [space.nearest(Candidate(subset)) for subset in subsets]

    def stability(self, candidate: Candidate) -> Stability | None:
        return self._screen.stability(candidate) if self._is_screened(candidate) else None

    def in_fold(self, candidate: Candidate, fold: int) -> Candidate:
        """The candidate with the features that this fold's own ranking keeps."""
        if not self._is_screened(candidate):
            return candidate
        return Candidate(self._screen.features(candidate.params, fold), candidate.params)

    def added_genes(self, method: Method) -> Genes:
        entrants, added = list(self.lineup.entrants.values()), dict[str, Gene]()
        for kind in self._options.genes:
            genes = gene_set(kind, self._data.numeric, not self._is_quantity)
            genes = {name: gene for name, gene in genes.items() if self._can_act(name)}
            for entrant in entrants:
                own = entrant.learner.gene_sets.get(kind, {})
                genes |= {f"{entrant.name}.{name}": gene for name, gene in own.items()}
            if not genes:
                names = " or ".join(self.lineup.entrants)
                raise GaoptError(f"The genes {kind!r} have no effect on {names}.")
            # A gene for each feature would make any grid astronomical.
            if method.is_open_ended or split_feature_gene(next(iter(genes)))[1] is None:
                added |= genes
        if method.plans_time and len(sizes := self._costs.sample_sizes()) > 1:
            added[SAMPLE] = Ordered(sizes)
        if method.plans_time and self._openings:
            added |= large_genes(self.lineup, bool(self._decoder.schema.symbols))
        return added

    def check_gene(self, name: str, gene: Gene) -> None:
        check_pipeline_gene(name, gene, self._data.numeric)
        if not self._can_act(name):
            raise GaoptError(f"The gene {name} does not go with columns of dates or text.")
        if split_feature_gene(name)[0] == "bins":
            for owner, entrant in self.lineup.entrants.items():
                if self._decoder.stays_sparse(entrant.learner):
                    raise GaoptError(f"{name}: {owner} gets a sparse table, which has no bins.")

    def scores_free_settings(self, genes: Genes) -> bool:
        learners = (entrant.learner for entrant in self.lineup.entrants.values())
        have_paths = all(learner.fast_path for learner in learners if learner.free)
        return have_paths and not self._plain_path.is_needed and "bagging" not in genes

    def settle_timbl(self, text: str, fixed: Params, searched: Collection[str]) -> Settled:
        return Settled(*timbl_setting(text, self._data, self.lineup, fixed, searched))

    def _bitwise_space(self, method: Method, formulas: Sequence[str] = ()) -> Space:
        plain = self.plain_space(method)
        genes = plain.genes | formula_genes(formulas, singly=method.is_open_ended)
        if self._data.dates and self.lineup.affected_by("dates"):
            genes.setdefault("dates", Choice(["calendar"]))
        elif "dates" in genes:
            raise GaoptError("The gene dates has no effect, as no column holds dates.")
        free = [*plain.free, *self._swept(plain.genes, method)]
        space = Space(plain.features, genes, plain.start, free, None, plain.keeps_size)
        return without_unread(space, self._decoder, self._data)

    def _swept(self, genes: Genes, method: Method) -> Iterator[str]:
        """The genes that one fit of an estimator varies at no cost."""
        if "bagging" in genes:
            return
        for owner, entrant in self.lineup.entrants.items():
            for parameter in self._plain_path.free_parameters(entrant.estimator):
                gene = genes.get(name := self.lineup.gene_name(owner, parameter))
                # A method that samples would lose all but the grid's five values of a range.
                is_listed = isinstance(gene, Choice) or not method.is_open_ended
                if gene and is_listed and len(gene.grid()) > 1 and not gene.unprintable():
                    yield name

    def _can_act(self, gene: str) -> bool:
        """A learner's own list of the features' settings would have to cover derived ones too."""
        (kind, column), derived = split_feature_gene(gene), self._data.dates + self._data.text
        listed = (entrant.learner.per_feature for entrant in self.lineup.entrants.values())
        is_blocked = column in derived or (derived and any(kind in own for own in listed))
        return bool(self.lineup.affected_by(gene)) and not is_blocked

    # Screening.

    def _should_screen(self, space: Space, method: Method) -> bool:
        asked = SCREEN_GENES & space.genes.keys()
        if self._learner_has_screen_names or (not method.searches and "keep" not in asked):
            return False
        has_own_genes = any(split_feature_gene(name)[1] is not None for name in space.genes)
        is_allowed = self._options.screen == "auto" and self.wanted.search != "params"
        can_screen = is_allowed and not has_own_genes
        if asked and not (can_screen and (method.is_open_ended or not method.selects)):
            raise GaoptError(
                f"The gene {min(asked)} does not go with --screen off, with --search params, "
                "with genes for each feature, or with a method that chooses features one by one."
            )
        return bool(asked) or (can_screen and method.is_open_ended and space.keeps_size)

    @cached_property
    def _learner_has_screen_names(self) -> bool:
        """Then they mean the learner's own parameters, and the features keep their bits."""
        return any(SCREEN_GENES & own.keys() for own in self.lineup.defaults.values())

    def _is_screened(self, candidate: Candidate) -> bool:
        return "keep" in candidate.params and not self._learner_has_screen_names

    @cached_property
    def _screen(self) -> RankingScreen:
        allowed = self._bitwise_space(GA).features
        return RankingScreen(
            self._decoder.table, self._decoder.target, self._plain_path.folds, allowed
        )

    def _ranked_subsets(self, space: Space) -> list[list[bool]]:
        """Under a cap on features, columns that chance picks would often be noise."""
        is_wanted = space.features.is_capped and self._options.screen == "auto"
        return self._screen.best_within_cap() if is_wanted else []

    # A preset's portfolio.

    def _portfolio_starts(self, space: Space, screened: Sequence[Candidate]) -> list[Candidate]:
        """The first settings also try the fewer columns of `screened`, or others within a cap.

        All have any formulas, and the first few are tried without them too.
        """
        usual, *others = self._starting_subsets(space)
        sample = {SAMPLE: space.genes[SAMPLE].grid()[0]} if SAMPLE in space.genes else {}
        start = _with_formulas(space)
        settings = [start | self._as_genes(one, space) | sample for one in self._portfolio]
        fewer = ({n: c.params[n] for n in ("keep", "ranking") if n in c.params} for c in screened)
        narrowed = [one | genes for genes in fewer for one in settings[:2]]
        first = [space.decode(usual, one) for one in settings[:2] + narrowed]
        first += [space.decode(bits, one) for bits in others for one in settings[:2]]
        later = [space.decode(usual, one) for one in settings[2:]]
        if formulas := formulas_of(space.genes):
            for place, one in enumerate(settings[:PLAIN_STARTS]):
                later.insert(2 * place, space.decode(usual, one | dict.fromkeys(formulas)))
        # No deadline holds for the very first fit, so that must be the cheapest.
        return sorted(first, key=self._costs.effort) + later

    def _starting_subsets(self, space: Space) -> list[list[bool]]:
        everything = space.features.repair([True] * len(space.features.units), Random(0))
        return self._ranked_subsets(space) or [everything]

    def _as_genes(self, setting: Params, space: Space) -> Params:
        owner = setting[LEARNER]
        values = {self.lineup.gene_name(owner, name): value for name, value in setting.items()}
        values[CEILING] = setting.get(self.lineup.entrants[owner].learner.cost.trees or "")
        known = (name for name in values if name in space.genes)
        return {LEARNER: owner} | {name: space.genes[name].nearest(values[name]) for name in known}


def _with_formulas(space: Space) -> Params:
    """The genes' first values, but with every formula on."""
    return space.start | {name: gene.grid()[-1] for name, gene in formulas_of(space.genes).items()}


def _with_ceiling(space: Space) -> Space:
    """With a gene that caps the trees of a fit, as scoring every number of them would be slow."""
    swept = [name.partition(".")[0] for name in space.free]
    if not swept:
        return space
    genes = space.genes | {CEILING: TREES.given({LEARNER: swept})}
    return Space(space.features, genes, space.start, space.free, space.screen, space.keeps_size)
