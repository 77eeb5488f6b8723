"""LightGBM's other names for its parameters, which overrule the usual ones."""

from collections.abc import Mapping

_OF_LIGHTGBM = {
    "n_estimators": "num_iterations num_iteration n_iter num_tree num_trees num_round num_rounds "
    "nrounds num_boost_round max_iter",
    "learning_rate": "shrinkage_rate eta",
    "num_leaves": "num_leaf max_leaves max_leaf max_leaf_nodes",
    "min_child_samples": "min_data_in_leaf min_data_per_leaf min_data min_samples_leaf",
    "min_child_weight": "min_sum_hessian_in_leaf min_sum_hessian_per_leaf min_sum_hessian "
    "min_hessian",
    "min_split_gain": "min_gain_to_split",
    "colsample_bytree": "feature_fraction sub_feature",
    "subsample": "bagging_fraction sub_row bagging",
    "subsample_freq": "bagging_freq",
    "reg_alpha": "lambda_l1 l1_regularization",
    "reg_lambda": "lambda_l2 lambda l2_regularization",
    "boosting_type": "boosting boost",
}


def overruling_aliases(estimator: object) -> dict[str, str]:
    """For each parameter of `estimator` or its parts that has no effect, the alias that has."""
    params: Mapping[str, object] = getattr(estimator, "get_params", dict)()
    parts = {"": estimator} | {f"{key}__": part for key, part in params.items()}
    return {
        prefix + usual: prefix + alias
        for prefix, part in parts.items()
        if any(base.__name__ == "LGBMModel" for base in type(part).__mro__)
        for usual, aliases in _OF_LIGHTGBM.items()
        for alias in aliases.split()
        if params.get(prefix + alias) is not None
    }
