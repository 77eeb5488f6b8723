"""What release 1.0 offered may grow, but never shrink. Never regenerate the stored surface."""

import inspect
import json

import click
import pytest

import gaopt
import learners
from gaopt.cli import gaopt as program
from gaopt.search.methods import DEFAULT_METHODS
from tests.paths import STORED_RUNS

STORED = STORED_RUNS / "1.0"
SURFACE = json.loads((STORED / "surface.json").read_text())


def commands(command=program, path="gaopt"):
    found = {path: command}
    for name, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{path} {name}")
    return found


def describe_command(command):
    flags, arguments = {}, []
    for parameter in command.get_params(click.Context(command, **program.context_settings)):
        if isinstance(parameter, click.Option):
            kind = "flag" if parameter.is_flag else "multiple" if parameter.multiple else "value"
            flags |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], kind)
        else:
            arguments.append(parameter.nargs)
    return {"flags": flags, "arguments": arguments}


def describe_parameters(function):
    """Each as `name kind`, or as `name kind default`."""
    return [
        f"{name} {one.kind.name}" + ("" if one.default is one.empty else f" {one.default!r}")
        for name, one in inspect.signature(function).parameters.items()
    ]


def find(path):
    """`Run` is public only as what `load_run` returns."""
    name, _, method = path.partition(".")
    owner = type(gaopt.load_run(STORED / "ga")) if name == "Run" else getattr(gaopt, name)
    return getattr(owner, method) if method else owner


@pytest.mark.parametrize("path", SURFACE["commands"])
def test_a_command_keeps_its_flags_and_arguments(path):
    now, stored = describe_command(commands()[path]), SURFACE["commands"][path]
    assert {flag: now["flags"].get(flag) for flag in stored["flags"]} == stored["flags"]
    assert now["arguments"] == stored["arguments"]


@pytest.mark.parametrize("package", [gaopt, learners], ids=lambda package: package.__name__)
def test_a_package_keeps_its_names(package):
    for name in SURFACE["names"][package.__name__]:
        assert name in package.__all__
        assert getattr(package, name).__name__ == name


@pytest.mark.parametrize("path", SURFACE["parameters"])
def test_a_callable_takes_the_calls_that_it_took(path):
    now, stored = describe_parameters(find(path)), SURFACE["parameters"][path]
    # None stands for a default that now depends on the task, or on the budget.
    for name, default in {"population": 30, "learner": "timbl", "methods": DEFAULT_METHODS}.items():
        was, is_now = f"{name} KEYWORD_ONLY {default!r}", f"{name} KEYWORD_ONLY None"
        stored = [is_now if one == was else one for one in stored]
    if path.endswith("SearchCV.plot"):  # `kind` takes axes too, as test_print_figures.py checks.
        now.remove("kind POSITIONAL_OR_KEYWORD None")
    assert [one for one in stored if one not in now] == []
    positional = [one for one in stored if " POSITIONAL_" in one]
    assert now[: len(positional)] == positional
    for added in set(now) - set(stored):
        _, kind, *default = added.split()
        assert default or kind.startswith("VAR_"), f"{added} is new, and required"
