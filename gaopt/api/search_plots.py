"""The figures of a fitted search estimator, from its attributes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.pipeline import Pipeline

from gaopt.errors import GaoptError
from gaopt.report.figures import choose
from gaopt.report.formula_plots import formula_charts
from gaopt.report.look import Look
from gaopt.report.notebook import inline
from gaopt.report.run_plots import Searched, search_charts
from gaopt.search.methods import Method

_OF_TEST_ROWS = (
    *("residuals", "scores", "importance", "effects"),
    *("precision-recall", "thresholds", "calibration"),
)


def plot_search(
    search: Any,
    method: Method,
    scoring: str,
    kind: str | Axes | None,
    ax: Axes | None,
    look: Mapping[str, Any],
) -> Axes:
    """Draw one of the figures that the search's run folder would have."""
    if isinstance(kind, Axes):
        if ax is not None:
            raise GaoptError("plot takes a kind and one ax; got two axes.")
        kind, ax = None, kind
    if kind in _OF_TEST_ROWS:
        raise GaoptError(
            f"The figure {kind!r} needs test rows, and a search estimator sets none aside. "
            "gaopt.evolve and gaopt.compare do."
        )
    charts = [
        *search_charts(_searched(search, method, scoring)),
        *formula_charts(getattr(search, "construction_", None)),
    ]
    chart = choose(charts, kind, "This search")
    return Look.of(look, ax).draw(chart, inline(ax))


def _searched(search: Any, method: Method, scoring: str) -> Searched:
    results = search.cv_results_
    scores = next(column for key, column in results.items() if key.startswith("mean_test_"))
    tried = zip(results["params"], scores, strict=True)
    numbered = [f"x{column}" for column in range(len(search.support_))]
    front = search.pareto_front_
    return Searched(
        title="",
        learner=_learner_name(search.estimator),
        method=method,
        scoring=scoring,
        history=search.history_,
        feature_names=list(getattr(search, "feature_names_in_", numbered)),
        evaluations=[(params, score) for params, score in tried if not np.isnan(score)],
        front=[(point.get("cost", len(point["features"])), point["score"]) for point in front],
        has_costs=getattr(search, "costs", None) is not None,
        weights=_weights(getattr(search, "best_estimator_", None)),
    )


def _learner_name(estimator: object) -> str:
    if isinstance(estimator, list | tuple):
        return ",".join(map(_learner_name, estimator))
    return estimator if isinstance(estimator, str) else type(estimator).__name__


def _weights(model: object) -> dict[str, float] | None:
    if not isinstance(model, Pipeline) or not hasattr(model[-1], "feature_weights_"):
        return None
    names, weights = model[0].get_feature_names_out(), model[-1].feature_weights_
    if len(names) != len(weights):  # In a pickle of 1.1, a later step expands dates and texts.
        return None
    return dict(zip(names.tolist(), weights.tolist(), strict=True))
