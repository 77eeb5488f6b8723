"""Importing matplotlib, whatever backend the environment asks for. Figures in files need none."""

import os
import sys
from contextlib import suppress


def import_matplotlib() -> None:
    """A notebook passes its `MPLBACKEND` on to programs that may not have that package.

    matplotlib would then fail to import. A backend that it does know still takes effect.
    """
    if "matplotlib" in sys.modules or not os.environ.get("MPLBACKEND"):
        return
    backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend
