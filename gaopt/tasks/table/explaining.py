"""What a table's model can say about itself."""

from collections.abc import Sequence
from typing import Any

from gaopt.datasets.dataset import Dataset
from gaopt.runs.records import Explanation
from gaopt.space.candidate import Candidate
from gaopt.tasks.table.decoder import Decoder
from gaopt.tasks.table.timbl_options import timbl_options


def explanation(
    model: Any, members: Sequence[Candidate], decoder: Decoder, data: Dataset
) -> Explanation:
    learner = model[-1] if len(members) == 1 else None
    options = note = rules = None
    if hasattr(decoder.recipe(members[0]).entrant.estimator, "timbl_options"):
        options, note = timbl_options(model, members, data)
    if learner is not None and hasattr(learner, "rules_text"):
        names = model[:-1].get_feature_names_out(list(data.feature_names)).tolist()
        rules = learner.rules_text(names).splitlines()
    return {"timbl_options": options, "timbl_note": note, "rules": rules}
