"""The run folder of a search that a scikit-learn estimator makes."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from gaopt.errors import GaoptError
from gaopt.report.library import import_matplotlib
from gaopt.runs.journal import Journal
from gaopt.runs.records import TuningResult
from gaopt.search.clock import Afterwork
from gaopt.search.endings import Ending
from gaopt.search.finish.finisher import Finisher
from gaopt.search.loop import Observer, Search
from gaopt.search.methods import Method
from gaopt.search.options import Limits
from gaopt.space.candidate import Candidate, Team
from gaopt.stats.display import direction
from gaopt.studies.journals import claim_for
from gaopt.studies.repeats import asked, asked_besides_limits, finished_search
from gaopt.studies.search_result import search_result
from gaopt.studies.searcher import Searcher, Tuned, restored
from gaopt.studies.storing import store_search
from gaopt.tasks.stored_model import FinalModel, open_model


def search_into(
    out: Path,
    searcher: Searcher,
    method: Method,
    limits: Limits,
    observers: Sequence[Observer],
    has_callbacks: bool,
    refit: Callable[[Tuned], FinalModel | None],
) -> Tuned:
    """Search or resume, `refit`, and write the model, the result and the report.

    A finished search is only read, unless there are callbacks, which may end it anywhere.
    """
    import_matplotlib()
    from gaopt.report.publish import needs_report, try_report

    wanted = asked(searcher.options, [searcher.task.data])
    with claim_for([searcher], method, out, "") as journal:
        finished = finished_search(journal, searcher.options, method, wanted)
        if finished and not has_callbacks:
            searcher.construct(method, limits, journal)
            tuned = _recall(finished, journal, searcher, method)
            if (final := refit(tuned)) and not _has_model(out):
                _save(final, out, out)
        else:
            afterwork = Afterwork(baseline=searcher.untuned())  # The result gives its score.
            tuned = searcher.tune(method, limits, observers, journal, afterwork)
            if tuned.search.stopped is Ending.INTERRUPTED:
                return tuned
            result: TuningResult = {
                **search_result(searcher, method, tuned),
                "asked": wanted,
                "asked_besides_limits": asked_besides_limits(
                    searcher.options, [searcher.task.data]
                ),
            }
            final = refit(tuned)
            done = store_search(out, result, [partial(_save, final, out)] if final else [])
            out = done.folder
            for note in done.notes:
                warnings.warn(note, stacklevel=4)
        if needs_report(out):
            try_report(out)
    return tuned


def _has_model(folder: Path) -> bool:
    try:
        open_model(folder).check_files()
    except GaoptError:
        return False
    return True


def _save(final: FinalModel, out: Path, folder: Path) -> None:
    """Write the model of the run `out` into `folder`. The estimator keeps it in any case."""
    try:
        final.save(folder)
    except GaoptError as error:
        warnings.warn(f"{out} gets no model. {error}", stacklevel=1)


def _recall(result: TuningResult, journal: Journal, searcher: Searcher, method: Method) -> Tuned:
    """A finished search as its folder has it, whichever release made it."""
    space, search = searcher.space(method), Search(stopped=Ending(result["stopped"]))
    for fit in restored(journal.fits[: result["fits"]], space):
        search.add(fit)
    sign = direction(result["scoring"])  # A result's errors are positive.
    search.history = [
        {**step, "best": sign * step["best"], "mean": sign * step["mean"]}
        for step in result["history"]
    ]
    delivery = Finisher(searcher.options.values["vote"], affords=space.allowed.affords).deliver(
        search
    )
    if blend := result.get("ensemble"):
        members = [space.restore(Candidate.from_json(member)) for member in blend]
        stored, score = result.get("decision_rule"), result.get("model_search_score")
        rule = dict(zip(stored["classes"], stored["weights"], strict=True)) if stored else None
        team = Team(members, [member["weight"] for member in blend], rule)
        delivery = replace(delivery, team=team, score=None if score is None else sign * score)
    return Tuned(search, replace(delivery, is_as_searched="trained_rows" in result))
