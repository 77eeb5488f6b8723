"""No flag's value is dropped in silence."""

import click
import pytest

from gaopt.cli import gaopt as program
from gaopt.cli import main


def commands(group, path=()):
    for name, command in group.commands.items():
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


COMMANDS = dict(commands(program))


@pytest.fixture
def refusal(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(list(words))
        assert stop.value.code == 2
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_every_flag_that_takes_one_value_refuses_two(refusal, path):
    for flag in COMMANDS[path].params:
        if not isinstance(flag, click.Option) or flag.multiple:
            continue
        name = flag.opts[0]
        if not flag.is_flag:
            assert f"{name} is given 2 times" in refusal(*path, name, "1", f"{name}=2")
        elif flag.secondary_opts:
            assert "not both" in refusal(*path, name, flag.secondary_opts[0])


def test_a_parameter_cannot_be_set_twice(refusal):
    assert "k is set twice" in refusal("evaluate", "--set", "k=1", "--set", "k=3")
