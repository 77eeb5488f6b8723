"""A table's model in a run folder: the fitted model, and beside it the training rows."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline

from gaopt.columns.frames import AnyTable, Cells
from gaopt.columns.typed import Floats
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.form import TableForm
from gaopt.datasets.reading import lined_up
from gaopt.datasets.stored import table_from_json
from gaopt.errors import GaoptError
from gaopt.models.frozen import frozen
from gaopt.models.heads.estimators import Live, Untrained
from gaopt.models.masking import masked
from gaopt.models.packing import NotStorableError, pack, unpack
from gaopt.models.table_model import TableModel
from gaopt.registry import resolve
from gaopt.runs.arrays import Arrays, write_arrays
from gaopt.runs.files import MODEL
from gaopt.runs.migrations import FIRST_FITTED, earlier_rows
from gaopt.runs.shapes import blaming
from gaopt.runs.spreadsheets import number_or_inert
from gaopt.space.candidate import Candidate, Team
from gaopt.space.space import LEARNER
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.options import Setup
from gaopt.tasks.stored_model import FinalModel, StoredModel
from gaopt.tasks.table.delivery.earlier import earlier_entrant
from gaopt.tasks.table.delivery.explaining import gives_reasons, reasons
from gaopt.tasks.table.delivery.export import export_pipeline
from gaopt.tasks.table.delivery.members import live_member, table_model
from gaopt.tasks.table.delivery.refitting import TableRefitter
from gaopt.tasks.table.delivery.training_rows import (
    PICKLED,
    checked_content,
    read_training,
    unpickled_task,
    with_splitting,
    write_training,
)
from gaopt.tasks.table.task import TableTask
from gaopt.tasks.table.timbl.export import export_timbl
from gaopt.tasks.task import Trained


class StoredTable(StoredModel):
    model: TableModel

    @classmethod
    def write(cls, final: FinalModel, folder: Path) -> dict[str, object]:
        task = final.task
        assert isinstance(task, TableTask)
        decoder, front = task.decoder, final.front

        def of_point(candidate: Candidate) -> TableModel:
            has_head = decoder.recipe(candidate).entrant.learner.head
            pipeline = task.fit([candidate]) if has_head else None
            return table_model(decoder, Team([candidate]), [pipeline])

        winner = table_model(decoder, final.team, _pipelines(final.trained))
        return {
            "training": write_training(task, [*final.team.members, *front], folder),
            "arrays": write_arrays(folder, map(_packed, [winner, *map(of_point, front)])),
            **_form_of(task.data),
        }

    def check_files(self) -> None:
        super().check_files()
        if "training" in self.record:
            checked_content(self.folder, self.record["training"])

    def known(self) -> TableForm:
        own, model = self._own_keys(), self.model
        return TableForm(model.schema, own["target"], model.labels, own["layout"], own["rows"])

    def show(self, inputs: object, predictions: Sequence[object]) -> str:
        return lined_up("".join(f"{prediction}\n" for prediction in predictions), inputs)

    def as_trained(self) -> Trained:
        """Pipelines are trained from the rows. A slim folder has none, so it gives the model."""
        if self.record["version"] >= FIRST_FITTED and "training" not in self.record:
            return Pipeline([("model", frozen(self.model))])
        return self._trained

    def predict(self, inputs: object) -> Cells:
        return self.model.predict(_cells(inputs))

    def probabilities(self, inputs: object) -> Floats:
        if not self.model.labels:
            return super().probabilities(inputs)
        if not self.model.gives_probabilities:
            raise GaoptError(f"This {self.record['learner']} gives no probabilities.")
        return self.model.predict_proba(_cells(inputs))

    def probabilities_text(self, inputs: object) -> str:
        lines = [_csv_line(row) for row in self.probabilities(inputs).tolist()]
        header = [number_or_inert(str(label)) for label in self.model.labels]
        return f"{_csv_line(header)}\n{self.show(inputs, lines)}"

    def reasons_text(self, inputs: object) -> str:
        if self.team.rule or not gives_reasons(self.model):
            return super().reasons_text(inputs)
        found = reasons(self.model, _cells(inputs), lambda: (self._training[0].data, self._trained))
        return "".join(
            "\n  ".join([str(prediction), *lines]) + "\n"
            for prediction, lines in zip(self.predict(inputs), found, strict=True)
        )

    def export(self, out: Path) -> str:
        if isinstance(self.model.members[0].head, Live):
            task, team = self._training
            if hasattr(task.decoder.recipe(team.members[0]).entrant.estimator, "timbl_options"):
                if team.rule:
                    raise GaoptError(
                        "TiMBL cannot apply this model's decision rule. Use gaopt predict."
                    )
                return export_timbl(task.decoder, team, self._trained, out)
        return export_pipeline(
            masked(self.model), out, is_from_file="format" in self._own_keys()["layout"]
        )

    def refitter(self) -> TableRefitter:
        is_slim = self.record["version"] >= FIRST_FITTED and "training" not in self.record
        task, team = (None, self.team) if is_slim else self._training
        if task and self.record.get("training", {}).get("file") == PICKLED:
            setup = task.setup
        else:  # Today's learners, also for the model of an earlier release.
            setup = self._setup()
            setup = replace(setup, learner=find_entrants(setup.learner, setup.task))
        has_only_margins = self.model.labels and not self.model.gives_probabilities
        model = self.as_trained() if has_only_margins else frozen(self.model)
        return TableRefitter(model, self.known(), setup, team, task.data if task else None)

    def __getstate__(self) -> dict[str, object]:
        """Without the task, which the folder can give again."""
        return {name: held for name, held in vars(self).items() if name != "_training"}

    def _load(self) -> TableModel:
        if self.record["version"] < FIRST_FITTED:
            task, team = self._training
            model = table_model(task.decoder, team, _pipelines(self._trained))
        elif isinstance(unpacked := unpack(self._arrays()), TableModel):
            model = unpacked
        else:
            raise ValueError("it is no table's model")
        if not any(isinstance(member.head, Untrained) for member in model.members):
            return model
        task, team = self._training
        members = list(model.members)
        for place, member in enumerate(members):
            if isinstance(member.head, Untrained):
                live = live_member(task.decoder, self._pipeline(place), member.head.cause)
                members[place] = replace(live, weight=member.weight)
        return replace(model, members=tuple(members))

    def _pipeline(self, place: int) -> Pipeline:
        """One member. The others are trained only if they are needed too."""
        task, team = self._training
        if len(team.members) == 1 or "_trained" in vars(self):
            return _pipelines(self._trained)[place]
        return task.fit([team.members[place]])

    @cached_property
    def _trained(self) -> Trained:
        task, team = self._training
        return task.fit(team.members, team.weights, team.rule)

    @cached_property
    def _training(self) -> tuple[TableTask, Team]:
        """The task on the training rows, and the team with its parameters as they were given."""
        name, team = self.task_type.name, self.team
        is_pickled = self.record.get("training", {}).get("file") == PICKLED
        with blaming(self.folder / MODEL):
            if is_pickled:
                self._need_trust("holds somebody's own estimator as a pickle")
                rows = read_training(self.folder, self.record["training"])
                data, entrants = unpickled_task(rows, name)
                candidates = [Candidate(*each) for each in rows["candidates"]]
                winners = len(self.record["members"])
                own = [candidates[winners + self.point - 1]] if self.point else candidates[:winners]
                team = replace(team, members=own)
            else:
                entrants = find_entrants(self._setup().learner, name)
                if self.record["version"] < FIRST_FITTED:
                    rows, entrants = earlier_rows(self.record), list(map(earlier_entrant, entrants))
                else:
                    rows = read_training(self.folder, self.record["training"])
                data = table_from_json(rows)
            setup = Setup(name, entrants, seed=self.record["seed"])
            task = resolve(self.task_type.implementation)(with_splitting(data, rows), setup)
        return task, team

    def _slim(self) -> tuple[Arrays, Mapping[str, object]]:
        for candidate, member in zip(self.team.members, self.model.members, strict=True):
            if (head := member.head).holds_rows:
                learner = candidate.params.get(LEARNER, self.record["learner"])
                cause = head.cause if isinstance(head, Live) else "keeps some as support vectors"
                raise GaoptError(f"This model needs its training rows, as {learner} {cause}.")
        return pack(masked(self.model)), self._own_keys()

    def _own_keys(self) -> Mapping[str, Any]:
        if self.record["version"] < FIRST_FITTED:
            return _form_of(self._training[0].data)
        return {key: self.record[key] for key in ("target", "layout", "rows")}


def _packed(model: TableModel) -> Arrays:
    try:
        return pack(model)
    except NotStorableError as error:
        raise GaoptError(f"The model cannot be stored: {error}.") from error


def _form_of(data: Dataset) -> dict[str, object]:
    layout = dict(data.layout)
    if not layout and not data.schema.is_named:
        count = len(data.feature_names)
        layout = {"columns": count + 1, "target": count, "named": False}
    return {"target": data.target, "layout": layout, "rows": len(data)}


def _pipelines(trained: Trained) -> list[Pipeline]:
    return [trained] if isinstance(trained, Pipeline) else trained.estimators_


def _cells(inputs: object) -> AnyTable:
    return inputs.X if isinstance(inputs, Dataset) else inputs


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
