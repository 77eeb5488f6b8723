"""What the page of one search says."""

from collections.abc import Iterator

from gaopt.report.class_tables import class_table, confusion_list, confusion_matrix, nouns_of
from gaopt.report.model_plots import WEIGHTS, heaviest_first
from gaopt.report.page import Exhibit, Page, Section
from gaopt.report.sources import traces_of
from gaopt.report.summary import (
    TEMPLATES,
    all_trained,
    conditions,
    default_verdict,
    families_table,
    finalists_table,
    front_table,
    further_table,
    held_out_scores,
    held_out_table,
    members_table,
    run_facts,
    stability_of,
)
from gaopt.report.text import TextTable, show_list, show_params
from gaopt.runs.folder import RunFolder
from gaopt.runs.records import TuningResult, floor_of, tested_units, unit_of
from gaopt.search.endings import Ending
from gaopt.search.methods import recorded_method
from gaopt.space.candidate import best_fit
from gaopt.stats.display import is_fraction, show_interval, show_score
from gaopt.stats.metrics import ClassReport

MAX_MATRIX_CLASSES, MAX_FEATURES = 40, 50


def run_page(run: RunFolder) -> Page:
    """The page of a search, finished or not."""
    if (result := run.result) is None:
        return _unfinished_page(run)
    title = _title(result["dataset"], result["learner"], result["method"])
    if recorded_method(result["method"]).is_floor:
        title = f"{result['dataset']}: the {floor_of(result)}"
    return Page(title, list(_verdict(result)), list(_sections(result)))


def _title(dataset: str, learner: str, method: str) -> str:
    return f"{dataset}: {learner}, {recorded_method(method).title}"


def _verdict(result: TuningResult) -> Iterator[str]:
    scoring, units = result["scoring"], f"{unit_of(result)}s"

    def shown(score: float | None) -> str:
        return show_score(score, scoring) + ("%" if is_fraction(scoring) else "")

    if result["test_rows"]:
        interval = show_interval(result["test_interval"], scoring)
        within = f" (95% interval {interval})" if result["test_interval"] else ""
        baselines = held_out_scores(result)[1:]
        others = [
            f"{shown(score)} for the {name}" for name, score, _ in baselines if score is not None
        ]
        others = [", ".join(others[:-1]), others[-1]] if len(others) > 2 else others
        beside = f", beside {' and '.join(others)}" if others else ""
        yield (
            f"On {result['test_rows']:,} {tested_units(result)}, the chosen model's {scoring} is "
            f"{shown(result['test_score'])}{within}{beside}."
        )
    else:
        yield f"No {units} were held out, so this run cannot say how the model does on new data."
    yield from default_verdict(result)
    yield from result.get("warnings", [])
    yield from conditions(result)
    rank = "one of the best" if result.get("finalists") else "the best"
    where = f" on the dev {units}" if result.get("dev_rows") else ""
    yield (
        f"The search score, {shown(result['search_score'])}, is optimistic: it is {rank} that "
        f"the search saw{where}."
    )
    yield from result.get("advice", [])
    if result["stopped"] == Ending.INTERRUPTED:
        yield "The search was interrupted; the same command resumes it."


def _sections(result: TuningResult) -> Iterator[Section]:
    if result["test_rows"]:
        exhibits = [Exhibit("scores", "The model and its baselines", held_out_table(result))]
        if result.get("further_scores"):
            exhibits.append(Exhibit("further-scores", "Further scores", further_table(result)))
        if by_class := result["per_class"]:
            caption = f"The chosen model, by {nouns_of(by_class)['label']} (%)"
            exhibits += [Exhibit("classes", caption, class_table(by_class)), _confusions(by_class)]
        yield Section(f"On {tested_units(result)}", exhibits)
    facts = run_facts(result)
    if versions := result.get("versions"):
        facts["Versions"] = ", ".join(f"{name} {number}" for name, number in versions.items())
    yield Section("The chosen model", facts=facts)
    if weights := result.get("feature_weights"):
        rows = [(name, f"{weight:.4g}") for name, weight in heaviest_first(weights)[:MAX_FEATURES]]
        caption = WEIGHTS
        if len(weights) > MAX_FEATURES:
            caption += f" These are the top {MAX_FEATURES}."
        table = TextTable(("feature", "weight"), rows)
        yield Section("Feature weights", [Exhibit("feature-weights", caption, table)])
    if templates := result.get("templates"):
        yield Section(f"Its templates, as in {TEMPLATES}", listing=templates)
    if result.get("finalists"):
        caption = f"With fresh training seeds, on the {unit_of(result)}s that the search chose by"
        yield Section("Finalists", [Exhibit("finalists", caption, finalists_table(result))])
    if result.get("families"):
        caption = " ".join(
            ["Each learner's part in the search and in the model.", *result["notes"]]
        )
        yield Section("Learners", [Exhibit("learners", caption, families_table(result))])
    if result.get("ensemble"):
        caption = "The model is the weighted mean of their probabilities"
        yield Section("Ensemble", [Exhibit("ensemble", caption, members_table(result))])
    if stability := stability_of(result):
        pairs = zip(stability["folds"], result["feature_names"], strict=False)
        kept = sorted(pairs, key=lambda pair: -pair[0])
        table = TextTable(("feature", "folds"), [(name, str(n)) for n, name in kept[:MAX_FEATURES]])
        caption = f"How many of the {result['folds']} folds keep each chosen feature"
        if len(kept) > MAX_FEATURES:
            caption += f" (the first {MAX_FEATURES})"
        yield Section("Stability of the selection", [Exhibit("stability", caption, table)])
    if result["front"]:
        caption = "gaopt predict --point N uses any of these"
        yield Section("Pareto front", [Exhibit("front", caption, front_table(result))])
    if result["rules"]:
        rules = TextTable(("rule",), [(rule,) for rule in result["rules"]])
        yield Section("Rules", [Exhibit("rules", f"Learned from {all_trained(result)}", rules)])


def _confusions(by_class: ClassReport) -> Exhibit:
    if "nouns" not in by_class and len(by_class["classes"]) <= MAX_MATRIX_CLASSES:
        return Exhibit("confusion", "Confusion matrix", confusion_matrix(by_class))
    return Exhibit("confusion", "The most frequent confusions", confusion_list(by_class))


def _unfinished_page(run: RunFolder) -> Page:
    (trace,) = traces_of(run)
    fits, names = trace.journal.fits, trace.journal.header["feature_names"]
    best = best_fit(fits)
    verdict = [
        "This search has not finished, so it has no test score. The same command resumes it.",
        f"Its search score after {len(fits):,} fits, {show_score(best.score, trace.scoring)}, is "
        "optimistic: it is the best that the search saw.",
    ]
    facts = {
        "Features": show_list([f"{names[i]} ({i + 1})" for i in best.candidate.features]),
        "Parameters": show_params(best.candidate.params),
    }
    title = _title(trace.dataset, trace.learner, trace.method.name)
    return Page(title, verdict, [Section("The best model so far", facts=facts)])
