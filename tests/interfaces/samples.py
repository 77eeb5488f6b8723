"""The toys beside everything that is registered, and a little data for each task."""

from random import Random

import numpy as np

from gaopt import Dataset
from gaopt.search.methods import METHODS
from gaopt.tasks.catalog import LEARNERS, TASKS
from tests.interfaces.toy_learner import BALLOT
from tests.interfaces.toy_strategy import CLIMB
from tests.interfaces.toy_task import TAGGING
from tests.tables import as_dataset, symbolic_rows
from tests.treebanks import tagged, treebank

TOYS = TAGGING, BALLOT, CLIMB
ALL_TASKS = [*TASKS.values(), TAGGING]
ALL_LEARNERS = [*LEARNERS.values(), BALLOT]
ALL_METHODS = [*METHODS.values(), CLIMB]


def name_of(entry):
    return getattr(entry, "name", None)


def sentences(count, seed):
    """The last two letters tell most words' tags; a word in -s depends on the word before it."""
    rng = Random(seed)
    endings = {"N": ["ion", "ment", "s"], "V": ["ed", "ing", "s"], "A": ["al", "ern", "est"]}

    def word(tag):
        if tag == "D":
            return rng.choice(["the", "a"])
        return "".join(rng.choices("bdkmo", k=rng.randint(1, 3))) + rng.choice(endings[tag])

    patterns = rng.choices(["DNV", "DANV", "DNVDN", "NVDAN", "DNVA"], k=count)
    return [{"words": [word(tag) for tag in tags], "tags": list(tags)} for tags in patterns]


def write_sentences(path, units, separator="/"):
    lines = (map(separator.join, zip(unit["words"], unit["tags"], strict=True)) for unit in units)
    path.write_text("".join(" ".join(line) + "\n" for line in lines), "utf-8")
    return path


def quantities(count, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 3))
    return Dataset(X, 3 * X[:, 0] - X[:, 1] + rng.normal(size=count), ("a", "b", "c"))


_SAMPLES = {
    "regress": quantities,
    "classify": lambda count, seed: as_dataset(symbolic_rows(count, seed, features=4)),
    "tag": tagged,
    "parse": treebank,
    "annotate": treebank,
    TAGGING.name: sentences,
}


def sample(task, count=45, seed=0):
    assert task in _SAMPLES, f"Add sample data for the task {task} to {__name__}."
    return _SAMPLES[task](count, seed)
