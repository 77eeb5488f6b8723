"""The stage before a search in which formulas are evolved, once for a task and never again."""

import math
import threading
from collections.abc import Sequence

from gaopt.runs.construction_records import Constructed, Construction, skipped
from gaopt.runs.journal import Journal
from gaopt.search.loop import Observer
from gaopt.search.options import Limits
from gaopt.space.candidate import Candidate
from gaopt.space.formula_genes import formulas_of
from gaopt.tasks.constructor import Constructor

TIME_SHARE = 0.25  # Of a time limit, at most.


class ConstructionStage:
    """All the methods that search one task get the same formulas."""

    def __init__(self, constructor: Constructor) -> None:
        self._constructor, self._lock = constructor, threading.Lock()
        self._made: Construction | None = None

    def run(
        self, limits: Limits, journal: Journal | None, observers: Sequence[Observer]
    ) -> Construction:
        """A journal's own formulas come first, since its fits were made with them."""
        seconds = math.inf if limits.time is None else TIME_SHARE * limits.time
        with self._lock:
            if journal and journal.construction:
                self._made = journal.construction
                return self._made
            if why := self._constructor.why_not(seconds):
                return skipped(why)
            if journal and (journal.fits or not journal.is_current):
                return skipped("the run was begun without them")
            if self._made is None:
                for observer in observers:
                    observer.on_construction()
                self._made = self._constructor.construct(seconds)
            if journal:
                journal.add_construction(self._made)
            return self._made


def formulas_in(members: Sequence[Candidate], made: Construction | None) -> list[Constructed]:
    """Those that any of these candidates has switched on."""
    codes = {code for member in members for code in formulas_of(member.params).values()}
    return [each for each in made["formulas"] if each["code"] in codes] if made else []
