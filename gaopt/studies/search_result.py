"""What a search alone has to say: a result without test scores and without a final model."""

from collections.abc import Sequence

from gaopt.runs.records import HeldOutScores, TuningResult, Winner
from gaopt.search.loop import Search
from gaopt.search.methods import Method
from gaopt.search.playoff import Finalist
from gaopt.space.candidate import Fit, FitState, pareto_front
from gaopt.stats.display import reported
from gaopt.studies.heading import result_heading
from gaopt.studies.searcher import Searcher

NO_BASELINE = "The default learner was not scored, as it would take too much of the time."
UNTESTED: HeldOutScores = {
    "test_rows": 0,
    "per_class": None,
    "beats_default": None,
    "against_default": None,
    "test_score": None,
    "test_interval": None,
    "single_score": None,
    "single_interval": None,
    "default_score": None,
    "default_interval": None,
    "majority_score": None,
    "majority_interval": None,
}


def front_of(search: Search) -> list[Fit]:
    return pareto_front(search.fits) if search.wants_front else []


def search_result(
    searcher: Searcher, method: Method, search: Search, finalists: Sequence[Finalist] = ()
) -> TuningResult:
    """Store it with `runs.files.write_json`."""
    best, task = search.best, searcher.task
    team, default = searcher.team(search), searcher.baseline(search)
    fit_of = {fit.candidate: fit for fit in search.fits}
    blend = zip(team.members, team.weights or (), strict=False)
    states = [fit.state for fit in search.fits]
    scoring = task.setup.scoring_name

    def describe(fit: Fit) -> Winner:
        names = [task.feature_names[index] for index in fit.candidate.features]
        score = reported(fit.score, scoring)
        return {**fit.candidate.to_json(), "feature_names": names, "search_score": score}

    return {
        **result_heading(task.setup, method.name, (), [task.data]),
        "dataset": task.data.name,
        "learner": task.learner_name,
        "seed": task.setup.seed,
        **describe(best),
        "voters": len(team.members),
        "ensemble": [{**describe(fit_of[member]), "weight": weight} for member, weight in blend],
        "families": [
            {**family, "search_score": reported(family["search_score"], scoring)}
            for family in search.families
        ],
        "notes": task.notes + [NO_BASELINE] * search.skips_baseline,
        "finalists": [
            {**describe(fit), "fresh_scores": [reported(score, scoring) for score in fresh]}
            for fit, fresh in finalists
        ],
        "stability": task.stability(best.candidate),
        "n_features": len(best.candidate.features),
        "n_features_in": len(task.feature_names),
        "timbl_options": None,
        "rules": None,
        "default_search_score": reported(default.score, scoring) if default else None,
        "folds": len(task.folds),
        "search_rows": len(task.data),
        **UNTESTED,
        "fits": len(search.fits),
        "failed_fits": states.count(FitState.FAILED) + states.count(FitState.TIMED_OUT),
        "dropped_fits": states.count(FitState.DROPPED),
        "evaluations": search.evaluations,
        "seconds": search.seconds,
        "stopped": search.stopped,
        "front": [describe(fit) for fit in front_of(search)],
        "history": [
            {
                **step,
                "best": reported(step["best"], scoring),
                "mean": reported(step["mean"], scoring),
            }
            for step in search.history
        ],
    }
