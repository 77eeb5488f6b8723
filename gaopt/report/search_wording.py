"""A search's algorithm and space in words, from the header of its journal."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from gaopt.options import declarations
from gaopt.report.settings import show_setting
from gaopt.runs.records import JournalHeader, joins_of
from gaopt.search.methods import GA, recorded_method
from gaopt.search.strategies.all_sizes import REACH
from gaopt.text import counted, listed

MOST_LISTED, MOST_VALUES = 60, 30
_RETUNED, _UNTUNED = "with the whole grid retuned for every subset", "at the default parameters"
_METHODS = {
    "grid": "a full grid over the parameters, on a fixed set of features",
    "exhaustive": "exhaustive, over all subsets of features and the whole grid",
    "random": "a sample of features and parameters at random, without repeats",
    "forward": "forward selection, which adds the best feature as long as the score rises",
    "backward": "backward elimination, which drops a feature as long as the score does not fall",
}
_FOR_A_FRONT = {
    "random": "a sample of parameters and of subsets of any size at random, without repeats",
    "forward": f"forward selection, which goes on even without a gain to at most {REACH} features",
    "backward": "backward elimination, which goes on even at a loss to the fewest features",
}
_SPLITS = {
    "stratified": "were shuffled, and stratified by any classes",
    "quantiles": "were shuffled, and stratified by the target's deciles",
    "interleaved": "were interleaved, without shuffling",
    "blocks": "were contiguous blocks",
}
_RANGES = {"Integer": ", whole", "Real": "", "LogReal": ", on a log scale"}
_SELECTIONS = {
    "roulette": "by roulette wheel",
    "universal": "by stochastic universal sampling",
    "random": "at random",
}
_SURVIVALS = {
    "best": "The best of parents and children survived.",
    "generational": "The children replaced their parents.",
    "elitist": "The children replaced their parents, except for the best one.",
}


def algorithm(header: JournalHeader, is_auto: bool = False, for_front: bool = False) -> str:
    """One or more sentences, of which the first goes on from `The search was`."""
    # Without `settings`, a run is an earlier release's, and only its identity is known.
    known = header["identity"] | header.get("settings", {})
    method = recorded_method(known["method"])
    if method.name == GA.name:
        if is_auto and "settings" not in header:  # Its identity has a population that it ignored.
            known |= {"algorithm": "islands", "population": None}
        sentences = [*_evolution(known, header.get("thrifty", False))]
    elif (kind := method.name.removesuffix("-untuned")) in _METHODS:
        wording = (for_front and _FOR_A_FRONT.get(kind)) or _METHODS[kind]
        if kind in ("forward", "backward"):
            wording += f", {_RETUNED if method.tunes else _UNTUNED}"
        sentences = [f"{wording}."]
    else:
        own = {name: known[name] for name in declarations(method.options) if name in known}
        sentences = [f"{method.title}, with {show_setting(own)}." if own else f"{method.title}."]
    if known.get("race"):
        sentences.append("Hopeless candidates were dropped after their first folds.")
    return " ".join(sentences)


def _evolution(known: Mapping[str, Any], is_thrifty: bool) -> Iterator[str]:
    population, name = known.get("population"), "a genetic algorithm"
    if known.get("algorithm") == "islands":
        name = "a steady-state genetic algorithm for each learner, begun from a portfolio"
    elif known.get("pareto"):
        name = (
            f"NSGA-II on the score and the {'cost' if known.get('costs') else 'number'} of features"
        )
    has_population = population and not is_thrifty
    yield f"{name}, with a population of {population}." if has_population else f"{name}."
    if is_thrifty:
        first = known.get("first_population")
        start = f"began at {first}" if first else "began small"
        yield (
            f"The small budget changed the algorithm: the population {start} and grew with the "
            f"fits made, to at most {population}, and any mutation was a small step to an untried "
            "neighbour."
        )
    if known.get("trains_long"):
        yield "On this large table, short fits for a booster's shape and long fits came first."
    if known.get("tries_small"):
        yield "It also tried small subsets of features early."
    if known.get("given_starts") or "start" in known:
        yield "Its first candidates were given."
    if summit := known.get("climbs_to"):
        yield (
            "It began with forward selection at the default parameters, up to "
            f"{summit} features or as far as its limits allowed."
        )
    if share := known.get("near_front"):
        yield (
            f"With probability {share:g}, a child was not bred, but was a point of the front with "
            "one feature added, dropped or swapped."
        )
    yield from _breeding(known, is_thrifty)
    if lag := known.get("lag"):
        yield f"Children were bred one at a time, from all fits but the last {lag}."


def _breeding(known: Mapping[str, Any], is_thrifty: bool) -> Iterator[str]:
    if "crossover_rate" not in known:
        return
    selection = known.get("selection", "tournament")
    picked = _SELECTIONS.get(selection, f"by the function {selection}")
    if selection == "tournament":
        picked = f"in tournaments of {known['tournament']}"
    crossover = f"{known['crossover']} crossover" if "crossover" in known else "crossover"
    if (rate := known["mutation_rate"]) is not None:
        mutation = f"the mutation rate was {rate:g} per gene"
    elif known.get("algorithm") in ("ga", "nsga2") and not is_thrifty:
        mutation = "the mutation rate was one over the number of genes"
    else:
        mutation = "the mutation rate was gaopt's default"
    yield (
        f"Parents were picked {picked}, {crossover} had probability "
        f"{known['crossover_rate']:g}, and {mutation}."
    )
    if survival := known.get("survival"):
        yield _SURVIVALS.get(survival, f"The function {survival} picked the survivors.")


def _gene(written: str) -> str:
    """A gene's values, from how Python writes it."""
    written = re.sub(r", when=\{'learner': \([^()]*\)\}", "", written)  # Its name says that.
    if ends := re.fullmatch(r"Integer\((\d+), (\d+), log=True\)", written):
        return f"{ends[1]} to {ends[2]}, whole, on a log scale"
    if values := re.fullmatch(r"(?:Bit|Choice|Ordered)\(\[(.*)\]\)", written):
        steps = values[1].split(", ")
        if len(steps) > MOST_VALUES and all(map(str.isdigit, steps)):
            return f"{len(steps)} values from {steps[0]} to {steps[-1]}"
        return values[1].replace("'", "")
    if ends := re.fullmatch(r"(Integer|Real|LogReal)\(([^,]+), ([^,]+)\)", written):
        return f"{ends[2]} to {ends[3]}{_RANGES[ends[1]]}"
    return written


