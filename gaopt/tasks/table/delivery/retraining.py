"""Training a stored model's pipelines again, from the rows beside it."""

from dataclasses import replace
from functools import cached_property

from sklearn.pipeline import Pipeline

from gaopt.datasets.stored import table_from_json
from gaopt.models.heads.estimators import Untrained
from gaopt.models.table_model import TableModel
from gaopt.registry import resolve
from gaopt.runs.migrations import FIRST_FITTED, earlier_rows
from gaopt.space.candidate import Candidate
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.options import Setup
from gaopt.tasks.stored_model import StoredModel
from gaopt.tasks.table.delivery.earlier import earlier_entrant
from gaopt.tasks.table.delivery.members import live_member, pipelines_of, table_model
from gaopt.tasks.table.delivery.training_rows import (
    PICKLED,
    read_training,
    unpickled_task,
    with_splitting,
)
from gaopt.tasks.table.task import TableTask
from gaopt.tasks.task import Trained


class Retraining:
    """The `task` on the training rows, and the `team` with its parameters as they were given."""

    def __init__(self, stored: StoredModel) -> None:
        record, name, self.team = stored.record, stored.task_type.name, stored.team
        self.has_own_objects = record.get("training", {}).get("file") == PICKLED
        if self.has_own_objects:
            stored.need_trust("holds somebody's own estimator as a pickle")
            rows = read_training(stored.folder, record["training"])
            data, entrants = unpickled_task(rows, name)
            candidates = [Candidate(*each) for each in rows["candidates"]]
            winners = len(record["members"])
            own = [candidates[winners + stored.point - 1]] if stored.point else candidates[:winners]
            self.team = replace(self.team, members=own)
        else:
            entrants = find_entrants(stored.setup().learner, name)
            if record["version"] < FIRST_FITTED:
                rows, entrants = earlier_rows(record), list(map(earlier_entrant, entrants))
            else:
                rows = read_training(stored.folder, record["training"])
            data = table_from_json(rows)
        setup = Setup(name, entrants, seed=record["seed"])
        task_class = resolve(stored.task_type.implementation)
        self.task: TableTask = task_class(with_splitting(data, rows), setup)

    @cached_property
    def trained(self) -> Trained:
        """The whole team."""
        return self.task.fit(self.team.members, self.team.weights, self.team.rule)

    def model(self) -> TableModel:
        """What today's release would have stored."""
        return table_model(self.task.decoder, self.team, pipelines_of(self.trained))

    def completed(self, model: TableModel) -> TableModel:
        """With a trained estimator in place of each member that could not be stored."""
        members = list(model.members)
        for place, member in enumerate(members):
            if isinstance(member.head, Untrained):
                live = live_member(self.task.decoder, self._pipeline(place), member.head.cause)
                members[place] = replace(live, weight=member.weight)
        return replace(model, members=tuple(members))

    def _pipeline(self, place: int) -> Pipeline:
        """One member. The others are trained only if they are needed too."""
        if len(self.team.members) == 1 or "trained" in vars(self):
            return pipelines_of(self.trained)[place]
        return self.task.fit([self.team.members[place]])
