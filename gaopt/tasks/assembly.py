"""A method's space, from the learners and the user's settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.base import is_regressor

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.space.features import FeatureSpace, feature_space, parse_features
from gaopt.space.genes import Choice, Gene
from gaopt.space.notation import read_genes
from gaopt.space.space import Space
from gaopt.studies.settings import Method, Settings
from gaopt.tasks.table.catalog import Learner, share_out
from gaopt.tasks.table.pipeline_genes import (
    LEARNER,
    check_values,
    is_wider,
    kind_of,
    neutral_value,
    split_feature_gene,
    wider_genes,
    wider_takers,
)


def assemble(
    learners: Sequence[Learner], data: Dataset, settings: Settings, method: Method, fast: bool
) -> Space:
    """With several learners, the gene `learner` picks one, and `tree.max_depth` belongs to it."""
    names = [learner.name for learner in learners]
    several, tunes = len(learners) > 1, method.tunes and settings.search != "features"
    added = share_out(_added_genes(learners, data, settings, method), learners)
    custom = share_out(read_genes(settings.space or {}), learners)
    fixed = share_out(settings.fixed, learners)
    genes: dict[str, Gene] = {LEARNER: Choice(names if tunes else names[:1])} if several else {}
    defaults: dict[str, Any] = {}
    free: list[str] = []
    for learner in learners:
        own_defaults, prefix = learner.estimator.get_params(), f"{learner.name}." * several
        own: dict[str, Gene] = {name: Choice([own_defaults[name]]) for name in learner.genes}
        if tunes:
            chosen = custom[learner.name]
            replaced = settings.space == {} or not all(map(is_wider, chosen))
            own = {**({} if replaced else learner.genes), **added[learner.name], **chosen}
            if "feature-metrics" in settings.genes and method.is_open_ended and "metric[1]" in own:
                own.pop("metric", None)  # Every feature has its own.
            if "tribl_depth" in added[learner.name]:  # IGTree has no neighbours to count.
                own |= {
                    n: own[n].given(own["metric"].when)
                    for n in learner.free
                    if n in own and "metric" in own
                }
        own |= {name: Choice([value]) for name, value in fixed[learner.name].items()}
        for name, gene in own.items():
            if name in own_defaults:
                when = {prefix + parent: values for parent, values in gene.when.items()}
                genes[prefix + name] = gene.given(
                    when | ({LEARNER: learner.name} if several else {})
                )
                defaults[prefix + name] = own_defaults[name]
            else:
                _check_column(name, data)
                check_values(name, gene)
                genes[name] = gene.given({LEARNER: wider_takers(name, names)}) if several else gene
                defaults[name] = neutral_value(name)
        free += [prefix + name for name in learner.free]
    # A bag of models is fitted the plain way, which yields nothing for free.
    is_free = fast and "bagging" not in genes
    return Space(_features(data, settings, method), genes, defaults, free if is_free else ())


def _added_genes(
    learners: Sequence[Learner], data: Dataset, settings: Settings, method: Method
) -> Mapping[str, Gene]:
    names = [learner.name for learner in learners]
    added: dict[str, Gene] = {}
    for kind in settings.genes:
        genes = wider_genes(kind, data.numeric, not is_regressor(learners[0].estimator))
        first = next(iter(genes))
        if is_wider(first):
            takers = wider_takers(first, names)
        else:  # The memory-based learner's own parameters, whose names others use too.
            takers = [name for name in names if kind_of(name) == "timbl"]
            genes = {f"{taker}.{name}": gene for taker in takers for name, gene in genes.items()}
        if not takers:
            raise GaoptError(f"The genes {kind!r} have no effect on {' or '.join(names)}.")
        # A gene for each feature would make any grid astronomical.
        if method.is_open_ended or split_feature_gene(first)[1] is None:
            added |= genes
    return added


def _check_column(name: str, data: Dataset) -> None:
    kind, column = split_feature_gene(name)
    if column is None:
        return
    if not 0 <= column < len(data.numeric):
        raise GaoptError(f"{name}: features are numbered 1 to {len(data.numeric)}.")
    if kind == ("pool" if data.numeric[column] else "bins"):
        raise GaoptError(f"{name}: bins are for numeric features, and pools for symbolic ones.")


def _features(data: Dataset, settings: Settings, method: Method) -> FeatureSpace:
    names = data.feature_names
    if settings.search == "params" or not method.selects:
        return FeatureSpace((), tuple(range(len(names))))
    links = [parse_features(link, names) for link in settings.link]
    if any(len(link) < 2 for link in links):
        raise GaoptError(
            "Each link needs two features or more: --link 1,2, or in Python link=[[0, 1]]."
        )
    return feature_space(
        len(names), parse_features(settings.force, names), links, settings.max_features
    )
