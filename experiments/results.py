"""Where experiments keep their work, and how their tables get into the manual."""

import csv
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "runs" / "experiments"
RESULTS = ROOT / "docs" / "results"
SENSE_SETS = ("wsd-line", "wsd-little", "wsd-make", "wsd-then", "wsd-time")


def remembered(path: Path, compute: Callable[[], Any]) -> Any:
    """Compute a JSON value once, so that a broken-off experiment resumes."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_text(json.dumps(compute()))
        draft.replace(path)
    return json.loads(path.read_text())


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    rule = ["---"] * labels + ["--:"] * (len(header) - labels)
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, rule, *rows))


def write_csv(path: Path, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """For a table that is too long for its page."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def with_t_interval(values: np.ndarray, form: str) -> str:
    """Their mean, and its 95% interval."""
    mean, reach = values.mean(), stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)
    return f"{mean:{form}} ({mean - reach:{form}} to {mean + reach:{form}})"


def publish(page: Path, name: str, text: str) -> None:
    """Put `text` between the page's `<!-- name -->` and `<!-- end -->`, and print it."""
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    updated, count = block.subn(lambda m: f"{m[1]}{text}\n{m[2]}", page.read_text("utf-8"))
    if count != 1:
        raise ValueError(f"{page} must have one block named {name}; it has {count}.")
    page.write_text(updated, "utf-8")
    print(f"{text}\n", flush=True)
