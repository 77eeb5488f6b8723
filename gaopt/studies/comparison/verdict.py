"""A comparison's result in plain words."""

from collections.abc import Iterator
from statistics import mean

from gaopt.runs.records import ComparisonResult, Pair, floor_of, tested_units
from gaopt.search.methods import METHODS, UNTUNED
from gaopt.stats.display import direction, is_fraction, show_p, show_score


def verdict(result: ComparisonResult) -> list[str]:
    """One sentence or two for each finding, the main one first."""
    cautions = result.get("warnings", [])
    sentences = [*_answers(result), *cautions, *_optimism(result), *_diagnosis(result)]
    if (count := len(result["datasets"])) > 1:
        sentences += _per_dataset(result)
        if result["pairs"] and min(1, len(result["pairs"]) * 2 / 2**count) >= 0.05:
            sentences.append(
                f"{count} data sets are too few for a test across sets to detect any difference; "
                "see each set's own tests."
            )
    return sentences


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
    if not result["pairs"]:
        yield "Only one method ran, so there is nothing to compare it with."
    for pair in _main_pairs(result):
        a, b = pair["a"], pair["b"]
        if pair["significant"] and direction(scoring) * pair["difference"] < 0:
            a, b = b, a
        first, second = _title(result, a), _title(result, b)
        finding = f"No detectable difference between {first} and {second}"
        if pair["significant"]:
            finding = f"{first[0].upper()}{first[1:]} beats {second} in this run"
        scores = " against ".join(show_score(methods[n]["test_score"], scoring) for n in (a, b))
        scores = f"{scoring} {scores}" if direction(scoring) < 0 else scores
        p_value = show_p(pair["p_value"], "= ")
        yield f"{finding}: {scores} on {tested_units(result)} (p {p_value})."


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
