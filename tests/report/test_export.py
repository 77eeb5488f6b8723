import csv
import io

import pytest

from gaopt.report.export import file_suffixes, to_csv, to_latex, to_markdown
from gaopt.report.text import TextTable


def test_csv_disarms_formulas_and_keeps_our_numbers():
    table = TextTable(
        ("name", "=A1"),
        [("=1+1", "+1.50"), ("-1", "-0.25"), (' @a,"b"', "-0.2 to 0.1"), ("x", "-")],
    )
    assert list(csv.reader(io.StringIO(to_csv(table)))) == [
        ["name", "'=A1"],
        ["'=1+1", "+1.50"],
        ["'-1", "-0.25"],
        ['\' @a,"b"', "'-0.2 to 0.1"],
        ["x", "-"],
    ]


def test_markdown_keeps_cells_apart_and_free_of_markup():
    table = TextTable(("a|b", "n"), [("<i>&[x](y)_$\\", "1"), ("two\nlines", "2")])
    assert to_markdown(table).splitlines() == [
        r"| a\|b | n |",
        "| :-- | --: |",
        r"| &lt;i&gt;&amp;\[x\](y)\_\$\\ | 1 |",
        r"| two\\nlines | 2 |",
    ]


def test_latex_spells_out_its_special_characters():
    table = TextTable(("a_b", "%"), [(r"[red] \input{x} & $y$ --", "< 0.001")])
    assert to_latex(table).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\hline",
        r"a\_b & \% \\",
        r"\hline",
        r"{[}red{]} \textbackslash{}input\{x\} \& \$y\$ -{}- & \textless{} 0.001 \\",
        r"\hline",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize("names", [("a b", "a/b"), ("Set", "set"), ("é", "ü")])
def test_names_that_look_alike_on_disk_get_files_of_their_own(names):
    first, second = file_suffixes(names).values()
    assert first.lower() != second.lower() and "/" not in first + second
