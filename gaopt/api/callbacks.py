"""The user's functions that a search estimator calls after every step."""

from collections.abc import Callable, Sequence
from typing import Any

from gaopt.api.grids import as_written
from gaopt.options import as_list
from gaopt.search.loop import Observer, Search

Callback = Callable[[dict[str, Any]], bool | None]


class Callbacks(Observer):
    """Shows each function the step and the best candidate. Any of them may end the search."""

    def __init__(self, callbacks: Callback | Sequence[Callback] | None, space: object) -> None:
        self._callbacks, self._space = as_list(callbacks or ()), space

    def on_step(self, search: Search) -> bool:
        best = search.best.candidate
        params = as_written(best.params, self._space)
        step = {**search.history[-1], "features": list(best.features), "params": params}
        return any([callback(step) for callback in self._callbacks])  # noqa: C419
