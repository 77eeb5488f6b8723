"""A training set whose features stay a sparse matrix."""

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.checks import check_target
from gaopt.datasets.formats.columns import read_labels
from gaopt.datasets.formats.detection import plain_name
from gaopt.datasets.formats.grid import Grid
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.formats.options import COLUMN_OPTIONS, ReadingOptions
from gaopt.datasets.formats.row_values import read_with_numbers
from gaopt.errors import GaoptError


def sparse_dataset(grid: Grid, choices: ReadingOptions, is_quantity: bool) -> Dataset:
    table, width = grid.table, grid.table.matrix.shape[1]
    for name in (*COLUMN_OPTIONS, "header", "decimal", "date_format"):
        given = getattr(choices, name)
        if given is not None and given is not False and name != "numeric":
            raise GaoptError(f"{table.path} is read as a sparse matrix, which takes no --{name}.")
    grid.drop_unlabelled(0, choices.skip_unlabelled, is_quantity)
    if is_quantity:
        y = read_with_numbers(grid, {"y": 0}, {}, {}, "point", None)[0]["y"]
    else:
        y = read_labels(grid, 0)
    check_target(grid, y, 0)
    first = 0 if table.format == "libsvm0" else 1
    names = tuple(f"f{number}" for number in range(first, first + width))
    layout = Layout(width + 1, width, named=False, format=table.format, width=width)
    return Dataset(table.matrix, y, names, plain_name(table.path).stem, layout=layout.to_json())
