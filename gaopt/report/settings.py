"""The settings that a run folder has recorded outside its journal."""

import tomllib
from collections.abc import Mapping
from pathlib import PurePath

from gaopt.runs.files import CONFIG, is_plain_file
from gaopt.runs.folder import RunFolder
from gaopt.runs.records import TuningResult
from gaopt.runs.replacing import result_home
from gaopt.search.endings import Ending
from gaopt.search.options import Limits

# Keys of a config file that the journal or the result tells better, or that change no finding.
_TOLD_ELSEWHERE = {
    *("version", "revision", "dataset", "data", "task", "learner", "scoring", "method", "methods"),
    *("seed", "seeds", "search-seed", "folds", "outer-folds", "significance", "vote", "ensemble"),
    *("population", "tournament", "crossover-rate", "mutation-rate", "pareto", "lag", "race"),
    *("selection", "crossover", "survival", "max-cost", "costs"),
    *vars(Limits()),
}
# Only some releases wrote these.
_SAYS_NOTHING = (("search", "both"), ("screen", "auto"), ("construct", "auto"))


def further_options(run: RunFolder) -> dict[str, str] | None:
    """The command's other options, as text. None if it has none on record, as from Python."""
    if not is_plain_file(path := result_home(run.folder) / CONFIG):
        return None
    try:
        config = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError:  # Users edit it, and a report does not depend on it.
        return None
    return {
        key: show_setting(value)
        for key, value in config.items()
        if key not in _TOLD_ELSEWHERE and (key, value) not in _SAYS_NOTHING
    }


def show_setting(value: object) -> str:
    """A value in a legend or a paragraph. A file goes by its name, without the user's folders."""
    if isinstance(value, Mapping):
        return f"({', '.join(f'{name}={show_setting(item)}' for name, item in value.items())})"
    if isinstance(value, list):
        return f"[{', '.join(map(show_setting, value))}]"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, str) and PurePath(value).is_absolute():
        return PurePath(value).name
    return str(value)


def limits_of(result: TuningResult) -> dict[str, float]:
    """The limits in force. Of an earlier release's search, only the one that ended it is known."""
    if "limits" in result:
        return {name: limit for name, limit in result["limits"].items() if limit is not None}
    if result["stopped"] == Ending.BUDGET:
        return {"budget": result["fits"]}
    if result["stopped"] == Ending.GENERATIONS:
        return {"generations": len(result["history"])}
    return {}
