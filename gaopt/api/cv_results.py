"""A search's fits in the form of scikit-learn's `cv_results_`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata

from gaopt.columns.frames import Cells
from gaopt.search.loop import Search
from gaopt.space.candidate import Fit, FitState
from gaopt.space.space import Space
from gaopt.tasks.table.scoring.plain_path import SETTING


def unfolded(fits: Sequence[Fit], space: Space) -> Iterator[Fit]:
    """A fit for each setting that an estimator scored for free, with its share of the time."""
    for fit in fits:
        if not _is_swept(fit):
            yield fit
            continue
        times = {"fit_time": [time / len(fit.scores) for time in fit.measures["fit_time"]]}
        for place, setting in enumerate(space.variants(fit.candidate)):
            candidate, score = fit.candidate.updated(setting), fit.scores[place]
            own = Fit(candidate, score, tuple(fit.measures[f"{SETTING}{place}"]), measures=times)
            yield Fit.failure(candidate, "This setting has no score.") if np.isnan(score) else own


def generations(search: Search, space: Space) -> NDArray[np.intp]:
    """For each of the `unfolded` fits, the step of the history that made it."""
    ends = [step["fits"] for step in search.history]
    steps = np.searchsorted(ends, np.arange(len(search.fits)), side="right") + 1
    rows = [len(space.variants(fit.candidate)) if _is_swept(fit) else 1 for fit in search.fits]
    return np.repeat(steps, rows)


def _is_swept(fit: Fit) -> bool:
    return f"{SETTING}0" in fit.measures


def cv_results(
    fits: Sequence[Fit], params: list[dict[str, Any]], n_splits: int, scores: Sequence[str]
) -> dict[str, Any]:
    """One row for each fit. Of a compiled learner's free settings, it shows the best.

    The first of the `scores` is the search's own.
    """
    unscored = [np.nan] * n_splits
    results: dict[str, Any] = {
        "params": params,
        "features": [list(fit.candidate.features) for fit in fits],
        "n_features": np.array([len(fit.candidate.features) for fit in fits]),
    }
    for name in dict.fromkeys(name for row in params for name in row):
        column = results[f"param_{name}"] = np.ma.masked_all(len(fits), dtype=object)
        for index, row in enumerate(params):
            if name in row:
                column[index] = row[name]
    for name in ("fit_time", "score_time"):  # A compiled learner fits and scores in one go.
        blank = [[0.0] * n_splits if fit.usable else unscored for fit in fits]
        times = np.array([f.measures.get(name, own) for f, own in zip(fits, blank, strict=True)])
        results |= {f"mean_{name}": times.mean(axis=1), f"std_{name}": times.std(axis=1)}
    folds = np.array([fit.fold_scores if fit.usable else unscored for fit in fits])
    place = {rank: index for index, rank in enumerate(sorted({fit.rank for fit in fits}))}
    results |= _score_columns(scores[0], folds, [place[fit.rank] for fit in fits])
    results[f"mean_test_{scores[0]}"] = np.array([f.score if f.usable else np.nan for f in fits])
    for name in scores[1:]:
        folds = np.array([fit.measures.get(f"test_{name}", unscored) for fit in fits])
        results |= _score_columns(name, folds, np.nan_to_num(folds.mean(axis=1), nan=-np.inf))
    return results | {
        "dropped": np.array([fit.state is FitState.DROPPED for fit in fits]),
        "error": [fit.error for fit in fits],
    }


def _score_columns(name: str, folds: Cells, merit: ArrayLike) -> dict[str, Cells]:
    return {
        **{f"split{index}_test_{name}": scores for index, scores in enumerate(folds.T)},
        f"mean_test_{name}": folds.mean(axis=1),
        f"std_test_{name}": folds.std(axis=1),
        f"rank_test_{name}": rankdata(-np.asarray(merit), "min").astype(int),
    }
