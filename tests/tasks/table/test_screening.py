from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from gaopt import Dataset, GeneticSearchCV, load_run
from gaopt.columns.table import Table
from gaopt.extend import make_task
from gaopt.tasks.table.space import rankings
from gaopt.tasks.table.space.rankings import RANKINGS, Signals
from tests.tables import write_rows


def signals_of(X, y):
    return Signals(Table(table_of(X, y).schema, X), range(X.shape[1]), np.arange(len(y)), y)


def table_of(X, y):
    return Dataset(X, y, tuple(f"x{column}" for column in range(X.shape[1])))


def shifted(rows=90, columns=150):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(rows, columns)), np.arange(rows) % 2
    X[:, [7, 70]] += 2.5 * y[:, np.newaxis]
    return X.round(3), y


def first(ranking, X, y, count):
    merit = RANKINGS[ranking](signals_of(X, y), y)
    return sorted(np.argsort(-merit)[:count].tolist())


def test_the_univariate_order_is_that_of_anova_and_of_chi_squared():
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(80, 30)), rng.integers(0, 3, 80)
    codes = rng.integers(0, 4, (80, 30))
    chi2 = [stats.chi2_contingency(stats.contingency.crosstab(c, y).count)[0] for c in codes.T]
    for cells, wanted in (X, f_classif(X, y)[0]), (codes.astype(str).astype(object), chi2):
        merit = rankings.univariate(signals_of(cells, y), y)
        assert np.argsort(merit).tolist() == np.argsort(wanted).tolist()


@pytest.mark.parametrize("ranking", RANKINGS)
@pytest.mark.parametrize("form", ["numbers", "holes", "sparse", "symbols"])
def test_every_ranking_takes_every_kind_of_column(ranking, form):
    X, y = shifted()
    X[:, 3] = 1
    if form == "holes":
        X[::9, 5:9], X[:, 4] = np.nan, np.nan
    elif form == "sparse":
        X = sparse.csr_matrix(np.where(X > 1.2, X, 0))
    elif form == "symbols":
        X = X.astype(object)
        X[:, :50] = np.where(X[:, :50] > 1.2, "high", "low")
        X[:, 0] = [f"id{row}" for row in range(len(y))]
    assert first(ranking, X, y, 2) == [7, 70]


def test_only_relief_sees_columns_that_act_only_together():
    X = np.random.default_rng(0).integers(0, 2, (500, 120))
    y, X = X[:, 11] ^ X[:, 99], X.astype(str).astype(object)
    assert [name for name in RANKINGS if first(name, X, y, 2) == [11, 99]] == ["relief"]


def test_the_linear_ranking_sees_a_column_that_only_corrects_another():
    X = np.random.default_rng(0).normal(size=(600, 120))
    y = (X[:, 0] > 0).astype(int)
    X[:, 0] += X[:, 1]
    assert first("linear", X, y, 2) == [0, 1] != first("univariate", X, y, 2)


def test_a_fold_ranks_on_its_own_training_rows_as_a_pipeline_would():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 400)), np.arange(60) % 2
    task = make_task(table_of(X, y), learner=GaussianNB(), folds=3)
    candidate = task.space().decode([], {"ranking": "univariate", "keep": 9})
    honest = make_pipeline(SelectKBest(k=9), GaussianNB())
    wanted = cross_val_score(honest, X, y, cv=task.folds)
    assert task.cross_validate(candidate).fold_scores == pytest.approx(wanted)
    assert wanted.mean() < 0.65 < cross_val_score(GaussianNB(), X[:, candidate.features], y).mean()
    assert list(candidate.features) == honest.fit(X, y)[0].get_support(indices=True).tolist()


def test_the_fast_path_screens_as_the_plain_one():
    data, values = table_of(*shifted()), {"ranking": "relief", "keep": 6}
    fast = make_task(data, folds=3)
    plain = make_task(data, folds=3, scoring=lambda model, X, y: model.score(X, y))
    candidate = fast.space().decode([], fast.space().start | values)
    assert fast.cross_validate(candidate).fold_scores == pytest.approx(
        plain.cross_validate(candidate).fold_scores
    )


def test_a_table_with_far_more_columns_than_rows_ranks_each_column_alone():
    space = make_task(table_of(*shifted(rows=20, columns=201))).space()
    assert space.genes["ranking"].grid() == ("univariate",)


def test_a_column_that_the_pipeline_drops_does_not_sway_the_ranking():
    X, y = shifted()
    keeper = make_column_transformer(("passthrough", list(range(1, 150))))

    def top(first_column):
        X[:, 0] = first_column
        task = make_task(table_of(X, y), learner=make_pipeline(keeper, GaussianNB()))
        return task.space().decode([], {"ranking": "linear", "keep": 9}).features

    assert top(y) == top(0)


def test_each_ranking_is_made_once_a_fold(monkeypatch):
    calls = []
    monkeypatch.setitem(RANKINGS, "linear", lambda *given: calls.append(1) or np.arange(150.0))
    GeneticSearchCV("logistic", cv=3, budget=30, random_state=0).fit(*shifted())
    assert len(calls) == 3 + 1


