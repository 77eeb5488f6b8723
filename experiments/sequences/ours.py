"""gaopt's side of the benchmark. A search sees the training and dev files only, on one core."""

import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.sequences.clock import timed
from experiments.sequences.corpora import Corpus, column, las, span_f1
from gaopt import evolve, load_run
from gaopt.extend import make_task


def task_options(corpus: Corpus) -> dict:
    if corpus.columns is None:
        return {"task": "parse"}
    return {"task": "tag", "columns": corpus.columns, "scoring": "span_f1"}


def search(corpus: Corpus, **options) -> dict[str, float]:
    """The tuned and the untuned test score. The CPU time covers the whole call, finalists too."""
    files = {"dev": corpus.dev, "test": corpus.test, **task_options(corpus)}
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        with timed("search") as times:
            run = evolve(corpus.train, out=folder, jobs=1, report=False, **files, **options)
        result, point = run.result, None
        everything = len(make_task(corpus.train, **task_options(corpus)).default.features)
        if result["front"]:  # Its sizes and dev scores rise together.
            point = sum(3 * len(each["features"]) <= everything for each in result["front"])
        return {
            "score": official_score(corpus, Path(folder), point),
            "default": 100 * result["default_score"],
            "templates": len(load_run(folder, point=point).model.templates_),
            "all_templates": everything,
            **times,
        }


def official_score(corpus: Corpus, folder: Path, point: int | None) -> float:
    if corpus.columns:
        gold = column(corpus.test, corpus.columns, "tag")
        return span_f1(gold, load_run(folder).predict(corpus.test))
    command = [sys.executable, "-m", "gaopt", "predict", folder, corpus.test]
    command += ["--point", str(point)] if point else []
    return las(
        corpus.test, subprocess.run(command, check=True, capture_output=True).stdout.decode()
    )


def one_fit(corpus: Corpus) -> dict[str, float]:
    """The default model's training, with its code loaded; and the same with reading the file."""
    with warnings.catch_warnings(action="ignore"):
        make_task(corpus.dev, **task_options(corpus)).objective.warm_up()
        with timed("with_features") as whole:
            task = make_task(corpus.train, **task_options(corpus))
            default = task.default
            with timed() as training:
                task.fit([default])
    return {**training, **whole}
