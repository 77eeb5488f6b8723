"""A learner, as a record of everything that a search needs to know about it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from gaopt.errors import GaoptError, unknown
from gaopt.space.genes import Gene
from gaopt.space.growing import Growth

if TYPE_CHECKING:  # SciPy is too slow an import for --help.
    from gaopt.columns.encodings import Encoding

Genes = Mapping[str, Gene]
# By name, where each is defined. With "plain", a user's estimator gets the table as it is.
ENCODINGS = {
    "one-hot": "gaopt.columns.encodings:ONE_HOT",
    "dense": "gaopt.columns.encodings:DENSE",
    "binned": "gaopt.columns.encodings:BINNED",
    "ordinal": "gaopt.columns.encodings:ORDINAL",
    "plain": None,
}


def _as_scikit_learn_marks_them(places: list[int]) -> dict[str, object]:
    return {"categorical_features": places or None}


def _a_moment(genes: Mapping[str, object]) -> float:
    return 0.1


@dataclass(frozen=True)
class Cost:
    """A guess at the time that a learner takes, for a search that plans its time."""

    # Given the values of its wide genes, roughly the seconds to train on 3,000 rows of 20 columns.
    seconds: Callable[[Mapping[str, Any]], float] = _a_moment
    # What else slows it: a tree for each class, or an input for each symbol.
    grows_with: Literal["classes", "symbols", None] = None
    trees: str | None = None  # The gene for a booster's number of trees.


@dataclass(frozen=True)
class Large:
    """How a preset trains a learner on a large table."""

    growth: Growth
    genes: Genes = field(default_factory=dict)  # In place of wide genes, or beside them.
    symbol_genes: Genes = field(default_factory=dict)  # Likewise, if a column holds symbols.
    grower: str | None = None  # A booster's `Grower`, as `module:name`.


@dataclass(frozen=True)
class Learner:
    """An estimator class for each task that it can do, and what a search may vary."""

    name: str
    # For each task, a class with scikit-learn's `get_params` and `set_params`, or `module:Class`.
    estimators: Mapping[str, Any]
    genes: Genes = field(default_factory=dict)
    arguments: Mapping[str, Any] = field(default_factory=dict)  # Where it departs from the class.
    only_for: Mapping[str, str] = field(default_factory=dict)  # Genes that suit a single task.
    gene_sets: Mapping[str, Genes] = field(default_factory=dict)  # What a word of `--genes` adds.
    # Given its genes and the added ones among them, it returns those that can act together.
    reconcile: Callable[[Genes, Genes], Genes] | None = None
    free: tuple[str, ...] = ()  # Parameters that its fast path varies at no cost.
    extra: str | None = None  # The extra of gaopt's that installs it.
    wide_genes: Genes | None = None  # In place of `genes`, when a preset chooses among learners.
    cost: Cost = Cost()

    # For a task that this name serves with another record.
    by_task: Mapping[str, "Learner"] = field(default_factory=dict)

    # The rest concerns tables.
    # A name from `ENCODINGS`, or an `Encoding` itself or as `module:NAME`. With None, it takes the
    # table as it is.
    encoding: "str | Encoding | None" = "dense"
    # As `module:name`, a function that turns the fitted estimator into a `Head`. Without one, a
    # stored model trains it again on loading.
    head: str | None = None
    sweep: str | None = None  # As `module:NAME`, a `Sweep` that scores many settings in one fit.
    fast_path: str | None = None  # A class like `RipperFold`, as `module:Class`.
    takes_sparse: bool = True
    # With an ordinal encoding: its parameters, given the places of the columns that are categories.
    categories: Callable[[list[int]], Mapping[str, Any]] = _as_scikit_learn_marks_them
    # By its name, it gets weights of mean 1, and a quantity that is centred and scaled.
    standard_units: bool = True
    feels_scale: bool = False  # Weights on its columns are worth searching.
    # Per-feature genes that it carries out itself, and the parameter that takes each as a list.
    per_feature: Mapping[str, str] = field(default_factory=dict)
    loo_path: str | None = None  # Beside `fast_path`, a class like `MemoryLeaveOneOut`.
    large: Large | None = None

    def for_task(self, task: str) -> "Learner":
        """The record that serves this task, with the genes that suit it."""
        own = self.by_task.get(task, self)
        genes = {n: gene for n, gene in own.genes.items() if own.only_for.get(n, task) == task}
        return replace(own, genes=genes)

    def joined(self, others: Iterable["Learner"]) -> "Learner":
        """One name for it and for those of `others` that have its name and serve other tasks."""
        alike = {task: one for one in others if one.name == self.name for task in one.estimators}
        estimators = {task: one.estimators[task] for task, one in alike.items()}
        return replace(self, estimators={**self.estimators, **estimators}, by_task=alike)

    @property
    def takes_cells(self) -> bool:
        """Whether it gets dates and text as they are."""
        return self.encoding in (None, "plain") and not self.fast_path

    def __post_init__(self) -> None:
        is_name = isinstance(self.encoding, str) and ":" not in self.encoding
        if is_name and self.encoding not in ENCODINGS:
            raise unknown("encoding", self.encoding, ENCODINGS)
        for name, gene in self.genes.items():
            if not isinstance(gene, Gene):
                raise GaoptError(f"{self.name}: {name} must be a gene, such as Choice([...]).")
