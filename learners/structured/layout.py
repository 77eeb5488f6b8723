"""The arrays and codes that Python and the kernels share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.table import Indices

Hashes = NDArray[np.uint64]
Scores = NDArray[np.float32]

ARC_EAGER, SWAP_SYSTEM = range(2)
SHIFT, LEFT_ARC, RIGHT_ARC, REDUCE = range(4)
SWAP = REDUCE  # Each system has one of the two.
MOVES = 4
BLOCK = 16  # A table's width is a multiple of this.
HEAVIEST = 2**15 - 1  # Of a weight.
MOST_ATOMS = 5  # In one template.
NOBODY = -1
NOISE_STEP = 2**16  # From one sentence to the next: more than its decisions.

# A parser's state is one array with these rows. Words count from 0, and the root follows the last.
HEAD, LEFT, LEFT2, RIGHT, RIGHT2 = range(5)  # For each word, another word or NOBODY.
DEPREL, NLEFT, NRIGHT, LEFTS, RIGHTS = range(5, 10)  # For each word, what the tree says so far.
STACK, BUFFER, COUNTS = range(10, 13)  # The tops of stack and buffer are their last words.
STATE_ROWS = 13
STACKED, BUFFERED, HAS_ENDED = range(3)  # The cells of COUNTS.
PREVIOUS, NEXT, DISTANCE = range(STATE_ROWS, STATE_ROWS + 3)  # Computed, not stored.
FIRST_COLUMN = STATE_ROWS + 3  # From here on, an atom's attribute is a column of the input.


class Templates(NamedTuple):
    """An atom is one attribute at one place, and a template joins atoms into one feature."""

    # For a tagger, a row holds an offset. For a parser, it holds an earlier place and a step
    # from there, or else STACK or BUFFER and a depth.
    places: Indices
    atoms: Indices  # Rows of a place and an attribute.
    members: Hashes  # Each template's atoms, filled up with one beyond the last, which is 0.
    seeds: Hashes  # Of their names, so that a feature's key depends on no other template.
    n_static: int  # Templates that read earlier tags, or a graph's tree, come after so many.


class Table(NamedTuple):
    """A row of class weights for each feature that was ever updated, found by open addressing."""

    slots: Hashes  # The upper half of a key, above its row + 1; 0 if the slot is free.
    keys: Hashes
    weights: NDArray[np.int16]  # Small, since reading them is most of the work.
    means: Scores  # Over all of the training, if no further update came.
    used: Indices  # One cell: the number of rows.


class Lesson(NamedTuple):
    """How a perceptron treats one sentence in training."""

    margin: float  # By how much the right class must win.
    dropout: int  # Of 256 features, so many are left out of each decision.
    share: float  # The part of the training that is still to come.
    noise: int