def search_space(header: JournalHeader, is_named: bool = False) -> Iterator[str]:
    """What the search could vary, and on which splits. `is_named` names the learner and data."""
    settings = header.get("settings", {})
    if "genes" not in settings:
        return
    genes, joins = settings["genes"], joins_of(settings["genes"])
    varied = [f"{name}: {_gene(gene)}" for name, gene in genes.items() if name not in joins]
    if joins:
        varied.append(f"{counted(len(joins), 'gene')} for composed templates")
    if varied[MOST_LISTED:]:
        varied[MOST_LISTED:] = [counted(len(varied) - MOST_LISTED, "further gene")]
    if bits := settings["feature_bits"]:
        varied.insert(0, f"{counted(bits, 'bit')} for the features")
    whose = (
        f"For {header['identity']['learner']} on {header['dataset']}, the" if is_named else "The"
    )
    if varied:
        yield f"{whose} search space had {'; '.join(varied)}."
    if fixed := settings.get("fixed"):
        yield f"Some parameters were fixed {show_setting(fixed)}."
    if forced := settings.get("forced"):
        yield f"Every candidate had {listed(forced, MOST_LISTED)}."
    for linked in settings.get("linked", []):
        yield f"The features {listed(linked, MOST_LISTED)} were switched together."
    if split := _SPLITS.get(settings.get("split", "")):
        yield f"The splits {split}."
    if settings.get("grouped") and settings["split"]:  # A caller's own folds may ignore them.
        yield "Each group stayed in one fold."
    if settings["screened"]:
        yield "The features were screened within each fold."
    if settings["max_features"] is not None:
        yield f"A candidate had at most {counted(settings['max_features'], 'feature')}."
    if settings["max_cost"] is not None:
        yield f"A candidate's features cost at most {settings['max_cost']:g} together."
    if costs := settings["costs"]:
        priced = zip(header["feature_names"], costs, strict=False)
        each = listed([f"{name} {cost:g}" for name, cost in priced], MOST_LISTED)
        yield f"The features' costs were {each}."
