"""An option is declared once: its flag, config key and Python argument follow."""

import inspect
import json
from dataclasses import dataclass, make_dataclass, replace
from pathlib import Path
from typing import Optional

import click
import pytest

from gaopt import GaoptError, GeneticSearchCV, GreedySearchCV, compare, evolve
from gaopt.cli import gaopt as program
from gaopt.extend import Options, option, register
from gaopt.options import declarations
from gaopt.search.methods import GA
from gaopt.search.options import FitOptions, Limits
from gaopt.studies.comparison.design import Design
from gaopt.studies.options import SHARED_GROUPS, HoldOut, RunOptions
from gaopt.tasks.catalog import CLASSIFY
from gaopt.tasks.options import SpaceOptions
from tests.interfaces.samples import ALL_METHODS, ALL_TASKS, sample, write_sentences
from tests.interfaces.toy_strategy import CLIMB, ClimbingOptions
from tests.interfaces.toy_task import TAGGING, SentenceFile

RUN_GROUPS = [*SHARED_GROUPS, *(owner.options for owner in [*ALL_TASKS, *ALL_METHODS])]
COMMANDS = {
    **dict.fromkeys([*RUN_GROUPS, HoldOut, *(task.source for task in ALL_TASKS)], "evolve"),
    **{m.options: "baseline" for m in ALL_METHODS if m.options is not GA.options},
    Design: "compare",
}
# `space` and `fixed` are tables in a config file, which tests/cli/test_config.py covers.
DECLARED = [
    pytest.param(group, name, id=name)
    for group in COMMANDS
    for name in declarations(group)
    if name not in ("space", "fixed")
]
TOY = "--task toy-tag --data corpus.txt --folds 2 --budget 2 --jobs 1"
CLIMBING = f"baseline --method climb {TOY}"


@pytest.fixture(autouse=True)
def _corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sentences(tmp_path / "corpus.txt", sample("toy-tag"))


def parsed(command, *arguments):
    needed = ["--method", "grid"] * (command == "baseline")
    root = click.Context(program, **program.context_settings)
    return program.commands[command].make_context(command, [*needed, *arguments], root).params


def other_value(kind, declared):
    if declared.choices:
        return list(declared.choices)[-1]
    if kind in (int, float):
        return min((declared.default or max(declared.low, 0)) + 1, declared.high)
    return not declared.default if kind is bool else "3"


def with_option(name, kind, default, base=Options):
    return make_dataclass("More", [(name, kind, option(default, "?"))], bases=(base,), frozen=True)


@pytest.mark.parametrize(("group", "name"), DECLARED)
def test_an_option_is_a_flag_and_a_config_key(group, name):
    command, key = COMMANDS[group], name.replace("_", "-")
    value = other_value(*declarations(group)[name])
    flag = {"True": [f"--{key}"], "False": [f"--no-{key}"]}.get(str(value), [f"--{key}={value}"])
    Path("one.toml").write_text(f"{key} = {json.dumps(value)}")
    by_flag = parsed(command, *flag)[name]
    assert by_flag == parsed(command, "--config", "one.toml")[name] != parsed(command)[name]
    assert by_flag in (value, (value,), Path(str(value)), (Path(str(value)),))


@pytest.mark.parametrize(("group", "name"), DECLARED)
def test_the_command_line_has_the_declared_default(group, name):
    given = parsed(COMMANDS[group])[name]
    expected = -1 if name == "jobs" else getattr(group(), name)  # Python follows joblib.
    taken = getattr(group(**{name: given}), name)
    assert str(taken) == str(expected) or (taken, expected) == (False, None)


@pytest.mark.parametrize(("group", "name"), [p for p in DECLARED if p.values[0] in RUN_GROUPS])
def test_a_runs_option_is_a_python_argument(group, name):
    given = {name: other_value(*declarations(group)[name])}
    if name == "max_cost":
        given["costs"] = "costs.csv"
    assert RunOptions.from_python(given)[group] == group(**given) != group()
    assert RunOptions.from_python({})[group] == group()


@pytest.mark.parametrize(("function", "group"), [(evolve, HoldOut), (compare, Design)])
def test_arguments_that_are_spelt_out_have_the_declared_default(function, group):
    parameters = inspect.signature(function).parameters
    for name, (_, declared) in declarations(group).items():
        assert parameters[name].default == declared.default


@pytest.mark.parametrize(
    ("estimator", "more", "absent"),
    [(GeneticSearchCV, [GA.options], []), (GreedySearchCV, [], ["generations", "stagnation"])],
)
def test_the_estimators_list_the_options(estimator, more, absent):
    groups = [SpaceOptions, Limits, FitOptions, CLASSIFY.options, *more]
    defaults = {name: held[1].default for g in groups for name, held in declarations(g).items()}
    for name in defaults.keys() - {"jobs", "fixed", *absent}:
        assert inspect.signature(estimator).parameters[name].default == defaults[name]
        assert estimator("tree", **{name: "mine"}).get_params()[name] == "mine"
    with pytest.raises(TypeError, match="strides"):
        estimator("tree", strides=2)


