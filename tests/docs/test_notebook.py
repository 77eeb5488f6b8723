import os

import nbformat
from nbclient import NotebookClient

from gaopt.report.notebook import facts_html
from tests.paths import ROOT


def test_the_example_shows_progress_summaries_and_plots(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "first-steps" / "example.ipynb", as_version=4)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(tmp_path)}
    NotebookClient(notebook).execute(cwd=tmp_path, env=environment)
    _, search, fitness, _, run, residuals = (c.outputs for c in notebook.cells if "outputs" in c)
    progress, summary = (output["data"]["text/html"] for output in search)
    assert "fits 60" in progress and "optimistic" in summary and "n_neighbors=" in summary
    assert "unseen rows" in run[-1]["data"]["text/html"]
    assert all("image/png" in only["data"] for (only,) in (fitness, residuals))
    assert (tmp_path / "neighbours" / "report.html").exists()


def test_a_users_names_stay_text():
    assert "<b>" not in facts_html({"<b>": "<b>"})
