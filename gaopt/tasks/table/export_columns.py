"""A fitted model's steps before its learner, as scikit-learn's own parts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.utils import check_array

from gaopt.datasets.arrays import Schema
from gaopt.datasets.dates import as_moments
from gaopt.tasks.table.derived import AS_TEXT, CALENDAR
from gaopt.tasks.table.encoding import Encode
from gaopt.tasks.table.steps import RARE

AS_NUMBERS = partial(check_array, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False)
AS_COLUMN = methodcaller("reshape", -1, 1)
# NumPy takes no word for a missing date and no space before a zone, and it warns even of UTC.
_UNREAD = re.compile(r"\A\D*\Z| ?(Z|\+00:00)\Z| (?=[+-])")
_TIDIED = partial(map, partial(_UNREAD.sub, "")), list
AS_MOMENTS = (*AS_TEXT, *_TIDIED, partial(np.array, dtype="datetime64[s]"))


class Source(NamedTuple):
    """A column of the table, or what `steps` make of it."""

    column: int
    steps: Sequence[Any] = ()
    spellings: Mapping[Any, Any] = {}


class Part(NamedTuple):
    columns: int | list[int]  # A number gives the steps a vector, and a list a table.
    steps: Sequence[Any]  # Estimators and functions.


def chain(*steps: Any) -> Pipeline:
    return make_pipeline(*(s if hasattr(s, "fit") else FunctionTransformer(s) for s in steps))


def exported_columns(
    model: Pipeline, schema: Schema, dates: Mapping[int, list[str]], rows: Any
) -> list[tuple[str, Any]]:
    """Fitted steps that give the learner of `model` the same numbers.

    `dates` has the distinct cells of each column of dates, and `rows` are any few of the table.
    """
    chosen, steps = model[0].columns, model.named_steps
    spellings = {column: own or {None: ""} for column, own in schema.spellings.items()}
    sources = [Source(column, (), spellings.get(column, {})) for column in chosen]
    for place in () if "derive" in steps and steps["derive"].dates else range(len(chosen)):
        if (column := chosen[place]) in dates:  # As symbols, in whatever form they come.
            moments = map(str, as_moments(np.array(dates[column], dtype=object)))
            sources[place] = Source(
                column, AS_MOMENTS, dict(zip(moments, dates[column], strict=True))
            )
    parts = _derived(steps["derive"], sources) if "derive" in steps else _encoded(steps, sources)
    is_sparse = sparse.issparse(model[:-1].transform(rows))
    named = [(f"part{n}", chain(*part.steps), part.columns) for n, part in enumerate(parts, 1)]
    columns = ColumnTransformer(named, sparse_threshold=float(is_sparse)).fit(rows)
    if schema.is_named:  # It then takes a data frame's columns by name.
        columns.feature_names_in_ = np.array(schema.names, dtype=object)
    return [("columns", columns), *[("sparse", FunctionTransformer(sparse.csr_matrix))] * is_sparse]


def _derived(derive: Any, sources: Sequence[Source]) -> Iterator[Part]:
    if derive.rest_:
        yield from _encoded(derive.rest_.named_steps, [sources[i] for i in derive.others_])
    if derive.calendar_:
        columns = (sources[place].column for place in derive.dates)
        parts = [Source(one, (*AS_MOMENTS, *way)) for one in columns for way in CALENDAR.values()]
        yield from _encoded({"encode": derive.calendar_}, parts)
    for place, ngrams in zip(derive.text, derive.ngrams_, strict=True):
        yield Part(sources[place].column, [*AS_TEXT, FrozenEstimator(ngrams)])


def _encoded(steps: Mapping[str, Any], sources: Sequence[Source]) -> Iterator[Part]:
    """In the order of `Encode`: real columns, then indicators."""
    encode, represent = steps.get("encode"), steps.get("represent")
    columns = [source.column for source in sources]
    if encode is None:
        has_symbols = any(source.spellings for source in sources)
        yield Part(columns, [partial(np.asarray, dtype=object) if has_symbols else AS_NUMBERS])
        return
    weights = np.array(encode.weights or [1.0] * len(sources))
    if not encode.columns_:  # Numbers that are at most scaled, and may be sparse.
        factors = weights / encode.scaler_.scale_ if encode.scaler_ else weights
        scale = methodcaller("__matmul__", sparse.diags(factors))
        yield Part(columns, [AS_NUMBERS, sparse.csr_matrix, scale])
        return
    indicators = []
    for is_plain, run in groupby(range(len(sources)), partial(_is_plain, encode, sources)):
        for places in [list(run)] if is_plain else ([place] for place in run):
            first, source, weight = places[0], sources[places[0]], weights[places]
            if encode.numeric[first] and encode.style != "binned":
                yield from _reals(encode, _numbers([sources[i] for i in places]), places, weight)
                continue
            part, count = _codes(encode, represent, source, first)
            if encode.style == "ordinal":
                yield part
            else:
                hot = OneHotEncoder(categories=[np.arange(float(count))], handle_unknown="ignore")
                indicators.append(Part(part.columns, [*part.steps, hot, *_times(weight[0])]))
    yield from indicators


def _is_plain(encode: Encode, sources: Sequence[Source], place: int) -> bool:
    """A run of such numbers takes one part, so that a wide table does not need thousands."""
    if not encode.numeric[place] or sources[place].steps or encode.style == "binned":
        return False
    return encode.columns_[place] if encode.style == "ordinal" else not encode.columns_[place][2]


def _numbers(sources: Sequence[Source]) -> Part:
    if sources[0].steps:
        return Part(sources[0].column, [*sources[0].steps, AS_COLUMN])
    as_dense = AS_NUMBERS, sparse.csr_matrix, methodcaller("toarray")  # Whichever it was.
    return Part([source.column for source in sources], as_dense)


def _reals(encode: Encode, read: Part, places: list[int], weights: Any) -> Iterator[Part]:
    learned = [encode.columns_[place] for place in places]
    if encode.style == "ordinal":
        yield read if learned[0] else Part(read.columns, [*read.steps, np.zeros_like])
        return
    scaler = StandardScaler().fit(np.zeros((1, len(places))))
    scaler.mean_, scaler.scale_, flagged = np.array(learned, dtype=float).T
    scaler.var_ = scaler.scale_**2
    fill = SimpleImputer(strategy="constant", fill_value=0, keep_empty_features=True)
    yield Part(read.columns, [*read.steps, FrozenEstimator(scaler), fill, *_times(weights)])
    if flagged[0]:
        yield Part(read.columns, [*read.steps, MissingIndicator(features="all"), *_times(weights)])


def _codes(encode: Encode, represent: Any, source: Source, place: int) -> tuple[Part, int]:
    """A part that gives each cell its number in `encode`, or NaN; and how many there are."""
    learned = encode.columns_[place]
    edges = learned if encode.numeric[place] else represent and represent.edges_.get(place)
    if edges is not None:
        read = _numbers([source])
        steps = [*read.steps, partial(np.searchsorted, np.append(edges, np.inf))]  # NaN comes last.
        if encode.numeric[place]:
            return Part(read.columns, steps), len(edges) + 2
        codes = [learned.get(f"bin {code}", np.nan) for code in range(len(edges) + 2)]
        return Part(read.columns, [*steps, np.array(codes, float).take]), len(learned)
    common = represent.common_.get(place) if represent else None
    # Cells are compared as text, since a data frame may hold 7 or True where a file had words.
    symbols = {"": source.spellings.get(None)}
    for cell, symbol in source.spellings.items():
        if cell is not None:
            symbols[str(cell)] = symbols[str(cell).removesuffix(".0")] = symbol
    symbols |= {str(symbol): symbol for symbol in common or learned if symbol is not None}
    texts = sorted(symbols)
    pooled = (s if common is None or s in common else RARE for s in map(symbols.get, texts))
    codes = [learned.get(symbol, np.nan) for symbol in (*pooled, RARE)]
    number = OrdinalEncoder(
        categories=[texts], dtype=np.intp, handle_unknown="use_encoded_value", unknown_value=-1
    )
    as_text = *AS_TEXT, partial(np.array, dtype=object), AS_COLUMN
    steps = [*source.steps, *as_text, number, np.array(codes, float).take]
    return Part(source.column, steps), len(learned)


def _times(weights: Any) -> list[Any]:
    return [methodcaller("__mul__", weights)] if np.any(weights != 1) else []
