"""Whether a correction has changed the score that an earlier release gave a candidate."""

from gaopt.runs.migrations import Scored, is_outdated
from gaopt.space.candidate import Candidate
from gaopt.space.space import Space
from gaopt.tasks.sentences.task import SentenceTask
from gaopt.tasks.task import Task


def is_corrected(candidate: Candidate, version: int, task: Task, space: Space) -> bool:
    """`version` is that of the journal which holds its fit."""
    today = space.nearest(candidate).params
    scored = Scored(
        learner=task.lineup.sort_genes(candidate)[0].learner.name,
        gained={name: value for name, value in today.items() if name not in candidate.params},
        reads=_kinds_read(candidate, task, space),
    )
    return is_outdated(scored, version)


def _kinds_read(candidate: Candidate, task: Task, space: Space) -> frozenset[str]:
    if isinstance(task, SentenceTask) and task.rewrites_labels:
        return frozenset(["rewritten"])
    if not space.screens(candidate.params):
        return frozenset(task.kinds_read(candidate))
    # Each fold keeps features of its own.
    return frozenset(
        {"screen", *task.kinds_read(Candidate(task.default.features, candidate.params))}
    )
