"""What a result suggests trying next."""

from collections.abc import Iterable

from gaopt.search.methods import Method
from gaopt.studies.searcher import Searcher

FEW_ROWS = range(100, 1000)


def ensemble_advice(searchers: Iterable[Searcher], methods: Iterable[Method]) -> list[str]:
    """That a blend would help, if every search could have made one and none was asked to."""
    if any(method.searches for method in methods) and all(map(_would_gain, searchers)):
        return [
            "On a few hundred rows the best single candidate is partly a lucky one, and "
            "--ensemble 25 usually gains about a point."
        ]
    return []


def _would_gain(searcher: Searcher) -> bool:
    task, values = searcher.task, searcher.options.values
    # The gain has been measured for classes only.
    if task.setup.task != "classify" or task.setup.preset or len(task.data) not in FEW_ROWS:
        return False
    if values["ensemble"] is not None or values["vote"] > 1 or values["pareto"]:
        return False
    return all(hasattr(e.estimator, "predict_proba") for e in task.lineup.entrants.values())
