"""Running every method inside every outer fold."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.runs.files import write_json
from gaopt.runs.folder import RESULT, claim, default_folder
from gaopt.runs.journal import Journal
from gaopt.runs.records import ComparisonResult, FoldWinner
from gaopt.search.loop import Observer
from gaopt.search.methods import GA, METHODS, Method
from gaopt.search.options import Limits, Revision
from gaopt.studies.comparison.analysis import Outcome, across_datasets, analyse
from gaopt.studies.comparison.design import Design, Split
from gaopt.studies.comparison.verdict import verdict
from gaopt.studies.options import RunOptions
from gaopt.studies.searcher import Searcher, joint_identity, options_by_learner, result_heading
from gaopt.tasks.options import Setup


@dataclass(frozen=True)
class System:
    """A learner, tuned by a method."""

    name: str
    method: Method
    options: RunOptions


class Watcher(Observer):
    """Follows a comparison, as well as the searches inside it."""

    def on_search(self, data: Data, system: System, split: Split) -> None: ...

    def on_outcome(self, winner: FoldWinner) -> None: ...


class ComparisonStudy:
    def __init__(self, datasets: Sequence[Data], options: RunOptions, design: Design) -> None:
        self.datasets, self.options, self.setup = datasets, options, options[Setup]
        self.design = design.settled(self.setup)
        methods = [METHODS[name] for name in self.design.methods]
        options.refuse_unused([*methods, GA])  # The GA's options are in every folder's identity.
        self.learners = options_by_learner(options)
        if len({data.name for data in datasets}) < len(datasets):
            raise GaoptError("The data sets of a comparison need different names.")
        self.systems = [System(m.name, m, options.for_floor()) for m in methods if m.is_floor]
        for learner, own in self.learners.items():
            prefix = f"{learner}/" if len(self.learners) > 1 else ""
            self.systems += [System(prefix + m.name, m, own) for m in methods if not m.is_floor]
        self._wholes = {
            data.name: [Searcher(data, own) for own in self.learners.values()] for data in datasets
        }
        self._tests = {
            data.name: self.design.test_for(
                data, self._wholes[data.name][0].task.metric, self.setup.split_of(data)
            )
            for data in datasets
        }

    def features_of(self, data: Data) -> Sequence[str]:
        return self._wholes[data.name][0].task.feature_names

    def claim(self, out: Path | None) -> AbstractContextManager[Journal]:
        """Lock the folder. A later command may add methods or seeds to it."""
        searchers = [searcher for each in self._wholes.values() for searcher in each]
        folds = [self.design.folds_of(data) for data in self.datasets]
        identity = joint_identity(searchers, GA) | {"method": "compare", "outer_folds": folds}
        names = "-".join(data.name for data in self.datasets[:2])
        folder = out or default_folder(f"{names}-compare", identity)
        return claim(folder, identity, {}, self.options[Revision].revision)

    def run(self, journal: Journal | None, watcher: Watcher) -> ComparisonResult:
        """Run or resume every search; with a `journal`, keep them and the result in its folder."""
        datasets = {}
        for data in self.datasets:
            outcomes: list[Outcome] = []
            for split in self.design.splits(data, self.setup):
                outcomes += self._run_split(data, split, journal, watcher)
            features, test = self.features_of(data), self._tests[data.name]
            datasets[data.name] = analyse(data, features, outcomes, self.design, test)
        result: ComparisonResult = {
            "verdict": [],
            **result_heading(self.setup, "compare"),
            "learners": list(self.learners),
            "seeds": list(self.design.seeds),
            "folds": self.setup.folds,
            "vote": self.options.values["vote"],
            "limits": asdict(self.options[Limits]),
            **across_datasets(datasets),
            "datasets": datasets,
        }
        result["verdict"] = verdict(result)
        if journal:
            write_json(journal.folder / RESULT, "comparison", result)
        return result

    def _run_split(
        self, data: Data, split: Split, journal: Journal | None, watcher: Watcher
    ) -> Iterator[Outcome]:
        options = None
        for system in self.systems:
            if system.options is not options:  # A learner's methods share folds and statistics.
                options, limits = system.options, self.options[Limits]
                searcher = Searcher(split.train, options.replace(seed=split.seed))
            watcher.on_search(data, system, split)
            outcome = self._search(searcher, system, split, limits, journal, watcher)
            if system.method.sets_budget and limits == Limits():
                limits = Limits(budget=outcome.winner["fits"])
            watcher.on_outcome(outcome.winner)
            yield outcome

    def _search(
        self,
        searcher: Searcher,
        system: System,
        split: Split,
        limits: Limits,
        journal: Journal | None,
        watcher: Watcher,
    ) -> Outcome:
        method, task = system.method, searcher.task
        if not method.is_open_ended:
            limits = Limits()  # A baseline that is cut short is no fair rival.
        place = f"seed{split.seed}-fold{split.fold}"
        search, path = searcher.search_within(journal, place, method, limits, [watcher])
        best = search.best
        trial = task.test(task.fit(task.members(search.fits)), split.test)
        winner: FoldWinner = {
            "system": system.name,
            "learner": task.lineup.name,
            "method": method.name,
            "seed": split.seed,
            "fold": split.fold,
            **best.candidate.to_json(),
            "search_score": best.score,
            "test_score": trial.score,
            "fits": len(search.fits),
            "seconds": search.seconds,
            "journal": path,
        }
        needs_parts = not trial.metric.by_unit and self.design.folds_of(task.data) is None
        scores = trial.part_scores() if needs_parts else np.array([trial.score])
        return Outcome(winner, split.positions, trial.metric, trial.tallies, scores)
