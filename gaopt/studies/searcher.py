"""From data and options to searches. Commands, estimators and comparisons all come through here."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from gaopt.datasets.folds import Fold
from gaopt.datasets.units import Data, digest
from gaopt.registry import resolve
from gaopt.runs.folder import claim, safe_name
from gaopt.runs.identity import Respelled, fingerprint, forgiving_side_effects
from gaopt.runs.journal import REVISION, Journal
from gaopt.runs.records import About, Identity, Result
from gaopt.search.evaluator import Evaluator
from gaopt.search.loop import INTERRUPTED, Observer, Recorder, Search, run_search
from gaopt.search.methods import UNTUNED, Method
from gaopt.search.options import FitOptions, Limits, Revision
from gaopt.search.workers import Workers
from gaopt.space.candidate import Candidate, Fit
from gaopt.space.notation import read_genes
from gaopt.space.space import Space
from gaopt.studies.options import RunOptions
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.options import Setup, SpaceOptions
from gaopt.tasks.renamed import with_unset_c
from gaopt.tasks.task import Task
from gaopt.version import VERSION


def adopt(options: RunOptions, given: Any, y: Any = None, groups: Any = None) -> Sequence[Data]:
    """The data sets in what a Python caller passed."""
    return resolve(options[Setup].task_type.implementation).adopt(given, y, groups)


def build_task(data: Data, options: RunOptions, folds: Sequence[Fold] = ()) -> Task:
    kind = options[Setup].task_type
    return resolve(kind.implementation)(data, options[Setup], options[kind.options], folds)


class Searcher:
    """One task with its folds and workers, on which any number of methods can search."""

    def __init__(self, data: Data, options: RunOptions, folds: Sequence[Fold] = ()) -> None:
        self.options, self.task = options, build_task(data, options, folds)
        self.n_folds = len(self.task.folds)
        self._workers = Workers(self.task, options[FitOptions])

    def space(self, method: Method) -> Space:
        return self.task.space(method, self.options[SpaceOptions])

    def search(
        self,
        method: Method,
        limits: Limits,
        observers: Sequence[Observer] = (),
        journal: Journal | None = None,
    ) -> Search:
        """With a `journal`, replay the fits that it has, and record the new ones."""
        options, space = self.options, self.space(method)
        self.task.warm_up()
        fitting, revision = options[FitOptions], options[Revision].revision or REVISION
        known: list[list[Fit]] = []
        if journal:
            spare = journal.rewind(fitting.fit_timeout)
            for fits in (journal.fits, spare):
                known.append([replace(f, candidate=space.restore(f.candidate)) for f in fits])
            observers, revision = [Recorder(journal), *observers], journal.revision
        evaluator = Evaluator(space, self._workers, fitting, *known)
        strategy = method.strategy(space, options[method.options], options[Setup].seed, revision)
        n_features = len(self.task.feature_names)
        return run_search(strategy, evaluator, method.limits(limits), n_features, observers)

    def search_within(
        self,
        study: Journal | None,
        place: str,
        method: Method,
        limits: Limits,
        observers: Sequence[Observer] = (),
    ) -> tuple[Search, str | None]:
        """Run or resume one of a study's many searches; return it and its journal's path there."""
        path = journal = None
        if study:
            name = f"{self.task.data.name}-{self.task.lineup.name}-{method.name}-{place}"
            path = f"searches/{safe_name(name)}-{digest(name)[:4]}.jsonl"
            (study.folder / path).parent.mkdir(exist_ok=True)
            header = self.identity(method), self.about(method), study.revision
            journal = Journal.open(study.folder / path, *header)
        search = self.search(method, limits, observers, journal)
        if search.stopped == INTERRUPTED:
            raise KeyboardInterrupt
        return search, path

    def untuned(self) -> Candidate:
        """The learner on all features, at its defaults but for what the user has fixed."""
        space = self.space(UNTUNED)
        return space.decode([], space.start)

    def cross_validate(self, candidate: Candidate) -> Fit:
        """Score one candidate outside any search."""
        (fit,) = self._workers.fits([(candidate, [{}], ())])
        return fit

    def identity(self, method: Method) -> Identity:
        """Everything but the limits that decides which path a search takes."""
        task = self.task
        return {
            **task.identity(),
            "folds": digest([digest(test.tolist()) for _, test in task.folds]),
            "learner": task.lineup.name,
            "space": self._space_digest(method),
            "scoring": task.setup.scoring_name,
            "seed": task.setup.seed,
            "race": self.options[FitOptions].race,
            "method": method.name,
            **self.options[method.options].identity(),
        }

    def user_objects(self, method: Method) -> list[tuple[str, Any]]:
        """What can change while its name stays, each with its key in the identity."""
        entrants, scoring = self.task.lineup.entrants.values(), self.task.setup.scoring
        genes = self.space(method).genes.values()
        return [
            *(("learner", entrant.estimator) for entrant in entrants if entrant.is_object),
            *([("scoring", scoring)] if callable(scoring) else []),
            *(("space", value) for gene in genes for value in gene.unprintable()),
        ]

    def _space_digest(self, method: Method) -> str:
        described = self.space(method).describe()
        spelled = Respelled(digest(described))
        spelled.former = digest(described | {"genes": with_unset_c(described["genes"])})
        return spelled

    def exact_identity(self, method: Method, revision: int) -> Identity:
        identity = self.identity(method)
        for key, value in self.user_objects(method):
            if revision > 1 or key != "space":
                identity[key] += fingerprint(value, revision)
        return identity

    def about(self, method: Method) -> About:
        space = self.space(method)
        return {
            "dataset": self.task.data.name,
            "feature_names": list(self.task.feature_names),
            "free": {name: list(space.genes[name].grid()) for name in space.free},
        }


@contextmanager
def claim_for(
    searchers: Sequence[Searcher],
    method: Method,
    out: Path | None,
    label: str,
    study: Identity | None = None,
) -> Iterator[Journal]:
    """Claim a folder for one search; or, with a `study`'s own keys, for many of these searchers."""

    def header_at(revision: int) -> tuple[Identity, About]:
        each = [searcher.exact_identity(method, revision) for searcher in searchers]
        if study is None:
            return each[0], searchers[0].about(method)
        return {key: digest([one[key] for one in each]) for key in each[0]} | study, {}

    objects = [value for searcher in searchers for _, value in searcher.user_objects(method)]
    with (
        claim(out, label, header_at, searchers[0].options[Revision].revision) as journal,
        forgiving_side_effects(objects, journal.revision),
    ):
        if journal.revision == 1 and callable(searchers[0].task.setup.scoring):
            warnings.warn(
                f"Release 1.0 began {journal.folder}, and did not record the values that a scorer "
                "captures. If you have changed any, choose another folder.",
                stacklevel=1,
            )
        yield journal


def options_by_learner(options: RunOptions) -> dict[str, RunOptions]:
    """Separate options for learners that are to be searched one by one."""
    setup, wanted = options[Setup], options[SpaceOptions]
    task_genes = resolve(setup.task_type.implementation).genes
    lineup = Lineup(find_entrants(setup.learner, setup.task), task_genes)
    fixed, genes = lineup.share_out(wanted.fixed), lineup.share_out(read_genes(wanted.space or {}))
    without_genes = None if wanted.space else wanted.space  # An empty space tunes nothing.
    return {
        name: options.replace(
            learner=entrant, fixed=fixed[name], space=genes[name] or without_genes
        )
        for name, entrant in lineup.entrants.items()
    }


def result_heading(setup: Setup, method: str, cautions: Sequence[str]) -> Result:
    return {
        "gaopt": VERSION,
        "task": setup.task,
        "unit": setup.task_type.unit,
        "floor": setup.task_type.floor_title,
        "warnings": list(cautions),
        "method": method,
        "scoring": setup.scoring_name,
    }
