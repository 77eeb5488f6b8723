"""From data and options to searches. Commands, estimators and comparisons all come through here."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from time import monotonic
from typing import NamedTuple

import numpy as np
from joblib import effective_n_jobs

from gaopt.datasets.folds import Fold
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.registry import resolve
from gaopt.runs.construction_records import Construction
from gaopt.runs.journal import Journal
from gaopt.runs.probabilities import ProbabilityStore
from gaopt.search.clock import Afterwork
from gaopt.search.evaluator import Evaluator
from gaopt.search.finish.finisher import Delivery, Finisher
from gaopt.search.finish.playoff import play_off
from gaopt.search.inheritance import Inheritance, best_outside, retraces, take_over
from gaopt.search.jobs import Job
from gaopt.search.loop import Observer, Recorder, Search, run_search
from gaopt.search.methods import UNTUNED, Method
from gaopt.search.options import FitOptions, Limits
from gaopt.search.strategies.base import Briefing, Strategy
from gaopt.search.workers.pool import Workers
from gaopt.space.candidate import Candidate, Fit, Team, as_stored
from gaopt.space.notation import read_genes
from gaopt.space.space import Space
from gaopt.stats.trial import Trial
from gaopt.studies.constructing import ConstructionStage
from gaopt.studies.corrections import is_corrected
from gaopt.studies.options import RunOptions
from gaopt.studies.starts import read_starts
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.options import Setup, SpaceOptions
from gaopt.tasks.task import Task


class Tuned(NamedTuple):
    """A search, and what it has come to."""

    search: Search
    delivery: Delivery
    searched_at: float = 0.0  # When the search ended, as `monotonic` counts.


def build_task(data: Data, options: RunOptions, folds: Sequence[Fold] = ()) -> Task:
    """The task that the options name, on this data."""
    setup = options[Setup]
    own = options[setup.task_type.options]
    task = resolve(setup.task_type.implementation)(data, setup, own, folds, options[SpaceOptions])
    task.workshop = options.workshop
    return task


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
        setup = options[Setup]
        self._split = None if folds else setup.task_type.split_for(data, setup.split)
        self.task = build_task(data.followed_by(dev) if dev else data, options, folds)
        sets_dev_aside = dev and not setup.train_on_dev
        self.trainer = build_task(data, options) if sets_dev_aside else self.task
        objective = self.task.objective
        self._workers = Workers(objective, objective.take_cores(options[FitOptions]))
        self._spaces: dict[str, Space] = {}
        constructor = self.task.constructor()
        self._stage = constructor and ConstructionStage(constructor)
        self._constructions: dict[str, Construction] = {}

    def space(self, method: Method) -> Space:
        """The task's space for a method, which is built only once."""
        if method.name not in self._spaces:
            self._spaces[method.name] = self.task.space(method)
        return self._spaces[method.name]

    def construct(
        self,
        method: Method,
        limits: Limits,
        journal: Journal | None,
        observers: Sequence[Observer] = (),
    ) -> None:
        """Evolve formulas if any are wanted, or read the journal's, and add them to its space.

        A run is identified before this, so that its identity does not depend on what is found.
        """
        if not (self._stage and method.searches) or method.name in self._constructions:
            return
        if method.plans_time and journal and journal.construction:
            self.started -= journal.construction["seconds"]  # They count as when first spent.
        made = self._constructions[method.name] = self._stage.run(limits, journal, observers)
        if codes := [each["code"] for each in made["formulas"]]:
            self._spaces[method.name] = self.task.space_builder.space_with(method, codes)

    def construction(self, method: Method) -> Construction | None:
        """What `construct` came to, if formulas were wanted."""
        return self._constructions.get(method.name)

    def search(
        self,
        method: Method,
        limits: Limits,
        observers: Sequence[Observer] = (),
        journal: Journal | None = None,
    ) -> Search:
        """Only search. With a `journal`, replay the fits that it has, and record the new ones."""
        return self._run(method, limits, observers, journal, Afterwork())[0]

    def tune(
        self,
        method: Method,
        limits: Limits,
        observers: Sequence[Observer] = (),
        journal: Journal | None = None,
        afterwork: Afterwork | None = None,
    ) -> Tuned:
        """Search, and settle the team. A method that plans its time leaves some for `afterwork`."""
        search, finisher = self._run(method, limits, observers, journal, afterwork or Afterwork())
        searched_at = monotonic()
        return Tuned(search, finisher.deliver(search), searched_at)

    def trial(self, team: Team, test: Data) -> Trial:
        """Train a team, and try it on other units."""
        return self.trainer.test(self.trainer.fit(team.members, team.weights, team.rule), test)

    def starts(self, method: Method) -> list[Candidate]:
        """The candidates that the user wants tried first."""
        if (given := getattr(self.options[method.options], "start", None)) is None:
            return []
        return read_starts(given, self.space(method), self.task.feature_names)

    def is_thrifty(self, method: Method, limits: Limits) -> bool:
        """Whether a new search under these limits starts small."""
        own, limits = self.options[method.options], self.options.limits(method, limits)
        return method.strategy.needs_thrift(own, limits, self.task.objective.has_slow_fits())

    def settings(self, method: Method, limits: Limits) -> dict[str, object]:
        """What a new search under these limits goes by, as JSON data."""
        space, briefing = self.space(method), self._outlook(self.is_thrifty(method, limits))
        names = self.task.feature_names
        return {
            **method.strategy.settings(self.options[method.options], space, briefing),
            "search_seed": self._search_seed(method),
            "race": self.options[FitOptions].race,
            "split": self._split,
            "grouped": self.task.data.groups is not None,
            "fixed": as_stored(dict(self.options[SpaceOptions].fixed)),
            "forced": [names[column] for column in space.allowed.forced],
            "linked": [[names[c] for c in unit] for unit in space.allowed.units if len(unit) > 1],
            "feature_bits": len(space.features.units),
            "screened": space.screen is not None,
            "max_features": space.allowed.cap,
            "max_cost": space.allowed.max_cost,
            "costs": space.allowed.costs,
            "genes": {name: repr(gene) for name, gene in space.genes.items()},
        }

    def untuned(self) -> Candidate:
        """The learner on all features, at its defaults but for what the user has fixed."""
        space = self.space(UNTUNED)
        return space.decode([], space.start)

    def baseline(self, delivery: Delivery) -> Fit | None:
        """The untuned learner's fit, unless it failed or the search left no time for it."""
        if delivery.skips_baseline or not self._untuned_fit.usable:
            return None
        return self._untuned_fit

    def at_least_default(self, tuned: Tuned) -> Tuned:
        """A search that time has cut short may be behind the untuned learner, which then wins."""
        delivery = tuned.delivery
        score = delivery.winner.score if delivery.score is None else delivery.score
        if (default := self.baseline(delivery)) is None or default.score <= score:
            return tuned
        return tuned._replace(delivery=Delivery(default, Team.of(default)))

    @cached_property
    def _untuned_fit(self) -> Fit:
        return self.cross_validate(self.untuned())

    def cross_validate(self, candidate: Candidate) -> Fit:
        """Score one candidate outside any search."""
        (outcome,) = self._workers.run([Job(candidate)])
        return outcome.fit

    def _run(
        self,
        method: Method,
        limits: Limits,
        observers: Sequence[Observer],
        journal: Journal | None,
        afterwork: Afterwork,
    ) -> tuple[Search, Finisher]:
        limits, n_features = self.options.limits(method, limits), len(self.task.feature_names)
        self.construct(method, limits, journal, observers)
        space, fitting = self.space(method), self.options[FitOptions]
        self.task.objective.warm_up()
        briefing = self._briefing(method, limits, journal)
        inheritance, recorded, spare = Inheritance(), list[Fit](), list[Fit]()
        if journal:
            spare = restored(journal.rewind(fitting.fit_timeout), space)
            inheritance = self._inheritance(method, briefing, journal)
            recorded = restored(journal.fits, space)
            observers = [Recorder(journal), *observers]
        finisher = self._finisher(method, limits, journal, afterwork)
        observers, clock = [*observers, finisher], finisher.clock
        evaluator = Evaluator(
            space,
            self._workers,
            fitting,
            recorded[len(inheritance.fits) :],
            spare,
            finisher.wants_answers,
            clock.deadline if clock else lambda: None,
            limits.time and (clock.seconds if clock else limits.time),
        )
        begun = take_over(inheritance, evaluator, limits, n_features, observers)
        briefing = replace(
            briefing,
            starts=[*best_outside(space, begun.fits), *briefing.starts],
            inherited=[fit for fit in begun.fits if space.holds(fit.candidate)],
            recorded=[fit.candidate for fit in recorded[len(begun.fits) :]],
            clock=clock or briefing.clock,
            learner_weights=finisher.learner_weights,
            ranking=finisher.ranking(),
        )
        strategy = self._strategy(method, briefing)
        return run_search(strategy, evaluator, limits, n_features, observers, begun), finisher

    def _strategy(self, method: Method, briefing: Briefing) -> Strategy:
        own = self.options[method.options]
        return method.strategy(self.space(method), own, self._search_seed(method), briefing)

    def _search_seed(self, method: Method) -> int:
        given = getattr(self.options[method.options], "search_seed", None)
        return self.task.setup.seed if given is None else given

    def _briefing(self, method: Method, limits: Limits, journal: Journal | None) -> Briefing:
        for_front = getattr(self.options[method.options], "pareto", False)
        promising = self.task.space_builder.promising(self.space(method), for_front)
        starts = [*self.starts(method), *promising]
        if journal:
            is_thrifty = journal.header.get("thrifty", False)
        else:
            is_thrifty = self.is_thrifty(method, limits)
        outlook = self._outlook(is_thrifty)
        if is_thrifty and not method.plans_time:
            starts += self.task.space_builder.thrifty_starts(self.space(method))
            if outlook.may_reward_small:
                starts += self.task.space_builder.small_starts(self.space(method))
        return replace(outlook, starts=starts)

    def _outlook(self, is_thrifty: bool) -> Briefing:
        """The part of a briefing that takes no work."""
        return Briefing(
            is_thrifty,
            may_climb=self.task.space_builder.suits_climbing,
            may_reward_small=callable(self.task.setup.scoring),
        )

    def _inheritance(self, method: Method, briefing: Briefing, journal: Journal) -> Inheritance:
        """Take over an earlier release's journal, unless today's search would have made it too."""
        space = self.space(method)
        if not journal.is_current:
            fits = restored(journal.fits, space)
            outdated = [
                number
                for number, fit in enumerate(fits, 1)
                if is_corrected(fit.candidate, journal.version, self.task, space)
            ]
            briefing = replace(briefing, recorded=[fit.candidate for fit in fits])
            if outdated or not retraces(self._strategy(method, briefing), fits):
                journal.add_takeover(outdated)
        return Inheritance(
            restored(journal.fits[: journal.n_inherited], space),
            [space.restore(fit.candidate) for fit in journal.outdated],
            journal.inherited_steps,
        )

    def _finisher(
        self, method: Method, limits: Limits, journal: Journal | None, afterwork: Afterwork
    ) -> Finisher:
        objective, values = self.task.objective, self.options.values
        size, library, clock = values["vote"], None, None
        allowed = self.space(method).allowed
        if (values["ensemble"] or 1) > 1:
            store = ProbabilityStore(journal.path) if journal else None
            size, library = values["ensemble"], objective.shelf(self._workers, store, allowed)
        if method.plans_time:
            seconds = limits.time and limits.time - (monotonic() - self.started)
            n_workers = effective_n_jobs(self.options[FitOptions].jobs)
            clock = objective.clock(seconds, n_workers, afterwork, library is not None)
        finals = partial(
            play_off, default=self.untuned(), reseeded=objective.reseeded, workers=self._workers
        )
        return Finisher(
            size, library, finals, clock, len(journal.fits) if journal else 0, allowed.affords
        )


def restored(fits: Sequence[Fit], space: Space) -> list[Fit]:
    """A journal's fits, with the genes' own values for those that JSON cannot hold."""
    return [replace(fit, candidate=space.restore(fit.candidate)) for fit in fits]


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
