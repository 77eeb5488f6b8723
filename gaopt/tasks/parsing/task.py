"""The task of giving each word of a sentence a head and a relation."""

from collections.abc import Mapping, Sequence
from typing import Any

from gaopt.datasets.units import Examples
from gaopt.runs.records import Details
from gaopt.tasks.parsing import scores
from gaopt.tasks.parsing.templates import TEMPLATES
from gaopt.tasks.sentences.annotation import TREES
from gaopt.tasks.sentences.roots import with_one_root
from gaopt.tasks.sentences.task import SentenceTask


class ParsingTask(SentenceTask):
    """Give each word of a sentence its head and the label of that arc."""

    annotation = TREES
    tallies = scores.TALLIES
    most_labels = 500

    @property
    def rewrites_labels(self) -> bool:
        return any(sentence["head"].count(0) > 1 for sentence in self.data)

    def _as_learned(self, sentence: Mapping[str, Any]) -> Mapping[str, Any]:
        return with_one_root(sentence)

    def own_templates(self) -> list[str]:
        return TEMPLATES.split()

    def details(self, data: Examples, predictions: Sequence[scores.Arcs]) -> Details:
        return {
            "per_class": scores.breakdown(data, predictions),
            "further_scores": scores.further_scores(data.items, predictions),
            "specimens": scores.specimens(data.items, predictions),
        }
