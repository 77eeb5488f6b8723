"""Constructors that list the declared options, as scikit-learn's `get_params` needs them to."""

import inspect
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import Any, TypeVar

from gaopt.options import Options, declarations

Class = TypeVar("Class", bound=type)


def with_options(
    groups: Iterable[type[Options]], without: Collection[str]
) -> Callable[[Class], Class]:
    """Spell out a constructor's `**options`, store all its arguments, and document them."""
    declared = {
        name: declaration
        for group in groups
        for name, (_, declaration) in declarations(group).items()
        if name not in without
    }

    def rewrite(estimator: Any) -> Any:
        written = inspect.signature(estimator.__init__)
        *own, _ = written.parameters.values()
        added = {n: each for n, each in declared.items() if n not in written.parameters}
        keyword = inspect.Parameter.KEYWORD_ONLY
        more = [inspect.Parameter(n, keyword, default=each.default) for n, each in added.items()]
        signature = written.replace(parameters=[*own, *more])

        @wraps(estimator.__init__)
        def store(self: object, *arguments: object, **named: object) -> None:
            bound = signature.bind(self, *arguments, **named)
            bound.apply_defaults()
            for name in list(bound.arguments)[1:]:
                setattr(self, name, bound.arguments[name])

        store.__signature__ = signature  # type: ignore[attr-defined]
        estimator.__init__ = store
        for name, each in added.items():  # For objects that were pickled before an option came.
            setattr(estimator, name, each.default)
        lines = "".join(f"    {n}\n        {each.description}\n" for n, each in added.items())
        heading = "\n    Other Parameters\n    ----------------\n"
        estimator.__doc__ = (estimator.__doc__ or "") + heading + lines
        return estimator

    return rewrite
