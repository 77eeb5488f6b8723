"""A method's space, from a task and the user's options."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gaopt.errors import GaoptError
from gaopt.search.methods import Method
from gaopt.space.features import WIDE, Columns, FeatureSpace, feature_space, parse_features
from gaopt.space.genes import Choice, Gene, split_feature_gene
from gaopt.space.notation import read_genes
from gaopt.space.space import LEARNER, Space
from gaopt.tasks.options import OneSetting, SpaceOptions
from gaopt.tasks.table.timbl_setting import timbl_setting

if TYPE_CHECKING:
    from gaopt.tasks.task import Task


def assemble(task: "Task", method: Method, revision: int) -> Space:
    lineup, options = task.lineup, task.wanted
    names = list(lineup.entrants)
    several, tunes = len(names) > 1, method.tunes and options.search != "features"
    added = lineup.share_out(task.added_genes(method))
    custom = lineup.share_out(read_genes(options.space or {}))
    fixed = lineup.share_out(options.fixed)
    ignored, checked = set[int](), set[str]()
    if options.timbl is not None:
        first = names[0]
        by_feature = [name for name in added[first] if split_feature_gene(name)[1] is not None]
        settled, ignored = timbl_setting(
            options.timbl, task.data, lineup, fixed[first], [*custom[first], *by_feature]
        )
        checked, fixed[first] = settled.keys() - fixed[first].keys(), settled
    genes: dict[str, Gene] = {LEARNER: Choice(names if tunes else names[:1])} if several else {}
    defaults: dict[str, Any] = {}
    free: list[str] = []
    for owner, entrant in lineup.entrants.items():
        learner, own_defaults = entrant.learner, lineup.defaults[owner]
        prefix = f"{owner}." * several
        own: dict[str, Gene] = {name: Choice([own_defaults[name]]) for name in learner.genes}
        if tunes:
            replaced = options.space == {} or not all(map(lineup.task_gene, custom[owner]))
            own = {**({} if replaced else learner.genes), **added[owner], **custom[owner]}
            if learner.reconcile:
                own = dict(learner.reconcile(own, added[owner]))
        own |= {name: Choice([value]) for name, value in fixed[owner].items()}
        for name in lineup.overruled(owner, {*custom[owner], *fixed[owner]}):
            own.pop(name, None)
        for name, gene in own.items():
            if name in own_defaults:
                when = {prefix + parent: values for parent, values in gene.when.items()}
                genes[prefix + name] = gene.given(when | ({LEARNER: owner} if several else {}))
                defaults[prefix + name] = own_defaults[name]
            elif task_gene := lineup.task_gene(name):
                if name not in checked:  # The task would count the ignored features too.
                    task.check_gene(name, gene)
                genes[name] = gene.given({LEARNER: lineup.affected_by(name)}) if several else gene
                defaults[name] = task_gene.neutral
        free += [prefix + name for name in learner.free]
    features = _features(task.feature_names, _offered(task, ignored), method, options)
    free = free if task.scores_free_settings(genes) else []
    keeps_size = revision > 1 and len(features.units) >= WIDE
    return Space(features, genes, defaults, free, keeps_size=keeps_size)


def _offered(task: "Task", ignored: set[int]) -> Columns:
    names, options = task.feature_names, task.wanted
    chosen = options.features if isinstance(options, OneSetting) else None
    if ignored and chosen is not None:
        raise GaoptError("--timbl ignores features, so it does not go with --features.")
    for wanted in (options.force, *options.link) if ignored else ():
        if both := ignored.intersection(parse_features(wanted, names)):
            raise GaoptError(f"--timbl ignores {names[min(both)]!r}, which is forced or linked.")
    if chosen is not None:
        return parse_features(chosen, names)
    return tuple(column for column in task.default.features if column not in ignored)


def _features(
    names: Sequence[str], offered: Columns, method: Method, options: SpaceOptions
) -> FeatureSpace:
    forced = parse_features(options.force, names) if len(offered) < len(names) else ()
    if options.search == "params" or not method.selects:
        return FeatureSpace((), tuple(sorted({*offered, *forced})))
    links = [parse_features(link, names) for link in options.link]
    if any(len(link) < 2 for link in links):
        raise GaoptError(
            "Each link needs two features or more: --link 1,2, or in Python link=[[0, 1]]."
        )
    forced = parse_features(options.force, names)
    space, wanted = feature_space(len(names), forced, links, options.max_features), set(offered)
    return replace(space, units=tuple(unit for unit in space.units if wanted.intersection(unit)))
