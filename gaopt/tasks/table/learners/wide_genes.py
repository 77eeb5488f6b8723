"""The wider ranges that learners have when they compete, and what a setting of them costs."""

from collections.abc import Mapping
from typing import Any

from gaopt.space.genes import Choice, Integer, LogReal, Ordered, Real
from gaopt.space.growing import Growth
from gaopt.tasks.learner import Cost, Genes, Large

TREES = Ordered([10, 20, 30, 50, 70, 100, 150, 200, 300, 450, 700, 1000, 1500, 2200, 3200])
_RATE, _LEAVES = LogReal(0.01, 0.3), Integer(2, 256, log=True)
_LEAF_ROWS, _PENALTY, _COLUMNS = Integer(2, 200, log=True), LogReal(0.01, 100), Real(0.05, 1)

LIGHTGBM: Genes = {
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
}
BOOSTING: Genes = {
    "max_iter": TREES,
    "learning_rate": _RATE,
    "max_leaf_nodes": _LEAVES,
    "min_samples_leaf": _LEAF_ROWS,
    "max_features": _COLUMNS,
    "l2_regularization": _PENALTY,
}
XGBOOST: Genes = {
    "n_estimators": TREES,
    "learning_rate": _RATE,
    "max_depth": Integer(1, 10),
    "min_child_weight": LogReal(0.1, 50),
    "colsample_bytree": _COLUMNS,
    "subsample": Real(0.4, 1),
    "reg_lambda": _PENALTY,
}
FOREST: Genes = {
    "n_estimators": Choice([100]),
    "max_features": _COLUMNS,
    "min_samples_leaf": Integer(1, 40, log=True),
}
MLP: Genes = {
    "hidden_layer_sizes": Ordered([[16], [32], [64], [64, 32], [128, 64]]),
    "activation": Choice(["relu", "tanh"]),
    "alpha": LogReal(0.001, 10),
    "learning_rate_init": LogReal(0.001, 0.03),
    "max_iter": Integer(5, 300, log=True),
}

MOST_TREES = 15_000
_ANY_TREES, _MANY_LEAVES = Integer(1, MOST_TREES, log=True), Integer(2, 1024, log=True)
_GROWERS = "gaopt.tasks.table.learners.growers"
LARGE_LIGHTGBM = Large(
    Growth(
        "n_estimators",
        "learning_rate",
        {"num_leaves": 4, "max_cat_to_onehot": 256, "colsample_bytree": 0.6, "cat_smooth": 0.1},
        heeds_deadline=True,
    ),
    {"n_estimators": _ANY_TREES, "num_leaves": _MANY_LEAVES},
    {"max_cat_to_onehot": Ordered([4, 1024]), "cat_smooth": LogReal(5, 100)},
    f"{_GROWERS}:grow_lightgbm",
)
LARGE_BOOSTING = Large(
    Growth("max_iter", "learning_rate", {"max_leaf_nodes": 4, "max_features": 0.6}),
    {"max_iter": _ANY_TREES, "max_leaf_nodes": _MANY_LEAVES},
    grower=f"{_GROWERS}:grow_boosting",
)
LARGE_MLP = Large(
    Growth("max_iter"),
    {"max_iter": Integer(1, 300, log=True), "batch_size": Ordered([200, 512])},
)


def _boosted(trees: int, leaves: float, columns: float) -> float:
    return 0.01 + trees * leaves**0.6 * (0.5 + columns) / 15_000


def _lightgbm(genes: Mapping[str, Any]) -> float:
    return _boosted(genes["n_estimators"], genes["num_leaves"], genes["colsample_bytree"])


def _boosting(genes: Mapping[str, Any]) -> float:
    return 3 * _boosted(genes["max_iter"], genes["max_leaf_nodes"], 1)


def _xgboost(genes: Mapping[str, Any]) -> float:
    return 2 * _boosted(genes["n_estimators"], 1.7 ** genes["max_depth"], genes["colsample_bytree"])


def _extra_trees(genes: Mapping[str, Any]) -> float:
    return 0.08 + genes["max_features"] / genes["min_samples_leaf"] ** 0.3


def _network(genes: Mapping[str, Any]) -> float:
    return genes["max_iter"] * (1 + sum(genes["hidden_layer_sizes"]) / 50) / 300


LIGHTGBM_COST = Cost(_lightgbm, "classes", trees="n_estimators")
BOOSTING_COST = Cost(_boosting, "classes", trees="max_iter")
XGBOOST_COST = Cost(_xgboost, "classes", trees="n_estimators")
FOREST_COST = Cost(lambda genes: 2 * _extra_trees(genes), "symbols")
EXTRA_TREES_COST = Cost(_extra_trees, "symbols")
MLP_COST = Cost(_network, "symbols")
