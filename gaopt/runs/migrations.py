"""Reading what earlier releases stored. Nothing else in gaopt knows how they differed."""

import math
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from gaopt.runs.files import is_plain_file, read_json
from gaopt.runs.identity import digest_of_repr
from gaopt.runs.records import FitLine, Identity, JournalHeader, Step, TuningResult
from gaopt.space.candidate import Candidate, FitState, Team
from gaopt.text import digest

RELEASE_1_0, RELEASE_1_1 = 1, 2  # As the versions of their journals.
_UNSET_C = "deprecated"  # On scikit-learn 1.10, release 1.0 took it for logistic regression's `C`.

# Journals and configs.


def searched_as(header: JournalHeader) -> int:
    """The journal version whose search made its fits. Release 1.1 could search as 1.0 did."""
    return min(header["version"], header.get("revision", header["version"]))


def current_fit_line(line: FitLine) -> FitLine:
    """A fit's line with the `state` that version 1 lacks, and with a number for `C`."""
    for name, value in line["params"].items():
        if _is_c(name) and value == _UNSET_C:
            line["params"][name] = 1.0
    if "state" in line:
        return line
    if (error := line.get("error")) is None:
        return {**line, "state": FitState.DROPPED if "estimate" in line else FitState.SCORED}
    if late := re.fullmatch(r"It ran for more than (\S+) seconds\.", error):
        return {**line, "state": FitState.TIMED_OUT, "timeout": float(late[1])}
    return {**line, "state": FitState.FAILED}


def current_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """A config without the keys that are no longer options."""
    return {key: value for key, value in config.items() if key != "revision"}


# Models.

FIRST_FITTED = 3  # Before this version, a table's model.json has only the settings and the rows.


def earlier_rows(record: Mapping[str, Any]) -> dict[str, Any]:
    """The rows of such a model. Unless it learned from Parquet, its 7 was not a text's 007."""
    count = len(record["feature_names"])
    layout = {"columns": count + 1, "target": count, **record["layout"]}
    layout["encoding"] = "cp1252"  # Its release took any text but Unicode for this.
    return {**record, "layout": {**layout, "is_literal": layout.get("format") != "parquet"}}


# Scores that have changed.


@dataclass(frozen=True)
class Scored:
    """What decides whether a correction touches a stored fit."""

    learner: str
    gained: Mapping[str, object]  # The genes that its candidate lacks, and would have today.
    reads: frozenset[str]  # Kinds of data, as `Task.kinds_read` names them.


class Correction(NamedTuple):
    """A change to what some scores mean."""

    after: int  # The last journal version that has the old scores.
    touches: Callable[[Scored], bool]


CORRECTIONS = (
    # Dates were symbols: all of them in release 1.0, and a data frame's strings in 1.1.
    Correction(RELEASE_1_1, lambda fit: "dates" in fit.reads and "dates" in fit.gained),
    # In Python, truth values were numbers, and numbers that a frame held as strings were symbols.
    Correction(RELEASE_1_1, lambda fit: "retyped" in fit.reads),
    # Beside the words of a text, Manhattan distances were wrong.
    Correction(RELEASE_1_1, lambda fit: fit.learner == "knn" and "text" in fit.reads),
    # Words lost their marks, and scripts without spaces were not cut.
    Correction(RELEASE_1_1, lambda fit: "text beyond ASCII" in fit.reads),
    # A date gave no day of the month.
    Correction(RELEASE_1_1, lambda fit: "calendar" in fit.reads),
    # Named learners got the weights and a quantity in the user's units.
    Correction(RELEASE_1_1, lambda fit: "standard units" in fit.reads),
    # Whole quantities were sampled as classes, and classes that are floats as a quantity.
    Correction(RELEASE_1_1, lambda fit: "mistaken sample" in fit.reads),
    # Screening ignored the weights, and took dates and text for categories.
    Correction(
        RELEASE_1_1,
        lambda fit: "screen" in fit.reads and bool(fit.reads & {"weights", "dates", "text"}),
    ),
    # A column that was constant in a fold's training rows counted in its test rows.
    Correction(RELEASE_1_1, lambda fit: "constant" in fit.reads),
    # LightGBM did not split small groups of a category, and both lost all but 254 of them.
    Correction(RELEASE_1_1, lambda fit: fit.learner == "lightgbm" and "symbols" in fit.reads),
    Correction(RELEASE_1_1, lambda fit: fit.learner == "xgboost" and "many symbols" in fit.reads),
    # Single precision blurred numbers that lie far from 0.
    Correction(
        RELEASE_1_1, lambda fit: fit.learner in ("lightgbm", "xgboost") and "far" in fit.reads
    ),
    # XGBoost misread sparse tables, and so the words of a text.
    Correction(
        RELEASE_1_1, lambda fit: fit.learner == "xgboost" and bool(fit.reads & {"sparse", "text"})
    ),
    # The candidates of auto were scored without their decision rules.
    Correction(RELEASE_1_1, lambda fit: "decision rule" in fit.reads),
    # Parsers could give only one root, and taggers could give ill-formed spans.
    Correction(RELEASE_1_1, lambda fit: "rewritten" in fit.reads),
)


