"""Features of free text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from scipy import sparse

from gaopt.columns.frames import Cells
from gaopt.columns.operation import Operation, State
from gaopt.columns.operations.words import LETTERS, words_of
from gaopt.columns.spelling import hashed
from gaopt.columns.target import Target
from gaopt.columns.typed import Floats, Numbers, SparseNumbers, Texts

MOST_NGRAMS = 50_000


@dataclass(frozen=True)
class Ngrams(Operation[Texts]):
    """A column for each common n-gram: 1 if it occurs, or if `weighs` its tf-idf.

    With tf-idf, counts are logarithmic and each row has length 1.
    """

    weighs: bool
    sorts: bool = True  # Manhattan distances need it. Models of release 1.1 were trained without.
    any_script: bool = True  # Without it, as in those models, a word is a run of bare letters.

    def ngrams_of(self, text: str) -> list[str]:
        """Its words in lower case, and each pair of neighbours."""
        words = words_of(text) if self.any_script else LETTERS.findall(text.lower())
        return words + [f"{first} {second}" for first, second in pairwise(words)]

    def fit_apply(self, columns: Sequence[Texts], target: Target | None) -> tuple[State, object]:
        # Predicting needs no scikit-learn.
        from sklearn.feature_extraction.text import TfidfVectorizer

        if not any(map(self.ngrams_of, columns[0])):  # A learner needs a column, if only of zeros.
            state = {"places": {"": 0}, "idf": np.ones(1), "is_rare": np.zeros(1, dtype=bool)}
            return state, self.apply(state, columns)
        counter = TfidfVectorizer(
            analyzer=self.ngrams_of, max_features=MOST_NGRAMS, sublinear_tf=True
        )
        if not self.weighs:
            counter.set_params(binary=True, norm=None, use_idf=False)
        matrix = counter.fit_transform(columns[0])
        if self.sorts:
            matrix.sort_indices()
        places = {ngram: place for place, ngram in enumerate(counter.get_feature_names_out())}
        is_rare = np.bincount(matrix.indices, minlength=len(places)) == 1
        idf = counter.idf_ if self.weighs else None
        return {"places": places, "idf": idf, "is_rare": is_rare}, matrix

    def masked(self, state: State, masks: Mapping[str, str], salt: str) -> State:
        places = state["places"].items()
        hidden = {hashed(ngram, salt) if state["is_rare"][i] else ngram: i for ngram, i in places}
        return {**state, "places": hidden, "salt": salt}

    def apply(self, state: State, columns: Sequence[Texts]) -> SparseNumbers:
        places, found, ends = state["places"], list[int](), [0]
        for text in columns[0]:
            ngrams = self.ngrams_of(text)
            if salt := state.get("salt"):
                ngrams = [ngram if ngram in places else hashed(ngram, salt) for ngram in ngrams]
            found += [places[ngram] for ngram in ngrams if ngram in places]
            ends.append(len(found))
        shape = len(ends) - 1, len(places)
        counts = sparse.csr_matrix((np.ones(len(found)), np.array(found, np.int32), ends), shape)
        counts.sum_duplicates()
        if not self.weighs:
            counts.data[:] = 1
            return counts
        counts.data = (np.log(counts.data) + 1) * state["idf"][counts.indices]
        rows = np.repeat(np.arange(shape[0]), np.diff(counts.indptr))
        counts.data /= np.sqrt(np.bincount(rows, counts.data**2))[rows]
        return counts

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        return [f"{names[0]}:{ngram}" for ngram in state["places"]]


@dataclass(frozen=True)
class MostTelling(Operation[SparseNumbers]):
    """The `count` columns that say most about the target, written out in full."""

    count: int
    counts_weights: bool = True  # Models of release 1.1 did not.

    uses_target = True
    is_cross_fitted = False

    def fit(self, columns: Sequence[SparseNumbers], target: Target | None) -> State:
        from sklearn.feature_selection import SelectKBest, chi2, f_regression

        assert target is not None
        count = min(self.count, columns[0].shape[1])
        measure = f_regression if target.is_quantity else chi2
        if self.counts_weights and target.weights is not None:
            measure = _weighted_correlation if target.is_quantity else _weighted_chi_squared
            measure = partial(measure, shares=target.weights / target.weights.sum())
        chooser = SelectKBest(measure, k=count)
        with np.errstate(all="ignore"):
            return {"kept": chooser.fit(columns[0], target.values).get_support(indices=True)}

    def apply(self, state: State, columns: Sequence[SparseNumbers]) -> Numbers:
        return columns[0][:, state["kept"]].toarray()

    def names(self, state: State, names: Sequence[str]) -> Sequence[str]:
        return [names[column] for column in state["kept"]]


def _weighted_chi_squared(X: SparseNumbers, y: Cells, shares: Floats) -> Floats:
    """Rounded, so that the scale of the weights breaks no tie."""
    by_class = sparse.csr_matrix((shares, (np.unique(y, return_inverse=True)[1], range(len(y)))))
    observed = (by_class @ X).toarray()
    expected = np.outer(by_class.sum(axis=1), observed.sum(axis=0))
    return np.nansum((observed - expected) ** 2 / expected, axis=0).round(12)


def _weighted_correlation(X: SparseNumbers, y: Floats, shares: Floats) -> Floats:
    """Its square, rounded likewise."""
    centred = y - shares @ y
    variances = X.power(2).T @ shares - (X.T @ shares) ** 2
    squares = (X.T @ (shares * centred)) ** 2 / (variances * (shares @ centred**2))
    return np.where(variances > 1e-12, squares, 0).round(12)
