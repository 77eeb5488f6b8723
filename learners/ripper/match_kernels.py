"""Finding the first rule that a row meets."""

from learners.jit import borrowing_kernel
from learners.ripper.layout import AT_MOST, EQUAL, UNEQUAL
from learners.table import Codes, Floats, Indices


@borrowing_kernel
def match_rules(
    rows: Floats,
    lengths: Indices,
    features: Codes,
    operators: Codes,
    operands: Floats,
    matches: Indices,
) -> None:
    """Set `matches` to each row's first rule, or to the number of rules if it meets none."""
    for row in range(len(rows)):
        matches[row] = len(lengths)
        end = 0
        for rule in range(len(lengths)):
            start, end = end, end + lengths[rule]
            is_met = True
            for condition in range(start, end):
                cell, operand = rows[row, features[condition]], operands[condition]
                if operators[condition] == EQUAL:
                    is_met = cell == operand
                elif operators[condition] == UNEQUAL:
                    is_met = cell != operand
                elif operators[condition] == AT_MOST:
                    is_met = cell <= operand
                else:
                    is_met = cell >= operand
                if not is_met:
                    break
            if is_met:
                matches[row] = rule
                break
