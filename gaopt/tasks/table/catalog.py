"""The learners that have a name, each with its default genes and its encoding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError, unknown
from gaopt.space.genes import Bit, Choice, Gene, LogReal, Ordered
from gaopt.tasks.table.pipeline_genes import is_wider, kind_of, wider_takers


@dataclass(frozen=True)
class Learner:
    """An unfitted estimator, and what a search needs to know about it."""

    name: str
    estimator: Any
    genes: Mapping[str, Gene] = field(default_factory=dict)
    encoding: str | None = None  # A style of `Encode`; None if it takes the table as it is.
    fold_class: str | None = None  # Its fast path, as `module:Class`.
    free: tuple[str, ...] = ()  # Parameters that the fast path varies at no cost.
    is_object: bool = False  # The user passed the estimator itself, so its name says little.


# Until a learner is asked for, its estimator is a class's path and that class's arguments.
_NAMED = (
    Learner(
        "timbl",
        ("learners:MemoryBasedClassifier", {}),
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
        fold_class="learners.memory.fold:MemoryFold",
        free=("k", "voting"),
    ),
    Learner(
        "ripper",
        ("learners:RipperClassifier", {"random_state": None}),
        {
            "class_order": Choice(["increasing", "decreasing", "mdl"]),
            "negation": Bit(),
            "simplification": Ordered([0.5, 1.0, 1.5]),
            "min_coverage": Ordered([1, 2, 3, 4]),
        },
        fold_class="learners.ripper.fold:RipperFold",
    ),
    Learner(
        "tree",
        ("sklearn.tree:DecisionTreeClassifier", {}),
        {
            "criterion": Choice(["gini", "entropy"]),
            "max_depth": Ordered([2, 4, 8, 16, None]),
            "min_samples_leaf": Ordered([1, 2, 5, 10]),
        },
        "one-hot",
    ),
    Learner(
        "forest",
        ("sklearn.ensemble:RandomForestClassifier", {}),
        {
            "max_features": Ordered(["log2", "sqrt", 0.3]),
            "max_depth": Ordered([4, 12, None]),
            "min_samples_leaf": Ordered([1, 2, 5]),
        },
        "one-hot",
    ),
    Learner(
        "boosting",
        # Early stopping sets rows aside by class, which fails on a class of one row.
        ("sklearn.ensemble:HistGradientBoostingClassifier", {"early_stopping": False}),
        {
            "learning_rate": Ordered([0.03, 0.1, 0.3]),
            "max_leaf_nodes": Ordered([4, 12, 31]),
            "min_samples_leaf": Ordered([5, 20]),
            "l2_regularization": Ordered([0.0, 1.0]),
        },
        "ordinal",
    ),
    Learner(
        "naive-bayes",
        ("sklearn.naive_bayes:MultinomialNB", {}),
        {"alpha": LogReal(0.001, 10), "fit_prior": Bit()},
        "binned",
    ),
    Learner(
        "knn",
        ("sklearn.neighbors:KNeighborsClassifier", {}),
        {
            "n_neighbors": Ordered([1, 3, 5, 9, 15, 25]),
            "weights": Choice(["uniform", "distance"]),
            "p": Choice([2, 1]),
        },
        "one-hot",
    ),
    Learner(
        "logistic",
        ("sklearn.linear_model:LogisticRegression", {"max_iter": 500}),
        {"C": LogReal(0.01, 100), "class_weight": Choice([None, "balanced"])},
        "one-hot",
    ),
    Learner(
        "svm",
        ("sklearn.svm:SVC", {}),
        {
            "kernel": Choice(["rbf", "linear"]),
            "C": LogReal(0.01, 100),
            "gamma": Choice(["scale", 0.01, 0.1, 1.0], when={"kernel": "rbf"}),
        },
        "one-hot",
    ),
    Learner(
        "perceptron",
        ("sklearn.linear_model:Perceptron", {}),
        {
            "penalty": Choice([None, "l2", "l1"]),
            "alpha": LogReal(1e-6, 1e-2, when={"penalty": ["l2", "l1"]}),
            "class_weight": Choice([None, "balanced"]),
        },
        "one-hot",
    ),
    Learner("majority", ("sklearn.dummy:DummyClassifier", {})),
)
NAMED = {learner.name: learner for learner in _NAMED}


def import_class(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)


def name_learners(wanted: Any) -> list[Learner]:
    """The learners for a name, an estimator, several of either, or `a,b`.

    Further estimators of one kind are numbered: `tree`, `tree-2`.
    """
    if isinstance(wanted, str):
        wanted = [name.strip() for name in wanted.split(",")]
    learners: list[Learner] = []
    for one in wanted if isinstance(wanted, list | tuple) else [wanted]:
        if isinstance(one, str):
            learner = find_learner(one)
        else:
            learner = one if isinstance(one, Learner) else replace(recognise(one), is_object=True)
        alike = [other for other in learners if kind_of(other.name) == learner.name]
        if not learner.is_object and not all(other.is_object for other in alike):
            raise GaoptError(f"{learner.name} is named twice, but several learners must differ.")
        name = f"{learner.name}-{len(alike) + 1}" if alike else learner.name
        learners.append(replace(learner, name=name))
    if not learners:
        raise GaoptError("There must be a learner, but the list is empty.")
    return learners


def find_learners(wanted: Any, data: Dataset) -> list[Learner]:
    """`name_learners`, each ready for this table."""
    return [_adapt(learner, data) for learner in name_learners(wanted)]


def _adapt(learner: Learner, data: Dataset) -> Learner:
    """A user's own estimator gets the table untouched, unless it cannot read symbols."""
    if learner.fold_class and hasattr(data.X, "tocsr"):
        raise GaoptError(f"{learner.name} takes no sparse matrix. Pass X.toarray().")
    if not (learner.is_object and learner.encoding):
        return learner
    takes_table = all(data.numeric) or hasattr(learner.estimator, "steps")
    return replace(learner, encoding="plain") if takes_table else learner


