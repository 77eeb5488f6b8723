import shutil
from functools import partial
from itertools import product
from pathlib import Path

import click
from joblib import Parallel, delayed

from experiments.results import RESULTS, WORK, publish, write_csv
from experiments.study import tables
from experiments.study.protocol import LEARNERS, Study

PARTS = {
    "table-1": {"table-1": tables.table_1},
    "table-2": {"table-2": tables.table_2},
    "nested": {"nested": tables.nested_table, "claim": tables.claim_table},
    "optimum": {"optimum": tables.optimum_table},
    "learning-curve": {"learning-curve": tables.curve_table},
}
CSV_FILES = {
    "table-1": ("study-search-scores.csv", tables.table_1_details),
    "nested": ("study-test-scores.csv", tables.nested_details),
}


def work_of(study: Study, parts: tuple[str, ...]) -> list:
    """Pieces of work that share no run folder, the long ones first."""
    names = study.small_sets if {"table-1", "nested"} & set(parts) else ()
    if {"table-1", "table-2", "nested"} & set(parts):
        names += study.tagging_sets
    work = [partial(study.cells, *cell) for cell in product(reversed(names), LEARNERS)]
    if "optimum" in parts:
        work = [partial(study.climb, "exhaustive"), *work, study.climbs]
    if "learning-curve" in parts:
        work.append(study.learning_curve)
    if "nested" in parts:
        work += [partial(study.nested, *c) for c in product(reversed(study.small_sets), LEARNERS)]
    return work


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--corpus", type=click.Path(exists=True, path_type=Path), help="MASC's tagged files.")
@click.option("--quick", is_flag=True, help="Tiny versions of all parts, kept out of the manual.")
@click.option("--work", type=click.Path(path_type=Path), help="Where the run folders go.")
@click.option("--jobs", default=-1)
def main(
    parts: tuple[str, ...], corpus: Path | None, quick: bool, work: Path | None, jobs: int
) -> None:
    """Run or resume PARTS, by default all, and write docs/results/study.md and its CSV files."""
    parts = parts or tuple(PARTS)
    if "learning-curve" in parts and not (quick or corpus):
        raise click.UsageError("learning-curve needs --corpus; see docs/recipes/building-rows.md.")
    study = Study(work or WORK / ("quick" if quick else "study"), corpus, quick)
    study.work.mkdir(parents=True, exist_ok=True)
    Parallel(jobs, batch_size=1, verbose=11)(delayed(piece)() for piece in work_of(study, parts))
    page = RESULTS / "study.md"
    if quick:
        page = Path(shutil.copy(page, study.work))
    for part in parts:
        for block, table in PARTS[part].items():
            publish(page, block, table(study))
        if part in CSV_FILES:
            name, details = CSV_FILES[part]
            write_csv(page.with_name(name), *details(study))
    if "learning-curve" in parts:
        tables.save_figures(study, page.parent / "figures")


if __name__ == "__main__":
    main()
