"""How the learners of a model before version 3 got their table, so that it predicts as it did."""

from dataclasses import replace
from functools import partial

from gaopt.columns.encodings import DENSE, all_ngrams
from gaopt.columns.operations.ngrams import Ngrams
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.table.pipelines.decoder import encoding_of

# These classes were not known as those of a named learner.
_UNKNOWN = (
    "sklearn.ensemble:ExtraTreesClassifier",
    "sklearn.ensemble:ExtraTreesRegressor",
    "sklearn.neural_network:MLPClassifier",
)


def earlier_entrant(entrant: Entrant) -> Entrant:
    """XGBoost took a zero beside n-grams for a missing value, and n-grams came unsorted."""
    encoding = DENSE if entrant.name in _UNKNOWN else encoding_of(entrant.learner)
    if encoding is None or entrant.learner.encoding is None:
        return entrant
    if encoding.text is all_ngrams:
        encoding = replace(encoding, text=partial(Ngrams.of, weighs=True, sorts=False))
    learner = replace(entrant.learner, encoding=replace(encoding, writes_zeros=False))
    return replace(entrant, learner=learner)
