"""Scikit-learn classifiers for symbolic data. Each loads on first use, to keep start-up short."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from learners.memory.classifier import MemoryBasedClassifier

__all__ = ["MemoryBasedClassifier"]


def __getattr__(name: str) -> type:
    if name == "MemoryBasedClassifier":
        from learners.memory.classifier import MemoryBasedClassifier

        return MemoryBasedClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
