"""Genes of the steps around a learner: choices for each feature, sampling and bagging."""

from collections.abc import Sequence

from gaopt.errors import GaoptError, unknown
from gaopt.options import check_number
from gaopt.space.genes import Choice, Gene, Ordered, Real, split_feature_gene
from gaopt.tasks.lineup import TaskGene
from gaopt.tasks.table.space.rankings import RANKINGS

DATE_FORMS = ("calendar", "symbols")
PIPELINE_GENES = {
    "train_fraction": TaskGene(1.0),
    "class_cap": TaskGene(1.0),
    "bagging": TaskGene(0),
    # Release 1.0 took dates for symbols, so its runs lack this gene.
    "dates": TaskGene("symbols", False, lambda learner: not learner.takes_cells),
    "ranking": TaskGene(None),
    "keep": TaskGene(None),
    "metric": TaskGene(None, True, lambda learner: "metric" in learner.per_feature),
    "weight": TaskGene(1.0, True, lambda one: one.feels_scale or "weight" in one.per_feature),
    "bins": TaskGene(0, True),
    "pool": TaskGene(1, True),
}


def check_pipeline_gene(name: str, gene: Gene, numeric: Sequence[bool]) -> None:
    """Refuse a column that does not suit, and values that would pass for the neutral one."""
    kind, column = split_feature_gene(name)
    if column is not None and not 0 <= column < len(numeric):
        raise GaoptError(f"{name}: features are numbered 1 to {len(numeric)}.")
    if column is not None and kind == ("pool" if numeric[column] else "bins"):
        raise GaoptError(f"{name}: bins are for numeric features, and pools for symbolic ones.")
    if kind == "keep":
        for value in gene.grid():
            check_number(name, 0 if value is None else value, 1, whole=True)
    elif kind == "ranking":
        for value in gene.grid():
            if value not in list(RANKINGS):
                raise unknown("ranking", value, RANKINGS)
    elif kind == "dates":
        for value in gene.grid():
            if value not in DATE_FORMS:
                raise unknown("form of dates", value, DATE_FORMS)
    elif kind in ("weight", "bins", "pool", "bagging"):
        for value in gene.grid():
            check_number(name, value, 0, whole=kind != "weight")


def gene_set(kind: str, numeric: Sequence[bool], is_classifier: bool) -> dict[str, Gene]:
    """The pipeline's genes that one word of `--genes` adds."""
    columns = list(enumerate(numeric, 1))
    if kind == "feature-metrics":
        of_symbols = ["overlap", "mvdm"]
        return {
            f"metric[{number}]": Choice(["numeric", *of_symbols] if is_numeric else of_symbols)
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
    return {"bagging": Choice([0, 10])} if kind == "bagging" else {}
