"""python -m experiments.better_models [senses] [wide] [slow]; the same command resumes."""

import re
from functools import partial

import click
from joblib import Parallel, delayed

from experiments.better_models import senses, slow, wide
from experiments.results import RESULTS, WORK, markdown, publish, remembered, write_csv

PARTS = {"senses": senses, "wide": wide, "slow": slow}
PAGE = RESULTS / "searches.md"
CSV_FILES = {"slow": ("searches-slow-learner.csv", slow.details)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--develop", is_flag=True, help="Use the other problems, and leave the manual alone.")
@click.option("--seeds", default=3)
@click.option("--jobs", default=-1)
def main(parts: tuple[str, ...], develop: bool, seeds: int, jobs: int) -> None:
    stage = "develop" if develop else "report"
    for name in parts or PARTS:
        part, folder = PARTS[name], WORK / "better-models" / stage / name
        cells = [(*cell, seed) for seed in range(seeds) for cell in part.cells(stage)]
        paths = (folder / (re.sub(r"\W+", "-", str(cell)).strip("-") + ".json") for cell in cells)
        results = Parallel(jobs, batch_size=1)(
            delayed(remembered)(path, partial(part.run, *cell))
            for path, cell in zip(paths, cells, strict=True)
        )
        if cells:
            by_cell = dict(zip(cells, results, strict=True))
            text = part.table(by_cell)
            print(text) if develop else publish(PAGE, name, text)
            if name in CSV_FILES:
                file, details = CSV_FILES[name]
                table = details(by_cell)
                print(f"\n{markdown(*table)}") if develop else write_csv(RESULTS / file, *table)


if __name__ == "__main__":
    main()
