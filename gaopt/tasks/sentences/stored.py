"""A tagger or a parser in a run folder: its templates and its arrays, and no sentences."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from gaopt.datasets.sentences.schemes import SCHEMES, marks_spans
from gaopt.datasets.sentences.sources import CorpusForm
from gaopt.errors import GaoptError
from gaopt.runs.arrays import Arrays, write_arrays
from gaopt.runs.shapes import check_shape
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.sentences.annotation import TAGS, TREES, Annotation, Annotator
from gaopt.tasks.sentences.task import SentenceTask, templates_of
from gaopt.tasks.sentences.templates import read_templates
from gaopt.tasks.stored_model import FinalModel, StoredModel

_OWN_KEYS = ("layout", "inputs", "templates", "scheme", "profile")


class StoredAnnotator(StoredModel):
    annotation: ClassVar[Annotation]

    @classmethod
    def write(cls, final: FinalModel, folder: Path) -> dict[str, object]:
        task = final.task
        assert isinstance(task, SentenceTask)
        points = (task.fit([candidate]) for candidate in final.front)
        return {
            "arrays": write_arrays(folder, map(_as_arrays, [final.trained, *points])),
            "layout": task.data.layout or {"columns": [*task.inputs, *cls.annotation.gives]},
            "inputs": task.inputs,
            "templates": list(task.feature_names),
            "scheme": task.scheme,
            "profile": task.profile,
        }

    def known(self) -> CorpusForm:
        return CorpusForm(self.record["layout"])

    def show(self, inputs: Any, predictions: Sequence[object]) -> str:
        return self.annotation.written(list(inputs), list(predictions))

    def as_trained(self) -> Annotator:
        assert isinstance(self.model, Annotator)
        return self.model

    def _load(self) -> Annotator:
        setup, arrays, (candidate,) = self._setup(), self._arrays(), self.team.members
        lineup = Lineup(find_entrants(setup.learner, setup.task), SentenceTask.genes, setup.seed)
        check = partial(self.annotation.check_template, inputs=self.record["inputs"])
        templates = read_templates(templates_of(candidate, self.record["templates"]), check)
        classes = [str(label) for label in arrays.pop("classes")]
        learner = lineup.estimator(candidate).restore(templates, classes, arrays)
        scheme, profile = self.record.get("scheme"), self.record.get("profile", {})
        check_shape(profile, dict[str, list[str]], "the profile")
        if scheme is not None and scheme not in SCHEMES:
            raise ValueError(f"{scheme!r} is no scheme for spans")
        return Annotator(self.annotation, learner, scheme, profile)

    def _slim(self) -> tuple[Arrays, Mapping[str, object]]:
        annotator = self.as_trained()
        if annotator.learner.holds_words:
            raise GaoptError(
                "The learner timbl predicts from its training words themselves, so it cannot do "
                "without them. Search with --learner perceptron."
            )
        return _as_arrays(annotator), {
            key: self.record[key] for key in _OWN_KEYS if key in self.record
        }


class StoredTagger(StoredAnnotator):
    annotation = TAGS

    def known(self) -> CorpusForm:
        # A model that learned in Python, or in release 1.1, has a layout that does not say so.
        entities = marks_spans(self.as_trained().classes_)
        return CorpusForm({**self.record["layout"], "entities": entities})


class StoredParser(StoredAnnotator):
    annotation = TREES


def _as_arrays(annotator: Annotator) -> Arrays:
    return {"classes": np.array(annotator.learner.classes_), **annotator.learner.arrays_}
