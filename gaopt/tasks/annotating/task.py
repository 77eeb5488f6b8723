"""The task of giving bare words all the columns that a treebank has."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import compress
from typing import Any

from gaopt.datasets.folds import Fold
from gaopt.datasets.sentences.sentence import ABSENT
from gaopt.datasets.sentences.tokens import opens_paragraph, tokens_of
from gaopt.datasets.sentences.writing import with_annotation
from gaopt.datasets.units import Examples
from gaopt.runs.records import Details, FurtherScore, Identity
from gaopt.space.candidate import Candidate, Team
from gaopt.tasks.annotating.chain import Annotated, Chain, annotated
from gaopt.tasks.annotating.cutter import learn_cutter
from gaopt.tasks.annotating.stages import (
    COLUMNS,
    LEMMA,
    TAGGER_SETTINGS,
    Stage,
    has_column,
    learn_stages,
    tagged_by,
)
from gaopt.tasks.catalog import LEARNERS, TAG
from gaopt.tasks.entrants import find_entrants
from gaopt.tasks.parsing.scores import Arcs
from gaopt.tasks.parsing.task import ParsingTask
from gaopt.tasks.sentences.objective import Rehearsal
from gaopt.text import digest
from learners.structured.models import Tagger
from learners.structured.words import Words

_TITLES = {"upos": "UPOS", "xpos": "XPOS", "feats": "FEATS", LEMMA: "lemmas"}


class AnnotatingTask(ParsingTask):
    """A search varies the parser. The taggers before it are trained once for each fold."""

    has_directions = True

    def train(self, candidate: Candidate, data: Examples) -> Chain:  # type: ignore[override]
        return self._chain(Team([candidate]), data)

    def _train_team(self, team: Team) -> Chain:  # type: ignore[override]
        return self._chain(team, self.data)

    def _chain(self, team: Team, data: Examples) -> Chain:
        stages, words = self._stages(self._words if data is self.data else self._encoded(data))
        learn = partial(learn_cutter, data.items, self.setup.seed)
        cutter = self.workshop.once("cutter", _writing_of(data), learn)
        return Chain(cutter, stages, self._voting_parser(team.members, words))

    def _stages(self, gold: Words) -> tuple[list[Stage], Words]:
        """The taggers, and the same sentences as the parser is to learn from them."""
        gold = gold.compacted([*self.readable, *self.annotation.gives])
        learn = partial(learn_stages, gold, self._tagger, self.lexicons, self.workshop)
        key = self._tagger_name, self.setup.seed, self._fingerprint(gold)
        return self.workshop.once("stages", key, learn)

    @cached_property
    def _tagger_name(self) -> str:
        """The learner of the taggers: the parser's own, if that can tag."""
        name = next(iter(self.lineup.entrants))
        return name if name in LEARNERS and TAG.name in LEARNERS[name].estimators else TAG.learner

    @cached_property
    def _tagger(self) -> Tagger:
        tagger = find_entrants(self._tagger_name, TAG.name)[0].estimator
        wanted = {**TAGGER_SETTINGS, "random_state": self.setup.seed}
        return tagger.set_params(**{n: wanted[n] for n in wanted.keys() & tagger.get_params()})

    def rehearsal(self, fold: Fold) -> Rehearsal:
        train, test = fold
        if (key := (train.tobytes(), test.tobytes())) not in self._rehearsals:
            stages, words = self._stages(self._words.take(train))
            unseen = self._words.take(test).compacted(["word", *self.lexicons])
            tagged = tagged_by(stages, unseen)
            complete = partial(annotated, self.data.take(test), tagged)
            self._rehearsals[key] = Rehearsal(words, tagged, complete)
        return self._rehearsals[key]

    @cached_property
    def _rehearsals(self) -> dict[tuple[bytes, bytes], Rehearsal]:
        return {}

    def identity(self) -> Identity:
        return {**super().identity(), "tokens": _writing_of(self.data)}

    def show(self, inputs: Iterable[object], predictions: Iterable[Annotated]) -> str:
        return with_annotation(predictions)

    def tally(self, data: Examples, predictions: Sequence[Annotated]) -> list[tuple[float, float]]:
        return super().tally(data, _trees(predictions))

    def details(self, data: Examples, predictions: Sequence[Any]) -> Details:
        details = super().details(data, _trees(predictions))
        columns = filter(None, (_column_score(name, data, predictions) for name in COLUMNS))
        return {**details, "further_scores": [*columns, *details["further_scores"]]}


def _writing_of(data: Examples) -> str:
    return digest([(opens_paragraph(one), tokens_of(one)) for one in data])


def _trees(predictions: Iterable[Annotated]) -> list[Arcs]:
    return [list(zip(one["head"], one["deprel"], strict=True)) for one in predictions]


def _column_score(
    column: str, data: Examples, predictions: Sequence[Annotated]
) -> FurtherScore | None:
    """On the sentences that have it. As in `udeval`, any lemma is right for a word without one."""
    counts = has_column(column, Words(data.items))
    true, predicted = (
        [cell for one in compress(part, counts) for cell in one[column]]
        for part in (data, predictions)
    )
    if set(true) <= {ABSENT}:
        return None
    is_right = [
        sorted(gold.split("|")) == sorted(own.split("|")) or (gold, column) == (ABSENT, LEMMA)
        for gold, own in zip(true, predicted, strict=True)
    ]
    score = sum(is_right) / len(is_right)
    return {"name": _TITLES[column], "score": score, "count": len(is_right), "counted": "words"}
