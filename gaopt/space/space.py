"""A search space: feature bits plus named genes, and the way from a chromosome to a candidate."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from random import Random
from typing import Any, Protocol

from gaopt.errors import GaoptError
from gaopt.space.candidate import Candidate, Fit, as_stored
from gaopt.space.features import Columns, FeatureSpace
from gaopt.space.genes import Choice, Gene, split_feature_gene

Params = dict[str, Any]
MAX_GRID = 1_000_000
LEARNER = "learner"  # With several learners, the gene that picks one.
SAMPLE = "train_fraction"  # The gene for the share of the training units that a learner gets.
CEILING = "max_trees"  # A fit scores the values of its free gene up to this gene's.
SCREEN_GENES = {"ranking", "keep"}


class Screen(Protocol):
    """Chooses features by the values of genes, where a space has no bits."""

    @property
    def allowed(self) -> FeatureSpace:
        """The features that it may choose, with the user's constraints."""

    def applies(self, params: Mapping[str, Any]) -> bool:
        """Whether these genes choose the features."""

    def features(self, params: Mapping[str, Any]) -> Columns:
        """The features that these genes choose."""


class Space:
    """What a strategy may propose.

    `defaults` holds the learner's own value for each gene. `free` names the genes whose every
    value one fit scores at no extra cost. With `keeps_size`, subsets start at any size and
    mutation neither grows nor shrinks them, as it must on a wide table.
    """

    def __init__(
        self,
        features: FeatureSpace,
        genes: Mapping[str, Gene],
        defaults: Mapping[str, Any] | None = None,
        free: Sequence[str] = (),
        screen: Screen | None = None,
        keeps_size: bool = False,
    ) -> None:
        self.features, self.screen, self.keeps_size = features, screen, keeps_size
        self.genes = _parents_first(genes)
        self.start = {
            name: gene.nearest((defaults or {}).get(name)) for name, gene in self.genes.items()
        }
        parents = {parent for gene in genes.values() for parent in gene.when}
        self.free = tuple(name for name in self.genes if name in free and name not in parents)
        self._column = {name: split_feature_gene(name)[1] for name in self.genes}
        self._variants: dict[tuple[str, ...], list[Params]] = {}

    @property
    def allowed(self) -> FeatureSpace:
        """The user's constraints on features, whether bits or a screen choose them."""
        return self.screen.allowed if self.screen else self.features

    @property
    def swept(self) -> dict[str, list[Any]]:
        """The free genes' values, in the order of a fit's scores."""
        return {name: list(self.genes[name].grid()) for name in self.free}

    def cost(self, candidate: Candidate) -> float:
        """What its features cost together; without costs, their number."""
        return self.allowed.cost(candidate.features)

    def decode(self, bits: Sequence[bool], values: Mapping[str, Any]) -> Candidate:
        """The candidate for a chromosome, without the genes that have no effect on it."""
        columns = self.features.columns(bits)
        return self._candidate(columns, self._active(columns, values))

    def _active(self, columns: Columns, values: Mapping[str, Any]) -> Params:
        params: Params = {}
        for name in self.genes:
            if self._is_active(name, columns, params):
                params[name] = values[name]
        return params

    def screens(self, params: Mapping[str, Any]) -> bool:
        """Whether these genes choose the features, in place of bits."""
        return self.screen is not None and self.screen.applies(params)

    def _candidate(self, columns: Columns, params: Params) -> Candidate:
        params = {n: v for n, v in params.items() if v is not None or not self.genes[n].is_optional}
        return Candidate(self.screen.features(params) if self.screen else columns, params)

    def encode(self, candidate: Candidate) -> tuple[list[bool], Params]:
        """A chromosome that decodes to `candidate`."""
        chosen = set(candidate.features)
        return [unit[0] in chosen for unit in self.features.units], self.start | {
            **candidate.params
        }

    def holds(self, candidate: Candidate) -> bool:
        """Whether a strategy may ask for it."""
        bits, values = self.encode(candidate)
        return self.features.allows(bits) and self.decode(bits, values) == candidate

    def nearest(self, candidate: Candidate) -> Candidate:
        """What another space's candidate becomes here. Genes that it lacks take their start."""
        return self.decode(*self.encode(candidate))

    def is_scored_by(self, fit: Fit) -> bool:
        """Whether a stored fit is all that a new one would be, each free setting included."""
        if not self.holds(fit.candidate):
            return False
        return not fit.usable or len(fit.scores) == len(self.variants(fit.candidate))

    def restore(self, stored: Candidate) -> Candidate:
        """A journal's candidate, with the genes' own values for those that JSON cannot hold."""
        found = ((name, repr(value)) for name, value in stored.params.items())
        originals = {key[0]: self._originals[key] for key in found if key in self._originals}
        return stored.updated(originals) if originals else stored

    @cached_property
    def _originals(self) -> dict[tuple[str, str], Any]:
        return {
            (name, repr(as_stored(value))): value
            for name, gene in self.genes.items()
            if isinstance(gene, Choice)
            for value in gene.values
            if as_stored(value) is not value
        }

    def fit_key(self, candidate: Candidate) -> Candidate:
        """What all candidates have in common that one fit scores together."""
        return candidate.without(self.free)

    def variants(self, candidate: Candidate) -> list[Params]:
        """The settings of the free genes that a fit of `candidate` scores."""
        names = tuple(name for name in self.free if name in candidate.params)
        if names not in self._variants:
            settings = product(*(self.genes[name].grid() for name in names))
            self._variants[names] = [dict(zip(names, row, strict=True)) for row in settings]
        variants = self._variants[names]
        # Beside a single learner, a gene of that name is the learner's own.
        if LEARNER in candidate.params and (ceiling := candidate.params.get(CEILING)):
            return [one for one in variants if max(one.values(), default=0) <= ceiling]
        return variants

    def sample(self, rng: Random, density: float | None = 0.5) -> tuple[list[bool], Params]:
        """A random chromosome, each bit on with probability `density`; with None, of any size."""
        if self.keeps_size or density is None:  # Each order of magnitude is as likely as any other.
            count = len(self.features.units) or 1
            density = min(self.features.cap or count, count) ** rng.random() / count
        bits = self.features.repair([rng.random() < density for _ in self.features.units], rng)
        return bits, {name: gene.sample(rng) for name, gene in self.genes.items()}

    def mutate(
        self, bits: Sequence[bool], values: Params, rng: Random, rate: float | None = None
    ) -> tuple[list[bool], Params]:
        """Change each bit and each active gene with probability `rate`; by default, about one."""
        names = self.active_genes(bits, values)
        if rate is None:
            rate = 1 / max(2, len(bits) + len(names))
        return self.mutate_bits(bits, rng, rate), self.mutate_genes(values, names, rng, rate)

    def mutate_bits(self, bits: Sequence[bool], rng: Random, rate: float) -> list[bool]:
        """Flip each bit with probability `rate`, and repair the result."""
        rates = (rate, rate)
        if self.keeps_size:  # As many switch off as on, however few are on.
            flips, on = rate * len(bits) / 2, sum(bits)
            rates = (flips / max(1, len(bits) - on), flips / max(1, on))
        return self.features.repair([on != (rng.random() < rates[on]) for on in bits], rng)

    def mutate_genes(self, values: Params, names: list[str], rng: Random, rate: float) -> Params:
        """Change each of the named genes with probability `rate`."""
        changed = {n: self.genes[n].mutate(values[n], rng) for n in names if rng.random() < rate}
        return values | changed

    def active_genes(self, bits: Sequence[bool], values: Params) -> list[str]:
        """Those whose change would need another fit."""
        active = self._active(self.features.columns(bits), values)
        return [name for name in active if name not in self.free]

    def grid(self, bits: Sequence[bool]) -> Iterator[Candidate]:
        """One candidate for each fit that the parameter grid needs on these features."""
        columns = self.features.columns(bits)
        settings: list[Params] = [{}]
        for name, gene in self.genes.items():
            values = (self.start[name],) if name in self.free else gene.grid()
            if len(settings) * len(values) > MAX_GRID:
                raise GaoptError(
                    f"The parameter grid has over {MAX_GRID:,} settings. Use fewer genes, or a "
                    "method that samples: the GA or random search."
                )
            settings = [
                extended
                for params in settings
                for extended in (
                    [{**params, name: value} for value in values]
                    if self._is_active(name, columns, params)
                    else [params]
                )
            ]
        return (self._candidate(columns, params) for params in settings)

    def describe(self) -> dict[str, Any]:
        """What tells it from other spaces, for a run's identity."""
        allowed = self.allowed
        return {
            **({"costs": [allowed.costs, allowed.max_cost]} if allowed.costs else {}),
            "features": repr(allowed),
            "genes": {name: repr(gene) for name, gene in self.genes.items()},
        }

    def _is_active(self, name: str, columns: Columns, params: Params) -> bool:
        column = self._column[name]
        if column is not None and column not in columns:
            return False
        conditions = self.genes[name].when.items()
        return all(parent in params and params[parent] in values for parent, values in conditions)


def _parents_first(genes: Mapping[str, Gene]) -> dict[str, Gene]:
    ordered: dict[str, Gene] = {}
    while len(ordered) < len(genes):
        placed = len(ordered)
        for name, gene in genes.items():
            if gene.when.keys() <= ordered.keys():
                ordered.setdefault(name, gene)
        if len(ordered) == placed:
            name = next(name for name in genes if name not in ordered)
            raise GaoptError(
                f"The gene {name!r} is conditional on {', '.join(genes[name].when)}, which must "
                "be in the space and must not depend on it in turn."
            )
    return ordered
