"""Why a search has stopped."""

from enum import StrEnum
from typing import Self


class Ending(StrEnum):
    """Its value is what a result stores, and its `wording` what a report says."""

    wording: str

    FINISHED = "finished", "it had nothing more to try"
    CONVERGED = "converged", "without mutation, it could breed no new candidate"
    GENERATIONS = "generations", "the last generation was done"
    STAGNATION = "stagnation", "the best score had stopped rising"
    BUDGET = "budget", "the budget was spent"
    TIME = "time", "the time was up"
    CALLBACK = "callback", "a callback ended it"
    INTERRUPTED = "interrupted", "it was interrupted; the same command resumes it"

    def __new__(cls, value: str, wording: str = "") -> Self:
        ending = str.__new__(cls, value)
        ending._value_, ending.wording = value, wording
        return ending
