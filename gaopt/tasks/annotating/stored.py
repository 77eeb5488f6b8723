"""A chain in a run folder: its parser as that task stores one, and its taggers beside it."""

from collections.abc import Sequence
from typing import Any

from gaopt.datasets.sentences.writing import with_annotation
from gaopt.registry import resolve
from gaopt.runs.arrays import Arrays
from gaopt.runs.shapes import check_shape
from gaopt.tasks.annotating.chain import Chain
from gaopt.tasks.annotating.cutter import Cutter
from gaopt.tasks.annotating.stages import COLUMNS, Stage
from gaopt.tasks.catalog import LEARNERS, TAG
from gaopt.tasks.sentences.stored import StoredParser, as_array, from_array, part_of, within
from learners.structured.models import Tagger

_CUTTER = "cutter"


class StoredChain(StoredParser):
    """The arrays of each tagger bear the name of its column. `about` has what is no number."""

    @classmethod
    def _as_arrays(cls, trained: Any) -> Arrays:
        cutter = trained.cutter
        arrays = super()._as_arrays(trained.parser)
        arrays |= _packed(_CUTTER, cutter.tagger, splits=cutter.splits, letters=cutter.by_letters)
        for stage in trained.stages:
            arrays |= _packed(stage.gives, stage.tagger, lemmas=stage.lemmas)
        return arrays

    def _restored(self, arrays: Arrays) -> Chain:  # type: ignore[override]
        tagger, about = _unpacked(part_of(arrays, _CUTTER))
        check_shape(about["splits"], dict[str, list[str]], "the multiword tokens")
        cutter, stages = Cutter(tagger, about["splits"], bool(about["letters"])), []
        for column in COLUMNS:
            if own := part_of(arrays, column):
                tagger, about = _unpacked(own)
                check_shape(about["lemmas"], dict[str, str], "the lemmas")
                stages.append(Stage(column, tagger, about["lemmas"]))
        return Chain(cutter, stages, super()._restored(arrays))

    def show(self, inputs: object, predictions: Sequence[Any]) -> str:
        return with_annotation(predictions)


def _packed(name: str, tagger: Tagger, **more: object) -> Arrays:
    about = {
        "learner": next(
            one.name for one in LEARNERS.values() if _tagger_of(one.name) is type(tagger)
        ),
        "params": tagger.get_params(),
        "templates": tagger.templates_,
        "classes": tagger.classes_,
    }
    return within(name, {"about": as_array(about | more), **tagger.arrays_})


def _unpacked(arrays: Arrays) -> tuple[Tagger, dict[str, Any]]:
    about = from_array(arrays.pop("about"))
    if (kind := _tagger_of(about["learner"])) is None:
        raise ValueError(f"{about['learner']!r:.60} is no learner that tags")
    for name in "templates", "classes":
        check_shape(about[name], list[str], f"the {name}")
    return kind(**about["params"]).restore(about["templates"], about["classes"], arrays), about


def _tagger_of(learner: str) -> type[Tagger] | None:
    named = LEARNERS[learner].estimators.get(TAG.name) if learner in LEARNERS else None
    return resolve(named) if named else None
