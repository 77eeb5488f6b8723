from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from gaopt import GeneticSearchCV, load_run
from gaopt.datasets.dataset import Dataset
from gaopt.search.methods import METHODS
from gaopt.search.options import Limits
from gaopt.space.candidate import Candidate
from gaopt.studies.options import RunOptions
from gaopt.studies.searcher import Searcher
from gaopt.tasks.catalog import LEARNERS
from gaopt.tasks.table.options import GENE_SETS
from gaopt.tasks.table.pipelines.sampling import Sample
from tests.tables import as_dataset, symbolic_rows


def mixed_data(rows=160):
    rng = np.random.default_rng(0)
    X = np.empty((rows, 4), dtype=object)
    X[:, 0], X[:, 1] = rng.normal(size=rows), rng.normal(size=rows)
    X[:, 2], X[:, 3] = rng.zipf(1.4, rows).astype(str), rng.choice(list("abcdefghijkl"), rows)
    signal = X[:, 0] + (X[:, 3] < "g") + rng.normal(size=rows)
    return Dataset(X, np.array(list("XYZ"), object)[np.digitize(signal, [0.6, 1.6])], tuple("abcd"))


DATA = mixed_data()
EVERYTHING = [kind for kind in GENE_SETS if kind != "bagging"]


def behaviour(searcher, candidate):
    model = searcher.task.train(candidate, DATA.take(np.arange(120)))
    answer = getattr(model, "predict_proba", None) or model.decision_function
    return answer(DATA.X[120:]).round(9).tobytes()


@pytest.mark.parametrize(
    ("learner", "genes"),
    [
        *((name, ()) for name in LEARNERS if name != "ridge"),
        ("timbl", GENE_SETS),
        ("knn", ["feature-weights"]),
    ],
)
def test_each_gene_has_an_effect_on_the_model(learner, genes):
    few = {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 5}, "timbl": {"k": 3}}
    coarse = {"bins[1]": 2, "bins[2]": 2}  # A tree cannot descend through raw numbers.
    searcher = Searcher(DATA, RunOptions(learner=learner, genes=genes))
    space = searcher.task.space()
    for name, gene in space.genes.items():
        context = space.start | few.get(learner, {}) | {p: v[0] for p, v in gene.when.items()}
        context |= {"max_leaf_nodes": {"min_samples_leaf": 5}, "tribl_depth": coarse}.get(name, {})
        some = (*gene.grid()[:2], gene.grid()[-1])
        models = (Candidate((0, 1, 2, 3), context | {name: value}) for value in some)
        assert len(gene.grid()) == 1 or len({behaviour(searcher, model) for model in models}) > 1, (
            name
        )


@pytest.mark.parametrize(
    ("learner", "genes"),
    [
        ("timbl", EVERYTHING),
        ("ripper", ["representation", "sampling"]),
        ("timbl,ripper,knn", GENE_SETS),
    ],
)
def test_the_pipeline_genes_score_the_same_on_the_fast_path_and_the_plain_one(learner, genes):
    searcher = Searcher(DATA, RunOptions(learner=learner, genes=genes, folds=2))
    for fit in searcher.search(METHODS["random"], Limits(budget=10)).fits:
        plain = cross_val_score(
            searcher.task.decoder.build(fit.candidate), DATA.X, DATA.y, cv=searcher.task.folds
        )
        assert fit.fold_scores == pytest.approx(plain), fit


def test_sampling_caps_large_classes_and_keeps_small_ones():
    y = np.array(["big"] * 100 + ["mid"] * 20 + ["one"])
    counts = np.unique(y[Sample(0.5, 0.4, seed=0).rows(y)], return_counts=True)[1]
    assert counts.tolist() == [20, 10, 1]


def test_forced_linked_and_capped_features():
    data = as_dataset(symbolic_rows(60, seed=0))
    search = GeneticSearchCV("timbl", {}, force=[5], link=[[0, 2]], max_features=3, cv=2)
    tried = [set(features) for features in search.fit(data.X, data.y).cv_results_["features"]]
    assert len(tried) == 8  # Feature 5 with: nothing, the pair, or one or two of the other three.
    assert all(5 in each and (0 in each) == (2 in each) and len(each) <= 3 for each in tried)


def test_the_learner_as_a_gene_carries_only_its_own_parameters(gaopt, table):
    line = "evolve --data rows.txt --learner tree,timbl --genes sampling --budget 12 --folds 2"
    result = gaopt(f"{line} --jobs 1 --out run --json").json
    assert len(gaopt("predict run rows.txt").out.split()) == 120
    assert {name.split(".")[0] for name in result["params"] if "." in name} == {
        result["params"]["learner"]
    }
    assert all(
        f'"learner":"{name}"' in Path("run/journal.jsonl").read_text() for name in ("tree", "timbl")
    )


def test_any_point_of_the_pareto_front_serves_as_the_model(gaopt, table):
    result = gaopt("evolve --data rows.txt --pareto --generations 4 --out run --json").json
    front = result["front"]
    assert [point["features"] for point in front[:2]] in ([[1], [1, 2]], [[2], [1, 2]])
    assert [point["search_score"] for point in front] == sorted({p["search_score"] for p in front})
    assert gaopt("predict run rows.txt --point 1").out != gaopt("predict run rows.txt").out
    assert load_run("run", point=1).model[-1].n_features_in_ == 1
    assert gaopt("predict run rows.txt --point 9").refused("no point 9")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--genes weights", "kind of genes 'weights'"),
        ("--learner tree --genes feature-metrics", "no effect on tree"),
        ("--force 1,2 --max-features 1", "need 2"),
        ("--set metric[9]=mvdm", "numbered 1 to 6"),
        ("--set bins[1]=4", "numeric features"),
    ],
)
def test_an_impossible_space_is_refused(gaopt, table, options, words):
    assert gaopt(f"evolve --data rows.txt {options}").refused(words)


def test_a_vote_is_the_majority_of_diverse_members_and_is_stored_whole(gaopt, table):
    result = gaopt("evolve --data rows.txt --budget 200 --folds 2 --vote 5 --out run --json").json
    committee, X = load_run("run").model, as_dataset(symbolic_rows(80, seed=1)).X
    chosen = [set(member[0].plan.table_columns()) for member in committee.estimators_]
    assert result["voters"] == len(chosen) >= 3 and result["timbl_options"] is None
    assert chosen[0] == {number - 1 for number in result["features"]}
    assert all(len(a ^ b) >= 3 for a, b in combinations(chosen, 2))
    ballots = np.transpose([member.predict(X) for member in committee.estimators_])
    counts = np.array([(row[:, None] == committee.classes_).sum(axis=0) for row in ballots])
    winners = np.searchsorted(committee.classes_, committee.predict(X))
    assert (counts[np.arange(80), winners] == counts.max(axis=1)).all()
    assert (committee.predict_proba(X).argmax(axis=1) == winners).all()
