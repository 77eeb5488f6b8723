"""The figures of one search."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gaopt.report import arc_plots, canvas, model_plots, parameter_plots
from gaopt.report.canvas import BLACK, Chart, add_heading, method_style, scale_of, search_axis
from gaopt.report.cost_plots import draw_cost
from gaopt.report.feature_plots import draw_population
from gaopt.report.sources import traces_of
from gaopt.runs.folder import RunFolder
from gaopt.runs.predictions import AS_TABLE
from gaopt.runs.records import Step, Winner, floor_of
from gaopt.runs.replacing import result_home
from gaopt.search.methods import GA, UNTUNED, Method
from gaopt.stats.display import direction


def run_charts(run: RunFolder) -> Iterator[Chart]:
    """The figures that this run has the data for, the main one first."""
    for trace in traces_of(run):
        step_name = trace.method.step_name
        title = f"{trace.dataset}: {trace.learner}, {trace.method.name}"
        if trace.method.is_floor and run.result:
            title = f"{trace.dataset}: the {floor_of(run.result)}"
        if run.history:
            default = run.result["default_search_score"] if run.result else None
            yield Chart(
                "fitness",
                f"The best search score so far, and the mean of each {step_name}.",
                partial(
                    draw_fitness,
                    run.history,
                    trace.scoring,
                    method=trace.method,
                    default=default,
                    title=title,
                ),
            )
        else:
            yield Chart(
                "fitness",
                f"The best search score so far, within the first {step_name}.",
                partial(draw_cost, groups={trace.method.name: [trace]}, cost="fits", title=title),
            )
        home = result_home(run.folder)
        if run.result and "quantity" in run.result and (home / AS_TABLE).exists():
            draw = partial(model_plots.draw_residuals, folder=home, title=trace.dataset)
            draw = partial(draw, quantity=run.result["quantity"])
            yield Chart("residuals", model_plots.RESIDUALS, draw)
        if run.result and (weights := run.result.get("feature_weights")):
            draw = partial(model_plots.draw_weights, weights=weights)
            yield Chart("weights", model_plots.WEIGHTS, draw)
        if run.history and trace.method.selects:
            names = trace.journal.header["feature_names"]
            yield Chart(
                "features",
                f"The share of each {step_name}'s candidates that use each feature.",
                partial(draw_population, history=run.history, names=names, step_name=step_name),
            )
        if run.result and run.result["front"]:
            draw = partial(_draw_front, front=run.result["front"], scoring=trace.scoring)
            yield Chart("front", "The best search score for each number of features.", draw)
        if effects := parameter_plots.parameter_effects([trace]):
            draw = partial(parameter_plots.draw_parameters, effects=effects, title=trace.learner)
            yield Chart("parameters", parameter_plots.CAPTION, partial(draw, scoring=trace.scoring))
        if run.result and (specimens := run.result.get("specimens")):
            draw = partial(arc_plots.draw_specimens, specimens=specimens)
            yield Chart("sentences", arc_plots.CAPTION, draw, is_wide=True)


def draw_fitness(
    history: Sequence[Step],
    scoring: str,
    ax: Axes | None = None,
    *,
    method: Method,
    default: float | None = None,
    title: str = "",
) -> Axes:
    """The best score so far and each step's mean and spread, beside the `default` score."""
    ax = canvas.new_axes(ax)
    scale, steps = scale_of(scoring), [step["step"] for step in history]
    best, mean = canvas.plotted(np.transpose([(s["best"], s["mean"]) for s in history]), scoring)
    std, better = scale * np.array([step["std"] for step in history]), direction(scoring)
    style = method_style(method.name)
    ax.plot(steps, best, markersize=5, markevery=1 + len(steps) // 50, label="best so far", **style)
    ax.plot(steps, mean, color=BLACK, linewidth=0.8, marker=".", markersize=4, label="mean")
    if len(steps) > 1:
        low, high = mean - better * std, better * np.minimum(better * mean + std, better * best)
        ax.fill_between(steps, low, high, color=style["color"], alpha=0.15, lw=0, label="± 1 s.d.")
    # The first, random generations lie so low that they would flatten everything else.
    shown = [*best, *mean[len(steps) // 4 :]]
    if default is not None:
        shown.append(canvas.plotted(default, scoring))
        ax.axhline(shown[-1], label="default learner", **method_style(UNTUNED.name, marker=""))
    margin = 0.08 * (max(shown) - min(shown)) or 0.01 * (abs(shown[0]) or scale)
    merits = better * np.array(shown)
    canvas.frame(ax, merits.min() - 3 * margin, merits.max() + margin, scoring)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_xlabel(method.step_name)
    ax.set_ylabel(search_axis(scoring))
    add_heading(ax, title)
    return ax


def _draw_front(ax: Axes, front: Sequence[Winner], scoring: str) -> None:
    counts = [len(point["features"]) for point in front]
    scores = [scale_of(scoring) * point["search_score"] for point in front]
    ax.step(counts, scores, where="post", **method_style(GA.name))
    for number, place in enumerate(zip(counts, scores, strict=True), 1):
        ax.annotate(str(number), place, xytext=(5, -13), textcoords="offset points")
    ax.margins(0.08, 0.12)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_xlabel("features")
    ax.set_ylabel(search_axis(scoring))
    ax.set_title("Pareto front, with each point's number")
