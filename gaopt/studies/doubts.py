"""Every doubt about a study's data and its splits, in words."""

from collections.abc import Iterable, Sequence

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.units import Data
from gaopt.studies.audit.audit import Doubts, audit_part, audit_split
from gaopt.studies.overlap import overlap_warnings
from gaopt.tasks.catalog import REGRESS
from gaopt.tasks.options import Setup


def split_warnings(
    data: Data, setup: Setup, test: Data | None = None, dev: Data | None = None, is_cut: bool = True
) -> list[str]:
    """`test` and `dev` were given apart from `data`, which itself `is_cut` into folds, or not."""
    kind, found, measured = setup.task_type, Doubts(), list[tuple[str, str]]()
    if isinstance(data, Dataset):  # Sentences repeat by nature, and have no columns to suspect.
        is_quantity, has_flags = setup.task == REGRESS.name, bool(data.layout)
        for role, part in ("test", test), ("dev", dev):
            if isinstance(part, Dataset):
                doubts = audit_part(data, part, role, is_quantity, has_flags)
                measured += [(role, topic) for topic in doubts if topic not in found]
                found = doubts | found
        if is_cut:
            split = kind.split_for(data, setup.split)
            found = audit_split(data, split, is_quantity, has_flags) | found
    overlaps = overlap_warnings(data, test, kind.unit, None if dev is test else dev, measured)
    return [*overlaps, *found.values(), *(kind.doubts(data) if kind.doubts else ())]


def reading_warnings(datasets: Sequence[Data]) -> list[str]:
    """What was said when their files were read."""
    return [warning for data in datasets for warning in data.warnings]


def unsaid(warnings: Iterable[str], said: Sequence[str], datasets: Sequence[Data]) -> list[str]:
    """Those of a result's warnings that came neither with the reading nor before the search."""
    known = {*said, *reading_warnings(datasets)}
    return [warning for warning in warnings if warning not in known]