def test_the_search_finds_a_product_among_many_columns():
    X = np.random.default_rng(0).normal(size=(500, 110))
    search = GeneticSearchCV("knn", cv=2, budget=12, random_state=0).fit(X, X[:, 5] * X[:, 50] > 0)
    assert search.get_support(indices=True).tolist() == [5, 50]


def test_forced_linked_and_capped_features_hold_and_a_regressor_is_screened_too():
    X, _ = shifted()
    options = {"force": [1], "link": [[7, 8]], "max_features": 4, "budget": 20, "random_state": 0}
    search = GeneticSearchCV(Ridge(), cv=2, **options).fit(X, X[:, 7] - 2 * X[:, 20])
    assert search.get_support(indices=True).tolist() == [1, 7, 8, 20]
    for features in search.cv_results_["features"]:
        assert 1 in features and len(features) <= 4 and (7 in features) == (8 in features)


@pytest.fixture
def wide(tmp_path):
    X, y = shifted()
    rows = [[*row, "ab"[label]] for row, label in zip(X.tolist(), y, strict=True)]
    write_rows(tmp_path / "wide.txt", rows)
    return "--data wide.txt --folds 3 --jobs 1"


def test_a_screened_run_reports_its_stability_resumes_and_is_repeated(gaopt, reports, wide):
    line = f"evolve {wide} --holdout 0 --budget 14 --max-features 2 --ensemble 3 --out run"
    out, result = gaopt(line).out, load_run("run").result
    assert result["features"] == [8, 71] and result["stability"]["folds"] == [3, 3]
    assert "every fold also keeps 2 of the 2 chosen features; two folds share 100%" in out
    assert "f71,3" in Path("run/tables/stability.csv").read_text()
    journal = Path("run/journal.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:6]))
    again = gaopt(f"{line} --json --jobs 2").json
    assert (again["history"], again["ensemble"]) == (result["history"], result["ensemble"])
    fixed = [f"--set={name}={value}" for name, value in result["params"].items()]
    assert gaopt(f"evaluate {wide} --json", *fixed).json["score"] == result["search_score"]


@pytest.mark.parametrize("options", ["--screen off", "--genes feature-weights"])
def test_bits_remain_on_request(gaopt, wide, options):
    result = gaopt(f"evolve {wide} --budget 2 --json {options}").json
    assert "keep" not in result["params"] and result["stability"] is None


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("evolve --set keep=3 --screen off", "does not go with"),
        ("baseline --method forward --set keep=3", "does not go with"),
        ("evolve --set keep=3 --search params", "does not go with"),
        ("evolve --set keep=151", "from 1 to 150"),
        ("evolve --set keep=9 --max-features 5", "from 1 to 5"),
        ("evolve --set keep=2 --force 1-3", "from 3 to 150"),
        ("evaluate --set ranking=relief", "needs --set keep"),
        ("evolve --set keep=0", "keep must be"),
        ("evolve --set ranking=relif", "Did you mean 'relief'"),
        ("evaluate --set keep=2 --features 1,2", "other features"),
    ],
)
def test_what_cannot_take_effect_is_refused(gaopt, wide, command, words):
    assert gaopt(f"{command} {wide}").refused(words)


def test_without_screening_subsets_start_at_any_size_and_mutation_keeps_it():
    space, rng = make_task(table_of(*shifted(columns=1000)), screen="off").space(), Random(0)
    sizes = [sum(space.sample(rng)[0]) for _ in range(100)]
    assert 10 < np.median(sizes) < 100 and max(sizes) > 500
    bits = [column < 10 for column in range(1000)]
    changed = np.array([space.mutate(bits, space.start, rng)[0] for _ in range(300)]) != bits
    assert changed[:, :10].sum() == pytest.approx(changed[:, 10:].sum(), rel=0.3)


@pytest.mark.parametrize("options", ["", "--screen off"])
def test_a_screened_run_starts_another(gaopt, wide, options):
    line = f"evolve {wide} --learner tree --json"
    won = gaopt(f"{line} --budget 4 --out run").json
    assert gaopt(f"{line} --budget 1 --start run {options}").json["features"] == won["features"]


class Keeper(GaussianNB):
    def __init__(self, keep=1.0, ranking="mine"):
        super().__init__()
        self.keep, self.ranking = keep, ranking


@pytest.mark.parametrize("genes", [{"keep": [0.25, 0.5]}, {"ranking": ["a", "b"]}])
def test_a_learners_own_keep_and_ranking_stay_its_own(genes):
    search = GeneticSearchCV(Keeper(), genes, cv=2, budget=2, random_state=0).fit(*shifted())
    assert search.best_params_.keys() == genes.keys() and search.get_support().all()


def test_a_column_of_lists_does_not_stop_the_screening():
    X, y = shifted()
    frame = pd.DataFrame(X).rename(columns=str).assign(tags=[["a"]] * len(y))
    model = make_pipeline(make_column_transformer(("passthrough", list(frame)[:-1])), GaussianNB())
    search = GeneticSearchCV(model, {}, cv=2, budget=2, max_features=2).fit(frame, y)
    assert search.get_support(indices=True).tolist() == [7, 70]


def test_keeping_every_feature_says_nothing_of_stability(gaopt, wide):
    out = gaopt(f"evolve {wide} --learner tree --budget 1 --set keep=150").out
    assert "150 of 150" in out and "Stability" not in out
