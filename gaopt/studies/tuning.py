"""One whole run: set rows aside, search, test the winner, and fill the run folder."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaopt import __version__
from gaopt.api.run import RESULT
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import set_aside
from gaopt.errors import GaoptError
from gaopt.runs.files import write_json
from gaopt.runs.folder import claim, default_folder
from gaopt.runs.journal import Journal
from gaopt.search.loop import INTERRUPTED, Observer, Recorder
from gaopt.space.candidate import Candidate, Fit, pareto_front
from gaopt.space.features import parse_features
from gaopt.stats.metrics import class_report
from gaopt.studies.searcher import Plan
from gaopt.studies.settings import Settings
from gaopt.tasks.predictor import Model
from gaopt.tasks.table.catalog import name_learners
from gaopt.tasks.table.committee import choose_members
from gaopt.tasks.table.pipeline_genes import LEARNER
from gaopt.tasks.table.trial import Trial, majority_model


class Tuning:
    """A search by one method, with the rows that it may see and those that it may not."""

    def __init__(self, data: Dataset, settings: Settings, method: str, holdout: float | None):
        self.data, self.method = data, method
        train, self.test = set_aside(data, holdout, settings.split or data.split, settings.seed)
        self.plan = Plan(train, settings.for_majority() if method == "majority" else settings)
        if self.test and not self.plan.scoring.metric:
            # A scorer that cannot score these test rows should say so now, not after the search.
            Trial(majority_model(), train, self.test, settings.scoring)

    @contextmanager
    def claim(self, out: Path | None) -> Iterator[Journal]:
        plan = self.plan
        identity = plan.identity(self.method)
        label = f"{self.data.name}-{plan.learner_name}-{self.method}"
        folder = out or default_folder(label, identity)
        with claim(folder, identity, plan.about(self.method)) as journal:
            yield journal

    def run(self, journal: Journal, observers: Sequence[Observer] = ()) -> dict[str, Any]:
        """Search, or resume; then save the model and the result, and return the result."""
        plan, folder = self.plan, journal.path.parent
        observers = [Recorder(journal), *observers]
        search = plan.search(self.method, plan.settings.limits, observers, journal.fits)
        if search.stopped == INTERRUPTED and len(search.fits) < len(journal.fits):
            raise KeyboardInterrupt  # Still replaying: the folder knows more than this search.
        winner = self._describe(search.best)
        members = choose_members(search.fits, plan.settings.vote)
        front = pareto_front(search.fits) if plan.settings.evolution.pareto else []
        points = tuple(fit.candidate for fit in front)
        model = Model(plan.learner_name, members, points, plan.settings.seed, self.data)
        default = plan.cross_validate(plan.default)
        result = {
            "gaopt": __version__,
            "dataset": self.data.name,
            "learner": plan.learner_name,
            "method": self.method,
            "scoring": plan.scoring.name,
            "seed": plan.settings.seed,
            **winner,
            "voters": len(members),
            "n_features": len(winner["features"]),
            "n_features_in": plan.n_features,
            "timbl_options": model.timbl_options(),
            "rules": model.rules(),
            "default_search_score": default.score if default.usable else None,
            "folds": len(plan.folds),
            "search_rows": len(plan.data),
            **self._test_scores(members, default.usable),
            "fits": len(search.fits),
            "failed_fits": sum(fit.error is not None for fit in search.fits),
            "dropped_fits": sum(fit.estimate is not None for fit in search.fits),
            "evaluations": search.evaluations,
            "seconds": search.seconds,
            "stopped": search.stopped,
            "front": [self._describe(fit) for fit in front],
            "history": search.history,
        }
        model.save(folder)
        write_json(folder / RESULT, "result", result)
        return result

    def _describe(self, fit: Fit) -> dict[str, Any]:
        names = [self.data.feature_names[column] for column in fit.candidate.features]
        return {**fit.candidate.to_json(), "feature_names": names, "search_score": fit.score}

    def _test_scores(self, members: list[Candidate], default_works: bool) -> dict[str, Any]:
        plan = self.plan
        models = {
            "test": plan.decoder.build_vote(members),
            "default": plan.decoder.build(plan.default) if default_works else None,
            "majority": majority_model(),
        }
        trials = {
            name: Trial(model, plan.data, self.test, plan.settings.scoring)
            for name, model in models.items()
            if self.test and model is not None
        }
        scores: dict[str, Any] = {"test_rows": 0, "per_class": None}
        if self.test:
            by_class = class_report(self.test.y, trials["test"].predictions)
            scores = {"test_rows": len(self.test), "per_class": by_class}
        for name in models:
            trial = trials.get(name)
            scores[f"{name}_score"] = trial and trial.score
            scores[f"{name}_interval"] = trial and trial.interval(plan.settings.seed)
        return scores


def evaluate_candidate(
    data: Dataset, settings: Settings, features: str | None, test: Dataset | None
) -> tuple[dict[str, Any], NDArray[Any]]:
    """Score the features and `settings.fixed` on `test`, or else by cross-validation."""
    fixed = dict(settings.fixed)
    if fixed.get(LEARNER) in [learner.name for learner in name_learners(settings.learner)]:
        settings = replace(settings, learner=fixed.pop(LEARNER), fixed=fixed)  # A winner's gene.
    plan = Plan(data, replace(settings, folds=2) if test else settings)
    columns = plan.default.features
    if features is not None:
        columns = parse_features(features, data.feature_names)
    if len(plan.learners) > 1:
        raise GaoptError(
            "evaluate takes one learner: name one, or pick it with --set learner=NAME."
        )
    candidate = Candidate(columns, plan.space("default").start)
    plan.warm_up()
    started = time.perf_counter()
    if test:
        trial = Trial(plan.decoder.build(candidate), data, test, settings.scoring)
        score, predictions = trial.score, trial.predictions
    else:
        predictions = np.empty_like(data.y)
        fit = plan.problem.fit(candidate, [{}], predictions=predictions)
        if not fit.usable:
            raise GaoptError(f"The learner failed: {fit.error}")
        score = fit.score
    seconds = time.perf_counter() - started
    gold = (test or data).y
    result = {
        "score": score,
        "scoring": plan.scoring.name,
        "n_correct": int(np.count_nonzero(predictions == gold)),
        "n_rows": len(gold),
        "n_features": len(columns),
        "folds": None if test else len(plan.folds),
        "seconds": seconds,
        "per_class": class_report(gold, predictions),
    }
    return result, predictions
