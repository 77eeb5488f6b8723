"""A search's fits in the form of scikit-learn's `cv_results_`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from gaopt.space.candidate import Fit, FitState


def cv_results(fits: Sequence[Fit], n_splits: int) -> dict[str, Any]:
    """One row for each fit. Of the settings that a fit scores for free, it shows the best."""
    folds = np.array([fit.fold_scores if fit.usable else [np.nan] * n_splits for fit in fits])
    params = [dict(fit.candidate.params) for fit in fits]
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
    place = {rank: index for index, rank in enumerate(sorted({fit.rank for fit in fits}))}
    return results | {
        **{f"split{index}_test_score": scores for index, scores in enumerate(folds.T)},
        "mean_test_score": np.array([fit.score if fit.usable else np.nan for fit in fits]),
        "std_test_score": folds.std(axis=1),
        "rank_test_score": rankdata([-place[fit.rank] for fit in fits], "min").astype(int),
        "dropped": np.array([fit.state is FitState.DROPPED for fit in fits]),
        "error": [fit.error for fit in fits],
    }
