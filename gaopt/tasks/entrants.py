"""From the learners that a user asks for, by name or as objects, to those that enter a search."""

import sys
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from gaopt.errors import GaoptError, missing_extra, unknown
from gaopt.import_path import admit_working_folder
from gaopt.models.heads.head import Estimator
from gaopt.options import as_list
from gaopt.registry import resolve
from gaopt.space.genes import Choice
from gaopt.tasks.catalog import LEARNERS, LEARNERS_BY_CLASS, preset_named
from gaopt.tasks.learner import Learner
from gaopt.tasks.preset import Preset
from gaopt.tasks.renamed import parameters, with_alpha


@dataclass(frozen=True)
class Entrant:
    """A learner, with the unfitted estimator that stands for it in one search."""

    name: str  # A second estimator of one kind is numbered: `tree`, `tree-2`.
    estimator: Any
    learner: Learner
    is_object: bool = False  # The user passed the estimator itself, so its name says little.
    is_earlier: bool = False  # It trains a model of release 1.0 or 1.1, as that release did.


def find_entrants(wanted: object, task: str) -> list[Entrant]:
    """For a name, an estimator, several of either, `a,b` or a preset."""
    if preset := preset_named(wanted):
        return _of_preset(preset, task)
    entrants: list[Entrant] = []
    for one in as_list(wanted):
        if isinstance(one, str):
            entrant = _imported(one) if ":" in one else _named(one, task)
        elif isinstance(one, Entrant):
            entrant = one
        else:
            learner = recognise(one)
            entrant = Entrant(learner.name, one, learner, is_object=True)
        alike = [other for other in entrants if other.learner.name == entrant.name]
        if not entrant.is_object and not all(other.is_object for other in alike):
            raise GaoptError(f"{entrant.name} is named twice, but several learners must differ.")
        name = f"{entrant.name}-{len(alike) + 1}" if alike else entrant.name
        entrants.append(replace(entrant, name=name))
    if not entrants:
        raise GaoptError("There must be a learner, but the list is empty.")
    return entrants


def is_installed(learner: Learner) -> bool:
    """Whether the extra that it needs, if any, is there and loads."""
    return not learner.extra or (bool(find_spec(learner.extra)) and not load_failure(learner))


def load_failure(learner: Learner) -> str | None:
    """Why its extra does not load though it is installed, as LightGBM without libomp."""
    try:
        if learner.extra and find_spec(learner.extra):
            import_module(learner.extra)
    except Exception as error:  # Each library has its own.
        return f"{learner.extra} is installed, but fails to load: {error}"
    return None


def missing_learners(preset: Preset) -> list[str]:
    """The preset's learners that are not installed."""
    return [name for name in preset.learners if not is_installed(LEARNERS[name])]


def _of_preset(preset: Preset, task: str) -> list[Entrant]:
    missing, entrants = missing_learners(preset), []
    for wanted in preset.learners:
        name = wanted
        if wanted in missing and wanted in preset.stand_ins:
            name = preset.stand_ins[wanted].learner
        if name not in missing and task in LEARNERS[name].estimators:
            entrant = _named(name, task)
            genes = entrant.learner.wide_genes or entrant.learner.genes
            entrants.append(replace(entrant, learner=replace(entrant.learner, genes=genes)))
    return entrants


def _named(name: str, task: str) -> Entrant:
    if preset_named(name):
        raise GaoptError(f"The learner {name} chooses among learners, so it stands alone.")
    if name not in LEARNERS or task not in LEARNERS[name].estimators:
        able = [learner.name for learner in LEARNERS.values() if task in learner.estimators]
        noun = f"learner for the task {task}:" if name in LEARNERS else "learner"
        raise unknown(noun, name, [*able, "package.module:Class"])
    learner = LEARNERS[name].for_task(task)
    if failure := load_failure(learner):
        raise GaoptError(failure)
    if learner.extra and not is_installed(learner):
        raise missing_extra(f"The learner {name}", learner.extra)
    estimator = resolve(learner.estimators[task])(**learner.arguments)
    if strange := learner.genes.keys() - parameters(estimator).keys():
        raise unknown(f"parameter of {name}:", min(strange), estimator.get_params())
    return Entrant(name, estimator, learner)


def _imported(path: str) -> Entrant:
    try:
        admit_working_folder(path.partition(":")[0])
        kind = resolve(path)
    except Exception as error:  # Importing runs the user's code.
        advice = ""
        if path.startswith(("learners:", "learners.")):
            advice = " gaopt has a module named learners, so give yours another name."
        raise GaoptError(f"Cannot import the learner {path}: {error}.{advice}") from error
    needed = ("fit", "predict", "get_params", "set_params")
    if not isinstance(kind, type) or not all(hasattr(kind, method) for method in needed):
        raise GaoptError(f"{path} is not a scikit-learn estimator: it needs {', '.join(needed)}.")
    try:
        estimator = kind()
    except TypeError as error:
        raise GaoptError(f"{path} must be constructible without arguments: {error}.") from error
    # It gets no further genes that need a known learner: stored runs' spaces have none.
    plain: dict[str, Any] = {"gene_sets": {}, "feels_scale": False, "per_feature": {}}
    known = recognise(estimator)
    learner = Learner(path, {}) if known.extra else replace(known, name=path, **plain)
    return Entrant(path, estimator, replace(learner, standard_units=False))


def recognise(estimator: Estimator) -> Learner:
    """The registered learner that declares this very class, or else one without genes."""
    if not hasattr(estimator, "get_params") or isinstance(estimator, type):
        raise GaoptError(f"Expected a learner's name or an estimator object, got {estimator!r}.")
    kind = type(estimator)
    if hasattr(estimator, "steps"):
        step, last = estimator.steps[-1]
        genes = {
            f"{step}__{name}": gene.given({f"{step}__{key}": v for key, v in gene.when.items()})
            for name, gene in recognise(last).genes.items()
        }
        return Learner(kind.__name__, {}, genes, encoding="plain")
    for learner in LEARNERS.values():
        for task, declared in learner.estimators.items():
            if _if_loaded(declared) is kind:
                own = estimator.get_params()
                # A gene with one value only reports a setting, so it follows the estimator.
                genes = {
                    name: gene if len(gene.grid()) > 1 else Choice([own[name]])
                    for name, gene in learner.for_task(task).genes.items()
                }
                if "" in with_alpha(estimator) and own["alpha"] != 1:  # Its owner's word for C.
                    genes = {"alpha" if name == "C" else name: g for name, g in genes.items()}
                return replace(learner.for_task(task), genes=genes)
    known = (learner for path, learner in LEARNERS_BY_CLASS.items() if _if_loaded(path) is kind)
    return next(known, Learner(kind.__name__, {}))


def _if_loaded(declared: object) -> object:
    """A class whose module nobody has imported has no instances, so it need not be imported."""
    if isinstance(declared, str) and declared.partition(":")[0] not in sys.modules:
        return None
    return resolve(declared)