def test_an_unknown_option_is_refused(gaopt):
    Path("typo.toml").write_text("stride = 2")
    assert gaopt(f"{CLIMBING} --stride 2").refused("--strides")
    assert gaopt(f"{CLIMBING} --config typo.toml").refused("Did you mean 'strides'")
    for function in (evolve, compare):
        with pytest.raises(GaoptError, match="Did you mean 'strides'"):
            function(sample("classify"), stride=2)


@pytest.mark.parametrize(
    ("line", "word"),
    [
        (f"evolve {TOY} --vote 3", "vote"),
        (f"evolve {TOY} --target 2", "--target"),
        (f"evolve {TOY} --no-header", "--no-header"),
        (f"evolve {TOY} --learner tree", "toy-tag"),
        ("evolve --data rows.txt --ending 3", "ending"),
        ("evaluate --data rows.txt --ending 3", "ending"),
        ("learning-curve --data rows.txt --ending 3", "ending"),
        ("evolve --data rows.txt --separator _", "--separator"),
        (f"baseline --method grid {TOY} --strides 3", "strides"),
        (f"compare --methods default,ga {TOY} --strides 3", "strides"),
        (f"{CLIMBING} --strides 0", "at least 1"),
    ],
)
def test_an_option_that_cannot_take_effect_is_refused(gaopt, table, line, word):
    assert gaopt(line).refused(word)


def test_python_refuses_the_option_of_another_method():
    with pytest.raises(GaoptError, match="population is for another"):
        evolve(sample("classify"), method="climb", population=5)


@pytest.mark.parametrize(
    "name", ["budget", "population", "target", "holdout", "seeds", "ending", "separator"]
)
def test_a_name_that_is_taken_is_refused(name):
    with pytest.raises(GaoptError, match=f"the option {name} exists"):
        register(replace(CLIMB, options=with_option(name, int, 1)))


def test_no_flag_or_argument_can_be_taken_for_an_option():
    commands = [c for c in program.commands.values() if hasattr(c, "list_flags")]
    names = {flag.name for command in commands for flag in command.list_flags()}
    names |= {name for each in (evolve, compare) for name in inspect.signature(each).parameters}
    for name in (names - {"options", "strides"}) | {"random_state", "n_jobs"}:
        with pytest.raises(GaoptError, match=f"the option {name} exists"):
            register(replace(CLIMB, options=with_option(name, int, 1)))


def test_a_task_and_its_source_cannot_share_a_name():
    with pytest.raises(GaoptError, match="the option separator exists"):
        register(replace(TAGGING, options=with_option("separator", int, 1)))


def test_our_own_entries_cannot_be_replaced():
    with pytest.raises(GaoptError, match="gaopt has a method 'grid'"):
        register(replace(CLIMB, name="grid"))


def test_two_methods_may_share_a_group(gaopt):
    register(replace(CLIMB, name="ascent"))
    result = gaopt(f"baseline --method ascent {TOY} --strides 1 --json").json
    assert len(result["history"]) == 2


def test_a_group_that_is_no_dataclass_is_refused():
    class Forgetful(Options):
        pace: int = option(1, "?")

    with pytest.raises(GaoptError, match="dataclass"):
        register(replace(CLIMB, options=Forgetful))


def test_a_switch_that_was_turned_off_stays_off_in_the_runs_config(gaopt):
    register(replace(CLIMB, options=with_option("warm", bool, True, ClimbingOptions)))
    assert gaopt(f"{CLIMBING} --no-warm --out run").code == 0
    assert gaopt("baseline --config run/config.toml --jobs 1 --out run").code == 0


def test_a_runs_config_has_no_options_of_other_tasks_or_methods(gaopt, table):
    gaopt("baseline --method default --data rows.txt --folds 2 --jobs 1 --out run")
    keys = {line.split(" = ")[0] for line in Path("run/config.toml").read_text().splitlines()}
    assert not keys & {"ending", "separator", "strides"}


def test_a_config_may_hold_the_option_of_another_command(gaopt):
    Path("shared.toml").write_text("strides = 2")
    assert gaopt(f"evolve {TOY} --config shared.toml").code == 0


def test_a_list_option_of_one_source_does_not_stop_other_tasks(gaopt, table):
    source = with_option("drop", tuple[str, ...], (), SentenceFile)
    register(replace(TAGGING, source=source))
    assert gaopt("evaluate --data rows.txt --folds 2").code == 0


def test_optional_is_as_good_as_a_union():
    @dataclass(frozen=True)
    class Deep(Options):
        depth: Optional[int] = option(None, "?")  # noqa: UP045

    register(replace(CLIMB, options=Deep))
    assert parsed("baseline", "--depth", "3")["depth"] == 3


def test_a_list_of_numbers_is_the_same_from_the_command_line():
    group = with_option("widths", tuple[int, ...], (1, 2))
    register(replace(CLIMB, options=group))
    assert group(parsed("baseline")["widths"]) == group()


def test_a_switch_takes_only_true_or_false():
    with pytest.raises(GaoptError, match="race"):
        RunOptions(race="no")
