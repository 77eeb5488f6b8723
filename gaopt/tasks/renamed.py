"""Logistic regression's `C`, which scikit-learn 1.10 replaces with `alpha`, its inverse.

Stored runs and users' spaces say `C`, so it stays a parameter with every scikit-learn.
"""

import math
import sys
from collections.abc import Mapping
from typing import Any

from gaopt.models.heads.head import Estimator

UNSET = "deprecated"  # The default of `C` for as long as scikit-learn has both.


def parameters(estimator: Estimator) -> dict[str, Any]:
    """`get_params`, with a number for each `C`."""
    params = estimator.get_params()
    for prefix in with_alpha(estimator):
        if params.get(f"{prefix}C", UNSET) == UNSET:
            params[f"{prefix}C"] = _inverse(params[f"{prefix}alpha"])
    return params


def set_parameters(estimator: Estimator, params: Mapping[str, object]) -> Estimator:
    """`set_params`, where `C` and `alpha` each overrule the other's earlier value."""
    last = {key: value for key, value in params.items() if key.rpartition("__")[2] == "C"}
    estimator.set_params(**{key: params[key] for key in params if key not in last})
    for prefix, part in with_alpha(estimator).items():
        has_own = getattr(part, "C", UNSET) != UNSET
        if f"{prefix}alpha" in params:
            last |= {f"{prefix}C": UNSET} if has_own else {}
        elif not has_own and (value := last.pop(f"{prefix}C", UNSET)) != UNSET:
            last[f"{prefix}alpha"] = _inverse(value)
    return estimator.set_params(**last)


def with_alpha(estimator: Estimator) -> dict[str, object]:
    """The logistic regressions in `estimator` that have `alpha`, by their parameters' prefix."""
    kind = getattr(sys.modules.get("sklearn.linear_model"), "LogisticRegression", ())
    parts = {"": estimator} | {f"{key}__": part for key, part in estimator.get_params().items()}
    return {key: p for key, p in parts.items() if type(p) is kind and hasattr(p, "alpha")}


def _inverse(value: Any) -> Any:
    if not isinstance(value, str | None) and value >= 0:
        return 1 / value if value else math.inf
    return value  # For scikit-learn to refuse.
