"""The learners that `--learner auto` chooses among, with wider genes than their own."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from gaopt.space.genes import Choice, Integer, LogReal, Ordered, Real
from gaopt.tasks.learner import Genes

TREES = Ordered([10, 20, 30, 50, 70, 100, 150, 200, 300, 450, 700, 1000, 1500, 2200, 3200])


class Family(NamedTuple):
    genes: Genes
    # Given the genes' values, roughly the seconds to train on 3,000 rows of 20 columns.
    effort: Callable[[Mapping[str, Any]], float]
    # What else slows it: a tree for each class, or an input for each symbol.
    grows_with: Literal["classes", "symbols", None] = None
    stands_in_for: str | None = None  # It takes part only if that one is not installed.
    names: Mapping[str, str] = {}  # Its own names for that one's genes.

    @property
    def counts_trees(self) -> str | None:
        return next((name for name, gene in self.genes.items() if gene is TREES), None)


_RATE, _LEAVES = LogReal(0.01, 0.3), Integer(2, 256, log=True)
_LEAF_ROWS, _PENALTY, _COLUMNS = Integer(2, 200, log=True), LogReal(0.01, 100), Real(0.05, 1)
_FOREST: Genes = {
    "n_estimators": Choice([100]),
    "max_features": _COLUMNS,
    "min_samples_leaf": Integer(1, 40, log=True),
}


def _boosting(trees: int, leaves: float, columns: float) -> float:
    return 0.01 + trees * leaves**0.6 * (0.5 + columns) / 15_000


def _forest(genes: Mapping[str, Any]) -> float:
    return 0.08 + genes["max_features"] / genes["min_samples_leaf"] ** 0.3


def _network(genes: Mapping[str, Any]) -> float:
    return genes["max_iter"] * (1 + sum(genes["hidden_layer_sizes"]) / 50) / 300


FAMILIES = {
    "lightgbm": Family(
        {
            "n_estimators": TREES,
            "learning_rate": _RATE,
            "num_leaves": _LEAVES,
            "min_child_samples": _LEAF_ROWS,
            "colsample_bytree": _COLUMNS,
            "subsample": Real(0.4, 1),
            "reg_lambda": _PENALTY,
            "extra_trees": Choice([False, True]),
            "max_bin": Ordered([15, 63, 255]),
            "min_data_per_group": Ordered([5, 25, 100]),
        },
        lambda p: _boosting(p["n_estimators"], p["num_leaves"], p["colsample_bytree"]),
        "classes",
    ),
    "boosting": Family(
        {
            "max_iter": TREES,
            "learning_rate": _RATE,
            "max_leaf_nodes": _LEAVES,
            "min_samples_leaf": _LEAF_ROWS,
            "max_features": _COLUMNS,
            "l2_regularization": _PENALTY,
        },
        lambda p: 3 * _boosting(p["max_iter"], p["max_leaf_nodes"], 1),
        "classes",
        "lightgbm",
        {
            "n_estimators": "max_iter",
            "num_leaves": "max_leaf_nodes",
            "min_child_samples": "min_samples_leaf",
            "colsample_bytree": "max_features",
            "reg_lambda": "l2_regularization",
        },
    ),
    "xgboost": Family(
        {
            "n_estimators": TREES,
            "learning_rate": _RATE,
            "max_depth": Integer(1, 10),
            "min_child_weight": LogReal(0.1, 50),
            "colsample_bytree": _COLUMNS,
            "subsample": Real(0.4, 1),
            "reg_lambda": _PENALTY,
        },
        lambda p: 2 * _boosting(p["n_estimators"], 1.7 ** p["max_depth"], p["colsample_bytree"]),
        "classes",
    ),
    "forest": Family(_FOREST, lambda p: 2 * _forest(p), "symbols"),
    "extra-trees": Family(_FOREST, _forest, "symbols"),
    "mlp": Family(
        {
            "hidden_layer_sizes": Ordered([[16], [32], [64], [64, 32], [128, 64]]),
            "activation": Choice(["relu", "tanh"]),
            "alpha": LogReal(0.001, 10),
            "learning_rate_init": LogReal(0.001, 0.03),
            "max_iter": Integer(5, 300, log=True),
        },
        _network,
        "symbols",
    ),
    "logistic": Family({"C": LogReal(0.001, 100)}, lambda _: 0.03),
    "ridge": Family({"alpha": LogReal(0.01, 10_000)}, lambda _: 0.01),
}
