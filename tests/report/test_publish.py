"""The files that the commands leave in a folder."""

import base64
import csv
import re
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import matplotlib

from gaopt import load_run
from tests.tables import symbolic_rows, write_rows

SMALL = "--folds 2 --jobs 1 --budget 8"
NAMES = ["<script>a</script>", r"$\nope{x}$", "[red]b", "=1+1", "_c&d|e", "100%\\"]
CLASSES = {"X": "=2+2", "Y": "<b>&|_%", "Z": "$y$[red]\\"}


def page_text(folder):
    body = Path(folder, "report.html").read_text("utf-8").partition("<body>")[2]
    return unescape(re.sub("<[^>]*>", "", body))


def csv_rows(path):
    return list(csv.reader(Path(path).read_text("utf-8").splitlines()))


def svg_texts(path):
    return {element.text for element in ElementTree.parse(path).findall(".//{*}text")}


def test_users_names_stay_text_everywhere(gaopt, reports):
    rows = [[*row[:-1], CLASSES[row[-1]]] for row in symbolic_rows(120, seed=0)]
    data = write_rows(Path("<i>$x^$&[red].csv"), [[*NAMES, "class"], *rows], ",")
    with matplotlib.rc_context({"svg.fonttype": "none"}):  # Shows the text as it was typeset.
        done = gaopt(f"evolve {SMALL} --learner ripper --out run --data", data)
        gaopt("plot run --kind features --out run/figures")
    assert done.code == 0, done.err
    result, html = load_run("run").result, Path("run/report.html").read_text("utf-8")
    assert NAMES[0] in result["feature_names"]
    for name in result["feature_names"]:
        assert name in done.out and name in page_text("run")
    for text in (data.stem, *CLASSES.values(), *result["rules"]):
        assert text in page_text("run")
    assert not re.search("<(script|b|i|link)[ >]|https?:", html)
    drawn = {text.strip() for text in svg_texts("run/figures/features.svg")}
    assert {f"{name} ({number})" for number, name in enumerate(NAMES, 1)} <= drawn
    assert NAMES[0] in svg_texts("run/figures/importance.svg")
    assert f"{data.stem}: ripper, ga" in svg_texts("run/fitness.svg")
    assert set(csv_rows("run/tables/confusion.csv")[0][1:]) == {"'=2+2", "<b>&|_%", "$y$[red]\\"}
    assert r"| &lt;b&gt;&amp;\|\_% |" in Path("run/tables/classes.md").read_text()
    assert r"\$y\${[}red{]}\textbackslash{} &" in Path("run/tables/classes.tex").read_text()


def test_a_runs_page_opens_with_its_scores_and_holds_its_figures(gaopt, table, reports):
    result = gaopt(f"evolve --data rows.txt {SMALL} --out run --json").json
    Path("run/report.html").unlink()
    assert gaopt("report run").out.strip() == str(Path("run/report.html"))
    verdict = page_text("run").partition("The chosen model\n")[0]
    for name in ("test", "default", "majority", "search"):
        assert f"{100 * result[f'{name}_score']:.2f}%" in verdict
    assert "optimistic" in verdict
    images = re.findall('base64,([^"]*)', Path("run/report.html").read_text("utf-8"))
    files = ("fitness", "figures/importance", "figures/effects", "figures/parameters")
    assert list(map(base64.b64decode, images)) == [Path(f"run/{f}.svg").read_bytes() for f in files]


def test_runs_without_test_rows_or_without_a_result_claim_no_test_score(gaopt, table, reports):
    gaopt(f"baseline --method default --data rows.txt {SMALL} --holdout 0 --out run")
    assert "No rows were held out" in page_text("run")
    Path("run/result.json").unlink()
    assert gaopt("report run").code == 0 and "has not finished" in page_text("run")
    journal = Path("run/journal.jsonl")
    journal.write_text(journal.read_text().splitlines(keepends=True)[0])
    assert gaopt("report run").refused("usable fit", "resume")


def test_several_runs_are_overlaid_where_out_says(gaopt, table):
    for method in ("default", "majority"):
        gaopt(f"baseline --method {method} --data rows.txt {SMALL} --out {method}")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert gaopt("plot default majority --out pictures/both.svg").code == 0
    assert {"default", "majority"} <= svg_texts("pictures/both.svg")
    assert Path("majority/fitness.png").read_bytes().startswith(b"\x89PNG")


def test_a_comparison_gets_every_figure_and_table(gaopt, table, reports):
    methods = "--methods default,grid,ga --learner timbl,ripper --outer-folds 2"
    result = gaopt(f"compare --data rows.txt {SMALL} {methods} --out both --json").json
    text = page_text("both")
    assert text.index(result["verdict"][0]) < text.index("95% interval") < text.index("Figures")
    each = {f"{k}-{name}" for k in ("fits", "seconds", "parameters") for name in result["learners"]}
    drawn = {path.stem for path in Path("both/figures").glob("*.png")}
    assert drawn == {"scores", "features", "spread", *each}
    scores = [100 * result["methods"][f"{name}/ga"]["test_score"] for name in ("timbl", "ripper")]
    gap = abs(scores[0] - scores[1])
    assert ["ga", *(f"{x:.2f}" for x in (*scores, gap))] in csv_rows("both/tables/diagnosis.csv")
    searches = [s for s in result["datasets"]["rows"]["searches"] if s["system"] == "ripper/ga"]
    shares = load_run("both").plot("features").images[0].get_array()[:, 1]
    assert shares.tolist() == [50 * sum(n in s["features"] for s in searches) for n in range(1, 7)]

    Path("both/result.json").unlink()
    assert load_run("both").plot().get_yticklabels()[0].get_text() == "ripper: default"


def test_each_data_set_of_a_comparison_has_its_own_files(gaopt, table, reports):
    write_rows(Path("more.txt"), symbolic_rows(60, seed=1))
    data = "--data rows.txt --data more.txt --outer-folds 2"
    result = gaopt(f"compare {data} {SMALL} --methods majority --out sets --json").json
    for suffix, section in {"": result, "-more": result["datasets"]["more"]}.items():
        score = section["methods"]["majority"]["test_score"]
        assert csv_rows(f"sets/tables/methods{suffix}.csv")[1][2] == f"{100 * score:.2f}"
        assert Path(f"sets/figures/scores{suffix}.svg").exists()
