"""Keeping values that only one training row has, such as addresses, out of what is shipped.

Each is replaced by a salted hash. A new row that has such a value is still predicted alike.
"""

import hashlib
from dataclasses import replace

from gaopt.columns.operation import Fitted
from gaopt.models.table_model import TableModel


def masked(model: TableModel) -> TableModel:
    """A model that predicts alike, and holds no symbol and no word of a single row."""
    schema = model.schema
    if schema.salt or schema.profile is None:
        return model
    # Nobody can know the salt beforehand, and yet the same model is exported alike.
    salt = hashlib.sha256(repr(schema.symbols).encode()).hexdigest()[:16]
    masks: dict[int, dict[str, str]] = {}
    for column, counts in schema.profile.counts.items():
        pairs = zip(schema.symbols[column], counts, strict=True)
        rare = [symbol for symbol, count in pairs if count == 1]
        masks[column] = schema.spellings[column].masks(rare, salt) if rare else {}
    done: dict[Fitted, Fitted] = {}

    def masks_of(plan: Fitted) -> dict[str, str]:
        columns = set(plan.operation.table_columns()) & masks.keys()
        return {symbol: mask for column in columns for symbol, mask in masks[column].items()}

    def masked_plan(plan: Fitted) -> Fitted:
        if plan not in done:
            state = plan.state and plan.operation.masked(plan.state, masks_of(plan), salt)
            done[plan] = Fitted(plan.operation, state, tuple(map(masked_plan, plan.inputs)))
        return done[plan]

    members = [
        replace(each, plan=masked_plan(each.plan), head=each.head.masked(masks_of(each.plan)))
        for each in model.members
    ]
    symbols = {
        column: tuple(masks.get(column, {}).get(symbol, symbol) for symbol in known)
        for column, known in schema.symbols.items()
    }
    return replace(
        model, schema=replace(schema, symbols=symbols, salt=salt), members=tuple(members)
    )
