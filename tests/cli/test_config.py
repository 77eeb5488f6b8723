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
        ("[space]\nk = [1, inf]", ["space: k", "infinity"]),
        ("[set]\nk = 2020-01-01", ["set: k", "date"]),
        ("link = [1, 2]", ["two features or more"]),
        ("data = ['rows.txt', 'rows.txt']", ["data", "takes one, not 2"]),
        ("[space]\nneighbours = [1, 2]", ["neighbours"]),
    ],
)
def test_mistakes_are_reported_by_key(gaopt, table, text, words):
    Path("bad.toml").write_text(text + "\n")
    done = gaopt("evolve --data rows.txt --config bad.toml")
    assert done.refused(*words), done.err


def test_the_command_line_overrules_an_option_that_excludes_its_own(gaopt, table):
    Path("c.toml").write_text("dataset = 'wsd-line'\nholdout = 0.5\nheader = true\nfolds = 2\n")
    line = "baseline --method default --config c.toml --data rows.txt --test rows.txt --no-header"
    result = gaopt(f"{line} --out a --json").json
    assert (result["dataset"], result["search_rows"], result["test_rows"]) == ("rows", 120, 120)
    again = gaopt("baseline --config a/config.toml --out a --json").json
    assert again["test_score"] == result["test_score"]


def test_lists_and_dotted_keys_mean_what_they_say(gaopt, table):
    Path("c.toml").write_text("seeds = [3]\nlink = [[1, 6], [2, 5]]\n[set]\ntimbl.k = 7\n")
    line = "compare --config c.toml --data rows.txt --methods random --budget 3 --folds 2"
    result = gaopt(f"{line} --outer-folds 2 --jobs 1 --json").json
    assert result["seeds"] == [3]
    for search in result["datasets"]["rows"]["searches"]:
        features = search["features"]
        assert search["params"]["k"] == 7
        assert (1 in features, 2 in features) == (6 in features, 5 in features)


@pytest.mark.parametrize("source", ["--data rows.txt", "--dataset wsd-line"])
def test_the_command_line_overrules_the_paths_of_a_config_that_was_moved(gaopt, table, source):
    Path("c.toml").write_text("data = 'gone.txt'\ntest = 'gone.test'\nfolds = 2\n")
    line = f"baseline --method default --config c.toml {source}"
    assert gaopt(f"{line} --holdout 0.3").code == 0
    assert gaopt(line).refused("--test", "gone.test", "does not exist")
