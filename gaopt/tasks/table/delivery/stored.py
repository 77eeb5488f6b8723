"""A table's model in a run folder.

Predicting needs neither scikit-learn nor the task, which take longer to import than all the rest.
So the methods that do need them import them.
"""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaopt.columns.frames import AnyTable, Cells
from gaopt.columns.typed import Floats
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.form import TableForm
from gaopt.datasets.reading import lined_up
from gaopt.errors import GaoptError
from gaopt.models.heads.estimators import Live, Untrained
from gaopt.models.heads.memory import Memory
from gaopt.models.masking import masked
from gaopt.models.packing import pack, unpack
from gaopt.models.table_model import TableModel
from gaopt.runs.arrays import Arrays
from gaopt.runs.files import MODEL
from gaopt.runs.migrations import FIRST_FITTED
from gaopt.runs.shapes import blaming
from gaopt.runs.spreadsheets import number_or_inert
from gaopt.space.space import LEARNER
from gaopt.tasks.stored_model import FinalModel, StoredModel

if TYPE_CHECKING:
    from gaopt.tasks.table.delivery.refitting import TableRefitter
    from gaopt.tasks.table.delivery.retraining import Retraining
    from gaopt.tasks.task import Trained


class StoredTable(StoredModel):
    model: TableModel

    @classmethod
    def write(cls, final: FinalModel, folder: Path) -> dict[str, object]:
        from gaopt.tasks.table.delivery.saving import save_table

        return save_table(final, folder)

    def check_files(self) -> None:
        from gaopt.tasks.table.delivery.training_rows import checked_content

        super().check_files()
        if "training" in self.record:
            checked_content(self.folder, self.record["training"])

    def known(self) -> TableForm:
        own, model = self._own_keys(), self.model
        return TableForm(model.schema, own["target"], model.labels, own["layout"], own["rows"])

    def show(self, inputs: object, predictions: Sequence[object]) -> str:
        return lined_up("".join(f"{prediction}\n" for prediction in predictions), inputs)

    def as_trained(self) -> "Trained":
        """Pipelines are trained from the rows. A slim folder has none, so it gives the model."""
        from sklearn.pipeline import Pipeline

        from gaopt.models.frozen import frozen

        if self._is_slim:
            return Pipeline([("model", frozen(self.model))])
        return self._retraining.trained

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
        from gaopt.tasks.table.delivery.explaining import gives_reasons, reasons

        if self.team.rule or not gives_reasons(self.model):
            return super().reasons_text(inputs)
        found = reasons(
            self.model, _cells(inputs), lambda: (self._retraining.task.data, self.as_trained())
        )
        return "".join(
            "\n  ".join([str(prediction), *lines]) + "\n"
            for prediction, lines in zip(self.predict(inputs), found, strict=True)
        )

    def export(self, out: Path) -> str:
        from gaopt.tasks.table.delivery.export import export_pipeline
        from gaopt.tasks.table.timbl.export import export_timbl

        if isinstance(self.model.members[0].head, Live | Memory):
            decoder, team = self._retraining.task.decoder, self._retraining.team
            if hasattr(decoder.recipe(team.members[0]).entrant.estimator, "timbl_options"):
                if team.rule:
                    raise GaoptError(
                        "TiMBL cannot apply this model's decision rule. Use gaopt predict."
                    )
                return export_timbl(decoder, team, self.as_trained(), out)
        return export_pipeline(
            masked(self.model), out, is_from_file="format" in self._own_keys()["layout"]
        )

    def refitter(self) -> "TableRefitter":
        from gaopt.models.frozen import frozen
        from gaopt.tasks.entrants import find_entrants
        from gaopt.tasks.table.delivery.refitting import TableRefitter

        old = None if self._is_slim else self._retraining
        if old and old.has_own_objects:
            setup = old.task.setup
        else:  # Today's learners, also for the model of an earlier release.
            setup = self.setup()
            setup = replace(setup, learner=find_entrants(setup.learner, setup.task))
        has_only_margins = self.model.labels and not self.model.gives_probabilities
        model = self.as_trained() if has_only_margins else frozen(self.model)
        team, rows = (old.team, old.task.data) if old else (self.team, None)
        return TableRefitter(model, self.known(), setup, team, rows)

    def __getstate__(self) -> dict[str, object]:
        """Without the task, which the folder can give again."""
        return {name: held for name, held in vars(self).items() if name != "_retraining"}

    @property
    def _is_slim(self) -> bool:
        return self.record["version"] >= FIRST_FITTED and "training" not in self.record

    @cached_property
    def _retraining(self) -> "Retraining":
        from gaopt.tasks.table.delivery.retraining import Retraining

        with blaming(self.folder / MODEL):
            return Retraining(self)

    def _load(self) -> TableModel:
        is_stored = self.record["version"] >= FIRST_FITTED
        model = unpack(self._arrays()) if is_stored else self._retraining.model()
        if not isinstance(model, TableModel):
            raise ValueError("it is no table's model")
        if any(isinstance(member.head, Untrained) for member in model.members):
            return self._retraining.completed(model)
        return model

    def _slim(self) -> tuple[Arrays, Mapping[str, object]]:
        for candidate, member in zip(self.team.members, self.model.members, strict=True):
            if (head := member.head).holds_rows:
                learner = candidate.params.get(LEARNER, self.record["learner"])
                cause = head.cause if isinstance(head, Live) else "predicts by comparing with them"
                raise GaoptError(f"This model needs its training rows, as {learner} {cause}.")
        return pack(masked(self.model)), self._own_keys()

    def _own_keys(self) -> Mapping[str, Any]:
        if self.record["version"] < FIRST_FITTED:
            from gaopt.tasks.table.delivery.saving import form_of

            return form_of(self._retraining.task.data)
        return {key: self.record[key] for key in ("target", "layout", "rows")}


def _cells(inputs: object) -> AnyTable:
    return inputs.X if isinstance(inputs, Dataset) else inputs


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
