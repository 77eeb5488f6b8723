"""Progress on standard error: a live bar on a terminal, plain lines anywhere else."""

import sys
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from itertools import product
from time import monotonic
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column

from gaopt.datasets.units import Data
from gaopt.report.notebook import NotebookBar, in_notebook
from gaopt.runs.records import FoldWinner
from gaopt.search.loop import Observer, Search
from gaopt.search.methods import Method
from gaopt.search.options import Limits
from gaopt.stats.display import show_score
from gaopt.studies.comparison.design import Split
from gaopt.studies.comparison.nested import ComparisonStudy, System, Watcher
from gaopt.text import printable


class Meter:
    """A share of work done, and a line of text about it. A notebook always shows it."""

    def __init__(self, silent: bool = False) -> None:
        self._is_live = not silent and sys.stderr.isatty()
        self._notebook = NotebookBar() if in_notebook() else None
        self._logs = not (silent or self._is_live or self._notebook)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True)),
            BarColumn(bar_width=12),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting", total=None)

    def __enter__(self) -> Self:
        if self._is_live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_live:
            self._bar.stop()
        if self._notebook:
            self._notebook.close()

    def show(self, text: str, share: float | None) -> None:
        """Replace the current status. `share` is how much is done, if that is known."""
        if self._notebook:
            self._notebook.show(text, share)
        if self._is_live:
            total = None if share is None else 1
            self._bar.update(self._task, description=printable(text), total=total, completed=share)

    def log(self, text: str) -> None:
        """Note a line that a reader may want to keep."""
        if self._logs:
            print(printable(text), file=sys.stderr, flush=True)


class SearchProgress(Observer):
    def __init__(self, meter: Meter, limits: Limits, method: Method, scoring: str) -> None:
        self._meter, self._limits = meter, limits
        self._step_name, self._scoring = method.step_name, scoring

    def on_construction(self) -> None:
        self._meter.show("evolving formulas", None)
        self._meter.log("evolving formulas")

    def on_fit(self, search: Search, is_new: bool) -> None:
        limits, leader = self._limits, search.leader
        used = (
            (len(search.fits), limits.budget),
            (search.seconds, limits.time),
            (len(search.history), limits.generations),
        )
        best = show_score(leader.score if leader and leader.usable else None, self._scoring)
        self._meter.show(
            f"{self._step_name} {len(search.history) + 1}  fits {len(search.fits)}  best {best}",
            max((amount / limit for amount, limit in used if limit), default=None),
        )

    def on_step(self, search: Search) -> None:
        step = search.history[-1]
        self._meter.log(
            f"{self._step_name} {step['step']:>2}  best {show_score(step['best'], self._scoring)}"
            f"  mean {show_score(step['mean'], self._scoring)}  features {step['best_features']:>2}"
            f"  fits {step['fits']:>4}  {search.seconds:.1f} s"
        )


class _EachFit(Observer):
    def __init__(self, call: Callable[[Search, bool], None]) -> None:
        self._call = call

    def on_fit(self, search: Search, is_new: bool) -> None:
        self._call(search, is_new)


class ComparisonProgress(Watcher):
    """Estimates the time left from the pace so far, counting a fit by its number of units."""

    def __init__(self, meter: Meter, comparison: ComparisonStudy) -> None:
        self._meter, self._scoring = meter, comparison.setup.scoring_name
        design, budget = comparison.design, comparison.options[Limits].budget
        self._searches_left: Counter[tuple[str, str]] = Counter()
        self._work_each: dict[tuple[str, str], float] = {}
        for data, system in product(comparison.datasets, comparison.systems):
            key, method = (data.name, system.name), system.method
            self._searches_left[key] = len(design.seeds) * (design.folds_of(data) or 1)
            # A first guess: a grid of ten fits, and five greedy steps.
            fits = (10 if method.tunes else 1) * (
                5 * len(comparison.features_of(data))
            ) ** method.selects
            self._work_each[key] = len(data) * (budget if budget and method.is_open_ended else fits)
        self._total, self._work_done, self._started = self._searches_left.total(), 0, monotonic()
        self._under_way: dict[tuple[str, str, int, int], float] = {}  # Each search's work so far.

    def on_search(self, data: Data, system: System, split: Split) -> Observer:
        return _EachFit(partial(self._on_fit, data, system.name, split.seed, split.fold))

    def _on_fit(
        self, data: Data, system: str, seed: int, fold: int, search: Search, is_new: bool
    ) -> None:
        self._work_done += len(data) * is_new
        done = min(len(search.fits) * len(data), self._work_each[data.name, system])
        self._under_way[data.name, system, seed, fold] = done
        left = self._work_left()
        self._meter.show(
            self._name(data, system, seed, fold) + self._time_left(data, left),
            self._work_done / (self._work_done + left or 1),
        )

    def on_outcome(self, data: Data, winner: FoldWinner) -> None:
        system, seed, fold = winner["system"], winner["seed"], winner["fold"]
        name = self._name(data, system, seed, fold)
        self._under_way.pop((data.name, system, seed, fold), None)
        self._searches_left[data.name, system] -= 1
        self._work_each[data.name, system] = len(data) * winner["fits"]
        self._meter.log(
            f"{name}  search {show_score(winner['search_score'], self._scoring)}"
            f"  fits {winner['fits']}{self._time_left(data, self._work_left())}"
        )

    def _name(self, data: Data, system: str, seed: int, fold: int) -> str:
        number = self._total - self._searches_left.total() + 1
        return f"{number}/{self._total} {data.name} seed {seed} fold {fold} {system}"

    def _work_left(self) -> float:
        whole = sum(count * self._work_each[key] for key, count in self._searches_left.items())
        return max(0, whole - sum(self._under_way.values()))

    def _time_left(self, data: Data, work: float) -> str:
        if self._work_done < 30 * len(data) or not work:  # Start-up would dominate the pace.
            return ""
        seconds = (monotonic() - self._started) * work / self._work_done
        return f"  about {timedelta(seconds=round(seconds))} left"
