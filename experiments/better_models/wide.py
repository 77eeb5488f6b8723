"""Wide data: the GA with default options, beside scikit-learn's selectors, which have no limit."""

import time
import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV, SelectFromModel, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

from experiments.better_models.problems import WIDE, wide_table
from experiments.results import markdown, with_t_interval
from gaopt import GeneticSearchCV

SECONDS = 30
LEARNERS = {"logistic": LogisticRegression(max_iter=500), "svm": SVC()}
COUNTS, PENALTIES = [1, 2, 3, 5, 8, 12, 20, 30, 50, 100], [0.01, 0.1, 1, 10, 100]
FOREST = "`RFECV` on a forest"


def cells(stage: str) -> list[tuple]:
    return WIDE[stage]


def peers(learner: str, columns: int, seed: int) -> dict:
    def tuned(selector, **grid):
        steps = Pipeline([("select", selector), ("model", LEARNERS[learner])])
        return GridSearchCV(steps, {"model__C": PENALTIES, **grid}, scoring="roc_auc")

    def eliminating(ranker, step):
        selector = RFECV(ranker, step=step, min_features_to_select=2, scoring="roc_auc")
        return make_pipeline(selector, tuned("passthrough"))

    lasso = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=seed)
    strengths = np.geomspace(0.01, 10, 13)
    found = {
        "`SelectKBest`": tuned(SelectKBest(), select__k=COUNTS),
        "L1": GridSearchCV(lasso, {"C": strengths}, scoring="roc_auc"),
        "`RFECV`": eliminating(LEARNERS["logistic"], step=max(1, columns // 200)),
    }
    if learner != "logistic":
        found["L1"] = tuned(SelectFromModel(lasso), select__estimator__C=strengths[::3])
        found[FOREST] = eliminating(RandomForestClassifier(random_state=seed), step=0.1)
    return found


def run(kind: str, rows: int, columns: int, learner: str, seed: int) -> dict[str, dict]:
    X, y, X_test, y_test = wide_table(kind, rows, columns, seed)
    ours = GeneticSearchCV(learner, scoring="roc_auc", time=SECONDS, n_jobs=1, random_state=seed)
    outcomes = {}
    for title, model in {"gaopt": ours, **peers(learner, columns, seed)}.items():
        started = time.process_time()
        with warnings.catch_warnings(action="ignore"):
            margins = model.fit(X, y).decision_function(X_test)
        seconds = time.process_time() - started
        outcomes[title] = {"auc": roc_auc_score(y_test, margins), "seconds": seconds}
    outcomes["gaopt"] |= {"params": ours.best_params_, "fits": len(ours.cv_results_["params"])}
    return outcomes


def table(results: dict[tuple, dict]) -> str:
    titles, rows = ["gaopt", "`SelectKBest`", "L1", "`RFECV`", FOREST], []
    for problem in dict.fromkeys(cell[:-1] for cell in results):
        own = [outcomes for cell, outcomes in results.items() if cell[:-1] == problem]
        aucs = {title: np.array([each[title]["auc"] for each in own]) for title in own[0]}
        best = max((title for title in aucs if title != "gaopt"), key=lambda t: aucs[t].mean())
        means = (f"{aucs[title].mean():.3f}" if title in aucs else "" for title in titles)
        name = "{}, {:,} × {:,}, `{}`".format(*problem)
        rows.append((name, *means, with_t_interval(aucs["gaopt"] - aucs[best], "+.3f")))
    return markdown(("table", *titles, "against the best peer"), rows)
