"""A search's fits in the form of scikit-learn's `cv_results_`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from gaopt.space.candidate import Fit, FitState


def cv_results(
    fits: Sequence[Fit], params: list[dict[str, Any]], n_splits: int, scores: Sequence[str]
) -> dict[str, Any]:
    """One row for each fit. Of the settings that a fit scores for free, it shows the best.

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


def _score_columns(name: str, folds: Any, merit: Any) -> dict[str, Any]:
    return {
        **{f"split{index}_test_{name}": scores for index, scores in enumerate(folds.T)},
        f"mean_test_{name}": folds.mean(axis=1),
        f"std_test_{name}": folds.std(axis=1),
        f"rank_test_{name}": rankdata(-np.asarray(merit), "min").astype(int),
    }
