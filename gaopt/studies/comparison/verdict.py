"""A comparison's result in plain words."""

from collections.abc import Iterator
from functools import partial
from statistics import mean

from gaopt.runs.records import ComparisonResult, Pair, floor_of, tested_units
from gaopt.search.methods import METHODS, UNTUNED
from gaopt.stats.display import (
    direction,
    gap_sentence,
    is_fraction,
    show_gap,
    show_margin,
    show_p,
    show_score,
)
from gaopt.stats.significance import ALPHA
from gaopt.studies.comparison.panel_verdict import smallest_tie
from gaopt.text import counted


def verdict(result: ComparisonResult) -> list[str]:
    """One sentence or two for each finding, the main one first."""
    cautions = result.get("warnings", [])
    sentences = [
        *_answers(result),
        *_untested(result),
        *unbred(result),
        *_cheapest(result),
        *_panels(result),
        *cautions,
        *_optimism(result),
        *_diagnosis(result),
    ]
    if (count := len(result["datasets"])) > 1:
        sentences += _per_dataset(result)
        if _has_too_few_sets(result):
            sentences.append(
                f"{count} data sets are too few for a test across sets to detect any difference; "
                "see each set's own tests."
            )
    return [*sentences, *result.get("advice", [])]


def _has_too_few_sets(result: ComparisonResult) -> bool:
    """Whether Wilcoxon's smallest p-value, after Holm's correction, would still be too large."""
    count = len(result["datasets"])
    return count > 1 and len(result["pairs"]) * 2 / 2**count >= ALPHA


def _main_pairs(result: ComparisonResult) -> list[Pair]:
    methods = result["methods"]
    # The questions that users ask, in order; each is put to the first pair of methods that ran.
    questions = [[(method.name, rival) for rival in method.rivals] for method in METHODS.values()]
    questions.append([(tuned, UNTUNED.name) for tuned in reversed(list(METHODS))])
    chosen = []
    for learner in result["learners"]:
        own = {
            (methods[pair["a"]]["method"], methods[pair["b"]]["method"]): pair
            for pair in result["pairs"]
            if methods[pair["a"]]["learner"] == methods[pair["b"]]["learner"] == learner
        }
        for question in questions:
            chosen += [own[asked] for asked in question if asked in own][:1]
    return chosen or result["pairs"][-3:]


def _answers(result: ComparisonResult) -> Iterator[str]:
    methods, scoring = result["methods"], result["scoring"]
    if len(methods) == 1:
        yield "Only one method ran, so there is nothing to compare it with."
    for pair in _main_pairs(result):
        if pair["significant"] and direction(scoring) * pair["difference"] < 0:
            pair = _turned(pair)
        a, b = pair["a"], pair["b"]
        first, second = _title(result, a), _title(result, b)
        finding = f"No detectable difference between {first} and {second}"
        if pair["significant"]:
            finding = f"{first[0].upper()}{first[1:]} beats {second} in this run"
        scores = " against ".join(show_score(methods[n]["test_score"], scoring) for n in (a, b))
        scores = f"{scoring} {scores}" if direction(scoring) < 0 else scores
        p_value = show_p(pair["p_value"], "= ")
        yield (
            f"{finding}: {scores} on {tested_units(result)} (p {p_value})."
            + gap_sentence(pair.get("difference_interval"), scoring, pair["significant"])
        )


def _turned(pair: Pair) -> Pair:
    ends = pair.get("difference_interval")
    return {
        **pair,
        "a": pair["b"],
        "b": pair["a"],
        "difference": -pair["difference"],
        "difference_interval": (-ends[1], -ends[0]) if ends else None,
    }


def _untested(result: ComparisonResult) -> Iterator[str]:
    for name, data in result["datasets"].items():
        if untested := data.get("untested_pairs"):
            which = counted(len(untested), "difference") if data["pairs"] else "the differences"
            yield f"Not tested: {which} on {name}, because {untested[0]['not_tested']}."


def unbred(result: ComparisonResult) -> Iterator[str]:
    """What to say if the GA's limits ended it before it evolved anything."""
    datasets = result["datasets"].values()
    bred = [search.get("bred") for data in datasets for search in data["searches"]]
    if count := bred.count(False):
        instead = "forward selection" if any("pareto" in data for data in datasets) else "sampling"
        yield (
            f"In {count} of its {count + bred.count(True)} searches the GA ended before it bred a "
            f"child, so it was little more than {instead}."
        )


