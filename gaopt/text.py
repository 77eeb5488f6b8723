"""Wording that messages and reports share. Users' names and values stay text."""

import hashlib
from collections.abc import Sequence


def printable(text: object) -> str:
    """Spell out control characters, which could otherwise drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def shown(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:37] + "...")


def listed(items: Sequence[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def digest(values: object) -> str:
    """A short hash of how `values` print."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