def is_outdated(fit: Scored, version: int) -> bool:
    """Whether a fit in a journal of that version must be scored again."""
    return any(version <= each.after and each.touches(fit) for each in CORRECTIONS)


# How release 1.0 told its runs apart.


def identities_in_1_0(
    identity: Identity, plain_space: Mapping[str, Any], objects: Sequence[tuple[str, object]]
) -> list[Identity]:
    """The ways in which release 1.0 may have recorded the same search.

    `plain_space` describes the space without what a task adds by itself, such as a screen.
    `objects` are the user's, each with its key, and `identity` has none of their fingerprints.
    """
    outlined = dict(identity)
    for key, value in objects:
        outlined[key] += digest_of_repr(_outline(value))
    spaces = [plain_space, {**plain_space, "genes": _with_unset_c(plain_space["genes"])}]
    return [outlined | {"space": digest(space)} for space in spaces]


def _with_unset_c(genes: Mapping[str, str]) -> dict[str, str]:
    return {
        name: text.replace("[1.0]", f"[{_UNSET_C!r}]", 1) if _is_c(name) else text
        for name, text in genes.items()
    }


def _is_c(gene: str) -> bool:
    return gene in ("C", "logistic.C") or gene.endswith("__C")


def _outline(value: Any) -> Any:
    """The little that it recorded of an object. Its folders need exactly this to be known."""
    if isinstance(value, FunctionType):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        plain = [item for item in held if isinstance(item, str | int | float)]
        return _outline(value.__code__), value.__defaults__, plain
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _outline(value.co_consts)
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple):
        return [_outline(item) for item in value]
    if hasattr(value, "get_params") and not isinstance(value, type):
        return type(value).__name__, _outline(sorted(value.get_params(deep=False).items()))
    return value


# Results of 1.0 and 1.1, which do not record what they were `asked`.


def config_agrees(
    folder: Path, options: Mapping[str, object], defaults: Mapping[str, object]
) -> bool | None:
    """Whether the folder's config has these values; None without one, as after a Python call."""
    if not is_plain_file(path := folder / "config.toml"):
        return None
    with suppress(OSError, ValueError, RecursionError):
        config = tomllib.loads(path.read_text("utf-8"))
        config = {"vote": 1, "train-on-dev": False, **defaults, **config}
        return all(config.get(name.replace("_", "-")) == value for name, value in options.items())
    return None


def ended_as(result: TuningResult, limits: Mapping[str, float | None]) -> bool:
    """Whether these limits, and no sooner one, would end a search where this one ended."""
    reached: dict[str, float] = {
        "budget": result["fits"],
        "generations": len(result["history"]),
        "stagnation": _steps_without_gain(result["history"]),
    }
    if any((limits[name] or math.inf) < count for name, count in reached.items()):
        return False
    if result["stopped"] in reached:
        return limits[result["stopped"]] == reached[result["stopped"]]
    return result["stopped"] in ("finished", "time")


def suggests(result: TuningResult, time: float | None, vote: int, ensemble: int) -> bool:
    """For a folder without a config: whether its result looks like one of these options."""
    seconds = result.get("total_seconds", result["seconds"])
    if result["stopped"] == "time" and (time is None or abs(seconds - time) > time / 10):
        return False
    if result["stopped"] != "time" and time is not None and time < result["seconds"]:
        return False
    weights = [member["weight"] for member in result.get("ensemble", [])]
    if not weights:
        return ensemble == 1 and result["voters"] == vote
    picks = math.lcm(*(Fraction(weight).limit_denominator(1000).denominator for weight in weights))
    return ensemble > 1 and picks in (1, ensemble)


def delivered_team(folder: Path) -> Team:
    """The candidates of the folder's model."""
    record = read_json(folder / "model.json", "model")
    members = [Candidate.from_json(one) for one in record["members"]]
    return Team(members, record.get("weights"), record.get("rule"))


def _steps_without_gain(history: Sequence[Step]) -> int:
    leaders = [(step["best"], step["best_features"]) for step in history]
    return leaders.count(leaders[-1]) - 1 if leaders else 0
