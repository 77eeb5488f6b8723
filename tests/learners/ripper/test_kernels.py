from math import log2

import numpy as np
import pytest

from learners import RipperClassifier
from learners.ripper.bit_kernels import add_random_third
from learners.ripper.layout import Coding
from learners.ripper.length_kernels import exception_bits, rule_bits
from tests.naive import ripper as naive


def third_drawer(n_rows, seed):
    """The learner's own sampler on lists, so that the naive learner sees the same splits."""
    state = np.array([seed], dtype=np.uint64)

    def draw_third(rows):
        flags = np.zeros(-(-n_rows // 64) * 64, dtype=bool)
        flags[rows] = True
        bits = np.packbits(flags, bitorder="little").view(np.uint64)
        sample = np.zeros_like(bits)
        add_random_third(bits, sample, state)
        return np.flatnonzero(np.unpackbits(sample.view(np.uint8), bitorder="little")).tolist()

    return draw_third


@pytest.mark.parametrize("step", [1, 7, 50, 400])
def test_a_third_is_drawn_and_every_row_has_the_same_chance(step):
    rows, draw_third = list(range(0, 650, step)), third_drawer(650, seed=0)
    samples = [draw_third(rows) for _ in range(2000)]
    assert {len(sample) for sample in samples} <= {len(rows) // 3, -(-len(rows) // 3)}
    drawn, counts = np.unique([row for sample in samples for row in sample], return_counts=True)
    assert drawn.tolist() == rows
    assert np.abs(counts / 2000 - 1 / 3).max() < 0.045


def test_description_lengths_equal_values_worked_out_by_hand():
    coding = Coding(simplification=1.0, n_conditions=8, class_share=0.5, n_positives=4, n_rows=15)
    assert rule_bits(coding, 0) == 0
    assert rule_bits(coding, 1) == pytest.approx((3 + 7 * log2(8 / 7)) / 2)
    assert rule_bits(coding, 4) == pytest.approx((2 + 2 + 8) / 2)
    assert rule_bits(coding._replace(simplification=3.0), 4) == pytest.approx(18)
    assert exception_bits(coding, 4, 0) == pytest.approx(4)
    assert exception_bits(coding, 4, 4) == pytest.approx(4 + 4 * 2 + 4 * log2(4 / 3))
    assert exception_bits(coding, 0, 0) == pytest.approx(4 + 4 * log2(15 / 2) + 11 * log2(15 / 13))


@pytest.mark.parametrize("seed", range(36))
def test_rules_equal_those_of_the_naive_learner(seed):
    rng = np.random.default_rng(seed)
    n_rows = int(rng.integers(20, 200))
    numbers = np.where(rng.random(n_rows) < 0.1, np.nan, rng.integers(0, 8, n_rows))
    words = rng.zipf(1.5, n_rows).clip(max=15)  # Some have bit sets, and some only row lists.
    flags, letters = rng.integers(0, 2, n_rows), rng.integers(0, 4, n_rows)
    columns = zip(words, numbers, flags, letters, strict=True)
    X = [[f"w{w}", float(x), f"b{b}", f"l{letter}"] for w, x, b, letter in columns]
    y = np.select([(words > 1) & (numbers > 4), letters == flags, words == 3], [0, 1, 2], 3)
    y = np.where(rng.random(n_rows) < 0.15, rng.integers(0, 4, n_rows), y).tolist()
    params = {
        "class_order": ("increasing", "decreasing", "mdl")[seed % 3],
        "negation": seed % 4 > 0,
        "simplification": float(rng.choice([0.25, 1, 2])),
        "min_coverage": int(rng.integers(1, 4)),
        "optimization_passes": int(rng.choice([0, 1, 2, 2])),
    }
    *rules, (_, default) = naive.Ripper(X, y, params, third_drawer(n_rows, seed)).learn()
    expected = []
    for rule, label in rules:
        tests = [f"f{f + 1} {name} {str(value).removesuffix('.0')}" for f, name, value in rule]
        expected.append(f"if {' and '.join(tests) or 'true'} then {label}")
    expected.append(f"{'else' if rules else 'always'} {default}")

    text = RipperClassifier(**params, random_state=seed).fit(X, y).rules_text()
    assert [line.split("  (")[0] for line in text.splitlines()] == expected
