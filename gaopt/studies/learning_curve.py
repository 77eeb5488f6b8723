"""How far features and parameters move a learner, as its training set grows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaopt import __version__
from gaopt.api.run import RESULT
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import set_aside
from gaopt.errors import GaoptError
from gaopt.runs.files import write_json
from gaopt.runs.folder import claim, default_folder
from gaopt.studies.searcher import Plan, joint_identity, settings_by_learner
from gaopt.studies.settings import Limits, Settings

# What varies in each band, and the method that supplies its settings.
BANDS = {"parameters": "grid", "joint": "random"}
PERCENTILES = {"min": 0, "lower_quartile": 25, "median": 50, "upper_quartile": 75, "max": 100}


class LearningCurve:
    """Scores the same settings on the same test rows at every size. Nothing is chosen on them."""

    def __init__(
        self,
        data: Dataset,
        learners: Sequence[str],
        settings: Settings,
        sizes: Sequence[int],
        holdout: float | None,
    ) -> None:
        train, test = set_aside(data, holdout, settings.split or data.split, settings.seed)
        if test is None:
            raise GaoptError("A learning curve needs test rows: a --holdout above 0, or --test.")
        self._settings, self._learners = settings, settings_by_learner(learners, settings)
        self._sizes = sorted(set(sizes or _default_sizes(len(train))))
        if not 2 <= self._sizes[0] <= self._sizes[-1] <= len(train):
            raise GaoptError(f"Sizes must lie between 2 and the {len(train):,} training rows.")
        self._rows = replace(train, X=np.vstack([train.X, test.X]), y=np.hstack([train.y, test.y]))
        self._test_rows = np.arange(len(train), len(self._rows))
        self._order = np.random.RandomState(settings.seed).permutation(len(train))
        self.n_points = len(self._sizes) * len(self._learners)

    @contextmanager
    def claim(self, out: Path | None) -> Iterator[Path]:
        plans = [self._plan(own, len(self._order)) for own in self._learners.values()]
        identity = joint_identity(plans, "random") | {"method": "learning-curve"}
        folder = out or default_folder(f"{self._rows.name}-learning-curve", identity)
        with claim(folder, identity, {}):
            yield folder

    def points(self, folder: Path) -> Iterator[dict[str, Any]]:
        for size in self._sizes:
            for learner, settings in self._learners.items():
                plan = self._plan(settings, size)
                point: dict[str, Any] = {"learner": learner, "rows": size}
                for band, method in {"default": "default", **BANDS}.items():
                    limits = settings.limits if method == "random" else Limits()
                    search, _ = plan.search_in(folder, f"rows{size}", method, limits)
                    scores = [score for fit in search.fits for score in fit.scores]
                    point[band] = _spread(scores) if band in BANDS else search.best.score
                yield point

    def save(self, folder: Path, points: Sequence[dict[str, Any]]) -> dict[str, Any]:
        result = {
            "gaopt": __version__,
            "method": "learning-curve",
            "dataset": self._rows.name,
            "scoring": self._settings.scoring,
            "learners": list(self._learners),
            "test_rows": len(self._test_rows),
            "points": points,
        }
        write_json(folder / RESULT, "learning-curve", result)
        return result

    def _plan(self, settings: Settings, size: int) -> Plan:
        return Plan(self._rows, settings, [(np.sort(self._order[:size]), self._test_rows)])


def _default_sizes(rows: int) -> list[int]:
    return [size for step in range(5) if (size := round(rows / 3**step)) >= 20] or [rows]


def _spread(scores: Sequence[float]) -> dict[str, float]:
    if not scores:
        raise GaoptError("Every setting of a band failed; the journals under searches/ say why.")
    marks = np.nanpercentile(scores, list(PERCENTILES.values())).tolist()
    return {**dict(zip(PERCENTILES, marks, strict=True)), "settings": len(scores)}
