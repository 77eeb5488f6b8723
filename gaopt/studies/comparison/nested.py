"""Running every method inside every outer fold."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from math import isclose
from pathlib import Path

from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.runs.construction_records import leak_warnings
from gaopt.runs.folder import SEARCHES, earlier_result, is_shorter
from gaopt.runs.journal import NAME as JOURNAL
from gaopt.runs.journal import Journal
from gaopt.runs.migrations import RELEASE_1_1
from gaopt.runs.records import ComparisonResult, DatasetFindings, FoldWinner
from gaopt.search.endings import Ending
from gaopt.search.loop import Observer
from gaopt.search.methods import GA, METHODS, Method
from gaopt.search.options import FitOptions, Limits
from gaopt.search.strategies.all_sizes import FOR_A_FRONT
from gaopt.search.workers.pool import lanes_for
from gaopt.space.candidate import Candidate, Team
from gaopt.space.features import FeatureSpace
from gaopt.stats.display import reported
from gaopt.studies.advice import ensemble_advice
from gaopt.studies.comparison.analysis import Evidence, Outcome, across_datasets, analyse
from gaopt.studies.comparison.design import Design, Split
from gaopt.studies.comparison.examiner import Examiner
from gaopt.studies.comparison.fronts import analyse_fronts
from gaopt.studies.comparison.stability import Menu
from gaopt.studies.comparison.stored import as_computed, fits_by_journal
from gaopt.studies.comparison.verdict import verdict
from gaopt.studies.corrections import is_corrected
from gaopt.studies.doubts import split_warnings
from gaopt.studies.heading import result_heading
from gaopt.studies.journals import claim_for, journal_within
from gaopt.studies.options import RunOptions
from gaopt.studies.overlap import refuse_dev_in_time
from gaopt.studies.repeats import Concluded, asked, asked_besides_limits, config_agrees
from gaopt.studies.searcher import Searcher, options_by_learner
from gaopt.studies.starts import start_warnings
from gaopt.studies.storing import Writer, store, store_shorter
from gaopt.tasks.options import Setup


@dataclass(frozen=True)
class System:
    """A learner, tuned by a method."""

    name: str
    method: Method
    options: RunOptions


class Watcher:
    """Follows a comparison. Several searches may be under way, but no two calls are."""

    def on_search(self, data: Data, system: System, split: Split) -> Observer:
        """A search begins. Return what follows it."""
        return Observer()

    def on_outcome(self, data: Data, winner: FoldWinner) -> None:
        """A search has ended, and its winner has been tested."""


class _Place:
    """A learner in an outer fold, whose methods share one searcher's folds and statistics.

    That holds copies of the data, so it is built for the first visitor and left to the last.
    """

    def __init__(self, build: Callable[[], tuple[Split, Searcher]], visitors: int) -> None:
        self._build, self._visitors = build, visitors
        self._built: tuple[Split, Searcher] | None = None

    def enter(self) -> tuple[Split, Searcher]:
        built = self._built or self._build()
        self._visitors -= 1
        self._built = built if self._visitors else None
        return built


class ComparisonStudy:
    """Every system in every outer fold of every data set."""

    def __init__(
        self, datasets: Sequence[Data], options: RunOptions, design: Design, out: Path | None = None
    ) -> None:
        """`out` is the folder that the user has named for it, if any."""
        self.datasets, self.options, self.setup = datasets, options, options[Setup]
        self.design = design.settled(self.setup)
        methods = [METHODS[name] for name in self.design.methods]
        options.refuse_unused([*methods, GA])  # The GA's options are in every folder's identity.
        if options.values["construct"] == "on" and not any(m.searches for m in methods):
            raise GaoptError("The option construct is for a method that searches.")
        if GA not in methods:
            _refuse_ga_options(options, is_begun=bool(out and (out / JOURNAL).is_file()))
        self._wants_fronts = options.values["pareto"]
        is_capped = options.values["max_cost"] is not None
        if options.values["costs"] is not None and not (self._wants_fronts or is_capped):
            raise GaoptError("In a comparison, --costs needs --pareto or --max-cost.")
        if self._wants_fronts:
            methods = [_for_a_front(method) for method in methods]
        self.learners = options_by_learner(options)
        if len({data.name for data in datasets}) < len(datasets):
            raise GaoptError("The data sets of a comparison need different names.")
        kind = self.setup.task_type
        self.systems = [
            System(kind.floor_name or m.name, m, options.for_floor()) for m in methods if m.is_floor
        ]
        for learner, own in self.learners.items():
            prefix = f"{learner}/" if len(self.learners) > 1 else ""
            self.systems += [System(prefix + m.name, m, own) for m in methods if not m.is_floor]
        self._devs = {data.name: self.setup.dev_of(data) for data in datasets}
        for data in filter(self.design.folds_of, datasets):
            refuse_dev_in_time(self._devs[data.name], kind.split_for(data, self.setup.split))
        self.warnings = [warning for data in datasets for warning in self._doubts_of(data)]
        self.warnings += start_warnings(options.values["start"], None)
        self._wholes = {
            data.name: [self._searcher(data, data, own) for own in self.learners.values()]
            for data in datasets
        }
        self._tests = {
            data.name: self.design.test_for(
                data, self._wholes[data.name][0].task.metric, kind.split_for(data, self.setup.split)
            )
            for data in datasets
        }
        if self._wants_fronts and not all(self._selectors(data) for data in datasets):
            raise GaoptError("The option pareto is for a method that selects features.")

    def _selectors(self, data: Data) -> dict[str, FeatureSpace]:
        """The systems that have features to choose among, and those features."""
        wholes = dict(zip(self.learners.values(), self._wholes[data.name], strict=True))
        spaces = {
            system.name: wholes[system.options].space(GA).allowed
            for system in self.systems
            if system.method.selects
        }
        return {name: space for name, space in spaces.items() if space.units}

    def _findings(self, data: Data, outcomes: Sequence[Outcome]) -> DatasetFindings:
        names, test = self.features_of(data), self._tests[data.name]
        by_system: dict[str, list[Outcome]] = {}
        for outcome in outcomes:
            by_system.setdefault(outcome.winner["system"], []).append(outcome)
        evidence = Evidence(data, by_system, self.design, self.setup.scoring_name)
        found = analyse(data, names, outcomes, evidence, test, self.setup)
        menus = {name: Menu(names, space.units) for name, space in self._selectors(data).items()}
        found["stability"] = {
            name: menu.agreement([outcome.winner for outcome in by_system[name]])
            for name, menu in menus.items()
        }
        if self._wants_fronts:
            by_cost = self.options.values["costs"] is not None
            found["pareto"] = analyse_fronts(evidence, menus, test, self.setup, by_cost)
        return found

    def _doubts_of(self, data: Data) -> list[str]:
        is_nested, dev = bool(self.design.folds_of(data)), self._devs[data.name]
        test = None if is_nested else data.test
        found = split_warnings(data, self.setup, test, dev, is_cut=is_nested or not dev)
        return [f"{data.name}: {each}" for each in found] if len(self.datasets) > 1 else found

    def _searcher(self, data: Data, train: Data, options: RunOptions) -> Searcher:
        return Searcher(train, options, dev=self._devs[data.name])

    def features_of(self, data: Data) -> Sequence[str]:
        """The names of the features that its searches choose among."""
        return self._wholes[data.name][0].task.feature_names

    def claim(self, out: Path | None) -> AbstractContextManager[Journal]:
        """Lock the folder. A later command may add methods or seeds to it."""
        searchers = [searcher for each in self._wholes.values() for searcher in each]
        folds = [self.design.folds_of(data) for data in self.datasets]
        label = "-".join(data.name for data in self.datasets[:2]) + "-compare"
        return claim_for(searchers, GA, out, label, {"method": "compare", "outer_folds": folds})

    def run(self, journal: Journal | None, watcher: Watcher) -> ComparisonResult:
        """Run or resume every search; with a `journal`, keep theirs in its folder."""
        datasets, scoring, cautions = {}, self.setup.scoring_name, list(self.warnings)
        for data, outcomes in zip(self.datasets, self._outcomes(journal, watcher), strict=True):
            datasets[data.name] = self._findings(data, outcomes)
            cautions += _failure_warnings(data, outcomes)
            made = [each for one in outcomes for each in one.winner.get("constructed", [])]
            cautions += leak_warnings(made)
        has_dev = all(self._devs.values())
        result: ComparisonResult = {
            "verdict": [],
            **result_heading(self.setup, "compare", cautions, self.datasets),
            "asked": self._asked,
            "asked_besides_limits": asked_besides_limits(self.options, self.datasets),
            "advice": ensemble_advice(
                (searcher for own in self._wholes.values() for searcher in own),
                (system.method for system in self.systems),
            ),
            "learners": list(self.learners),
            "seeds": list(self.design.seeds),
            "folds": 1 if has_dev else self.setup.n_folds,
            "dev": has_dev,
            "vote": self.options.values["vote"],
            "ensemble": self.options.values["ensemble"] or 1,
            "limits": asdict(self.options[Limits]),
            **across_datasets(datasets, scoring),
            "datasets": datasets,
        }
        result["verdict"] = verdict(result)
        return result

    def conclude(
        self, journal: Journal, watcher: Watcher, beside: Sequence[Writer] = ()
    ) -> Concluded[ComparisonResult]:
        """Run the comparison into its folder. A finished one is only read."""
        folder, earlier = journal.folder, earlier_result(journal.folder)
        if earlier and self._is_answered_by(earlier, journal):
            return Concluded(as_computed(earlier), folder)
        result = self.run(journal, watcher)
        fits, before = fits_by_journal(result), fits_by_journal(earlier) if earlier else {}
        if is_shorter(fits, before):
            journals = list(map(str, fits))
            return store_shorter(folder, "comparison", result, beside, sum(fits.values()), journals)
        return store(folder, "comparison", result, beside, before.keys() <= fits.keys())

    @cached_property
    def _asked(self) -> str:
        design = self.design
        return asked(self.options, self.datasets, design.methods, design.seeds, design.significance)

    def _is_answered_by(self, result: ComparisonResult, journal: Journal) -> bool:
        if "asked" in result:
            return result["asked"] == self._asked
        values = self.options.values
        return (
            config_agrees(journal, self.options) is not False
            and set(result["methods"]) == {system.name for system in self.systems}
            and result["seeds"] == list(self.design.seeds)
            and result["limits"] == asdict(self.options[Limits])
            and result["vote"] == values["vote"]
            and result.get("ensemble", 1) == (values["ensemble"] or 1)
            and all(self._was_tested_alike(data, result) for data in self.datasets)
        )

    def _was_tested_alike(self, data: Data, result: ComparisonResult) -> bool:
        """Earlier releases kept no digest of a test file, so a winner has to score as it did."""
        found = result["datasets"].get(data.name)
        tests = [self._tests[data.name]]
        if tests == ["bootstrap"] and not self.design.significance:
            tests.append("t")  # Their default.
        if found is None or found["significance_test"] not in tests:
            return False
        if self.design.folds_of(data) or data.test is None:
            return True
        searcher = self._wholes[data.name][0]
        task, is_single = searcher.task, result["vote"] == result.get("ensemble", 1) == 1
        for search in found["searches"]:
            winner = searcher.space(GA).restore(Candidate.from_json(search))
            is_alike = (search["learner"], search["seed"]) == (task.lineup.name, self.setup.seed)
            if (
                is_single
                and is_alike
                and not is_corrected(winner, RELEASE_1_1, task, searcher.space(GA))
            ):
                score = reported(searcher.trial(Team([winner]), data.test).score, result["scoring"])
                return isclose(score, search["test_score"], rel_tol=1e-6)
        return found["test_rows"] == len(data.test)

    def _outcomes(self, journal: Journal | None, watcher: Watcher) -> list[list[Outcome]]:
        """For each data set. The searches run side by side if there are workers to spare."""
        limits, order = self.options[Limits], [system.name for system in self.systems]
        chains = [
            (options, _chains(list(systems), limits))
            for options, systems in groupby(self.systems, lambda system: system.options)
        ]
        places = [
            (data, _Place(partial(self._prepare, data, make_split, options), len(own)), own)
            for data in self.datasets
            for make_split in self.design.splits(data, self.setup)
            for options, own in chains
        ]
        jobs = [
            partial(self._run_chain, data, place, chain, journal, watcher)
            for data, place, own in places
            for chain in own
        ]
        # Under a time limit, a search must not lose its seconds to the others.
        at_once = len(jobs) if limits.time is None else 1
        done = iter(lanes_for(at_once, self.options[FitOptions].jobs).run(jobs))
        outcomes: dict[str, list[Outcome]] = {data.name: [] for data in self.datasets}
        for data, _, own in places:
            found = [outcome for _ in own for outcome in next(done)]
            outcomes[data.name] += sorted(found, key=lambda o: order.index(o.winner["system"]))
        return list(outcomes.values())

    def _prepare(
        self, data: Data, make_split: Callable[[], Split], options: RunOptions
    ) -> tuple[Split, Searcher]:
        split = make_split()
        return split, self._searcher(data, split.train, options.replace(seed=split.seed))

    def _run_chain(
        self,
        data: Data,
        place: _Place,
        chain: Sequence[System],
        journal: Journal | None,
        watcher: Watcher,
    ) -> list[Outcome]:
        split, searcher = place.enter()
        limits, outcomes = self.options[Limits], list[Outcome]()
        for system in chain:
            observer = watcher.on_search(data, system, split)
            outcomes.append(self._search(data, searcher, system, split, limits, journal, observer))
            watcher.on_outcome(data, outcomes[-1].winner)
            limits = Limits(outcomes[0].winner["fits"], limits.time)
        return outcomes

    def _search(
        self,
        data: Data,
        searcher: Searcher,
        system: System,
        split: Split,
        limits: Limits,
        journal: Journal | None,
        observer: Observer,
    ) -> Outcome:
        method = system.method
        if not method.is_open_ended:
            limits = Limits()  # A baseline that is cut short is no fair rival.
        place = f"seed{split.seed}-fold{split.fold}"
        own = journal_within(journal, place, searcher, method, limits) if journal else None
        tuned = searcher.tune(method, limits, [observer], own)
        if tuned.search.stopped is Ending.INTERRUPTED:
            raise KeyboardInterrupt
        examiner = Examiner(
            system.name,
            method,
            searcher,
            split,
            tuned,
            journal=f"{SEARCHES}/{own.path.name}" if own else None,
            whole=self._wholes[data.name][0].trainer if self.design.folds_of(data) else None,
            test=self._tests[data.name],
            seed=self.design.seeds[0],
        )
        return examiner.outcome(self._wants_fronts)


def _for_a_front(method: Method) -> Method:
    return replace(method, strategy=FOR_A_FRONT.get(method.strategy, method.strategy))


def _refuse_ga_options(options: RunOptions, is_begun: bool) -> None:
    """A folder that was begun with such options needs them to be known again."""
    given = options[GA.options].identity()
    usual = GA.options().identity() | {"pareto": given["pareto"]}  # Every method has a front.
    idle = [name for name in ("start", "lag") if options.values[name] is not None]
    if not is_begun:
        idle += [name for name in given if given[name] != usual.get(name)]
    if idle:
        raise GaoptError(f"The option {idle[0]} is for the GA, and no method is the GA.")


def _failure_warnings(data: Data, outcomes: Sequence[Outcome]) -> list[str]:
    """One for the search in which most fits failed, if those were many. The others are alike."""
    troubled = [outcome for outcome in outcomes if outcome.failures.warnings()]
    if not troubled:
        return []
    worst = max(troubled, key=lambda outcome: outcome.failures.failed)
    where = f" in a search by {worst.winner['system']} on {data.name}"
    if len(troubled) > 1:
        where += f", and many in {len(troubled) - 1} more"
    return worst.failures.warnings(where)


def _chains(systems: Sequence[System], limits: Limits) -> list[list[System]]:
    """Systems that must run in turn: the pacer, then those that get its number of fits."""
    pacer = _pacer([system.method for system in systems], limits)
    paced = [s for s in systems if pacer and s.method.is_open_ended and s.method != pacer]
    return [[s, *paced] if s.method == pacer else [s] for s in systems if s not in paced]


def _pacer(methods: Sequence[Method], limits: Limits) -> Method | None:
    """The method whose fits the open-ended ones get, unless the limits treat all alike.

    Generations do not, since the methods' steps differ in size.
    """
    able = [method for method in methods if method.sets_budget and limits == Limits()]
    if limits == Limits() or limits.generations or limits.stagnation:
        able += [method for method in (GA, *methods) if method in methods and method.is_open_ended]
    return able[0] if able else None
