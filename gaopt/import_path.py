"""Where imports may come from. The working folder may be anybody's, so not from there unasked."""

# Only modules that Python has loaded by now: with `-m`, the working folder still comes first.
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec

HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))  # Holds gaopt and learners.
_LEARNERS = os.path.join(HOME, "learners")


def leave_working_folder() -> None:
    """Undo what `python -m gaopt` does to the path, unless gaopt itself was found that way."""
    is_starting = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].endswith("gaopt")
    if is_starting and not sys.flags.safe_path and sys.path[0] == os.getcwd() != HOME:
        del sys.path[0]


def admit_working_folder(module: str) -> None:
    """Open the working folder to imports if the user named a module that only it has."""
    top = module.partition(".")[0]
    if top not in sys.modules and not find_spec(top) and PathFinder.find_spec(top, [os.getcwd()]):
        sys.path += [folder for folder in (HOME, os.getcwd()) if folder not in sys.path]


class _SharedName:
    """A script's own `learners.py` keeps its name, and our modules are found below it."""

    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "learners" else None
        if spec and _LEARNERS not in (folders := [*(spec.submodule_search_locations or ())]):
            spec.submodule_search_locations = [_LEARNERS, *folders]
        return spec if spec and spec.loader else None


def share_learners_name() -> None:
    if (theirs := sys.modules.get("learners")) is None:
        sys.meta_path.insert(0, _SharedName)
    elif _LEARNERS not in (folders := [*getattr(theirs, "__path__", ())]):
        theirs.__path__ = [_LEARNERS, *folders]


leave_working_folder()
share_learners_name()
