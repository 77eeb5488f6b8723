"""What the page of one search says."""

from collections.abc import Iterator

from gaopt.report.class_tables import class_table, confusion_list, confusion_matrix, nouns_of
from gaopt.report.driver_plots import IMPORTANCE_MEANS
from gaopt.report.formulas import NOTATION, formulas_table, how_constructed
from gaopt.report.model_plots import WEIGHTS, heaviest_first
from gaopt.report.page import Exhibit, Page, Section
from gaopt.report.run_facts import (
    TEMPLATES,
    all_trained,
    best_single_facts,
    is_best_single,
    is_flattered,
    learner_of,
    model_facts,
    search_facts,
    stability_of,
)
from gaopt.report.run_tables import (
    families_table,
    finalists_table,
    front_table,
    further_table,
    held_out_scores,
    held_out_table,
    importance_table,
    members_table,
)
from gaopt.report.sources import traces_of
from gaopt.report.text import TextTable, show_list, show_params
from gaopt.report.verdicts import conditions, default_verdict, no_drivers, weakest_class
from gaopt.runs.folder import RunFolder
from gaopt.runs.insight_records import is_clear
from gaopt.runs.records import TuningResult, floor_of, team_noun, tested_units, unit_of
from gaopt.search.endings import Ending
from gaopt.search.methods import recorded_method
from gaopt.space.candidate import best_fit
from gaopt.stats.display import is_fraction, show_interval, show_score
from gaopt.stats.metrics import ClassReport

MAX_MATRIX_CLASSES, MAX_FEATURES, MAIN_DRIVERS = 40, 50, 3


def run_page(run: RunFolder) -> Page:
    """The page of a search, finished or not."""
    if (result := run.result) is None:
        return _unfinished_page(run)
    title = _title(result["dataset"], learner_of(result), result["method"])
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
    if drivers := [each["feature"] for each in result.get("importance", []) if is_clear(each)]:
        yield f"The model leans most on: {', '.join(drivers[:MAIN_DRIVERS])}."
    yield from conditions(result)
    is_the_best = is_best_single(result) and not result.get("finalists")
    rank = "the best" if is_the_best else "one of the best"
    where = f" on the dev {units}" if result.get("dev_rows") else ""
    own = result.get("model_search_score", result["search_score"])
    if result.get("scored_on_test"):
        return
    yield (
        f"The search score, {shown(own)}, is optimistic: it is {rank} that the search saw{where}."
    )
    if is_flattered(result):
        yield "The formulas were chosen on the same rows, which flatters it further."
    yield from result.get("advice", [])
    if result["stopped"] == Ending.INTERRUPTED:
        yield "The search was interrupted; the same command resumes it."


def _sections(result: TuningResult) -> Iterator[Section]:
    """The model first, and then the search. A plain search also shows its curve at the top."""
    exhibits = []
    if result["test_rows"]:
        exhibits.append(Exhibit("scores", "The model and its baselines", held_out_table(result)))
    if result.get("further_scores"):
        exhibits.append(Exhibit("further-scores", "Further scores", further_table(result)))
    on_top = ["fitness"] if is_best_single(result) and not result.get("families") else []
    yield Section("The chosen model", exhibits, model_facts(result), charts=on_top)
    yield _drivers(result)
    yield _failures(result)
    yield _formulas(result)
    yield from _makeup(result)
    yield from _search(result)


def _drivers(result: TuningResult) -> Section:
    text, exhibits = [no_drivers(result)], []
    if found := result.get("importance"):
        rows = f"It was measured on {result['importance_rows']:,} {tested_units(result)}."
        text += [f"{IMPORTANCE_MEANS} {rows}", result.get("importance_note")]
        caption = "Each column's importance, as a table"
        exhibits.append(Exhibit("importance", caption, importance_table(found), is_folded=True))
    paragraphs = list(filter(None, text))
    return Section("What drives it", exhibits, charts=("importance", "effects"), text=paragraphs)


def _formulas(result: TuningResult) -> Section:
    text, exhibits = [" ".join(how_constructed(result))], []
    if (made := result.get("construction")) and made["formulas"]:
        caption = f"Gain: the share of the {made['loss']} that each saved, after those above it"
        exhibits.append(Exhibit("formulas", caption, formulas_table(result)))
        text.append(NOTATION)
    return Section("Formulas", exhibits, charts=("formulas",), text=list(filter(None, text)))


def _failures(result: TuningResult) -> Section:
    exhibits = []
    if by_class := result["per_class"]:
        caption = f"The chosen model, by {nouns_of(by_class)['label']} (%)"
        exhibits = [Exhibit("classes", caption, class_table(by_class)), _confusions(by_class)]
    charts = ("precision-recall", "thresholds", "calibration", "residuals", "sentences")
    text = [weakest] if (weakest := weakest_class(result)) else []
    return Section("Where it fails", exhibits, charts=charts, text=text)


def _makeup(result: TuningResult) -> Iterator[Section]:
    if result.get("ensemble"):
        noun, caption = team_noun(result), "The model is the weighted mean of their answers"
        if noun == "vote":
            caption = "The model gives the tree whose arcs get most of their votes"
        is_alone = len(result["ensemble"]) == 1
        members = Exhibit("ensemble", caption, members_table(result), is_folded=is_alone)
        yield Section("Its candidate" if is_alone else f"Members of the {noun}", [members])
    if result["rules"]:
        rules = TextTable(("rule",), [(rule,) for rule in result["rules"]])
        yield Section("Rules", [Exhibit("rules", f"Learned from {all_trained(result)}", rules)])
    if weights := result.get("feature_weights"):
        rows = [(name, f"{weight:.4g}") for name, weight in heaviest_first(weights)[:MAX_FEATURES]]
        caption = WEIGHTS
        if len(weights) > MAX_FEATURES:
            caption += f" These are the top {MAX_FEATURES}."
        table = TextTable(("feature", "weight"), rows)
        yield Section("Feature weights", [Exhibit("feature-weights", caption, table)])
    if templates := result.get("templates"):
        yield Section(f"Its templates, as in {TEMPLATES}", listing=templates)


def _search(result: TuningResult) -> Iterator[Section]:
    facts, exhibits = search_facts(result) | best_single_facts(result), []
    if versions := result.get("versions"):
        facts["Versions"] = ", ".join(f"{name} {number}" for name, number in versions.items())
    if result.get("families"):
        caption = "Each learner's part in the search and in the model"
        exhibits.append(Exhibit("learners", caption, families_table(result)))
    if result.get("finalists"):
        units = f"{unit_of(result)}s"
        caption = f"The finalists, with fresh seeds, on the {units} that the search chose by"
        exhibits.append(Exhibit("finalists", caption, finalists_table(result)))
    charts = ("fitness", "features", "parameters")
    yield Section("The search", exhibits, facts, charts=charts, text=result.get("notes", []))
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
        front = Exhibit("front", caption, front_table(result))
        yield Section("Pareto front", [front], charts=("front", "hypervolume"))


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
