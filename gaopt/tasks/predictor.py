"""A model as plain data: its settings, its seed and its training rows, refitted on loading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.runs.files import read_json, write_json
from gaopt.space.candidate import Candidate
from gaopt.tasks.table.catalog import NAMED, find_learners
from gaopt.tasks.table.decoder import Decoder, fit_quietly

NAME = "model.json"


@dataclass(frozen=True)
class Model:
    learner: str  # Several, with commas between them, if the learner was a gene.
    members: Sequence[Candidate]  # The winner, and any others that vote with it.
    front: Sequence[Candidate]  # The Pareto front of an NSGA-II run, fewest features first.
    seed: int
    data: Dataset

    @cached_property
    def fitted(self) -> Any:
        decoder = Decoder(find_learners(self.learner, self.data), self.data, self.seed)
        return fit_quietly(decoder.build_vote(self.members), self.data)

    def at(self, point: int | None) -> "Model":
        """The model for a point of the front, counted from 1."""
        if point is None:
            return self
        if not 1 <= point <= len(self.front):
            has = f"points 1 to {len(self.front)}" if self.front else "none; see evolve --pareto"
            raise GaoptError(f"There is no point {point}: the run has {has}.")
        return replace(self, members=[self.front[point - 1]])

    def timbl_options(self) -> str | None:
        """The options that make `timbl` predict as this model does, where there are any."""
        is_plain = type(self.fitted) is Pipeline and len(self.fitted) == 2
        if not is_plain or not hasattr(self.fitted[-1], "timbl_options"):
            return None
        return self.fitted[-1].timbl_options(self.members[0].features, len(self.data.feature_names))

    def rules(self) -> list[str] | None:
        if len(self.members) > 1 or not hasattr(self.fitted[-1], "rules_text"):
            return None
        names = [self.data.feature_names[column] for column in self.members[0].features]
        return self.fitted[-1].rules_text(names).splitlines()

    def save(self, folder: Path) -> None:
        data = self.data
        record = {
            "learner": self.learner,
            "members": [candidate.to_json() for candidate in self.members],
            "front": [candidate.to_json() for candidate in self.front],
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
            raise GaoptError(
                f"{folder} holds no model. Comparisons and learning curves have none; an "
                "unfinished search gets one when its command is repeated."
            )
        record = read_json(path, "model")
        learner = str(record.get("learner"))
        if not trust and not set(learner.split(",")) <= NAMED.keys():
            raise GaoptError(
                f"The model in {folder} names the class {learner}, and loading it runs that code. "
                "If you trust it, pass --trust (in Python, trust=True)."
            )
        try:
            members, front = ([*map(Candidate.from_json, record[k])] for k in ("members", "front"))
            return cls(learner, members, front, record["seed"], _rows(record))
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
