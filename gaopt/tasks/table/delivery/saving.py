"""Writing a table's final model, and its training rows, into a run folder."""

from pathlib import Path

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.models.packing import NotStorableError, pack
from gaopt.models.table_model import TableModel
from gaopt.runs.arrays import Arrays, write_arrays
from gaopt.space.candidate import Candidate, Team
from gaopt.tasks.stored_model import FinalModel
from gaopt.tasks.table.delivery.members import pipelines_of, table_model
from gaopt.tasks.table.delivery.training_rows import write_training
from gaopt.tasks.table.task import TableTask


def save_table(final: FinalModel, folder: Path) -> dict[str, object]:
    """Return the table's own keys of model.json."""
    task = final.task
    assert isinstance(task, TableTask)
    decoder, front = task.decoder, final.front

    def of_point(candidate: Candidate) -> TableModel:
        has_head = decoder.recipe(candidate).entrant.learner.head
        pipeline = task.fit([candidate]) if has_head else None
        return table_model(decoder, Team([candidate]), [pipeline])

    winner = table_model(decoder, final.team, pipelines_of(final.trained))
    return {
        "training": write_training(task, [*final.team.members, *front], folder),
        "arrays": write_arrays(folder, map(_packed, [winner, *map(of_point, front)])),
        **form_of(task.data),
    }


def form_of(data: Dataset) -> dict[str, object]:
    """The keys by which new rows are read as these were."""
    layout = dict(data.layout)
    if not layout and not data.schema.is_named:
        count = len(data.feature_names)
        layout = {"columns": count + 1, "target": count, "named": False}
    return {"target": data.target, "layout": layout, "rows": len(data)}


def _packed(model: TableModel) -> Arrays:
    try:
        return pack(model)
    except NotStorableError as error:
        raise GaoptError(f"The model cannot be stored: {error}.") from error
