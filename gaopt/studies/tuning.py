"""One whole run: set units aside, search, test the winner, and fill the run folder."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import DEFAULT_HOLDOUT, hold_out, order_of, set_aside
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.runs.files import write_json
from gaopt.runs.folder import RESULT, branch_off, earlier_result
from gaopt.runs.identity import forgiving_side_effects
from gaopt.runs.journal import REVISION, Journal
from gaopt.runs.predictions import save_predictions
from gaopt.runs.records import HeldOutScores, PairedTest, TuningResult
from gaopt.search.loop import FINISHED, INTERRUPTED, Observer, Search
from gaopt.search.methods import Method
from gaopt.space.candidate import Team, check_storable
from gaopt.stats.display import direction, reported, reported_interval
from gaopt.stats.significance import ALPHA
from gaopt.stats.trial import Trial
from gaopt.studies.options import HoldOut, RunOptions
from gaopt.studies.overlap import overlap_warnings, refuse_dev_in_time
from gaopt.studies.search_result import UNTESTED, front_of, search_result
from gaopt.studies.searcher import Searcher, build_task, claim_for
from gaopt.studies.starts import start_warnings
from gaopt.tasks.options import Setup
from gaopt.tasks.predictor import Predictor
from gaopt.tasks.task import Task


class TuningStudy:
    """A search by one method, with the units that it may see and those that it may not."""

    def __init__(self, data: Data, options: RunOptions, method: Method, share: HoldOut) -> None:
        options.refuse_unused([method := options.method(method)])
        self.data, self.method, self.setup = data, method, options[Setup]
        self.options = options.for_floor() if method.is_floor else options
        self.limits = self.options.limits(method)
        split = self.setup.task_type.split_for(data, self.setup.split)
        train, self.test = set_aside(data, share.holdout, split, self.setup.seed)
        given = self.test if self.test is data.test else None
        self._tested = np.arange(len(self.test or ()))  # Their places in their own file.
        if self.test and not given:
            self._tested = hold_out(data, share.holdout or DEFAULT_HOLDOUT, split, self.setup.seed)[
                1
            ]
        self.dev, self._search_rows = self.setup.dev_of(data), len(train)
        if self.test and not given:
            refuse_dev_in_time(self.dev, split)
        elif self.dev and self.setup.split and order_of(data) is None:  # Times get checked.
            raise GaoptError("With dev and test data there is nothing to --split.")
        seen = train.followed_by(self.dev) if self.dev else train
        self.warnings = overlap_warnings(train, given, self.setup.task_type.unit, self.dev)
        self.searcher = Searcher(train, self.options, dev=self.dev)
        if any(entrant.is_object for entrant in self.searcher.task.lineup.entrants.values()):
            raise GaoptError(
                "A run stores its learner by name. For an object, use GeneticSearchCV."
            )
        check_storable({name: g.grid() for name, g in self.searcher.space(method).genes.items()})
        if self.test:
            self.warnings += start_warnings(options.values["start"], seen)
        self._floor: Trial | None = None
        if self.test and self.setup.task_type.floor:
            # Now, so that a scorer that cannot score these test units says so before the search.
            floor = build_task(self.searcher.trainer.data, options.for_floor())
            with forgiving_side_effects([self.setup.scoring], REVISION):
                self._floor = self._trial(floor, Team([floor.default]))

    def claim(self, out: Path | None) -> AbstractContextManager[Journal]:
        searcher, method = self.searcher, self.method
        label = f"{self.data.name}-{searcher.task.learner_name}-{method.name}"
        return claim_for([searcher], method, out, label)

    def run(
        self, journal: Journal, observers: Sequence[Observer] = ()
    ) -> tuple[TuningResult, Path]:
        """Search, or resume; save the model and the result; return the result and its folder."""
        keeps_time, tests = self.searcher.task.costs() is not None, self.test is not None
        before = monotonic() - self.searcher.started
        search = self.searcher.search(self.method, self.limits, observers, journal, tests)
        searched = monotonic()
        if search.stopped == INTERRUPTED and len(search.fits) < len(journal.fits):
            raise KeyboardInterrupt  # Still replaying: the folder knows more than this search.
        finalists = self.searcher.play_off(search)
        _ = search.best  # If every candidate failed, this says why.
        team, front = self.searcher.team(search), [fit.candidate for fit in front_of(search)]
        trains_on_dev = self.dev is not None and self.setup.train_on_dev
        everything = self.data.followed_by(self.dev) if trains_on_dev else self.data
        whole = build_task(everything, self.options)
        predictor = Predictor(whole, team.members, front, team.weights)
        trainer = self.searcher.trainer
        tested = trainer.fit(team.members, team.weights) if self.test else None
        chosen = trainer.test(tested, self.test) if self.test else None
        # A stored model is trained when it is loaded, so here the tested one saves that time.
        model = tested if keeps_time and self.test else predictor.model
        result: TuningResult = {
            **search_result(self.searcher, self.method, search, finalists),
            **whole.explain(model, team.members),
            "warnings": self.warnings,
            "search_rows": self._search_rows,
            "dev_rows": len(self.dev) if self.dev else 0,
            "trained_on_dev": trains_on_dev,
            **(self._test_scores(chosen, team, search) if chosen else UNTESTED),
        }
        if keeps_time:
            result["total_seconds"] = search.seconds + monotonic() - searched + before
        folder, earlier = journal.folder, earlier_result(journal.folder)
        if earlier and earlier["fits"] > result["fits"] and search.stopped != FINISHED:
            folder = branch_off(folder, result["fits"])
        predictor.save(folder)
        save_predictions(folder, self._predictions(chosen) if chosen else None)
        write_json(folder / RESULT, "result", result)
        return result, folder

    def _trial(self, task: Task, team: Team) -> Trial | None:
        return task.test(task.fit(team.members, team.weights), self.test) if self.test else None

    def _predictions(self, chosen: Trial) -> dict[str, Any] | str:
        if not isinstance(test := self.test, Dataset):
            return self.searcher.trainer.show(test, chosen.predictions)
        columns = {"row": self._tested + 1, "true": test.y, "predicted": chosen.predictions}
        return columns if test.weights is None else {**columns, "weight": test.weights}

    def _test_scores(self, chosen: Trial, team: Team, search: Search) -> HeldOutScores:
        task, baseline = self.searcher.trainer, self.searcher.baseline(search)
        default = self._trial(task, Team([baseline.candidate])) if baseline else None
        best, single = [search.best.candidate], None
        if team.weights:
            single = chosen if list(team.members) == best else self._trial(task, Team(best))
        paired = self._paired(chosen, default) if default and self.method.searches else None
        better = direction(self.setup.scoring_name)
        return {
            **task.details(self.test, chosen.predictions),
            "test_rows": len(self._tested),
            "per_class": task.breakdown(self.test, chosen.predictions),
            "test_score": self._score(chosen),
            "test_interval": self._interval(chosen),
            "single_score": self._score(single),
            "single_interval": self._interval(single),
            "default_score": self._score(default),
            "default_interval": self._interval(default),
            "majority_score": self._score(self._floor),
            "majority_interval": self._interval(self._floor),
            "beats_default": paired["significant"] and better * paired["difference"] > 0
            if paired
            else None,
            "against_default": paired,
        }

    def _paired(self, chosen: Trial, other: Trial) -> PairedTest | None:
        test, p_value = chosen.against(other, self.setup.seed)
        if np.isnan(p_value):
            return None
        return {
            "significance_test": test,
            "difference": self._score(chosen) - self._score(other),
            "p_value": p_value,
            "significant": p_value < ALPHA,
        }

    def _score(self, trial: Trial | None) -> Any:
        return reported(trial.score if trial else None, self.setup.scoring_name)

    def _interval(self, trial: Trial | None) -> tuple[float, float] | None:
        ends = trial.interval(self.setup.seed) if trial else None
        return reported_interval(ends, self.setup.scoring_name)
