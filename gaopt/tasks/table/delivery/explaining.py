"""What a table's model can say about itself, and about each of its predictions."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from sklearn.pipeline import Pipeline

from gaopt.columns.frames import AnyTable, column_values, is_null
from gaopt.columns.spelling import as_text
from gaopt.columns.table import Table
from gaopt.datasets.dataset import Dataset
from gaopt.models.heads.estimators import Live
from gaopt.models.heads.head import Estimator
from gaopt.models.heads.memory import Memory
from gaopt.models.heads.rules import Rules
from gaopt.models.table_model import TableModel
from gaopt.runs.records import Explanation
from gaopt.space.candidate import Candidate
from gaopt.tasks.table.delivery.equation import equation
from gaopt.tasks.table.pipelines.decoder import Decoder
from gaopt.tasks.table.pipelines.sampling import sampled_rows
from gaopt.tasks.table.timbl.options import timbl_options
from gaopt.text import printable

MOST_NEIGHBOURS = 500  # Shown for one row. A node of a tree may hold every training row.


def explanation(trained: Estimator, members: Sequence[Candidate], decoder: Decoder) -> Explanation:
    """The rules, the feature weights, an equation or TiMBL's options, for a learner with any."""
    learner, recipe = trained[-1] if len(members) == 1 else None, decoder.recipe(members[0])
    found: Explanation = {"timbl_options": None, "timbl_note": None, "rules": None}
    if hasattr(recipe.entrant.estimator, "timbl_options"):
        options = timbl_options(trained, members, recipe, decoder.data)
        found["timbl_options"], found["timbl_note"] = options
    if learner is not None and hasattr(learner, "feature_weights_"):
        names = trained[0].get_feature_names_out().tolist()
        found["feature_weights"] = dict(zip(names, learner.feature_weights_.tolist(), strict=True))
    if learner is not None and hasattr(learner, "rules_text"):
        names = [printable(name) for name in trained[0].get_feature_names_out()]
        found["rules"] = learner.rules_text(names).splitlines()
    if isinstance(trained, Pipeline) and (written := equation(trained, recipe, decoder)):
        found["equation"] = written
    return found


def gives_reasons(model: TableModel) -> bool:
    """Whether it is one list of rules, or one memory of neighbours."""
    head = model.members[0].head
    has_neighbours = isinstance(head, Live) and hasattr(head.estimator, "neighbors")
    return len(model.members) == 1 and (has_neighbours or isinstance(head, Memory | Rules))


def reasons(
    model: TableModel, X: AnyTable, training: Callable[[], tuple[Dataset, Pipeline]]
) -> Iterator[list[str]]:
    """For each row of `X`, the rule that fired, or the training rows that voted."""
    (member,) = model.members
    seen = member.plan.apply(Table(model.schema, X))
    if isinstance(head := member.head, Rules):
        names = [printable(name) for name in member.plan.names(model.schema.names)]
        rules = head.spelled(names)
        yield from ([f"rule {rule + 1}: {rules[rule]}"] for rule in head.fired(seen))
        return
    data, pipeline = training()
    rows, features = sampled_rows(pipeline, data.y), member.plan.operation.table_columns()
    columns = [column_values(data.X, feature) for feature in sorted(set(features))]

    @cache
    def described(row: int) -> str:
        cells = ", ".join("?" if is_null(c[row]) else as_text(c[row]) for c in columns)
        return printable(f"row {row + 1}, class {data.y[row]}: {cells}")

    for voters in pipeline[-1].neighbors(seen):
        nearest = zip(rows[voters.rows[:MOST_NEIGHBOURS]], voters.distances, strict=False)
        lines = [f"distance {distance:.6g}, {described(row)}" for row, distance in nearest]
        if more := len(voters.rows) - len(lines):
            lines.append(f"and {more:,} more")
        yield lines
