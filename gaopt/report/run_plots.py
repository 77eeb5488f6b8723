"""The figures of one search."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from gaopt.report import arc_plots, canvas, model_plots, parameter_plots
from gaopt.report.canvas import BLACK, Chart, add_heading, method_style, scale_of, search_axis
from gaopt.report.cost_plots import MEASURES, Measure, draw_cost
from gaopt.report.driver_plots import driver_charts
from gaopt.report.feature_plots import draw_population, shows_selection
from gaopt.report.formula_plots import formula_charts
from gaopt.report.probability_plots import probability_charts
from gaopt.report.run_facts import learner_of
from gaopt.report.sources import traces_of
from gaopt.report.stretch import name_scores
from gaopt.runs.folder import RunFolder
from gaopt.runs.predictions import AS_TABLE, read_forecasts
from gaopt.runs.records import Step, TuningResult, floor_of
from gaopt.runs.replacing import result_home
from gaopt.search.methods import GA, UNTUNED, Method
from gaopt.stats.display import direction


@dataclass(frozen=True)
class Searched:
    """What the figures need of a search, from its folder or from a search estimator."""

    title: str
    learner: str
    method: Method
    scoring: str
    history: Sequence[Step]
    feature_names: Sequence[str]
    evaluations: Iterable[parameter_plots.Evaluation]
    front: Sequence[tuple[float, float]]  # Each point's size or cost, and its score.
    has_costs: bool
    weights: Mapping[str, float] | None
    default_score: float | None = None


def run_charts(run: RunFolder) -> Iterator[Chart]:
    """The figures that this run has the data for, the main one first."""
    result = run.result or {}
    for trace in traces_of(run):
        learner = learner_of(run.result) if run.result else trace.learner
        front = result.get("front", [])
        title = f"{trace.dataset}: {learner}, {trace.method.name}"
        if trace.method.is_floor and run.result:
            title = f"{trace.dataset}: the {floor_of(run.result)}"
        searched = Searched(
            title,
            learner,
            trace.method,
            trace.scoring,
            run.history,
            trace.journal.header["feature_names"],
            trace.journal.evaluations(),
            [(each.get("cost", len(each["features"])), each["search_score"]) for each in front],
            any("cost" in point for point in front),
            result.get("feature_weights"),
            result.get("default_search_score"),
        )
        if not searched.history:
            yield Chart(
                "fitness",
                f"The best search score so far, within the first {trace.method.step_name}.",
                partial(draw_cost, groups={trace.method.name: [trace]}, cost="fits", title=title),
            )
        yield from search_charts(searched)
        yield from formula_charts(trace.journal.construction)
        if run.result:
            yield from _test_charts(run.result, result_home(run.folder))


def _test_charts(result: TuningResult, home: Path) -> Iterator[Chart]:
    yield from driver_charts(result)
    if "quantity" in result and (home / AS_TABLE).exists():
        draw = partial(model_plots.draw_residuals, folder=home, title=result["dataset"])
        yield Chart("residuals", model_plots.RESIDUALS, partial(draw, quantity=result["quantity"]))
    if result["per_class"] and (forecasts := read_forecasts(home)):
        yield from probability_charts(forecasts, result)
    if specimens := result.get("specimens"):
        draw = partial(arc_plots.draw_specimens, specimens=specimens)
        yield Chart("sentences", arc_plots.CAPTION, draw, is_wide=True)


def search_charts(searched: Searched) -> Iterator[Chart]:
    """The figures that need no test units, the main one first."""
    history, step_name = searched.history, searched.method.step_name
    if history:
        caption = f"The best search score so far, and the mean of each {step_name}."
        draw = partial(_draw_fitness, searched=searched)
        is_flat = len({(step["best"], step["mean"]) for step in history}) == 1
        yield Chart("fitness", caption, draw, is_blank=is_flat)
    if searched.weights:
        draw = partial(model_plots.draw_weights, weights=searched.weights)
        yield Chart("weights", model_plots.WEIGHTS, draw, is_in_report=False)  # It has the table.
    if history and searched.method.selects:
        names = searched.feature_names
        yield Chart(
            "features",
            f"The share of each {step_name}'s candidates that use each feature.",
            partial(draw_population, history=history, names=names, step_name=step_name),
            is_in_report=shows_selection(history),
        )
    if searched.front:
        each = "cost" if searched.has_costs else "number of features"
        caption = f"The best search score for each {each}."
        yield Chart("front", caption, partial(_draw_front, searched=searched))
    if effects := parameter_plots.parameter_effects(searched.evaluations):
        draw = partial(parameter_plots.draw_parameters, effects=effects, title=searched.learner)
        yield Chart("parameters", parameter_plots.CAPTION, partial(draw, scoring=searched.scoring))
    for measure, caption in MEASURES.items():
        if searched.method.searches and any(measure in step for step in history):
            draw = partial(_draw_measure, searched=searched, measure=measure)
            yield Chart(measure, caption, draw, is_in_report=measure != "diversity")


def _draw_fitness(ax: Axes, searched: Searched) -> None:
    """The best score so far and each step's mean and spread, beside the default's score."""
    history, scoring = searched.history, searched.scoring
    scale, steps = scale_of(scoring), [step["step"] for step in history]
    best, mean = canvas.plotted(np.transpose([(s["best"], s["mean"]) for s in history]), scoring)
    std, better = scale * np.array([step["std"] for step in history]), direction(scoring)
    style = method_style(searched.method.name)
    ax.plot(steps, best, markersize=5, markevery=_spacing(ax, steps), label="best so far", **style)
    ax.plot(steps, mean, color=BLACK, linewidth=0.8, marker=".", markersize=4, label="mean")
    if len(steps) > 1:
        low, high = mean - better * std, better * np.minimum(better * mean + std, better * best)
        ax.fill_between(steps, low, high, color=style["color"], alpha=0.15, lw=0, label="± 1 s.d.")
    if searched.default_score is not None:
        default = canvas.plotted(searched.default_score, scoring)
        ax.axhline(default, label="default learner", **method_style(UNTUNED.name, marker=""))
        ax.update_datalim([(steps[0], default)])  # Or it could lie on the very edge.
        ax.autoscale()
    canvas.count_along(ax, searched.method.step_name)
    name_scores(ax, search_axis(scoring), scoring, [best[-1], *mean[len(steps) // 2 :]])
    add_heading(ax, searched.title)


def _draw_measure(ax: Axes, searched: Searched, measure: Measure) -> None:
    recorded = [step for step in searched.history if measure in step]
    steps, values = [step["step"] for step in recorded], [step[measure] for step in recorded]
    style = method_style(searched.method.name)
    ax.plot(steps, values, markersize=5, markevery=_spacing(ax, steps), **style)
    canvas.count_along(ax, searched.method.step_name)
    ax.set_ylabel(measure)
    add_heading(ax, searched.title)


def _spacing(ax: Axes, steps: Sequence[int]) -> int:
    """Every so many steps get a marker, so that the markers do not touch."""
    return 1 + int(len(steps) / (7 * canvas.room(ax)))


def _draw_front(ax: Axes, searched: Searched) -> None:
    costs, scores = np.transpose(searched.front)
    scores = canvas.plotted(scores, searched.scoring)
    ax.step(costs, scores, where="post", **method_style(GA.name))
    offset = (4, -11) if direction(searched.scoring) > 0 else (4, 4)  # Clear of the stairs.
    for number, place in enumerate(zip(costs, scores, strict=True), 1):
        ax.annotate(str(number), place, xytext=offset, textcoords="offset points")
    ax.margins(0.08, 0.12)
    if searched.has_costs:
        ax.set_xlabel("cost")
    else:
        canvas.count_along(ax, "features")
    ax.set_ylabel(search_axis(searched.scoring))
    add_heading(ax, "Pareto front, with each point's number")
