"""The pipeline steps that releases 1.0 and 1.1 pickled. Each becomes today's as it is loaded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn import ensemble, neural_network
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

from gaopt.columns import encodings
from gaopt.columns.frames import AnyTable, Cells, as_dense, as_table, column_values, take_columns
from gaopt.columns.numbers import as_numbers
from gaopt.columns.operation import Fitted, Plan, State
from gaopt.columns.operations.calendar import CalendarPart
from gaopt.columns.operations.given import Replace
from gaopt.columns.operations.joining import JoinMatrix
from gaopt.columns.operations.ngrams import MostTelling, Ngrams
from gaopt.columns.operations.numeric import BinNumbers, BinSymbols, ScaleSparse, Standardise
from gaopt.columns.operations.reading import (
    ReadAsGiven,
    ReadMoments,
    ReadNumbers,
    ReadSymbols,
    ReadTexts,
)
from gaopt.columns.operations.symbolic import Pool
from gaopt.columns.planning import Choices, as_given, encoded
from gaopt.columns.schema import Schema as NewSchema
from gaopt.columns.spelling import as_text
from gaopt.datasets.dataset import default_names
from gaopt.tasks.table.delivery.earlier import CALENDAR, earlier_encoding
from gaopt.tasks.table.pipelines.steps import Prepare

Pickled: TypeAlias = dict[str, Any]  # An old object's attributes.
_ENCODINGS = {
    "one-hot": earlier_encoding(encodings.ONE_HOT),
    "dense": earlier_encoding(encodings.DENSE),
    "binned": earlier_encoding(encodings.BINNED),
    "ordinal": earlier_encoding(encodings.SPARSE_ORDINAL),
}


class _Former:
    def __setstate__(self, old: Pickled) -> None:
        new = self._today(old)
        self.__class__ = type(new)  # type: ignore[assignment]
        vars(self).update(vars(new))

    def _today(self, old: Pickled) -> object:
        raise NotImplementedError


class Unused:
    """What an old run had cached. Today's reads its folder again."""


class Schema:
    """Release 1.1's. Only the selection that holds it reads its attributes."""


class _Pick(TransformerMixin, BaseEstimator):
    """These columns, or with `drops` all others, of a table whose width need not be known."""

    def __init__(self, columns: Sequence[int], dense: bool = False, drops: bool = False) -> None:
        self.columns, self.dense, self.drops = columns, dense, drops

    def fit(self, X: AnyTable, y: object = None) -> Self:
        return self

    def transform(self, X: AnyTable) -> AnyTable:
        X = as_table(X)
        X = take_columns(X, self._kept(X.shape[1]))
        return as_dense(X) if self.dense else X

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Cells:
        names = default_names(max(self.columns) + 1) if input_features is None else input_features
        return np.array(names, dtype=object)[self._kept(len(names))]

    def _kept(self, width: int) -> list[int]:
        return sorted(set(range(width)) - set(self.columns)) if self.drops else list(self.columns)


class SelectColumns(_Former):
    def _today(self, old: Pickled) -> object:
        columns, dense = tuple(old["columns"]), old.get("dense", False)
        if "n_features_in_" not in old:  # Unfitted, it does not know how many columns there are.
            return _Pick(columns, dense)
        labels, known = old["labels_"], old.get("schema_")
        names = default_names(old["n_features_in_"]) if labels is None else tuple(map(str, labels))
        schema = NewSchema(names, {}, is_named=labels is not None)
        if known is None:
            return _fitted(schema, ReadAsGiven(columns, dense), {})
        schema = NewSchema(known.names, {}, is_named=known.is_named)
        select = _fitted(schema, ReadAsGiven(columns, dense or not known.is_sparse), {})
        if known.is_sparse:
            return select
        spell = partial(_as_in_its_file, [known.spellings.get(column) for column in columns])
        respell = FunctionTransformer(spell, feature_names_out="one-to-one")
        return Pipeline([("select", select), ("spell", respell)])


class Represent(_Former):
    def _today(self, old: Pickled) -> object:
        count = len(old["bins"] or old["pool"])
        bin_as = BinSymbols if old["as_symbols"] else BinNumbers
        changed: dict[int, Plan] = {}
        states: dict[Plan, State] = {}
        for place, bins in enumerate(old["bins"]):
            if bins:
                changed[place] = bin_as.of(ReadNumbers((place,)), count=bins)
                states[changed[place]] = {"edges": old.get("edges_", {}).get(place)}
        symbols = {}
        for place, least in enumerate(old["pool"]):
            if least > 1:
                changed[place] = Pool.of(ReadSymbols((place,)), least=least)
                symbols[place] = _texts(old.get("common_", {}).get(place, ()))
                states[changed[place]] = {"common": dict.fromkeys(symbols[place], least)}
        whole = ReadAsGiven(tuple(range(count)))
        plan = Replace.of(whole, *changed.values(), places=tuple(changed))
        schema = NewSchema(default_names(count), symbols, is_named=False)
        return _fitted(schema, plan, states) if "edges_" in old else Prepare(schema, plan)


