"""A training set whose features stay a sparse matrix."""

from dataclasses import asdict

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.checks import class_warnings
from gaopt.datasets.formats.columns import read_labels
from gaopt.datasets.formats.detection import plain_name
from gaopt.datasets.formats.grid import Grid
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.formats.options import COLUMN_OPTIONS, ReadingOptions
from gaopt.errors import GaoptError


def sparse_dataset(grid: Grid, choices: ReadingOptions) -> Dataset:
    table, width = grid.table, grid.table.matrix.shape[1]
    for name in (*COLUMN_OPTIONS, "header", "decimal"):
        given = getattr(choices, name)
        if given is not None and given is not False and name != "numeric":
            raise GaoptError(f"{table.path} is read as a sparse matrix, which takes no --{name}.")
    labels = read_labels(grid, 0)
    if len(set(labels)) < 2:
        raise GaoptError(f"{table.path} has only one class. Two are needed.")
    table.warnings.extend(class_warnings(grid, labels.tolist(), 0))
    first = 0 if table.format == "libsvm0" else 1
    names = tuple(f"f{number}" for number in range(first, first + width))
    layout = Layout(width + 1, width, named=False, format=table.format, width=width)
    return Dataset(table.matrix, labels, names, plain_name(table.path).stem, layout=asdict(layout))
