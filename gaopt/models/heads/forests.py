"""scikit-learn's trees, forests and histogram boosting."""

from dataclasses import dataclass

import numpy as np

from gaopt.columns.frames import Positions
from gaopt.columns.typed import Floats, Matrix
from gaopt.models.heads.head import Estimator, Head, linked
from gaopt.models.heads.trees import N_CATEGORIES, Tree, Trees


@dataclass(frozen=True, eq=False)
class Forest(Head):
    """The mean of its trees."""

    trees: Trees

    def scores(self, X: Matrix) -> Floats:
        return self.trees.total(X) / len(self.trees.roots)


def forest_head(estimator: Estimator) -> Forest:
    """Of a forest, or of a single tree."""
    trees = [
        Tree(
            tree.children_left < 0,
            tree.children_left,
            tree.children_right,
            tree.feature,
            tree.threshold,
            tree.missing_go_to_left == 0,
            tree.value[:, 0, :],
            {},
        )
        for tree in (each.tree_ for each in getattr(estimator, "estimators_", [estimator]))
    ]
    return Forest(Trees.of(trees, np.float32))


@dataclass(frozen=True, eq=False)
class Boosted(Head):
    """For each raw output, a start and the sum of its trees."""

    starts: Floats
    outputs: tuple[Trees, ...]
    link: str

    def scores(self, X: Matrix) -> Floats:
        sums = np.hstack([trees.total(X) for trees in self.outputs])
        return linked(self.starts + sums, self.link)


def boosted_head(estimator: Estimator) -> Boosted:
    """There is no public way to these trees. Should the private one change, saving notices."""
    columns, categories = np.arange(estimator.n_features_in_), list[Floats]()
    if (is_category := estimator.is_categorical_) is not None:  # It moves those to the front.
        columns = np.append(np.flatnonzero(is_category), np.flatnonzero(~is_category))
        categories = estimator._preprocessor.named_transformers_["encoder"].categories_
    outputs = tuple(
        Trees.of([_boosted_tree(tree, columns, categories) for tree in trees], np.float64)
        for trees in zip(*estimator._predictors, strict=True)
    )
    if hasattr(estimator, "classes_"):
        link = "logistic" if len(outputs) == 1 else "softmax"
    else:
        link = "exp" if estimator.loss in ("poisson", "gamma") else "identity"
    return Boosted(np.ravel(estimator._baseline_prediction), outputs, link)


def _boosted_tree(tree: Estimator, columns: Positions, categories: list[Floats]) -> Tree:
    nodes = tree.nodes
    is_leaf, missing_goes_right = nodes["is_leaf"] != 0, nodes["missing_go_to_left"] == 0
    sides = {}
    for node in np.flatnonzero((nodes["is_categorical"] != 0) & ~is_leaf).tolist():
        known = categories[nodes["feature_idx"][node]]
        codes = known[~np.isnan(known)].astype(np.intp)
        words, bits = divmod(np.arange(len(codes)), 32)
        goes_left = tree.raw_left_cat_bitsets[nodes["bitset_idx"][node], words] >> bits & 1
        sides[node] = np.full(N_CATEGORIES, missing_goes_right[node])
        sides[node][codes] = goes_left == 0
    return Tree(
        is_leaf,
        nodes["left"].astype(np.intp),
        nodes["right"].astype(np.intp),
        columns[nodes["feature_idx"]],
        nodes["num_threshold"],
        missing_goes_right,
        nodes["value"][:, np.newaxis],
        sides,
    )
