"""From a table and its split to the warnings that measurements bear out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from gaopt.columns.frames import Positions
from gaopt.columns.kinds import Kind
from gaopt.columns.typed import Floats
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.folds import QUANTILES, TIME, Fold, make_folds
from gaopt.errors import GaoptError
from gaopt.studies.audit.probe import Gap, Setting, measure
from gaopt.studies.audit.rows import Column, Rows
from gaopt.studies.audit.suspects import Scene, Suspect

FOLDS, TINY_FOLD = 5, 0.02
FEWEST_ROWS, MOST_ROWS, MOST_COLUMNS = 10, 3000, 50
Doubts = dict[str, str]  # A warning for each topic.


def audit_split(data: Dataset, split: str, is_quantity: bool, has_flags: bool = True) -> Doubts:
    """Of the folds and hold-outs that `split` cuts."""
    try:
        folds = make_folds(data, FOLDS, split, seed=0)
    except GaoptError:  # Too few groups or periods to measure anything.
        return {}
    return _doubts(Scene(Rows(data, is_quantity), folds, has_flags=has_flags))


def audit_folds(data: Dataset, folds: Sequence[Fold], is_quantity: bool) -> Doubts:
    """Of the folds that a caller in Python has chosen. Tiny ones stand for shuffled rows."""
    if not folds or len(folds[0][1]) < TINY_FOLD * len(data):
        split = QUANTILES if is_quantity else "stratified"
        return audit_split(data, split, is_quantity, has_flags=False)
    return _doubts(Scene(Rows(data, is_quantity), list(islice(folds, FOLDS)), has_flags=False))


def audit_part(
    train: Dataset, part: Dataset, role: str, is_quantity: bool, has_flags: bool = True
) -> Doubts:
    """Of test or dev rows that were given apart."""
    both = train.followed_by(part)
    if train.groups is not None and part.groups is not None:
        both = replace(both, groups=np.concatenate([train.groups, part.groups]))
    fold = np.arange(len(train)), np.arange(len(train), len(both))
    return _doubts(Scene(Rows(both, is_quantity), [fold], role, has_flags))


def _doubts(scene: Scene) -> Doubts:
    """A column that gives the answer away hides a leaky split, and such a split mimics one."""
    doubts: Doubts = {}
    if len(scene.rows.data) < FEWEST_ROWS:
        return doubts
    if copy := scene.copies_of_target():
        doubts[copy.topic] = _warning(copy, _gap(scene.without_repeats, copy))
        scene = replace(scene, left_out=copy.without)
    if not scene.columns:
        return doubts
    if of_split := _borne_out(scene, scene.of_the_split()):
        return doubts | of_split
    giveaway = scene.without_repeats.giveaway()
    if giveaway and (found := _borne_out(scene.without_repeats, [giveaway])):
        scene = replace(scene, left_out=[*scene.left_out, *giveaway.without])
        doubts |= found | (_borne_out(scene, scene.of_the_split()) if scene.columns else {})
    return doubts


def _borne_out(scene: Scene, suspects: Iterable[Suspect]) -> Doubts:
    doubts: Doubts = {}
    for suspect in suspects:
        gap = None if suspect.topic in doubts else _gap(scene, suspect)
        if gap and gap.usual >= suspect.least:
            doubts[suspect.topic] = _warning(suspect, gap)
    return doubts


def _warning(suspect: Suspect, gap: Gap | None) -> str:
    sentences = [f"{suspect.finding}, so scores may be too good.", suspect.advice]
    if gap:
        usual, strict = gap.shown(gap.usual), gap.shown(gap.strict)
        figures = f"A quick model gets {gap.measure} of {usual}, but {strict} {suspect.strictly}."
        sentences.insert(1, figures)
    return " ".join(sentences)


def _gap(scene: Scene, suspect: Suspect) -> Gap | None:
    sample = _sample(suspect, len(scene.rows.data))
    usual = [(np.intersect1d(a, sample), np.intersect1d(b, sample)) for a, b in scene.folds]
    strict, backwards = usual, list[Fold]()
    try:
        if suspect.groups is not None:
            strict = _placed(_group_folds(scene, suspect.groups, sample), sample, scene)
        elif suspect.times is not None:
            strict = _placed(_time_folds(scene, suspect.times, sample), sample, scene)
            backwards = _placed(_time_folds(scene, -suspect.times, sample), sample, scene)
    except GaoptError:  # Too few groups or periods.
        return None
    ranked = scene.without_repeats.losses_alone
    kept = [column for column in ranked if column not in suspect.without][:MOST_COLUMNS]
    if not kept and suspect.groups is None:
        return None  # A table's only feature is meant to predict.
    kept = kept or [Column("", Kind.NUMBERS, np.zeros(len(scene.rows.data)))]
    looked_up = [replace(column, kind=Kind.SYMBOLS) for column in suspect.marks]
    doubted = (looked_up or list(suspect.without))[:MOST_COLUMNS]
    clusters = np.arange(len(scene.rows.data)) if suspect.groups is None else suspect.groups
    settings = Setting(kept + doubted, usual), Setting(kept, strict, backwards)
    return measure(scene.rows, *settings, clusters)


def _sample(suspect: Suspect, n_rows: int) -> Positions:
    """Rows to measure on. Groups stay whole, or their repeats would be lost."""
    rng, rows = np.random.default_rng(0), np.arange(n_rows)
    if suspect.times is not None:
        rows = rows[~np.isnan(suspect.times)]
    if suspect.groups is None:
        return np.sort(rng.permutation(rows)[:MOST_ROWS])
    n_groups = suspect.groups.max() + 1
    wanted = max(10 * FOLDS, n_groups * MOST_ROWS // n_rows)
    rows = rows[rng.permutation(n_groups)[suspect.groups] < wanted]
    return np.sort(rng.permutation(rows)[: 2 * MOST_ROWS])


def _group_folds(scene: Scene, groups: Positions, sample: Positions) -> list[Fold]:
    data = replace(scene.rows.data.take(sample), groups=groups[sample])
    return make_folds(data, FOLDS, QUANTILES if scene.rows.is_quantity else "stratified", seed=0)


def _time_folds(scene: Scene, times: Floats, sample: Positions) -> list[Fold]:
    """The last four of ten periods, which have nearly as many training rows as five folds do."""
    data = replace(scene.rows.data.take(sample), groups=None, order=times[sample])
    count = min(10, len(np.unique(times[sample]))) - 1
    return make_folds(data, max(1, count), TIME, seed=0)[-4:]


def _placed(folds: Sequence[Fold], sample: Positions, scene: Scene) -> list[Fold]:
    """A sample's folds in the whole table. Rows that were given apart keep their roles."""
    folds = [(sample[train], sample[test]) for train, test in folds]
    if scene.role is None:
        return folds
    ((training_file, own_file),) = scene.folds
    return [(np.intersect1d(a, training_file), np.intersect1d(b, own_file)) for a, b in folds]
