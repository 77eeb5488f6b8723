"""The journal: a header, any formulas, then one JSON line for each fit and each step."""

import json
import math
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path
from typing import Any

from gaopt.errors import GaoptError
from gaopt.runs.construction_records import Construction
from gaopt.runs.files import VERSIONS, check_stamp, refuse_link, stamp, write_file
from gaopt.runs.migrations import RELEASE_1_0, current_fit_line, searched_as
from gaopt.runs.records import About, FitLine, Identity, JournalHeader, Lasting, Step, Takeover
from gaopt.runs.shapes import blaming, check_shape
from gaopt.space.candidate import Candidate, Fit, FitState

NAME = "journal.jsonl"


@dataclass(frozen=True)
class Header:
    """What tells a run from any other, and what a new journal says about it."""

    identity: Identity
    about: About = field(default_factory=About)
    identities_in_1_0: Callable[[], list[Identity]] = list  # How that release would have put it.
    lasting: Lasting | None = None


class Journal:
    """What a journal file holds. A half-written last line is left out.

    After a takeover, the first `n_inherited` of the `fits` are an earlier release's. Those whose
    scores no longer hold are in `outdated` instead.
    """

    header: JournalHeader
    version: int  # That of the search which wrote the last lines.

    def __init__(self, path: Path, header_only: bool = False) -> None:
        self.path = path
        self.fits: list[Fit] = []
        self.steps: dict[int, Step] = {}
        self.construction: Construction | None = None
        self.n_inherited = 0
        self.outdated: list[Fit] = []
        self.inherited_steps: list[Step] = []
        self._offsets: list[int] = []  # Where the line of each fit begins that was not inherited.
        self._whole_bytes = 0
        with refuse_link(path).open("rb") as file:
            for number, line in enumerate(islice(file, 1 if header_only else None), 1):
                if line.endswith(b"\n"):
                    self._read(line, number)
                    self._whole_bytes += len(line)
        check_stamp(getattr(self, "header", None), "journal", path)

    @classmethod
    def open(cls, path: Path, header: Header) -> "Journal":
        """Start a journal, or take up one that belongs to the same search."""
        if not path.exists():
            first = {**stamp("journal"), "identity": header.identity, **header.about}
            if header.lasting:
                first["lasting"] = header.lasting
            write_file(path, json.dumps(first) + "\n")
        journal = cls(path)
        if journal.version > VERSIONS["journal"]:
            raise GaoptError(f"A later gaopt went on with {path.parent}. Upgrade to resume it.")
        wanted = header.identities_in_1_0() if journal.began_in_1_0 else [header.identity]
        differing = min(map(journal._keys_unlike, wanted), key=len)
        if differing and not journal._is_only_upgraded(differing, header.lasting):
            advice = "Repeat that run's command to resume it, or choose another --out."
            if "data" in differing and not journal.is_current:
                advice += (
                    " An earlier release began it, which took text, percentages, durations and "
                    "dates other than ISO's for symbols: name such columns with --symbolic."
                )
            raise GaoptError(
                f"{path.parent} holds another run; these differ: {', '.join(differing)}. {advice}"
            )
        return journal

    @property
    def folder(self) -> Path:
        """The folder that it lies in."""
        return self.path.parent

    @property
    def began_in_1_0(self) -> bool:
        """Whether its header tells runs apart as release 1.0 did."""
        return searched_as(self.header) == RELEASE_1_0

    @property
    def is_current(self) -> bool:
        """Whether today's search wrote its last lines."""
        return self.version == VERSIONS["journal"]

    def _keys_unlike(self, identity: Identity) -> list[str]:
        wanted, recorded = json.loads(json.dumps(identity)), self.header["identity"]
        return [key for key in wanted | recorded if wanted.get(key) != recorded.get(key)]

    def _is_only_upgraded(self, differing: Iterable[str], now: Lasting | None) -> bool:
        """Whether these keys differ only as other versions of Python or libraries make them."""
        if now is None or (then := self.header.get("lasting")) is None:
            return False
        is_same_python = now["python"] == then["python"]
        ours, theirs = (
            each["any_libraries"] if is_same_python else each["any_python"] for each in (now, then)
        )
        if not all(key in ours and ours[key] == theirs.get(key) for key in differing):
            return False
        doubt = "" if is_same_python else ", or the code of your estimator or scorer"
        warnings.warn(
            f"{self.folder} was begun with another version of Python or of a library, and keeps "
            f"its fits. If a default has changed since{doubt}, choose another folder.",
            stacklevel=1,
        )
        return True

    def evaluations(self) -> Iterator[tuple[dict[str, Any], float]]:
        """The parameters and the score of every setting that the fits scored, free ones too."""
        for fit in self.fits:
            params = fit.candidate.params
            if fit.rule:  # Its other settings were scored without one, and do not compare.
                yield dict(params), fit.score
                continue
            free = {name: values for name, values in self.header["free"].items() if name in params}
            for values, score in zip(product(*free.values()), fit.scores, strict=False):
                if not math.isnan(score):
                    yield {**params, **dict(zip(free, values, strict=True))}, score

    def add_fit(self, fit: Fit) -> None:
        """Write a fit's line. `fits` stays what was read."""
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

    def add_construction(self, construction: Construction) -> None:
        """Write which formulas were evolved, before any fit that may use them."""
        self._append({"construction": construction})
        self.construction = construction

    def timed_out_before(self, timeout: float | None) -> int | None:
        """The place of the first fit that had less time than `timeout`, and ran out of it."""
        for place, fit in enumerate(self.fits[self.n_inherited :], self.n_inherited):
            if fit.timeout is not None and fit.timeout < (timeout or math.inf):
                return place
        return None

    def rewind(self, timeout: float | None) -> list[Fit]:
        """Forget all from the first fit that had less time than `timeout`; return those fits."""
        if (kept := self.timed_out_before(timeout)) is None:
            return []
        self._whole_bytes = self._offsets[kept - self.n_inherited]  # The next line goes there.
        del self._offsets[kept - self.n_inherited :]
        self.steps = {number: step for number, step in self.steps.items() if step["fits"] <= kept}
        self.fits, forgotten = self.fits[:kept], self.fits[kept:]
        return forgotten

    def add_takeover(self, outdated: Collection[int]) -> None:
        """Note that today's search inherits the fits so far. `outdated` counts them from 1."""
        takeover = Takeover(version=VERSIONS["journal"], outdated=sorted(outdated))
        self._append({"takeover": takeover})
        self._take_over(takeover)

    def _take_over(self, takeover: Takeover) -> None:
        outdated, numbered = set(takeover["outdated"]), list(enumerate(self.fits, 1))
        self.outdated = [fit for number, fit in numbered if number in outdated]
        self.fits = [fit for number, fit in numbered if number not in outdated]
        self.version, self.n_inherited, self._offsets = takeover["version"], len(self.fits), []
        self.inherited_steps = list(self.steps.values())
        if outdated:
            self.steps = {}

    def add_step(self, step: Step) -> None:
        """Write a new or changed step. One that a limit cut short comes again when it is whole."""
        known = self.steps.get(step["step"])  # An earlier release's has fewer keys.
        if known is None or any(step.get(key) != value for key, value in known.items()):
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
        advice = " Delete it and the lines after it to resume from there." if number > 1 else ""
        with blaming(f"{self.path}, line {number},", advice):
            record = json.loads(line)
            if number == 1:
                check_stamp(record, "journal", self.path)
                self.header, self.version = record, searched_as(record)
            elif "takeover" in record:
                check_shape(record["takeover"], Takeover)
                self._take_over(record["takeover"])
            elif "construction" in record:
                check_shape(record["construction"], Construction)
                self.construction = record["construction"]
            elif "fit" in record:
                check_shape(record["fit"], FitLine)
                self.fits.append(fit := _fit_of(record["fit"]))
                self._offsets.append(self._whole_bytes)
                if not math.isfinite(fit.elapsed + (fit.score if fit.usable else 0)):
                    raise ValueError("the fit's score or time is not a number")
            else:
                check_shape(record["step"], Step)
                self.steps[record["step"]["step"]] = record["step"]


def _fit_of(line: FitLine) -> Fit:
    line = current_fit_line(line)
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
