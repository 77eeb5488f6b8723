"""A tagger or a parser in a run folder: its templates and its arrays, and no sentences."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gaopt.datasets.sentences.schemes import SCHEMES, marks_spans
from gaopt.datasets.sentences.sources import CorpusForm
from gaopt.errors import GaoptError
from gaopt.models.model import Model
from gaopt.runs.arrays import Arrays, write_arrays
from gaopt.runs.shapes import check_shape
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.sentences.annotation import TAGS, TREES, Annotation, Annotator
from gaopt.tasks.sentences.lexicons import Lexicon, Lexicons
from gaopt.tasks.sentences.task import SentenceTask, templates_of
from gaopt.tasks.sentences.templates import read_templates
from gaopt.tasks.stored_model import FinalModel, StoredModel
from gaopt.tasks.task import Trained
from learners.structured.vote import ParserVote

_OWN_KEYS = ("layout", "inputs", "templates", "scheme", "profile")
_LEXICONS = "lexicons"


class StoredAnnotator(StoredModel):
    annotation: ClassVar[Annotation]

    @classmethod
    def write(cls, final: FinalModel, folder: Path) -> dict[str, object]:
        task = final.task
        assert isinstance(task, SentenceTask)
        points = (task.fit([candidate]) for candidate in final.front)
        return {
            "arrays": write_arrays(folder, map(cls._as_arrays, [final.trained, *points])),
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

    def predict_with_confidence(self, inputs: object) -> list[Any]:
        return self.as_trained().predict(inputs, confidence=True)

    def as_trained(self) -> Trained:
        return self.model

    @classmethod
    def _as_arrays(cls, trained: Any) -> Arrays:
        """The first learner's own, and within their names those of any further voters."""
        arrays: Arrays = {}
        for number, one in enumerate(trained.learners):
            arrays |= within(_voter(number), {"classes": np.array(one.classes_), **one.arrays_})
        if trained.lexicons:
            entries = {column: each.entries for column, each in trained.lexicons.items()}
            arrays |= within(_LEXICONS, {"entries": as_array(entries)})
        return arrays

    def _load(self) -> Model[Any, Any]:
        return self._restored(self._arrays())

    def _restored(self, arrays: Arrays) -> Annotator:
        lineup, lexicons = self._lineup(), _lexicons_in(part_of(arrays, _LEXICONS))
        check = partial(self.annotation.check_template, inputs=[*self.record["inputs"], *lexicons])
        learners = []
        for number, candidate in enumerate(self.team.members):
            own = part_of(arrays, _voter(number))
            templates = read_templates(templates_of(candidate, self.record["templates"]), check)
            classes = [str(label) for label in own.pop("classes")]
            learners.append(lineup.estimator(candidate).restore(templates, classes, own))
        scheme, profile = self.record.get("scheme"), self.record.get("profile", {})
        check_shape(profile, dict[str, list[str]], "the profile")
        if scheme is not None and scheme not in SCHEMES:
            raise ValueError(f"{scheme!r} is no scheme for spans")
        learner = ParserVote(learners) if len(learners) > 1 else learners[0]
        return Annotator(self.annotation, learner, scheme, profile, lexicons)

    def _slim(self) -> tuple[Arrays, Mapping[str, object]]:
        lineup = self._lineup()
        if any(lineup.estimator(member).holds_words for member in self.team.members):
            raise GaoptError(
                "The learner timbl predicts from its training words themselves, so it cannot do "
                "without them. Search with --learner perceptron."
            )
        own = {key: self.record[key] for key in _OWN_KEYS if key in self.record}
        return self._as_arrays(self.model), own

    def _lineup(self) -> Lineup:
        setup = self.setup()
        return Lineup(find_entrants(setup.learner, setup.task), SentenceTask.genes, setup.seed)


class StoredTagger(StoredAnnotator):
    annotation = TAGS

    def known(self) -> CorpusForm:
        # A model that learned in Python, or in release 1.1, has a layout that does not say so.
        entities = marks_spans(self.as_trained().classes_)
        return CorpusForm({**self.record["layout"], "entities": entities})


class StoredParser(StoredAnnotator):
    annotation = TREES


def within(part: str, arrays: Arrays) -> Arrays:
    """Named so that `part_of` finds them among those of other parts."""
    return {f"{part}.{name}" if part else name: array for name, array in arrays.items()}


def part_of(arrays: Arrays, part: str) -> Arrays:
    """The arrays of one part, by their own names."""
    named = ((name.rpartition("."), array) for name, array in arrays.items())
    return {name: array for (owner, _, name), array in named if owner == part}


def as_array(content: object) -> NDArray[np.uint8]:
    """JSON data, which would be too bulky for model.json."""
    return np.frombuffer(json.dumps(content).encode(), np.uint8)


def from_array(array: NDArray[Any]) -> Any:
    """What `as_array` was given."""
    return json.loads(array.tobytes())


def _voter(number: int) -> str:
    return f"voter{number + 1}" if number else ""


def _lexicons_in(arrays: Arrays) -> Lexicons:
    entries = from_array(arrays["entries"]) if arrays else {}
    check_shape(entries, dict[str, dict[str, str]], "the lexicons")
    return {column: Lexicon(own) for column, own in entries.items()}
