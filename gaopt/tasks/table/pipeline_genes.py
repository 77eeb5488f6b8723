"""Genes beyond a learner's own parameters: per-feature choices, sampling and bagging."""

import re
from collections.abc import Sequence
from typing import Any

from gaopt.space.genes import Choice, Gene, Ordered, Real
from gaopt.studies.settings import check_number

LEARNER = "learner"
# Each gene's name, and the value at which it changes nothing.
WHOLE_MODEL = {"train_fraction": 1.0, "class_cap": 1.0, "bagging": 0}
PER_FEATURE = {"metric": None, "weight": 1.0, "bins": 0, "pool": 1}
WEIGHED = ("timbl", "knn", "svm", "logistic", "perceptron")  # Learners that feel a column's scale.


def split_feature_gene(name: str) -> tuple[str, int | None]:
    """`metric[3]` is the gene `metric` of column 2; other names have no column."""
    match = re.fullmatch(r"(\w+)\[([0-9]+)\]", name)
    return (match[1], int(match[2]) - 1) if match and match[1] in PER_FEATURE else (name, None)


def is_wider(name: str) -> bool:
    return name in WHOLE_MODEL or split_feature_gene(name)[1] is not None


def neutral_value(name: str) -> Any:
    return (WHOLE_MODEL | PER_FEATURE)[split_feature_gene(name)[0]]


def check_values(name: str, gene: Gene) -> None:
    """Refuse a wider gene's values that would otherwise pass for the neutral one, or the like."""
    kind = split_feature_gene(name)[0]
    if kind in ("weight", "bins", "pool", "bagging"):
        for value in gene.grid():
            check_number(name, value, 0, whole=kind != "weight")


def kind_of(learner: str) -> str:
    """`tree-2`, the second of two trees, is a `tree`."""
    return re.sub(r"-[0-9]+$", "", learner)


def wider_takers(name: str, learners: Sequence[str]) -> list[str]:
    """Those of `learners` on which a wider gene has any effect."""
    able = {"metric": ("timbl",), "weight": WEIGHED}.get(split_feature_gene(name)[0])
    return [learner for learner in learners if able is None or kind_of(learner) in able]


def wider_genes(kind: str, numeric: Sequence[bool], is_classifier: bool) -> dict[str, Gene]:
    """The genes that one word of `--genes` adds."""
    columns = list(enumerate(numeric, 1))
    if kind == "feature-metrics":
        return {
            f"metric[{number}]": Choice(["numeric"] * is_numeric + ["overlap", "mvdm"])
            for number, is_numeric in columns
        }
    if kind == "feature-weights":
        return {f"weight[{number}]": Real(0.0, 2.0) for number, _ in columns}
    if kind == "representation":
        bins, pool = Ordered([0, 16, 8, 4, 2]), Ordered([1, 2, 3, 5, 10])
        return dict(
            (f"bins[{n}]", bins) if is_num else (f"pool[{n}]", pool) for n, is_num in columns
        )
    if kind == "sampling":
        genes: dict[str, Gene] = {"train_fraction": Ordered([0.25, 0.5, 0.75, 1.0])}
        return genes | ({"class_cap": Ordered([0.1, 0.25, 0.5, 1.0])} if is_classifier else {})
    if kind == "bagging":
        return {"bagging": Choice([0, 10])}
    when = {"algorithm": ["ib1", "tribl", "tribl2"]}  # IGTree has no neighbours.
    return {
        "algorithm": Choice(["ib1", "igtree", "tribl", "tribl2"]),
        "metric": Choice(["overlap", "mvdm", "jeffrey", "jensen_shannon"], when=when),
        "tribl_depth": Ordered([1, 2, 3], when={"algorithm": "tribl"}),
    }
