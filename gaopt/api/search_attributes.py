"""What a search estimator has learned, but for its model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gaopt.api.cv_results import cv_results, generations, unfolded
from gaopt.api.grids import as_written
from gaopt.search.methods import Method
from gaopt.space.candidate import Candidate, pareto_front
from gaopt.studies.constructing import formulas_in
from gaopt.studies.search_result import families_of
from gaopt.studies.searcher import Searcher, Tuned
from gaopt.tasks.table.task import TableTask


def search_attributes(
    tuned: Tuned,
    searcher: Searcher,
    method: Method,
    written_space: object,
    scores: Sequence[str],
    refit: object,
) -> tuple[dict[str, Any], Candidate]:
    """The attributes by name, and the best candidate, which a function for `refit` may pick."""
    search, task, space = tuned.search, searcher.task, searcher.space(method)
    assert isinstance(task, TableTask)
    fits = list(unfolded(search.fits, space))
    params = [as_written(fit.candidate.params, written_space) for fit in fits]
    results = cv_results(fits, params, len(task.folds), scores)
    results["generation"] = generations(search, space)
    own_choice = [fit.candidate for fit in fits].index(tuned.delivery.winner.candidate)
    index = refit(results) if callable(refit) else own_choice
    best, blend_score = fits[index], tuned.delivery.score
    made = searcher.construction(method)
    return {
        "cv_results_": results,
        "best_index_": index,
        "best_score_": best.score if blend_score is None else blend_score,
        "best_params_": dict(params[index]),
        "support_": np.isin(task.default.features, best.candidate.features),
        "families_": families_of(searcher, method, tuned),
        "constructed_": formulas_in([*tuned.delivery.team.members, best.candidate], made),
        "construction_": made,
        "history_": search.history,
        "n_splits_": len(task.folds),
        "pareto_front_": [
            {
                "features": list(fit.candidate.features),
                "params": as_written(fit.candidate.params, written_space),
                "score": fit.score,
                "cost": space.cost(fit.candidate),
                "estimator": task.decoder.build(fit.candidate),
            }
            for fit in pareto_front(search.fits, space.cost)
        ],
    }, best.candidate
