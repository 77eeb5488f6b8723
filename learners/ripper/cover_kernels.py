"""The rules of a class: covering, optimisation and deletion.

The rules of the class being learned fill the slots from `first` up to `end`. A kernel raises
OverflowError when it runs out of slots.
"""

from learners.jit import borrowing_kernel, large_borrowing_kernel
from learners.ripper.bit_kernels import (
    add_random_third,
    apply_condition,
    assign,
    count_by_class,
    remove,
)
from learners.ripper.grow_kernels import grow, prune
from learners.ripper.layout import Bits, Coding, Index, RowSets, Rules, RuleSearch, as_bool, as_int
from learners.ripper.length_kernels import exception_bits, rule_bits
from learners.table import Floats, Indices

_SLACK_BITS = 64  # How far the description may outgrow the shortest so far.


@large_borrowing_kernel
def _split(sets: RowSets, positives: Bits) -> None:
    """Split the uncovered rows afresh, positives and negatives alike."""
    for word in range(len(positives)):
        sets.pruning[word] = 0
        sets.scratch[word] = sets.uncovered[word] & positives[word]
    add_random_third(sets.scratch, sets.pruning, sets.random_state)
    for word in range(len(positives)):
        sets.scratch[word] ^= sets.uncovered[word]
    add_random_third(sets.scratch, sets.pruning, sets.random_state)
    assign(sets.growing, sets.uncovered)
    remove(sets.growing, sets.pruning)


@borrowing_kernel
def _copy_rule(rules: Rules, target: int, source: int) -> None:
    rules.lengths[target] = rules.lengths[source]
    for position in range(rules.lengths[source]):
        rules.conditions[target, position] = rules.conditions[source, position]
    assign(rules.covers[target], rules.covers[source])


@large_borrowing_kernel
def _build_rule(
    index: Index, search: RuleSearch, sets: RowSets, rules: Rules, slot: int, for_accuracy: bool
) -> None:
    """Grow the rule in `slot` further, prune it, and note what it covers."""
    conditions, cover = rules.conditions[slot], rules.covers[slot]
    length = grow(index, search, sets.growing, conditions, rules.lengths[slot])
    length = prune(index, search, sets.pruning, conditions[:length], for_accuracy)
    rules.lengths[slot] = length
    assign(cover, sets.remaining)
    for position in range(length):
        apply_condition(index, as_int(conditions[position]), cover)


@borrowing_kernel
def _count_rules(
    rules: Rules, first: int, end: int, rows: Bits, positives: Bits
) -> tuple[int, int]:
    """Let each rule take its share out of `rows`. Return the hits and errors of them all."""
    hits = errors = 0
    for slot in range(first, end):
        rules.hits[slot], rules.errors[slot] = count_by_class(rules.covers[slot], rows, positives)
        remove(rows, rules.covers[slot])
        hits += rules.hits[slot]
        errors += rules.errors[slot]
    return hits, errors


@borrowing_kernel
def _mark_deletions(
    coding: Coding, rules: Rules, first: int, end: int, hits: int, errors: int
) -> float:
    """Mark the counted rules that are worth keeping. Return their bits plus the exceptions'.

    `hits` and `errors` are those of the whole class. No rule takes over a deleted rule's rows.
    """
    kept_bits, exceptions = 0.0, exception_bits(coding, hits, errors)
    for slot in range(end - 1, first - 1, -1):
        own_hits, own_errors = rules.hits[slot], rules.errors[slot]
        own_bits = rule_bits(coding, rules.lengths[slot])
        without = exception_bits(coding, hits - own_hits, errors - own_errors)
        rules.is_kept[slot] = own_errors < own_hits and without > exceptions + own_bits
        if rules.is_kept[slot]:
            kept_bits += own_bits
        else:
            hits, errors, exceptions = hits - own_hits, errors - own_errors, without
    return kept_bits + exceptions


@large_borrowing_kernel
def _delete_rules(
    coding: Coding, sets: RowSets, rules: Rules, positives: Bits, first: int, end: int
) -> int:
    """Delete the rules that do not pay their way. Return the new end."""
    assign(sets.scratch, sets.remaining)
    hits, errors = _count_rules(rules, first, end, sets.scratch, positives)
    _mark_deletions(coding, rules, first, end, hits, errors)
    new_end = first
    for slot in range(first, end):
        if rules.is_kept[slot]:
            _copy_rule(rules, new_end, slot)
            new_end += 1
    return new_end


