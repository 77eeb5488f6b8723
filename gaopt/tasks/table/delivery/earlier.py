"""How the learners of a model before version 3 got their table, so that it predicts as it did."""

from dataclasses import replace
from functools import partial

from sklearn.base import clone

from gaopt.columns import encodings
from gaopt.columns.encodings import Encoding
from gaopt.columns.operation import Plan
from gaopt.columns.operations.ngrams import MostTelling, Ngrams
from gaopt.columns.operations.numeric import ScaleSparse, Standardise
from gaopt.tasks.entrants import Entrant
from gaopt.tasks.table.pipelines.decoder import encoding_of

CALENDAR = ("year", "month", "weekday", "hour")
# These classes were not known as those of a named learner.
_UNKNOWN = (
    "sklearn.ensemble:ExtraTreesClassifier",
    "sklearn.ensemble:ExtraTreesRegressor",
    "sklearn.neural_network:MLPClassifier",
)
_ARGUMENTS = {"lightgbm": {"min_data_per_group": 100, "cat_smooth": 10}}


def earlier_entrant(entrant: Entrant) -> Entrant:
    """The same learner with the arguments and the encoding that it had then."""
    learner, estimator = entrant.learner, entrant.estimator
    if entrant.name in _ARGUMENTS:
        estimator = clone(estimator).set_params(**_ARGUMENTS[entrant.name])
    if encoding := encodings.DENSE if entrant.name in _UNKNOWN else encoding_of(learner):
        learner = replace(learner, encoding=earlier_encoding(encoding))
    return replace(entrant, estimator=estimator, learner=learner, is_earlier=True)


def earlier_encoding(encoding: Encoding) -> Encoding:
    """XGBoost took a zero beside n-grams for a missing value, and a date had no day."""
    encoding = replace(encoding, writes_zeros=False, calendar=CALENDAR)
    if encoding.numbers == Standardise.of:
        encoding = replace(encoding, numbers=partial(Standardise.of, mutes_constants=False))
    if encoding.sparse_numbers == ScaleSparse.of:
        encoding = replace(encoding, sparse_numbers=partial(ScaleSparse.of, mutes_constants=False))
    if encoding.numbers is encodings.for_single_precision:
        ordinal = encodings.ORDINAL
        encoding = replace(encoding, numbers=ordinal.numbers, symbols=ordinal.symbols)
    if encoding.text is encodings.all_ngrams:
        return replace(
            encoding, text=partial(Ngrams.of, weighs=True, sorts=False, any_script=False)
        )
    return replace(encoding, text=partial(_telling_ngrams, weighs=not encoding.gives_cells))


def _telling_ngrams(texts: Plan, weighs: bool) -> Plan:
    ngrams = Ngrams.of(texts, weighs=weighs, any_script=False)
    return MostTelling.of(ngrams, count=encodings.MOST_DENSE_NGRAMS, counts_weights=False)
