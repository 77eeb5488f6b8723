"""The examples of docs/recipes/extending.md run, in order. What they register is undone."""

import sys
from types import ModuleType

from tests.docs.test_pages import blocks
from tests.paths import ROOT


def test_the_examples_print_what_the_page_says(gaopt, capsys, monkeypatch):
    examples = blocks(ROOT / "docs" / "recipes" / "extending.md", "python")
    monkeypatch.setitem(sys.modules, "examples", script := ModuleType("examples"))
    printed = []
    for example in examples:
        exec(example, vars(script))
        printed.append(capsys.readouterr().out)
    strategy, option, learner, task = printed
    assert 0.5 < float(strategy) <= 1 and 0.5 < float(option) <= 1
    assert "alpha" in learner
    assert "'marks'" in task and task.endswith(" [1]\n")
