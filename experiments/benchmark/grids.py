"""Whole grids of six kinds of estimator, beside `GridSearchCV`, on one core."""

import time

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from experiments.results import markdown
from gaopt import GreedySearchCV, load_dataset

FOLDS = 3
SIZES = list(range(20, 201, 20))


def problems() -> dict[str, tuple]:
    cancer, points = load_breast_cancer(return_X_y=True), make_classification(5000, random_state=0)
    tags = load_dataset("tag-known")
    texts = [" ".join(map(str, row)) for row in tags.X.tolist()]
    nouns = np.char.startswith(tags.y.astype(str), "N")
    return {
        "kNN": (
            KNeighborsClassifier(),
            {"n_neighbors": list(range(1, 20, 2)), "weights": ["uniform", "distance"]},
            points,
        ),
        "forest": (
            RandomForestClassifier(random_state=0),
            {"n_estimators": SIZES, "max_depth": [4, None]},
            cancer,
        ),
        "boosting": (
            HistGradientBoostingClassifier(random_state=0),
            {"max_iter": SIZES, "learning_rate": [0.03, 0.1]},
            cancer,
        ),
        "LightGBM": (
            LGBMClassifier(verbosity=-1, n_jobs=1, random_state=0),
            {"n_estimators": SIZES, "learning_rate": [0.03, 0.1]},
            cancer,
        ),
        "naive Bayes": (
            MultinomialNB(),
            {"alpha": np.geomspace(0.001, 30, 10).tolist(), "fit_prior": [True, False]},
            (CountVectorizer().fit_transform(texts), nouns),
        ),
        "TF-IDF and a linear SVM": (
            make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0)),
            {
                "tfidfvectorizer__ngram_range": [(1, 1), (1, 2)],
                "linearsvc__C": np.geomspace(0.01, 10, 10).tolist(),
            },
            (texts, nouns),
        ),
    }


def timed_scores(search, data: tuple) -> tuple[float, dict[str, float]]:
    started = time.process_time()
    results = search.fit(*data).cv_results_
    settings = (repr(sorted(params.items())) for params in results["params"])
    scores = dict(zip(settings, results["mean_test_score"], strict=True))
    return time.process_time() - started, scores


def beside_grid_search() -> str:
    rows, ratios, shared = [], [], {"cv": FOLDS, "refit": False, "n_jobs": 1}
    for name, (estimator, grid, data) in problems().items():
        with threadpool_limits(1):
            first = {key: values[:1] for key, values in grid.items()}
            GreedySearchCV(estimator, first, search="params", **shared).fit(*data)  # For imports.
            peer, theirs = timed_scores(GridSearchCV(estimator, grid, **shared), data)
            own, ours = timed_scores(
                GreedySearchCV(estimator, grid, search="params", **shared), data
            )
        equal = sum(abs(ours[setting] - score) < 1e-12 for setting, score in theirs.items())
        ratios.append(peer / own)
        figures = f"{own:.2f}", f"{peer:.2f}", f"{ratios[-1]:.1f}×", f"{equal} of {len(theirs)}"
        rows.append((name, *figures))
    rows.append(("geometric mean", "", "", f"{np.exp(np.log(ratios).mean()):.1f}×", ""))
    return markdown(("grid", "gaopt (s)", "GridSearchCV (s)", "ratio", "equal scores"), rows)
