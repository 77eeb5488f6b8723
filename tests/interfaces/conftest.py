import pytest

from gaopt.cli import gaopt as program
from gaopt.extend import register
from gaopt.registry import _by_kind
from tests.interfaces.samples import TOYS


@pytest.fixture(autouse=True)
def _toys(monkeypatch):
    """Register the toys; afterwards forget them, their flags, and whatever the test added."""
    for registry in _by_kind.values():
        monkeypatch.setattr(registry, "_entries", dict(registry))
    for command in program.commands.values():
        monkeypatch.setattr(command, "params", command.params)
    register(*TOYS)
