"""A search's `scoring`, and the routes of the parameters of its `fit`, as in `GridSearchCV`."""

import warnings
from collections.abc import Mapping
from contextlib import suppress

import sklearn
from sklearn.base import BaseEstimator
from sklearn.metrics import check_scoring
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

from gaopt.errors import GaoptError
from gaopt.options import as_list
from gaopt.tasks.table.requests import Named
from gaopt.tasks.table.scoring.scorers import Scoring

ONLY = "score"  # The name of a score that is alone.


def named_scores(scoring: object, refit: object) -> dict[str, object]:
    """The one that steers the search comes first."""
    if not isinstance(scoring, Mapping | list | tuple | set):
        return {ONLY: scoring}
    names = sorted(scoring) if isinstance(scoring, set) else list(scoring)
    if not names or not all(isinstance(name, str) for name in names):
        raise GaoptError("Several scores are a list of names, or a dict from names to scorers.")
    if refit and not callable(refit) and refit not in names:
        raise GaoptError(
            f"With several scores, refit must name the one to search by: {', '.join(names)}. It "
            "may also be False or a function; the search then goes by the first."
        )
    names.sort(key=lambda name: name != refit)
    return {name: scoring[name] if isinstance(scoring, Mapping) else name for name in names}


def router_of(search: BaseEstimator) -> MetadataRouter:
    """Groups always reach the folds, and weights a learner that is given by name."""
    router = MetadataRouter(owner=type(search).__name__).add_self_request(search)
    objects = [one for one in as_list(search.estimator) if not isinstance(one, str)]
    if not objects:
        return router
    router.add(estimator=objects[0], method_mapping=MethodMapping().add(caller="fit", callee="fit"))
    scoring = MethodMapping().add(caller="fit", callee="score").add(caller="score", callee="score")
    for name, wanted in named_scores(search.scoring, search.refit).items():
        with suppress(ValueError):
            router.add(
                method_mapping=scoring, **{f"{name} scorer": check_scoring(objects[0], wanted)}
            )
    return router


def route(
    search: BaseEstimator, method: str, scorings: Mapping[str, Scoring], params: Named
) -> tuple[Named, dict[str, Named]]:
    """The parameters for the learner's fit, and those for each score."""
    are_named = all(isinstance(one, str) for one in as_list(search.estimator))
    if sklearn.get_config()["enable_metadata_routing"] and not are_named:
        routed = process_routing(search, method, **params) if params else {}
        by_score = {name: routed.get(f"{name} scorer", {}).get("score", {}) for name in scorings}
        return routed.get("estimator", {}).get("fit", {}), by_score
    params = {name: value for name, value in params.items() if name != "groups"}
    weights = {} if (given := params.get("sample_weight")) is None else {"sample_weight": given}
    for name, scoring in scorings.items():
        if weights and not scoring.takes_weights:
            warnings.warn(f"The scorer {name!r} takes no sample_weight.", stacklevel=3)
    return params, {name: weights if own.takes_weights else {} for name, own in scorings.items()}
