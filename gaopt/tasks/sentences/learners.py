"""The taggers and parsers. Each has the name of its counterpart for tables."""

from gaopt.space.genes import Choice, Ordered
from gaopt.tasks.learner import Learner

_PERCEPTRONS, _MEMORY = "learners.structured.perceptrons", "learners.structured.memory_based"
_SYSTEM = Choice(["arc-eager", "swap"])
_TRAINING = {
    "epochs": Ordered([5, 10, 15]),
    "margin": Ordered([0.0, 0.5, 2.0, 4.0]),
    "dropout": Ordered([0.0, 0.1, 0.3]),
}
_NEIGHBOURS = {
    "metric": Choice(["overlap", "mvdm"]),
    "weighting": Choice(["gain_ratio", "none", "info_gain"]),
    "k": Ordered([1, 3, 5, 9]),
    "voting": Choice(["majority", "inverse_distance", "inverse_linear"]),
}


def _parsing(estimator: str) -> dict[str, str]:
    """What a search for a chain varies is its parser."""
    return {"parse": estimator, "annotate": estimator}


SENTENCE_LEARNERS = (
    Learner(
        "perceptron",
        {"tag": f"{_PERCEPTRONS}:PerceptronTagger"},
        {
            "decoder": Choice(["viterbi", "greedy"]),
            **_TRAINING,
            "recall": Ordered([0.0, 1.0, 3.0, 10.0]),
        },
    ),
    Learner(
        "perceptron",
        _parsing(f"{_PERCEPTRONS}:PerceptronParser"),
        {"system": _SYSTEM, "oracle": Choice(["dynamic", "static"]), **_TRAINING},
    ),
    Learner("timbl", {"tag": f"{_MEMORY}:MemoryTagger"}, _NEIGHBOURS),
    Learner("timbl", _parsing(f"{_MEMORY}:MemoryParser"), {"system": _SYSTEM, **_NEIGHBOURS}),
    Learner("majority", {"tag": "learners.structured.models:UsualTagger"}),
    Learner("majority", _parsing("learners.structured.models:ChainParser")),
)
