"""A word's certainty: the share of a model's variants that agree with the model about it."""

from collections.abc import Sequence

from gaopt.errors import GaoptError
from learners.structured.models import SentenceModel
from learners.structured.vote import ParserVote

Decisions = Sequence[Sequence[object]]  # For each sentence, what was decided about each word.


def variants_of(learner: SentenceModel | ParserVote) -> Sequence[SentenceModel]:
    """Models that differ from it where it is unsure."""
    if not (variants := learner.variants()):
        raise GaoptError("--confidence needs the learner perceptron, or a vote of --ensemble.")
    return variants


def agreement(decisions: Decisions, opinions: Sequence[Decisions]) -> list[list[float]]:
    """For each decision, the share of the `opinions` that are the same."""
    return [
        [round(others.count(own) / len(others), 2) for own, *others in zip(*each, strict=True)]
        for each in zip(decisions, *opinions, strict=True)
    ]
