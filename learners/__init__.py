"""Scikit-learn classifiers for symbolic data. Each loads on first use, to keep start-up short."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from learners.memory.classifier import MemoryBasedClassifier
    from learners.ripper.classifier import RipperClassifier

__all__ = ["MemoryBasedClassifier", "RipperClassifier"]


def __getattr__(name: str) -> type:
    if name == "MemoryBasedClassifier":
        from learners.memory.classifier import MemoryBasedClassifier

        return MemoryBasedClassifier
    if name == "RipperClassifier":
        from learners.ripper.classifier import RipperClassifier

        return RipperClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
