from random import Random

import pytest
from scipy import stats

from gaopt import Bit, Choice, GaoptError, Integer, LogReal, Ordered, Real
from gaopt.space.genes import Distribution

GENES = [
    (Bit(), lambda value: isinstance(value, bool)),
    (Choice(["a", None, 3]), lambda value: value in ("a", None, 3)),
    (Ordered([1, 5, 50]), lambda value: value in (1, 5, 50)),
    (Integer(-2, 9), lambda value: type(value) is int and -2 <= value <= 9),
    (Real(0, 1), lambda value: type(value) is float and 0 <= value <= 1),
    (LogReal(1e-4, 10), lambda value: type(value) is float and 1e-4 <= value <= 10),
]


@pytest.mark.parametrize(("gene", "holds"), GENES, ids=lambda item: type(item).__name__)
def test_every_operation_stays_within_the_gene_and_mutation_moves(gene, holds):
    rng = Random(0)
    assert all(map(holds, [*gene.grid(), gene.nearest(None), gene.nearest(1e9)]))
    for _ in range(300):
        value = gene.sample(rng)
        mutant = gene.mutate(value, rng)
        assert holds(value) and holds(mutant) and mutant != value


def test_ordered_genes_take_small_steps_and_unordered_ones_do_not():
    rng = Random(0)
    ordered, unordered = (
        sum(abs(kind(range(21)).mutate(0, rng)) for _ in range(500)) / 500
        for kind in (Ordered, Choice)
    )
    assert ordered < 5 < 9 < unordered


def test_log_real_samples_each_decade_alike():
    rng = Random(0)
    assert 400 < sum(LogReal(1e-3, 1e3).sample(rng) < 1 for _ in range(1000)) < 600


@pytest.mark.parametrize(
    "make",
    [lambda: Choice([]), lambda: Integer(3, 1), lambda: Integer(0.5, 2), lambda: LogReal(0, 1)],
)
def test_an_empty_or_mistyped_gene_is_refused(make):
    with pytest.raises(GaoptError, match="needs"):
        make()


@pytest.mark.parametrize("freeze", [lambda kind: kind, lambda kind: kind()])
def test_a_discrete_distribution_keeps_its_fractions(freeze):
    values = [0.25, 0.5, 1.0]
    gene = Distribution(freeze(stats.rv_discrete(values=(values, [0.3, 0.3, 0.4]))))
    rng = Random(0)
    drawn = {repr(gene.mutate(gene.sample(rng), rng)) for _ in range(50)}
    assert drawn == set(map(repr, values)) and gene.nearest(0.7) in values
    assert Distribution(stats.randint(1, 4, loc=0.5)).grid() == (1.5, 2.5, 3.5)
    assert repr(Distribution(stats.randint(1, 4)).grid()) == "(1, 2, 3)"
