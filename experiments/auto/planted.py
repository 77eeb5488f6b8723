"""Generated tables of 30 columns, with a planted formula or with nothing to find."""

from functools import partial

import click
import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from experiments.results import WORK, remembered
from gaopt import GeneticSearchCV

ROWS, COLUMNS, NOISE, EQUIVALENT = 3000, 30, 0.5, 0.99
SHAPES = {  # To report on, and to develop on.
    False: (
        lambda a, b, c, d: a / (b * c),
        lambda a, b, c, d: (a + b) * c,
        lambda a, b, c, d: (a - b) / (c + d),
        lambda a, b, c, d: a * b + c * d,
        lambda a, b, c, d: a / b - c,
    ),
    True: (
        lambda a, b, c, d: a * b / c,
        lambda a, b, c, d: (a - b) * c,
        lambda a, b, c, d: a * b / (c * d),
        lambda a, b, c, d: a / b - c / d,
        lambda a, b, c, d: (a + b) / c,
    ),
}


def trial(seed: int, is_planted: bool, develop: bool, seconds: float) -> dict:
    """An equivalent orders new rows as the planted formula does, or the other way round."""
    rng = np.random.default_rng([seed, is_planted, develop])
    X = pd.DataFrame(rng.lognormal(0, 0.4, (2 * ROWS, COLUMNS))).add_prefix("c")
    chosen = X.to_numpy().T[rng.choice(COLUMNS, 4, replace=False)]
    truth = SHAPES[develop][seed % len(SHAPES[develop])](*chosen)
    y = rng.normal(0, NOISE, 2 * ROWS) + (truth / truth.std() if is_planted else 0)
    # Its one fit has every formula on, so that `transform` gives them all.
    search = GeneticSearchCV("boosting", construct="on", time=seconds, budget=1, random_state=seed)
    kept = search.fit(X[:ROWS], y[:ROWS]).constructed_
    new = search.transform(X[ROWS:])
    likeness = (abs(spearmanr(new[each["formula"]], truth[ROWS:])[0]) for each in kept)
    return {"kept": len(kept), "found": bool(max(likeness, default=0) >= EQUIVALENT)}


@click.command()
@click.option("--tables", default=10, help="With a formula; twice as many have none.")
@click.option("--seconds", default=60)
@click.option("--develop", is_flag=True, help="Use the development shapes.")
def main(tables: int, seconds: int, develop: bool) -> None:
    """How often a planted formula is found, and how often noise yields none."""
    folder = WORK / "planted" / f"{'development' if develop else 'reporting'}-{seconds}"

    def trials(kind: str, count: int) -> list[dict]:
        run = partial(trial, is_planted=kind == "planted", develop=develop, seconds=seconds)
        return [remembered(folder / f"{kind}-{n}.json", partial(run, n)) for n in range(count)]

    found = sum(each["found"] for each in trials("planted", tables))
    print(f"The planted formula was found in {found} of {tables} tables.", flush=True)
    empty = sum(not each["kept"] for each in trials("noise", 2 * tables))
    print(f"On noise, nothing was kept in {empty} of {2 * tables}.")


if __name__ == "__main__":
    main()
