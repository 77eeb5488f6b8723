"""What a result suggests trying next."""

from collections.abc import Iterable

from gaopt.search.methods import Method
from gaopt.studies.searcher import Searcher
from gaopt.tasks.sentences.options import ParserOptions

FEW_ROWS = range(100, 1000)


def ensemble_advice(searchers: Iterable[Searcher], methods: Iterable[Method]) -> list[str]:
    """That an ensemble would help, if every search could have made one and none was asked to."""
    searchers = list(searchers)
    if not any(method.searches for method in methods):
        return []
    if all(map(_would_gain, searchers)):
        return [
            "On a few hundred rows the best single candidate is partly a lucky one, and "
            "--ensemble 25 usually gains about a point."
        ]
    if all(map(_could_vote, searchers)):
        return ["A search for one parser gains little, but --ensemble 12 gains about a point."]
    return []


def _could_vote(searcher: Searcher) -> bool:
    values = searcher.options.values
    is_open = values["ensemble"] is None and not (values["pareto"] or values["max_features"])
    return is_open and isinstance(searcher.task.options, ParserOptions)


def _would_gain(searcher: Searcher) -> bool:
    task, values = searcher.task, searcher.options.values
    # The gain has been measured for classes only.
    if task.setup.task != "classify" or task.setup.preset or len(task.data) not in FEW_ROWS:
        return False
    if values["ensemble"] is not None or values["vote"] > 1 or values["pareto"]:
        return False
    return all(hasattr(e.estimator, "predict_proba") for e in task.lineup.entrants.values())
