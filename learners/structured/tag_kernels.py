"""Tagging a sentence, greedily or by Viterbi's algorithm, and learning from the mistakes."""

from typing import NamedTuple

import numpy as np

from learners.jit import borrowing_kernel, inner_borrowing_kernel, kernel
from learners.structured.layout import (
    FIRST_COLUMN,
    NOBODY,
    NOISE_STEP,
    Hashes,
    Lesson,
    Scores,
    Table,
    Templates,
)
from learners.structured.weight_kernels import (
    add_scores,
    claim_rows,
    join_atoms,
    lacks_room,
    update,
)
from learners.table import Indices

_BEFORE, _AFTER = np.uint64(2**40), np.uint64(2**41)  # What lies outside a sentence.


class _Desk(NamedTuple):
    atoms: Hashes
    keys: Hashes
    rows: Indices
    scores: Scores  # Rows: from the static templates, with one history, and the best paths' twice.
    back: Indices  # For each word and tag, the tag before it on its best path.


@borrowing_kernel
def read_atoms(
    templates: Templates, words: Hashes, position: int, last: int, before: int, atoms: Hashes
) -> None:
    """The first two atoms are always the tags before `position`."""
    atoms[0], atoms[1] = last + 1, before + 1
    for atom in range(2, len(templates.atoms)):
        at = position + templates.places[templates.atoms[atom, 0], 0]
        if 0 <= at < len(words):
            atoms[atom] = words[at, templates.atoms[atom, 1] - FIRST_COLUMN]
        else:
            atoms[atom] = _BEFORE if at < 0 else _AFTER


@inner_borrowing_kernel
def _make_keys(
    templates: Templates, first: int, end: int, position: int, lesson: Lesson, desk: _Desk
) -> int:
    noise = lesson.noise + position
    return join_atoms(templates, first, end, desk.atoms, lesson.dropout, noise, desk.keys)


@inner_borrowing_kernel
def _start_scores(scores: Scores, gold: Indices, at: int, handicaps: Scores) -> None:
    """In training, each wrong tag gets a head start."""
    for tag in range(len(scores)):
        scores[tag] = handicaps[tag] if len(gold) and tag != gold[at] else 0


@inner_borrowing_kernel
def _best(scores: Scores) -> int:
    best = 0
    for tag in range(len(scores)):
        if scores[tag] > scores[best]:
            best = tag
    return best


@inner_borrowing_kernel
def _earlier(tags: Indices, position: int) -> tuple[int, int]:
    return (
        tags[position - 1] if position > 0 else NOBODY,
        tags[position - 2] if position > 1 else NOBODY,
    )


@inner_borrowing_kernel
def _greedy(
    templates: Templates,
    table: Table,
    words: Hashes,
    gold: Indices,
    handicaps: Scores,
    lesson: Lesson,
    desk: _Desk,
    tags: Indices,
) -> None:
    scores = desk.scores[0][: len(handicaps)]
    for position in range(len(words)):
        last, before = _earlier(tags, position)
        read_atoms(templates, words, position, last, before, desk.atoms)
        keys = desk.keys[: _make_keys(templates, 0, len(templates.seeds), position, lesson, desk)]
        _start_scores(scores, gold, position, handicaps)
        add_scores(table, keys, desk.rows, scores)
        tags[position] = claimed = _best(scores)
        if len(gold) and claimed != gold[position]:
            rows = desk.rows[: claim_rows(table, keys, desk.rows)]
            update(table, rows, gold[position], 1, lesson.share)
            update(table, rows, claimed, -1, lesson.share)
            tags[position] = gold[position]  # Learning after its own errors can go in circles.


