"""The learners of one search, and which gene belongs to whom."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.base import clone

from gaopt.errors import GaoptError, unknown
from gaopt.models.heads.head import Estimator
from gaopt.space.candidate import Candidate
from gaopt.space.genes import split_feature_gene
from gaopt.space.space import LEARNER, Params
from gaopt.tasks.aliases import overruling_aliases
from gaopt.tasks.catalog import LEARNERS
from gaopt.tasks.entrants import Entrant, find_entrants, load_failure, missing_learners
from gaopt.tasks.learner import Learner
from gaopt.tasks.options import Setup
from gaopt.tasks.renamed import parameters, set_parameters, with_alpha


def _every_learner(learner: Learner) -> bool:
    return True


@dataclass(frozen=True)
class TaskGene:
    """A choice that the task carries out around the learner, such as sampling its rows."""

    neutral: Any  # The value at which it changes nothing.
    per_feature: bool = False  # Then `weight` stands for `weight[1]`, `weight[2]` and so on.
    affects: Callable[[Learner], bool] = _every_learner


class Lineup:
    """With several entrants, `tree.max_depth` is a gene of the tree alone."""

    def __init__(
        self,
        entrants: Sequence[Entrant],
        task_genes: Mapping[str, TaskGene],
        seed: int = 0,
        title: str | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.entrants = {entrant.name: entrant for entrant in entrants}
        self.name = ",".join(self.entrants)
        self.title = title or self.name  # What a result calls it: a preset goes by its own name.
        self.notes = notes  # On learners that do not take part.
        self.defaults = {entrant.name: parameters(entrant.estimator) for entrant in entrants}
        self._task_genes = task_genes
        self.seed = seed
        self._unseeded = {owner: _unseeded(own) for owner, own in self.defaults.items()}

    def gene_name(self, owner: str, parameter: str) -> str:
        """The gene for a parameter of an entrant."""
        return f"{owner}.{parameter}" if len(self.entrants) > 1 else parameter

    def task_gene(self, name: str) -> TaskGene | None:
        """What the task declares about a gene; None if it is a learner's."""
        kind, feature = split_feature_gene(name)
        gene = self._task_genes.get(kind)
        return gene if gene and gene.per_feature == (feature is not None) else None

    def affected_by(self, name: str) -> list[str]:
        """The entrants on which this gene of the task has any effect."""
        gene = self.task_gene(name)
        return [e.name for e in self.entrants.values() if gene and gene.affects(e.learner)]

    def share_out(self, named: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """Give `tree.max_depth` to the tree, and a bare `max_depth` to each that has one."""
        params = self.defaults
        by_owner: dict[str, dict[str, Any]] = {name: {} for name in params}
        flat: dict[str, Any] = {}
        for key, value in named.items():  # TOML reads `tree.max_depth = 3` as a table `tree`.
            is_table = key in params and isinstance(value, Mapping)
            flat |= {f"{key}.{name}": value[name] for name in value} if is_table else {key: value}
        for key, value in flat.items():
            prefix, _, name = key.rpartition(".")
            owners = [owner for owner in params if prefix in ("", owner) and name in params[owner]]
            if not owners and self.task_gene(key):
                if not (owners := self.affected_by(key)):
                    raise GaoptError(f"The gene {key} has no effect on {' or '.join(params)}.")
            elif not owners:
                form = "{}." if len(params) > 1 else ""
                known = (form.format(owner) + name for owner in params for name in params[owner])
                raise unknown("parameter", key, known)
            for owner in owners:
                by_owner[owner][name] = value
        return by_owner

    def overruled(self, owner: str, asked: Collection[str]) -> set[str]:
        """An entrant's genes that are another name for a parameter that the user asked for."""
        aliases = overruling_aliases(self.entrants[owner].estimator)
        if idle := sorted(aliases.keys() & set(asked)):
            raise GaoptError(
                f"{idle[0]} has no effect, as the estimator has its alias {aliases[idle[0]]}. "
                "Search that name, or take it out of the estimator."
            )
        others = set(aliases)
        for prefix in with_alpha(self.entrants[owner].estimator):
            pair = {f"{prefix}C", f"{prefix}alpha"}
            if pair <= set(asked):
                raise GaoptError(f"{prefix}alpha is 1 / {prefix}C: give only one of them.")
            others |= pair - set(asked) if pair & set(asked) else set()
        return others

    def sort_genes(self, candidate: Candidate) -> tuple[Entrant, Params, Params]:
        """A candidate's entrant, where that departs from its defaults, and the task's genes."""
        genes, name = dict(candidate.params), next(iter(self.entrants))
        if len(self.entrants) > 1:
            name = genes.pop(LEARNER, name)
        params, others = dict[str, Any](), {}
        for gene, value in genes.items():
            if (own := gene.removeprefix(f"{name}.")) in self.defaults[name]:
                params[own] = value
            else:
                others[gene] = value
        replaced = tuple(f"{step}__" for step in params)  # Another step may take no seed.
        seeds = {key: self.seed for key in self._unseeded[name] if not key.startswith(replaced)}
        return self.entrants[name], seeds | params, others

    def estimator(self, candidate: Candidate, /, **more: object) -> Estimator:
        """A candidate's unfitted learner. One that has no seed gets the run's."""
        entrant, params, _ = self.sort_genes(candidate)
        # Cloned twice, because a gene's value may itself be an estimator.
        model = set_parameters(clone(entrant.estimator), clone(params | more, safe=False))
        if any(hasattr(value, "get_params") for value in params.values()):
            unseeded = set(_unseeded(model.get_params())) - params.keys()
            model.set_params(**dict.fromkeys(unseeded, self.seed))
        return model


def _unseeded(params: Params) -> list[str]:
    return [n for n, v in params.items() if n.rpartition("__")[2] == "random_state" and v is None]


def line_up(
    setup: Setup, task_genes: Mapping[str, TaskGene], admit: Callable[[Entrant], Entrant]
) -> Lineup:
    """The learners that `setup` names. `admit` adapts each to the data, or refuses it."""
    entrants, preset = find_entrants(setup.learner, setup.task), setup.preset
    if preset is None:
        return Lineup([admit(entrant) for entrant in entrants], task_genes, setup.seed)
    admitted, refusals = [], []
    for entrant in entrants:
        try:
            admitted.append(admit(entrant))
        except GaoptError as error:
            refusals.append(str(error))
    if len(admitted) < 2:
        raise GaoptError(refusals[0] if refusals else f"{preset.name} needs two learners.")
    failures = {name: load_failure(LEARNERS[name]) for name in missing_learners(preset)}
    notes = [f"Left out: {why}" for why in (*failures.values(), *refusals) if why]
    if missing := [name for name, failure in failures.items() if not failure]:
        parts = [
            f"Not installed: {' and '.join(missing)}.",
            "The extra of the same name adds each to the search.",
            *(preset.stand_ins[name].note for name in missing if name in preset.stand_ins),
        ]
        notes.insert(0, " ".join(parts))
    return Lineup(admitted, task_genes, setup.seed, preset.name, notes)
