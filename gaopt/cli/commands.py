"""The list of commands. Each is imported only when it is asked for."""

from collections import UserDict
from typing import Any

import click

from gaopt.cli.process import collector_paused
from gaopt.cli.repeats import Group
from gaopt.registry import resolve

# By name: its module and its summary.
COMMANDS = {
    "baseline": ("searches", "Search without the GA: grid, greedy or random."),
    "compare": ("compare", "Compare methods and learners on unseen rows."),
    "datasets": ("datasets", "List, export and build data sets."),
    "evaluate": ("evaluate", "Score one choice of features and parameters."),
    "evolve": ("searches", "Search features and parameters with the GA."),
    "export": ("export", "Write a run's model for use without gaopt."),
    "learning-curve": ("learning_curve", "Show how much tuning matters as the data grows."),
    "plot": ("runs", "Draw the figures of runs."),
    "predict": ("runs", "Label new rows with a run's model."),
    "refit": ("refit", "Train a run's model on new rows, without a search."),
    "report": ("runs", "Write a run's report.html."),
    "significance": ("significance", "Test the difference between two systems' outputs."),
}


class _Commands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> click.Command:
        module, _ = self.data[name]
        with collector_paused():
            return resolve(f"gaopt.cli.{module}:{name.replace('-', '_')}")


class Program(Group):
    def __init__(self, **settings: Any) -> None:
        super().__init__(commands=_Commands(COMMANDS), **settings)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])
