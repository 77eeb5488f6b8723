"""Ensemble selection (Caruana et al. 2004), from the candidates' out-of-fold probabilities."""

import io
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gaopt.errors import GaoptError
from gaopt.runs.files import refuse_link, write_file
from gaopt.search.loop import Observer, Search
from gaopt.search.workers import Workers
from gaopt.space.candidate import Fit, Team
from gaopt.text import digest

Shares = NDArray[np.float32]  # `[unit, class]`, fold after fold.
MOST_CANDIDATES, MOST_BYTES = 100, 2**28
PLAUSIBLE = 3  # Standard errors from the least loss.
STORE = "probabilities-1"  # The number is the format's version.


def choose_blend(
    library: Sequence[Shares],
    truth: Shares,
    picks: int,
    costs: Sequence[float] = (),
    allowance: float = math.inf,
    features: Sequence[Collection[int]] = (),
    most_features: int | None = None,
) -> Counter[int]:
    """Add, with replacement, the candidate that most lowers the blend's squared loss.

    With few units that would fit noise. So the blend aims halfway between the truth and the mean
    of all the candidates that cannot be told from the best. The members' `costs` stay within the
    `allowance`, but there is always one member. Together they use at most `most_features`.
    """
    losses = np.array([((shares - truth) ** 2).sum(axis=1, dtype=float) for shares in library])
    gaps = losses - losses[losses.mean(axis=1).argmin()]
    errors = gaps.std(axis=1) / np.sqrt(len(truth))
    plausible = np.flatnonzero(gaps.mean(axis=1) <= PLAUSIBLE * errors).tolist()
    aim = (truth + sum(library[index].astype(float) for index in plausible) / len(plausible)) / 2
    misses = np.array([(shares - aim).ravel() for shares in library], dtype=np.float32)
    products = np.einsum("ik,jk->ij", misses, misses, dtype=float)
    chosen, shared = Counter[int](), np.zeros(len(library))
    unpaid = np.array(costs or [0.0] * len(library))
    for _ in range(picks):
        is_allowed = unpaid <= max(allowance, unpaid.min())
        if most_features and chosen:
            used = {feature for index in chosen for feature in features[index]}
            is_allowed &= [len(used.union(own)) <= most_features for own in features]
        best = int(np.where(is_allowed, 2 * shared + products.diagonal(), np.inf).argmin())
        chosen[best] += 1
        shared += products[best]
        allowance, unpaid[best] = allowance - unpaid[best], 0
    return chosen


class Library(Observer):
    """The probabilities of the best fifth of its places, and of a sample of the other fits.

    Weaker candidates err differently, which a blend needs. Those that came with their fit are
    also kept in the run's `folder`, so that a resumed search need not fit them again.
    """

    def __init__(
        self, truth: Shares, workers: Workers, folder: Path | None, name: str, cap: int | None
    ) -> None:
        self._truth, self._workers, self._name, self._cap = truth, workers, name, cap
        self._members: set[str] = set()  # Of the last blend.
        self._places = int(np.clip(MOST_BYTES // truth.nbytes, 5, MOST_CANDIDATES))
        self._store = folder and refuse_link(folder / STORE)
        self._fits: dict[str, Fit] = {}
        self._shares: dict[str, Shares] = {}

    def on_fit(self, search: Search, is_new: bool) -> None:
        fit = search.fits[-1]
        shares = fit.take_shares()
        if not fit.usable:
            return
        key = digest([self._name, fit.candidate.to_json(), len(search.fits)])
        self._fits[key] = fit
        if len(self._fits) > self._places:
            ranked = sorted(self._fits, key=lambda key: self._fits[key].rank, reverse=True)
            # A digest is as good as a lot.
            dropped = max(ranked[self._places // 5 :], key=lambda k: (k not in self._members, k))
            del self._fits[dropped]
            self._shares.pop(dropped, None)
            if self._store and is_new:
                with suppress(OSError):
                    (self._store / f"{dropped}.npy").unlink()
        if shares is not None and key in self._fits:
            self._shares[key] = shares
            self._save(key, shares)

    def blend(
        self, size: int, cost: Callable[[Fit], float] = lambda _: 0, allowance: float = math.inf
    ) -> Team:
        known = {key: self._shares.get(key, None) for key in self._fits}
        known = {key: self._load(key) if held is None else held for key, held in known.items()}
        missing = [key for key, held in known.items() if held is None]
        refits = self._workers.fits(
            [(self._fits[k].candidate, [{}], (), True, None) for k in missing]
        )
        for key, fit in zip(missing, list(refits), strict=True):
            known[key] = fit.take_shares()
        self._shares = {key: held for key, held in known.items() if held is not None}
        # The better candidate comes first, and so wins a tie.
        keys = sorted(known, key=lambda key: self._fits[key].rank, reverse=True)
        usable = {k: held for k in keys if (held := known[k]) is not None and _is_sound(held)}
        if not usable:
            raise GaoptError("No candidate gives probabilities that an ensemble could blend.")
        fits = [self._fits[key] for key in usable]
        library, costs = list(usable.values()), list(map(cost, fits))
        features = [fit.candidate.features for fit in fits]
        picks = choose_blend(library, self._truth, size, costs, allowance, features, self._cap)
        chosen = picks.most_common()
        self._members = {list(usable)[index] for index, _ in chosen}
        members = [fits[index].candidate for index, _ in chosen]
        return Team(members, [count / size for _, count in chosen])

    def _save(self, key: str, shares: Shares) -> None:
        if self._store:
            np.save(buffer := io.BytesIO(), shares)
            with suppress(GaoptError, OSError):  # It only saves work.
                self._store.mkdir(exist_ok=True)
                write_file(self._store / f"{key}.npy", buffer.getvalue())

    def _load(self, key: str) -> Shares | None:
        with suppress(OSError, ValueError, EOFError):
            if self._store:
                shares = np.lib.format.open_memmap(refuse_link(self._store / f"{key}.npy"), "r")
                if (shares.shape, shares.dtype) == (self._truth.shape, self._truth.dtype):
                    return np.array(shares) if _is_sound(shares) else None
        return None


def _is_sound(shares: Shares) -> bool:
    return bool(np.isfinite(shares).all())
