"""The journal: a header, then one JSON line for each fit and each step."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.runs.files import check_stamp, refuse_link, stamp, write_file
from gaopt.runs.records import About, FitLine, Identity, JournalHeader, Step
from gaopt.runs.shapes import blaming, check_shape
from gaopt.space.candidate import Candidate, Fit, FitState

NAME = "journal.jsonl"
# It rises whenever the same options would lead a search along another path. A run keeps the
# revision that it began with, and strategies keep the old paths. Release 1.0 is revision 1.
REVISION = 2


class Journal:
    """What a journal file holds. A half-written last line is left out."""

    header: JournalHeader

    def __init__(self, path: Path, header_only: bool = False) -> None:
        self.path = path
        self.fits: list[Fit] = []
        self.steps: dict[int, Step] = {}
        self._whole_bytes = 0
        with refuse_link(path).open("rb") as file:
            for number, line in enumerate(islice(file, 1 if header_only else None), 1):
                if line.endswith(b"\n"):
                    self._read(line, number)
                    self._whole_bytes += len(line)
        check_stamp(getattr(self, "header", None), "journal", path)

    @classmethod
    def open(
        cls, path: Path, identity: Identity, about: About, revision: int | None = None
    ) -> "Journal":
        """Start a journal, or take up one that belongs to the same search."""
        if not path.exists():
            header = {
                **stamp("journal"),
                "revision": revision or REVISION,
                "identity": identity,
                **about,
            }
            write_file(path, json.dumps(header) + "\n")
        journal = cls(path)
        recorded = journal.header.get("identity", {})
        wanted = json.loads(json.dumps(identity))
        differing = [key for key in wanted | recorded if wanted.get(key) != recorded.get(key)]
        formerly = {key: v.former for key, v in identity.items() if hasattr(v, "former")}
        differing = [k for k in differing if k not in formerly or formerly[k] != recorded.get(k)]
        differing += ["revision"] * (revision not in (None, journal.revision))
        if differing:
            raise GaoptError(
                f"{path.parent} holds another run; these differ: {', '.join(differing)}. "
                "Repeat that run's command to resume it, or choose another --out."
            )
        if journal.revision > REVISION:
            raise GaoptError(f"A later gaopt began the run in {path.parent}. Upgrade to resume it.")
        return journal

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def revision(self) -> int:
        return self.header.get("revision", 1)

    def evaluations(self) -> Iterator[tuple[dict[str, Any], float]]:
        """The parameters and the score of every setting that the fits scored, free ones too."""
        for fit in self.fits:
            params = fit.candidate.params
            free = {name: values for name, values in self.header["free"].items() if name in params}
            for values, score in zip(product(*free.values()), fit.scores, strict=False):
                if not math.isnan(score):
                    yield {**params, **dict(zip(free, values, strict=True))}, score

    def add_fit(self, fit: Fit) -> None:
        line: FitLine = {**fit.candidate.to_json(), "state": fit.state}
        if fit.state is FitState.SCORED:
            scores = [None if math.isnan(score) else score for score in fit.scores]
            line.update({"score": fit.score, "fold_scores": [*fit.fold_scores], "scores": scores})
        elif fit.state is FitState.DROPPED:
            line.update({"estimate": fit.estimate, "fold_scores": [*fit.fold_scores]})
        else:
            line["error"] = fit.error
        if fit.state is FitState.TIMED_OUT:
            line["timeout"] = fit.timeout
        for name, values in fit.measures.items():
            line.setdefault("measures", {})[name] = [None if math.isnan(v) else v for v in values]
        self._append({"fit": {**line, "elapsed": fit.elapsed}})

    def rewind(self, timeout: float | None) -> list[Fit]:
        """Forget all from the first fit that had less time than `timeout`; return those fits."""
        short = (f.timeout is not None and f.timeout < (timeout or math.inf) for f in self.fits)
        kept = next((index for index, is_short in enumerate(short) if is_short), None)
        if kept is None:
            return []
        lines = self.path.read_bytes()[: self._whole_bytes].splitlines(keepends=True)
        starts = [n for n, line in enumerate(lines) if n and "fit" in json.loads(line)]
        self._whole_bytes = sum(map(len, lines[: starts[kept]]))  # The next line goes there.
        self.steps = {number: step for number, step in self.steps.items() if step["fits"] <= kept}
        self.fits, forgotten = self.fits[:kept], self.fits[kept:]
        return forgotten

    def add_step(self, step: Step) -> None:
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
        advice = " Delete it and the lines after it to resume from there." * (number > 1)
        with blaming(f"{self.path}, line {number},", advice):
            record = json.loads(line)
            if number == 1:
                check_stamp(record, "journal", self.path)
                self.header = record
            elif "fit" in record:
                check_shape(record["fit"], FitLine)
                self.fits.append(fit := _fit_of(record["fit"]))
                if not math.isfinite(fit.elapsed + (fit.score if fit.usable else 0)):
                    raise ValueError("the fit's score or time is not a number")
            else:
                check_shape(record["step"], Step)
                self.steps[record["step"]["step"]] = record["step"]


def revision_in(folder: Path) -> int | None:
    """The revision that the run in `folder` began with; None unless a journal there tells."""
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        if (folder / NAME).is_file():
            with (folder / NAME).open("rb") as file:
                revision = json.loads(file.readline()).get("revision", 1)
            return revision if isinstance(revision, int) else None
    return None


def _fit_of(line: FitLine) -> Fit:
    line = line if "state" in line else _from_version_1(line)
    return Fit(
        Candidate.from_json(line),
        line.get("score", math.nan),
        tuple(map(float, line.get("fold_scores", ()))),
        _floats(line.get("scores", ())),
        FitState(line["state"]),
        line.get("error"),
        line.get("estimate"),
        line["elapsed"],
        line.get("timeout"),
        {name: _floats(values) for name, values in line.get("measures", {}).items()},
    )


def _floats(values: Iterable[float | None]) -> tuple[float, ...]:
    return tuple(math.nan if value is None else float(value) for value in values)


def _from_version_1(line: FitLine) -> FitLine:
    if (error := line.get("error")) is None:
        return {**line, "state": FitState.DROPPED if "estimate" in line else FitState.SCORED}
    if late := re.fullmatch(r"It ran for more than (\S+) seconds\.", error):
        return {**line, "state": FitState.TIMED_OUT, "timeout": float(late[1])}
    return {**line, "state": FitState.FAILED}
