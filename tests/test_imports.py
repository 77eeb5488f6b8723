"""Which file may import which. The layers between packages are checked by `make lint`."""

import ast
from configparser import ConfigParser
from graphlib import TopologicalSorter

from tests.paths import ROOT

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("gaopt", "learners")
    for path in (ROOT / package).rglob("*.py")
}


def imported_by(module):
    """Also inside functions, and for types only."""
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else node.module for name in names}
    return found & FILES.keys()


def test_no_files_import_each_other_in_a_circle():
    TopologicalSorter({module: imported_by(module) for module in FILES}).prepare()


def test_general_code_does_not_import_the_table_task():
    general = ("gaopt.search", "gaopt.studies", "gaopt.report", "gaopt.runs", "gaopt.space")
    shared = "entrants learner lineup objective options preset space_builder task"
    modules = [module for module in FILES if module.startswith(general)]
    for module in [*modules, *(f"gaopt.tasks.{name}" for name in shared.split())]:
        assert not [name for name in imported_by(module) if ".tasks.table" in name], module


def test_the_wheel_lists_every_package():
    """An editable install finds an unlisted package, but a wheel lacks it."""
    settings = ConfigParser()
    settings.read(ROOT / "setup.cfg")
    inits = (path for top in ("gaopt", "learners") for path in (ROOT / top).rglob("__init__.py"))
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in inits}
    assert found | {"gaopt.data"} == set(settings["options"]["packages"].split())
