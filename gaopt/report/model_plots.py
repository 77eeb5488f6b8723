"""Figures of the chosen model: its residuals, and the weights that it gives the features."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from gaopt.report.canvas import BLACK, BLUE, RED, add_heading, label, name_rows
from gaopt.report.feature_plots import MAX_FEATURES
from gaopt.runs.predictions import read_quantities

RESIDUALS = "The chosen model's errors on the test rows. Above the line it predicts too little."
WEIGHTS = "How much each feature counts in the distance between two rows."
BANDS, FEWEST_IN_BAND = 10, 15


def draw_residuals(ax: Axes, folder: Path, quantity: str, title: str) -> None:
    """The errors of a regression on the test rows."""
    true, predicted = read_quantities(folder)
    residuals, is_crowded = true - predicted, len(true) > 1000
    size, alpha = (5, 0.25) if is_crowded else (14, 0.6)
    ax.scatter(
        predicted, residuals, size, BLUE, alpha=alpha, lw=0, rasterized=is_crowded, label="test row"
    )
    ax.axhline(0, color=BLACK, linewidth=1)
    # Bands of equal predictions would each be an arbitrary share of the rows.
    if (count := min(BANDS, len(true) // FEWEST_IN_BAND, len(np.unique(predicted)))) > 1:
        bands = np.array_split(np.argsort(predicted), count)
        means = [[each[band].mean() for band in bands] for each in (predicted, residuals)]
        ax.plot(*means, color=RED, marker="D", markersize=4, label="mean of similar predictions")
    ax.set_xlabel(f"predicted {label(quantity, 40)}")
    ax.set_ylabel("residual: true less predicted")
    add_heading(ax, f"{title}: residuals")


def heaviest_first(weights: Mapping[str, float]) -> list[tuple[str, float]]:
    """Each feature with its weight, the largest first."""
    return sorted(weights.items(), key=lambda pair: -pair[1])


def draw_weights(ax: Axes, weights: Mapping[str, float]) -> None:
    """The memory-based learner's feature weights, as bars."""
    names, sizes = zip(*heaviest_first(weights)[:MAX_FEATURES], strict=True)
    ax.bar_label(ax.barh(range(len(names)), sizes, color=BLUE), fmt="%.3g", padding=3, fontsize=8)
    ax.margins(x=0.1)
    name_rows(ax, names)
    ax.set_xlabel("weight")
    part = f": the top {len(names)} of {len(weights):,}" if len(names) < len(weights) else ""
    add_heading(ax, f"Feature weights{part}")
