"""A linear model over columns and formulas, written out in the user's own units."""

import numpy as np
from sklearn.pipeline import Pipeline

from gaopt.columns.formulas import Formula, formula_plan, in_words
from gaopt.columns.frames import take_rows
from gaopt.columns.kinds import Kind
from gaopt.columns.operations.joining import JoinMatrix
from gaopt.columns.preparing import prepare
from gaopt.tasks.table.pipelines.decoder import Decoder, Recipe

MOST_TERMS, MOST_ROWS = 10, 2000
EXACT = 1e-6  # As a share of the answers' spread.


def equation(trained: Pipeline, recipe: Recipe, decoder: Decoder) -> str | None:
    """It holds for rows without gaps. There is none if symbols, dates or text play a part.

    The coefficients are read off the model's own answers, whatever scaling it does within.
    """
    schema, choices, classes = decoder.schema, recipe.choices, decoder.target.classes
    terms: list[Formula] = [*choices.formulas, *choices.plain]
    is_linear = (recipe.entrant.learner.head or "").endswith(":linear_head")
    if not (is_linear and choices.formulas and len(terms) <= MOST_TERMS):
        return None
    if any(schema.kind(column) is not Kind.NUMBERS for column in choices.plain):
        return None
    if classes is not None and (len(classes) > 2 or not hasattr(trained, "decision_function")):
        return None
    rows = np.arange(len(decoder.data))
    plan = JoinMatrix.of(*(formula_plan(term, schema) for term in terms))
    values = prepare(plan, decoder.table, decoder.target, rows, rows[:MOST_ROWS]).test
    whole = np.flatnonzero(np.isfinite(values).all(axis=1))
    if len(whole) < 2 * (len(terms) + 1):
        return None
    answer = trained.predict if classes is None else trained.decision_function
    values, answers = values[whole], answer(take_rows(decoder.data.X, whole))
    means, spreads = values.mean(axis=0), np.where(np.ptp(values, axis=0), values.std(axis=0), 1)
    standard, centred = (values - means) / spreads, answers - answers.mean()
    pulls = np.linalg.lstsq(standard, centred)[0]
    if (standard @ pulls - centred).std() > EXACT * centred.std():
        return None
    subject = "prediction" if classes is None else f"score({classes[1]})"
    parts = [f"{subject} = {answers.mean() - means @ (pulls / spreads):.6g}"]
    for place in np.argsort(-abs(pulls), kind="stable"):
        if abs(pulls[place]) > EXACT * centred.std():
            words, factor = in_words(terms[place], schema.names), pulls[place] / spreads[place]
            words = words if isinstance(terms[place], int) else f"({words})"
            parts.append(f"{'-' if factor < 0 else '+'} {abs(factor):.6g} * {words}")
    return " ".join(parts)
