"""The learners of tables that have a name."""

from gaopt.space.genes import Bit, Choice, LogReal, Ordered
from gaopt.tasks.learner import Cost, Genes, Learner
from gaopt.tasks.table.learners import wide_genes as wide

_WITH_NEIGHBOURS = {"algorithm": ["ib1", "tribl", "tribl2"]}  # IGTree has none.
_ALGORITHM_GENES = {
    "algorithm": Choice(["ib1", "igtree", "tribl", "tribl2"]),
    "metric": Choice(["overlap", "mvdm", "jeffrey", "jensen_shannon"], when=_WITH_NEIGHBOURS),
    "tribl_depth": Ordered([1, 2, 3], when={"algorithm": "tribl"}),
}


_HEADS, _SWEEPS = "gaopt.models.heads", "gaopt.tasks.table.learners.sweeps"
_FOREST_GENES = {
    "max_features": Ordered(["log2", "sqrt", 0.3]),
    "max_depth": Ordered([4, 12, None]),
    "min_samples_leaf": Ordered([1, 2, 5]),
}
_XGBOOST = "gaopt.tasks.table.learners.xgboost_models"
_BOOSTER_GENES = {
    "n_estimators": Ordered([100, 300]),
    "learning_rate": Ordered([0.03, 0.1, 0.3]),
    "colsample_bytree": Ordered([0.5, 1.0]),
}


def _reconcile_memory_genes(genes: Genes, added: Genes) -> Genes:
    kept = dict(genes)
    if "metric[1]" in added:  # Every feature has its own.
        kept.pop("metric", None)
    if "algorithm" in added and "metric" in kept:
        kept |= {n: kept[n].given(kept["metric"].when) for n in ("k", "voting") if n in kept}
    return kept


def _lightgbm_categories(places: list[int]) -> dict[str, object]:
    return {"categorical_column": places} if places else {}


def _xgboost_categories(places: list[int]) -> dict[str, object]:
    return {"feature_types": ["qc"[place in places] for place in range(max(places, default=0) + 1)]}


