"""What a candidate's fits meet in a table. `CORRECTIONS` tells outdated scores by these names."""

from collections.abc import Sequence

import numpy as np

from gaopt.columns.encodings import MOST_DENSE_VALUES
from gaopt.columns.frames import is_sparse
from gaopt.columns.kinds import Kind
from gaopt.columns.operations.boosting import FitSinglePrecision
from gaopt.columns.operations.numeric import is_constant
from gaopt.columns.typed import Numbers
from gaopt.datasets.folds import Fold
from gaopt.space.candidate import Candidate
from gaopt.tasks.table.pipelines.decoder import Decoder, encoding_of


def kinds_read(decoder: Decoder, folds: Sequence[Fold], candidate: Candidate) -> set[str]:
    """The candidate has all the features that any of the folds may keep."""
    data, recipe, columns = decoder.data, decoder.recipe(candidate), set(candidate.features)
    is_quantity, choices = decoder.target.is_quantity, recipe.choices
    texts = (text for column in choices.text for text in decoder.table.texts(column))
    found = {
        "dates": bool(columns.intersection(data.dates)),
        "text": bool(columns.intersection(data.text)),
        "retyped": bool(columns.intersection(data.retyped)),
        "sparse": is_sparse(data.X),
        "weights": decoder.target.weights is not None,
        "calendar": bool(choices.dates),
        "text beyond ASCII": not all(map(str.isascii, texts)),
        "standard units": decoder.has_standard_units(recipe.entrant),
        "mistaken sample": bool(recipe.sample) and is_quantity != (data.y.dtype.kind == "f"),
    }
    encoding = encoding_of(recipe.entrant.learner)
    if encoding and encoding.is_ordinal:
        symbolic = [c for c in choices.plain if decoder.schema.kind(c) is not Kind.NUMBERS]
        sizes = [len(decoder.table.symbols(column).counts()) for column in symbolic]
        found["symbols"] = bool(sizes or choices.bins)
        found["many symbols"] = max(sizes, default=0) > MOST_DENSE_VALUES
    numeric = [column for column in choices.plain if choices.gives_numbers(column, decoder.schema)]
    if decoder.stays_sparse(recipe.entrant.learner):  # Most such tables have a column of zeros.
        found["constant"] = bool(encoding and encoding.numbers_first)
    elif encoding and encoding.is_ordinal and numeric:
        moves = FitSinglePrecision(()).fit([decoder.table.numbers(numeric)], None)
        found["far"] = any(map(np.any, moves.values()))
    elif encoding and encoding.numbers_first and numeric:
        numbers = decoder.table.numbers(numeric)
        found["constant"] = any(_has_constant(numbers[train]) for train, _ in folds)
    return {kind for kind, is_read in found.items() if is_read}


def _has_constant(numbers: Numbers) -> bool:
    return bool(is_constant(np.fmin.reduce(numbers), np.fmax.reduce(numbers)).any())
