"""A slow learner: the GA on a small budget, beside two tuners of the parameters alone."""

import json
import warnings
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from experiments.better_models.problems import TABLES, real_table
from experiments.results import markdown, with_t_interval
from gaopt import evolve
from gaopt.extend import make_folds, make_task

BUDGETS, FOLDS, TEST_SHARE = (20, 100), 3, 4  # A quarter of the rows are for testing.
TUNERS = ("GA", "`--search params`", "TPE")
MAX_PROPOSALS = 300  # TPE's repeats cost no budget, so something else has to end them.


def cells(stage: str) -> list[tuple]:
    return list(TABLES[stage].items())


def run(name: str, target: str, seed: int) -> dict[str, float]:
    """Each tuner's log loss on the test rows. A higher budget continues the same search."""
    data = real_table(name, target)
    train, test = make_folds(data, TEST_SHARE, "stratified", seed)[0]
    rows = replace(data.take(train), test=data.take(test))
    shared = {"learner": "boosting", "scoring": "neg_log_loss", "folds": FOLDS, "seed": seed}
    task, losses = make_task(rows, **shared), {}

    @cache
    def test_loss(*params) -> float:
        return -task.test(task.fit([task.default.updated(dict(params))]), rows.test).score

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for title, search in zip(TUNERS, ("both", "params"), strict=False):
            for budget in BUDGETS:
                options = {"search": search, "budget": budget, "jobs": 1, **shared}
                found = evolve(rows, out=Path(folder, search), report=False, **options)
                losses[f"{title} {budget}"] = -found.result["test_score"]
        # The last search has tried the whole grid, so TPE can look its fits up.
        assert found.result["stopped"] == "finished"
        lines = map(json.loads, (found.folder / "journal.jsonl").read_text().splitlines())
        fits = [line["fit"] for line in lines if "fit" in line]
    scores = {tuple(fit["params"].items()): fit["score"] for fit in fits}
    tried = tpe(task.space().genes, scores, seed)
    for budget in BUDGETS:
        losses[f"TPE {budget}"] = test_loss(*max(tried[:budget], key=scores.get))
    return losses | {"default": test_loss()}


def tpe(genes: dict, scores: dict[tuple, float], seed: int) -> list[tuple]:
    """The settings that Optuna's TPE tries, in order. It is told that each gene has an order."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    tried: dict[tuple, None] = {}
    while len(tried) < len(scores) and len(study.get_trials(deepcopy=False)) < MAX_PROPOSALS:
        trial, grids = study.ask(), {name: gene.grid() for name, gene in genes.items()}
        setting = tuple((n, own[trial.suggest_int(n, 0, len(own) - 1)]) for n, own in grids.items())
        tried[setting] = None
        study.tell(trial, scores[setting])
    return list(tried)


def mean_losses(results: dict[tuple, dict]) -> tuple[list[str], dict[str, np.ndarray]]:
    """The tables' names, and each tuner's loss on each of them, averaged over the seeds."""
    columns = ["default", *(f"{title} {budget}" for budget in BUDGETS for title in TUNERS)]
    names = list(dict.fromkeys(cell[0] for cell in results))
    losses = {
        column: np.array(
            [np.mean([r[column] for cell, r in results.items() if cell[0] == n]) for n in names]
        )
        for column in columns
    }
    return names, losses


def details(results: dict[tuple, dict]) -> tuple[list[str], list[tuple]]:
    names, losses = mean_losses(results)
    rows = [
        (name.partition("/")[2], *(f"{own[index]:.4f}" for own in losses.values()))
        for index, name in enumerate(names)
    ]
    tuned = (f"{title.strip('`')} after {budget} fits" for budget in BUDGETS for title in TUNERS)
    return ["table", *(f"test log loss: {title}" for title in ("default learner", *tuned))], rows


def table(results: dict[tuple, dict]) -> str:
    _, losses = mean_losses(results)
    changes = [
        (
            str(budget),
            *(
                with_t_interval(
                    100 * (losses[f"GA {budget}"] / losses[f"{t} {budget}"] - 1), "+.1f"
                )
                for t in TUNERS[1:]
            ),
        )
        for budget in BUDGETS
    ]
    header = ("fits", *(f"the GA's loss against {title} (%)" for title in TUNERS[1:]))
    return markdown(header, changes)
