"""The task of giving each word of a sentence a head and a relation."""

from collections.abc import Sequence
from typing import Any

from gaopt.datasets.sentences.given import trees
from gaopt.datasets.sentences.writing import with_trees
from gaopt.datasets.units import Examples
from gaopt.runs.records import Details
from gaopt.tasks.parsing import scores
from gaopt.tasks.parsing.templates import TEMPLATES
from gaopt.tasks.sentences.task import SentenceTask
from learners.structured.models import Parser
from learners.structured.notation import TREE_ATTRIBUTES, parser_atom


class ParsingTask(SentenceTask):
    model_type = Parser
    gold_columns = ("head", "deprel")
    own_attributes = tuple(TREE_ATTRIBUTES)
    tallies = scores.TALLIES
    read_atom = parser_atom
    checked = trees

    def own_templates(self) -> list[str]:
        return TEMPLATES.split()

    def show(self, inputs: Any, predictions: Sequence[Any]) -> str:
        return with_trees(list(inputs), list(predictions))

    def details(self, data: Examples, predictions: Any) -> Details:
        return {
            "per_class": scores.breakdown(data, predictions),
            "further_scores": scores.further_scores(data.items, predictions),
            "specimens": scores.specimens(data.items, predictions),
        }
