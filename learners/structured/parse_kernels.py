"""Parsing a sentence greedily, and learning from the mistakes.

A move has a score, and so has each relation for a left and for a right arc. An action is a move
with its relation, if it makes an arc, and scores their sum.
"""

from typing import NamedTuple

import numpy as np

from learners.jit import inner_borrowing_kernel, kernel
from learners.structured.layout import (
    ARC_EAGER,
    DEPREL,
    HEAD,
    LEFT_ARC,
    MOVES,
    NOBODY,
    NOISE_STEP,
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
from learners.structured.weight_kernels import (
    add_scores,
    claim_rows,
    join_atoms,
    lacks_room,
    update,
)
from learners.table import Flags, Indices

STATIC, DYNAMIC, EXPLORING = range(3)  # How the oracle guides the training.
_NONE = -1e30


class Parser(NamedTuple):
    templates: Templates
    system: int
    table: Table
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


class _Action(NamedTuple):
    score: float
    move: int
    label: int


@inner_borrowing_kernel
def _column(move: int, label: int, n_labels: int) -> int:
    return MOVES + (move - LEFT_ARC) * n_labels + label


@inner_borrowing_kernel
def _best_label(scores: Scores, allowed: Flags, move: int, without: int) -> _Action:
    best, highest, first = NOBODY, _NONE, _column(move, 0, len(allowed))
    for label in range(len(allowed)):
        if scores[first + label] > highest and allowed[label] and label != without:
            best, highest = label, scores[first + label]
    return _Action(scores[move] + highest, move, best)


@inner_borrowing_kernel
def _best_actions(
    parser: Parser, length: int, legal: int, good: int, tree: Indices, desk: _Desk
) -> tuple[_Action, _Action]:
    """The best right action and the best wrong one. Only `good` moves can be right."""
    scores, n_labels = desk.scores, parser.allowed.shape[1]
    right = wrong = _Action(_NONE, NOBODY, NOBODY)
    for move in range(MOVES):
        if not legal >> move & 1:
            continue
        head, dependent = arc_of(desk.state, parser.system, move)
        action, is_right = _Action(np.float64(scores[move]), move, NOBODY), good >> move & 1
        if dependent != NOBODY:
            label = NOBODY
            if is_right and tree.size and tree[0, dependent] == head:
                label, is_right = tree[1, dependent], 0
                score = np.float64(scores[move] + scores[_column(move, label, n_labels)])
                right = _Action(score, move, label) if score > right.score else right
            action = _best_label(scores, parser.allowed[int(head == length)], move, label)
        if is_right:
            right = action if action.score > right.score else right
        elif action.score > wrong.score:
            wrong = action
    return right, wrong


@inner_borrowing_kernel
def _good_moves(system: int, legal: int, oracle: int, desk: _Desk) -> int:
    first = price_moves(desk.state, system, legal, desk.gold, desk.costs)
    good = 1 << first
    if oracle != STATIC:
        for move in range(MOVES):
            good |= (desk.costs[move] == desk.costs[first]) << move
    return good


@inner_borrowing_kernel
def _reward(parser: Parser, rows: Indices, action: _Action, change: int, share: float) -> None:
    update(parser.table, rows, action.move, change, share)
    if action.label != NOBODY:
        column = _column(action.move, action.label, parser.allowed.shape[1])
        update(parser.table, rows, column, change, share)


@inner_borrowing_kernel
def _parse(
    parser: Parser, words: Hashes, tree: Indices, oracle: int, lesson: Lesson, desk: _Desk
) -> None:
    templates, system, state = parser.templates, parser.system, desk.state
    begin(state, len(words))
    if tree.size:
        learn_tree(tree[0], desk.gold)
    noise, legal, count = lesson.noise, legal_moves(state, system), len(templates.seeds)
    while legal:
        noise += 1
        read_atoms(templates, words, state, desk.found, desk.atoms)
        kept = join_atoms(templates, 0, count, desk.atoms, lesson.dropout, noise, desk.keys)
        desk.scores[:] = 0
        add_scores(parser.table, desk.keys[:kept], desk.rows, desk.scores)
        good = _good_moves(system, legal, oracle, desk) if tree.size else legal
        action, wrong = _best_actions(parser, len(words), legal, good, tree, desk)
        if tree.size:
            if action.score <= wrong.score + lesson.margin:
                rows = desk.rows[: claim_rows(parser.table, desk.keys[:kept], desk.rows)]
                _reward(parser, rows, action, 1, lesson.share)
                _reward(parser, rows, wrong, -1, lesson.share)
            # After a wrong swap, or a missed one, the oracle would be lost.
            is_safe = system == ARC_EAGER or (action.move != SWAP and wrong.move != SWAP)
            if oracle == EXPLORING and is_safe and wrong.score > action.score:
                action = wrong
            lose_arcs(state, system, action.move, desk.gold, True)
        make_move(state, system, action.move, action.label)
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
        np.zeros(len(templates.atoms) + 1, np.uint64),
        np.empty(count, np.uint64),
        np.empty(count, np.int64),
        np.empty(MOVES, np.int64),
        np.empty(parser.table.weights.shape[1], np.float32),
    )
    for done in range(len(bounds)):
        start, end = bounds[done, 0], bounds[done, 1]
        if gold.size and lacks_room(parser.table, 2 * count * (end - start)):
            return done
        share = lesson.share - done * share_step
        # A prediction must not depend on the sentence's place in its file.
        noise = lesson.noise + done * NOISE_STEP if gold.size else lesson.noise
        now = Lesson(lesson.margin, lesson.dropout, share, noise)
        _parse(parser, words[start:end], gold[:, start:end], oracle, now, desk)
        for word in range(end - start):
            trees[0, start + word] = desk.state[HEAD, word]
            trees[1, start + word] = desk.state[DEPREL, word]
    return len(bounds)
