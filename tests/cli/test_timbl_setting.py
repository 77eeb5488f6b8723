"""`--timbl` means what the same options mean to `timbl`."""

import subprocess
from pathlib import Path
from random import Random

import pytest

import gaopt as api
from tests.oracle import HAS_TIMBL, run_timbl
from tests.tables import write_rows
from tests.tasks.table.test_timbl_options import ROWS

needs_timbl = pytest.mark.skipif(not HAS_TIMBL, reason="needs timbl")
QUICK = "--data train --folds 2 --jobs 1"


@pytest.fixture(autouse=True)
def _files(gaopt):
    write_rows(Path("train"), ROWS[:120])
    write_rows(Path("test"), ROWS[120:])


def random_options(seed):
    """The third of five features holds numbers. timbl's inverse-linear voting has a defect."""
    pick = Random(seed).choice
    algorithm = pick(["", "", "-a 0", "-aIB1", "-a1", "-a IGTREE", "-a 2 -q1", "-a tribl2", "-a4"])
    exceptions = pick(["", ":N3", ":I2,4-5:N3", ":I1", ":i3"])
    parts = [algorithm, pick(["", "-w 0", "-w1", "-w ig", "-wx2", "-w SV", "-w 2", "-w3", "-w4"])]
    if algorithm in ("-a1", "-a IGTREE"):
        return " ".join([*parts, f"-mO{exceptions}"])
    return " ".join(
        [
            *parts,
            pick(["", f"-m{pick('OMJS')}{exceptions}", "-m M:O1:J2", "-mN:O1,2:M4-5"]),
            pick(["", "-k3", "-k 5", "-k 2"]),
            pick(["", "-d Z", "-dID", "-d ED:1", "-dED2", "-d ED:0.5:2"]),
            pick(["", "-L 14", "+x", "-x", "-B 3"]),
        ]
    )


@needs_timbl
@pytest.mark.parametrize("seed", range(40))
def test_the_predictions_are_those_of_timbl(gaopt, seed):
    options = random_options(seed)
    done = gaopt("evaluate --data train --test test --predictions ours --timbl", options)
    assert done.code == 0, done.err
    assert Path("ours").read_text().split() == run_timbl(ROWS[:120], ROWS[120:], options)


@pytest.mark.parametrize(
    ("separator", "target", "reading", "genes"),
    [
        (" ", 5, "", "algorithm,feature-metrics"),
        ("\t", 0, "--target 1 --ignore 3", "feature-metrics"),
    ],
)
def test_a_runs_options_go_back_in(gaopt, separator, target, reading, genes):
    write_rows(Path("train"), [[*r[:target], r[-1], *r[target:-1]] for r in ROWS], separator)
    search = f"evolve {QUICK} {reading} --budget 8 --holdout 0 --set voting=exponential_decay"
    first = gaopt(f"{search} --genes {genes} --out first --json").json
    again = f"evaluate {QUICK} {reading} --out again --json --timbl"
    assert gaopt(again, first["timbl_options"]).json["score"] == first["search_score"]
    assert api.load_run("again").result["timbl_options"] == first["timbl_options"]
    assert gaopt("predict again train --proba").out == gaopt("predict first train --proba").out


def test_a_search_keeps_to_the_setting_and_its_config_repeats_it(gaopt):
    result = gaopt(f"evolve {QUICK} --budget 12 --out run --json --timbl", "-mM:I2,4 -k3").json
    assert not {"f2", "f4"} & {*result["feature_names"]}
    assert (result["params"]["metric"], result["params"]["k"]) == ("mvdm", 3)
    again = gaopt("evolve --config run/config.toml --jobs 1 --out again --json").json
    quick = {"folds": 2, "jobs": 1, "budget": 12, "report": False}
    python = api.evolve("train", timbl="-mM:I2,4 -k3", out="python", **quick).result
    assert result["search_score"] == again["search_score"] == python["search_score"]


