"""Parsing a sentence greedily, and learning from the mistakes.

One perceptron picks the move. A second names the relation, only where the move makes an arc.
"""

from typing import NamedTuple

import numpy as np

from learners.jit import inner_borrowing_kernel, kernel
from learners.structured.layout import (
    ARC_EAGER,
    DEPREL,
    HEAD,
    MOVES,
    NOBODY,
    STATE_ROWS,
    SWAP,
    Hashes,
    Lesson,
    Scores,
    Table,
    Templates,
)
from learners.structured.oracle_kernels import GOLD_ROWS, learn_tree, lose_arcs, price_moves
from learners.structured.transition_kernels import arc_of, begin, legal_moves, make_move, read_atoms
from learners.structured.weight_kernels import add_scores, join_atoms, lacks_room, mix, update
from learners.table import Flags, Indices

STATIC, DYNAMIC, EXPLORING = range(3)  # How the oracle guides the training.


class Parser(NamedTuple):
    templates: Templates
    system: int
    moves: Table
    labels: Table
    allowed: Flags  # `[is_root, label]`


class _Desk(NamedTuple):
    state: Indices
    gold: Indices
    found: Indices
    atoms: Hashes
    keys: Hashes
    rows: Indices
    costs: Indices
    scores: Scores


@inner_borrowing_kernel
def _best_move(scores: Scores, moves: int) -> int:
    best = NOBODY
    for move in range(MOVES):
        if moves >> move & 1 and (best == NOBODY or scores[move] > scores[best]):
            best = move
    return best


@inner_borrowing_kernel
def _learn_move(
    parser: Parser, keys: Hashes, legal: int, oracle: int, lesson: Lesson, desk: _Desk
) -> int:
    """Update the weights, and return the move with which the training goes on."""
    scores, costs = desk.scores, desk.costs
    right = price_moves(desk.state, parser.system, legal, desk.gold, costs)
    good = 1 << right
    if oracle != STATIC:
        for move in range(MOVES):
            good |= (costs[move] == costs[right]) << move
    right, rival = _best_move(scores, good), _best_move(scores, legal & ~good)
    if rival == NOBODY:
        return right
    if scores[right] <= scores[rival] + lesson.margin:
        update(parser.moves, keys, right, 1.0, lesson.share)
        update(parser.moves, keys, rival, -1.0, lesson.share)
    # After a wrong swap, or a missed one, the oracle would be lost.
    may_stray = oracle == EXPLORING and (parser.system == ARC_EAGER or SWAP not in (right, rival))
    return rival if may_stray and scores[rival] > scores[right] else right


@inner_borrowing_kernel
def _choose_label(
    parser: Parser, keys: Hashes, move: int, is_root: bool, right: int, lesson: Lesson, desk: _Desk
) -> int:
    """Learn too, unless the `right` label is NOBODY."""
    allowed = parser.allowed[int(is_root)]
    scores = desk.scores[: len(allowed)]
    for position in range(len(keys)):
        keys[position] = mix(keys[position], np.uint64(move))
    scores[:] = 0
    add_scores(parser.labels, keys, desk.rows, scores)
    rival = NOBODY
    for label in range(len(allowed)):
        if allowed[label] and label != right and (rival == NOBODY or scores[label] > scores[rival]):
            rival = label
    if right == NOBODY or rival == NOBODY:
        return max(right, rival)
    if scores[right] <= scores[rival] + lesson.margin:
        update(parser.labels, keys, right, 1.0, lesson.share)
        update(parser.labels, keys, rival, -1.0, lesson.share)
    return rival if scores[rival] > scores[right] else right


@inner_borrowing_kernel
def _parse(
    parser: Parser,
    words: Hashes,
    heads: Indices,
    labels: Indices,
    oracle: int,
    lesson: Lesson,
    desk: _Desk,
) -> None:
    templates, system, state, learns = parser.templates, parser.system, desk.state, len(heads) > 0
    begin(state, len(words))
    if learns:
        learn_tree(heads, desk.gold)
    noise, legal = lesson.noise, legal_moves(state, system)
    while legal:
        noise += 1
        read_atoms(templates, words, state, desk.found, desk.atoms)
        count = len(templates.seeds)
        count = join_atoms(templates, 0, count, desk.atoms, lesson.dropout, noise, desk.keys)
        keys, scores = desk.keys[:count], desk.scores[:MOVES]
        scores[:] = 0
        if legal & (legal - 1):
            add_scores(parser.moves, keys, desk.rows, scores)
        move, label = _best_move(scores, legal), NOBODY
        if learns:
            move = _learn_move(parser, keys, legal, oracle, lesson, desk)
            lose_arcs(state, system, move, desk.gold, True)
        head, dependent = arc_of(state, system, move)
        if dependent != NOBODY:
            right = labels[dependent] if learns and heads[dependent] == head else NOBODY
            label = _choose_label(parser, keys, move, head == len(words), right, lesson, desk)
            if right != NOBODY and oracle != EXPLORING:
                label = right
        make_move(state, system, move, label)
        legal = legal_moves(state, system)


@kernel
def parse_sentences(
    parser: Parser,
    words: Hashes,
    bounds: Indices,
    gold: Indices,
    oracle: int,
    lesson: Lesson,
    share_step: float,
    trees: Indices,
) -> int:
    """Parse the sentences at `bounds`, and learn if there is `gold`. Return how many had room.

    `gold` and `trees` have a row of heads and a row of labels.
    """
    templates, width = parser.templates, 0
    for sentence in range(len(bounds)):
        width = max(width, bounds[sentence, 1] - bounds[sentence, 0] + 2)
    count = len(templates.seeds)
    desk = _Desk(
        np.empty((STATE_ROWS, width), np.int64),
        np.empty((GOLD_ROWS, width), np.int64),
        np.empty(len(templates.places), np.int64),
        np.empty(len(templates.atoms), np.uint64),
        np.empty(count, np.uint64),
        np.empty(count, np.int64),
        np.empty(MOVES, np.int64),
        np.empty(max(MOVES, parser.allowed.shape[1]), np.float32),
    )
    for done in range(len(bounds)):
        start, end = bounds[done, 0], bounds[done, 1]
        room = count * (end - start)
        if gold.size and (lacks_room(parser.moves, 4 * room) or lacks_room(parser.labels, room)):
            return done
        share = lesson.share - done * share_step
        now = Lesson(lesson.margin, lesson.dropout, share, lesson.noise + 4 * start)
        _parse(parser, words[start:end], gold[0][start:end], gold[1][start:end], oracle, now, desk)
        for word in range(end - start):
            trees[0, start + word] = desk.state[HEAD, word]
            trees[1, start + word] = desk.state[DEPREL, word]
    return len(bounds)
