"""Flags made from declared options, and those that several commands share."""

import json
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from gaopt.cli import config, console, trust
from gaopt.options import Declaration, Options, declarations
from gaopt.space.candidate import check_storable

Group = TypeVar("Group", bound=Options)
Flags = list[click.Parameter]
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
INPUT_DATA = click.Path(exists=True, path_type=Path)  # Parquet may come as a folder.
RUN = click.Path(exists=True, file_okay=False, path_type=Path)

_JSON: dict[str, Any] = {"is_flag": True, "help": "Print one JSON object."}
AS_JSON, as_json = (
    click.Option(["--json", "as_json"], **_JSON),
    click.option("--json", "as_json", **_JSON),
)
PLACE = [
    click.Option(["--scheduler"], metavar="ADDRESS", help="Run the fits on this Dask cluster."),
    click.Option(
        ["--out"],
        type=click.Path(file_okay=False, path_type=Path),
        help="The run folder.  [default: under runs/, named after the settings]",
    ),
]


class _Command(click.Command):
    list_flags: Callable[[], Flags]

    def make_parser(self, ctx: click.Context) -> Any:
        self.params = self.list_flags()  # Tasks and methods may have been registered since.
        return super().make_parser(ctx)


def command(list_flags: Callable[[], Flags], **settings: Any) -> Callable[[Any], click.Command]:
    """A command that runs learners. It calls `console.begin_answer` before it prints."""

    def make(function: Callable[..., Any]) -> click.Command:
        run = console.diverted()(config.overruled_by_command_line(function))
        made = click.command(cls=_Command, params=list_flags(), **settings)(run)
        made.list_flags = list_flags
        return made

    return make


def flags_of(
    groups: Iterable[type[Options]],
    without: Collection[str] = (),
    only: Collection[str] | None = None,
) -> Flags:
    """A flag for each option of these groups."""
    declared: dict[str, Any] = {}
    for group in groups:  # Where tasks share an option, the first describes it.
        declared |= {
            name: held for name, held in declarations(group).items() if name not in declared
        }
    wanted = (name for name in declared if name not in without and (only is None or name in only))
    flags: Flags = [_flag(name, *declared[name]) for name in wanted]
    return [*flags, trust.FLAG] if config.FLAG in flags else flags


def take(group: type[Group], given: dict[str, Any]) -> Group:
    """Build `group` from its flags' values, and remove those from `given`."""
    return group(**{name: given.pop(name) for name in declarations(group) if name in given})


def _flag(name: str, kind: Any, declared: Declaration) -> click.Option:
    flag, default = "--" + name.replace("_", "-"), declared.default
    shown: dict[str, Any] = {"help": declared.description, "metavar": declared.metavar}
    if name == "space":  # Only a file can hold one.
        return config.FLAG
    if name == "fixed":
        return click.Option(["--set", name], multiple=True, callback=_assignments, **shown)
    if kind is bool:
        flags = f"{flag}/--no-{flag[2:]}" if default else flag
        return click.Option([flags], is_flag=True, default=default, **shown)
    if name == "jobs":  # Python follows joblib instead, where None is one job.
        return click.Option([flag], default=-1, **shown)
    default = ",".join(map(str, default)) or None if isinstance(default, tuple) else default
    kind = {int: int, float: float, Path: click.Path(path_type=Path)}.get(kind, str)
    if declared.words:
        kind = _NumberOrWord(kind, declared.words)
    if declared.choices and not isinstance(declared.default, tuple):
        kind = click.Choice(list(declared.choices), case_sensitive=False)
    shown |= {"multiple": True} if declared.repeats else {"default": default, "show_default": True}
    return click.Option([flag], type=kind, **shown)


class _NumberOrWord(click.ParamType):
    name = "number"

    def __init__(self, kind: type, words: Collection[str]) -> None:
        self._number, self._words = click.types.convert_type(kind), words

    def convert(
        self, value: object, param: click.Parameter | None, ctx: click.Context | None
    ) -> object:
        if (word := str(value).lower()) in self._words:
            return word
        try:
            return self._number.convert(value, param, ctx)
        except click.BadParameter as error:
            self.fail(f"{error.message[:-1]}, nor {' or '.join(self._words)}.", param, ctx)


def parse_value(text: str) -> object:
    """`3` is a number, `true` a truth value and `None` nothing; `none` and `mvdm` are words."""
    if text in ("None", "True", "False"):
        return {"None": None, "True": True, "False": False}[text]
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def _assignments(
    context: click.Context, _option: click.Parameter, items: tuple[str, ...]
) -> dict[str, object]:
    for item in items:
        if "=" not in item:
            raise click.BadParameter(f"{item!r} is not of the form NAME=VALUE.")
    assigned: dict[str, object] = {}
    for name, text in (item.split("=", 1) for item in items):
        if name.strip() in assigned:
            raise click.BadParameter(f"{name.strip()} is set twice. Give it one value.")
        assigned[name.strip()] = parse_value(text)
    check_storable(assigned)
    return context.meta.get("set", {}) | assigned
