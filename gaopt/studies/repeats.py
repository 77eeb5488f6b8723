"""Telling whether a folder already holds the result that a command asks for.

A journal's identity says which search it is. One search has many results all the same: other
limits, another vote or other test units each give their own.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from gaopt.datasets.units import Data
from gaopt.options import declarations
from gaopt.runs import migrations
from gaopt.runs.folder import earlier_result
from gaopt.runs.identity import digest_of_repr
from gaopt.runs.journal import Journal
from gaopt.runs.records import TuningResult
from gaopt.search.endings import Ending
from gaopt.search.methods import Method
from gaopt.search.options import Limits
from gaopt.studies.options import RunOptions

# The identity covers these in a form that does not depend on how they were written.
_IN_THE_IDENTITY = (
    "task learner scoring space fixed timbl force link start templates "
    "selection crossover survival costs"
)
Stored = TypeVar("Stored")


class Concluded(NamedTuple, Generic[Stored]):
    """A study's result, and where it lies."""

    result: Stored
    folder: Path
    notes: Sequence[str] = ()  # For the user, on where this result or an earlier one has gone.


def asked(options: RunOptions, datasets: Sequence[Data], *more: object) -> str:
    """A digest of all that can make two results of one folder differ."""
    return _digest(options, datasets, more)


def asked_besides_limits(options: RunOptions, datasets: Sequence[Data], *more: object) -> str:
    """The same for a run and for its extension."""
    return _digest(options, datasets, more, without=declarations(Limits))


def _digest(
    options: RunOptions, datasets: Sequence[Data], more: object, without: Iterable[str] = ()
) -> str:
    left_out = {"jobs", *_IN_THE_IDENTITY.split(), *without}
    given = sorted(item for item in options.changed().items() if item[0] not in left_out)
    parts = [part for data in datasets for part in (data, data.test, data.dev) if part]
    return digest_of_repr([given, [_describe(part) for part in parts], more])


def finished_search(
    journal: Journal, options: RunOptions, method: Method, wanted: str
) -> TuningResult | None:
    """The folder's result, if a search with these options, `asked` as `wanted`, would end in it."""
    result: TuningResult | None = earlier_result(journal.folder)
    if result is None or result["stopped"] in (Ending.INTERRUPTED, Ending.CALLBACK):
        return None
    n_fits, n_steps = len(journal.fits), len(journal.steps)
    if "asked" not in result:  # A shorter run may have taken over the journal since.
        n_fits, n_steps = n_fits + len(journal.outdated), n_steps + len(journal.inherited_steps)
    if n_fits < result["fits"] or n_steps < len(result["history"]):
        return None
    if "asked" in result:
        return result if result["asked"] == wanted else None
    limits, values = options.limits(method), options.values
    agrees = config_agrees(journal, options)
    if agrees is None:
        has_time_enough = journal.timed_out_before(values["fit_timeout"]) is None
        size = values["ensemble"] or 1
        agrees = has_time_enough and migrations.suggests(result, limits.time, values["vote"], size)
    return result if agrees and migrations.ended_as(result, asdict(limits)) else None


def config_agrees(journal: Journal, options: RunOptions) -> bool | None:
    """Whether an earlier release's config has what its result does not show. None without one."""
    names = "time", "vote", "ensemble", "fit_timeout", "train_on_dev"
    preset = options.setup.preset
    wanted = {name: options.values[name] for name in names}
    return migrations.config_agrees(journal.folder, wanted, preset.defaults if preset else {})


def _describe(data: Data) -> object:
    groups = None if data.groups is None else data.groups.tolist()
    names = [getattr(data, name, None) for name in ("name", "feature_names", "layout")]
    return dict(data.digests), groups, names
