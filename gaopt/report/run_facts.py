"""The delivered model and the search, as named facts."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

from gaopt.report.text import show_list, show_params, show_weights
from gaopt.runs.records import (
    Stability,
    TuningResult,
    Winner,
    joins_of,
    rule_in_words,
    team_noun,
    unit_of,
)
from gaopt.search.endings import Ending
from gaopt.space.space import LEARNER
from gaopt.stats.display import show_score
from gaopt.text import counted, listed

LONGEST_FACT = 2000
TEMPLATES, TIMBL_OPTIONS = "templates.txt", "timbl options"


def model_facts(result: TuningResult) -> dict[str, str]:
    """The model that the user gets. A blend has no parameters of its own."""
    rule, members = result.get("decision_rule"), blended(result)
    facts = {
        "Model": _team(result),
        "Templates" if result.get("templates") else "Features": _features(result),
        "Cost": _cost(result),
        "Parameters": None if len(members) > 1 else show_params(members[0]["params"]),
        TIMBL_OPTIONS: result["timbl_options"] or result.get("timbl_note"),
        "Equation": result.get("equation"),
        "Decision": rule_in_words(rule) if rule else None,
    }
    if result.get("dev_rows"):
        use = "also learns" if result.get("trained_on_dev") else "does not learn"
        facts["Dev file"] = f"the final model {use} from its {unit_of(result)}s"
    if not result["test_rows"]:
        facts["Test score"] = f"none, as no {unit_of(result)}s were held out"
    return _showable(facts)


def search_facts(result: TuningResult) -> dict[str, str]:
    """How the model was found."""
    if result.get("scored_on_test"):
        return {"Search": "none; one setting was trained and tested"}
    counts = {"failed": result["failed_fits"], "dropped early": result["dropped_fits"]}
    unscored = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    total = result.get("total_seconds")
    facts = {
        "Search": f"{counted(result['fits'], 'fit')}{unscored}, "
        f"{counted(result['evaluations'], 'evaluation')}, "
        f"{result['seconds']:.1f} s; {Ending(result['stopped']).wording}",
        "Time": f"{total:.1f} s, with the final model" if total else None,
        "Search score": _search_score(result),
        "Finalists": _final(result),
        "Stability": _stability(result),
    }
    return _showable(facts)


def best_single_facts(result: TuningResult) -> dict[str, str]:
    """The search's best candidate, where the model is not just that."""
    if is_best_single(result):
        return {}
    chosen = zip(result["features"], result["feature_names"], strict=True)
    features = _numbered(dict(chosen), result)
    if features == _features(result):
        features = "the same as the model's"
    return _showable({"Best candidate": show_params(result["params"]), "Its features": features})


def blended(result: TuningResult) -> list[Winner]:
    """The members of a blend, or else the winner alone."""
    return [*result.get("ensemble", [])] or [result]


def is_best_single(result: TuningResult) -> bool:
    """Whether the model is the search's best candidate, and not a blend or another candidate."""
    first, *others = blended(result)
    is_winner = (first["features"], first["params"]) == (result["features"], result["params"])
    return is_winner and not others


def learner_of(result: TuningResult) -> str:
    """As the user named it. Release 1.1 stored the learners of `auto` in place of its name."""
    return "auto" if result.get("families") else result["learner"]


def _showable(facts: Mapping[str, str | None]) -> dict[str, str]:
    return {
        name: fact if len(fact) <= LONGEST_FACT else "too long to show; see result.json"
        for name, fact in facts.items()
        if fact
    }


def _cost(result: TuningResult) -> str | None:
    return f"{result['cost']:,.10g}, for these features" if "cost" in result else None


def _features(result: TuningResult) -> str:
    if not (templates := result.get("templates")):
        used: dict[int, str] = {}
        for member in blended(result):
            used.update(zip(member["features"], member["feature_names"], strict=True))
        formulas = result.get("constructed", [])
        more = {name for each in formulas for name in each["columns"]} - {*used.values()}
        only = f"; and only in formulas, {show_list(sorted(more))}" if more else ""
        return _numbered(used, result) + only
    if len(blended(result)) > 1:
        return f"{len(templates)} among its members; {TEMPLATES} lists them all"
    share = f"{result['n_features']} of {result['n_features_in']}"
    added = templates[result["n_features"] :]  # A join may repeat a template.
    if joins := [text for text in added if text in joins_of(result["params"]).values()]:
        share += f", and {len(joins)} new composed ({listed(joins, 3)})"
    return f"{share}; {TEMPLATES} lists them all"


