"""From TiMBL's options, as its users write them, to the learner's parameters."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from learners.memory.settings import ALGORITHMS, FEATURE_METRICS, VOTINGS, WEIGHTINGS
from learners.validation import invalid

IGNORED = "ignored"
_ALGORITHMS = {text: name for name, number in ALGORITHMS.items() for text in (number, name)}
_ALGORITHMS["ig"] = "igtree"
_WEIGHTINGS = {text: name for name, text in WEIGHTINGS.items()}
_WEIGHTINGS |= {str(n): _WEIGHTINGS[text] for n, text in enumerate(["nw", "gr", "ig", "x2", "sv"])}
_WEIGHTINGS |= {"gainratio": "gain_ratio", "infogain": "info_gain"}
_METRICS = {letter: name for name, letter in FEATURE_METRICS.items()}
_VOTINGS = {text: name for name, text in VOTINGS.items()}
# Each option's parameter, and its least value.
_COUNTS = {
    "-k": ("k", 1),
    "-q": ("tribl_depth", 1),
    "-L": ("min_value_count", 1),
    "-B": ("n_bins", 2),
}
_OF_FILES = ("-F", "-l", "-N", "-T")
_WITH_VALUES = ("-a", "-m", "-w", "-d", *_COUNTS, *_OF_FILES)
_NUMBER = r"([0-9]{1,9}(?:\.[0-9]*)?)"  # TiMBL misreads .5 as 5.
_DECAY = re.compile(rf"ED(?::?{_NUMBER}(?::{_NUMBER})?)?", re.IGNORECASE)
_RANGE = re.compile("([0-9]{1,9})(?:-([0-9]{1,9}))?")
_OF_IGTREE = {"metric": "overlap", "k": 1, "voting": "majority"}


@dataclass
class TimblSetting:
    params: dict[str, Any] = field(default_factory=dict)  # Only those that the options settle.
    # With -m, each column's metric or `IGNORED`; and the columns, from 0, that it names.
    metrics: list[str] | None = None
    named: set[int] = field(default_factory=set)
    of_file: dict[str, str] = field(default_factory=dict)  # How the file is laid out, by option.


def read_timbl_options(text: str, n_columns: int) -> TimblSetting:
    """Read options for a file of `n_columns` features. Raise ValueError for any that we lack."""
    setting = TimblSetting()
    params, given = setting.params, dict[str, str]()
    for flag, value in _pairs(text):
        if given.setdefault(flag, value) != value:
            raise ValueError(f"{flag} is given twice.")
        if flag == "-a":
            params["algorithm"] = _look_up(flag, value.lower(), _ALGORITHMS)
        elif flag == "-w":
            params["weighting"] = _look_up(flag, value.lower(), _WEIGHTINGS)
        elif flag == "-d":
            params |= _read_voting(value)
        elif flag == "-m":
            _read_metrics(value.upper(), n_columns, setting)
        elif flag == "-x":
            params["prefer_exact_match"] = value == "+"
        elif flag in _COUNTS:
            name, least = _COUNTS[flag]
            if not re.fullmatch("[0-9]{1,9}", value) or int(value) < least:
                raise invalid(flag, f"an integer of at least {least}", value)
            params[name] = int(value)
        else:
            setting.of_file[flag] = value
    if (params.get("algorithm") == "tribl") != ("tribl_depth" in params):
        raise ValueError("-a 2 (TRIBL) and -q go together.")
    if params.get("algorithm") == "igtree":
        is_plain = set(setting.metrics or ()) <= {"overlap", "numeric", IGNORED}
        if not is_plain or any(params.setdefault(n, v) != v for n, v in _OF_IGTREE.items()):
            raise ValueError("-a 1 (IGTree) takes only -k 1, -d Z and the metrics O, N and I.")
    return setting


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    words = iter(text.split())
    for word in words:
        if word in ("+x", "-x"):
            yield "-x", word[0]
        elif word[:2] not in _WITH_VALUES:
            raise ValueError(f"{word!r} is not among the options {' '.join(_WITH_VALUES)} +x -x.")
        elif value := word[2:] or next(words, ""):
            yield word[:2], value
        else:
            raise ValueError(f"{word} needs a value.")


def _look_up(what: str, text: str, names: Mapping[str, str]) -> str:
    if text not in names:
        raise invalid(what, f"one of {', '.join(names)}", text)
    return names[text]


def _read_voting(text: str) -> dict[str, str | float]:
    if decay := _DECAY.fullmatch(text):
        rate, power = (float(number or 1) for number in decay.groups())
        return {"voting": "exponential_decay", "decay_rate": rate, "decay_power": power}
    if text.upper() not in _VOTINGS:
        raise invalid("-d", "Z, ID, IL, ED:a or ED:a:b, with numbers like 0.5", text)
    return {"voting": _VOTINGS[text.upper()]}


def _read_metrics(text: str, n_columns: int, setting: TimblSetting) -> None:
    letter, *exceptions = text.removesuffix(":").split(":")
    usual = _look_up("The global metric of -m", letter, _METRICS)
    # Under a global N, a column that is not numeric falls back on overlap.
    setting.params["metric"] = "overlap" if usual == "numeric" else usual
    own: dict[int, str] = {}
    for exception in exceptions:
        ranges = exception.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        letter = exception.removesuffix(ranges)
        metric = _look_up("A metric of -m", letter, _METRICS | {"I": IGNORED})
        for item in ranges.split(","):
            span = _RANGE.fullmatch(item)
            first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
            if not 1 <= first <= last <= n_columns:
                raise invalid("A feature of -m", f"a number or range from 1 to {n_columns}", item)
            for column in range(first - 1, last):
                if own.setdefault(column, metric) != metric:
                    raise ValueError(f"-m gives feature {column + 1} two metrics.")
    setting.metrics = [own.get(column, usual) for column in range(n_columns)]
    setting.named = set(own)
