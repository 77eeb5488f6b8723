"""The score on unseen units against a panel's size or cost."""

from collections.abc import Iterator
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from gaopt.report.canvas import BLACK, Chart, add_heading, label, method_style, plotted
from gaopt.report.export import file_suffixes
from gaopt.runs.folder import RunFolder
from gaopt.runs.records import DatasetFindings
from gaopt.search.methods import recorded_method
from gaopt.stats.display import score_label

CAPTION = (
    "Test scores of each search's best panel up to a size or cost. The ring and its 95% interval "
    "mark the smallest that ties with the best, which was picked by these same scores."
)
WIDE_RANGE = 12  # From this ratio on, a linear axis would crowd the small panels.


def panel_charts(run: RunFolder) -> Iterator[Chart]:
    """One for each data set and learner of a comparison with `--pareto`."""
    if run.kind != "comparison" or not (result := run.result):
        return
    for name, suffix in file_suffixes(result["datasets"]).items():
        section = result["datasets"][name]
        if "pareto" not in section:
            continue
        for learner, ending in file_suffixes(result["learners"]).items():
            title = f"{name}, {learner}" if ending else name
            draw = partial(
                _draw, section=section, learner=learner, scoring=result["scoring"], title=title
            )
            yield Chart(f"panels{suffix}{ending}", CAPTION, draw)


def _draw(ax: Axes, section: DatasetFindings, learner: str, scoring: str, title: str) -> None:
    fronts = section["pareto"]
    sizes = [panel["at_most"] for panel in fronts["panels"]]
    for system, summary in section["methods"].items():
        method = summary["method"]
        if summary["learner"] != learner or recorded_method(method).is_floor:
            continue
        if own := [panel for panel in fronts["panels"] if panel["system"] == system]:
            # What is best up to one size stays so until the next.
            x = [*(panel["at_most"] for panel in own), max(sizes)]
            y = [plotted(panel["test_score"], scoring) for panel in (*own, own[-1])]
            style = method_style(method, markersize=4, linewidth=1.2, markevery=slice(len(own)))
            ax.step(x, y, where="post", label=label(method), **style)
        else:
            style = method_style(method, marker="", linewidth=1)
            ax.axhline(plotted(summary["test_score"], scoring), label=label(method), **style)
    tie = fronts["smallest_tie"]
    if tie and section["methods"][tie["system"]]["learner"] == learner:
        size, score = tie["at_most"], plotted(tie["test_score"], scoring)
        name = "cheapest tie" if fronts["by_cost"] else "smallest tie"
        ax.plot(size, score, "o", color=BLACK, markersize=11, fillstyle="none", label=name)
        if tie["interval"]:
            ends = [plotted(end, scoring) for end in tie["interval"]]
            ax.plot([size, size], ends, color=BLACK, linewidth=0.8, marker="_")
    if min(sizes) > 0 and max(sizes) / min(sizes) >= WIDE_RANGE:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(
            LogLocator(subs=(1,) if max(sizes) > 300 * min(sizes) else (1, 2, 5))
        )
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        ax.xaxis.set_minor_locator(NullLocator())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=not fronts["by_cost"], min_n_ticks=1))
    ax.set_xlabel("cost, at most" if fronts["by_cost"] else "features, at most")
    ax.set_ylabel(label(f"test {score_label(scoring)}"))
    add_heading(ax, title, 2)
