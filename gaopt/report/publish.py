"""Filling a folder with its figures, its tables and report.html, from the folder alone."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib

from gaopt.errors import GaoptError
from gaopt.report.canvas import Chart, new_figure, render
from gaopt.report.comparison_page import comparison_page
from gaopt.report.export import FORMATS
from gaopt.report.figures import charts_of, overlay, plot
from gaopt.report.learning_curve import curve_page
from gaopt.report.look import Look
from gaopt.report.methods_text import methods_paragraph
from gaopt.report.run_facts import TEMPLATES
from gaopt.report.run_page import run_page
from gaopt.runs.files import is_plain_file, refuse_link, write_file, write_output
from gaopt.runs.folder import RunFolder
from gaopt.runs.shapes import blaming
from gaopt.text import printable

_PAGES = {"search": run_page, "comparison": comparison_page, "learning-curve": curve_page}
# LaTeX may be missing, and would take a name such as `a_b` or `5%` for its own syntax.
_WITHOUT_LATEX: Any = {"text.usetex": False}


@matplotlib.rc_context(_WITHOUT_LATEX)
def write_report(folder: Path) -> Path:
    """Write everything, and return the path of the page."""
    with blaming(folder):
        run = RunFolder(folder)
        if run.result and (templates := run.result.get("templates")):
            write_file(folder / TEMPLATES, "".join(f"{printable(each)}\n" for each in templates))
        charts = [chart for chart in charts_of(run) if chart.is_in_report]
        saved = _save_charts(run, charts, Look())
        figures = [(chart, images["svg"]) for chart, images, _ in saved if not chart.is_blank]
        page = replace(_PAGES[run.kind](run), methods=methods_paragraph(run))
        if page.methods:
            write_file(folder / "methods.txt", f"{printable(page.methods)}\n")
        for section in page.sections:
            for exhibit in section.exhibits:
                texts = {name: export(exhibit.table) for name, export in FORMATS.items()}
                _save(refuse_link(folder / "tables") / exhibit.name, texts)
        write_file(folder / "report.html", page.html(figures))
    return folder / "report.html"


def needs_report(folder: Path) -> bool:
    """A new result takes the old one's report away, so a report that is there is up to date."""
    return not is_plain_file(folder / "report.html")


def try_report(folder: Path) -> None:
    """After a search. Its result is stored, and a full disk must not keep it from being shown."""
    try:
        write_report(folder)
    except (GaoptError, OSError) as error:
        advice = f"To try again: gaopt report {folder}"
        print(printable(f"Warning: the report is incomplete. {error} {advice}"), file=sys.stderr)


@matplotlib.rc_context(_WITHOUT_LATEX)
def write_figures(folder: Path, look: Look) -> list[Path]:
    """Write a folder's figures, and return their paths."""
    with blaming(folder):
        run = RunFolder(folder)
        return [path for _, _, paths in _save_charts(run, charts_of(run), look) for path in paths]


@matplotlib.rc_context(_WITHOUT_LATEX)
def write_figure(folders: Sequence[Path], kind: str | None, look: Look, out: Path) -> list[Path]:
    """One figure, or else the overlay. `out` is a PNG, SVG or PDF file, or else a folder."""
    extension = out.suffix[1:].lower()
    with blaming(" or ".join(map(str, folders))):
        runs = [RunFolder(folder) for folder in folders]
        figure = plot(runs, kind, None, look).get_figure(True) if kind else overlay(runs, look)
        assert figure is not None
        if extension not in ("png", "svg", "pdf"):
            return _save(out / (kind or "overlay"), render(figure))
        image = render(figure, [extension])[extension]
    out.parent.mkdir(parents=True, exist_ok=True)
    write_output(out, image)
    return [out]


def _save_charts(
    run: RunFolder, charts: Sequence[Chart], look: Look
) -> Iterator[tuple[Chart, dict[str, bytes], list[Path]]]:
    for chart in charts:
        figure = new_figure()
        look.draw(chart, figure.add_subplot())
        images = render(figure)
        folder = run.folder if chart.kind == "fitness" else refuse_link(run.folder / "figures")
        yield chart, images, _save(folder / chart.kind, images)


def _save(stem: Path, contents: Mapping[str, str | bytes]) -> list[Path]:
    stem.parent.mkdir(parents=True, exist_ok=True)
    paths = [stem.with_name(f"{stem.name}.{extension}") for extension in contents]
    for path, content in zip(paths, contents.values(), strict=True):
        write_file(path, content)
    return paths