def _cheapest(result: ComparisonResult) -> Iterator[str]:
    """The method with the fewest fits among those that were tested against the best, and tie."""
    methods, scoring = result["methods"], result["scoring"]
    names = [name for name in methods if not METHODS[methods[name]["method"]].is_floor]
    if len(names) < 2 or _has_too_few_sets(result):
        return
    fits = {name: methods[name]["fits"] for name in names}
    best = max(names, key=lambda n: (direction(scoring) * methods[n]["test_score"], -fits[n]))
    pairs = [*result["pairs"], *map(_turned, result["pairs"])]
    rivals = [pair for pair in pairs if pair["b"] == best and pair["a"] in fits]
    ties = {
        pair["a"]: ends
        for pair in rivals
        if fits[pair["a"]] < fits[best] and not pair["significant"]
        if (ends := pair.get("difference_interval")) and ends[0] <= 0 <= ends[1]
    }
    if ties:
        name = min(ties, key=lambda name: fits[name])
        yield (
            f"The cheapest method that ties with the best is {_title(result, name)}, with "
            f"{counted(fits[name], 'fit')} against {fits[best]:,} for {_title(result, best)}: they "
            f"are {show_margin(ties[name], scoring)} "
            f"(95% interval {show_gap(ties[name], scoring)})."
        )
    elif any(fits[pair["a"]] < fits[best] for pair in rivals):
        yield (
            f"The best test score is that of {_title(result, best)}, with "
            f"{counted(fits[best], 'fit')}, and no cheaper method was found to tie with it."
        )


def _panels(result: ComparisonResult) -> Iterator[str]:
    for name, data in result["datasets"].items():
        if fronts := data.get("pareto"):
            where = f" on {name}" if len(result["datasets"]) > 1 else ""
            yield smallest_tie(fronts, result["scoring"], partial(_title, result), where)


def _optimism(result: ComparisonResult) -> Iterator[str]:
    searches = [n for n, s in result["methods"].items() if METHODS[s["method"]].searches]
    if searches:
        name = max(searches, key=lambda name: result["methods"][name]["optimism"])
        if (optimism := result["methods"][name]["optimism"]) > 0:
            yield (
                f"Search scores promise too much, by up to {_points(optimism, result)} "
                f"for {_title(result, name)}: quote the test scores."
            )


def _diagnosis(result: ComparisonResult) -> Iterator[str]:
    if not (diagnosis := result["diagnosis"]) or len(diagnosis["gaps"]) < 2:
        return
    within, between = mean(diagnosis["ranges"].values()), mean(diagnosis["gaps"].values())
    ranges = ", ".join(f"{n} by {_points(size, result)}" for n, size in diagnosis["ranges"].items())
    yield (
        f"Optimisation moves {ranges}; under the same method the learners lie "
        f"{_points(between, result)} apart on average. By these scores alone, untested, "
        f"tuning matters {'more' if within > between else 'no more'} than the choice of learner."
    )
    if diagnosis["ranking_flips"]:
        led: dict[str, list[str]] = {}
        for method, learner in diagnosis["leaders"].items():
            led.setdefault(learner, []).append(method)
        leaders = "; ".join(f"{who} under {', '.join(methods)}" for who, methods in led.items())
        yield f"The learners' ranking flips with the method. In the lead: {leaders}."
    else:
        yield "The learners' ranking is the same under every method."


def _per_dataset(result: ComparisonResult) -> Iterator[str]:
    for main in _main_pairs(result):
        same = [
            pair
            for dataset in result["datasets"].values()
            for pair in dataset["pairs"]
            if (pair["a"], pair["b"]) == (main["a"], main["b"]) and pair["significant"]
        ]
        wins = sum(direction(result["scoring"]) * pair["difference"] > 0 for pair in same)
        yield (
            f"Set by set, {_title(result, main['a'])} is detectably better than "
            f"{_title(result, main['b'])} on {wins} of {len(result['datasets'])}, and worse on "
            f"{len(same) - wins}."
        )


def _title(result: ComparisonResult, name: str) -> str:
    summary = result["methods"][name]
    method = METHODS[summary["method"]]
    if method.is_floor:
        return f"the {floor_of(result)}"
    several = len(result["learners"]) > 1
    return method.title + (f" ({summary['learner']})" if several else "")


def _points(size: float, result: ComparisonResult) -> str:
    return show_score(size, result["scoring"]) + (
        " points" if is_fraction(result["scoring"]) else ""
    )
