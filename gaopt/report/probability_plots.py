"""Figures of a classifier's probabilities on the test rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from gaopt.report.canvas import BLACK, BLUE, GREEN, GREY, RED, Chart, add_heading, label, plotted
from gaopt.report.thresholds import Cuts, cuts_of, scores_at
from gaopt.runs.predictions import Forecasts
from gaopt.runs.records import TuningResult, threshold_of
from gaopt.stats.display import is_fraction, score_label
from gaopt.stats.metrics import Codes, Floats

MOST_POINTS = 500  # Of a curve. More would only make the page heavy.
BANDS, FEWEST_IN_BAND = 10, 20


def probability_charts(forecasts: Forecasts, result: TuningResult) -> Iterator[Chart]:
    """They are about one class. Of many classes, a report has them only if the score names one."""
    classes, scoring = forecasts.classes, result["scoring"]
    sizes = np.array([forecasts.weights @ (forecasts.true == code) for code in range(len(classes))])
    if np.count_nonzero(sizes) < 2:
        return
    named = _named_class(scoring, classes)
    code = int(np.where(sizes > 0, sizes, np.inf).argmin())
    if named is not None and sizes[named]:
        code = named
    cuts, name = cuts_of(forecasts, code), classes[code]
    if len(cuts.thresholds) < 3:  # They say no more than the confusion matrix.
        return
    is_main, own = len(classes) == 2 or code == named, _threshold(result, classes, code)
    yield Chart(
        "precision-recall",
        f"The more of the class {name} is to be found, the more false alarms come with it.",
        partial(_draw_precision_recall, cuts=cuts, name=name, own=own),
        is_in_report=is_main,
    )
    measure, scores = scores_at(cuts, classes, code, scoring)
    yield Chart(
        "thresholds",
        f"The test score if rows got the class {name} from this probability up. A threshold "
        "that is picked here will do a little worse on new rows.",
        partial(_draw_thresholds, cuts=cuts, name=name, own=own, measure=measure, scores=scores),
        is_in_report=is_main,
    )
    yield Chart(
        "calibration",
        "Test rows in bands of similar probability. On the diagonal, it is true to life.",
        partial(_draw_calibration, forecasts=forecasts, code=code if is_main else None),
        is_in_report=is_main or not is_fraction(scoring),
    )


def _named_class(scoring: str, classes: list[str]) -> int | None:
    """As in `f1:bad` or `cost:bad=5`."""
    argument = scoring.partition(":")[2]
    names = (argument, argument.rpartition("=")[0])
    return next((classes.index(name) for name in names if name in classes), None)


def _threshold(result: TuningResult, classes: list[str], code: int) -> float | None:
    """The probability above which the model gives this class. Among many, none decides alone."""
    if len(classes) > 2:
        return None
    rule = result.get("decision_rule")
    favoured, threshold = (rule and threshold_of(rule)) or (classes[code], 0.5)
    return threshold if favoured == classes[code] else 1 - threshold


def _thinned(values: Floats) -> Floats:
    return values[np.unique(np.linspace(0, len(values) - 1, MOST_POINTS).astype(int))]


def _draw_precision_recall(ax: Axes, cuts: Cuts, name: str, own: float | None) -> None:
    recall, precision = 100 * cuts.recall, 100 * cuts.precision
    shown = f"average precision {cuts.average_precision:.3f}"
    across, up = np.r_[0, _thinned(recall)], np.r_[precision[0], _thinned(precision)]
    ax.step(across, up, where="pre", color=BLUE, label=shown)
    ax.axhline(precision[-1], color=GREY, linestyle="--", linewidth=1, label="guessing")
    if own is not None and (passed := np.count_nonzero(cuts.thresholds > own)):
        ax.plot(recall[passed - 1], precision[passed - 1], "D", color=RED, label="the model")
    ax.set(xlim=(-2, 102), ylim=(-2, 102), xlabel="recall (%)", ylabel="precision (%)")
    add_heading(ax, f"Precision and recall of {name}")


def _draw_thresholds(
    ax: Axes, cuts: Cuts, name: str, own: float | None, measure: str, scores: Floats
) -> None:
    across = _thinned(cuts.thresholds)
    draw = partial(ax.step, across, where="post")
    draw(_thinned(plotted(scores, measure)), color=BLUE, linewidth=2, label=label(measure, 30))
    ax.set_ylabel(label(score_label(measure)))
    if is_fraction(measure):
        draw(_thinned(100 * cuts.precision), color=GREEN, ls="--", linewidth=1, label="precision")
        draw(_thinned(100 * cuts.recall), color=BLACK, ls=":", linewidth=1, label="recall")
        ax.set_ylabel("%")
    if own is not None:
        ax.axvline(own, color=RED, linewidth=1, label=f"the model: {own:.3g}")
    ax.set_xlabel(f"threshold on the probability of {label(name, 30)}")
    add_heading(ax, "The score at each threshold")


def _draw_calibration(ax: Axes, forecasts: Forecasts, code: int | None) -> None:
    """Of one class, or without a `code` of each row's likeliest."""
    counts = forecasts.weights > 0
    probabilities, weights = forecasts.probabilities[counts], forecasts.weights[counts]
    about = probabilities.argmax(axis=1) if code is None else code
    said, is_so = probabilities[np.arange(len(weights)), about], forecasts.true[counts] == about
    band = _bands(said)
    sizes = np.bincount(band, weights)
    stated, seen = (np.bincount(band, weights * each) / sizes for each in (said, is_so))
    low, high = _wilson(seen, sizes**2 / np.bincount(band, weights**2))
    top = 100 * max(stated.max(), high.max())
    ax.plot([0, top], [0, top], color=GREY, linestyle="--", linewidth=1, label="perfect")
    ax.vlines(100 * stated, 100 * low, 100 * high, color=BLUE, alpha=0.4, label="95% interval")
    ax.plot(100 * stated, 100 * seen, color=BLUE, marker="o", markersize=4, label="test rows")
    name = "the likeliest class" if code is None else label(forecasts.classes[code], 30)
    ax.set(xlabel=f"probability of {name} (%)", ylabel="rows that have it (%)")
    add_heading(ax, "Calibration")


def _bands(said: Floats) -> Codes:
    """Each row's band: equal parts of the range, of which small ones join their neighbours."""
    part = np.minimum((BANDS * said / said.max()).astype(np.intp), BANDS - 1)
    band_of, band, held, left = np.zeros(BANDS, np.intp), 0, 0, len(said)
    for place, size in enumerate(np.bincount(part, minlength=BANDS)):
        band_of[place], held, left = band, held + size, left - size
        if min(held, left) >= FEWEST_IN_BAND:
            band, held = band + 1, 0
    return band_of[part]


def _wilson(shares: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """For counts that need not be whole, as weights make them."""
    pull = 1.96**2 / counts
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    return (shares + pull / 2 - reach) / (1 + pull), (shares + pull / 2 + reach) / (1 + pull)
