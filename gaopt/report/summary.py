"""A result as a terminal shows it: one screen, with the delivered model first."""

from collections.abc import Iterator, Mapping, Sequence

from rich.cells import cell_len

from gaopt.report.class_tables import class_table, confusion_list, confusion_matrix
from gaopt.report.formulas import formulas_text
from gaopt.report.run_facts import TIMBL_OPTIONS, all_trained, model_facts, search_facts
from gaopt.report.run_tables import front_table, further_table, held_out_table, importance_table
from gaopt.report.screen import WIDTH, clipped, fitted, wrapped
from gaopt.report.text import TextTable
from gaopt.report.verdicts import conditions, default_verdict, no_drivers, weakest_class
from gaopt.runs.insight_records import is_clear
from gaopt.runs.records import TuningResult
from gaopt.stats.display import score_label, show_score
from gaopt.studies.evaluation import Evaluation
from gaopt.text import printable

# The report has whatever goes beyond these.
FACT_LINES, MAIN_DRIVERS, MAIN_CONFUSIONS, MOST_LISTED = 3, 5, 5, 10
BESIDE_FORMULAS = 3  # Drivers, where formulas need the room.


def run_text(result: TuningResult) -> str:
    """A search's result, as the command prints it."""
    model, search = model_facts(result), search_facts(result)
    indent = max(map(len, [*model, *search])) + 2
    parts = [_facts(model, indent)]
    if result["test_rows"]:
        parts.append(fitted(held_out_table(result)))
    if result.get("further_scores"):
        parts.append(fitted(further_table(result)))
    findings = [*default_verdict(result), weakest_class(result), *conditions(result)]
    parts += [_sentences(findings), _drivers(result), formulas_text(result), *_listings(result)]
    parts.append(_facts(search, indent))
    warnings = [f"Warning: {warning}" for warning in result.get("warnings", [])]
    parts.append(_sentences([*result.get("notes", []), *result.get("advice", []), *warnings]))
    return "\n\n".join(filter(None, parts))


def _facts(facts: Mapping[str, str], indent: int) -> str:
    shown = []
    for name, fact in facts.items():
        if name == TIMBL_OPTIONS and cell_len(fact) > WIDTH - indent:  # They get copied.
            fact = "too long for a line; see report.html"
        lines = wrapped(fact, WIDTH - indent, FACT_LINES)
        shown.append(f"{name + ':':<{indent}}" + f"\n{' ' * indent}".join(lines))
    return "\n".join(shown)


def _sentences(sentences: Sequence[str | None]) -> str:
    return "\n".join(line for sentence in sentences if sentence for line in wrapped(sentence))


def _drivers(result: TuningResult) -> str:
    if not (clear := list(filter(is_clear, result.get("importance", [])))):
        return _sentences([no_drivers(result)])
    most = BESIDE_FORMULAS if result.get("constructed") else MAIN_DRIVERS
    part = f", top {most} of {len(clear)}" if len(clear) > most else ""
    return fitted(importance_table(clear[:most], f"What drives it{part}"))


def _listings(result: TuningResult) -> Iterator[str]:
    by_class = result["per_class"]
    if by_class and "nouns" in by_class:
        errors = confusion_list(by_class, MAIN_CONFUSIONS)
        if errors.rows:
            yield f"Its main confusions:\n{fitted(errors)}"
    if rules := result["rules"]:
        yield _shortened(f"Rules, learned from {all_trained(result)}:", rules)
    if result["front"]:
        header, *points = _front_lines(result)
        yield _shortened(f"Pareto front; predict --point N uses any point:\n{header}", points)
    if result["front"] and result.get("finalists"):
        yield "Without --point, predict uses the best finalist, which may be off the front."


def _shortened(heading: str, lines: Sequence[str]) -> str:
    """The last line stays: it is the rule for all other rows, or the front's best point."""
    if (more := len(lines) - MOST_LISTED) > 1:
        lines = [*lines[: MOST_LISTED - 1], f"({more} more in report.html)", lines[-1]]
    return "\n".join([heading, *map(clipped, lines)])


def _front_lines(result: TuningResult) -> list[str]:
    """The long lists of features go last, so that the figures stand beside the point."""
    table, has_templates = front_table(result), result.get("templates")
    header, *rows = (
        (point, *figures, params if has_templates else features)
        for point, features, params, *figures in (table.header, *table.rows)
    )
    return list(map(clipped, TextTable(header, rows, labels=len(header)).text().splitlines()))


def facts_text(facts: Mapping[str, str]) -> str:
    """Named facts, in aligned lines."""
    width = max(map(len, facts)) + 2
    return "\n".join(f"{name + ':':<{width}}{printable(fact)}" for name, fact in facts.items())


def evaluation_text(result: Evaluation, per_class: bool) -> str:
    """One setting's score, as `gaopt evaluate` prints it."""
    scoring, by_class, units = result["scoring"], result["per_class"], f"{result['unit']}s"
    given = f"the {'dev' if result.get('on_dev') else 'test'} {units}"
    how = f"{result['folds']}-fold cross-validation" if result["folds"] else given
    count = f"{result['n_rows']} {units}"
    if by_class and (nouns := by_class.get("nouns")):
        total = sum(scores["support"] for scores in by_class["classes"].values())
        right = round(by_class["micro"]["recall"] * total)
        count = f"{right} of {total} {nouns['counted']} right in {count}"
    elif result["n_correct"] is not None:
        count = f"{result['n_correct']} of {result['n_rows']} right"
    score = show_score(result["score"], scoring)
    parts = [printable(f"{score_label(scoring)}: {score} ({count}, on {how})")]
    if result.get("further_scores"):
        parts.append(further_table(result, "Further scores").text())
    if per_class and by_class:
        confusions = confusion_list if "nouns" in by_class else confusion_matrix
        parts += [class_table(by_class).text(), confusions(by_class).text()]
    return "\n\n".join(parts)
