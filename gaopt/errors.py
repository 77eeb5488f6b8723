"""The one exception that means "the input is wrong", and helpers to word it."""

from collections.abc import Iterable
from difflib import get_close_matches


class GaoptError(ValueError):
    """Bad input or usage. The message names the cause; the command line exits with 2."""


def unknown(kind: str, name: object, known: Iterable[str]) -> GaoptError:
    """Return the error for a name that is not among `known`, with the nearest as a hint."""
    names = list(known)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(names[:25]) + (", ..." if len(names) > 25 else "")
    return GaoptError(f"Unknown {kind} {name!r}.{hint} Choose from: {listed}.")


def missing_extra(need: str, extra: str) -> GaoptError:
    return GaoptError(
        f"{need} needs gaopt's extra {extra}. In gaopt's folder, run: pip install '.[{extra}]'"
    )
