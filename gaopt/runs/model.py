"""A model as plain data: its settings, its seed and its training rows, refitted on loading."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.runs.files import read_json, write_json
from gaopt.space.candidate import Candidate
from gaopt.space.catalog import NAMED, find_learner
from gaopt.space.decoder import Decoder, fit_quietly

NAME = "model.json"


@dataclass(frozen=True)
class Model:
    learner: str
    candidate: Candidate
    seed: int
    data: Dataset

    @cached_property
    def pipeline(self) -> Pipeline:
        decoder = Decoder(find_learner(self.learner), self.data.numeric, self.seed)
        return fit_quietly(decoder.build(self.candidate), self.data)

    def timbl_options(self) -> str | None:
        """The options that make `timbl` predict as this model does, where there are any."""
        learner = self.pipeline[-1]
        if not hasattr(learner, "timbl_options"):
            return None
        return learner.timbl_options(self.candidate.features, len(self.data.feature_names))

    def rules(self) -> list[str] | None:
        learner = self.pipeline[-1]
        if not hasattr(learner, "rules_text"):
            return None
        names = [self.data.feature_names[column] for column in self.candidate.features]
        return learner.rules_text(names).splitlines()

    def save(self, folder: Path) -> None:
        data = self.data
        record = {
            "learner": self.learner,
            **self.candidate.to_json(),
            "seed": self.seed,
            "feature_names": data.feature_names,
            "target": data.target,
            "layout": data.layout,
            "labels": data.y.tolist(),
            "columns": [[None if v != v else v for v in column] for column in data.X.T.tolist()],
        }
        write_json(folder / NAME, "model", record, indent=None)

    @classmethod
    def load(cls, folder: Path, trust: bool) -> "Model":
        path = folder / NAME
        if not path.exists():
            raise GaoptError(f"{folder} holds no model yet. Repeat its command to finish the run.")
        record = read_json(path, "model")
        if str(record.get("learner")) not in NAMED and not trust:
            raise GaoptError(
                f"The model in {folder} names the class {record.get('learner')}, and loading it "
                "runs that code. If you trust it, pass --trust (in Python, trust=True)."
            )
        try:
            return cls(
                record["learner"], Candidate.from_json(record), record["seed"], _rows(record)
            )
        except (KeyError, TypeError, ValueError) as error:
            raise GaoptError(f"{path} is damaged: {error!r}.") from error


def _rows(record: dict[str, Any]) -> Dataset:
    columns = [[np.nan if v is None else v for v in column] for column in record["columns"]]
    return Dataset(
        np.array(columns, dtype=object).T,
        np.array(record["labels"], dtype=object),
        tuple(record["feature_names"]),
        target=record["target"],
        layout=record["layout"],
    )
