"""The search behind `--learner auto`: a small steady-state GA for each learner, on one clock."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence

from gaopt.errors import GaoptError
from gaopt.search.endings import Ending
from gaopt.search.strategies import selection
from gaopt.search.strategies.base import Briefing, Strategy
from gaopt.search.strategies.evolution import FEWEST, Evolution
from gaopt.search.strategies.long_training import LongTraining
from gaopt.search.strategies.operators import Operators
from gaopt.search.strategies.selection import Individual
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.formula_genes import formulas_of
from gaopt.space.growing import GrowingSpace
from gaopt.space.space import CEILING, LEARNER, SAMPLE, SCREEN_GENES, Params, Space

OUTSIDER = 0.02  # The promise of a learner that has no weight in the model.
PORTFOLIO_SHARE = 0.6  # Of the time. The rest is for breeding, even if settings remain.
FEATURE_MOVES = 0.25  # Of the children, once an island is full: parameters pay sooner.
HEADROOM = 1.4  # A child may grow so many times the trees that suited its mother best.
TRIES = 20


class Islands(Strategy):
    """It tries the portfolio first, and then breeds where promise is highest for the time spent.

    In a `GrowingSpace`, that gets only the time that `LongTraining` leaves. Where the space has
    samples, candidates begin on the smallest, and an island's best moves up to larger ones.
    Its choices depend on measured times. So a resumed search repeats the recorded candidates, and
    does not work them out again.
    """

    options: Evolution
    ending = Ending.TIME
    asks_per_step = 5

    def start(self) -> None:
        self._clock = self.briefing.clock
        self.lag = self.options.lag or 2 * self._clock.workers - 1
        self._size = self.options.population or FEWEST
        self._operators = Operators(self.options, self.space, self.rng)
        self._lacks_time = False  # For a new candidate that the last `ask` came upon.
        self._recorded, self._starts = deque(self.briefing.recorded), deque(self.briefing.starts)
        self._islands: dict[str, list[Individual]] = {}
        self._spent = Counter[str]()  # In milliseconds, so that even a failure costs something.
        self._seen: set[Candidate] = set()
        self._under_way: deque[Candidate] = deque()
        self._plan: LongTraining | None = None
        if isinstance(self.space, GrowingSpace):
            if self.lag > 1:
                raise GaoptError("On a large table auto makes one fit at a time, so lag must be 1.")
            self._plan = LongTraining(self.space, self._clock, self.briefing.starts)
        for fit in self.briefing.inherited:
            self._seen.add(self.space.fit_key(fit.candidate))
            self._admit(fit)

    @classmethod
    def check_options(cls, options: Evolution) -> None:
        if options.survival != "best":
            raise GaoptError("The learner auto keeps each learner's best, so it takes no survival.")

    @classmethod
    def settings(cls, options: Evolution, space: Space, briefing: Briefing) -> dict[str, object]:
        return {
            "algorithm": "islands",
            "population": options.population or FEWEST,
            **options.breeding(),
            "lag": options.lag,
            "given_starts": options.start is not None,
            "trains_long": isinstance(space, GrowingSpace),
        }

    def ask(self) -> list[Candidate]:
        self._lacks_time = False
        if self._recorded:
            chosen: Candidate | None = self._recorded.popleft()
        elif not (chosen := self._plan.next() if self._plan else None):
            chosen = next(filter(self._is_worth_a_fit, self._proposals()), None)
        if chosen is None:
            if self.options.mutation_rate == 0 and not self._lacks_time:
                self.ending = Ending.CONVERGED
            return []
        self._seen.add(self.space.fit_key(chosen))
        self._under_way.append(chosen)
        return [chosen]

    def tell(self, fits: Sequence[Fit]) -> Sequence[Fit]:
        self._under_way.popleft()
        for fit in fits:
            self._admit(fit)
        return [island[0].fit for island in self._islands.values()]

    def _admit(self, fit: Fit) -> None:
        if self._plan:
            self._plan.tell(fit)
        learner = _learner_of(fit.candidate)
        self._spent[learner] += 1 + round(1000 * fit.seconds)
        if fit.usable:
            rivals = [*self._islands.get(learner, []), Individual.of(fit, self.space)]
            self._islands[learner] = selection.best_ranked(rivals, self._size)

    @property
    def _left(self) -> float:
        waiting = sum(map(self._clock.fit_seconds, self._under_way))
        return self._clock.left() - waiting / self._clock.workers

    def _is_worth_a_fit(self, candidate: Candidate) -> bool:
        if self.space.fit_key(candidate) in self._seen:
            return False
        is_in_time = not self._islands or self._clock.price(candidate) <= self._left
        self._lacks_time |= not is_in_time
        return is_in_time

    def _proposals(self) -> Iterator[Candidate]:
        clock = self._clock
        leader = max((island[0] for island in self._islands.values()), key=_standing, default=None)
        if leader:
            within_reach = [one for one in self._larger(leader) if clock.price(one) <= self._left]
            if within_reach and clock.price(within_reach[-1]) > 0.7 * self._left:
                yield within_reach[-1]  # It is now or never.
        while self._starts and (
            not self._islands or clock.used() < PORTFOLIO_SHARE * clock.seconds
        ):
            yield (start := self._starts.popleft())
            if leader:  # The start was too slow, and may not be on fewer features.
                screen = {name: leader.values[name] for name in SCREEN_GENES & leader.values.keys()}
                yield self.space.decode(leader.bits, self.space.encode(start)[1] | screen)
        weights, spent = self.briefing.learner_weights(), self._spent.copy()
        for candidate in self._under_way:
            spent[_learner_of(candidate)] += round(1000 * clock.fit_seconds(candidate))
        for learner in sorted(
            self._islands, key=lambda n: spent[n] / (weights.get(n, 0) + OUTSIDER)
        ):
            island = self._islands[learner]
            for larger in self._larger(island[0])[:1]:
                if clock.fit_seconds(larger) <= spent[learner] / 1000:
                    yield larger
            yield from (self._child(island) for _ in range(TRIES))
        # There are no starts, or more workers than starts.
        if not self._islands and (self._under_way or not self.briefing.starts):
            yield from (self.space.decode(*self._random()) for _ in range(TRIES))

    def _random(self) -> tuple[list[bool], Params]:
        if not self._under_way:
            return self.space.sample(self.rng)
        bits, first = self.space.encode(self._under_way[0])
        kept = {name: first[name] for name in (SAMPLE, CEILING) if name in first}
        return bits, self.space.sample(self.rng)[1] | kept

    def _larger(self, parent: Individual) -> list[Candidate]:
        """The same on each larger sample."""
        fractions = self.space.genes[SAMPLE].grid() if SAMPLE in self.space.genes else ()
        values = parent.values | self._ceiling(parent)
        larger = (size for size in fractions if size > values[SAMPLE])
        return [self.space.decode(parent.bits, values | {SAMPLE: size}) for size in larger]

    def _child(self, island: list[Individual]) -> Candidate:
        space, rng, options = self.space, self.rng, self.options
        mother, father = self._operators.parents(island)
        bits, values = list(mother.bits), list(mother.values.values())
        if rng.random() < options.crossover_rate:
            theirs = [*father.bits, *(father.values[name] for name in mother.values)]
            genome = self._operators.cross([*bits, *values], theirs)
            bits, values = genome[: len(bits)], genome[len(bits) :]
        genes = dict(zip(mother.values, values, strict=True)) | self._ceiling(mother, father)
        if SAMPLE in genes:
            genes[SAMPLE] = island[0].values[SAMPLE]
        bits, rate = space.features.repair(bits, rng), options.mutation_rate
        formulas = list(formulas_of(space.genes))  # They are features, and change with those.
        apart = LEARNER, SAMPLE, CEILING, *formulas
        names = [name for name in space.active_genes(bits, genes) if name not in apart]
        if (bits or formulas) and len(island) == self._size and rng.random() < FEATURE_MOVES:
            rate = 1 / (len(bits) + len(formulas)) if rate is None else rate
            bits = space.mutate_bits(bits, rng, rate)
            genes = space.mutate_genes(genes, formulas, rng, rate)
        else:
            genes = space.mutate_genes(
                genes, names, rng, 2 / (2 + len(names)) if rate is None else rate
            )
        return space.decode(bits, genes)

    def _ceiling(self, *parents: Individual) -> dict[str, int]:
        params = [parent.fit.candidate.params for parent in parents]
        used = [one[name] for one in params for name in self.space.free if name in one]
        if not used or CEILING not in params[0]:
            return {}
        sizes = self.space.genes[CEILING].grid()
        return {CEILING: next((n for n in sizes if n >= HEADROOM * max(used)), sizes[-1])}


def _learner_of(candidate: Candidate) -> str:
    return candidate.params.get(LEARNER, "")


def _standing(individual: Individual) -> tuple[float, ...]:
    return individual.standing
