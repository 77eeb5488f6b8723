"""The benchmark's two tables: in full for the CSV files, and their scores for the page."""

from collections.abc import Collection
from statistics import fmean

from experiments.results import markdown

FIT, WHOLE, SEARCH = "train_cpu_seconds", "with_features_cpu_seconds", "search_cpu_seconds"
LAS, SPAN_F1 = "test LAS", "test span F1"
# For each measure and system, the experiment that measured it and the key in its results.
PARSING = {
    LAS: {
        "MaltParser, default": ("malt", "las"),
        "MaltParser, richer": ("malt-richer", "las"),
        "gaopt, default": ("ga", "default"),
        "gaopt, GA": ("ga", "score"),
        "gaopt, forward selection": ("forward", "score"),
        "gaopt with MaltParser's 22 templates, untuned": ("from-malt", "default"),
        "gaopt with MaltParser's 22 templates, GA": ("from-malt", "score"),
        "gaopt, small model from the Pareto front": ("pareto", "score"),
    },
    "number of templates": {
        "gaopt, default": ("pareto", "all_templates"),
        "gaopt, small model from the Pareto front": ("pareto", "templates"),
        "gaopt, forward selection": ("forward", "templates"),
    },
    "CPU seconds to train": {
        "MaltParser, default, including reading the file": ("malt", FIT),
        "gaopt, default": ("fit", FIT),
        "gaopt, default, including reading the file": ("fit", WHOLE),
    },
    "CPU seconds to search": {
        "gaopt, GA": ("ga", SEARCH),
        "gaopt, forward selection": ("forward", SEARCH),
        "gaopt with MaltParser's 22 templates, GA": ("from-malt", SEARCH),
        "gaopt, small model from the Pareto front": ("pareto", SEARCH),
    },
}
TAGGING = {
    SPAN_F1: {
        "CRFsuite, L-BFGS": ("lbfgs", "span_f1"),
        "CRFsuite, perceptron": ("ap", "span_f1"),
        "gaopt, default": ("ga", "default"),
        "gaopt, GA": ("ga", "score"),
        "gaopt, forward selection": ("forward", "score"),
        "Mbt, default": ("mbt", "span_f1"),
        "Mbt, richer": ("mbt-richer", "span_f1"),
        "gaopt with timbl, default": ("timbl", "default"),
        "gaopt with timbl, GA": ("timbl", "score"),
    },
    "CPU seconds to train": {
        "CRFsuite, perceptron": ("ap", FIT),
        "CRFsuite, perceptron, including making features": ("ap", WHOLE),
        "gaopt, default": ("fit", FIT),
        "gaopt, default, including reading the file": ("fit", WHOLE),
    },
    "CPU seconds to search": {
        "gaopt, GA": ("ga", SEARCH),
        "gaopt, forward selection": ("forward", SEARCH),
        "gaopt with timbl, GA": ("timbl", SEARCH),
    },
}


def parsing(results: dict, names: list[str]) -> str:
    _, rows = details({LAS: PARSING[LAS]}, results, names)
    return markdown(["parser", "mean LAS"], [[row[1], row[-1]] for row in rows])


def tagging(results: dict, names: list[str]) -> str:
    _, rows = details({SPAN_F1: TAGGING[SPAN_F1]}, results, names)
    return markdown(["tagger", *names, "mean"], [row[1:] for row in rows])


def details(measures: dict, results: dict, names: Collection[str]) -> tuple[list, list]:
    rows = []
    for measure, systems in measures.items():
        for system, (cell, key) in systems.items():
            values = [results[cell, name][key] for name in names]
            digits = 0 if key == SEARCH or "templates" in key else 1 if "seconds" in key else 2
            rows.append([measure, system, *(f"{v:.{digits}f}" for v in [*values, fmean(values)])])
    return ["measure", "system", *names, "mean"], rows