class Encode(_Former):
    def _today(self, old: Pickled) -> object:
        numeric, learned = old["numeric"], old.get("columns_")
        symbols = {
            place: _texts(learned[place] if learned else ())
            for place, is_number in enumerate(numeric)
            if not is_number
        }
        is_sparse = old.get("scaler_") is not None or old.get("passes_sparse_", False)
        names = default_names(len(numeric))
        schema = NewSchema(names, symbols, is_named=False, is_sparse=is_sparse)
        weights = {i: weight for i, weight in enumerate(old["weights"] or ()) if weight != 1}
        choices = Choices(tuple(range(len(numeric))), weights=weights)
        if old["style"] == "plain":
            plan = as_given(schema, choices, dense=False)
        else:
            plan = encoded(schema, choices, _ENCODINGS[old["style"]], is_sparse)
        if learned is None:
            return Prepare(schema, plan)
        return _fitted(schema, plan, {part: self._state(part, old) for part in _parts(plan)})

    def _state(self, operation: Plan, old: Pickled) -> State:
        if isinstance(operation, ScaleSparse):
            return {"mean": old["scaler_"].mean_, "spread": old["scaler_"].scale_}
        if not (old["columns_"] and operation.inputs) or operation.inputs[0].inputs:
            return {}  # Only what directly follows a reading has learned anything.
        learned = [old["columns_"][column] for column in operation.table_columns()]
        if isinstance(operation, Standardise):
            mean, spread, flagged = np.array(learned, dtype=float).T
            return {"mean": mean, "spread": spread, "flagged": np.flatnonzero(flagged)}
        if isinstance(learned[0], dict):
            return {"ranks": {text: rank for rank, text in enumerate(_texts(learned[0]))}}
        if old["style"] == "binned":
            return {"edges": learned[0]}
        return {"empty": ~np.array(learned)}


class Derive(_Former):
    """It becomes a union of the other columns' steps, the calendar's, and each text's."""

    def _today(self, old: Pickled) -> object:
        dates, text, is_fitted = old["dates"], old["text"], "ngrams_" in old
        is_cells, is_dense = old["style"] is None, old["needs_dense"]
        branches = []
        others = _Pick(dates + text, drops=True)
        if old.get("others_", old["rest"] or is_cells):
            branches.append(_in_turn(others, old.get("rest_", old["rest"])))
        if dates:
            schema = NewSchema(default_names(len(dates)), {}, tuple(range(len(dates))), (), False)
            moments = [ReadMoments((place,)) for place in schema.dates]
            plan: Plan = JoinMatrix.of(
                *(CalendarPart((m,), part) for m in moments for part in CALENDAR)
            )
            if is_fitted or is_cells:
                calendar = _in_turn(_fitted(schema, plan, {}), old.get("calendar_"))
            else:
                choices = Choices((), schema.dates)
                calendar = Prepare(
                    schema, encoded(schema, choices, _ENCODINGS[old["style"]], False)
                )
            branches.append(_in_turn(_Pick(dates), calendar))
        for place, column in enumerate(text):
            schema = NewSchema(default_names(1), {}, text=(0,), is_named=False)
            ngrams = plan = Ngrams.of(ReadTexts((0,)), weighs=not is_cells, any_script=False)
            if is_dense:
                plan = MostTelling.of(
                    ngrams, count=encodings.MOST_DENSE_NGRAMS, counts_weights=False
                )
            step = Prepare(schema, plan, old["is_quantity"])
            if is_fitted:
                counter, chooser = old["ngrams_"][place][0], old["ngrams_"][place][-1]
                places = {ngram: i for i, ngram in enumerate(counter.get_feature_names_out())}
                idf = None if is_cells else counter.idf_
                states: dict[Plan, State] = {ngrams: {"places": places, "idf": idf}}
                if is_dense:
                    states[plan] = {"kept": chooser.get_support(indices=True)}
                step = _fitted(schema, plan, states, old["is_quantity"])
            branches.append(_in_turn(_Pick((column,)), step))
        named = [(f"part{number}", branch) for number, branch in enumerate(branches, 1)]
        return FeatureUnion(named, verbose_feature_names_out=False)


class ExtraTreesClassifier(_Former):
    base: type = ensemble.ExtraTreesClassifier

    def _today(self, old: Pickled) -> object:
        new: object = object.__new__(self.base)
        vars(new).update(old)
        return new


class ExtraTreesRegressor(ExtraTreesClassifier):
    base = ensemble.ExtraTreesRegressor


class MLPClassifier(ExtraTreesClassifier):
    base = neural_network.MLPClassifier


def _fitted(
    schema: NewSchema, plan: Plan, states: Mapping[Plan, State], is_quantity: bool = False
) -> Prepare:
    def with_state(operation: Plan) -> Fitted:
        inputs = tuple(map(with_state, operation.inputs))
        return Fitted(operation, states.get(operation, {}), inputs)

    untrained = replace(schema, symbols=dict.fromkeys(schema.symbols, ()))
    step = Prepare(untrained, plan, is_quantity).set_output(transform="default")
    step.schema_, step.fitted_ = schema, with_state(plan)
    return step


def _parts(plan: Plan) -> Iterable[Plan]:
    yield plan
    for each in plan.inputs:
        yield from _parts(each)


def _in_turn(first: object, rest: object) -> object:
    return first if rest is None else Pipeline([("first", first), ("rest", rest)])


def _texts(cells: Iterable[object]) -> tuple[str, ...]:
    """Cells that are now one symbol, such as None and "", each keep their place."""
    texts: dict[str, None] = {}
    for cell in cells:
        text = as_text(cell)
        texts[f"{text} ({len(texts)})" if text in texts else text] = None
    return tuple(texts)


def _as_in_its_file(spellings: Sequence[Mapping[object, object] | None], X: AnyTable) -> Cells:
    """Release 1.1 knew only how a file had spelled its numbers, truth values and holes."""
    rows = np.empty(X.shape, dtype=object)
    for place, known in enumerate(spellings):
        cells = column_values(X, place)
        if known is None:
            rows[:, place] = as_numbers(cells, "point")
            continue
        by_text = {as_text(value): symbol for value, symbol in known.items()}
        rows[:, place] = [
            cell if isinstance(cell, str) else by_text.get(as_text(cell), as_text(cell))
            for cell in cells
        ]
    return rows
