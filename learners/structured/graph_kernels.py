"""Parsing by scoring every pair of words, and learning from the mistakes in the best tree.

Templates see a pair as the stack's top and the buffer's first word. One row of weights holds all
that a feature says about the pair. The relations are chosen afterwards, the shortest arc first,
and only then do the templates that read the tree take part.
"""

from typing import NamedTuple

import numpy as np

from learners.jit import inner_borrowing_kernel, kernel, large_borrowing_kernel
from learners.structured.chart_kernels import ARC, FIRST, SIBLING, best_heads
from learners.structured.layout import (
    BLOCK,
    BUFFERED,
    COUNTS,
    NOBODY,
    NOISE_STEP,
    STACK,
    STACKED,
    STATE_ROWS,
    Hashes,
    Lesson,
    Scores,
    Table,
    Templates,
)
from learners.structured.transition_kernels import attach, begin, read_atoms
from learners.structured.weight_kernels import (
    add_scores,
    claim_rows,
    join_atoms,
    lacks_room,
    mix,
    update,
)
from learners.table import Flags, Indices

LONGEST = 200  # Time grows with the cube of the length, so a longer sentence is parsed in pieces.
_SIDE = BLOCK // 2  # A row's columns for each direction: ARC, FIRST, SIBLING, and five distances.
_MOST_BETWEEN = 64
_NONE = -1e30


class GraphParser(NamedTuple):
    templates: Templates
    table: Table
    allowed: Flags  # `[is_root, label]`
    tags: int  # The column whose values between the two words are features too, or NOBODY.


class _Desk(NamedTuple):
    state: Indices
    found: Indices
    atoms: Hashes
    keys: Hashes
    label_keys: Hashes
    rows: Indices
    row: Scores
    scores: Scores
    chart: Scores
    splits: Indices
    agenda: Indices


@large_borrowing_kernel
def _pair_keys(
    parser: GraphParser, words: Hashes, a: int, b: int, end: int, lesson: Lesson, desk: _Desk
) -> int:
    """Write the keys of the first templates and of the tags in between; return their number."""
    left, right = min(a, b), max(a, b)
    desk.state[COUNTS, STACKED], desk.state[COUNTS, BUFFERED] = left + 1, len(words) + 1 - right
    read_atoms(parser.templates, words, desk.state, desk.found, desk.atoms)
    noise = lesson.noise + left * LONGEST + right
    count = join_atoms(parser.templates, 0, end, desk.atoms, lesson.dropout, noise, desk.keys)
    if parser.tags == NOBODY:
        return count
    ends = mix(words[left, parser.tags], np.uint64(0))
    ends = mix(ends, words[right, parser.tags] if right < len(words) else np.uint64(0))
    seen = np.uint64(0)
    for word in range(left + 1, right):
        bit = np.uint64(1) << words[word, parser.tags] % np.uint64(_MOST_BETWEEN)
        if not seen & bit:
            seen |= bit
            desk.keys[count] = mix(ends, words[word, parser.tags])
            count += 1
    return count


@inner_borrowing_kernel
def _column(kind: int, a: int, b: int) -> int:
    return kind + (_SIDE if b > a else 0)


@inner_borrowing_kernel
def _distance_column(a: int, b: int) -> int:
    gap = abs(a - b)
    return _column(SIBLING + 1 + (gap > 1) + (gap > 2) + (gap > 4) + (gap > 8), a, b)


@inner_borrowing_kernel
def _score_pairs(
    parser: GraphParser, words: Hashes, gold: Indices, lesson: Lesson, desk: _Desk
) -> None:
    """In training, each wrong arc gets a head start."""
    for right in range(1, len(words) + 1):
        for left in range(right):
            count = _pair_keys(parser, words, left, right, parser.templates.n_static, lesson, desk)
            desk.row[:] = 0
            add_scores(parser.table, desk.keys[:count], desk.rows, desk.row)
            for a, b in ((left, right), (right, left)):
                for kind in (ARC, FIRST, SIBLING):
                    desk.scores[kind, a, b] = desk.row[_column(kind, a, b)]
                desk.scores[ARC, a, b] += desk.row[_distance_column(a, b)]
                if b < len(gold) and gold[b] != a:
                    desk.scores[ARC, a, b] += lesson.margin


@inner_borrowing_kernel
def _inner_sibling(heads: Indices, word: int) -> int:
    """The next dependent of its head on the way there; or else that head."""
    head = heads[word]
    step = 1 if head > word else -1
    for other in range(word + step, head, step):
        if heads[other] == head:
            return other
    return head


@inner_borrowing_kernel
def _claim_pair(
    parser: GraphParser, words: Hashes, a: int, b: int, lesson: Lesson, desk: _Desk
) -> int:
    count = _pair_keys(parser, words, a, b, parser.templates.n_static, lesson, desk)
    return claim_rows(parser.table, desk.keys[:count], desk.rows)


