"""The journal: a header, then one JSON line for each fit and each step."""

import json
import math
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.runs.files import check_stamp, stamp, write_file
from gaopt.space.candidate import Candidate, Fit

NAME = "journal.jsonl"


class Journal:
    """What a journal file holds. A half-written last line is left out."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fits: list[Fit] = []
        self.steps: dict[int, dict[str, Any]] = {}
        self.header: dict[str, Any] = {}
        self._whole_bytes = 0
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.endswith(b"\n"):
                    self._read(line, number)
                    self._whole_bytes += len(line)
        check_stamp(self.header, "journal", path)

    @classmethod
    def open(cls, path: Path, identity: Mapping[str, Any], about: Mapping[str, Any]) -> "Journal":
        """Start a journal, or take up one that belongs to the same search."""
        if not path.exists():
            write_file(path, json.dumps({**stamp("journal"), "identity": identity, **about}) + "\n")
        journal = cls(path)
        recorded = journal.header.get("identity", {})
        wanted = json.loads(json.dumps(identity))
        differing = [key for key in wanted | recorded if wanted.get(key) != recorded.get(key)]
        if differing:
            raise GaoptError(
                f"{path.parent} holds another run; these differ: {', '.join(differing)}. "
                "Repeat that run's command to resume it, or choose another --out."
            )
        return journal

    def evaluations(self) -> Iterator[tuple[dict[str, Any], float]]:
        """The parameters and the score of every setting that the fits scored, free ones too."""
        for fit in self.fits:
            params = fit.candidate.params
            free = {name: values for name, values in self.header["free"].items() if name in params}
            for values, score in zip(product(*free.values()), fit.scores, strict=False):
                if not math.isnan(score):
                    yield {**params, **dict(zip(free, values, strict=True))}, score

    def add_fit(self, fit: Fit) -> None:
        outcome: dict[str, Any] = {"error": fit.error}
        if fit.estimate is not None:
            outcome = {"estimate": fit.estimate, "fold_scores": fit.fold_scores}
        elif fit.usable:
            scores = [None if math.isnan(score) else score for score in fit.scores]
            outcome = {"score": fit.score, "fold_scores": fit.fold_scores, "scores": scores}
        self._append({"fit": {**fit.candidate.to_json(), **outcome, "elapsed": fit.elapsed}})

    def add_step(self, step: dict[str, Any]) -> None:
        # A step that a limit cut short comes again, whole, when the run is extended.
        if self.steps.get(step["step"]) != step:
            self.steps[step["step"]] = step
            self._append({"step": step})

    def _append(self, record: Mapping[str, Any]) -> None:
        line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
        try:
            with self.path.open("r+b") as file:
                file.seek(self._whole_bytes)
                file.write(line)
                file.truncate()
        except OSError as error:
            raise GaoptError(
                f"Cannot write {self.path}: {error.strerror}. The fits so far are kept."
            ) from error
        self._whole_bytes += len(line)

    def _read(self, line: bytes, number: int) -> None:
        try:
            record = json.loads(line)
            if number == 1:
                check_stamp(record, "journal", self.path)
                self.header = record
            elif "fit" in record:
                self.fits.append(_fit_from_json(record["fit"]))
            else:
                self.steps[record["step"]["step"]] = record["step"]
        except GaoptError:
            raise
        except (ValueError, KeyError, TypeError) as error:
            raise GaoptError(
                f"{self.path}, line {number}, is damaged. Delete it and the lines after it to "
                "resume from there."
            ) from error


def _fit_from_json(record: Mapping[str, Any]) -> Fit:
    return Fit(
        Candidate.from_json(record),
        record.get("score", math.nan),
        tuple(record.get("fold_scores", ())),
        tuple(math.nan if score is None else score for score in record.get("scores", ())),
        record.get("error"),
        record.get("estimate"),
        record["elapsed"],
    )
