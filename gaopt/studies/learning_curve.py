"""How far features and parameters move a learner, as its training set grows."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from gaopt.datasets.folds import set_aside
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.runs.folder import earlier_result, is_shorter
from gaopt.runs.journal import Journal
from gaopt.runs.migrations import config_agrees
from gaopt.runs.records import Band, CurvePoint, CurveResult
from gaopt.search.endings import Ending
from gaopt.search.loop import Search
from gaopt.search.methods import GRID, RANDOM, UNTUNED, Method
from gaopt.search.options import Limits
from gaopt.stats.display import reported
from gaopt.studies.doubts import split_warnings
from gaopt.studies.heading import result_heading
from gaopt.studies.journals import claim_for, journal_within
from gaopt.studies.options import HoldOut, RunOptions
from gaopt.studies.repeats import Concluded, asked, asked_besides_limits
from gaopt.studies.searcher import Searcher, options_by_learner
from gaopt.studies.storing import Writer, store, store_shorter
from gaopt.tasks.options import Setup


class LearningCurveStudy:
    """Scores the same settings on the same test units at every size. Nothing is chosen on them."""

    def __init__(
        self, data: Data, options: RunOptions, sizes: Sequence[int], share: HoldOut
    ) -> None:
        options.refuse_unused([RANDOM])
        self.setup = setup = options[Setup]
        split = setup.task_type.split_for(data, setup.split)
        train, test = set_aside(data, share.holdout, split, setup.seed)
        units = f"{setup.task_type.unit}s"
        if test is None:
            raise GaoptError(
                f"A learning curve needs test {units}: a --holdout above 0, or --test."
            )
        given = test if test is data.test else None
        self.warnings = split_warnings(data, setup, given, is_cut=not given)
        self._options, self._learners = options, options_by_learner(options)
        self._sizes = sorted(set(sizes or _default_sizes(len(train))))
        if not 2 <= self._sizes[0] <= self._sizes[-1] <= len(train):
            raise GaoptError(f"Sizes must lie between 2 and the {len(train):,} training {units}.")
        self._data = train.followed_by(test)
        self._tested = np.arange(len(train), len(self._data))
        self._order = np.random.RandomState(setup.seed).permutation(len(train))
        self.n_points = len(self._sizes) * len(self._learners)

    def claim(self, out: Path | None) -> AbstractContextManager[Journal]:
        """Lock the curve's folder, and open its journal."""
        searchers = [self._searcher(own, len(self._order)) for own in self._learners.values()]
        label = f"{self._data.name}-learning-curve"
        return claim_for(searchers, RANDOM, out, label, {"method": "learning-curve"})

    def finished(self, journal: Journal) -> Concluded[CurveResult] | None:
        """The folder's result, if it is the one that is asked for."""
        if (result := earlier_result(journal.folder)) is None:
            return None
        if "asked" in result:
            is_repeat = result["asked"] == self._asked
        else:
            budget = {"budget": self._options[Limits].budget}
            is_repeat = (
                config_agrees(journal.folder, budget, {})
                and sorted({point["rows"] for point in result["points"]}) == self._sizes
                and result["test_rows"] == len(self._tested)
            )
        return Concluded(result, journal.folder) if is_repeat else None

    def points(self, journal: Journal) -> Iterator[CurvePoint]:
        """Score each learner at each size, or resume doing so."""
        scoring = self.setup.scoring_name
        for size in self._sizes:
            for learner, options in self._learners.items():
                searcher = self._searcher(options, size)
                default, grid, joint = (
                    self._search(searcher, method, journal, f"rows{size}")
                    for method in (UNTUNED, GRID, RANDOM)
                )
                yield {
                    "learner": learner,
                    "rows": size,
                    "default": reported(default.best.score, scoring),
                    "parameters": _band(grid, scoring),
                    "joint": _band(joint, scoring),
                }

    def save(
        self, journal: Journal, points: list[CurvePoint], beside: Sequence[Writer] = ()
    ) -> Concluded[CurveResult]:
        """Store the points as the folder's result."""
        result: CurveResult = {
            **result_heading(self.setup, "learning-curve", self.warnings, [self._data]),
            "asked": self._asked,
            "asked_besides_limits": asked_besides_limits(self._options, [self._data]),
            "dataset": self._data.name,
            "learners": list(self._learners),
            "test_rows": len(self._tested),
            "points": points,
        }
        folder, earlier = journal.folder, earlier_result(journal.folder)
        now, before = _settings_tried(result), _settings_tried(earlier) if earlier else {}
        if is_shorter(now, before):
            fits = self._options[Limits].budget or 0
            return store_shorter(folder, "learning-curve", result, beside, fits)
        return store(folder, "learning-curve", result, beside, before.keys() <= now.keys())

    @property
    def _asked(self) -> str:
        return asked(self._options, [self._data], self._sizes)

    def _search(self, searcher: Searcher, method: Method, study: Journal, place: str) -> Search:
        limits = self._options[Limits] if method.is_open_ended else Limits()
        journal = journal_within(study, place, searcher, method, limits)
        search = searcher.search(method, limits, journal=journal)
        if search.stopped is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        return search

    def _searcher(self, options: RunOptions, size: int) -> Searcher:
        return Searcher(self._data, options, [(np.sort(self._order[:size]), self._tested)])


def _settings_tried(result: CurveResult) -> dict[Hashable, int]:
    return {(each["learner"], each["rows"]): each["joint"]["settings"] for each in result["points"]}


def _default_sizes(units: int) -> list[int]:
    return [size for step in range(5) if (size := round(units / 3**step)) >= 20] or [units]


def _band(search: Search, scoring: str) -> Band:
    if not (scores := [reported(score, scoring) for fit in search.fits for score in fit.scores]):
        raise GaoptError("Every setting of a band failed; the journals under searches/ say why.")
    lowest, low, median, high, highest = np.nanpercentile(scores, range(0, 101, 25)).tolist()
    return {
        "min": lowest,
        "lower_quartile": low,
        "median": median,
        "upper_quartile": high,
        "max": highest,
        "settings": len(scores),
    }