@inner_borrowing_kernel
def _correct_tree(
    parser: GraphParser, words: Hashes, gold: Indices, heads: Indices, lesson: Lesson, desk: _Desk
) -> None:
    for word in range(len(words)):
        is_right = gold[word] == heads[word]
        if is_right and _inner_sibling(gold, word) == _inner_sibling(heads, word):
            continue
        for change in (1, -1):
            tree = gold if change > 0 else heads
            head, inner = tree[word], _inner_sibling(tree, word)
            if not is_right:
                rows = desk.rows[: _claim_pair(parser, words, head, word, lesson, desk)]
                update(parser.table, rows, _column(ARC, head, word), change, lesson.share)
                update(parser.table, rows, _distance_column(head, word), change, lesson.share)
            if head < len(words):
                column = _column(FIRST if inner == head else SIBLING, inner, word)
                rows = desk.rows[: _claim_pair(parser, words, inner, word, lesson, desk)]
                update(parser.table, rows, column, change, lesson.share)


@inner_borrowing_kernel
def _salt(keys: Hashes, label: int, is_rightward: bool, desk: _Desk) -> None:
    """Each block of labels has rows of its own, for each direction."""
    salt = np.uint64(1 + 2 * (label // BLOCK) + is_rightward)
    for index in range(len(keys)):
        keys[index] = mix(desk.keys[index], salt)


@inner_borrowing_kernel
def _label(
    parser: GraphParser, words: Hashes, head: int, word: int, gold: int, lesson: Lesson, desk: _Desk
) -> int:
    """The best relation for an arc. With a `gold` one, it learns, and gives that."""
    count = _pair_keys(parser, words, head, word, len(parser.templates.seeds), lesson, desk)
    keys = desk.label_keys[:count]
    allowed, best, highest = parser.allowed[int(head == len(words))], NOBODY, _NONE
    for label in range(len(allowed)):
        if label % BLOCK == 0:
            desk.row[:] = 0
            _salt(keys, label, word > head, desk)
            add_scores(parser.table, keys, desk.rows, desk.row)
        score = desk.row[label % BLOCK] - (lesson.margin if label == gold else 0)
        if allowed[label] and score > highest:
            best, highest = label, score
    if gold in (NOBODY, best):
        return best
    for change in (1, -1):
        label = gold if change > 0 else best
        _salt(keys, label, word > head, desk)
        rows = desk.rows[: claim_rows(parser.table, keys, desk.rows)]
        update(parser.table, rows, label % BLOCK, change, lesson.share)
    return gold


@inner_borrowing_kernel
def _begin(state: Indices, length: int) -> None:
    begin(state, length)
    for word in range(length):
        state[STACK, word] = word


@inner_borrowing_kernel
def _find_heads(
    parser: GraphParser, words: Hashes, gold: Indices, lesson: Lesson, desk: _Desk, heads: Indices
) -> None:
    """The top word of each further piece hangs from that of the first."""
    top = len(words)
    for start in range(0, len(words), LONGEST):
        piece, own = words[start : start + LONGEST], heads[start : start + LONGEST]
        _begin(desk.state, len(piece))
        _score_pairs(parser, piece, gold, lesson, desk)
        best_heads(desk.scores, len(piece), desk.chart, desk.splits, desk.agenda, own)
        if len(gold):
            _correct_tree(parser, piece, gold, own, lesson, desk)
        above = top
        for word in range(len(piece)):
            if own[word] == len(piece) and not start:
                top = word
            own[word] = above if own[word] == len(piece) else own[word] + start


@kernel
def parse_graphs(
    parser: GraphParser,
    words: Hashes,
    bounds: Indices,
    gold: Indices,
    lesson: Lesson,
    share_step: float,
    trees: Indices,
) -> int:
    """As `parse_sentences`. Of a sentence that is too long, only the relations are learned."""
    templates, width = parser.templates, 0
    for sentence in range(len(bounds)):
        width = max(width, bounds[sentence, 1] - bounds[sentence, 0] + 2)
    count, side = len(templates.seeds), min(width, LONGEST + 2)
    desk = _Desk(
        np.empty((STATE_ROWS, width), np.int64),
        np.empty(len(templates.places), np.int64),
        np.zeros(len(templates.atoms) + 1, np.uint64),
        np.empty(count + _MOST_BETWEEN, np.uint64),
        np.empty(count + _MOST_BETWEEN, np.uint64),
        np.empty(count + _MOST_BETWEEN, np.int64),
        np.empty(BLOCK, np.float32),
        np.empty((3, side, side), np.float32),
        np.empty((3, side, side), np.float32),
        np.empty((3, side, side), np.int64),
        np.empty((2 * side, 3), np.int64),
    )
    for done in range(len(bounds)):
        start, end = bounds[done, 0], bounds[done, 1]
        if gold.size and lacks_room(parser.table, 2 * count * (end - start)):
            return done
        noise = lesson.noise + done * NOISE_STEP if gold.size else lesson.noise
        now = Lesson(lesson.margin, lesson.dropout, lesson.share - done * share_step, noise)
        own, heads = words[start:end], trees[0][start:end]
        if not gold.size or len(own) <= LONGEST:
            _find_heads(parser, own, gold[0][start:end], now, desk, heads)
        heads = gold[0][start:end] if gold.size else heads
        _begin(desk.state, len(own))
        for gap in range(1, len(own) + 1):
            for word in range(len(own)):
                if abs(heads[word] - word) == gap:
                    right = gold[1, start + word] if gold.size else NOBODY
                    label = _label(parser, own, heads[word], word, right, now, desk)
                    attach(desk.state, heads[word], word, label)
                    trees[1, start + word] = label
    return len(bounds)
