import tempfile
from pathlib import Path

import click

from experiments.benchmark import (
    grids,
    large,
    leave_one_out,
    long_sentences,
    overhead,
    small,
    start,
    workers,
)
from experiments.results import RESULTS, publish

PARTS = (
    *("originals", "loo", "scaling", "values", "racing", "grids", "tuners"),
    *("jobs", "driver", "cluster", "start", "sentences"),
)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--corpus", type=click.Path(exists=True, path_type=Path), help="MASC's tagged files.")
@click.option("--beside", metavar="COMMIT", help="Also time the part start at this commit.")
def main(parts: tuple[str, ...], corpus: Path | None, beside: str | None) -> None:
    """Measure PARTS, by default all, and write their tables into docs/results/performance.md."""
    parts = parts or PARTS
    if corpus is None and {"scaling", "racing"} & set(parts):
        raise click.UsageError("scaling and racing need --corpus: docs/recipes/building-rows.md.")
    with tempfile.TemporaryDirectory() as name:
        folder, masc = Path(name), (corpus or Path()).resolve()
        tables = {
            "originals": lambda: small.beside_originals(folder),
            "jobs": lambda: small.two_jobs(folder),
            "grids": grids.beside_grid_search,
            "tuners": overhead.beside_tuners,
            "driver": overhead.driver_cost,
            "scaling": lambda: large.scaling(folder, masc),
            "loo": lambda: leave_one_out.beside_timbl(folder),
            "values": lambda: large.many_values(folder),
            "cluster": workers.simulated_cluster,
            "start": lambda: start.whole_commands(folder, beside),
            "sentences": lambda: long_sentences.growth(folder),
            "racing": lambda: large.racing(folder, masc),
        }
        for part in parts:
            publish(RESULTS / "performance.md", part, tables[part]())


if __name__ == "__main__":
    main()
