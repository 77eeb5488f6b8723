from pathlib import Path

import pytest

CONFIG = """
data = "../rows.txt"
learner = "tree"
folds = 3
budget = 6
mutation_rate = 0.3

[set]
criterion = "entropy"

[space]
max_depth = [1, "None"]
splitter = ["best", "random"]
ccp_alpha = { type = "log-real", low = 0.001, high = 0.01, when = { splitter = "random" } }
"""


def test_a_config_sets_options_and_space_and_a_run_folder_repeats_itself(gaopt, table):
    Path("setup").mkdir()
    Path("setup/tree.toml").write_text(CONFIG)
    first = gaopt("evolve --config setup/tree.toml --budget 9 --jobs 1 --out a --json").json
    assert (first["fits"], first["folds"], first["params"]["criterion"]) == (9, 3, "entropy")
    assert first["params"]["max_depth"] in (1, None) and first["failed_fits"] == 0
    again = gaopt("evolve --config a/config.toml --jobs 1 --out b --json").json
    assert (again["params"], again["history"]) == (first["params"], first["history"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("populaton = 3", ["populaton", "Did you mean 'population'"]),
        ("folds = 2.5", ["folds", "2.5"]),
        ("split = 'odd'", ["split", "odd"]),
        ("folds = ", ["not valid TOML", "line 1"]),
        ("version = 99", ["version", "Upgrade"]),
        ("space = 3", ["space", "table"]),
        ("[space]\nk = []", ["space.k"]),
        ("[space]\nk = { type = 'integer', low = 1 }", ["space.k", "high"]),
        ("[space]\nk = { type = 'whole', low = 1, high = 3 }", ["space.k", "'whole'"]),
        ("[space]\nneighbours = [1, 2]", ["neighbours"]),
    ],
)
def test_mistakes_are_reported_by_key(gaopt, table, text, words):
    Path("bad.toml").write_text(text + "\n")
    done = gaopt("evolve --data rows.txt --config bad.toml")
    assert done.refused(*words), done.err
