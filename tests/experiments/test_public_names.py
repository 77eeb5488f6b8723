import ast

import gaopt
import gaopt.extend
import learners
from tests.paths import ROOT

EXPERIMENTS = ROOT / "experiments"
PUBLIC = {
    name
    for module in (gaopt, gaopt.extend, learners)
    for name in (module.__name__, *(f"{module.__name__}.{each}" for each in module.__all__))
}


def dotted_names(tree):
    """What a module imports, and the attributes that it reads from a module imported whole."""
    modules = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                modules[alias.asname or alias.name] = alias.name
                yield alias.name
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (owner := modules.get(ast.unparse(node.value))):
            yield f"{owner}.{node.attr}"


def test_experiments_use_only_public_names():
    used = [
        (path.relative_to(EXPERIMENTS).as_posix(), name)
        for path in sorted(EXPERIMENTS.rglob("*.py"))
        for name in dotted_names(ast.parse(path.read_text("utf-8")))
        if name.split(".")[0] in ("gaopt", "learners")
    ]
    assert used
    assert [(path, name) for path, name in used if name not in PUBLIC] == []