def _numbered(names: Mapping[int, str], result: TuningResult) -> str:
    shown = show_list([f"{name} ({number})" for number, name in sorted(names.items())])
    return f"{len(names)} of {result['n_features_in']}: {shown}"


def _search_score(result: TuningResult) -> str:
    scoring, best = result["scoring"], result["search_score"]
    own, others = result.get("model_search_score", best), []
    whose = "one of the best seen" if result.get("finalists") else "the best seen"
    if own != best:
        whose = "this model's,"
        others.append(f"the best single candidate gets {show_score(best, scoring)}")
    elif not is_best_single(result):
        whose = "the best single candidate's,"
    if (default := result["default_search_score"]) is not None:
        others.append(f"the defaults get {show_score(default, scoring)}")
    beside = f"; {' and '.join(others)}" if others else ""
    if is_flattered(result):
        beside = f", which also chose the formulas{beside}"
    return f"{show_score(own, scoring)} (optimistic: {whose} {_searched_on(result)}{beside})"


def is_flattered(result: TuningResult) -> bool:
    """Whether the search had formulas that were chosen on the rows that it scored."""
    made = result.get("construction")
    return bool(made and made["formulas"] and made["saw_scored_rows"])


def _searched_on(result: TuningResult) -> str:
    trained = f"{result['search_rows']:,} {unit_of(result)}s"
    if n_dev := result.get("dev_rows"):
        return f"on {counted(n_dev, f'dev {unit_of(result)}')} after training on {trained}"
    if result["folds"] == 1:
        return f"in one split of {trained}"
    return f"in {result['folds']} folds of {trained}"


def _final(result: TuningResult) -> str | None:
    if not (finalists := result.get("finalists")):
        return None
    fresh = finalists[0]["fresh_scores"]
    return (
        f"{len(finalists)}, scored again with {counted(len(fresh), 'fresh training seed')}; "
        f"this one has the best mean, {show_score(fmean(fresh), result['scoring'])}"
    )


def all_trained(result: TuningResult) -> str:
    """What the stored model has learned from."""
    left_out = result.get("dev_rows") and not result.get("trained_on_dev")
    return f"all {'training ' if left_out else ''}{unit_of(result)}s"


def _team(result: TuningResult) -> str | None:
    if members := result.get("ensemble"):
        noun, weights = team_noun(result), defaultdict[str, float](float)
        for member in members:
            weights[member["params"].get(LEARNER, result["learner"])] += member["weight"]
        if len(members) == 1:
            why = f"no {noun} did better" + (" in the time" if result.get("families") else "")
            return f"{next(iter(weights))} alone, as {why}"
        if len(weights) == 1:
            return f"a {noun} of {len(members)} candidates of {next(iter(weights))}"
        return f"a {noun} of {len(members)} candidates: {show_weights(weights)}"
    if result["stopped"] == Ending.INTERRUPTED and result["voters"] == 1:
        return "the best single candidate so far"  # Even if an ensemble was asked for.
    others = result["voters"] - 1
    return f"a vote of this candidate and {others} others" if others else None


def stability_of(result: TuningResult) -> Stability | None:
    """It says nothing unless features were selected, and in several folds."""
    is_telling = result["n_features"] < result["n_features_in"] and result["folds"] > 1
    return result.get("stability") if is_telling else None


def _stability(result: TuningResult) -> str | None:
    if not (stability := stability_of(result)):
        return None
    always = stability["folds"].count(result["folds"])
    return (
        f"every fold also keeps {always} of the {result['n_features']} chosen features; two folds "
        f"share {stability['overlap']:.0%} of theirs on average "
        f"({stability['by_chance']:.0%} by chance)"
    )
