"""The formulas that were evolved as features, in words and in a table."""

from collections.abc import Iterator

from gaopt.report.screen import WIDTH, clipped
from gaopt.report.text import TextTable
from gaopt.runs.construction_records import Constructed
from gaopt.runs.records import TuningResult
from gaopt.text import counted

MOST_SHOWN = 3  # In a terminal.
NOTATION = (
    "z() standardises, and days() counts the days between two dates. mean() and share() are taken "
    "over the training rows that have the same values in the columns after “by”; for the target, a "
    "training row's own fold is left out."
)


def formulas_text(result: TuningResult) -> str:
    """The model's formulas that gained most, as a terminal shows them."""
    if not (used := sorted(result.get("constructed", []), key=lambda each: -each["gain"])):
        return ""
    part = f", top {MOST_SHOWN} of {len(used)}" if len(used) > MOST_SHOWN else ""
    loss = result["construction"]["loss"]
    lines = [f"Its formulas{part}, with the {loss} that each saved on rows set aside:"]
    lines += [clipped(f"{_gain(each):>6}  {each['formula']}", WIDTH) for each in used[:MOST_SHOWN]]
    return "\n".join(lines)


def formulas_table(result: TuningResult) -> TextTable:
    """All that passed the guard, in the order in which they were added."""
    rows = [
        (each["formula"], "yes" if each in result["constructed"] else "no", _gain(each))
        for each in result["construction"]["formulas"]
    ]
    return TextTable(("formula", "in the model", "gain"), rows, labels=2)


def how_constructed(result: TuningResult) -> Iterator[str]:
    """The stage, in sentences for a report or a paper. Nothing if it did not run."""
    if not (made := result.get("construction")) or "skipped" in made:
        return
    yield (
        f"Before the search, genetic programming tried {counted(made['tried'], 'formula')} over "
        f"the columns, on a quick model's out-of-fold residuals in {made['rows']:,} rows."
    )
    guard = f"that model's {made['loss']} on {made['guard_rows']:,} other rows"
    if count := len(made["formulas"]):
        yield f"The search could switch on {count:,} of them, which had lowered {guard}."
    else:
        yield f"None was kept, as the best did not clearly lower {guard}."


def _gain(formula: Constructed) -> str:
    return f"{formula['gain']:.1%}"
