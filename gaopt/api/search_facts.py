"""A fitted search estimator in a few lines."""

from sklearn.base import BaseEstimator

from gaopt.report.text import show_list, show_params


def search_facts(search: BaseEstimator) -> dict[str, str]:
    """The winner and the search, as named facts."""
    names, errors = search.get_feature_names_out().tolist(), search.cv_results_["error"]
    failed = sum(error is not None for error in errors)
    facts = {
        "Features": f"{len(names)} of {len(search.support_)}: {show_list(names)}",
        "Parameters": show_params(search.best_params_),
        "Search score": f"{search.best_score_:.4g} (optimistic: the best mean seen in "
        f"{search.n_splits_} folds)",
        "Candidates": f"{len(errors):,}" + (f", of which {failed:,} failed" if failed else ""),
    }
    if doubts := getattr(search, "warnings_", []):  # An earlier release's pickle has none.
        facts["Warning"] = " ".join(doubts)
    return facts
