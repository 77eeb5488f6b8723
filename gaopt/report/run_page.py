"""What the page of one search says."""

from collections.abc import Iterator, Mapping
from typing import Any

from gaopt.api.run import Run
from gaopt.report.page import Exhibit, Page, Section
from gaopt.report.sources import traces_of
from gaopt.report.summary import (
    class_table,
    confusion_table,
    front_table,
    held_out_table,
    run_facts,
)
from gaopt.report.text import TextTable, is_fraction, show_interval, show_params, show_score
from gaopt.space.candidate import best_fit
from gaopt.studies.settings import METHODS

Record = Mapping[str, Any]
MAX_MATRIX_CLASSES, MAX_CONFUSIONS = 40, 50


def run_page(run: Run) -> Page:
    if (result := run.result) is None:
        return _unfinished_page(run)
    title = _title(result["dataset"], result["learner"], result["method"])
    return Page(title, list(_verdict(result)), list(_sections(result)))


def _title(dataset: str, learner: str, method: str) -> str:
    return f"{dataset}: {learner}, {METHODS[method].title}"


def _verdict(result: Record) -> Iterator[str]:
    scoring = result["scoring"]

    def score(name: str) -> str:
        return show_score(result[f"{name}_score"], scoring) + ("%" if is_fraction(scoring) else "")

    if result["test_rows"]:
        interval = show_interval(result["test_interval"], scoring)
        within = f" (95% interval {interval})" if result["test_interval"] else ""
        has_default = result["default_score"] is not None
        default = f"{score('default')} for the default learner and " if has_default else ""
        yield (
            f"On {result['test_rows']:,} unseen rows, the chosen model's {scoring} is "
            f"{score('test')}{within}, beside {default}{score('majority')} for the majority class."
        )
    else:
        yield "No rows were held out, so this run cannot say how the model does on new data."
    yield (
        f"The search score, {score('search')}, is optimistic: it is the best that the search saw. "
        "This run makes no test of significance; gaopt compare does."
    )
    if result["stopped"] == "interrupted":
        yield "The search was interrupted; the same command resumes it."


def _sections(result: Record) -> Iterator[Section]:
    if result["test_rows"]:
        by_class = result["per_class"]
        yield Section(
            "On unseen rows",
            [
                Exhibit("scores", "The model and its baselines", held_out_table(result)),
                Exhibit("classes", "The chosen model, by class (%)", class_table(by_class)),
                _confusions(by_class),
            ],
        )
    yield Section("The chosen model", facts=run_facts(result))
    if result["front"]:
        caption = "gaopt predict --point N uses any of these"
        yield Section("Pareto front", [Exhibit("front", caption, front_table(result))])
    if result["rules"]:
        rules = TextTable(("rule",), [(rule,) for rule in result["rules"]])
        yield Section("Rules", [Exhibit("rules", "Learned from all rows", rules)])


def _confusions(by_class: Record) -> Exhibit:
    if len(by_class["classes"]) <= MAX_MATRIX_CLASSES:
        return Exhibit("confusion", "Confusion matrix", confusion_table(by_class))
    errors = sorted((c for c in by_class["confusion"] if c[0] != c[1]), key=lambda c: -c[2])
    rows = [(gold, predicted, str(count)) for gold, predicted, count in errors[:MAX_CONFUSIONS]]
    table = TextTable(("true", "predicted", "rows"), rows, labels=2)
    return Exhibit("confusion", "The most frequent confusions", table)


def _unfinished_page(run: Run) -> Page:
    (trace,) = traces_of(run)
    fits, names = trace.journal.fits, trace.journal.header["feature_names"]
    best = best_fit(fits)
    verdict = [
        "This search has not finished, so it has no test score. The same command resumes it.",
        f"Its search score after {len(fits):,} fits, {show_score(best.score, trace.scoring)}, is "
        "optimistic: it is the best that the search saw.",
    ]
    facts = {
        "Features": ", ".join(f"{names[i]} ({i + 1})" for i in best.candidate.features),
        "Parameters": show_params(best.candidate.params),
    }
    title = _title(trace.dataset, trace.learner, trace.method)
    return Page(title, verdict, [Section("The best model so far", facts=facts)])
