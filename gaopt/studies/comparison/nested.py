"""Running every method inside every outer fold."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gaopt import __version__
from gaopt.api.run import RESULT
from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.runs.files import write_json
from gaopt.runs.folder import claim, default_folder
from gaopt.search.loop import Observer
from gaopt.studies.comparison.analysis import Outcome, across_datasets, analyse
from gaopt.studies.comparison.design import Design, Split
from gaopt.studies.comparison.verdict import verdict
from gaopt.studies.searcher import Plan, joint_identity, settings_by_learner
from gaopt.studies.settings import METHODS, Limits, Settings
from gaopt.tasks.table.committee import choose_members
from gaopt.tasks.table.scoring import Scoring
from gaopt.tasks.table.trial import Trial


@dataclass(frozen=True)
class System:
    """A learner, tuned by a method."""

    name: str
    method: str
    settings: Settings


class Watcher(Observer):
    """Follows a comparison, as well as the searches inside it."""

    def on_search(self, data: Dataset, system: System, split: Split) -> None: ...

    def on_outcome(self, record: dict[str, Any]) -> None: ...


class Comparison:
    def __init__(
        self,
        datasets: Sequence[Dataset],
        learners: Sequence[Any],
        settings: Settings,
        design: Design,
    ) -> None:
        self.datasets, self.settings, self.design = datasets, settings, design.checked()
        self.learners = settings_by_learner(learners, settings)
        if len({data.name for data in datasets}) < len(datasets):
            raise GaoptError("The data sets of a comparison need different names.")
        self.systems = []
        if "majority" in self.design.methods:
            self.systems.append(System("majority", "majority", settings.for_majority()))
        for learner, own in self.learners.items():
            prefix = f"{learner}/" if len(self.learners) > 1 else ""
            methods = (method for method in self.design.methods if method != "majority")
            self.systems += [System(prefix + method, method, own) for method in methods]
        for seed in self.design.seeds:
            replace(settings, seed=seed)  # Checks it.
        self._tests = {data.name: self._choose_test(data) for data in datasets}

    @contextmanager
    def claim(self, out: Path | None) -> Iterator[Path]:
        """Lock the folder. A later command may add methods or seeds to it."""
        plans = [Plan(data, own) for data in self.datasets for own in self.learners.values()]
        folds = [self.design.folds_of(data) for data in self.datasets]
        identity = joint_identity(plans, "ga") | {"method": "compare", "outer_folds": folds}
        names = "-".join(data.name for data in self.datasets[:2])
        folder = out or default_folder(f"{names}-compare", identity)
        with claim(folder, identity, {}):
            yield folder

    def run(self, folder: Path | None, watcher: Watcher) -> dict[str, Any]:
        """Run or resume every search; with a `folder`, keep the journals and the result there."""
        datasets = {}
        for data in self.datasets:
            outcomes: list[Outcome] = []
            for split in self.design.splits(data, self.settings.split or data.split):
                outcomes += self._run_split(data, split, folder, watcher)
            test = self._tests[data.name]
            datasets[data.name] = analyse(data, outcomes, self.design, self._scoring(data), test)
        result = {
            "gaopt": __version__,
            "method": "compare",
            "scoring": self._scoring(self.datasets[0]).name,
            "learners": list(self.learners),
            "seeds": list(self.design.seeds),
            "folds": self.settings.folds,
            "vote": self.settings.vote,
            "limits": asdict(self.settings.limits),
            **across_datasets(datasets),
            "datasets": datasets,
        }
        result = {"verdict": verdict(result), **result}
        if folder:
            write_json(folder / RESULT, "comparison", result)
        return result

    def _run_split(
        self, data: Dataset, split: Split, folder: Path | None, watcher: Watcher
    ) -> Iterator[Outcome]:
        settings = None
        for system in self.systems:
            if system.settings is not settings:  # A learner's methods share folds and statistics.
                settings, limits = system.settings, self.settings.limits
                plan = Plan(split.train, replace(settings, seed=split.seed))
            watcher.on_search(data, system, split)
            outcome = self._search(plan, system, split, limits, folder, watcher)
            if system.method == "forward" and limits == Limits():
                limits = Limits(budget=outcome.record["fits"])
            watcher.on_outcome(outcome.record)
            yield outcome

    def _search(
        self,
        plan: Plan,
        system: System,
        split: Split,
        limits: Limits,
        folder: Path | None,
        watcher: Watcher,
    ) -> Outcome:
        method = system.method
        if not METHODS[method].is_open_ended:
            limits = Limits()  # A baseline that is cut short is no fair rival.
        place = f"seed{split.seed}-fold{split.fold}"
        search, path = plan.search_in(folder, place, method, limits, [watcher])
        best = search.best
        model = plan.decoder.build_vote(choose_members(search.fits, plan.settings.vote))
        trial = Trial(model, split.train, split.test, self.settings.scoring)
        record = {
            "system": system.name,
            "learner": plan.learner_name,
            "method": method,
            "seed": split.seed,
            "fold": split.fold,
            **best.candidate.to_json(),
            "search_score": best.score,
            "test_score": trial.score,
            "fits": len(search.fits),
            "seconds": search.seconds,
            "journal": path,
        }
        needs_parts = plan.scoring.metric is None and self.design.folds_of(plan.data) is None
        scores = trial.part_scores if needs_parts else np.array([trial.score])
        return Outcome(record, split.rows, trial.predictions, scores)

    def _scoring(self, data: Dataset) -> Scoring:
        labels = np.concatenate([data.y, self.design.tested_rows(data).y])
        return Scoring(self.settings.scoring, labels)

    def _choose_test(self, data: Dataset) -> str:
        scoring, split = self._scoring(data), self.settings.split or data.split
        return self.design.test_for(data, scoring.name, scoring.metric is not None, split)
