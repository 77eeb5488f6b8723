"""Scoring one choice of features and parameters, without a search."""

import time
from dataclasses import replace
from itertools import chain
from typing import Any, NotRequired, TypedDict

import numpy as np

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import tested_units
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.runs.records import FurtherScore
from gaopt.search.methods import UNTUNED
from gaopt.space.candidate import Candidate
from gaopt.space.features import parse_features
from gaopt.space.space import LEARNER
from gaopt.stats.display import reported
from gaopt.stats.metrics import ClassReport
from gaopt.studies.doubts import split_warnings
from gaopt.studies.options import HoldOut, RunOptions
from gaopt.studies.searcher import build_task
from gaopt.studies.tuning import TuningStudy
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.options import Setup, SpaceOptions


class Evaluation(TypedDict):
    """What `gaopt evaluate --json` prints."""

    score: float
    scoring: str
    unit: str
    warnings: list[str]
    n_correct: int | None
    n_rows: int
    n_features: int
    folds: int | None
    on_dev: NotRequired[bool]
    seconds: float
    per_class: ClassReport | None
    further_scores: NotRequired[list[FurtherScore]]


def one_setting(data: Data, options: RunOptions, features: str | None) -> RunOptions:
    """The options under which the untuned learner has the features and the fixed values."""
    setup, fixed = options[Setup], dict(options[SpaceOptions].fixed)
    options.refuse_unused([])
    if fixed.get(LEARNER) in [entrant.name for entrant in find_entrants(setup.learner, setup.task)]:
        options = options.replace(learner=fixed.pop(LEARNER), fixed=fixed)  # A winner's gene.
    task = build_task(data, options)
    if len(task.lineup.entrants) > 1:
        raise GaoptError(
            "evaluate takes one learner: name one, or pick it with --set learner=NAME."
        )
    space = task.space(UNTUNED)
    if not space.screen and "ranking" in space.genes.keys() - {
        *chain(*task.lineup.defaults.values())
    }:
        raise GaoptError("--set ranking needs --set keep, the number of features to take.")
    if not space.screen or features is None:
        return options.on_features(features)
    if parse_features(features, task.feature_names) != space.decode([], space.start).features:
        raise GaoptError("--set keep chooses other features than --features. Give one of the two.")
    return options


def evaluate_setting(
    data: Data, setting: RunOptions, test: Data | None, dev: Data | None = None
) -> tuple[Evaluation, str]:
    """Score `one_setting` on `test`, or else on `dev`, or else by cross-validation.

    Return the predictions too, as text.
    """
    doubts = split_warnings(data, setting[Setup], test, dev, is_cut=not (test or dev))
    test = test or dev
    # With test units, the data need not be large enough for folds.
    unused_folds = [(np.arange(len(data)), np.arange(len(data)))] if test else []
    setup, task = setting[Setup], build_task(data, setting, unused_folds)
    space = task.space(UNTUNED)
    candidate = Candidate(space.decode([], space.start).features, space.start)
    folds = () if test else task.folds
    task.objective.warm_up()
    started = time.perf_counter()
    if test:
        trial = task.test(task.fit([candidate]), test)
        score, predictions = trial.score, trial.predictions
    else:
        predictions = np.full(len(data), "", dtype=object)
        fit = task.cross_validate(candidate, predictions=predictions)
        if not fit.usable:
            raise GaoptError(f"The learner failed: {fit.error}")
        score = fit.score
    seconds = time.perf_counter() - started
    scored, answers = test or data, predictions
    if folds and len(tested := np.sort(np.hstack(tested_units(folds)))) < len(data):
        scored, answers = data.take(tested), predictions[tested]  # The earliest have no past.
    details = task.details(scored, answers)
    by_class = details.get("per_class")
    right = None
    # With nouns it counts other things than units; and with weights, a count is not the score.
    if by_class and "nouns" not in by_class and getattr(scored, "weights", None) is None:
        right = sum(n for a, b, n in by_class["confusion"] if a == b)
    result: Evaluation = {
        "score": reported(score, setup.scoring_name),
        "scoring": setup.scoring_name,
        "unit": setup.task_type.unit,
        "warnings": [*data.warnings, *doubts],
        "n_correct": right,
        "n_rows": len(scored),
        "n_features": len(candidate.features),
        "folds": len(folds) or None,
        "seconds": seconds,
        "per_class": by_class,
    }
    if "further_scores" in details and not isinstance(data, Dataset):
        result["further_scores"] = details["further_scores"]
    if dev:
        result["on_dev"] = True
    if isinstance(data, Dataset):  # A row without a prediction keeps its line.
        return result, task.show(test or data, predictions)
    return result, task.show(scored, answers)


def study_of(data: Any, setting: RunOptions, test: Data | None, dev: Data | None) -> TuningStudy:
    """The run that keeps `one_setting`, with the folds, dev or test units of its evaluation."""
    share, setup = HoldOut(None if test else 0), setting[Setup]
    if test and setup.task_type.evaluates_once and not (setup.folds or setup.split):
        dev = test  # Nothing is chosen on it, and the one model serves for both.
    return TuningStudy(replace(data, dev=dev) if data.dev or dev else data, setting, UNTUNED, share)
