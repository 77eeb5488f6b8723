"""What the page of a comparison says."""

from collections.abc import Iterator

from gaopt.report import panel_tables
from gaopt.report.comparison_summary import (
    methods_table,
    pairs_caption,
    pairs_table,
    sections,
    winners_table,
)
from gaopt.report.export import file_suffixes
from gaopt.report.page import Exhibit, Page, Section
from gaopt.report.text import TextTable
from gaopt.runs.folder import RunFolder
from gaopt.runs.records import DatasetFindings, Diagnosis, Findings
from gaopt.stats.display import direction, score_label, show_score

UNFINISHED = (
    "This comparison has not finished, so it has no test scores and no verdict yet.",
    "The figures show the optimistic search scores so far. The same command resumes it.",
)


def comparison_page(run: RunFolder) -> Page:
    """The page of a comparison, finished or not."""
    if (result := run.result) is None:
        return Page("An unfinished comparison", UNFINISHED)
    # The mean over several data sets comes last, and its files have no suffix.
    suffixes = [*file_suffixes(result["datasets"]).values(), ""]
    parts = [
        Section(heading, list(_exhibits(section, result["scoring"], suffix)))
        for (heading, section), suffix in zip(sections(result).items(), suffixes, strict=False)
    ]
    for (name, data), suffix in zip(result["datasets"].items(), suffixes, strict=False):
        if panels := list(_panel_exhibits(data, result["scoring"], suffix)):
            parts.append(Section(f"Panels of features on {name}", panels))
    winners = [
        Exhibit(f"winners{suffix}", f"What each search chose on {name}", table)
        for (name, data), suffix in zip(result["datasets"].items(), suffixes, strict=False)
        if (table := winners_table(data, result["scoring"])).rows
    ]
    if winners:
        parts.append(Section("Each fold's winner", winners))
    title = f"Comparison on {', '.join(result['datasets'])}: {', '.join(result['learners'])}"
    return Page(title, result["verdict"], parts)


def _exhibits(section: Findings, scoring: str, suffix: str) -> Iterator[Exhibit]:
    first, second = ("search", "test")[:: direction(scoring)]
    caption = (
        f"Scores: {score_label(scoring)}. Optimism is the {first} score less the {second} score."
    )
    yield Exhibit(f"methods{suffix}", caption, methods_table(section, scoring))
    if (pairs := pairs_table(section, scoring)).rows:
        yield Exhibit(f"pairs{suffix}", pairs_caption(section, scoring), pairs)
    if diagnosis := section["diagnosis"]:
        caption = "Test scores: each learner's range, and the gap between learners"
        yield Exhibit(f"diagnosis{suffix}", caption, _diagnosis_table(section, diagnosis, scoring))


def _panel_exhibits(data: DatasetFindings, scoring: str, suffix: str) -> Iterator[Exhibit]:
    if fronts := data.get("pareto"):
        table = panel_tables.panels_table(fronts, scoring)
        yield Exhibit(f"panels{suffix}", panel_tables.panels_caption(fronts), table)
    if (table := panel_tables.stability_table(data)).rows:
        yield Exhibit(f"stability{suffix}", panel_tables.STABILITY, table)


def _diagnosis_table(section: Findings, diagnosis: Diagnosis, scoring: str) -> TextTable:
    ranges, gaps = diagnosis["ranges"], diagnosis["gaps"]
    scores = {(s["learner"], s["method"]): s["test_score"] for s in section["methods"].values()}
    figures: dict[str, list[float | None]] = {
        m: [*(scores[learner, m] for learner in ranges), gap] for m, gap in gaps.items()
    }
    figures["range"] = [*ranges.values(), None]
    rows = [(name, *(show_score(each, scoring) for each in row)) for name, row in figures.items()]
    return TextTable(("method", *ranges, "gap"), rows)
