"""Which features the searches favoured."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gaopt.report.canvas import NARROW, add_heading, count_along, label, name_rows, room
from gaopt.runs.records import FoldWinner, Step
from gaopt.stats.metrics import Floats

MAX_FEATURES = 30
MOSTLY = 75  # Percent. If most features are used this often, the top ones all look alike.
NEARLY_ALL = 0.6  # The share of all candidates, above which a feature was hardly ever left out.


def shows_selection(history: Sequence[Step]) -> bool:
    """Whether the population's features would be more than a nearly even square."""
    shares = np.array([step["feature_share"] for step in history])
    return bool(shares.mean(axis=0).min() < NEARLY_ALL and np.ptp(shares) > 0)


def draw_population(
    ax: Axes, history: Sequence[Step], names: Sequence[str], step_name: str
) -> None:
    """How much of the population has each feature, step by step."""
    shares = 100 * np.transpose([step["feature_share"] for step in history])
    late = shares[:, len(history) // 2 :].mean(axis=1)
    _heat_map(ax, shares, late, names, "share of the population (%)")
    count_along(ax, step_name)


def draw_selection(
    ax: Axes, searches: Sequence[FoldWinner], names: Sequence[str], title: str
) -> None:
    """How often each method's winners have each feature."""
    systems = list(dict.fromkeys(search["system"] for search in searches))
    chosen = np.zeros((len(names), len(systems)))
    for search in searches:
        chosen[np.array(search["features"]) - 1, systems.index(search["system"])] += 1
    shares = 100 * chosen / [sum(s["system"] == name for s in searches) for name in systems]
    shown = _heat_map(ax, shares, shares.mean(axis=1), names, "searches that kept it (%)", title)
    for (row, column), share in np.ndenumerate(shown):
        colour = "white" if share > 65 else "black"
        ax.text(column + 1, row, f"{share:.0f}", color=colour, size=8, ha="center", va="center")
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len(systems) > 3 else {}
    if room(ax) < NARROW:
        slant = {"rotation": 90}
    ax.set_xticks(range(1, len(systems) + 1), [label(name, 24) for name in systems], **slant)


def _heat_map(
    ax: Axes, shares: Floats, merit: Floats, names: Sequence[str], meaning: str, title: str = ""
) -> Floats:
    """Draw `shares[feature, column]` for the features that stand out, and return those rows."""
    most_are_used = np.median(merit) > MOSTLY
    kept = np.sort(np.argsort(merit if most_are_used else -merit, kind="stable")[:MAX_FEATURES])
    varying = kept[shares[kept].min(axis=1) < 100]
    if len(kept) < len(names) and len(varying):  # Rows that are always full would tell nothing.
        kept = varying if most_are_used else kept
    extent = (0.5, shares.shape[1] + 0.5, len(kept) - 0.5, -0.5)
    # One hue from light to dark needs no colour vision.
    image = ax.imshow(
        shares[kept], "Blues", vmin=0, vmax=100, aspect="auto", extent=extent, interpolation="none"
    )
    ax.figure.colorbar(image, ax=ax, label=meaning, ticks=(0, 50, 100))
    ax.grid(False)
    name_rows(ax, [f"{names[column]} ({column + 1})" for column in kept])
    which = "top" if not most_are_used else "least used" if len(varying) else "first"
    part = f"the {which} {len(kept)} of {len(names):,} " if len(kept) < len(names) else ""
    add_heading(ax, f"{title}: {part}features" if title else f"{part}features".capitalize())
    return shares[kept]
