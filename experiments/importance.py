"""How often importance finds planted drivers, and how often it credits noise."""

import warnings
from collections import Counter
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd

import gaopt

KINDS = ("classes", "quantity", "rare class", "weights", "groups", "correlated", "text")
ROWS, NOISE, DRIVERS = 3000, 10, ("slope", "bend", "plan")


def planted(kind: str, seed: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A table whose target depends on the `DRIVERS` alone, and the options that it needs."""
    rng, options = np.random.default_rng(seed), dict[str, Any]()
    names = ["slope", "bend", *(f"noise{number}" for number in range(NOISE))]
    table = pd.DataFrame(rng.normal(size=(ROWS, len(names))), columns=names)
    table["plan"] = rng.choice(["calm", "angry", "silent"], ROWS)
    luck = rng.logistic(size=ROWS)
    if kind == "groups":  # Half the noise names the group, and so does part of the luck.
        table["shop"], options["groups"] = np.arange(ROWS) // 10, "shop"
        table[names[2:7]] = rng.normal(size=(ROWS // 10, 5))[table["shop"]]
        luck += rng.normal(size=ROWS // 10)[table["shop"]]
    if kind == "correlated":  # Half the noise has a correlation of 0.8 with a driver.
        table[names[2:7]] = 0.6 * table[names[2:7]] + 0.8 * table[["slope"]].to_numpy()
    risk = 2 * table["slope"] + 3 * abs(table["bend"]) + 3 * (table["plan"] == "angry") + luck
    if kind == "weights":
        table["weight"], options["weights"] = rng.lognormal(size=ROWS), "weight"
    if kind == "text":
        words = [f"word{number}" for number in range(50)]
        chatter = [" ".join(row) for row in rng.choice(words, (2 * ROWS, 4))]
        table["plan"], table["noise0"] = table["plan"] + " " + chatter[:ROWS], chatter[ROWS:]
        options["text"] = ["plan", "noise0"]
    cut = risk.quantile(0.95 if kind == "rare class" else 0.5)
    table["y"] = risk if kind == "quantity" else np.where(risk > cut, "yes", "no")
    return table, options | {"task": "regress" if kind == "quantity" else "classify"}


@click.command()
@click.option("--seeds", default=10, show_default=True, help="Tables of each kind.")
def main(seeds: int) -> None:
    """Count the columns whose interval lies above 0, for LightGBM's defaults."""
    warnings.simplefilter("ignore")
    click.echo("| table | drivers found | noise credited | largest importance of noise (%) |")
    for kind in KINDS:
        credited, largest = Counter[bool](), 0.0
        for seed in range(seeds):
            table, options = planted(kind, seed)
            options |= {"learner": "lightgbm", "method": "default", "folds": 2, "jobs": 1}
            with TemporaryDirectory() as out:
                result = gaopt.evolve(table, target="y", out=out, report=False, **options).result
            for each in result["importance"]:
                credited[each["feature"] in DRIVERS] += each["interval"][0] > 0
                if each["feature"] not in DRIVERS:
                    largest = max(largest, each["importance"])
        click.echo(
            f"| {kind} | {credited[True]} of {seeds * len(DRIVERS)} "
            f"| {credited[False]} of {seeds * NOISE} | {100 * largest:.1f} |"
        )


if __name__ == "__main__":
    main()
