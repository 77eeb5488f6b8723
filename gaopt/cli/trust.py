"""What a config file may ask for only with `--trust`. It may be anybody's."""

from pathlib import Path

import click
from click.core import ParameterSource

from gaopt.errors import GaoptError

CONFIG_PATH = "config path"  # A key of the context's `meta`.


def _note(context: click.Context, _option: click.Parameter, is_given: bool) -> None:
    context.meta["trust"] = is_given


FLAG = click.Option(
    ["--trust"],
    is_flag=True,
    expose_value=False,
    callback=_note,
    help="Let the config file import code, use a cluster, and write outside its folder.",
)


def refuse_untrusted(context: click.Context) -> None:
    """Refuse a config's risky values, unless the command line overrules or trusts them."""
    if context.meta.get("trust") or (path := context.meta.get(CONFIG_PATH)) is None:
        return
    for name, value in context.params.items():
        is_filed = context.get_parameter_source(name) is ParameterSource.DEFAULT_MAP
        if is_filed and (risk := _risk(name, value, path.parent)):
            raise GaoptError(
                f"{path}: {name}: it would {risk}. If you trust the file, pass --trust."
            )


def _risk(name: str, value: object, home: Path) -> str | None:
    if name == "learner" and ":" in str(value):
        return f"import {value}, which runs that code"
    if name == "scheduler":
        return f"send your data to {value}, and run what comes back"
    if name == "predictions":
        return f"write to {value}"
    # Within, it is harmless: a folder that holds other files than a run's is refused.
    if name == "out" and not Path(str(value)).resolve().is_relative_to(home.resolve()):
        return f"write to {value}, outside the file's folder"
    return None
