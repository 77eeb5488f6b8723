"""A strategy with an option of its own."""

from dataclasses import dataclass

from gaopt.extend import Limits, Method, Options, Strategy, option


@dataclass(frozen=True)
class ClimbingOptions(Options):
    strides: int = option(4, "Neighbours to try in each step.", low=1)


class Climbing(Strategy):
    """Try some neighbours of the best candidate so far, and none of them twice."""

    def start(self):
        self.best, self.seen = None, set()

    def ask(self):
        batch = []
        for _ in range(200):  # If none of these is new, the neighbourhood is used up.
            candidate = self.space.decode(*self._neighbour())
            if (key := self.space.fit_key(candidate)) not in self.seen:
                self.seen.add(key)
                batch.append(candidate)
            if len(batch) == self.options.strides:
                break
        return batch

    def tell(self, fits):
        for fit in fits:
            if fit.usable and (self.best is None or fit.rank > self.best.rank):
                self.best = fit

    def _neighbour(self):
        if self.best is None:
            return self.space.sample(self.rng)
        return self.space.mutate(*self.space.encode(self.best.candidate), self.rng)


CLIMB = Method(
    "climb", "hill climbing", Climbing, options=ClimbingOptions, default_limits=Limits(budget=40)
)
