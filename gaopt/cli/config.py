"""The TOML file that stands in for options, and that each run folder keeps to repeat itself."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from gaopt.cli import trust
from gaopt.errors import GaoptError, unknown
from gaopt.options import declarations
from gaopt.runs.files import CONFIG, write_file
from gaopt.search.methods import Method
from gaopt.space.candidate import check_storable
from gaopt.space.notation import read_genes
from gaopt.studies.options import RunOptions
from gaopt.tasks.catalog import TASKS
from gaopt.tasks.options import Setup

VERSION = 2
NOT_SAVED = ("out", "jobs", "scheduler", "json")  # None of these changes what a run finds.
_RIVALS = (
    ("dataset", "data"),
    ("header", "no_header"),
    ("dev", "folds"),
    ("test", "holdout"),
    ("test", "outer_folds"),
)


def _key(option: click.Parameter) -> str:
    return option.opts[0].removeprefix("--")


def _read(
    context: click.Context, _option: click.Parameter, path: Path | None
) -> dict[str, Any] | None:
    """Make the file's keys the defaults of this command's options; return its `[space]`."""
    if path is None:
        return None
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise GaoptError(f"{path} is not valid TOML: {error}.") from error
    from gaopt.runs.migrations import current_config  # Too slow an import for --help.

    config = current_config({key.replace("_", "-"): value for key, value in written.items()})
    if config.pop("version", VERSION) not in range(1, VERSION + 1):
        raise GaoptError(f"{path}: version: this gaopt reads up to {VERSION}. Upgrade gaopt.")
    tables = {key: _swap(config.pop(key, {}), "None", None) for key in ("set", "space")}
    context.meta["set"] = tables["set"]
    context.meta[trust.CONFIG_PATH] = path
    context.default_map = {}
    for key, value in (config | tables).items():
        try:
            if key not in tables:
                _set_default(context, key, value, path.parent)
            elif not isinstance(value, dict):
                raise GaoptError(f"it must be a table, written [{key}].")
            else:
                check_storable(value)
        except (GaoptError, click.BadParameter) as error:
            raise GaoptError(f"{path}: {key}: {error}") from error
    if "space" not in written:
        return None
    try:
        read_genes(tables["space"])
    except GaoptError as error:
        raise GaoptError(f"{path}: space.{error}") from error
    return dict(tables["space"])


def _set_default(context: click.Context, key: str, value: object, folder: Path) -> None:
    if key == "trust":
        raise GaoptError("only the command line can give it.")
    option = next((option for option in context.command.params if _key(option) == key), None)
    if option is None or key == "config":
        # One file may serve several commands, so another command's option is no mistake.
        commands = getattr(context.find_root().command, "commands", {}).values()
        flags = (c.list_flags() if hasattr(c, "list_flags") else c.params for c in commands)
        known = {_key(other) for each in flags for other in each} - {"config"}
        if key not in known:
            raise unknown("option", key, sorted(known))
        return
    if isinstance(value, dict):
        raise GaoptError("it must be a value, not a table.")
    # As text, 2.5 is refused for a whole number, where click would round the number down.
    items = [
        ",".join(map(str, item)) if isinstance(item, list) else str(item)
        for item in (value if isinstance(value, list) else [value])
    ]
    if key == "seeds" and isinstance(value, list):
        items.append("")  # [3] is the seed 3, where a bare 3 is a count.
    if isinstance(option.type, click.Path):
        if len(items) > 1 and not option.multiple:
            raise GaoptError(f"{context.command.name} takes one, not {len(items)}.")
        items = [str(folder / item) for item in items]
    default = items if option.multiple else ",".join(items)
    option.type_cast_value(context, default)
    assert context.default_map is not None
    context.default_map[str(option.name)] = default


def _swap(value: object, old: object, new: object) -> Any:
    """TOML has no null, so None is written "None"."""
    if isinstance(value, Mapping):
        return {key: _swap(item, old, new) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_swap(item, old, new) for item in value]
    return new if value == old else value


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return str(value.resolve()) if isinstance(value, Path) else _swap(value, None, "None")


def save(folder: Path, options: RunOptions, methods: Sequence[Method]) -> None:
    """Write the running command's options into `folder`, with the defaults that it took."""
    import tomli_w

    context = click.get_current_context()
    config: dict[str, Any] = {"version": VERSION}
    setup = options[Setup]
    # Other packages' options stay out, or the file would need those packages.
    sources = {name for task in TASKS.values() for name in declarations(task.source)}
    foreign = {*options.unused(methods), *sources - declarations(setup.task_type.source).keys()}
    settled = dict.fromkeys(foreign)
    settled |= {"task": setup.task, "learner": setup.learner, "scoring": setup.scoring}
    for option in context.command.params:
        key, value = _key(option), (context.params | settled).get(str(option.name))
        if key == "config" and value is not None:
            config["space"] = _plain(value)
        elif value is False and not option.secondary_opts:  # A switch that is off by default.
            continue
        elif key not in NOT_SAVED and value not in (None, (), {}):
            config[key] = _plain(value)
    heading = f"# Repeat this with: gaopt {context.command.name} --config {CONFIG}\n"
    write_file(folder / CONFIG, (heading + tomli_w.dumps(config)).encode(errors="replace"))


def overruled_by_command_line(command: Callable[..., Any]) -> Callable[..., Any]:
    """`--data` overrules the file's `dataset`, as it does the file's `data`."""

    @wraps(command)
    def run(**_: Any) -> Any:
        context = click.get_current_context()
        params, source = context.params, context.get_parameter_source
        for pair in _RIVALS:
            for typed, filed in (pair, pair[::-1]):
                if (source(typed), source(filed)) == (
                    ParameterSource.COMMANDLINE,
                    ParameterSource.DEFAULT_MAP,
                ):
                    params[filed] = () if isinstance(params[filed], tuple) else None
        trust.refuse_untrusted(context)
        return command(**params)

    return run


FLAG = click.Option(
    ["--config", "space"],
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_read,
    is_eager=True,
    help="A TOML file with any of these options, and a custom space.",
)
