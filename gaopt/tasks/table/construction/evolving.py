"""From a bench to a short list of formulas: rounds of evolution, a ranking, and a choice.

Nothing here sees the labels of the guard's rows.
"""

import math
from collections.abc import Sequence
from itertools import islice
from random import Random
from time import monotonic

import numpy as np

from gaopt.columns.formulas import Formula, columns_in, in_words, shortenings, simplified
from gaopt.columns.typed import Floats
from gaopt.runs.construction_records import Lineage
from gaopt.search.strategies.expressions import Tree
from gaopt.tasks.table.construction.bench import Attempt, Bench
from gaopt.tasks.table.construction.fitness import Fitness, Values
from gaopt.tasks.table.construction.populations import Population, populations

MOST_COLUMNS = 100  # Of a wider table, the model gets those that say most by themselves.
MOST_ROUNDS, PATIENCE, ROUNDS_SHARE = 10, 2, 0.6
MOST_GENERATIONS, LEADERS = 30, 10
POOLING_ROUND, POOLED = 2, 4
MOST_TRIED, MOST_FORMULAS = 14, 10
LEAST_GAIN = 0.003  # As a share of the loss.
SAME = 0.995  # Formulas whose ranks correlate more say the same.


class FormulaSearch:
    """It keeps to `seconds` as far as one attempt at a model allows."""

    def __init__(self, bench: Bench, columns: Sequence[int], seed: int, seconds: float) -> None:
        self._bench, self._values, self._rng = bench, Values(bench), Random(seed)
        self._began, self._seconds, self._attempt_seconds = monotonic(), seconds, 0.0
        self._columns = self._most_telling(columns)
        self._pool: dict[Formula, Floats] = {}  # Each with its standardised ranks.
        self.lineages: list[Lineage] = []
        self.tried: set[Formula] = set()

    def run(self) -> list[Attempt]:
        """The plain model, and then that with one more of the chosen formulas each."""
        plain = self._attempt([])
        self._evolve(plain)
        chain = [plain]
        for formula in self._ranked()[:MOST_TRIED]:
            if len(chain) > MOST_FORMULAS or (len(chain) > 1 and not self._has_time(1)):
                break
            longer = self._attempt([*self.formulas_of(chain[-1]), formula])
            if _gains(longer, chain[-1]):
                chain.append(longer)
            elif not self._has_time(1):
                break
        return chain

    def formulas_of(self, attempt: Attempt) -> Sequence[Formula]:
        """Its features, without the table's own."""
        return attempt.features[len(self._columns) :]

    def _evolve(self, plain: Attempt) -> None:
        """Each round works on the residuals that the earlier rounds' winners leave.

        The first works on the target itself. A formula that explains most of it shows best there,
        since a booster leaves only faint traces of it.
        """
        worth = self._bench.worth(plain, self._columns)
        kinds = list(populations(self._bench, worth, self._rng))
        survivors, attempt, idle = [list[Tree]() for _ in kinds], plain, 0
        for number in range(1, MOST_ROUNDS + 1):
            is_blind = number == 1 and not self._bench.reference.is_linear
            model = self._bench.blind() if is_blind else attempt
            fitness = Fitness(self._bench, self._values, model)
            winners = []
            for kind, earlier in zip(kinds, survivors, strict=True):
                winners += self._round(number, kind, earlier, fitness)
            self.tried.update(fitness.merits)
            if not self._has_time(ROUNDS_SHARE):
                return
            longer = self._attempt([*self.formulas_of(attempt), *winners]) if winners else attempt
            if _gains(longer, attempt):
                attempt, idle = longer, 0
            elif not is_blind and (idle := idle + 1) == PATIENCE:
                return

    def _round(
        self, number: int, kind: Population, survivors: list[Tree], fitness: Fitness
    ) -> list[Formula]:
        """Its winner, if it has one. Its best trees replace the last round's `survivors`."""
        newcomers, curve = kind.breeder.newcomers(2 * kind.size), list[float]()
        first = [*kind.simple, *survivors, *newcomers]
        bred = kind.breeder.generations(first, lambda tree: fitness(kind.meaning(tree)), kind.size)
        for population in islice(bred, MOST_GENERATIONS):
            curve.append(population[0].merit)
            if curve.count(curve[-1]) > kind.patience or not self._has_time(ROUNDS_SHARE):
                break
        finalists = [population[0].tree]
        if self._has_time(ROUNDS_SHARE):
            finalists += kind.rearranged([one.tree for one in population[:LEADERS]])
        winners = self._fittest(finalists, kind, fitness, 1)
        survivors[:] = [one.tree for one in population[: kind.size // 8]]
        for winner in winners:
            words = in_words(winner, self._bench.table.schema.names)
            if all(each["formula"] != words for each in self.lineages):
                merits = [merit for merit in (*curve, fitness(winner)) if math.isfinite(merit)]
                self.lineages.append({"round": number, "formula": words, "fitness": merits})
        if number == POOLING_ROUND:  # These have had less chance to fit the noise.
            for trees in kind.simple, newcomers:
                self._fittest(trees, kind, fitness, POOLED)
        return winners

    def _fittest(
        self, trees: Sequence[Tree], kind: Population, fitness: Fitness, count: int
    ) -> list[Formula]:
        """Their best formulas, as they then stand in the pool."""
        best = sorted(dict.fromkeys(map(kind.meaning, trees)), key=fitness, reverse=True)[:count]
        fit = (each for each in best if each is not None and fitness(each) > 0)
        return [self._pooled(_shortest(formula, fitness), fitness) for formula in fit]

    def _pooled(self, formula: Formula, fitness: Fitness) -> Formula:
        """Of two that say the same, the shorter stays, or else the fitter."""
        shape = self._shape(formula)
        twins = [other for other, theirs in self._pool.items() if abs(shape @ theirs) > SAME]
        best = min([*twins, formula], key=lambda each: (_size(each), -fitness(each)))
        if best not in self._pool:
            self._pool = {each: own for each, own in self._pool.items() if each not in twins}
            self._pool[best] = shape
        return best

    def _shape(self, formula: Formula) -> Floats:
        """Of length 1. To a booster only the order of its values matters."""
        values = self._bench.block(formula).evolving[:, 0]
        if not self._bench.reference.is_linear:
            values = np.unique(values, return_inverse=True)[1].astype(float)
        centred = values - values.mean()
        return centred / (np.linalg.norm(centred) or 1)

    def _ranked(self) -> list[Formula]:
        """The pool, by what each is worth to one model that has them all."""
        if not self._pool:
            return []
        worth = self._bench.worth(self._attempt(list(self._pool)), list(self._pool))
        return sorted((each for each in worth if worth[each] > 0), key=lambda each: -worth[each])

    def _most_telling(self, columns: Sequence[int]) -> list[Formula]:
        bench, schema = self._bench, self._bench.table.schema
        if len(columns) <= MOST_COLUMNS:
            return list(columns)
        fitness, rows = Fitness(bench, self._values, bench.blind()), bench.evolving[bench.scored]

        def merit(column: int) -> float:
            if column in schema.symbols or column in schema.dates:
                return fitness.z(bench.block(column).evolving[bench.scored])
            return fitness.z(bench.table.numbers([column])[rows])

        return list(sorted(columns, key=merit, reverse=True)[:MOST_COLUMNS])

    def _attempt(self, formulas: Sequence[Formula]) -> Attempt:
        began = monotonic()
        attempt = self._bench.attempt([*self._columns, *dict.fromkeys(formulas)])
        self._attempt_seconds = monotonic() - began
        return attempt

    def _has_time(self, share: float) -> bool:
        """Whether one more attempt would end within this share of the seconds."""
        return monotonic() - self._began + self._attempt_seconds < share * self._seconds


def _gains(new: Attempt, old: Attempt) -> bool:
    """By enough to matter, and by one standard error."""
    gains = old.losses - new.losses
    return bool(gains.mean() > max(LEAST_GAIN * old.losses.mean(), gains.std() / len(gains) ** 0.5))


def _size(formula: Formula) -> int:
    return len(list(columns_in(formula)))


def _shortest(formula: Formula, fitness: Fitness) -> Formula:
    """Without every part that does not pay for its size."""
    best = max(map(simplified, shortenings(formula)), key=fitness, default=None)
    if best is None or fitness(best) < fitness(formula):
        return formula
    return _shortest(best, fitness)
