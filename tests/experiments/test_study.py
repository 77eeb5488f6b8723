import csv
import re

from click.testing import CliRunner

from experiments.results import RESULTS
from experiments.study.__main__ import CSV_FILES, main


def test_the_quick_study_fills_every_table_of_its_page(gaopt, tmp_path):
    done = CliRunner().invoke(main, ["--quick", "--jobs", "1", "--work", str(tmp_path)])
    assert done.exit_code == 0, done.exception
    tables = re.findall(
        r"<!-- [a-z12-]+ -->\n(\|.*?)<!-- end", (tmp_path / "study.md").read_text(), re.S
    )
    assert len(tables) == 6 and all(table in done.output for table in tables)
    assert (tmp_path / "figures" / "learning-curve.png").exists()
    for name, _ in CSV_FILES.values():
        quick, published = (
            list(csv.reader((folder / name).read_text("utf-8").splitlines()))
            for folder in (tmp_path, RESULTS)
        )
        assert quick[0] == published[0]
        assert len(quick) > 1 and {len(row) for row in quick + published} == {len(quick[0])}
