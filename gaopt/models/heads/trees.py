"""Decision trees as arrays, and many rows walking down them at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gaopt.columns.frames import Positions, as_dense
from gaopt.columns.typed import Floats, Matrix
from gaopt.models.heads.tree_kernel import compiled_walk

Flags = NDArray[np.bool_]
N_CATEGORIES = 256  # A split on categories knows the codes below this. Any other is missing.
_WALKS_AT_ONCE = 2**14  # Pairs of a tree and a row, so that all arrays stay in the cache.
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 2**12, 2**22
_STEPS_BETWEEN_CHECKS = 4
_WALKS_TO_COMPILE = 10**7  # So many take NumPy about as long as compiling does.


class Tree(NamedTuple):
    """One tree as its library has it, by node. A node's children come after it."""

    is_leaf: Flags
    left: Positions
    right: Positions
    feature: Positions
    threshold: Floats  # Greater values go right.
    missing_goes_right: Flags
    value: Floats  # `[node, output]`
    # For each split on categories, by its node: whether each code goes right.
    categories: dict[int, Flags]


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all trees, end to end. A right child lies just after the left one."""

    roots: NDArray[np.int32]
    is_leaf: Flags
    # These four are for the splits alone, and `values` for the leaves, in the nodes' order.
    to_left: NDArray[np.int32]  # How far ahead the left child lies.
    features: NDArray[np.int32]
    thresholds: NDArray[np.floating]  # A row is cast to their type.
    missing_goes_right: Flags
    values: Floats
    category_nodes: NDArray[np.int32]
    category_goes_right: Flags  # `[category node, code]`

    @classmethod
    def of(cls, trees: Sequence[Tree], precision: type[np.floating]) -> Self:
        trees = [_with_siblings_together(tree) for tree in trees]
        roots = np.cumsum([0, *(len(tree.is_leaf) for tree in trees[:-1])], dtype=np.int32)
        is_leaf = np.concatenate([tree.is_leaf for tree in trees])
        to_left = np.concatenate([tree.left - np.arange(len(tree.left)) for tree in trees])
        exact = np.concatenate([tree.threshold for tree in trees])[~is_leaf]
        rounded = exact.astype(precision)  # Rounded down, it parts the same numbers.
        placed = zip(roots.tolist(), trees, strict=True)
        sides = {root + n: side for root, tree in placed for n, side in tree.categories.items()}
        return cls(
            roots,
            is_leaf,
            to_left[~is_leaf].astype(np.int32),
            np.concatenate([tree.feature for tree in trees])[~is_leaf].astype(np.int32),
            np.where(rounded > exact, np.nextafter(rounded, precision(-np.inf)), rounded),
            np.concatenate([tree.missing_goes_right for tree in trees])[~is_leaf],
            np.concatenate([tree.value for tree in trees])[is_leaf],
            np.array(list(sides), dtype=np.int32),
            np.array(list(sides.values()), dtype=bool).reshape(len(sides), N_CATEGORIES),
        )

    def __post_init__(self) -> None:
        """A compiled walk checks no bounds, and the arrays may come from anybody's file."""
        rights = np.flatnonzero(~self.is_leaf) + self.to_left + 1
        nodes = np.concatenate([self.roots, rights])
        is_inside = nodes.min() >= 0 and nodes.max() < len(self.is_leaf)
        if not is_inside or (self.to_left < 1).any() or (self.features < 0).any():
            raise ValueError("a tree has a branch that leads nowhere")

    def total(self, X: Matrix) -> Floats:
        """For each row, the sum of the values of the leaves that it reaches."""
        total = np.zeros((X.shape[0], self.values.shape[1]))
        n_rows = max(1, min(X.shape[0], _ROWS_AT_ONCE, _CELLS_AT_ONCE // X.shape[1]))
        n_trees = max(1, _WALKS_AT_ONCE // n_rows)
        is_large = X.shape[0] * len(self.roots) >= _WALKS_TO_COMPILE
        walk = self._walk_compiled if is_large and not len(self.category_nodes) else self._walk
        for start in range(0, X.shape[0], n_rows):
            part = slice(start, start + n_rows)
            cells = np.ascontiguousarray(as_dense(X[part].astype(self.thresholds.dtype)))
            has_holes = bool(np.isnan(cells).any())
            for first in range(0, len(self.roots), n_trees):
                ends = walk(cells, self.roots[first : first + n_trees], has_holes)
                total[part] += self.values.take(self._nodes.leaf.take(ends), axis=0).sum(axis=0)
        return total

    def _walk(self, cells: Floats, roots: NDArray[np.int32], has_holes: bool) -> Positions:
        """The node at which each row ends, as `[tree, row]`."""
        nodes, flat = self._nodes, cells.ravel()
        at = np.repeat(roots.astype(np.intp), len(cells))
        row_starts = np.tile(np.arange(0, cells.size, cells.shape[1]), len(roots))
        ends, walking = at.copy(), np.arange(len(at))
        while len(walking):
            for _ in range(_STEPS_BETWEEN_CHECKS):
                values = flat.take(row_starts + nodes.feature.take(at))
                goes_right = values > nodes.threshold.take(at)
                if len(self.category_nodes):
                    self._split_categories(at, values, goes_right)
                if has_holes:
                    goes_right |= np.isnan(values) & nodes.missing_goes_right.take(at)
                at = nodes.left.take(at) + goes_right
            ends[walking] = at
            unfinished = np.flatnonzero(~self.is_leaf.take(at))
            at, row_starts = at.take(unfinished), row_starts.take(unfinished)
            walking = walking.take(unfinished)
        return ends.reshape(len(roots), len(cells))

    def _walk_compiled(self, cells: Floats, roots: NDArray[np.int32], has_holes: bool) -> Positions:
        nodes, walk = self._nodes, compiled_walk()
        if walk is None or nodes.width > cells.shape[1]:
            return self._walk(cells, roots, has_holes)
        at = np.repeat(roots.astype(np.intp), len(cells)).reshape(len(roots), len(cells))
        walk(cells, nodes.left, nodes.feature, nodes.threshold, nodes.missing_goes_right, at)
        return at

    def _split_categories(self, at: Positions, values: Floats, goes_right: Flags) -> None:
        sets = self._nodes.category_set.take(at)
        asked = np.flatnonzero(sets >= 0)
        codes = values.take(asked)
        is_known = (codes >= 0) & (codes < N_CATEGORIES)
        side = self.category_goes_right[sets.take(asked), np.where(is_known, codes, 0).astype(int)]
        goes_right[asked] = np.where(is_known, side, self._nodes.missing_goes_right[at[asked]])

    @cached_property
    def _nodes(self) -> "_Nodes":
        def by_node(of_splits: NDArray[np.generic], of_leaves: float) -> NDArray[np.generic]:
            whole = np.full(len(self.is_leaf), of_leaves, dtype=of_splits.dtype)
            whole[~self.is_leaf] = of_splits
            return whole

        category_set = np.full(len(self.is_leaf), -1, dtype=np.int32)
        category_set[self.category_nodes] = np.arange(len(self.category_nodes))
        return _Nodes(
            by_node(self.to_left, 0).astype(np.intp) + np.arange(len(self.is_leaf)),
            by_node(self.features, 0).astype(np.intp),
            by_node(self.thresholds, np.inf).astype(self.thresholds.dtype),
            by_node(self.missing_goes_right, False).astype(bool),
            category_set,
            np.cumsum(self.is_leaf, dtype=np.int32) - 1,
            int(self.features.max(initial=0)) + 1,
        )


class _Nodes(NamedTuple):
    """By node. A leaf is its own left child and sends every row left, so a walk rests there."""

    left: Positions
    feature: Positions
    threshold: NDArray[np.floating]
    missing_goes_right: Flags
    category_set: NDArray[np.int32]  # Its row of `category_goes_right`, or -1.
    leaf: NDArray[np.int32]  # A leaf's row of `values`.
    width: int  # The columns that a row must have.


def _with_siblings_together(tree: Tree) -> Tree:
    """Number the children of the n-th split 2n + 1 and 2n + 2."""
    splits = np.flatnonzero(~tree.is_leaf)
    old = np.append(0, np.column_stack([tree.left[splits], tree.right[splits]])).astype(np.intp)
    new = np.argsort(old)
    is_leaf = tree.is_leaf[old]
    left = new[np.where(is_leaf, 0, tree.left[old])]
    return Tree(
        is_leaf,
        left,
        left + 1,
        tree.feature[old],
        tree.threshold[old],
        tree.missing_goes_right[old],
        tree.value[old],
        {int(new[node]): sides for node, sides in tree.categories.items()},
    )
