"""python -m experiments.sequences CORPORA MALT_JAR; the same command resumes."""

from functools import partial
from pathlib import Path

import click
from joblib import Parallel, delayed

from experiments.results import RESULTS, WORK, publish, remembered, write_csv
from experiments.sequences import malt, ours, tables, taggers
from experiments.sequences.corpora import ner_corpora, treebanks

PAGE = RESULTS / "sentences.md"
# Budgets, unlike time limits, give the same search on any machine.
PARSER_SEARCHES = {
    "ga": {"budget": 100},
    "from-malt": {"budget": 200, "templates": malt.DEFAULT_TEMPLATES},
    "pareto": {"budget": 300, "pareto": True},
    "forward": {"budget": 700, "method": "forward-untuned"},
}
TAGGER_SEARCHES = {
    "ga": {"budget": 100},
    "timbl": {"budget": 12, "learner": "timbl"},
    "forward": {"budget": 350, "method": "forward-untuned"},
}
REPEATS = 3  # Of the quick fits, and CRFsuite's perceptron has a new seed in each.


@click.command()
@click.argument("corpora", type=click.Path(exists=True, path_type=Path))
@click.argument("jar", type=click.Path(exists=True, path_type=Path))
@click.option("--jobs", default=-1, help="Searches side by side. Timed fits run alone.")
def main(corpora: Path, jar: Path, jobs: int) -> None:
    trees, spans = treebanks(corpora), ner_corpora(corpora)
    searches = {
        (name, corpus.name): partial(ours.search, corpus, **options)
        for plans, group in ((PARSER_SEARCHES, trees), (TAGGER_SEARCHES, spans))
        for name, options in plans.items()
        for corpus in group.values()
    }
    fits = {}
    for name, corpus in trees.items():
        fits["malt", name] = partial(malt.run, jar, corpus, richer=False)
        searches["malt-richer", name] = partial(malt.run, jar, corpus, richer=True)
        fits["fit", name] = partial(repeated, lambda _, corpus=corpus: ours.one_fit(corpus))
    for name, corpus in spans.items():
        searches["lbfgs", name] = partial(taggers.crfsuite, corpus, "lbfgs")
        searches["mbt", name] = partial(taggers.mbt, corpus, richer=False)
        searches["mbt-richer", name] = partial(taggers.mbt, corpus, richer=True)
        fits["ap", name] = partial(repeated, partial(taggers.crfsuite, corpus, "ap"))
        fits["fit", name] = partial(repeated, lambda _, corpus=corpus: ours.one_fit(corpus))
    results = run_all(searches, jobs) | run_all(fits, 1)
    publish(PAGE, "parsing", tables.parsing(results, list(trees)))
    publish(PAGE, "tagging", tables.tagging(results, list(spans)))
    write_csv(RESULTS / "sentences-parsing.csv", *tables.details(tables.PARSING, results, trees))
    write_csv(RESULTS / "sentences-tagging.csv", *tables.details(tables.TAGGING, results, spans))


def repeated(measure) -> dict[str, float]:
    runs = [measure(seed) for seed in range(1, REPEATS + 1)]
    return {key: sum(run[key] for run in runs) / REPEATS for key in runs[0]}


def run_all(cells: dict, jobs: int) -> dict:
    results = Parallel(jobs, batch_size=1)(
        delayed(remembered)(WORK / "sequences" / f"{'-'.join(cell)}.json", compute)
        for cell, compute in cells.items()
    )
    return dict(zip(cells, results, strict=True))


if __name__ == "__main__":
    main()
