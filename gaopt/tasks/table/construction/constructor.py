"""Whether a table gets formulas, the rows that they evolve on, and the guard that they pass."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

import numpy as np

from gaopt.columns.formulas import as_code, columns_in, in_words
from gaopt.columns.frames import Positions, is_sparse, take_rows
from gaopt.columns.table import Table
from gaopt.datasets.folds import Fold
from gaopt.errors import GaoptError
from gaopt.runs.construction_records import Constructed, Construction, skipped
from gaopt.search.quiet import ignoring
from gaopt.search.workers.threads import one_thread
from gaopt.space.genes import split_feature_gene
from gaopt.tasks.catalog import LEARNERS
from gaopt.tasks.entrants import is_installed
from gaopt.tasks.options import SpaceOptions
from gaopt.tasks.table.construction.bench import FOLDS, MOST_CLASSES, Attempt, Bench
from gaopt.tasks.table.construction.evolving import MOST_COLUMNS, FormulaSearch
from gaopt.tasks.table.construction.models import BOOSTING, LIGHTGBM, LINEAR, Reference
from gaopt.tasks.table.options import TableOptions
from gaopt.tasks.table.pipelines.decoder import Decoder

FEWEST_ROWS = 100
FEWEST_UNASKED, FEWEST_SECONDS = 300, 1.5  # Rows and time, if the user has not said `on`.
LARGE_SHARE = 0.4  # Of its usual time. A large table has better uses for the rest.
SAMPLE_ROWS, MOST_CELLS = (1000, 16_000), 20_000_000
CELLS_A_SECOND = 25_000  # So large a sample leaves time for about 25 attempts at a model.
GUARD_PARTS, LEAST_GAIN = 4, 0.003
BEATS_PLAIN, BEATS_MEAN = 0.15, 0.05  # One-sided p-values. The first is about one standard error.


def obstacle_in(wanted: SpaceOptions, options: TableOptions) -> str | None:
    """Why these options allow no formulas, if they do not."""
    if wanted.max_features or wanted.costs is not None:
        return "a formula's columns would escape a cap on features or their costs"
    if wanted.timbl:
        return "--timbl describes a model without them"
    named = (split_feature_gene(str(name)) for name in (*wanted.fixed, *(wanted.space or ())))
    has_own = any(kind in ("metric", "weight") and column is not None for kind, column in named)
    if has_own or {"feature-metrics", "feature-weights"} & {*options.genes}:
        return "a formula has no metric or weight of its own"
    return None


@dataclass(frozen=True)
class TableConstructor:
    """`obstacle` says why the run's options allow no formulas, if they do not."""

    decoder: Decoder
    folds: Sequence[Fold]
    seed: int
    is_asked: bool  # By `on`, and not only by a preset's default.
    is_large: bool
    obstacle: str | None

    def __post_init__(self) -> None:
        if self.is_asked and (why := self.why_not(math.inf)):
            raise GaoptError(f"--construct on cannot work here, as {why}.")

    def construct(self, seconds: float) -> Construction:
        """Evolve formulas for at most about so long. Keep them if they pass the guard."""
        began, seconds = monotonic(), self._own_share(seconds)
        with one_thread(), ignoring(Warning):
            if (bench := self._bench(seconds)) is None:
                return skipped("there are too few groups or times to set some aside")
            left = seconds - (monotonic() - began)
            search = FormulaSearch(bench, self._columns, self.seed, left)
            chain = search.run()
            formulas = _guarded(bench, chain)
        return {
            "formulas": formulas,
            "seconds": monotonic() - began,
            "tried": len(search.tried),
            "rows": len(bench.evolving),
            "guard_rows": len(bench.guarding),
            "loss": "squared error" if bench.target.is_quantity else "log loss",
            "saw_scored_rows": len(self.folds) > 1,
            "lineages": search.lineages,
        }

    def why_not(self, seconds: float) -> str | None:
        """The reason, if it would construct nothing in so many seconds."""
        if self.obstacle:
            return self.obstacle
        if is_sparse(self.decoder.data.X):
            return "the table is sparse"
        for entrant in self.decoder.lineup.entrants.values():
            if entrant.learner.takes_cells:
                return f"{entrant.name} takes the table as it is; name a learner of gaopt's"
        if not self._columns:
            return "the table has only free text"
        if len(self._rows) < (fewest := FEWEST_ROWS if self.is_asked else FEWEST_UNASKED):
            return f"there are fewer than {fewest} rows to search on"
        if not self.is_asked and self._own_share(seconds) < FEWEST_SECONDS:
            return "the time is too short"
        return None

    def _own_share(self, seconds: float) -> float:
        return LARGE_SHARE * seconds if self.is_large else seconds

    @property
    def _columns(self) -> list[int]:
        schema = self.decoder.schema
        return [column for column in range(len(schema.names)) if column not in schema.text]

    @property
    def _rows(self) -> Positions:
        """With a single split, the rows that score the candidates stay out."""
        weights = self.decoder.target.weights
        rows = self.folds[0][0] if len(self.folds) == 1 else np.arange(len(self.decoder.data))
        return rows if weights is None else rows[weights[rows] > 0]

    def _bench(self, seconds: float) -> Bench | None:
        decoder, width = self.decoder, len(self._columns)
        classes = 0 if decoder.target.classes is None else len(decoder.target.classes)
        trees = min(classes, MOST_CLASSES) if classes > 2 else 1
        affordable = seconds * CELLS_A_SECOND / (trees * (min(width, MOST_COLUMNS) + 10))
        count = int(np.clip(min(affordable, MOST_CELLS / width), *SAMPLE_ROWS))
        rows = np.random.default_rng(self.seed).permutation(self._rows)[:count]
        target = decoder.target[rows]
        splits = target.inner_folds(GUARD_PARTS)  # By time, the last one guards with the latest.
        if not splits or not target[splits[-1][0]].inner_folds(FOLDS):
            return None
        table = Table(decoder.schema, take_rows(decoder.data.X, rows))
        return Bench(table, target, splits[-1], self._reference())

    def _reference(self) -> Reference:
        heads = (entrant.learner.head or "" for entrant in self.decoder.lineup.entrants.values())
        if all(head.endswith(":linear_head") for head in heads):
            return LINEAR
        return LIGHTGBM if is_installed(LEARNERS["lightgbm"]) else BOOSTING


def _guarded(bench: Bench, chain: Sequence[Attempt]) -> list[Constructed]:
    """All must win together, against the plain model and the mean. Any that adds little goes."""
    losses, names = [bench.guard_losses(attempt) for attempt in chain], bench.table.schema.names
    whole = losses[0].sum()
    if (
        losses[-1].sum() >= (1 - LEAST_GAIN) * whole
        or bench.chance_of(losses[0], losses[-1]) > BEATS_PLAIN
        or bench.chance_of(bench.guard_losses(bench.blind()), losses[-1]) > BEATS_MEAN
    ):
        return []
    kept: list[Constructed] = []
    for attempt, before, after in zip(chain[1:], losses, losses[1:], strict=False):
        formula = attempt.features[-1]
        if (gain := float((before - after).sum() / whole)) > LEAST_GAIN:
            kept.append(
                {
                    "formula": in_words(formula, names),
                    "gain": gain,
                    "columns": [names[column] for column in sorted(set(columns_in(formula)))],
                    "explains": bench.explained_by(formula),
                    "code": as_code(formula),
                }
            )
    return kept
