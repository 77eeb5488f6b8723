"""From data and options to searches. Commands, estimators and comparisons all come through here."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from gaopt.datasets.folds import Fold, tested_units
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.registry import resolve
from gaopt.runs.folder import claim, safe_name
from gaopt.runs.identity import Respelled, fingerprint, forgiving_side_effects
from gaopt.runs.journal import REVISION, Journal
from gaopt.runs.records import About, Identity
from gaopt.search.blending import Library
from gaopt.search.clock import Clock
from gaopt.search.evaluator import Evaluator
from gaopt.search.loop import INTERRUPTED, Observer, Recorder, Search, run_search
from gaopt.search.methods import UNTUNED, Method
from gaopt.search.options import FitOptions, Limits, Revision
from gaopt.search.playoff import Finalist, play_off
from gaopt.search.strategies.base import Outset
from gaopt.search.workers import Workers
from gaopt.space.candidate import Candidate, Fit, Team
from gaopt.space.notation import read_genes
from gaopt.space.space import Space
from gaopt.stats.trial import Trial
from gaopt.studies.options import RunOptions
from gaopt.studies.starts import read_starts
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.options import Setup, SpaceOptions
from gaopt.tasks.renamed import with_unset_c
from gaopt.tasks.task import Task
from gaopt.text import digest


def build_task(data: Data, options: RunOptions, folds: Sequence[Fold] = ()) -> Task:
    setup = options[Setup]
    own = options[setup.task_type.options]
    return setup.implementation(data, setup, own, folds, options[SpaceOptions])


class Searcher:
    """One task with its folds and workers, on which any number of methods can search."""

    def __init__(
        self, data: Data, options: RunOptions, folds: Sequence[Fold] = (), dev: Data | None = None
    ) -> None:
        """With `dev` units, they are the one fold, and `trainer` makes the final models."""
        if dev:
            if options[FitOptions].race:
                raise GaoptError("A race needs several folds, so it does not go with dev data.")
            folds = [(np.arange(len(data)), len(data) + np.arange(len(dev)))]
        self.options, self.started = options, monotonic()
        self.task = build_task(data.followed_by(dev) if dev else data, options, folds)
        sets_dev_aside = dev and not options[Setup].train_on_dev
        self.trainer = build_task(data, options) if sets_dev_aside else self.task
        self.n_folds = len(self.task.folds)
        self._workers = Workers(self.task, options[FitOptions])
        self._spaces: dict[tuple[str, int], Space] = {}

    def space(self, method: Method, revision: int = REVISION) -> Space:
        if (method.name, revision) not in self._spaces:
            self._spaces[method.name, revision] = self.task.space(method, revision)
        return self._spaces[method.name, revision]

    def search(
        self,
        method: Method,
        limits: Limits,
        observers: Sequence[Observer] = (),
        journal: Journal | None = None,
        trains_leader: bool = False,
    ) -> Search:
        """With a `journal`, replay the fits that it has, and record the new ones.

        With `trains_leader`, the caller will train the best single candidate beside the blend.
        """
        options, task, fitting = self.options, self.task, self.options[FitOptions]
        revision = journal.revision if journal else options[Revision].revision or REVISION
        space, library = self.space(method, revision), None
        header = journal.header if journal else self.about(method, limits, revision)
        task.warm_up()
        recorded: list[Fit] = []
        spare: list[Fit] = []
        if journal:
            spare = _restored(journal.rewind(fitting.fit_timeout), space)
            recorded, observers = _restored(journal.fits, space), [Recorder(journal), *observers]
        if task.ensemble_size > 1:
            folder, name = (journal.folder, journal.path.name) if journal else (None, "")
            library = Library(task.true_shares(), self._workers, folder, name, space.features.cap)
            observers = [library, *observers]
        limits, clock = options.limits(method, limits), None
        if costs := task.costs():
            seconds = limits.time and limits.time - (monotonic() - self.started)
            size, workers = task.ensemble_size, effective_n_jobs(fitting.jobs)
            baseline = self.untuned() if journal else None  # A stored result gives its score.
            clock = Clock(seconds, costs, library, size, workers, recorded, trains_leader, baseline)
            observers = [*observers, clock]
        deadline = clock.deadline if clock else lambda: None
        evaluator = Evaluator(
            space, self._workers, fitting, recorded, spare, library is not None, deadline
        )
        for_front = getattr(options[method.options], "pareto", False)
        starts = [*self._starts(method, revision), *task.promising(space, for_front)]
        outset = Outset(revision, header.get("thrifty", False), starts, clock)
        strategy = method.strategy(space, options[method.options], task.setup.seed, outset)
        n_features = len(task.feature_names)
        search = run_search(strategy, evaluator, limits, n_features, observers)
        if search.has_winner and search.stopped != INTERRUPTED:
            if clock:
                clock.finish(search, list(task.lineup.entrants))
            elif library:
                search.team = library.blend(task.ensemble_size)
        return search

    def play_off(self, search: Search) -> list[Finalist]:
        """Make the finalist that does best with fresh seeds the search's winner."""
        if search.stopped == INTERRUPTED:
            return []
        finalists = play_off(search.fits, self.untuned(), self.task.reseeded, self._workers)
        if finalists:
            search.leader = finalists[0].fit
            search.team = Team([search.leader.candidate])
        return finalists

    def team(self, search: Search) -> Team:
        return search.team or Team(self.task.members(search.fits))

    def trial(self, team: Team, test: Data) -> Trial:
        return self.trainer.test(self.trainer.fit(team.members, team.weights), test)

    def _starts(self, method: Method, revision: int) -> list[Candidate]:
        if (given := getattr(self.options[method.options], "start", None)) is None:
            return []
        return read_starts(given, self.space(method, revision), self.task.feature_names)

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
            revision = study.revision
            header = self.identity(method, revision), self.about(method, limits, revision)
            journal = Journal.open(study.folder / path, *header, revision)
        search = self.search(method, limits, observers, journal)
        if search.stopped == INTERRUPTED:
            raise KeyboardInterrupt
        return search, path

    def untuned(self) -> Candidate:
        """The learner on all features, at its defaults but for what the user has fixed."""
        space = self.space(UNTUNED)
        return space.decode([], space.start)

    def baseline(self, search: Search) -> Fit | None:
        """The untuned learner's fit, unless it failed or the search left no time for it."""
        return self._untuned_fit if not search.skips_baseline and self._untuned_fit.usable else None

    @cached_property
    def _untuned_fit(self) -> Fit:
        return self.cross_validate(self.untuned())

    def cross_validate(self, candidate: Candidate) -> Fit:
        """Score one candidate outside any search."""
        (fit,) = self._workers.fits([(candidate, [{}], (), False, None)])
        return fit

    def identity(self, method: Method, revision: int) -> Identity:
        """Everything but the limits that decides which path a search takes."""
        task, starts = self.task, self._starts(method, revision)
        return {
            **task.identity(),
            "folds": digest([digest(test.tolist()) for test in tested_units(task.folds)]),
            "learner": task.lineup.name,
            "space": self._space_digest(method, revision),
            "scoring": task.setup.scoring_name,
            "seed": task.setup.seed,
            "race": self.options[FitOptions].race,
            "method": method.name,
            **self.options[method.options].identity(),
            **({"start": digest([start.to_json() for start in starts])} if starts else {}),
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

    def _space_digest(self, method: Method, revision: int) -> str:
        described = self.space(method, revision).describe()
        spelled = Respelled(digest(described))
        spelled.former = digest(described | {"genes": with_unset_c(described["genes"])})
        return spelled

    def exact_identity(self, method: Method, revision: int) -> Identity:
        identity = self.identity(method, revision)
        for key, value in self.user_objects(method):
            if revision > 1 or key != "space":
                identity[key] += fingerprint(value, revision)
        return identity

    def about(self, method: Method, limits: Limits, revision: int) -> About:
        space, own = self.space(method, revision), self.options[method.options]
        limits, fits_are_dear = self.options.limits(method, limits), self.task.fits_are_dear
        return {
            "dataset": self.task.data.name,
            "feature_names": list(self.task.feature_names),
            "free": {name: list(space.genes[name].grid()) for name in space.free},
            "thrifty": revision > 1 and method.strategy.needs_thrift(own, limits, fits_are_dear),
        }


def _restored(fits: Sequence[Fit], space: Space) -> list[Fit]:
    return [replace(fit, candidate=space.restore(fit.candidate)) for fit in fits]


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
            return each[0], searchers[0].about(method, searchers[0].options[Limits], revision)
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