@inner_borrowing_kernel
def _viterbi(
    templates: Templates,
    table: Table,
    words: Hashes,
    gold: Indices,
    handicaps: Scores,
    lesson: Lesson,
    desk: _Desk,
    tags: Indices,
) -> None:
    """Exact for the last tag. The tag before that is read off the best path to the last."""
    n_tags = len(handicaps)
    own, extended = desk.scores[0][:n_tags], desk.scores[1]
    static, count = templates.n_static, len(templates.seeds)
    for position in range(len(words)):
        paths, longer = desk.scores[2 + position % 2], desk.scores[3 - position % 2]
        read_atoms(templates, words, position, NOBODY, NOBODY, desk.atoms)
        _start_scores(own, gold, position, handicaps)
        keys = desk.keys[: _make_keys(templates, 0, static, position, lesson, desk)]
        add_scores(table, keys, desk.rows, own)
        leader = paths[
            _best(paths[:n_tags])
        ]  # Taken off, so that a long sentence loses no precision.
        for last in range(n_tags if position else 1):
            if position:
                desk.atoms[0], desk.atoms[1] = last + 1, desk.back[position - 1, last] + 1
            so_far = paths[last] - leader if position else np.float32(0)
            for tag in range(n_tags):
                extended[tag] = own[tag] + so_far
            keys = desk.keys[: _make_keys(templates, static, count, position, lesson, desk)]
            add_scores(table, keys, desk.rows, extended)
            for tag in range(n_tags):
                if last == 0 or extended[tag] > longer[tag]:
                    longer[tag] = extended[tag]
                    desk.back[position, tag] = last if position else NOBODY
    tag = _best(desk.scores[2 + len(words) % 2][:n_tags])
    for position in range(len(words) - 1, -1, -1):
        tags[position], tag = tag, desk.back[position, tag]


@inner_borrowing_kernel
def _correct_path(
    templates: Templates,
    table: Table,
    words: Hashes,
    gold: Indices,
    lesson: Lesson,
    desk: _Desk,
    tags: Indices,
) -> None:
    for at in range(len(words)):
        is_right = tags[at] == gold[at]
        if is_right and _earlier(tags, at) == _earlier(gold, at):
            continue
        first = templates.n_static if is_right else 0  # The others' changes would cancel.
        for change in (1, -1):
            path = gold if change > 0 else tags
            last, before = _earlier(path, at)
            read_atoms(templates, words, at, last, before, desk.atoms)
            keys = desk.keys[: _make_keys(templates, first, len(templates.seeds), at, lesson, desk)]
            rows = desk.rows[: claim_rows(table, keys, desk.rows)]
            update(table, rows, path[at], change, lesson.share)


@kernel
def tag_sentences(
    templates: Templates,
    table: Table,
    words: Hashes,
    bounds: Indices,
    gold: Indices,
    by_viterbi: bool,
    handicaps: Scores,
    lesson: Lesson,
    share_step: float,
    tags: Indices,
) -> int:
    """Tag the sentences at `bounds`, and learn if there is `gold`. Return how many had room."""
    count, n_tags, longest = len(templates.seeds), len(handicaps), 0
    for sentence in range(len(bounds)):
        longest = max(longest, bounds[sentence, 1] - bounds[sentence, 0])
    desk = _Desk(
        np.zeros(len(templates.atoms) + 1, np.uint64),
        np.empty(count, np.uint64),
        np.empty(count, np.int64),
        np.zeros((4, table.weights.shape[1]), np.float32),
        np.empty((longest, n_tags), np.int64),
    )
    for done in range(len(bounds)):
        start, end = bounds[done, 0], bounds[done, 1]
        if len(gold) and lacks_room(table, 2 * count * (end - start)):
            return done
        share = lesson.share - done * share_step
        # A prediction must not depend on the sentence's place in its file.
        noise = lesson.noise + done * NOISE_STEP if len(gold) else lesson.noise
        now = Lesson(lesson.margin, lesson.dropout, share, noise)
        own, right, claimed = words[start:end], gold[start:end], tags[start:end]
        if by_viterbi:
            _viterbi(templates, table, own, right, handicaps, now, desk, claimed)
            if len(gold):
                _correct_path(templates, table, own, right, now, desk, claimed)
        else:
            _greedy(templates, table, own, right, handicaps, now, desk, claimed)
    return len(bounds)
