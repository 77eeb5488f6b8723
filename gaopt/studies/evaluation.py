"""Scoring one choice of features and parameters, without a search."""

import time
from itertools import chain
from typing import TypedDict

import numpy as np

from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.search.methods import UNTUNED
from gaopt.space.candidate import Candidate
from gaopt.space.features import parse_features
from gaopt.stats.metrics import ClassReport
from gaopt.studies.options import RunOptions
from gaopt.studies.overlap import overlap_warnings
from gaopt.studies.searcher import build_task
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.lineup import LEARNER
from gaopt.tasks.options import Setup, SpaceOptions


class Evaluation(TypedDict):
    score: float
    scoring: str
    unit: str
    warnings: list[str]
    n_correct: int | None
    n_rows: int
    n_features: int
    folds: int | None
    seconds: float
    per_class: ClassReport | None


def evaluate_candidate(
    data: Data, options: RunOptions, features: str | None, test: Data | None
) -> tuple[Evaluation, str]:
    """Score the features and the fixed values on `test`, or else by cross-validation.

    Return the predictions too, as text.
    """
    setup, fixed = options[Setup], dict(options[SpaceOptions].fixed)
    options.refuse_unused([])
    if fixed.get(LEARNER) in [entrant.name for entrant in find_entrants(setup.learner, setup.task)]:
        options = options.replace(learner=fixed.pop(LEARNER), fixed=fixed)  # A winner's gene.
    task = build_task(data, options)
    n_folds = None if test else len(task.folds)
    columns = None if features is None else parse_features(features, task.feature_names)
    if len(task.lineup.entrants) > 1:
        raise GaoptError(
            "evaluate takes one learner: name one, or pick it with --set learner=NAME."
        )
    space = task.space(UNTUNED)
    chosen = space.decode([], space.start).features
    if not space.screen and "ranking" in space.genes.keys() - {
        *chain(*task.lineup.defaults.values())
    }:
        raise GaoptError("--set ranking needs --set keep, the number of features to take.")
    if space.screen and columns not in (None, chosen):
        raise GaoptError("--set keep chooses other features than --features. Give one of the two.")
    candidate = Candidate(columns := columns or chosen, space.start)
    task.warm_up()
    started = time.perf_counter()
    if test:
        trial = task.test(task.fit([candidate]), test)
        score, predictions = trial.score, trial.predictions
    else:
        predictions = np.empty(len(data), dtype=object)
        fit = task.cross_validate(candidate, predictions=predictions)
        if not fit.usable:
            raise GaoptError(f"The learner failed: {fit.error}")
        score = fit.score
    seconds = time.perf_counter() - started
    by_class = task.breakdown(test or data, predictions)
    right = None
    if by_class and "nouns" not in by_class:  # Otherwise it counts other things than units.
        right = sum(n for a, b, n in by_class["confusion"] if a == b)
    result: Evaluation = {
        "score": score,
        "scoring": setup.scoring_name,
        "unit": setup.task_type.unit,
        "warnings": overlap_warnings(data, test, setup.task_type.unit),
        "n_correct": right,
        "n_rows": len(test or data),
        "n_features": len(columns),
        "folds": n_folds,
        "seconds": seconds,
        "per_class": by_class,
    }
    return result, task.show(test or data, predictions)
