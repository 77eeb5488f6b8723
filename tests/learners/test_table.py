import numpy as np
import pandas as pd
import pytest

from learners.table import encode_table


def test_codes_decode_to_the_rows_and_labels():
    rows, labels = [["b", 2.5], ["a", 1], ["b", 1.0]], ["z", "y", "z"]
    table = encode_table(rows, labels)
    assert table.codes.tolist() == [[0, 1, 0], [0, 1, 1]]
    assert [column.values for column in table.columns] == [["b", "a"], [2.5, 1]]
    assert table.classes.tolist() == ["y", "z"]
    assert table.classes[table.labels].tolist() == labels


def test_all_kinds_of_missing_value_are_one_value():
    cells = [None, float("nan"), float("nan"), np.float32("nan"), pd.NA, "nan"]
    table = encode_table([[cell] for cell in cells], range(6))
    assert table.columns[0].values == [None, "nan"]


def test_text_is_read_as_a_number_as_timbl_reads_it():
    cells = ["3abc", "-.5e1", "?", "inf", "1e999"]
    column = encode_table([[cell] for cell in cells], range(5)).columns[0]
    np.testing.assert_array_equal(column.numbers, [3, -5, np.nan, np.nan, np.nan])
    assert column.is_symbol.all()


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [([["a"], ["a", "b"]], [0, 1], "equal length"), ([["a"], ["b"]], [0], "each of the 2 rows")],
)
def test_wrong_shapes_are_refused(X, y, message):
    with pytest.raises(ValueError, match=message):
        encode_table(X, y)
