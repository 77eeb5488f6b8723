"""Formulas as column operations: their values, their stored form and their wording."""

from random import Random

import numpy as np
import pandas as pd
import pytest

from gaopt import GaoptError
from gaopt.columns.formulas import (
    ARITHMETIC,
    as_code,
    columns_in,
    formula_plan,
    in_words,
    parse_formula,
    simplified,
)
from gaopt.columns.preparing import prepare
from gaopt.columns.schema import Schema
from gaopt.columns.table import Table
from gaopt.columns.target import Target
from gaopt.search.strategies.expressions import Breeder

SCHEMA = Schema(("a", "b", "c", "shop", "sent", "paid on"), {3: ()}, dates=(4, 5))
ROWS, TRAIN, TEST = 300, np.arange(200), np.arange(200, 300)


def frame():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.uniform(1, 9, ROWS), "b": rng.uniform(1, 9, ROWS)})
    X["c"], X["shop"] = rng.integers(1, 4, ROWS) * 1.0, rng.choice(list("pqrs"), ROWS)
    for name in "sent", "paid on":
        X[name] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, ROWS), "D")
    return X


def values(formula, X, target=None):
    target = target or Target(np.zeros(ROWS), True)
    prepared = prepare(formula_plan(formula, SCHEMA), Table(SCHEMA, X), target, TRAIN, TEST)
    return prepared.train[:, 0], prepared.test[:, 0]


@pytest.mark.parametrize("seed", range(3))
def test_a_formula_means_what_it_prints_and_so_does_its_simplest_form(seed):
    X, table = frame(), Table(SCHEMA, frame())
    scope = {**X, "z": lambda x: (x - x.mean()) / x.std(ddof=0)}
    for formula in Breeder(ARITHMETIC, [0, 1, 2], Random(seed)).newcomers(40):
        assert parse_formula(as_code(formula), SCHEMA) == formula
        if (short := simplified(formula)) is None:
            continue
        assert len([*columns_in(short)]) <= len([*columns_in(formula)])
        for each in formula, short:
            (plan,) = formula_plan(each, SCHEMA).inputs
            ours = prepare(plan, table, Target(np.zeros(ROWS), True), np.arange(ROWS)).train[:, 0]
            printed, has_value = eval(in_words(each, SCHEMA.names), scope), ~np.isnan(ours)
            if not has_value.all():  # A divisor has both signs.
                continue
            assert np.allclose(ours, printed)
            assert np.allclose(ours, eval(in_words(formula, "abc"), scope))


def test_what_cancels_goes():
    assert simplified(("/", 0, 0)) is None
    assert simplified(("/", ("*", 2, 0), ("/", 2, 1))) == ("*", 0, 1)
    assert simplified(("-", ("+", 1, 0), ("-", 0, 2))) == ("+", 1, 2)


def test_statistics_within_groups_and_days_agree_with_pandas():
    X = frame()
    X.loc[::7, "a"], X.loc[299, "shop"] = np.nan, "new"
    means = X.iloc[TRAIN].groupby(["c", "shop"]).a.mean().rename("mean")
    expected = X.join(means, on=["c", "shop"])["mean"].fillna(X.a[TRAIN].mean())
    assert np.allclose(values(("mean", 0, 2, 3), X)[1], expected[TEST])
    assert np.allclose(values(("dev", 0, 2, 3), X)[1], (X.a - expected)[TEST], equal_nan=True)
    assert np.allclose(values(("days", 5, 4), X)[1], (X["paid on"] - X.sent).dt.days[TEST])


def test_a_target_mean_is_weighted_and_never_holds_a_rows_own_label():
    X, rng = frame(), np.random.default_rng(1)
    y, weights, formula = (
        rng.choice(["bad", "good"], ROWS),
        rng.uniform(1, 3, ROWS),
        ("target", "bad", 3),
    )
    seen, unseen = values(formula, X, Target(y, False, weights))
    w, is_bad, alike = (
        weights[TRAIN] / weights[TRAIN].mean(),
        y[TRAIN] == "bad",
        X.shop[TRAIN] == X.shop[200],
    )
    prior = 10 * np.average(is_bad, weights=w)
    assert unseen[0] == pytest.approx((w[alike & is_bad].sum() + prior) / (w[alike].sum() + 10))
    y[0] = "bad" if y[0] == "good" else "good"
    changed = values(formula, X, Target(y, False, weights))[0]
    assert changed[0] == seen[0] and (changed != seen).any()


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_no_unit_changes_a_quotient_and_no_offset_a_standardised_product(unit):
    X = frame()
    X.loc[[3, 250], "b"], X.loc[251, "b"] = 0, -0.001
    plain, scaled = values(("/", 0, 1), X)[1], values(("/", 0, 1), X.assign(b=X.b * unit))[1]
    assert np.flatnonzero(np.isnan(plain)).tolist() == [50, 51]
    assert np.allclose(plain, scaled * unit, equal_nan=True)
    moved = X.assign(a=unit * (X.a - 273))
    assert np.allclose(values(("z*", 0, 1), X)[1], values(("z*", 0, 1), moved)[1])


@pytest.mark.parametrize(
    "code",
    ["print(1)", '["**",0,1]', '["+",0,9]', '["+",0,3]', '["days",0,4]', '["mean",0]', "[" * 5000],
    ids=range(7),
)
def test_text_that_is_no_formula_is_refused(code):
    with pytest.raises(GaoptError, match="no formula"):
        parse_formula(code, SCHEMA)
