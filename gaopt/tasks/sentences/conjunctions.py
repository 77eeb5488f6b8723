"""A gene whose value is a template that the search composes from atoms."""

from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import Any

from gaopt.space.genes import Gene
from gaopt.text import digest

FEWEST_ATOMS, MOST_ATOMS = 2, 4


class Conjunction(Gene):
    """Such as `s0.upos+b0.word`, or None.

    A new one is `proven`, half of the time, or else made of `atoms`, each drawn by its weight.
    """

    is_optional = True

    def __init__(self, atoms: Mapping[str, float], proven: Sequence[str]) -> None:
        super().__init__()
        self._atoms, self._proven = dict(atoms), list(proven)

    def sample(self, rng: Random) -> str | None:
        return self._new(rng) if rng.random() < 0.5 else None

    def mutate(self, value: str | None, rng: Random) -> str | None:
        """Start one, drop it, or change it by an atom."""
        if value is None:
            return self._new(rng)
        atoms = value.split("+")
        size = len(atoms) + rng.choice([-1, 0, 0, 1])
        if not FEWEST_ATOMS <= size <= MOST_ATOMS:
            return None
        kept = atoms if size > len(atoms) else rng.sample(atoms, len(atoms) - 1)
        return self._filled(kept, size, rng, atoms)

    def grid(self) -> tuple[None]:
        return (None,)

    def nearest(self, value: Any) -> str | None:
        is_ours = isinstance(value, str) and self._atoms.keys() >= set(value.split("+"))
        return value if is_ours else None

    def _new(self, rng: Random) -> str:
        if self._proven and rng.random() < 0.5:
            return rng.choice(self._proven)
        return self._filled([], rng.choice([2, 3]), rng)

    def _filled(self, kept: list[str], size: int, rng: Random, taken: Collection[str] = ()) -> str:
        atoms = list(kept)
        while len(atoms) < size:
            free = [atom for atom in self._atoms if atom not in atoms and atom not in taken]
            atoms += rng.choices(free, [self._atoms[atom] for atom in free])
        return "+".join(sorted(atoms))

    def _arguments(self) -> str:
        return digest([sorted(self._atoms.items()), self._proven])
