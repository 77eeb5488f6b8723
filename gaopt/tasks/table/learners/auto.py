"""The preset behind `--learner auto`."""

import json

from gaopt.search.methods import ISLANDS
from gaopt.space.space import SAMPLE, Params
from gaopt.tasks.preset import FoldPlan, Preset, StandIn

FEW_ROWS, MANY_ROWS = 2_000, 30_000  # They decide on 5, 3 or 1 folds.
MOST_SCORED_ROWS = 25_000
NETWORK_ROWS = 250_000  # The network's opening sees about so many: a sample, or several passes.


def _portfolio(task: str) -> list[Params]:
    from importlib.resources import files  # Not at the top, where it would slow `--help`.

    return json.loads(files(__package__).joinpath("portfolio.json").read_bytes())[task]


def _folds(rows: int) -> FoldPlan:
    if rows < FEW_ROWS:
        return FoldPlan(5)
    if rows < MANY_ROWS:
        return FoldPlan(3)
    return FoldPlan(max(10, rows // MOST_SCORED_ROWS), only_last=True)


def _openings(rows: int) -> list[Params]:
    if rows < MANY_ROWS:
        return []
    booster: Params = {"learner": "lightgbm", "n_estimators": 40, "learning_rate": 0.3}
    booster |= {"num_leaves": 32 if rows < 100_000 else 128}
    booster |= {"min_child_samples": 40, "reg_lambda": 5.0, "colsample_bytree": 0.85}
    booster |= {"subsample": 1.0, "min_data_per_group": 100, "cat_smooth": 100.0}
    network: Params = {"learner": "mlp", "hidden_layer_sizes": [128, 64], "activation": "relu"}
    network |= {"alpha": 0.01, "learning_rate_init": 0.005, "batch_size": 512}
    network |= {"max_iter": max(1, round(NETWORK_ROWS / rows))}
    return [booster | {SAMPLE: 1.0}, network | {SAMPLE: min(1.0, 2 * NETWORK_ROWS / rows)}]


AUTO = Preset(
    "auto",
    tasks=("classify", "regress"),
    learners=("lightgbm", "xgboost", "forest", "extra-trees", "mlp", "logistic", "ridge"),
    method=ISLANDS,
    portfolio=_portfolio,
    folds=_folds,
    openings=_openings,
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
