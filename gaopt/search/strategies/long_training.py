"""Spending the time on a large table: a few short fits for the shape, and then long ones."""

from collections.abc import Generator, Iterator, Sequence
from itertools import takewhile
from typing import TypeAlias

from gaopt.search.strategies.base import Timekeeper
from gaopt.space.candidate import FULL_SECONDS, Candidate, Fit, best_fit
from gaopt.space.genes import Choice
from gaopt.space.growing import GrowingSpace
from gaopt.space.space import CEILING, LEARNER, SAMPLE, Params

SHAPING_SHARE = 0.3  # Of the time, at most, goes into short fits of the booster.
RIVAL_SHARE = 0.15  # Likewise for each other learner's opening.
# Of the time that is left, for a rival whose opening beats the booster's best or first short fit.
AHEAD_SHARE, CLOSE_SHARE = 0.7, 0.35
MOST_GROWTH = 6  # From one of a rival's fits to the next, as nothing stops it from overfitting.
# Trees times learning rate: what a booster is given that was still learning after its short fit,
USUAL_PATH = 70
PATH_GROWTH = 3  # and how much more than at the high rate it needs if it was not.
LOWEST_RATE, MOST_OF_RATE = 0.015, 0.6  # The latter is a share of the short fits' rate.
STILL_LEARNING = 0.9  # Its best number of trees is at least this share of its ceiling.
LATE_SPEED = 1.5  # Late trees split off few rows at a time, and so grow faster than the first.
HEADROOM = 2.5  # A ceiling over the trees that seem to fit, if a deadline will stop the booster.

Fitting: TypeAlias = Generator[Candidate, None, Fit | None]  # It ends with its fit, if usable.


