"""How the score depends on each parameter."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gaopt.report.canvas import BLACK, RED, SKY, add_heading, name_rows, plotted, search_axis
from gaopt.report.sources import Trace
from gaopt.runs.records import joins_of
from gaopt.space.formula_genes import formulas_of

MAX_PARAMETERS, MAX_VALUES, MAX_ROWS, BINS = 8, 10, 40, 5
CAPTION = "Search scores by parameter value, with all else varying too."
Evaluation = tuple[dict[str, Any], float]  # A setting's parameters, and its score.
Scores = dict[str, list[float]]  # By the value, or the range of values, as it is shown.


def evaluations_of(traces: Sequence[Trace]) -> Iterator[Evaluation]:
    """Every setting that these searches scored."""
    for trace in traces:
        yield from trace.journal.evaluations()


def parameter_effects(evaluations: Iterable[Evaluation]) -> dict[str, Scores]:
    """The parameters that vary, strongest first; those of one feature, like `metric[3]`, last."""
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    scores: dict[str, Scores] = defaultdict(lambda: defaultdict(list))
    for params, score in _settings(evaluations):
        for name, value in params.items():
            shown = str(value)
            values[name][shown] = value
            scores[name][shown].append(score)
    effects = {name: _group(values[name], scores[name]) for name in values if len(values[name]) > 1}

    def rank(name: str) -> tuple[bool, float]:
        return name.endswith("]"), -np.ptp([np.median(each) for each in effects[name].values()])

    return {name: effects[name] for name in sorted(effects, key=rank)}


def _settings(evaluations: Iterable[Evaluation]) -> Iterator[Evaluation]:
    """Of composed templates and of formulas, only the number is compared."""
    for params, score in evaluations:
        joins, formulas = joins_of(params), formulas_of(params)
        if counted := joins | formulas:
            params = {name: value for name, value in params.items() if name not in counted}
        yield {"composed templates": len(joins), "formulas": len(formulas), **params}, score


def draw_parameters(ax: Axes, effects: dict[str, Scores], scoring: str, title: str) -> None:
    """The spread of the scores for each value of each parameter."""
    names: list[str] = []
    rows: list[float] = []
    quantiles, shown = [], 0
    for parameter, scores in effects.items():
        if shown == MAX_PARAMETERS or len(rows) + len(scores) > MAX_ROWS:
            break
        if shown:
            ax.axhline(len(rows) + 0.5 * shown - 0.75, color="#cccccc", linewidth=0.8)
        for value, each in scores.items():
            rows.append(len(rows) + 0.5 * shown)
            names.append(f"{parameter} = {value}")
            quantiles.append(np.quantile(each, (0.25, 0.5, 0.75, 1)))
        shown += 1
    low, median, high, best = plotted(np.transpose(quantiles), scoring)
    ax.hlines(rows, low, high, color=SKY, linewidth=6, label="middle half")
    ax.plot(median, rows, "|", color=BLACK, markersize=9, markeredgewidth=2, label="median")
    ax.plot(best, rows, "*", color=RED, markersize=8, label="best")
    name_rows(ax, names, rows)
    ax.set_xlabel(search_axis(scoring))
    part = f"{shown} of {len(effects)} " if shown < len(effects) else ""
    add_heading(ax, f"{title}: {part}parameters")


def _group(values: dict[str, Any], scores: Scores) -> Scores:
    """Numbers in order, in ranges if they are many; then the best of the other values."""
    numbers = sorted((v, shown) for shown, v in values.items() if type(v) in (int, float))
    others = [shown for shown, value in values.items() if type(value) not in (int, float)]
    size = 1 if len(numbers) <= MAX_VALUES else -(-len(numbers) // BINS)
    groups: Scores = defaultdict(list)
    for start in range(0, len(numbers), size):
        members = numbers[start : start + size]
        ends = dict.fromkeys(_short(value) for value, _ in (members[0], members[-1]))
        groups[" to ".join(ends)] += [score for _, shown in members for score in scores[shown]]
    others.sort(key=lambda shown: -np.median(scores[shown]))
    groups.update({shown: scores[shown] for shown in others[:MAX_VALUES]})
    if rest := others[MAX_VALUES:]:
        groups[f"{len(rest)} more"] = [score for shown in rest for score in scores[shown]]
    return groups


def _short(number: float) -> str:
    return str(number) if isinstance(number, int) else f"{number:.4g}"
