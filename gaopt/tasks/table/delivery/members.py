"""From trained pipelines to the members of a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.pipeline import Pipeline

from gaopt.columns.frames import take_rows
from gaopt.columns.operation import Fitted
from gaopt.columns.operations.given import OnlyColumn
from gaopt.columns.operations.reading import ReadAsGiven, ReadNumbers, ReadSparseNumbers
from gaopt.columns.schema import Schema
from gaopt.columns.table import Table
from gaopt.models.heads.bagged import bagged_head
from gaopt.models.heads.estimators import Live, Untrained
from gaopt.models.heads.head import Estimator
from gaopt.models.heads.units import Restored
from gaopt.models.table_model import Member, TableModel, vote_weights
from gaopt.registry import resolve
from gaopt.search.quiet import ignoring
from gaopt.space.candidate import Candidate, Team, class_weights
from gaopt.tasks.table.pipelines.decoder import Decoder
from gaopt.tasks.table.pipelines.standard import units_of
from gaopt.tasks.table.pipelines.steps import Prepare

CHECKED_ROWS = 200
_MOST_HINTS = 1000
_NO_PLAN = Fitted(ReadNumbers(()), {})


def table_model(decoder: Decoder, team: Team, pipelines: Sequence[Pipeline | None]) -> TableModel:
    """A member whose pipeline is None, or has no head that answers as it does, is `Untrained`."""
    schema, members = _schema(decoder, team), []
    is_quantity, count = decoder.target.is_quantity, len(team.members)
    votes = count > 1 and not (is_quantity or team.weights)
    weights = vote_weights(count) if votes else team.weights or [1.0] * count
    for candidate, pipeline, weight in zip(team.members, pipelines, weights, strict=True):
        members.append(replace(_as_arrays(decoder, candidate, pipeline, schema), weight=weight))
    classes = decoder.target.classes
    labels = () if classes is None else tuple(classes.tolist())
    return TableModel(schema, tuple(members), labels, votes, class_weights(team.rule, labels))


def pipelines_of(trained: Estimator) -> list[Pipeline]:
    """Each member's, of a trained team."""
    return [trained] if isinstance(trained, Pipeline) else trained.estimators_


def live_member(decoder: Decoder, pipeline: Pipeline, cause: str = "") -> Member:
    """The pipeline's own learner as the head."""
    step, head = pipeline[0], Live(pipeline[-1], decoder.target.classes, cause, units_of(pipeline))
    everything = Fitted(ReadAsGiven(tuple(range(len(decoder.schema.names)))), {})
    if isinstance(step, Prepare) and step.frame_library:
        return Member(everything, replace(head, estimator=pipeline, units=None))
    if isinstance(step, Prepare):
        return Member(step.fitted_, head)
    if step.is_vector:
        return Member(Fitted(OnlyColumn.of(everything.operation), {}, (everything,)), head)
    return Member(everything, head)


def _as_arrays(
    decoder: Decoder, candidate: Candidate, pipeline: Pipeline | None, schema: Schema
) -> Member:
    recipe = decoder.recipe(candidate)
    learner = recipe.entrant.learner
    if pipeline is None or learner.head is None or not isinstance(pipeline[0], Prepare):
        return Member(_NO_PLAN, Untrained("is trained from them on loading"))
    plan = pipeline[0].fitted_
    if learner.encoding == "plain":  # A user's estimator, whose table a head takes as numbers.
        read = ReadSparseNumbers if schema.is_sparse else ReadNumbers
        plan = Fitted(read(candidate.features), {})
    elif learner.takes_cells:  # Of those, only the trivial learner has a head, which reads nothing.
        plan = _NO_PLAN
    n_rows = len(decoder.table)
    rows = np.unique(np.linspace(0, n_rows - 1, CHECKED_ROWS).astype(np.intp))
    table, live = Table(schema, take_rows(decoder.data.X, rows)), live_member(decoder, pipeline)
    head_of = resolve(learner.head)
    try:
        with ignoring(Warning):
            head = bagged_head(pipeline[-1], head_of) if recipe.bagging else head_of(pipeline[-1])
            assert isinstance(live.head, Live)
            bare = replace(live.head, units=None)
            is_exact = bare.agrees_with(live.plan.apply(table), head, plan.apply(table))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # A setting, or a release of its library, that the head does not know.
        return Member(_NO_PLAN, Untrained(f"could not be stored as arrays ({error!r})"))
    if not is_exact:
        return Member(_NO_PLAN, Untrained("gave other answers when it was stored as arrays"))
    if units := units_of(pipeline):
        head = Restored(head, units.centre, units.spread)
    return Member(plan, head)


def _schema(decoder: Decoder, team: Team) -> Schema:
    """With the symbols of the columns in use. Of the others, it has some that repeat.

    Those only help to tell a file's header from its first row.
    """
    used = set(decoder.columns_read(team))
    schema = decoder.table.learned_schema(used)
    hints = {}
    for column in schema.symbols.keys() - used:
        counts = decoder.table.symbols(column).counts()
        hints[column] = tuple(symbol for symbol, n in counts.items() if n > 1)[:_MOST_HINTS]
    return replace(schema, symbols={**schema.symbols, **hints})
