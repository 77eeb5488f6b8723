"""Whether a Python caller who names no task means regression."""

from collections.abc import Iterable

import numpy as np
from sklearn.base import is_classifier, is_regressor

from gaopt.datasets.python_checks import is_continuous
from gaopt.options import as_list
from gaopt.stats.errors import ERROR_SCORES
from gaopt.tasks.catalog import CLASSIFY, LEARNERS, REGRESS, preset_named
from gaopt.tasks.entrants import find_entrants

# How scikit-learn's names of regression scores end.
_ENDINGS = ("_error", "_deviance", "explained_variance", "d2_absolute_error_score")


def implies_regression(learner: object, scoring: object, targets: Iterable[object]) -> bool:
    """The score decides first, then the learners, and then the targets."""
    if isinstance(scoring, str):
        return scoring in ERROR_SCORES or scoring.endswith(_ENDINGS)
    learners = [] if learner is None else as_list(learner)
    votes = set(map(_regresses, learners)) - {None}
    if votes:
        return all(votes)
    is_preset = any(map(preset_named, learners))
    return any(is_continuous(y) or (is_preset and _are_floats(y)) for y in targets)


def _are_floats(y: object) -> bool:
    """Two values are classes, whatever their type."""
    labels = np.ravel(np.asarray(y, dtype=object)).tolist()
    return all(isinstance(label, float) for label in labels) and len(set(labels)) > 2


def _regresses(learner: object) -> bool | None:
    """None if it may do either."""
    if isinstance(learner, str) and ":" not in learner:
        tasks = LEARNERS[learner].estimators if learner in LEARNERS else {}
        classifies, regresses = CLASSIFY.name in tasks, REGRESS.name in tasks
    else:
        estimator = find_entrants([learner], CLASSIFY.name)[0].estimator
        has_tags = hasattr(estimator, "__sklearn_tags__")
        classifies, regresses = (has_tags and f(estimator) for f in (is_classifier, is_regressor))
    return None if classifies == regresses else regresses
