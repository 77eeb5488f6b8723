"""The learner's parameters: their allowed values, their checks and their TiMBL spelling."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from learners.table import Indices
from learners.validation import check_choice, check_count, check_flag, check_non_negative, invalid

# Each name maps to its TiMBL spelling. Kernels know a name by its position.
ALGORITHMS = {"ib1": "0", "igtree": "1", "tribl": "2", "tribl2": "4"}
METRICS = {"overlap": "O", "mvdm": "M", "jeffrey": "J", "jensen_shannon": "S"}
FEATURE_METRICS = {**METRICS, "numeric": "N"}
WEIGHTINGS = {
    "gain_ratio": "gr",
    "none": "nw",
    "info_gain": "ig",
    "chi_squared": "x2",
    "shared_variance": "sv",
}
VOTINGS = {
    "majority": "Z",
    "inverse_distance": "ID",
    "inverse_linear": "IL",
    "exponential_decay": "ED",
}
IB1, IGTREE, TRIBL, TRIBL2 = range(4)
OVERLAP, MVDM, JEFFREY, JENSEN_SHANNON, NUMERIC = range(5)
GAIN_RATIO, NO_WEIGHTING, INFO_GAIN, CHI_SQUARED, SHARED_VARIANCE = range(5)
MAJORITY, INVERSE_DISTANCE, INVERSE_LINEAR, EXPONENTIAL_DECAY = range(4)

Variants = Sequence[tuple[int, str]]


class MemorySettings(NamedTuple):
    """The checked parameters that hold for all features and all variants, with names as codes."""

    algorithm: int
    metric: int
    weighting: int
    tribl_depth: int
    min_value_count: int
    n_bins: int
    prefer_exact_match: bool
    decay_rate: float
    decay_power: float


_settings_of = itemgetter(*MemorySettings._fields)


def check_settings(params: Mapping[str, Any]) -> MemorySettings:
    """Check a classifier's parameters. Repeated checks of equal values are nearly free."""
    values = _settings_of(params)
    try:
        return _check_settings(*values)
    except TypeError:  # An unhashable value: the uncached check says which.
        return _check_settings.__wrapped__(*values)


@lru_cache(maxsize=1024, typed=True)
def _check_settings(*values: Any) -> MemorySettings:
    given = MemorySettings(*values)
    return MemorySettings(
        check_choice("algorithm", given.algorithm, ALGORITHMS),
        check_choice("metric", given.metric, METRICS),
        check_choice("weighting", given.weighting, WEIGHTINGS),
        check_count("tribl_depth", given.tribl_depth, minimum=1),
        check_count("min_value_count", given.min_value_count, minimum=1),
        check_count("n_bins", given.n_bins, minimum=2),
        check_flag("prefer_exact_match", given.prefer_exact_match),
        # TiMBL keeps six significant digits of these two.
        float(f"{check_non_negative('decay_rate', given.decay_rate):.6g}"),
        float(f"{check_non_negative('decay_power', given.decay_power):.6g}"),
    )


def check_variants(variants: Variants) -> Indices:
    """Return an array with k and the voting's code on each row. Do not modify it."""
    try:
        return _check_variants(variants)
    except TypeError:
        return _check_variants.__wrapped__(variants)


@lru_cache(maxsize=256)
def _check_variants(variants: Variants) -> Indices:
    if not variants:
        raise invalid("variants", "at least one (k, voting) pair", variants)
    pairs = [
        (check_count("k", k, minimum=1), check_choice("voting", name, VOTINGS))
        for k, name in variants
    ]
    return np.array(pairs, dtype=np.int64)


def check_feature_metrics(
    names: Collection[str | None] | None, n_features: int
) -> list[int | None]:
    """Return each feature's metric code, or None where the choice is left to the learner."""
    if names is None:
        return [None] * n_features
    _check_length("feature_metrics", names, n_features)
    return [
        None if name is None else check_choice("Each of feature_metrics", name, FEATURE_METRICS)
        for name in names
    ]


def check_feature_weights(weights: Collection[float] | None, n_features: int) -> list[float]:
    """Return each feature's weight multiplier."""
    if weights is None:
        return [1.0] * n_features
    _check_length("feature_weights", weights, n_features)
    return [check_non_negative("Each of feature_weights", weight) for weight in weights]


def format_timbl_options(
    settings: MemorySettings, k: int, voting: str, metrics: Sequence[int | None]
) -> str:
    """Spell a setting as TiMBL options. `metrics` has None for each column to ignore."""
    is_igtree = settings.algorithm == IGTREE
    letters = list(FEATURE_METRICS.values())
    if is_igtree:  # TiMBL refuses IGTree with other metrics; only numeric ones have an effect.
        metrics = [metric if metric in (None, NUMERIC) else OVERLAP for metric in metrics]
    global_letter = letters[OVERLAP if is_igtree else settings.metric]
    by_column = ["I" if metric is None else letters[metric] for metric in metrics]
    exceptions = [
        f":{letter}{_ranges([i for i, own in enumerate(by_column, 1) if own == letter])}"
        for letter in [*letters, "I"]
        if letter != global_letter and letter in by_column
    ]
    options = []
    if settings.algorithm != IB1:
        options.append(f"-a {list(ALGORITHMS.values())[settings.algorithm]}")
    if settings.algorithm == TRIBL:
        options.append(f"-q {settings.tribl_depth}")
    options.append(f"-m{global_letter}{''.join(exceptions)}")
    options.append(f"-w {list(WEIGHTINGS.values())[settings.weighting]}")
    if not is_igtree:
        options.append(f"-k {k} -d {_spell_voting(settings, voting)}")
        if settings.min_value_count != 1:
            options.append(f"-L {settings.min_value_count}")
        if settings.prefer_exact_match:
            options.append("+x")
    if settings.n_bins != 20:
        options.append(f"-B {settings.n_bins}")
    return " ".join(options)


def _spell_voting(settings: MemorySettings, voting: str) -> str:
    if voting != "exponential_decay":
        return VOTINGS[voting]
    decay = [settings.decay_rate] + [settings.decay_power] * (settings.decay_power != 1)
    return ":".join(["ED", *(np.format_float_positional(x, trim="-") for x in decay)])


def _ranges(numbers: list[int]) -> str:
    """Spell ascending numbers such as 1, 2, 3, 8, 9 as "1-3,8,9"."""
    parts = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return ",".join(parts)


def _check_length(name: str, entries: Collection[object], n_features: int) -> None:
    is_sequence = hasattr(entries, "__len__") and not isinstance(entries, str | Mapping)
    if not is_sequence or len(entries) != n_features:
        allowed = f"None or a sequence with one entry for each of the {n_features} features"
        raise invalid(name, allowed, entries)


Settings = MemorySettings  # Its name in the classifiers that users pickled under release 1.0.
