"""A fitted search estimator in a few lines."""

from sklearn.base import BaseEstimator

from gaopt.report.text import show_list, show_params, show_weights


def search_facts(search: BaseEstimator) -> dict[str, str]:
    """The delivered model, the winner and the search, as named facts."""
    names = search.get_feature_names_out().tolist()[: search.support_.sum()]
    errors, formulas = search.cv_results_["error"], getattr(search, "constructed_", [])
    failed = sum(error is not None for error in errors)
    team = _team(search)
    features, parameters = "Features", "Parameters"
    if team:
        features, parameters = "Best candidate's features", "Its parameters"
    facts = {"Model": team} if team else {}
    facts |= {
        features: f"{len(names)} of {len(search.support_)}: {show_list(names)}",
        parameters: show_params(search.best_params_),
        "Search score": f"{search.best_score_:.4g} (optimistic: the search chose by these "
        f"{search.n_splits_} folds)",
        "Candidates": f"{len(errors):,}" + (f", of which {failed:,} failed" if failed else ""),
    }
    if formulas:
        facts["Formulas"] = show_list([each["formula"] for each in formulas])
        if search.construction_["saw_scored_rows"]:
            facts["Search score"] += "; the formulas too were chosen on these rows"
    if doubts := getattr(search, "warnings_", []):  # An earlier release's pickle has none.
        facts["Warning"] = " ".join(doubts)
    return facts


def _team(search: BaseEstimator) -> str | None:
    members = getattr(getattr(search, "best_estimator_", None), "estimators_", ())
    if len(members) < 2:
        return None
    weights = {family["learner"]: family["weight"] for family in getattr(search, "families_", [])}
    return f"{len(members)} candidates together" + (f": {show_weights(weights)}" if weights else "")