def find_learner(name: str) -> Learner:
    """The learner of that name, or the one that `package.module:Class` points to."""
    if name in NAMED:
        path, arguments = NAMED[name].estimator
        return replace(NAMED[name], estimator=import_class(path)(**arguments))
    if ":" not in name:
        raise unknown("learner", name, [*NAMED, "package.module:Class"])
    try:
        kind = import_class(name)
    except Exception as error:  # Importing runs the user's code.
        raise GaoptError(f"Cannot import the learner {name}: {error}.") from error
    needed = ("fit", "predict", "get_params", "set_params")
    if not isinstance(kind, type) or not all(hasattr(kind, method) for method in needed):
        raise GaoptError(f"{name} is not a scikit-learn estimator: it needs {', '.join(needed)}.")
    try:
        estimator = kind()
    except TypeError as error:
        raise GaoptError(f"{name} must be constructible without arguments: {error}.") from error
    return replace(recognise(estimator), name=name)


def recognise(estimator: Any) -> Learner:
    """Give an estimator the genes and the encoding of the named learner of its class, if any."""
    if not hasattr(estimator, "get_params") or isinstance(estimator, type):
        raise GaoptError(f"Expected a learner's name or an estimator object, got {estimator!r}.")
    kind = type(estimator)
    if hasattr(estimator, "steps"):
        step, last = estimator.steps[-1]
        genes = {
            f"{step}__{name}": gene.given({f"{step}__{key}": v for key, v in gene.when.items()})
            for name, gene in recognise(last).genes.items()
        }
        return Learner(kind.__name__, estimator, genes, "plain")
    twin = kind.__name__.replace("Regressor", "Classifier").replace("SVR", "SVC")
    for learner in _NAMED:
        path = learner.estimator[0]
        if path.endswith(f":{twin}") and kind.__module__.startswith(path.partition(":")[0]):
            own = estimator.get_params()
            genes = {
                # A gene with one value only reports a setting, so it follows the estimator.
                name: gene if len(gene.grid()) > 1 else Choice([own[name]])
                for name, gene in learner.genes.items()
                if twin == kind.__name__ or name != "criterion"
            }
            return replace(learner, estimator=estimator, genes=genes)
    return Learner(kind.__name__, estimator, encoding="dense")


def share_out(named: Mapping[str, Any], learners: Sequence[Learner]) -> dict[str, dict[str, Any]]:
    """Give `tree.max_depth` to the tree, and a bare `max_depth` to each learner that has one."""
    params = {learner.name: learner.estimator.get_params() for learner in learners}
    shares: dict[str, dict[str, Any]] = {name: {} for name in params}
    flat: dict[str, Any] = {}
    for key, value in named.items():  # TOML reads `tree.max_depth = 3` as a table `tree`.
        is_table = key in params and isinstance(value, Mapping)
        flat |= {f"{key}.{name}": value[name] for name in value} if is_table else {key: value}
    for key, value in flat.items():
        owner, _, name = key.rpartition(".")
        takers = [taker for taker in params if owner in ("", taker) and name in params[taker]]
        if not takers and is_wider(key):
            if not (takers := wider_takers(key, list(params))):
                raise GaoptError(f"The gene {key} has no effect on {' or '.join(params)}.")
        elif not takers:
            prefix = "{}." if len(learners) > 1 else ""
            known = (prefix.format(taker) + name for taker in params for name in params[taker])
            raise unknown("parameter", key, known)
        for taker in takers:
            shares[taker][name] = value
    return shares