def test_a_comparison_keeps_to_it_too(gaopt):
    line = f"compare {QUICK} --methods majority,default --test test --json --timbl"
    (compared,) = gaopt(line, "-mM:I1 -k5").json["datasets"].values()
    alone = gaopt("evaluate --data train --test test --json --timbl", "-mM:I1 -k5").json
    assert compared["methods"]["default"]["test_score"] == alone["score"]


@needs_timbl
@pytest.mark.parametrize("weighting", ["gr", "x2"])
def test_the_feature_weights_are_those_of_timbl(gaopt, weighting):
    assert gaopt(f"evaluate {QUICK} --out run --timbl", f"-mO:N3:I1 -w {weighting}").code == 0
    command = "timbl -f train -t test -mO:N3 -W w"
    subprocess.run(command.split(), capture_output=True, check=True)
    table = Path("w").read_text().split(f"# {weighting}\n")[1].splitlines()[2:6]
    theirs = {f"f{number}": float(weight) for number, weight in map(str.split, table)}
    assert api.load_run("run").result["feature_weights"] == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("command", "options", "words"),
    [
        ("evaluate --set k=5", "-k3", "settles k"),
        ("evaluate --set metric[1]=mvdm", "-mO", "settles metric[1]"),
        ("evolve --genes feature-metrics", "-mM", "settles metric[1]"),
        ("evaluate --features 1,2", "-mO:I3", "--features"),
        ("evolve --force 3", "-mO:I3", "'f3', which is forced"),
        ("evaluate --learner tree", "-k3", "not for tree"),
        ("compare --learner timbl,ripper", "-k3", "not for ripper"),
        ("evaluate --ignore 2", "-mO:M2", "left out"),
        ("evaluate --text 2", "-mM", "free text in 'f2'"),
        ("evaluate", "-a 3", "-a must be"),
        ("evaluate", "-a 2", "-q"),
        ("evaluate", "-a1 -k3", "IGTree"),
        ("evaluate", "-mO:DC1", "'DC'"),
        ("evaluate", "-mO:I6", "from 1 to 5"),
        ("evaluate", "-mO:I1-5", "every feature"),
        ("evaluate", "-mO:I1:M1", "two metrics"),
        ("evaluate", "-d ED:.5", "like 0.5"),
        ("evaluate", "-k", "needs a value"),
        ("evaluate", "-k1 -k3", "twice"),
        ("evaluate", "-k0", "at least 1"),
        ("evaluate", "+vdb", "'+vdb'"),
        ("evaluate", "-T 1", "--target"),
        ("evaluate", "-F Sparse", "--format"),
    ],
)
def test_what_cannot_take_effect_is_refused(gaopt, command, options, words):
    assert gaopt(f"{command} {QUICK} --timbl", options).refused(words)


def test_words_that_are_marked_numeric_get_the_global_metric(gaopt):
    line = f"evaluate {QUICK} --json --timbl"
    with pytest.warns(UserWarning, match="'f1' is not all numbers"):
        assert gaopt(line, "-mM:N1").json["score"] == gaopt(line, "-mM").json["score"]


@needs_timbl
@pytest.mark.parametrize(("reading", "options"), [("", "-mM -k3"), ("--text 2", "-mM:I2:O4 -k3")])
def test_a_date_is_a_symbol_as_in_timbl(gaopt, reading, options):
    rows = [[f"2024-0{int(row[0][1]) + 1}-15", *row[1:]] for row in ROWS]
    write_rows(Path("train"), rows[:120])
    write_rows(Path("test"), rows[120:])
    assert "dates: f1" in gaopt(f"evaluate {QUICK} {reading} --out run --timbl", options).err
    ours = gaopt("predict run test").out.split()
    for spelled in (options, api.load_run("run").result["timbl_options"]):
        assert ours == run_timbl(rows[:120], rows[120:], spelled)
