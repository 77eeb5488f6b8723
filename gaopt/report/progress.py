"""Progress on standard error: a live bar on a terminal, plain lines anywhere else."""

import sys
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Column

from gaopt.report.text import printable, show_score
from gaopt.search import Observer, Search
from gaopt.settings import Limits


class Meter:
    """A share of work done, and a line of text about it."""

    def __init__(self) -> None:
        self._is_live = sys.stderr.isatty()
        self._bar = Progress(
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True)),
            BarColumn(bar_width=12),
            TimeElapsedColumn(),
            TimeRemainingColumn(),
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

    def show(self, text: str, share: float | None) -> None:
        if self._is_live:
            total = None if share is None else 1
            self._bar.update(self._task, description=printable(text), total=total, completed=share)

    def log(self, text: str) -> None:
        if not self._is_live:
            print(printable(text), file=sys.stderr, flush=True)


class SearchProgress(Observer):
    def __init__(self, meter: Meter, limits: Limits, step_name: str, scoring: str) -> None:
        self._meter, self._limits = meter, limits
        self._step_name, self._scoring = step_name, scoring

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
