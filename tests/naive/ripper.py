"""RIPPER, slow and obvious: rows are lists, and every count starts from scratch.

A rule is a list of (feature, operator, operand). A float is a number, and NaN a missing one.
"""

import operator
from collections import Counter

import numpy as np

OPERATORS = {"=": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge}


def log2(number):
    return float(np.log2(number)) if number > 0 else 0.0


def subset_bits(size, chosen, expected):
    chance = expected / size if size else 0
    return -chosen * log2(chance) - (size - chosen) * log2(1 - chance)


def rule_bits(length, n_conditions, simplification):
    length_bits = log2(length) + (2 * log2(log2(length)) if length > 2 else 0)
    return simplification * 0.5 * (length_bits + subset_bits(n_conditions, length, length))


def exception_bits(covered, uncovered, false_positives, false_negatives, share):
    wrong = false_positives + false_negatives
    if covered >= uncovered:
        expected = (share * wrong, false_negatives)
    else:
        expected = (false_positives, (1 - share) * wrong)
    return (
        log2(covered + uncovered + 1)
        + subset_bits(covered, false_positives, expected[0])
        + subset_bits(uncovered, false_negatives, expected[1])
    )


class Ripper:
    """`draw_third` takes a list of row numbers and returns a random third of them."""

    def __init__(self, X, y, params, draw_third):
        self.X, self.y, self.params, self.draw_third = X, y, params, draw_third
        self.conditions = []  # In the order that decides ties.
        for feature, column in enumerate(zip(*X, strict=True)):
            if isinstance(column[0], float):
                values, operators = sorted({v for v in column if v == v}), ["<=", ">="]
            else:
                values = [value for value, _ in Counter(column).most_common()]
                operators = ["=", "!="] if params["negation"] and len(values) > 2 else ["="]
            self.conditions += [(feature, name, v) for v in values for name in operators]

    def learn(self):
        """Return (rule, class) pairs. The last rule is the empty default."""
        counts, everything = Counter(self.y), list(range(len(self.y)))
        order = sorted(sorted(counts), key=counts.get)
        if self.params["class_order"] == "decreasing":
            order.reverse()
        elif self.params["class_order"] == "mdl":
            bits = {}
            for label in order:
                self.label, self.rows, self.share = label, everything, counts[label] / len(self.y)
                bits[label] = self.bits(self.add_rules([]))
            order.sort(key=bits.get)
        learned, self.rows = [], everything
        for turn, label in enumerate(order[:-1]):
            self.label, self.share = label, counts[label] / sum(map(counts.get, order[turn:]))
            rules = self.add_rules([])
            for _ in range(self.params["optimization_passes"]):
                rules = self.delete(self.add_rules(self.optimize(rules)), start=0)[0]
            learned += [(rule, label) for rule in rules]
            self.rows = self.left(rules, self.rows)
        return [*learned, ([], order[-1])]

    def meets(self, rule, row):
        return all(OPERATORS[name](self.X[row][feature], v) for feature, name, v in rule)

    def left(self, rules, rows):
        return [row for row in rows if not any(self.meets(rule, row) for rule in rules)]

    def count(self, rule, rows):
        is_positive = [self.y[row] == self.label for row in rows if self.meets(rule, row)]
        return sum(is_positive), len(is_positive) - sum(is_positive)

    def split(self, rows):
        pruning = self.draw_third([row for row in rows if self.y[row] == self.label])
        pruning += self.draw_third([row for row in rows if self.y[row] != self.label])
        return sorted(set(rows) - set(pruning)), pruning

    def grow(self, rule, rows):
        while True:
            rows = [row for row in rows if self.meets(rule, row)]
            positives, negatives = self.count([], rows)
            before = log2(positives + 1) - log2(positives + negatives + 1)
            counts = [self.count([condition], rows) for condition in self.conditions]
            gains = [p * (log2(p + 1) - log2(p + n + 1) - before) for p, n in counts]
            # A threshold must be a value that some covered row has.
            offered = [
                i
                for i, (feature, _, value) in enumerate(self.conditions)
                if any(self.X[row][feature] == value for row in rows)
            ]
            best = max(offered, key=gains.__getitem__, default=None)
            if best is None or counts[best][1] == negatives:
                return rule
            if counts[best][0] < self.params["min_coverage"]:
                return rule
            rule = [*rule, self.conditions[best]]

    def prune(self, rule, rows, worth):
        prefixes = [rule[:length] for length in range(len(rule) + 1)]
        return max(prefixes, key=lambda prefix: worth(*self.count(prefix, rows)))

    def shares(self, rules):
        return [self.count(rule, self.left(rules[:i], self.rows)) for i, rule in enumerate(rules)]

    def bits(self, rules, shares=None):
        shares = self.shares(rules) if shares is None else shares
        hits, errors = sum(p for p, _ in shares), sum(n for _, n in shares)
        missed = self.count([], self.rows)[0] - hits
        uncovered = len(self.rows) - hits - errors
        factor = self.params["simplification"]
        theory = sum(rule_bits(len(rule), len(self.conditions), factor) for rule in rules)
        return theory + exception_bits(hits + errors, uncovered, errors, missed, self.share)

    def add_rules(self, rules):
        fewest = self.bits(rules)
        while self.count([], rows := self.left(rules, self.rows))[0]:
            growing, pruning = self.split(rows)
            rule = self.prune(self.grow([], growing), pruning, lambda p, n: (p - n) / (p + n + 2))
            hits, errors = self.count(rule, rows)
            bits = self.bits([*rules, rule])
            if bits > fewest + 64 or hits == 0 or errors / (hits + errors) >= 0.5:
                break
            rules, fewest = [*rules, rule], min(bits, fewest)
        return rules

    def delete(self, rules, start):
        shares = self.shares(rules)
        for i in reversed(range(start, len(rules))):
            without = (rules[:i] + rules[i + 1 :], shares[:i] + shares[i + 1 :])
            if shares[i][1] >= shares[i][0] or self.bits(*without) <= self.bits(rules, shares):
                rules, shares = without
        return rules, self.bits(rules, shares)

    def optimize(self, rules):
        for i in range(len(rules)):
            rows = self.left(rules[:i], self.rows)
            if self.count(rules[i], rows) == (0, 0):
                continue
            growing, pruning = self.split(rows)
            pruning = self.left(rules[i + 1 :], pruning)
            revision = self.prune(self.grow(rules[i], growing), pruning, operator.sub)
            replacement = self.prune(self.grow([], growing), pruning, operator.sub)
            options = [[*rules[:i], r, *rules[i + 1 :]] for r in (rules[i], revision, replacement)]
            bits = [self.delete(option, start=i + 1)[1] for option in options]
            rules = next(o for o, b in zip(options, bits, strict=True) if b < min(bits) + 1e-9)
        return rules
