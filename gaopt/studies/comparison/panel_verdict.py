"""The smallest panel that ties with the best, in plain words."""

from collections.abc import Callable

from gaopt.runs.panel_records import Agreement, Fronts
from gaopt.stats.display import show_gap, show_margin, show_score
from gaopt.text import counted, listed


def show_limit(at_most: float, by_cost: bool) -> str:
    """A panel's size or cost, as it reads within a sentence."""
    if by_cost:
        return f"a cost of at most {at_most:,.12g}"
    return ("at most " if at_most > 1 else "") + counted(int(at_most), "feature")


def show_agreed(agreement: Agreement, most: int = 8) -> str:
    """The features that most searches chose, each with how many did."""
    total = agreement["searches"]
    shown = [
        f"{name} ({n}/{total})" if total > 1 else name for name, n in agreement["agreed"].items()
    ]
    return listed(shown, most)


def smallest_tie(fronts: Fronts, scoring: str, title: Callable[[str], str], where: str) -> str:
    """The finding of `--pareto`. `where` names the data set, if there are several."""
    by_cost, best, panel = fronts["by_cost"], fronts["best"], fronts["smallest_tie"]
    smallest, size = ("cheapest", "cost") if by_cost else ("smallest", "size")
    if "not_tested" in fronts:
        return f"Not tested: which panels{where} tie with the best, because {fronts['not_tested']}."
    leader = f"{show_score(best['test_score'], scoring)} for {title(best['system'])}"
    if best["at_most"] is not None:
        leader += f" with {show_limit(best['at_most'], by_cost)}"
    if panel is None:
        return f"No panel{where} ties with the best test score, which is {leader}."
    finding = f"No {'cheaper' if by_cost else 'smaller'} panel{where} ties with the best: {leader}."
    if panel["at_most"] == min(each["at_most"] for each in fronts["panels"]):
        finding = f"The {smallest} panel tested{where} is also the best: {leader}."
    if ends := panel["difference_interval"]:
        finding = (
            f"The {smallest} panel{where} that ties with the best is that of "
            f"{title(panel['system'])} with {show_limit(panel['at_most'], by_cost)}: "
            f"{show_score(panel['test_score'], scoring)} against {leader}, "
            f"{show_margin(ends, scoring)} (95% interval {show_gap(ends, scoring)})."
        )
    agreed = show_agreed(panel["stability"])
    if panel["stability"]["searches"] == 1:
        features = f"It holds {agreed}."
    elif agreed:
        features = f"Each search chose its own features at that {size}; most chose {agreed}."
    else:
        features = f"Each search chose its own features at that {size}, and most agree on none."
    return (
        f"{finding} {features} The {size} and the best were picked from "
        f"{counted(len(fronts['panels']), 'panel')} by these same test scores, so confirm them on "
        "new data."
    )
