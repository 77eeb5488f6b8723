"""The searches that a folder holds, as the figures need them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gaopt.runs import journal
from gaopt.runs.files import refuse_link
from gaopt.runs.folder import SEARCHES, RunFolder
from gaopt.runs.records import Step
from gaopt.search.methods import ISLANDS, recorded_method
from gaopt.stats.metrics import Floats


class Trace:
    """One search, read from its journal."""

    def __init__(
        self, path: Path, n_fits: int | None = None, history: list[Step] | None = None
    ) -> None:
        self.journal = journal.Journal(path)
        # A journal can hold more fits than the latest result rests on.
        self.journal.fits = self.journal.fits[:n_fits]
        steps = self.journal.steps.values()
        self.history = history or [s for s in steps if s["fits"] <= len(self.journal.fits)]
        identity = self.journal.header["identity"]
        self.dataset: str = self.journal.header["dataset"]
        # A preset's journal names all its learners, but its algorithm tells what the user typed.
        is_auto = self.journal.header.get("settings", {}).get("algorithm") == ISLANDS.name
        self.learner: str = "auto" if is_auto else identity["learner"]
        self.method = recorded_method(identity["method"])
        self.scoring: str = identity["scoring"]

    @property
    def has_scores(self) -> bool:
        """Whether any fit is usable."""
        return any(fit.usable for fit in self.journal.fits)

    def best_so_far(self, cost: str) -> tuple[Floats, Floats]:
        """The `fits` or `seconds` spent at each usable fit, and the best score by then."""
        spent, scores = np.transpose(
            [
                (number if cost == "fits" else fit.elapsed, fit.score)
                for number, fit in enumerate(self.journal.fits, 1)
                if fit.usable
            ]
        )
        return np.maximum.accumulate(spent), np.maximum.accumulate(scores)

    def scores(self) -> Floats:
        """The score of every setting tried, the free ones too."""
        scores = np.array([s for fit in self.journal.fits if fit.usable for s in fit.scores])
        return scores[~np.isnan(scores)]


def traces_of(run: RunFolder) -> list[Trace]:
    """The searches that have scored anything, even if the run was killed."""
    return [trace for trace in _all_traces(run) if trace.has_scores]


def _all_traces(run: RunFolder) -> Iterator[Trace]:
    if run.kind == "search":
        result = run.result or {}
        yield Trace(run.folder / journal.NAME, result.get("fits"), result.get("history"))
    elif run.result is None:
        yield from map(Trace, sorted(refuse_link(run.folder / SEARCHES).glob("*.jsonl")))
    else:
        searches = refuse_link(run.folder / SEARCHES)
        for data in run.result["datasets"].values():
            for search in data["searches"]:
                # The journals are bulky, and a copy of the folder may come without them.
                if (path := searches / Path(search["journal"] or "").name).is_file():
                    yield Trace(path, search["fits"])
