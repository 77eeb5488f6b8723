"""What a search alone has to say: a result without test scores and without a final model."""

from dataclasses import asdict

from gaopt.runs.construction_records import construction_notes, leak_warnings
from gaopt.runs.records import Family, HeldOutScores, TuningResult, Winner
from gaopt.search.endings import Ending
from gaopt.search.failures import Failures
from gaopt.search.loop import Search
from gaopt.search.methods import Method
from gaopt.space.candidate import Fit, FitState, pareto_front
from gaopt.space.space import LEARNER
from gaopt.stats.display import reported
from gaopt.studies.constructing import formulas_in
from gaopt.studies.heading import result_heading
from gaopt.studies.searcher import Searcher, Tuned

NO_BASELINE = "The default learner was not scored, as it would take too much of the time."
AS_SEARCHED = (
    "The model is the very one that was scored, and has learned from {:,} rows. "
    "The time went into long training, and not into training again on all rows."
)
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
    """The fits that trade score against cost, if the search was for those."""
    return pareto_front(search.fits, search.front_space.cost) if search.front_space else []


def families_of(searcher: Searcher, method: Method, tuned: Tuned) -> list[Family]:
    """Each learner's part, in a search that shared its time among them."""
    if not method.plans_time or tuned.search.stopped is Ending.INTERRUPTED:
        return []
    families, weights = [], tuned.delivery.team.weight_by(LEARNER)
    for learner in searcher.task.lineup.entrants:
        own = [fit for fit in tuned.search.fits if fit.candidate.params[LEARNER] == learner]
        family = Family(
            learner=learner,
            search_score=max((fit.score for fit in own if fit.usable), default=None),
            fits=len(own),
            seconds=sum(fit.seconds for fit in own),
            weight=weights.get(learner, 0.0),
        )
        families.append(family)
    return families


def search_result(searcher: Searcher, method: Method, tuned: Tuned) -> TuningResult:
    """The result of a search whose model has not been tested."""
    search, delivery, task = tuned.search, tuned.delivery, searcher.task
    best, team, default = delivery.winner, delivery.team, searcher.baseline(delivery)
    space = searcher.space(method)
    fit_of = {fit.candidate: fit for fit in search.fits}
    blend = zip(team.members, team.weights or (), strict=False)
    states = [fit.state for fit in search.fits]
    scoring, failures = task.setup.scoring_name, Failures.of(search)

    def describe(fit: Fit) -> Winner:
        names = [task.feature_names[index] for index in fit.candidate.features]
        score = reported(fit.score, scoring)
        winner: Winner = {**fit.candidate.to_json(), "feature_names": names, "search_score": score}
        if space.allowed.costs:
            winner["cost"] = space.cost(fit.candidate)
        return winner

    made = searcher.construction(method)
    constructed = formulas_in(team.members, made)
    cautions = [*leak_warnings(constructed), *failures.warnings(), *delivery.warnings]
    result: TuningResult = {
        **result_heading(task.setup, method.stored_name, cautions, [task.data]),
        "dataset": task.data.name,
        "learner": task.lineup.title,
        "seed": task.setup.seed,
        **describe(best),
        "voters": len(team.members),
        "ensemble": [{**describe(fit_of[member]), "weight": weight} for member, weight in blend],
        "families": [
            {**family, "search_score": reported(family["search_score"], scoring)}
            for family in families_of(searcher, method, tuned)
        ],
        "constructed": constructed,
        "notes": [
            *task.lineup.notes,
            *construction_notes(made, constructed),
            *([NO_BASELINE] if delivery.skips_baseline else []),
        ],
        "finalists": [
            {**describe(fit), "fresh_scores": [reported(score, scoring) for score in fresh]}
            for fit, fresh in delivery.finalists
        ],
        "stability": task.space_builder.stability(best.candidate),
        "n_features": len(best.candidate.features),
        "n_features_in": len(task.feature_names),
        "timbl_options": None,
        "rules": None,
        "default_search_score": reported(default.score, scoring) if default else None,
        "folds": len(task.folds),
        "search_rows": len(task.data),
        **UNTESTED,
        "fits": len(search.fits),
        "failed_fits": failures.failed,
        "dropped_fits": states.count(FitState.DROPPED),
        "bred": search.has_bred,
        "evaluations": search.evaluations,
        "seconds": search.seconds,
        "stopped": str(search.stopped),
        "limits": asdict(searcher.options.limits(method)),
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
    if made:
        result["construction"] = made
    if delivery.is_as_searched:
        result["trained_rows"] = len(task.folds[0][0])
        result["notes"].append(AS_SEARCHED.format(result["trained_rows"]))
    if delivery.score is not None:
        result["model_search_score"] = reported(delivery.score, scoring)
    if team.rule:
        result["decision_rule"] = {"classes": list(team.rule), "weights": list(team.rule.values())}
    return result
