"""One whole run: set rows aside, search, test the winner, and fill the run folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gaopt import __version__
from gaopt.datasets.dataset import Dataset
from gaopt.evaluation.folds import hold_out
from gaopt.evaluation.testing import majority_model, score_on
from gaopt.plan import Plan
from gaopt.runs.files import write_json
from gaopt.runs.folder import claim, default_folder
from gaopt.runs.journal import Journal
from gaopt.runs.model import Model
from gaopt.runs.run import RESULT
from gaopt.search import INTERRUPTED, Observer, Search
from gaopt.settings import DEFAULT_HOLDOUT, Settings, check_number
from gaopt.space.candidate import Candidate


class Recorder(Observer):
    """Writes a search into its journal."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def on_fit(self, search: Search, is_new: bool) -> None:
        if is_new:
            self._journal.add_fit(search.fits[-1])

    def on_step(self, search: Search) -> None:
        self._journal.add_step(search.history[-1])


class Tuning:
    """A search by one method, with the rows that it may see and those that it may not."""

    def __init__(self, data: Dataset, settings: Settings, method: str, holdout: float | None):
        check_number("holdout", holdout, 0, 0.9)
        self.data, self.method = data, method
        train, self.test = data, data.test if holdout is None else None
        if self.test is None and holdout != 0:
            split = settings.split or data.split
            kept, held = hold_out(data, holdout or DEFAULT_HOLDOUT, split, settings.seed)
            train, self.test = data.take(kept), data.take(held)
        self.plan = Plan(train, settings)

    @contextmanager
    def claim(self, out: Path | None) -> Iterator[Journal]:
        plan = self.plan
        identity = plan.identity(self.method)
        label = f"{self.data.name}-{plan.learner.name}-{self.method}"
        about = {"dataset": self.data.name, "feature_names": self.data.feature_names}
        with claim(out or default_folder(label, identity), identity, about) as journal:
            yield journal

    def run(self, journal: Journal, observers: Sequence[Observer] = ()) -> dict[str, Any]:
        """Search, or resume; then save the model and the result, and return the result."""
        plan, folder = self.plan, journal.path.parent
        search = plan.search(self.method, [Recorder(journal), *observers], journal.fits)
        if search.stopped == INTERRUPTED and len(search.fits) < len(journal.fits):
            raise KeyboardInterrupt  # Still replaying: the folder knows more than this search.
        best = search.best.candidate
        model = Model(plan.learner.name, best, plan.settings.seed, self.data)
        default = plan.cross_validate(plan.default)
        result = {
            "gaopt": __version__,
            "dataset": self.data.name,
            "learner": plan.learner.name,
            "method": self.method,
            "scoring": "accuracy",
            "seed": plan.settings.seed,
            **best.to_json(),
            "feature_names": [self.data.feature_names[column] for column in best.features],
            "n_features": plan.n_features,
            "timbl_options": model.timbl_options(),
            "rules": model.rules(),
            "search_score": search.best.score,
            "default_search_score": default.score if default.usable else None,
            "folds": len(plan.folds),
            "search_rows": len(plan.data),
            **self._test_scores(best, default.usable),
            "fits": len(search.fits),
            "failed_fits": sum(not fit.usable for fit in search.fits),
            "evaluations": search.evaluations,
            "seconds": search.seconds,
            "stopped": search.stopped,
            "history": search.history,
        }
        model.save(folder)
        write_json(folder / RESULT, "result", result)
        return result

    def _test_scores(self, best: Candidate, default_works: bool) -> dict[str, Any]:
        plan = self.plan
        models = {
            "test": plan.decoder.build(best),
            "default": plan.decoder.build(plan.default) if default_works else None,
            "majority": majority_model(),
        }
        scores: dict[str, Any] = {"test_rows": len(self.test) if self.test else 0}
        for name, model in models.items():
            tested = (
                score_on(model, plan.data, self.test) if self.test and model is not None else None
            )
            scores[f"{name}_score"] = tested and tested.score
            scores[f"{name}_interval"] = tested and tested.interval
        return scores
