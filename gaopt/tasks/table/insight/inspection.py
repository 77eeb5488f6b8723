"""All that a run finds out about its model on the test rows, within an allowance of time."""

from collections.abc import Sequence
from time import process_time

import numpy as np

from gaopt.columns.frames import Cells
from gaopt.datasets.dataset import Dataset
from gaopt.models.heads.head import Estimator
from gaopt.runs.insight_records import Insights, is_clear
from gaopt.search.quiet import ignoring
from gaopt.search.workers.threads import one_thread
from gaopt.tasks.table.insight.effects import effects
from gaopt.tasks.table.insight.importance import importances
from gaopt.tasks.table.insight.probe import Probe
from gaopt.tasks.table.insight.shortlist import shortlist
from gaopt.tasks.task import Inspection

EFFECT_ROWS = (20, 100)


def inspect(
    model: Estimator,
    columns: Sequence[int],
    data: Dataset,
    classes: Cells | None,
    seconds: float,
    seed: int,
) -> Inspection:
    """`columns` are those that the model reads, and `seconds` are the processor's."""
    began, probabilities = process_time(), {}
    try:
        with one_thread(), ignoring(Warning):  # Altered rows may well look odd to a model.
            probe = Probe(model, data, classes)
            if classes is not None and hasattr(model, "predict_proba"):
                probabilities = dict(zip(map(str, classes.tolist()), probe.answers.T, strict=True))
            # However long the plain answers took, the altered rows get half the time.
            left = max(seconds - (process_time() - began), seconds / 2)
            insights = _insights(probe, columns, left, np.random.default_rng(seed))
    except Exception as error:  # The learner may be anybody's code, and its result must be kept.
        cause = f"{type(error).__name__}: {error}"[:200]
        insights = {"importance_note": f"The model failed on altered test rows ({cause})."}
    return Inspection(insights, probabilities)


def _insights(
    probe: Probe, columns: Sequence[int], seconds: float, rng: np.random.Generator
) -> Insights:
    if len(np.unique(probe.data.y[probe.weights > 0])) < 2:
        return {"importance_note": "All test rows have the same target, so nothing explains it."}
    began = process_time()
    measured = shortlist(probe, columns, began + 0.4 * seconds, rng)
    found, n_rows = importances(probe, measured, began + 0.85 * seconds, rng)
    leading = [column for column, each in found.items() if is_clear(each)]
    # A model that was too slow for many rows above gets few here.
    effect_rows = int(np.clip(n_rows // 5, *EFFECT_ROWS))
    insights: Insights = {
        "importance": list(found.values()),
        "importance_rows": n_rows,
        "effects": effects(probe, leading, effect_rows, rng),
    }
    if len(measured) < len(columns):
        insights["importance_note"] = (
            f"Of the model's {len(columns):,} columns, the {len(measured)} that move its "
            "predictions most were measured."
        )
    return insights