@large_borrowing_kernel
def _add_rules(
    index: Index,
    search: RuleSearch,
    coding: Coding,
    sets: RowSets,
    rules: Rules,
    first: int,
    end: int,
) -> tuple[int, float]:
    """Cover the positives that the rules leave (IREP*). Return the new end and the total bits."""
    assign(sets.uncovered, sets.remaining)
    hits, errors = _count_rules(rules, first, end, sets.uncovered, search.positives)
    theory_bits = 0.0
    for slot in range(first, end):
        theory_bits += rule_bits(coding, rules.lengths[slot])
    bits = fewest_bits = theory_bits + exception_bits(coding, hits, errors)
    while hits < coding.n_positives:
        if end + 1 >= len(rules.lengths):  # One slot stays free for the variants of a rule.
            raise OverflowError
        _split(sets, search.positives)
        rules.lengths[end] = 0
        _build_rule(index, search, sets, rules, end, as_bool(False))
        own_hits, own_errors = count_by_class(rules.covers[end], sets.uncovered, search.positives)
        hits, errors = hits + own_hits, errors + own_errors
        theory_bits += rule_bits(coding, rules.lengths[end])
        new_bits = theory_bits + exception_bits(coding, hits, errors)
        if own_errors >= own_hits or new_bits > fewest_bits + _SLACK_BITS:
            break
        bits, fewest_bits = new_bits, min(new_bits, fewest_bits)
        remove(sets.uncovered, rules.covers[end])
        end += 1
    return end, bits


@large_borrowing_kernel
def _bits_with_variant(
    coding: Coding,
    sets: RowSets,
    rules: Rules,
    positives: Bits,
    variant: int,
    later: tuple[int, int],
    earlier_counts: tuple[int, int],
) -> float:
    """The bits of the rule in slot `variant`, the `later` rules worth keeping, and exceptions."""
    assign(sets.scratch, sets.uncovered)
    own_hits, own_errors = _count_rules(rules, variant, variant + 1, sets.scratch, positives)
    hits, errors = _count_rules(rules, later[0], later[1], sets.scratch, positives)
    hits += own_hits + earlier_counts[0]
    errors += own_errors + earlier_counts[1]
    later_bits = _mark_deletions(coding, rules, later[0], later[1], hits, errors)
    return rule_bits(coding, rules.lengths[variant]) + later_bits


@borrowing_kernel
def _are_same(rules: Rules, one: int, other: int) -> bool:
    are_same = rules.lengths[one] == rules.lengths[other]
    for position in range(rules.lengths[one]):
        are_same = are_same and rules.conditions[one, position] == rules.conditions[other, position]
    return are_same


@large_borrowing_kernel
def _optimize_rules(
    index: Index,
    search: RuleSearch,
    coding: Coding,
    sets: RowSets,
    rules: Rules,
    first: int,
    end: int,
) -> None:
    """Let each rule compete with a revision of itself, and then with a replacement."""
    positives, variant = search.positives, end
    assign(sets.uncovered, sets.remaining)
    hits = errors = as_int(0)
    for slot in range(first, end):
        own_hits, own_errors = count_by_class(rules.covers[slot], sets.uncovered, positives)
        if own_hits + own_errors == 0:
            continue
        _split(sets, positives)
        for later_slot in range(slot + 1, end):
            remove(sets.pruning, rules.covers[later_slot])
        later, earlier_counts = (slot + 1, end), (hits, errors)
        _copy_rule(rules, variant, slot)
        for start_length in (rules.lengths[slot], as_int(0)):
            rules.lengths[variant] = start_length
            _build_rule(index, search, sets, rules, variant, as_bool(True))
            if _are_same(rules, slot, variant):
                continue
            old = _bits_with_variant(coding, sets, rules, positives, slot, later, earlier_counts)
            new = _bits_with_variant(coding, sets, rules, positives, variant, later, earlier_counts)
            if new < old:
                _copy_rule(rules, slot, variant)
        own_hits, own_errors = _count_rules(rules, slot, slot + 1, sets.uncovered, positives)
        hits, errors = hits + own_hits, errors + own_errors


@large_borrowing_kernel
def learn_classes(
    index: Index,
    search: RuleSearch,
    sets: RowSets,
    rules: Rules,
    classes: Indices,
    simplification: float,
    n_conditions: int,
    n_passes: int,
    is_trial: bool,
    class_bits: Floats,
) -> int:
    """Learn rules for each of `classes` but the last. Return how many rules there are.

    A trial learns every class against all rows instead, keeps no rules, and leaves the length of
    each description in `class_bits`.
    """
    n_later_rows = index.values.shape[1]
    first = as_int(0)
    for word in range(len(sets.remaining)):
        sets.remaining[word] = 0
        for label in classes:
            sets.remaining[word] |= index.class_rows[label, word]
    for turn in range(len(classes) - (0 if is_trial else 1)):
        label = classes[turn]
        assign(search.positives, index.class_rows[label])
        n_positives, n_negatives = count_by_class(sets.remaining, sets.remaining, search.positives)
        share = index.class_counts[label] / n_later_rows
        coding = Coding(simplification, n_conditions, share, n_positives, n_positives + n_negatives)
        end, class_bits[turn] = _add_rules(index, search, coding, sets, rules, first, first)
        if is_trial:
            continue
        for _ in range(n_passes):
            _optimize_rules(index, search, coding, sets, rules, first, end)
            end = _add_rules(index, search, coding, sets, rules, first, end)[0]
            end = _delete_rules(coding, sets, rules, search.positives, first, end)
        for slot in range(first, end):
            rules.classes[slot] = label
            remove(sets.remaining, rules.covers[slot])
        first = end
        n_later_rows -= index.class_counts[label]
    return first