TABLE_LEARNERS = (
    Learner(
        "timbl",
        {"classify": "learners.memory.classifier:MemoryBasedClassifier"},
        {
            "algorithm": Choice(["ib1"]),
            "metric": Choice(["overlap", "mvdm"]),
            "weighting": Choice(
                ["gain_ratio", "none", "info_gain", "chi_squared", "shared_variance"]
            ),
            "k": Ordered([1, 3, 5, 7, 9, 11, 15, 25, 35, 45]),
            "voting": Choice(
                ["majority", "inverse_distance", "inverse_linear", "exponential_decay"]
            ),
        },
        gene_sets={"algorithm": _ALGORITHM_GENES},
        reconcile=_reconcile_memory_genes,
        free=("k", "voting"),
        encoding=None,
        head="gaopt.models.heads.memory:memory_head",
        fast_path="learners.memory.fold:MemoryFold",
        loo_path="learners.memory.left_out:MemoryLeaveOneOut",
        takes_sparse=False,
        per_feature={"metric": "feature_metrics", "weight": "feature_weights"},
    ),
    Learner(
        "ripper",
        {"classify": "learners.ripper.classifier:RipperClassifier"},
        {
            "class_order": Choice(["increasing", "decreasing", "mdl"]),
            "negation": Bit(),
            "simplification": Ordered([0.5, 1.0, 1.5]),
            "min_coverage": Ordered([1, 2, 3, 4]),
        },
        arguments={"random_state": None},
        encoding=None,
        head=f"{_HEADS}.rules:rules_head",
        fast_path="learners.ripper.fold:RipperFold",
        takes_sparse=False,
    ),
    Learner(
        "tree",
        {
            "classify": "sklearn.tree:DecisionTreeClassifier",
            "regress": "sklearn.tree:DecisionTreeRegressor",
        },
        {
            "criterion": Choice(["gini", "entropy"]),
            "max_depth": Ordered([2, 4, 8, 16, None]),
            "min_samples_leaf": Ordered([1, 2, 5, 10]),
        },
        only_for={"criterion": "classify"},
        encoding="one-hot",
        head=f"{_HEADS}.forests:forest_head",
    ),
    Learner(
        "forest",
        {
            "classify": "sklearn.ensemble:RandomForestClassifier",
            "regress": "sklearn.ensemble:RandomForestRegressor",
        },
        _FOREST_GENES,
        wide_genes=wide.FOREST,
        cost=wide.FOREST_COST,
        encoding="one-hot",
        head=f"{_HEADS}.forests:forest_head",
        sweep=f"{_SWEEPS}:FOREST",
    ),
    Learner(
        "extra-trees",
        {
            "classify": "sklearn.ensemble:ExtraTreesClassifier",
            "regress": "sklearn.ensemble:ExtraTreesRegressor",
        },
        _FOREST_GENES,
        wide_genes=wide.FOREST,
        cost=wide.EXTRA_TREES_COST,
        encoding="one-hot",
        head=f"{_HEADS}.forests:forest_head",
        sweep=f"{_SWEEPS}:FOREST",
    ),
    Learner(
        "mlp",
        {
            "classify": "sklearn.neural_network:MLPClassifier",
            "regress": "gaopt.tasks.table.learners.networks:MLPRegressor",
        },
        {"hidden_layer_sizes": Ordered([16, 100]), "alpha": LogReal(0.0001, 10)},
        wide_genes=wide.MLP,
        cost=wide.MLP_COST,
        large=wide.LARGE_MLP,
        encoding="one-hot",
        head=f"{_HEADS}.layers:network_head",
        feels_scale=True,
    ),
    Learner(
        "boosting",
        {
            "classify": "sklearn.ensemble:HistGradientBoostingClassifier",
            "regress": "sklearn.ensemble:HistGradientBoostingRegressor",
        },
        {
            "learning_rate": Ordered([0.03, 0.1, 0.3]),
            "max_leaf_nodes": Ordered([4, 12, 31]),
            "min_samples_leaf": Ordered([5, 20]),
            "l2_regularization": Ordered([0.0, 1.0]),
        },
        # Early stopping sets rows aside by class, which fails on a class of one row.
        arguments={"early_stopping": False},
        wide_genes=wide.BOOSTING,
        cost=wide.BOOSTING_COST,
        large=wide.LARGE_BOOSTING,
        encoding="ordinal",
        head=f"{_HEADS}.forests:boosted_head",
        sweep=f"{_SWEEPS}:ITERATIONS",
    ),
    Learner(
        "lightgbm",
        {"classify": "lightgbm:LGBMClassifier", "regress": "lightgbm:LGBMRegressor"},
        {
            **_BOOSTER_GENES,
            "num_leaves": Ordered([4, 12, 31, 96]),
            "min_child_samples": Ordered([5, 20, 60]),
            "reg_lambda": Ordered([0.0, 10.0]),
        },
        # The first four are its own defaults, which its scikit-learn class does not all list.
        arguments={"colsample_bytree": 1.0, "extra_trees": False, "max_bin": 255}
        | {"max_cat_to_onehot": 4}
        # With its own 100 and 10, it cannot split a small table by a category.
        | {"min_data_per_group": 5, "cat_smooth": 5}
        | {"n_jobs": 1, "verbosity": -1}
        | {"subsample_freq": 1},  # Without it, `subsample` has no effect.
        encoding="gaopt.columns.encodings:SPARSE_ORDINAL",
        head=f"{_HEADS}.boosters:lightgbm_head",
        sweep=f"{_SWEEPS}:LIGHTGBM",
        categories=_lightgbm_categories,
        extra="lightgbm",
        wide_genes=wide.LIGHTGBM,
        cost=wide.LIGHTGBM_COST,
        large=wide.LARGE_LIGHTGBM,
    ),
    Learner(
        "xgboost",
        {"classify": f"{_XGBOOST}:XGBClassifier", "regress": f"{_XGBOOST}:XGBRegressor"},
        {
            **_BOOSTER_GENES,
            "max_depth": Ordered([2, 4, 6, 9]),
            "min_child_weight": Ordered([1, 5, 20]),
            "reg_lambda": Ordered([1.0, 10.0]),
        },
        # Its own defaults are None, which would tell a search nothing about where to start.
        arguments={"n_estimators": 100, "learning_rate": 0.3, "colsample_bytree": 1.0}
        | {"max_depth": 6, "min_child_weight": 1, "reg_lambda": 1.0}
        | {"n_jobs": 1, "enable_categorical": True},
        encoding="gaopt.columns.encodings:STORED_ZEROS",
        head=f"{_HEADS}.boosters:xgboost_head",
        sweep=f"{_SWEEPS}:XGBOOST",
        categories=_xgboost_categories,
        extra="xgboost",
        wide_genes=wide.XGBOOST,
        cost=wide.XGBOOST_COST,
    ),
    Learner(
        "naive-bayes",
        {"classify": "sklearn.naive_bayes:MultinomialNB"},
        {"alpha": LogReal(0.001, 10), "fit_prior": Bit()},
        encoding="binned",
        head=f"{_HEADS}.layers:naive_bayes_head",
        sweep=f"{_SWEEPS}:SMOOTHING",
    ),
    Learner(
        "knn",
        {
            "classify": "sklearn.neighbors:KNeighborsClassifier",
            "regress": "sklearn.neighbors:KNeighborsRegressor",
        },
        {
            "n_neighbors": Ordered([1, 3, 5, 9, 15, 25]),
            "weights": Choice(["uniform", "distance"]),
            "p": Choice([2, 1]),
        },
        encoding="one-hot",
        sweep=f"{_SWEEPS}:NEIGHBOURS",
        feels_scale=True,
    ),
    Learner(
        "logistic",
        {"classify": "sklearn.linear_model:LogisticRegression"},
        {"C": LogReal(0.01, 100), "class_weight": Choice([None, "balanced"])},
        arguments={"max_iter": 500},
        wide_genes={"C": LogReal(0.001, 100)},
        cost=Cost(lambda genes: 0.03),
        encoding="one-hot",
        head=f"{_HEADS}.layers:linear_head",
        feels_scale=True,
    ),
    Learner(
        "ridge",
        {"regress": "sklearn.linear_model:Ridge"},
        {"alpha": LogReal(0.001, 1000)},
        wide_genes={"alpha": LogReal(0.01, 10_000)},
        cost=Cost(lambda genes: 0.01),
        encoding="one-hot",
        head=f"{_HEADS}.layers:linear_head",
        sweep=f"{_SWEEPS}:PENALTIES",
        feels_scale=True,
    ),
    Learner(
        "svm",
        {
            "classify": "sklearn.svm:SVC",
            "regress": "sklearn.svm:SVR",
        },
        {
            "kernel": Choice(["rbf", "linear"]),
            "C": LogReal(0.01, 100),
            "gamma": Choice(["scale", 0.01, 0.1, 1.0], when={"kernel": "rbf"}),
        },
        encoding="one-hot",
        head=f"{_HEADS}.kernels:support_vector_head",
        feels_scale=True,
    ),
    Learner(
        "perceptron",
        {"classify": "sklearn.linear_model:Perceptron"},
        {
            "penalty": Choice([None, "l2", "l1"]),
            "alpha": LogReal(1e-6, 1e-2, when={"penalty": ["l2", "l1"]}),
            "class_weight": Choice([None, "balanced"]),
        },
        encoding="one-hot",
        head=f"{_HEADS}.layers:linear_head",
        feels_scale=True,
    ),
    Learner(
        "majority",
        {
            "classify": "sklearn.dummy:DummyClassifier",
            "regress": "sklearn.dummy:DummyRegressor",
        },
        encoding=None,
        head=f"{_HEADS}.layers:constant_head",
        standard_units=False,  # Its `constant` is in the user's.
    ),
)


def _unnamed(path: str, sweep: str | None, head: str | None = None) -> tuple[str, Learner]:
    name = path.partition(":")[2]
    return path, Learner(
        name, {}, head=head and f"{_HEADS}.{head}", sweep=sweep and f"{_SWEEPS}:{sweep}"
    )


# Estimators that no learner's name stands for, and what is known of a user's object of that class.
# The keys are classes, as `module:Class`.
UNNAMED_LEARNERS = dict(
    [
        _unnamed("sklearn.ensemble:GradientBoostingClassifier", "STAGES"),
        _unnamed("sklearn.ensemble:GradientBoostingRegressor", "STAGES"),
        _unnamed("sklearn.naive_bayes:BernoulliNB", "SMOOTHING"),
        _unnamed("sklearn.neural_network:MLPRegressor", None, "layers:network_head"),
        _unnamed("xgboost:XGBClassifier", "XGBOOST", "boosters:xgboost_head"),
        _unnamed("xgboost:XGBRegressor", "XGBOOST", "boosters:xgboost_head"),
    ]
)
