import json
from pathlib import Path

import numpy as np
import pytest

from gaopt import GeneticSearchCV
from gaopt.search.racing import is_hopeless
from tests.tables import as_dataset, symbolic_rows, write_rows

LEADER = (0.80, 0.84, 0.76, 0.82, 0.78)


def test_only_a_clear_or_a_steady_gap_is_hopeless():
    def hopeless(*gaps):
        return is_hopeless(np.array(LEADER[: len(gaps)])[:, None] - np.array(gaps), LEADER)

    assert hopeless([0.1]) and not hopeless([0.03])
    assert not hopeless([0.1, 0.0])  # Its second variant keeps it in the race.
    assert hopeless([0.01], [0.011], [0.009]) and not hopeless([0.03], [-0.01], [0.01])
    assert not hopeless([0.0], [0.0], [0.0])


@pytest.mark.parametrize(
    "command", ["evolve", "baseline --method forward", "baseline --method random"]
)
def test_a_race_drops_fits_keeps_the_winner_and_resumes(gaopt, command):
    write_rows(Path("rows.txt"), symbolic_rows(400, seed=0))
    line = f"{command} --data rows.txt --budget 150 --json"
    full, raced = gaopt(line).json, gaopt(f"{line} --race --jobs 2 --out run").json
    assert raced["dropped_fits"] > 30 and raced["search_score"] == full["search_score"]
    lines = Path("run/journal.jsonl").read_text().splitlines(keepends=True)
    fits = [record["fit"] for record in map(json.loads, lines) if "fit" in record]
    assert all(("score" in fit) == (len(fit["fold_scores"]) == 10) for fit in fits)
    Path("run/journal.jsonl").write_text("".join(lines[:45]))
    resumed = gaopt(f"{line} --race --jobs 1 --out run").json
    assert resumed | {"seconds": 0} == raced | {"seconds": 0}


def test_a_dropped_candidate_has_no_mean_score():
    data = as_dataset(symbolic_rows(400, seed=0))
    search = GeneticSearchCV("tree", budget=20, race=True, random_state=0).fit(data.X, data.y)
    dropped = search.cv_results_["dropped"]
    assert dropped.any() and (np.isnan(search.cv_results_["mean_test_score"]) == dropped).all()
