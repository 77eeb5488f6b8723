"""A learning curve as a table, as figures and as a page."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from gaopt.report import canvas
from gaopt.report.page import Exhibit, Page, Section
from gaopt.report.text import TextTable
from gaopt.report.verdicts import conditions
from gaopt.runs.folder import RunFolder
from gaopt.runs.records import Band, CurvePoint, CurveResult, tested_units, unit_of
from gaopt.stats.display import direction, score_label, show_score

Varied = Literal["parameters", "joint"]
VARIED: dict[Varied, str] = {"parameters": "parameters", "joint": "features and parameters"}
STYLES = (
    (canvas.BLUE, "o", ""),
    (canvas.RED, "^", "//"),
    (canvas.GREEN, "s", ".."),
    (canvas.PINK, "D", "\\\\"),
)
CAPTION = "Spread is the width of the settings' middle half; best is picked on the test data"


def _width(band: Band) -> float:
    return float(band["upper_quartile"] - band["lower_quartile"])


def _best(band: Band, scoring: str) -> float:
    return band["max"] if direction(scoring) > 0 else band["min"]


def _points(result: CurveResult, learner: str) -> list[CurvePoint]:
    return [point for point in result["points"] if point["learner"] == learner]


def curve_table(result: CurveResult) -> TextTable:
    """Each learner's default score and bands at each size."""
    header = (
        "learner",
        f"{unit_of(result)}s",
        "default",
        "grid best",
        "grid spread",
        "joint best",
        "joint spread",
    )
    rows = []
    for learner in result["learners"]:
        for point in _points(result, learner):
            bands = [
                figure
                for b in VARIED
                for figure in (_best(point[b], result["scoring"]), _width(point[b]))
            ]
            scores = (show_score(each, result["scoring"]) for each in (point["default"], *bands))
            rows.append((learner, str(point["rows"]), *scores))
    return TextTable(header, rows)


def curve_findings(result: CurveResult) -> Iterator[str]:
    """The warnings, and a sentence for each learner."""
    yield from result.get("warnings", [])
    for learner in result["learners"]:
        first, last = (_points(result, learner)[end] for end in (0, -1))
        changes = (
            f"{varied} goes from {show_score(_width(first[band]), result['scoring'])} to "
            f"{show_score(_width(last[band]), result['scoring'])}"
            for band, varied in VARIED.items()
        )
        yield (
            f"{learner}, from {first['rows']:,} to {last['rows']:,} training {unit_of(result)}s: "
            f"the spread due to {'; that due to '.join(changes)}."
        )
    if direction(result["scoring"]) < 0:
        yield f"The score is {score_label(result['scoring'])}."
    yield from conditions(result)


def curve_page(run: RunFolder) -> Page:
    """The page of a learning curve, finished or not."""
    if (result := run.result) is None:
        return Page("An unfinished learning curve", ["The same command resumes it."])
    heading = f"{score_label(result['scoring'])} on {result['test_rows']:,} {tested_units(result)}"
    section = Section(heading, [Exhibit("curve", CAPTION, curve_table(result))])
    return Page(f"Learning curve on {result['dataset']}", list(curve_findings(result)), [section])


def curve_charts(result: CurveResult) -> Iterator[canvas.Chart]:
    """A chart for each band."""
    for band, varied in VARIED.items():
        caption = f"Test scores over settings of the {varied}, at each training size."
        yield canvas.Chart(band, caption, partial(_draw, result=result, band=band))


def _draw(ax: Axes, result: CurveResult, band: Varied) -> None:
    scale = canvas.scale_of(result["scoring"])
    for learner, (colour, marker, hatch) in zip(result["learners"], cycle(STYLES)):
        points, name = _points(result, learner), canvas.label(learner, 16)
        rows = [point["rows"] for point in points]
        bands = [point[band] for point in points]
        marks = [
            (each["lower_quartile"], each["upper_quartile"], _best(each, result["scoring"]))
            for each in bands
        ]
        low, high, best = scale * np.transpose(marks)
        default = [scale * point["default"] for point in points]
        ax.plot(rows, best, color=colour, marker=marker, label=f"{name}: best")
        # A narrow legend cannot give each learner a column, so every entry names its own.
        untuned, middle = f"{name}: default", f"{name}: middle half"
        ax.plot(rows, default, "--", color=colour, marker=marker, mfc="white", label=untuned)
        ax.fill_between(rows, low, high, color=colour, alpha=0.2, hatch=hatch, label=middle)
    ax.set_xscale("log")
    ax.set_xticks(rows, [f"{size:,}" for size in rows])
    ax.minorticks_off()
    ax.set_xlabel(f"training {unit_of(result)}s (logarithmic scale)")
    ax.set_ylabel(canvas.label(f"test score: {score_label(result['scoring'])}"))
    title = f"{result['dataset']}: {VARIED[band]}"
    canvas.add_heading(ax, title, legend_columns=min(4, len(result["learners"])))
