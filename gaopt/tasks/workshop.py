"""What all the tasks of one run share."""

from collections.abc import Callable, Hashable, Iterable
from threading import Lock
from typing import Any, TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")
KEPT = 4  # Of each kind: enough for three folds and the whole.


class Workshop:
    """The run's cores, and the latest things that were trained on them.

    A run trains on the same units for its search, its test and its final model.
    """

    def __init__(self, jobs: int | None = None) -> None:
        self._jobs, self._lock = jobs, Lock()
        self._shelves: dict[str, dict[Hashable, tuple[Lock, list[Any]]]] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Workshop, ()  # Another process starts with nothing, and with one core.

    def once(self, kind: str, key: Hashable, make: Callable[[], Made]) -> Made:
        """What `make` gave for this key lately, or else gives now. Other threads wait for it."""
        with self._lock:
            shelf = self._shelves.setdefault(kind, {})
            making, made = shelf[key] = shelf.pop(key, (Lock(), []))  # Now the latest.
            if len(shelf) > KEPT:
                del shelf[next(iter(shelf))]
        with making:
            if not made:
                made.append(make())
            return made[0]

    def map(self, work: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
        """In threads, so for compiled work."""
        from joblib import Parallel, delayed  # Not at the top, where it would slow `--help`.

        return Parallel(self._jobs or 1, backend="threading")(map(delayed(work), items))
