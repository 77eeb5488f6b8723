"""The preset behind `--learner auto`."""

import json

from gaopt.search.methods import ISLANDS
from gaopt.space.space import Params
from gaopt.tasks.preset import FoldPlan, Preset, StandIn

FEW_ROWS, MANY_ROWS, MOST_SCORED_ROWS = 2_000, 30_000, 50_000  # They decide on 5, 3 or 1 folds.


def _portfolio(task: str) -> list[Params]:
    from importlib.resources import files  # Not at the top, where it would slow `--help`.

    return json.loads(files(__package__).joinpath("portfolio.json").read_bytes())[task]


def _folds(rows: int) -> FoldPlan:
    if rows < FEW_ROWS:
        return FoldPlan(5)
    if rows < MANY_ROWS:
        return FoldPlan(3)
    return FoldPlan(max(5, rows // MOST_SCORED_ROWS), only_last=True)


AUTO = Preset(
    "auto",
    tasks=("classify", "regress"),
    learners=("lightgbm", "xgboost", "forest", "extra-trees", "mlp", "logistic", "ridge"),
    method=ISLANDS,
    portfolio=_portfolio,
    folds=_folds,
    defaults={"ensemble": 25},
    allows={
        "space": [None, {}],
        "timbl": [None, ""],
        "genes": [()],
        "pareto": [False],
        "race": [False],
        "vote": [1],
        "search": ["both", "params"],
    },
    stand_ins={
        "lightgbm": StandIn(
            "boosting",
            {
                "n_estimators": "max_iter",
                "num_leaves": "max_leaf_nodes",
                "min_child_samples": "min_samples_leaf",
                "colsample_bytree": "max_features",
                "reg_lambda": "l2_regularization",
            },
            "LightGBM would replace boosting, and is about three times as fast.",
        )
    },
)
