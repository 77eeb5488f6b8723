"""The benchmark's two tables."""

from statistics import fmean

from experiments.results import markdown

FIT, WHOLE, SEARCH = "train_cpu_seconds", "with_features_cpu_seconds", "search_cpu_seconds"
PARSING = {
    "MaltParser, default": ("malt", "las"),
    "MaltParser, richer": ("malt-richer", "las"),
    "gaopt, default": ("ga", "default"),
    "**gaopt, the GA**": ("ga", "score"),
    "gaopt, forward selection": ("forward", "score"),
    "MaltParser's 22 templates, untuned": ("from-malt", "default"),
    "the GA, from those": ("from-malt", "score"),
    "`--pareto`, a third of the templates": ("pareto", "score"),
    "*Templates:* default": ("pareto", "all_templates"),
    "`--pareto`": ("pareto", "templates"),
    "forward selection": ("forward", "templates"),
    "*CPU seconds:* MaltParser's default training": ("malt", FIT),
    "one default fit": ("fit", FIT),
    "the same, with reading the file": ("fit", WHOLE),
    "the GA": ("ga", SEARCH),
    "forward selection ": ("forward", SEARCH),
    "the GA from 22 templates": ("from-malt", SEARCH),
    "`--pareto` ": ("pareto", SEARCH),
}
TAGGING = {
    "CRFsuite, L-BFGS": ("lbfgs", "span_f1"),
    "CRFsuite, perceptron": ("ap", "span_f1"),
    "gaopt, default": ("ga", "default"),
    "**gaopt, the GA**": ("ga", "score"),
    "gaopt, forward selection": ("forward", "score"),
    "Mbt, default": ("mbt", "span_f1"),
    "Mbt, richer": ("mbt-richer", "span_f1"),
    "`timbl`, default": ("timbl", "default"),
    "**`timbl`, the GA**": ("timbl", "score"),
    "*CPU seconds:* CRFsuite's perceptron": ("ap", FIT),
    "the same, with making features": ("ap", WHOLE),
    "one default fit": ("fit", FIT),
    "the same, with reading the file": ("fit", WHOLE),
    "the GA": ("ga", SEARCH),
    "forward selection": ("forward", SEARCH),
    "the GA on `timbl`": ("timbl", SEARCH),
}


def parsing(results: dict, names: list[str]) -> str:
    return table("LAS", PARSING, results, names)


def tagging(results: dict, names: list[str]) -> str:
    return table("span F1", TAGGING, results, names)


def table(score: str, lines: dict, results: dict, names: list[str]) -> str:
    rows = []
    for title, (cell, key) in lines.items():
        values = [results[cell, name][key] for name in names]
        digits = 0 if key == SEARCH or "templates" in key else 1 if "seconds" in key else 2
        rows.append([title.strip(), *(f"{v:.{digits}f}" for v in [*values, fmean(values)])])
    return markdown([score, *names, "mean"], rows)
