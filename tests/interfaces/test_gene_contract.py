"""What holds for every type of gene, and for a space of them."""

import inspect
from random import Random

import pytest
from scipy import stats

from gaopt.space.features import feature_space
from gaopt.space.formula_genes import Switch
from gaopt.space.genes import Bit, Choice, Distribution, Gene, Integer, LogReal, Ordered, Real
from gaopt.space.space import Space
from gaopt.tasks.sentences.conjunctions import Conjunction

# For each type: a gene, its text form (which is in a run's identity), and what it holds.
SAMPLES = {
    Bit: (Bit(), "Bit([True, False])", lambda v: type(v) is bool),
    Choice: (Choice(["a", None, 3]), "Choice(['a', None, 3])", lambda v: v in ("a", None, 3)),
    Ordered: (Ordered([1, 5, None]), "Ordered([1, 5, None])", lambda v: v in (1, 5, None)),
    Integer: (Integer(-2, 9), "Integer(-2, 9)", lambda v: type(v) is int and -2 <= v <= 9),
    Real: (Real(-1, 0.5), "Real(-1, 0.5)", lambda v: type(v) is float and -1 <= v <= 0.5),
    LogReal: (LogReal(0.01, 7), "LogReal(0.01, 7)", lambda v: type(v) is float and 0.01 <= v <= 7),
    Distribution: (
        Distribution(stats.uniform(2, 3)),
        "Distribution(uniform, (2, 3), {})",
        lambda v: 2 <= v <= 5,
    ),
    Switch: (Switch("[1]"), "Switch([None, '[1]'])", lambda v: v in (None, "[1]")),
    Conjunction: (
        Conjunction(dict.fromkeys("abcdef", 1.0), ["a+b"]),
        "Conjunction(950e0b7e6310a2e2)",
        lambda v: v is None or (set(v) <= set("abcdef+") and 1 <= v.count("+") <= 3),
    ),
}


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


TYPES = [kind for kind in descendants(Gene) if not inspect.isabstract(kind)]


@pytest.fixture(params=TYPES, ids=lambda kind: kind.__name__)
def case(request):
    assert request.param in SAMPLES, "Add a sample of this type of gene."
    return SAMPLES[request.param]


def walk(gene, seed):
    rng = Random(seed)
    values = [gene.sample(rng)]
    for _ in range(100):
        values.append(gene.mutate(values[-1], rng))
    return values


def test_samples_vary_within_the_gene(case):
    gene, _, holds = case
    values = [gene.sample(Random(seed)) for seed in range(50)]
    assert all(map(holds, values)) and len(set(values)) > 1


def test_a_mutation_gives_another_value_of_the_gene(case):
    gene, _, holds = case
    values = walk(gene, 0)
    assert all(map(holds, values))
    assert all(values[i] != values[i + 1] for i in range(len(values) - 1))


def test_the_seed_alone_decides(case):
    assert walk(case[0], 0) == walk(case[0], 0) != walk(case[0], 1)


def test_the_grid_has_distinct_values_of_the_gene(case):
    gene, _, holds = case
    assert all(map(holds, gene.grid())) and len(set(gene.grid())) == len(gene.grid())
    assert len(gene.grid()) > 1 or gene.is_optional  # A grid leaves such a gene off.


def test_nearest_keeps_the_genes_values_and_replaces_others(case):
    gene, _, holds = case
    assert all(gene.nearest(value) == value for value in [*gene.grid(), *walk(gene, 0)])
    assert all(holds(gene.nearest(value)) for value in (-1e9, 1e9, 0.3, "word", None))


def test_the_text_form_is_fixed_and_shows_conditions(case):
    gene, text, _ = case
    assert repr(gene.given({"on": True})) == text[:-1] + ", when={'on': (True,)})"
    assert repr(gene) == text


def test_a_space_encodes_what_it_decodes(case):
    gene, _, holds = case
    genes = {"child": gene.given({"on": True}), "on": Bit(), "own[2]": gene}
    space, rng = Space(feature_space(6, (0,), [(2, 3)], 4), genes), Random(0)
    for _ in range(40):
        candidate = space.decode(*space.mutate(*space.sample(rng), rng, 0.5))
        features, params = candidate.features, candidate.params
        assert space.decode(*space.encode(candidate)) == candidate
        assert 0 in features and (2 in features) == (3 in features) and len(features) <= 4
        for name, is_active in {"child": params["on"], "own[2]": 1 in features}.items():
            is_off = gene.is_optional and name not in params
            assert (name in params) == is_active or is_off
        assert all(holds(value) for name, value in params.items() if name != "on")
