"""The taggers and parsers. Each has the name of its counterpart for tables."""

from gaopt.space.genes import Choice, Ordered
from gaopt.tasks.learner import Learner

_PERCEPTRONS, _MEMORY = "learners.structured.perceptrons", "learners.structured.memory_based"
_SYSTEM = Choice(["arc-eager", "swap"])

SENTENCE_LEARNERS = (
    Learner(
        "perceptron",
        {"tag": f"{_PERCEPTRONS}:PerceptronTagger", "parse": f"{_PERCEPTRONS}:PerceptronParser"},
        {
            "decoder": Choice(["viterbi", "greedy"]),
            "system": _SYSTEM,
            "oracle": Choice(["dynamic", "static"]),
            "epochs": Ordered([5, 10, 15]),
            "margin": Ordered([0.0, 0.5, 2.0, 4.0]),
            "dropout": Ordered([0.0, 0.1, 0.3]),
            "recall": Ordered([0.0, 1.0, 3.0, 10.0]),
        },
        only_for={"decoder": "tag", "recall": "tag", "system": "parse", "oracle": "parse"},
    ),
    Learner(
        "timbl",
        {"tag": f"{_MEMORY}:MemoryTagger", "parse": f"{_MEMORY}:MemoryParser"},
        {
            "system": _SYSTEM,
            "metric": Choice(["overlap", "mvdm"]),
            "weighting": Choice(["gain_ratio", "none", "info_gain"]),
            "k": Ordered([1, 3, 5, 9]),
            "voting": Choice(["majority", "inverse_distance", "inverse_linear"]),
        },
        only_for={"system": "parse"},
    ),
    Learner(
        "majority",
        {
            "tag": "learners.structured.models:UsualTagger",
            "parse": "learners.structured.models:ChainParser",
        },
    ),
)
