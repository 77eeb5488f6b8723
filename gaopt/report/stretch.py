"""An axis that shows all scores, and still tells the best ones apart."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from gaopt.stats.display import direction
from gaopt.stats.metrics import Floats

CRAMPED = 8  # The scores that matter would get less than one part in so many of a linear axis.
TICKS = 6


def name_scores(
    ax: Axes, name: str, scoring: str, settled: Sequence[float], is_across: bool = False
) -> None:
    """Label the axis of all that is drawn, and stretch it if the `settled` scores need that.

    Early or trivial scores lie far from those. So the axis is then linear near the best of them,
    and logarithmic in the distance from there.
    """
    axis = ax.xaxis if is_across else ax.yaxis
    low, high = axis.get_data_interval()
    best = max(settled) if direction(scoring) > 0 else min(settled)
    span = max(settled) - min(settled)
    if not 1e-6 * abs(best) < span < (high - low) / CRAMPED:
        axis.set_label_text(name)
        return
    span = max(span, (high - low) / 200)

    def stretched(scores: Floats) -> Floats:
        return np.arcsinh((scores - best) / span)

    def plain(places: Floats) -> Floats:
        return best + span * np.sinh(places)

    (ax.set_xscale if is_across else ax.set_yscale)("function", functions=(stretched, plain))
    start, end = stretched(np.array([low, high]))
    margin = 0.05 * (end - start)
    places = np.linspace(start, end, TICKS - is_across)
    leeway = np.array([-margin, margin])
    axis.set_major_locator(FixedLocator([_roundest(*plain(at + leeway)) for at in places]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:z.8g}"))
    axis.set_minor_locator(NullLocator())
    (ax.set_xlim if is_across else ax.set_ylim)(*plain(np.array([start, end]) + leeway))
    axis.set_label_text(f"{name}\n(scale stretched near the best)")


def _roundest(low: float, high: float) -> float:
    """The number between these that has the fewest digits."""
    power = 10.0 ** math.ceil(math.log10(high - low))
    steps = (power * share for share in (10, 5, 1, 0.5, 0.1))
    return next(tick for step in steps if (tick := math.ceil(low / step) * step) <= high)
