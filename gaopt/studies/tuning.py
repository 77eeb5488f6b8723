"""One whole run: set units aside, search, test the winner, and fill the run folder."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property, partial
from math import isclose
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import DEFAULT_HOLDOUT, hold_out, order_of, set_aside
from gaopt.datasets.units import Data
from gaopt.errors import GaoptError
from gaopt.runs.construction_records import leak_warnings
from gaopt.runs.identity import forgiving_side_effects
from gaopt.runs.journal import Journal
from gaopt.runs.migrations import delivered_team
from gaopt.runs.predictions import probability_columns, save_predictions
from gaopt.runs.records import HeldOutScores, PairedTest, TuningResult
from gaopt.search.clock import Afterwork
from gaopt.search.endings import Ending
from gaopt.search.failures import Failures
from gaopt.search.finish.finisher import Delivery
from gaopt.search.loop import Observer
from gaopt.search.methods import Method
from gaopt.space.candidate import Candidate, Team, check_storable
from gaopt.stats.display import direction, reported, reported_gap, reported_interval
from gaopt.stats.intervals import FEWEST_GROUPS, too_few_groups, why_untested
from gaopt.stats.shortfalls import never_predicted, no_better_than
from gaopt.stats.significance import ALPHA
from gaopt.stats.trial import Trial
from gaopt.studies.advice import ensemble_advice
from gaopt.studies.constructing import formulas_in
from gaopt.studies.corrections import is_corrected
from gaopt.studies.doubts import split_warnings
from gaopt.studies.journals import claim_for
from gaopt.studies.options import HoldOut, RunOptions
from gaopt.studies.overlap import refuse_dev_in_time
from gaopt.studies.repeats import Concluded, asked, asked_besides_limits, finished_search
from gaopt.studies.search_result import UNTESTED, front_of, search_result
from gaopt.studies.searcher import Searcher, build_task
from gaopt.studies.starts import start_warnings
from gaopt.studies.storing import Writer, store_search
from gaopt.tasks.catalog import CLASSIFY
from gaopt.tasks.options import Setup
from gaopt.tasks.stored_model import FinalModel, open_model
from gaopt.tasks.task import Inspection, Task

# Looking into the model may take this share of the search's time, within these seconds.
INSPECTION_SHARE, INSPECTION_SECONDS = 0.05, (2, 30)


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
            fraction = share.holdout or DEFAULT_HOLDOUT
            _, self._tested = hold_out(data, fraction, split, self.setup.seed)
        self.dev, self._search_rows = self.setup.dev_of(data), len(train)
        if self.test and not given:
            refuse_dev_in_time(self.dev, split)
        elif self.dev and self.setup.split and order_of(data) is None:  # Times get checked.
            raise GaoptError("With dev and test data there is nothing to --split.")
        seen = train.followed_by(self.dev) if self.dev else train
        is_cut = not self.dev or self._holds_out
        self.warnings = split_warnings(data, self.setup, given, self.dev, is_cut)
        _ = data.digests, train.digests  # Part of reading: on a large table it would eat the time.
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
            # A table's floor looks at no column, and reading them all takes seconds.
            trivial = Candidate((0,)) if isinstance(data, Dataset) else floor.default
            with forgiving_side_effects([self.setup.scoring]):
                self._floor = self._trial(floor, Team([trivial]))

    def claim(self, out: Path | None) -> AbstractContextManager[Journal]:
        """Lock the run's folder, and open its journal."""
        searcher, method = self.searcher, self.method
        label = f"{self.data.name}-{searcher.task.lineup.title}-{method.stored_name}"
        return claim_for([searcher], method, out, label)

    def run(
        self, journal: Journal, observers: Sequence[Observer] = (), beside: Sequence[Writer] = ()
    ) -> Concluded[TuningResult]:
        """Search, or resume, and save the model and the result. A finished run is only read.

        `beside` writes further files, which change together with the result.
        """
        if finished := self._finished(journal):
            return Concluded(finished, journal.folder)
        searcher = self.searcher
        trains_on_dev = self.dev is not None and self.setup.train_on_dev
        everything = self.data.followed_by(self.dev) if trains_on_dev else self.data
        searcher.construct(self.method, self.limits, journal, observers)
        before = monotonic() - searcher.started
        tuned = searcher.tune(
            self.method, self.limits, observers, journal, self._afterwork(len(everything))
        )
        if self.method.plans_time and tuned.search.stopped is not Ending.INTERRUPTED:
            tuned = searcher.at_least_default(tuned)
        search, delivery, team = tuned.search, tuned.delivery, tuned.delivery.team
        if search.stopped is Ending.INTERRUPTED and len(search.fits) < len(journal.fits):
            raise KeyboardInterrupt  # Still replaying: the folder knows more than this search.
        if delivery.is_as_searched:
            whole = trainer = searcher.task.as_searched()
        else:
            whole, trainer = build_task(everything, self.options), searcher.trainer
        model, front = whole.fit(team.members, team.weights, team.rule), front_of(search)
        # The delivered model has seen no test file, but a hold-out unless it is the search's own.
        has_seen = self._holds_out and not delivery.is_as_searched
        tested = trainer.fit(team.members, team.weights, team.rule) if has_seen else model
        chosen = searcher.trainer.test(tested, self.test) if self.test else None
        result: TuningResult = {
            **search_result(searcher, self.method, tuned),
            **whole.explain(model, team.members),
            "asked": self._asked,
            "asked_besides_limits": asked_besides_limits(
                self.options, [self.data], len(self._tested)
            ),
            "warnings": [
                *self.data.warnings,
                *self.warnings,
                *leak_warnings(formulas_in(team.members, searcher.construction(self.method))),
                *Failures.of(search).warnings(),
                *(self._shortfalls(chosen) if chosen else delivery.warnings),
            ],
            "advice": ensemble_advice([searcher], [self.method]),
            "search_rows": self._search_rows,
            "dev_rows": len(self.dev) if self.dev else 0,
            "trained_on_dev": trains_on_dev,
            **(self._test_scores(chosen, delivery, trainer) if chosen else UNTESTED),
        }
        if self.dev and self.dev is self.test:
            result["dev_rows"], result["scored_on_test"] = 0, True
        if self.method.plans_time:
            result["total_seconds"] = before + search.seconds + monotonic() - tuned.searched_at
        writers = [FinalModel(whole, team, model, [fit.candidate for fit in front]).save, *beside]
        if chosen:
            seconds = float(np.clip(INSPECTION_SHARE * search.seconds, *INSPECTION_SECONDS))
            found = searcher.trainer.inspect(tested, team, self.test, seconds)
            if not self.method.is_floor:
                result.update(found.insights)
            writers.append(partial(save_predictions, content=self._predictions(chosen, found)))
        return store_search(journal.folder, result, writers)

    @property
    def _holds_out(self) -> bool:
        """Whether the test units are among those that the delivered model is trained on."""
        return self.test is not None and self.test is not self.data.test

    @cached_property
    def _asked(self) -> str:
        return asked(self.options, [self.data], len(self._tested))

    def _afterwork(self, n_units: int) -> Afterwork:
        """The team is trained on all `n_units`, and for a hold-out also on the search's alone."""
        searcher = self.searcher
        trained = n_units + (len(searcher.trainer.data) if self._holds_out else 0)
        trainings = trained / len(searcher.task.data)
        tested = len(self._tested) / len(searcher.task.data)
        return Afterwork(trainings, self.test is not None, searcher.untuned(), tested)

    def _finished(self, journal: Journal) -> TuningResult | None:
        result = finished_search(journal, self.options, self.method, self._asked)
        if result is None or result["test_rows"] != len(self._tested):
            return None
        with suppress(GaoptError):  # A model that is missing or damaged is made again.
            open_model(journal.folder, trust=True).check_files()
            if "asked" in result or self._had_these_test_units(journal, result):
                return result
        return None

    def _had_these_test_units(self, journal: Journal, result: TuningResult) -> bool:
        """Earlier releases kept no digest of a test file, so the model has to score as it did."""
        if self.test is None or self._holds_out:
            return True
        team, task = delivered_team(journal.folder), self.searcher.task
        space = self.searcher.space(self.method)
        if any(is_corrected(one, journal.version, task, space) for one in team.members):
            return True
        return isclose(
            self._score(self.searcher.trial(team, self.test)),
            result["test_score"] or 0,
            rel_tol=1e-6,
        )

    def _trial(self, task: Task, team: Team) -> Trial | None:
        if not self.test:
            return None
        return task.test(task.fit(team.members, team.weights, team.rule), self.test)

    def _predictions(self, chosen: Trial, found: Inspection) -> dict[str, NDArray[Any]] | str:
        if not isinstance(test := self.test, Dataset):
            return self.searcher.trainer.show(test, chosen.predictions)
        columns = {"row": self._tested + 1, "true": test.y, "predicted": chosen.predictions}
        if test.weights is not None:
            columns["weight"] = test.weights
        return columns | probability_columns(found.probabilities)

    def _test_scores(self, chosen: Trial, delivery: Delivery, task: Task) -> HeldOutScores:
        baseline = self.searcher.baseline(delivery)
        default = self._trial(task, Team.of(baseline)) if baseline else None
        team, best, single = delivery.team, Team.of(delivery.winner), None
        if team.weights:
            single = chosen if replace(team, weights=None) == best else self._trial(task, best)
        paired = self._paired(chosen, default) if default and self.method.searches else None
        better = direction(self.setup.scoring_name)
        scores: HeldOutScores = {
            "per_class": None,
            **task.details(self.test, chosen.predictions),
            "test_rows": len(self._tested),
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
        if too_few_groups(chosen.groups) or (default and self.method.searches and not paired):
            scores["not_tested"] = self._why_untested(chosen)
        return scores

    def _shortfalls(self, chosen: Trial) -> list[str]:
        """What the test units show to be wrong with the model."""
        if self.method.is_floor:
            return []
        kind, found = self.setup.task_type, []
        where = f"on the test {kind.unit}s"
        if isinstance(self.test, Dataset) and kind.name == CLASSIFY.name:
            found += never_predicted(self.test.y, chosen.predictions, where)
        if self._floor:
            scores = chosen.score, self._floor.score
            found += no_better_than(kind.floor_title, *scores, self.setup.scoring_name, where)
        return found

    def _why_untested(self, chosen: Trial) -> str:
        reason = why_untested(chosen.groups, self.setup.task_type.unit)
        if not too_few_groups(chosen.groups):
            return reason
        if not self._holds_out:
            return f"{reason}. Test on more groups"
        if too_few_groups(self.data.groups):
            return f"{reason}. All the data has fewer than {FEWEST_GROUPS}"
        return f"{reason}. Use compare, which tests on every group in turn"

    def _paired(self, chosen: Trial, other: Trial) -> PairedTest | None:
        if (contrast := chosen.against(other, self.setup.seed)) is None:
            return None
        return {
            "significance_test": contrast.test,
            "difference": self._score(chosen) - self._score(other),
            "difference_interval": reported_gap(contrast.interval, self.setup.scoring_name),
            "p_value": contrast.p_value,
            "significant": contrast.p_value < ALPHA,
        }

    def _score(self, trial: Trial | None) -> Any:
        return reported(trial.score if trial else None, self.setup.scoring_name)

    def _interval(self, trial: Trial | None) -> tuple[float, float] | None:
        ends = trial.interval(self.setup.seed) if trial else None
        return reported_interval(ends, self.setup.scoring_name)
