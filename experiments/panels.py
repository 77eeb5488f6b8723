"""Small and cheap panels: gaopt's front and its capped GA, beside greedy searches and two peers.

    python -m experiments.panels docs/results/panels.csv
    python -m experiments.panels --develop scratch.csv

Each finished search is added to the file, and the same command goes on from there.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split

from experiments.auto.tables import DEVELOPMENT, REPORTING
from gaopt import GeneticSearchCV

REPORTED = "breast_cancer", "attrition", "cells", "credit_data", "lending_club", "mlc_churn"
DEVELOPED = "OJ", "College", "Hmda", "Benefits"
SEED, MOST_ROWS, LARGEST = 0, 1000, 8
MOST_COST, CAP, LONGER_BUDGET = 10, 15, 300  # A feature costs from 1 to `MOST_COST`.
SCORING, CHANCE = "roc_auc", 0.5
FOLDS = StratifiedKFold(3, shuffle=True, random_state=SEED)
Subset = tuple[int, ...]


class Found(NamedTuple):
    """The subsets that a search offers, with its own scores."""

    scores: dict[Subset, float]
    fits: int


class Problem:
    """A table as standardised numbers, so that every tool can take it."""

    def __init__(self, name: str) -> None:
        if name == "breast_cancer":
            X, y = load_breast_cancer(return_X_y=True, as_frame=True)
            parts = train_test_split(X, y, test_size=0.25, random_state=SEED, stratify=y)
        else:
            parts = next(one for one in DEVELOPMENT + REPORTING if one.name == name).split(SEED)
        X, X_test = _as_numbers(parts[0][:MOST_ROWS]), _as_numbers(parts[1])
        self.X, self.X_test = (
            ((part - X.mean()) / X.std().replace(0, 1)).fillna(0).to_numpy() for part in (X, X_test)
        )
        self.y, self.y_test = parts[2][:MOST_ROWS].to_numpy(), parts[3].to_numpy()
        self.width = X.shape[1]
        self.costs = np.random.default_rng(SEED).integers(1, MOST_COST + 1, self.width)
        self.forward_fits = sum(self.width - size for size in range(LARGEST))

    def search_score(self, subset: Subset) -> float:
        """The mean over the folds that all methods share."""
        X = self.X[:, subset]
        return cross_val_score(LogisticRegression(), X, self.y, scoring=SCORING, cv=FOLDS).mean()

    def unseen_score(self, subset: Subset) -> float:
        """The score on the test rows."""
        model = LogisticRegression().fit(self.X[:, subset], self.y)
        return get_scorer(SCORING)(model, self.X_test[:, subset], self.y_test)

    @cached_property
    def by_gain_per_cost(self) -> Found:
        """Adds the feature with the highest gain for its cost, for as long as any is affordable."""
        scores, chosen = dict[Subset, float](), ()
        while steps := {
            tuple(sorted((*chosen, column))): cost
            for column, cost in enumerate(self.costs)
            if column not in chosen and self.costs[list(chosen)].sum() + cost <= CAP
        }:
            before = scores.get(chosen, CHANCE)
            scores |= {subset: self.search_score(subset) for subset in steps}
            chosen = max(steps, key=lambda subset: (scores[subset] - before) / steps[subset])
        return Found(scores, len(scores))


def _as_numbers(X: pd.DataFrame) -> pd.DataFrame:
    return X.apply(lambda one: one.cat.codes if one.dtype == "category" else one).astype(float)


def forward(problem: Problem) -> Found:
    """It goes on to the largest size, even through steps that gain nothing."""
    scores, chosen = dict[Subset, float](), ()
    for _ in range(LARGEST):
        steps = [tuple(sorted((*chosen, n))) for n in range(problem.width) if n not in chosen]
        scores |= {subset: problem.search_score(subset) for subset in steps}
        chosen = max(steps, key=scores.__getitem__)
    return Found(scores, len(scores))


def evolved(problem: Problem, budget: int, **options: object) -> Found:
    """What `GeneticSearchCV` tries with these options."""
    search = GeneticSearchCV(
        LogisticRegression(), {}, scoring=SCORING, cv=FOLDS, random_state=SEED, refit=False
    )
    results = search.set_params(budget=budget, **options).fit(problem.X, problem.y).cv_results_
    scores = dict(zip(map(tuple, results["features"]), results["mean_test_score"], strict=True))
    return Found(scores, len(scores))


def capped(problem: Problem, budget: int) -> Found:
    """The GA under the cap on costs."""
    return evolved(problem, budget, costs=dict(enumerate(problem.costs.tolist())), max_cost=CAP)


def floating(problem: Problem) -> Found:
    """It has no budget, so it runs to its own end."""
    from mlxtend.feature_selection import SequentialFeatureSelector

    tried = set()

    def counting(model: LogisticRegression, X: np.ndarray, y: np.ndarray) -> float:
        tried.add(X.tobytes())
        return get_scorer(SCORING)(model, X, y)

    search = SequentialFeatureSelector(
        LogisticRegression(), LARGEST, floating=True, scoring=counting, cv=FOLDS
    )
    steps = search.fit(problem.X, problem.y).subsets_.values()
    scores = {tuple(step["feature_idx"]): step["avg_score"] for step in steps}
    return Found(scores, len(tried) // FOLDS.n_splits)


def genetic_opt(problem: Problem) -> Found:
    """The first distinct subsets of sklearn-genetic-opt, as many as forward selection tries."""
    from sklearn_genetic import GAFeatureSelectionCV

    def is_spent(record: object, logbook: object, estimator: GAFeatureSelectionCV) -> bool:
        return len(estimator.fitness_cache) >= problem.forward_fits

    random.seed(SEED)
    np.random.seed(SEED)
    search = GAFeatureSelectionCV(
        LogisticRegression(),
        cv=FOLDS,
        scoring=SCORING,
        population_size=20,
        generations=100,
        max_features=LARGEST,
        verbose=False,
    )
    search.fit(problem.X, problem.y, callbacks=_callback(is_spent))
    subsets = (tuple(np.flatnonzero(mask).tolist()) for mask in search.cv_results_["features"])
    scores = dict(zip(subsets, search.cv_results_["mean_test_score"], strict=True))
    first = dict(list(scores.items())[: problem.forward_fits])
    return Found(first, len(first))


def _callback(should_stop: Callable[..., bool]) -> object:
    from sklearn_genetic.callbacks.base import BaseCallback

    class Stop(BaseCallback):
        on_step = staticmethod(should_stop)

    return Stop()


BY_SIZE: dict[str, Callable[[Problem], Found]] = {
    "forward": forward,
    "front": lambda one: evolved(one, one.forward_fits, pareto=True),
    "front, twice the fits": lambda one: evolved(one, 2 * one.forward_fits, pareto=True),
    "plain NSGA-II": lambda one: evolved(
        one, one.forward_fits, pareto=True, mutation_rate=1 / one.width
    ),
    "mlxtend floating": floating,
    "sklearn-genetic-opt": genetic_opt,
}
UNDER_CAP: dict[str, Callable[[Problem], Found]] = {
    "gain per cost": lambda one: one.by_gain_per_cost,
    "capped GA": lambda one: capped(one, one.by_gain_per_cost.fits),
    "capped GA, longer": lambda one: capped(one, LONGER_BUDGET),
}


def measure(problem: Problem, method: str) -> Iterator[dict[str, float]]:
    """The best subset of at most each size, or under the cap, scored again by the same code."""
    found = (BY_SIZE | UNDER_CAP)[method](problem)
    for size in range(1, LARGEST + 1) if method in BY_SIZE else [problem.width]:
        within = [subset for subset in found.scores if 0 < len(subset) <= size]
        best = max(within, key=found.scores.__getitem__, default=None)
        yield {
            "size": size,
            "fits": found.fits,
            "search": problem.search_score(best) if best else np.nan,
            "unseen": problem.unseen_score(best) if best else np.nan,
        }


def summary(rows: pd.DataFrame) -> str:
    """Each method beside forward selection, and its scores at the largest size."""
    sized = rows[rows.method.isin(BY_SIZE)]
    wide = sized.pivot(index=["table", "size"], columns="method", values=["search", "unseen"])
    gaps = {name: wide[name].sub(wide[name].forward, axis=0) for name in ("search", "unseen")}
    counts = {
        "better": (gaps["search"] > 0).sum(),
        "equal": (gaps["search"] == 0).sum(),
        "worse": (gaps["search"] < 0).sum(),
        "none": gaps["search"].isna().sum(),
        **{name: gap.mean() for name, gap in gaps.items()},
    }
    largest = rows.groupby(["table", "method"], sort=False).tail(1)
    return (
        f"{pd.DataFrame(counts).round(4).to_string()}\n\n{largest.round(4).to_string(index=False)}"
    )


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--develop", is_flag=True, help="Use development tables.")
@click.option("--method", "methods", multiple=True, type=click.Choice([*BY_SIZE, *UNDER_CAP]))
def main(out: Path, develop: bool, methods: Sequence[str]) -> None:
    """Run the searches that OUT lacks, and print the summary."""
    done = set(pd.read_csv(out).set_index(["table", "method"]).index) if out.exists() else set()
    for table in DEVELOPED if develop else REPORTED:
        problem = Problem(table)
        for method in methods or [*BY_SIZE, *UNDER_CAP]:
            if (table, method) not in done:
                rows = [
                    {"table": table, "method": method} | row for row in measure(problem, method)
                ]
                pd.DataFrame(rows).round(8).to_csv(
                    out, mode="a", header=not out.exists(), index=False
                )
    click.echo(summary(pd.read_csv(out)))


if __name__ == "__main__":
    main()
