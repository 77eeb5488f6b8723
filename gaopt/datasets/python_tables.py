"""The tables in what a Python caller passed."""

from dataclasses import replace

from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets

from gaopt.datasets.bundled import bundled_files, load_dataset
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.python_checks import as_quantities, check_classes
from gaopt.datasets.python_rows import as_dataset
from gaopt.errors import GaoptError
from gaopt.options import as_list


def adopt_tables(
    given: object, y: object, groups: ArrayLike | None, has_classes: bool
) -> list[Dataset]:
    if y is not None:
        table = as_dataset(given, y, groups)
        if has_classes:
            check_classes(table.y)
            check_classification_targets(table.y)
        return [table if has_classes else _with_quantities(table)]
    sets = [] if hasattr(given, "shape") else as_list(given)
    if not sets or not all(isinstance(one, str | Dataset) for one in sets):
        raise GaoptError(
            "Pass a bundled set's name, or a table together with its labels y, or a file or a "
            "data frame, whose columns target= and groups= then name."
        )
    if groups is not None:
        raise GaoptError("groups goes with a table and its labels y. A Dataset has its own groups.")
    for one in sets:
        if isinstance(one, Dataset) and has_classes:
            check_classes(one.y)
        elif isinstance(one, str) and not has_classes:
            bundled_files(one, "regress")  # It refuses a set that is for another task.
    tables = [load_dataset(one) if isinstance(one, str) else one for one in sets]
    return tables if has_classes else [_with_quantities(table) for table in tables]


def _with_quantities(table: Dataset) -> Dataset:
    test, dev = (part and _with_quantities(part) for part in (table.test, table.dev))
    return replace(table, y=as_quantities(table.y), test=test, dev=dev)
