"""`--timbl`: a setting in TiMBL's words, as fixed genes and features to leave out."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from gaopt.columns.frames import column_values
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.layout import Layout
from gaopt.errors import GaoptError
from gaopt.space.genes import split_feature_gene
from gaopt.tasks.lineup import Lineup
from learners.memory.timbl_reading import IGNORED, TimblSetting, read_timbl_options
from learners.table import encode_columns

# Our formats that each of TiMBL's stands for.
_FORMATS = {
    "c4.5": ("c4.5", "csv"),
    "tabbed": ("tabbed", "tsv"),
    **{name: (name,) for name in ("columns", "arff", "compact", "sparse", "binary")},
}


def timbl_setting(
    text: object,
    data: Dataset,
    lineup: Lineup,
    fixed: Mapping[str, Any],
    searched: Collection[str],
) -> tuple[dict[str, object], set[int]]:
    """The genes that are then fixed, and the ignored features.

    `fixed` and `searched` are the genes that the user has asked for in other ways.
    """
    estimators = [entrant.estimator for entrant in lineup.entrants.values()]
    if len(estimators) > 1 or not hasattr(estimators[0], "timbl_options"):
        raise GaoptError(f"--timbl is for the learner timbl alone, not for {lineup.name}.")
    if not isinstance(text, str):
        raise GaoptError(f"timbl must be one text, such as '-mM -k 3'; got {text!r}.")
    layout = Layout.of(data)
    try:
        setting = read_timbl_options(text, layout.columns - 1)
    except ValueError as error:
        raise GaoptError(f"--timbl: {error}") from error
    _check_file(setting.of_file, layout)
    asked = {*fixed, *searched}
    for name in sorted(asked):
        if name in setting.params:
            clashes = name in searched or fixed[name] != setting.params[name]
        else:
            is_metric = split_feature_gene(name)[0] in ("metric", "feature_metrics")
            clashes = is_metric and setting.metrics is not None
        if clashes:
            raise GaoptError(f"--timbl settles {name}, and so does --set, --genes or the space.")
    genes = setting.params | dict(fixed)
    usual = genes.get("metric", "overlap")
    metrics = _metrics(setting, layout) or [usual] * len(data.numeric)
    ignored = {feature for feature, metric in enumerate(metrics) if metric == IGNORED}
    # To TiMBL a date is one more symbol, and so is a number unless it is told otherwise.
    if data.dates and "dates" not in asked:
        genes["dates"] = "symbols"
    derived = {*data.text, *(() if genes.get("dates") == "symbols" else data.dates)} - ignored
    for feature, metric in enumerate(metrics):
        name, column = f"metric[{feature + 1}]", data.feature_names[feature]
        is_usual = metric in (IGNORED, "numeric" if data.numeric[feature] else usual)
        if is_usual or asked & {name, "feature_metrics"}:
            continue
        if derived:
            raise GaoptError(
                f"--timbl: {column!r} cannot get the metric {metric} beside the dates or free text "
                f"in {data.feature_names[min(derived)]!r}. Ignore those with I, or mark numbers N."
            )
        genes[name] = metric
        if metric == "numeric" and _has_words(data, feature):
            caution = f"--timbl: {column!r} is not all numbers, so it is compared by {usual}."
            warnings.warn(caution, stacklevel=1)
    return genes, ignored


def _has_words(data: Dataset, feature: int) -> bool:
    _, (column,) = encode_columns(column_values(data.X, feature)[:, np.newaxis])
    return bool(np.isnan(column.numbers[column.is_symbol]).any())


def _metrics(setting: TimblSetting, layout: Layout) -> list[str]:
    """For each feature, if there is an -m."""
    if setting.metrics is None:
        return []
    places = layout.places_without_target
    for column in sorted(setting.named - set(places)):
        if setting.metrics[column] != IGNORED:
            raise GaoptError(
                f"--timbl: -m gives a metric to {column + 1}, a column that is left out."
            )
    metrics = [setting.metrics[place] for place in places]
    if set(metrics) == {IGNORED}:
        raise GaoptError("--timbl: -m ignores every feature.")
    return metrics


def _check_file(given: Mapping[str, str], layout: Layout) -> None:
    """The file has been read by now, so these options can only agree with how that was done."""
    for flag, value in given.items():
        if flag == "-F":
            ours, agrees = "--format", layout.format in _FORMATS.get(value.lower(), ())
        elif flag == "-T":
            ours, agrees = "--target", value == str(layout.target + 1)
        else:
            ours, agrees = "--width", value == str(layout.width or layout.columns - 1)
        if not agrees:
            raise GaoptError(f"--timbl: the data was not read as {flag} {value} says. See {ours}.")