class LongTraining:
    """Candidates, one at a time. Each must be told before the next is taken.

    Fits that it was told beforehand are not asked for again, so a resumed search skips them.
    """

    def __init__(self, space: GrowingSpace, clock: Timekeeper, starts: Sequence[Candidate]) -> None:
        """`starts` that come before the space's openings are the user's."""
        self._space, self._clock = space, clock
        self._fits: dict[Candidate, Fit] = {}
        self._plan = self._steps(list(takewhile(lambda one: one not in space.openings, starts)))

    def next(self) -> Candidate | None:
        """None once the plan is carried out."""
        return next(self._plan, None)

    def tell(self, fit: Fit) -> None:
        """Take any fit of the search."""
        self._fits[self._space.fit_key(fit.candidate)] = fit

    def _steps(self, given: Sequence[Candidate]) -> Iterator[Candidate]:
        clock, (booster, *rivals) = self._clock, self._space.openings
        first = yield from self._fit(booster)
        for start in given:
            if clock.fit_seconds(start) <= clock.longest_fit():
                yield from self._fit(start)
        if first is None:
            return
        opened = []
        for rival in rivals:
            if (quick := self._shortened(rival)) and (fit := (yield from self._fit(quick))):
                opened.append(fit)
        shaped = yield from self._shape(first, opened)
        for fit in opened:
            if fit.rank > first.rank:
                share = AHEAD_SHARE if fit.rank > shaped.rank else CLOSE_SHARE
                yield from self._lengthen(fit, share)
        yield from self._boost(shaped)

    def _shortened(self, rival: Candidate) -> Candidate | None:
        """Its opening, or as much of that as a rival's share of the time allows."""
        clock = self._clock
        allowed = min(RIVAL_SHARE * clock.seconds, clock.longest_fit() / 2)
        seconds = clock.fit_seconds(rival)
        if seconds <= allowed or self._is_told(rival):
            return rival
        growth = self._space.growths.get(rival.params[LEARNER])
        if growth is None or allowed <= 0:
            return None
        length = int(rival.params[growth.length] * allowed / seconds)
        return rival.updated({growth.length: length}) if length else None

    def _shape(self, best: Fit, rivals: Sequence[Fit]) -> Generator[Candidate, None, Fit]:
        """Move one gene at a time, for as long as that helps."""
        growth = self._space.growths.get(best.candidate.params[LEARNER])
        spent = best.seconds
        for name, factor in growth.shape.items() if growth else ():
            before = best
            for step in (factor, 1 / factor):
                while True:
                    moved = self._with(best, {name: best.candidate.params[name] * step})
                    if not (self._is_told(moved) or self._may_shape(spent, best, rivals)):
                        break
                    fit = yield from self._fit(moved)
                    spent += fit.seconds if fit and fit is not best else 0
                    if fit is None or fit.rank <= best.rank:
                        break
                    best = fit
                if best is not before:
                    break
        return best

    def _may_shape(self, spent: float, best: Fit, rivals: Sequence[Fit]) -> bool:
        """A booster that is behind will get less time, and so less of it for its shape."""
        is_behind = best_fit([best, *rivals]) is not best
        share = SHAPING_SHARE / 2 if is_behind else SHAPING_SHARE
        seconds = _full_seconds(best)
        return spent + seconds <= share * (spent + self._clock.longest_fit())

    def _lengthen(self, fit: Fit, share: float) -> Iterator[Candidate]:
        """Longer and longer fits of a learner that cannot stop by itself."""
        if (growth := self._space.growths.get(fit.candidate.params[LEARNER])) is None:
            return
        seconds = share * self._clock.longest_fit()
        while True:
            params = fit.candidate.params
            length = params[growth.length] * params.get(SAMPLE, 1)  # As if on all the units.
            affordable = length * seconds / _full_seconds(fit)
            # A step on the way must leave time for a much longer fit.
            is_last = affordable < 4 * MOST_GROWTH * max(length, 1)
            wanted = affordable if is_last else MOST_GROWTH * max(length, 1)
            whole = {SAMPLE: 1.0} if SAMPLE in params else {}
            longer = self._with(fit, {growth.length: int(wanted), **whole})
            if not 1.5 * length <= longer.params[growth.length] <= affordable:
                return
            if (new := (yield from self._fit(longer))) is None or new.rank <= fit.rank:
                return
            fit, seconds = new, seconds - new.seconds

    def _boost(self, fit: Fit) -> Iterator[Candidate]:
        """One long fit, at the learning rate that suits the trees that there is time for."""
        params = fit.candidate.params
        if (growth := self._space.growths.get(params[LEARNER])) is None or growth.rate is None:
            return
        trees = params[CEILING] * self._clock.longest_fit() / _full_seconds(fit)
        used, rate = params[growth.length], params[growth.rate]
        is_learning = used >= STILL_LEARNING * params[CEILING]
        path = USUAL_PATH if is_learning else PATH_GROWTH * used * rate
        if trees > 1.2 * used:
            # With few more trees, a lower rate would not get as far as the short fit did.
            highest = MOST_OF_RATE * rate if MOST_OF_RATE * trees > 2 * used else rate
            rate = min(max(path / (LATE_SPEED * trees), LOWEST_RATE), highest)
            ceiling = HEADROOM * LATE_SPEED * trees
            if not growth.heeds_deadline:
                ceiling = min(trees, path / rate)
            genes = {growth.rate: float(f"{rate:.2g}"), CEILING: ceiling}
            yield from self._fit(self._with(fit, genes))

    def _fit(self, candidate: Candidate) -> Fitting:
        if not self._is_told(candidate):
            yield candidate
        fit = self._fits.get(self._space.fit_key(candidate))
        return fit if fit and fit.usable else None

    def _is_told(self, candidate: Candidate) -> bool:
        return self._space.fit_key(candidate) in self._fits

    def _with(self, fit: Fit, wanted: Params) -> Candidate:
        """Its candidate, as near to these values as the genes allow. Of a list, none above."""
        bits, values = self._space.encode(fit.candidate)
        for name, value in wanted.items():
            if isinstance(gene := self._space.genes[name], Choice):
                values[name] = max((n for n in gene.values if n <= value), default=gene.values[0])
            else:
                values[name] = gene.nearest(float(f"{value:.6g}"))
        return self._space.decode(bits, values)


def _full_seconds(fit: Fit) -> float:
    return max(fit.measures[FULL_SECONDS][0], 1e-6)
