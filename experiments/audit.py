"""How often the audit speaks, with a leak and without: `python -m experiments.audit`."""

import argparse
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

import gaopt
from experiments.auto.tables import DEVELOPMENT, REPORTING

Rng = np.random.Generator
Spoil = Callable[[pd.DataFrame, Rng], pd.DataFrame]


def clean(rng: Rng) -> pd.DataFrame:
    """Rows with a `signal`, some of it from a category, and columns that only look suspect."""
    size, width = int(rng.choice([200, 500, 1500])), int(rng.integers(3, 12))
    table = pd.DataFrame(rng.normal(size=(size, width)).round(3)).add_prefix("x")
    levels = int(rng.integers(3, 40))
    region = rng.integers(levels, size=size)
    table["region"] = [f"r{chr(97 + code % 26)}{chr(97 + code // 26)}" for code in region]
    table["age"] = rng.integers(18, 80, size)
    table["signal"] = (
        table.x0 - 0.5 * table.x1 + rng.normal(0, 0.5, levels)[region] + (table.age - 50) / 30
    ) + rng.normal(0, rng.choice([0.7, 1.5, 3]), size)
    if rng.random() < 0.5:
        table["row_id"] = np.arange(size)
    if rng.random() < 0.5:
        table["customer_id"] = rng.integers(size // 4, size=size)
    if rng.random() < 0.5:
        table["date"] = _days(rng.permutation(size))
    return table


def _days(numbers: np.ndarray) -> pd.DatetimeIndex:
    return pd.Timestamp("2020-01-01") + pd.to_timedelta(numbers, "D")


def repeated_rows(table: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    if rng.random() < 0.5:  # Few, coarse columns, in which rows are often nearly equal.
        table = table[["x0", "x1", "age", "signal"]].round({"x0": 0, "x1": 1})
    copies = table.sample(frac=rng.choice([0.5, 1, 2]), replace=True, random_state=rng)
    return pd.concat([table, copies]).sample(frac=1, random_state=rng)


def repeated_identifier(table: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    patient = rng.permutation(len(table)) // rng.integers(3, 10)
    own = rng.normal(0, 2 * table.signal.std(), len(table))[patient]
    names = patient if rng.random() < 0.5 else [f"P{number:04}" for number in patient]
    return table.assign(patient=names, signal=table.signal + own)


def sorted_identifier(table: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    return table.sort_values("signal").assign(row_id=np.arange(len(table)))


def shared_groups(table: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """The `group` is no feature. Either one measurement is each group's own, or all are alike."""
    group, spread = rng.permutation(len(table)) // rng.integers(4, 10), table.signal.std()
    height, own = rng.normal(size=(2, len(table)))[:, group]
    table = table.assign(group=group, signal=table.signal + 2 * spread * own)
    if rng.random() < 0.5:
        return table.assign(height=height)
    for name in table.filter(like="x"):
        table[name] += rng.normal(0, 8, len(table))[group]
    return table


def drift(table: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """A level that wanders, with a spread twice that of the rest."""
    level = np.zeros(len(table))
    for day in range(1, len(table)):
        level[day] = (1 - 15 / len(table)) * level[day - 1] + rng.normal()
    level *= 2 * table.signal.std() / level.std()
    dated = table.assign(date=_days(np.arange(len(table))), signal=table.signal + level)
    return dated.drop(columns="row_id", errors="ignore")


def giveaway(table: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    return table.assign(outcome=table.signal + rng.normal(0, 0.02 * table.signal.std(), len(table)))


# Each with what its warning must say.
LEAKS: dict[str, tuple[Spoil, str]] = {
    "repeated rows": (repeated_rows, "copies"),
    "an identifier that repeats": (repeated_identifier, "--groups patient"),
    "an identifier sorted with the target": (sorted_identifier, "--ignore row_id"),
    "groups on both sides": (shared_groups, "Some groups"),
    "drift along a date": (drift, "--order date"),
    "a column that gives the answer away": (giveaway, "--ignore outcome"),
    "none": (lambda table, rng: table, ""),
}


def warnings_on(table: pd.DataFrame, task: str, **options: object) -> list[str]:
    """The doubts about scores, from the shortest run that there is."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = gaopt.compare(table, task=task, target="y", methods=["majority"], **options)
    return [warning for warning in found.result["warnings"] if "may be too" in warning]


def is_found(leak: str, seed: int) -> bool:
    """A third each of the tables have a quantity, two even classes, and a class of 15%."""
    rng, (spoil, words) = np.random.default_rng(seed), LEAKS[leak]
    table = spoil(clean(rng), rng).reset_index(drop=True)
    y, share = table.pop("signal"), (None, 0.5, 0.15)[seed % 3]
    table["y"] = y if share is None else np.where(y < y.quantile(share), "yes", "no")
    options = {}
    if "group" in table:
        cut = len(table) * 3 // 4
        table, options = table[:cut], {"test": table[cut:], "groups": "group"}
    said = warnings_on(table, "regress" if share is None else "classify", **options)
    return any(words in warning for warning in said)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=40, help="For each leak; twice without.")
    parser.add_argument("--develop", action="store_true", help="Other seeds and other real tables.")
    arguments = parser.parse_args()
    first = 0 if arguments.develop else 6000
    for leak, (_, words) in LEAKS.items():
        seeds = range(first, first + arguments.tables * (1 if words else 2))
        found = [seed for seed in seeds if is_found(leak, seed)]
        print(f"{leak}: {len(found)} of {len(seeds)}", flush=True)
    for real in DEVELOPMENT if arguments.develop else REPORTING:
        X, unseen, y, answers = real.split(seed=0)
        whole = pd.concat([X.assign(y=y), unseen.assign(y=answers)]).sort_index()
        print(f"{real.name}:", *warnings_on(whole, real.task) or ["nothing"], flush=True)


if __name__ == "__main__":
    main()
