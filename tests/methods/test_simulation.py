from collections import Counter
from fractions import Fraction

import brute_force
import pytest
import sympy as sp
from hypothesis import given, settings
from scipy import stats
from strategies import cases

import ascertain as asc

FOUR = asc.Family.from_statuses([0] * 4)


@settings(max_examples=80)
@given(cases(max_size=5))
def test_simulated_patterns_have_the_oracles_frequencies(case):
    n = 4000
    families = asc.simulate(case.model(), case.family, case.rule, n_families=n, seed=1)
    recorded = [status is not None for status in case.family.statuses]
    expected = Counter()
    for pattern in brute_force.recruited_patterns(len(recorded), case.recruits):
        seen = tuple(y if kept else None for y, kept in zip(pattern, recorded, strict=True))
        expected[seen] += brute_force.pattern_probability(case.weights, case.risks, pattern)
    observed = Counter(family.statuses for family in families)
    assert set(observed) <= set(expected)
    for seen, weight in expected.items():
        # A few thousand comparisons in all, so chance alone fails one about once in 10,000 runs.
        low, high = stats.binom.interval(1 - 1e-7, n, float(weight / expected.total()))
        assert low <= observed[seen] <= high


def test_a_rule_met_once_in_a_quintillion_families_is_drawn_directly():
    families = asc.simulate(asc.Independent(1e-9), FOUR, asc.AtLeast(2), n_families=500, seed=0)
    assert {family.n_affected for family in families} == {2}
    assert len({family.statuses for family in families}) == 6


def test_the_seed_decides_the_draw():
    def draw(seed):
        return asc.simulate(asc.Independent(0.4), FOUR, asc.AtLeast(1), n_families=30, seed=seed)

    assert draw(3) == draw(3) != draw(4)
    assert [family.name for family in draw(3)] == [str(n) for n in range(1, 31)]


def test_the_template_keeps_its_parents_and_probands():
    template = asc.Family.sibship([0, 0], probands="2")
    model = asc.Independent(Fraction(1, 2))
    families = asc.simulate(model, template, asc.Probands(), n_families=40, seed=0)
    assert {family.people for family in families} == {
        asc.Family.sibship([status, 1], probands="2").people for status in (0, 1)
    }


def test_a_template_with_no_statuses_has_them_all_drawn():
    blank = asc.Family.from_statuses([None] * 3)
    (family,) = asc.simulate(asc.Independent(0.1), blank, asc.AtLeast(3), n_families=1, seed=0)
    assert family.statuses == (1, 1, 1)


@pytest.mark.parametrize(
    ("risk", "rule", "n", "message"),
    [
        (0, asc.AtLeast(1), 5, r"P\(A\) = 0"),
        (0.5, asc.AtLeast(5), 5, r"P\(A\) = 0"),
        (sp.Symbol("p"), asc.AtLeast(1), 5, "one number"),
        ([0.1, 0.2], asc.AtLeast(1), 5, "one number"),
        (0.5, asc.AtLeast(1), 0, "n_families is 0"),
        (0.5, asc.AtLeast(1), 10**9, "from 1 to 5,000,000"),
    ],
)
def test_what_cannot_be_simulated_is_refused(risk, rule, n, message):
    with pytest.raises(ValueError, match=message):
        asc.simulate(asc.Independent(risk), FOUR, rule, n_families=n, seed=0)


def test_patterns_lists_at_least_two_of_four():
    listed = [family.statuses for family in asc.patterns(4, asc.AtLeast(2))]
    assert sorted(listed) == brute_force.recruited_patterns(4, lambda y: sum(y) >= 2)
    assert [sum(pattern) for pattern in listed] == [2] * 6 + [3] * 4 + [4]
    with pytest.raises(ValueError, match="from 1 to 16"):
        asc.patterns(40, asc.AtLeast(2))
