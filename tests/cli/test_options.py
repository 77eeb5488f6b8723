import pytest

from gaopt.cli import gaopt as program
from tests.tables import symbolic_rows, write_rows

SMALL = "--data rows.txt --folds 2 --jobs 1"


def test_every_option_says_what_it_is_for():
    for command in program.commands.values():
        for option in command.params:
            if option.param_type_name == "option":
                assert option.help and not option.help.startswith("["), option.opts


@pytest.mark.parametrize("group", ["", "datasets", "datasets build"])
def test_no_command_has_its_summary_cut_short(gaopt, group):
    commands = gaopt(f"{group} --help").out.split("Commands:")[1]
    assert "..." not in commands


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--time inf", "finite"),
        ("--fit-timeout 1e30", "fit_timeout"),
        ("--learner logistic --set C=1e999", "infinity"),
        ("--search params --max-features 2", "keeps every feature"),
        ("--search features --genes sampling", "no further genes"),
        ("--link 1 --link 2", "two features or more"),
        ("--set pool[1]=-2", "pool[1] must be"),
        ("--learner knn --set weight[1]=-1", "weight[1] must be"),
    ],
)
def test_options_that_cannot_take_effect_are_refused(gaopt, table, options, words):
    assert gaopt(f"evolve {SMALL} --budget 1 {options}").refused(words)


def test_evaluate_says_that_a_test_file_leaves_nothing_for_folds_to_do(gaopt, table):
    line = "evaluate --data rows.txt --test rows.txt"
    assert "--folds has no effect" in gaopt(line, "--folds", "loo").err
    assert "no effect" not in gaopt(line).err


def test_evaluate_repeats_a_winner_whose_learner_was_a_gene(gaopt, table):
    shared = f"{SMALL} --learner majority,tree --json"
    won = gaopt(f"evolve {shared} --search params --budget 12 --holdout 0").json
    assert won["params"]["learner"] == "tree"
    settings = [f"--set={name}={value}" for name, value in won["params"].items()]
    again = gaopt(f"evaluate {shared} --features", ",".join(map(str, won["features"])), *settings)
    assert again.json["score"] == won["search_score"]


def test_a_score_that_a_test_only_class_defeats_is_refused_before_the_search(
    gaopt, table, tmp_path
):
    write_rows(tmp_path / "test.txt", [*symbolic_rows(20, seed=1), [*"aaaaaa", "new"]])
    line = f"evolve {SMALL} --test test.txt --budget 1 --out run --scoring"
    assert gaopt(line, "roc_auc_ovr").refused("The class 'new' is not among both")
    assert gaopt(line, "f1:new").refused("only test rows")
    assert not (tmp_path / "run").exists()
    assert gaopt(line, "neg_log_loss").code == 0
