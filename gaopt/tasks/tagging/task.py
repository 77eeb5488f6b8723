"""The task of giving each word of a sentence a tag."""

from collections.abc import Sequence
from functools import cached_property

from gaopt.datasets.sentences.schemes import OUTSIDE, are_span_tags, has_prefix, scheme_of
from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError
from gaopt.runs.records import Details
from gaopt.stats.metrics import Metric
from gaopt.stats.trial import Trial
from gaopt.tasks.sentences.annotation import TAGS, Annotator
from gaopt.tasks.sentences.task import SentenceTask
from gaopt.tasks.tagging import scores
from gaopt.tasks.tagging.templates import COLUMN_TEMPLATES, TEMPLATES, lexicon_templates


class TaggingTask(SentenceTask):
    """Give each word of a sentence one tag."""

    annotation = TAGS
    tallies = scores.TALLIES
    most_labels = 2000

    @cached_property
    def scheme(self) -> str | None:
        return scheme_of([sentence["tag"] for sentence in self.data])

    @property
    def rewrites_labels(self) -> bool:
        return self.scheme is not None and not self._by_spans  # The spans stay as they are.

    def own_templates(self) -> list[str]:
        further = (COLUMN_TEMPLATES.format(column) for column in self.inputs if column != "word")
        return " ".join([TEMPLATES, *further]).split()

    def lexicon_templates(self, column: str) -> list[str]:
        return lexicon_templates(column)

    def _find_metric(self) -> Metric:
        self._by_spans = self.setup.scoring == "span_f1"
        self._check_tags(self.data)
        return super()._find_metric()

    def test(self, model: Annotator, data: Examples) -> Trial:
        self._check_tags(data)
        return super().test(model, data)

    def _check_tags(self, data: Examples) -> None:
        tags = {tag for sentence in (*self.data, *data) for tag in sentence["tag"]}
        others = sorted(tag for tag in tags - {OUTSIDE} if not has_prefix(tag))
        if self._by_spans and others and not are_span_tags(tags):
            raise GaoptError(
                f"span_f1 needs tags like B-PER, I-PER and O, but {data.name} has {others[0]!r}."
            )

    def details(self, data: Examples, predictions: Sequence[Sequence[str]]) -> Details:
        known = {word for sentence in self.data for word in sentence["word"]}
        return {
            "per_class": scores.breakdown(data, predictions, self._by_spans),
            "further_scores": scores.further_scores(data.items, predictions, known),
        }
