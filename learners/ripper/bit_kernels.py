"""Sets of rows as bits: counting, listing, applying a condition and sampling."""

import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from learners.intrinsics import Definition
from learners.jit import borrowing_kernel
from learners.ripper.layout import NO_BIT_SET, Bits, Index, Unsigned, as_int

_ZERO, _ONE = np.uint64(0), np.uint64(1)


def count_ones(word: np.uint64) -> int:
    return int(word).bit_count()


@intrinsic
def _population_count(_context: object, word: types.Integer) -> Definition:
    return word(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


@overload(count_ones)
def _compile_count_ones(word):  # type: ignore[no-untyped-def]  # numba compares the signatures.
    return lambda word: as_int(_population_count(word))


@borrowing_kernel
def count_common(first: Bits, second: Bits) -> int:
    total = 0
    for word in range(len(first)):
        total += count_ones(first[word] & second[word])
    return total


@borrowing_kernel
def count_by_class(rows: Bits, within: Bits, positives: Bits) -> tuple[int, int]:
    """Count the positives and the negatives that are in both `rows` and `within`."""
    n_positives = total = 0
    for word in range(len(rows)):
        common = rows[word] & within[word]
        total += count_ones(common)
        n_positives += count_ones(common & positives[word])
    return n_positives, total - n_positives


@borrowing_kernel
def assign(target: Bits, source: Bits) -> None:
    for word in range(len(target)):
        target[word] = source[word]


@borrowing_kernel
def remove(target: Bits, rows: Bits) -> None:
    for word in range(len(target)):
        target[word] &= ~rows[word]


@borrowing_kernel
def list_rows(rows: Bits, listed: Unsigned) -> None:
    n_listed = 0
    for word in range(len(rows)):
        rest = rows[word]
        while rest:
            listed[n_listed] = 64 * word + count_ones(~rest & (rest - _ONE))
            n_listed += 1
            rest &= rest - _ONE


@borrowing_kernel
def count_listed(rows: Bits, listed: Unsigned) -> int:
    """Count the `listed` rows that are in `rows`."""
    total = _ZERO
    for row in listed:
        total += (rows[np.uint64(row >> 6)] >> np.uint64(row & 63)) & _ONE
    return as_int(total)


@borrowing_kernel
def apply_condition(index: Index, condition: int, rows: Bits) -> None:
    """Keep those of `rows` that meet `condition`."""
    value, side = condition >> 1, condition & 1
    feature = index.feature_of[value]
    if index.is_numeric[feature]:
        lowest = value if side else index.value_starts[feature]
        highest = index.value_starts[feature + 1] - 2 if side else value
        values = index.values[feature]
        for word in range(len(rows)):
            rest, kept = rows[word], _ZERO
            while rest:
                place = count_ones(~rest & (rest - _ONE))
                own = values[64 * word + place]
                kept |= np.uint64((lowest <= own) & (own <= highest)) << np.uint64(place)
                rest &= rest - _ONE
            rows[word] = kept
        return
    flip = ~_ZERO if side else _ZERO
    if index.bit_set_of[value] != NO_BIT_SET:
        having = index.bit_sets[index.bit_set_of[value]]
        for word in range(len(rows)):
            rows[word] &= having[word] ^ flip
        return
    position, end = index.row_starts[value], index.row_starts[value + 1]
    for word in range(len(rows)):
        matches = _ZERO
        while position < end and index.rows[position] >> 6 == word:
            matches |= _ONE << np.uint64(index.rows[position] & 63)
            position += 1
        rows[word] &= matches ^ flip


@borrowing_kernel
def _random_word(state: Bits) -> np.uint64:
    """The SplitMix64 generator."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    word = state[0]
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@borrowing_kernel
def _random_below(state: Bits, limit: int) -> int:
    scaled = (_random_word(state) >> np.uint64(32)) * np.uint64(limit)
    return as_int(scaled >> np.uint64(32))


@borrowing_kernel
def add_random_third(rows: Bits, sample: Bits, state: Bits) -> None:
    """Add a uniformly drawn third of `rows`, rounded at random, to the disjoint set `sample`."""
    n_rows = count_common(rows, rows)
    wanted = (n_rows + _random_below(state, as_int(3))) // 3
    if n_rows < 4 * len(rows):
        for word in range(len(rows)):
            rest = rows[word]
            while rest:
                if _random_below(state, n_rows) < wanted:
                    sample[word] |= rest & ~(rest - _ONE)
                    wanted -= 1
                n_rows -= 1
                rest &= rest - _ONE
        return
    # A dense set is drawn 64 rows at once, each with chance 21/64, and then put right row by row.
    for word in range(len(rows)):
        drawn = _random_word(state) & _random_word(state)
        drawn = (drawn | _random_word(state)) & _random_word(state)
        drawn = (drawn | _random_word(state)) & _random_word(state) & rows[word]
        sample[word] |= drawn
        wanted -= count_ones(drawn)
    while wanted:
        row = _random_below(state, 64 * len(rows))
        word, bit = row >> 6, _ONE << np.uint64(row & 63)
        if rows[word] & bit and (sample[word] & bit == _ZERO) == (wanted > 0):
            sample[word] ^= bit
            wanted += -1 if wanted > 0 else 1
