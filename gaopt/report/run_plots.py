"""Figures of one search."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gaopt.errors import GaoptError
from gaopt.report.canvas import COLOURS, GREY, label, new_axes
from gaopt.report.text import is_fraction, score_label
from gaopt.runs.run import Run


def plot_fitness(run: Run, ax: Axes | None = None) -> Axes:
    """The best score so far, and the population's mean and spread, step by step."""
    if not run.history:
        raise GaoptError(f"{run.folder} has no finished step to plot yet.")
    ax = new_axes(ax)
    header = run._journal.header
    scoring, method = header["identity"]["scoring"], header["identity"]["method"]
    scale = 100 if is_fraction(scoring) else 1
    steps = [step["step"] for step in run.history]
    best, mean, std = (
        scale * np.array([step[key] for step in run.history]) for key in ("best", "mean", "std")
    )
    ax.plot(steps, best, color=COLOURS[0], marker="o", markersize=3, label="best so far")
    ax.plot(steps, mean, color=COLOURS[1], linestyle="-.", marker=".", label="population mean")
    upper = np.minimum(mean + std, best)
    ax.fill_between(steps, mean - std, upper, color=COLOURS[1], alpha=0.15, lw=0, label="± 1 s.d.")
    shown = [*best, *(mean - std)[len(steps) // 4 :]]
    if run.result and run.result["default_search_score"] is not None:
        shown.append(scale * run.result["default_search_score"])
        ax.axhline(shown[-1], color=GREY, linestyle="--", label="default learner")
    # The first, random generations lie so low that they would flatten everything else.
    margin = 0.08 * (max(shown) - min(shown)) or 0.01 * scale
    ax.set_ylim(min(shown) - 3 * margin, max(shown) + margin)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_xlabel("generation" if method == "ga" else "step")
    ax.set_ylabel(label(f"search score: {score_label(scoring)}"))
    ax.set_title(label(f"{header['dataset']}: {header['identity']['learner']}, {method}"))
    ax.legend(loc="lower right", ncols=2, fontsize="small")
    return ax
