"""Reading a comparison's stored result."""

from collections.abc import Hashable

from gaopt.runs.records import ComparisonResult, Interval


def as_computed(stored: ComparisonResult) -> ComparisonResult:
    """With its intervals as tuples again, which JSON has made lists."""
    for findings in (stored, *stored["datasets"].values()):
        for summary in findings["methods"].values():
            if interval := summary["interval"]:
                summary["interval"] = interval[0], interval[1]
        for pair in findings["pairs"]:
            if interval := pair.get("difference_interval"):
                pair["difference_interval"] = interval[0], interval[1]
    for data in stored["datasets"].values():
        if fronts := data.get("pareto"):
            for panel in filter(None, [*fronts["panels"], fronts["smallest_tie"]]):
                panel["interval"] = _pair(panel["interval"])
                panel["difference_interval"] = _pair(panel["difference_interval"])
    return stored


def _pair(ends: Interval) -> Interval:
    return (ends[0], ends[1]) if ends else None


def fits_by_journal(result: ComparisonResult) -> dict[Hashable, int]:
    """How far each of its searches got."""
    searches = (search for data in result["datasets"].values() for search in data["searches"])
    return {search["journal"]: search["fits"] for search in searches}
