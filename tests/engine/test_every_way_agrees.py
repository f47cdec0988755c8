"""Each way of running the sum gives what listing gives, on random subclasses and rules.

A subclass here overrides only ``risks_of``, so it inherits whatever shortcuts its parent takes.
"""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product

import brute_force
import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ascertain as asc
from ascertain._engine import Sums, recorded
from ascertain.methods.points import points_of, values_of

SHAPE = [(None, None, True), (None, None, False), (0, 1, True), (0, 1, False), (0, 1, True)]
FREQUENCY, WEIGHTS = 0.2, (0.7, 0.3)
chances = st.integers(1, 19).map(lambda n: n / 20)


def subclass(parent, risks, *arguments, **options):
    class Own(parent):
        def risks_of(self, person, family):
            return risks[int(person.id)]

    return Own(*arguments, **options)


@dataclass(frozen=True)
class ByCount(asc.WeightedRule):
    weights: tuple
    among: tuple
    carriers: bool
    words = "the count has a weight"

    def counts(self, family):
        return [asc.Count(self.among, self.carriers)]

    def weight(self, count):
        return self.weights[count]


class FirstTwo(asc.KModel):
    def counts(self, family):
        return [asc.Count(["2", "3"], carriers=True), asc.Count(["2", "3", "4"], up_to=2)]


@dataclass
class World:
    """``hidden`` lists (each person's copies, which of their risks each has, the chance)."""

    make: object
    risks: list
    hidden: list = field(repr=False)
    family: asc.Family
    rule: asc.Rule
    weight: object

    def total(self, weight=lambda copies, ill: 1, statuses=True, typed=lambda person: True):
        people, total = self.family.people, 0
        for (copies, which, prior), ill in product(self.hidden, product((0, 1), repeat=5)):
            rows = list(zip(people, copies, ill, strict=True))
            if all(x.copies in (None, n) or not typed(x) for x, n, _ in rows) and (
                not statuses or all(x.affected in (None, y) for x, _, y in rows)
            ):
                own = (risks[n] for risks, n in zip(self.risks, which, strict=True))
                terms = (risk if y else 1 - risk for risk, y in zip(own, ill, strict=True))
                total += prior * math.prod(terms) * weight(copies, ill)
        return total

    def fraction(self):
        return self.total(self.weight), self.total(self.weight, False, lambda person: False)


@st.composite
def worlds(draw, kinds=("independent", "mixture", "autosomal", "X")):
    kind = draw(st.sampled_from(kinds))
    size = {"independent": 1, "mixture": 2}.get(kind, 3)
    groups = draw(st.lists(st.tuples(*[chances] * size), min_size=1, max_size=3))
    risks = [draw(st.sampled_from(groups)) for _ in SHAPE]
    if size < 3:
        shares = WEIGHTS if size == 2 else [1]
        hidden = [((0,) * 5, (n,) * 5, share) for n, share in enumerate(shares)]
        parent, *own = (asc.Mixture, WEIGHTS, (0.5, 0.5)) if size == 2 else (asc.Independent, 0.5)
        options = {"everyone": True}
    else:
        outcomes = brute_force.pedigree_outcomes(SHAPE, Fraction(1, 5), (1, 1, 1), kind == "X")
        doubled = [2 if kind == "X" and is_male else 1 for *_, is_male in SHAPE]
        hidden = [(g, np.multiply(g, doubled), chance) for g, _, chance in outcomes if chance]
        parent, own, options = asc.Mendelian, (FREQUENCY, (0.5,) * 3, kind), {}
    copies = draw(st.sampled_from([x for x, _, _ in hidden if size < 3 or x[2]]))
    people = [
        asc.Person(
            n,
            father,
            mother,
            "male" if is_male else "female",
            n == 2 or draw(st.sampled_from([True, False, None])),
            copies[n] if size == 3 and (n == 2 or draw(st.booleans())) else None,
            n == 2,
        )
        for n, (father, mother, is_male) in enumerate(SHAPE)
    ]
    among = sorted({2, *draw(st.sets(st.integers(0, 4)))})
    ids, carriers = tuple(map(str, among)), size == 3 and draw(st.booleans())
    weights, least = draw(st.tuples(*[st.integers(0, 3)] * 6)), draw(st.integers(1, len(among)))

    def count(copies, ill, among=among, carriers=carriers):
        return sum(ill[n] and (copies[n] > 0 or not carriers) for n in among)

    def first_two(g, y):
        r = count(g, y, [2, 3], True)
        return r and r**2 + min(2, sum(y[2:]))

    rules = [
        (asc.RandomSample(), lambda g, y: 1),
        (asc.AtLeast(least, ids, carriers), lambda g, y: count(g, y) >= least),
        (asc.ProbandSampling(0.4, ids), lambda g, y: 1 - 0.6 ** count(g, y, carriers=False)),
        (ByCount(weights, ids, carriers), lambda g, y: weights[count(g, y)]),
        *[(FirstTwo(2), first_two)] * (size == 3),
    ]

    def make(risks):
        return subclass(parent, risks, *own, **options)

    return World(make, risks, hidden, asc.Family(people), *draw(st.sampled_from(rules)))


@settings(max_examples=120)
@given(worlds())
def test_numbers_arrays_and_fractions(world):
    (top, bottom), family, rule = world.fraction(), world.family, world.rule
    assume(top > 0)
    for convert in (float, lambda x: np.array([x, x]), lambda x: sp.Rational(round(20 * x), 20)):
        model = world.make([tuple(map(convert, each)) for each in world.risks])
        for function, expected in [
            (asc.selection_probability, bottom),
            (asc.likelihood, top / bottom),
        ]:
            assert np.array(function(model, family, rule), float) == pytest.approx(expected)


@settings(max_examples=60)
@given(worlds())
def test_the_gradient_is_the_slope_of_the_listed_sum(world):
    assume(world.fraction()[0] > 0)
    sums = Sums(world.make(world.risks))
    numbers = [
        sums.add(world.family, sums.weighting(world.family, world.rule, with_data=x), with_data=x)
        for x in (True, False)
    ]
    weights = np.bincount(numbers, [1, -1], sums.count)
    points, old = points_of(values_of(sums.parameters)).table.repeat(3, axis=1), world.risks[2][-1]
    is_moved = [x.role.name == "RISK" and x.value == old for x in sums.parameters]
    points[is_moved] += [0, 1e-6, -1e-6]

    def listed(step):
        risks = [tuple(x + step * (x == old) for x in each) for each in world.risks]
        return math.log(np.divide(*replace(world, risks=risks).fraction()))

    here, above, below = sums.total_near(weights, points)
    assert here == pytest.approx(listed(0))
    assert above - below == pytest.approx(listed(1e-6) - listed(-1e-6), abs=1e-11)


@settings(max_examples=40)
@given(worlds(("autosomal", "X")))
def test_evidence_and_carrier_probabilities(world):
    model, family, data = world.make(world.risks), world.family, world.total()

    def is_proband(person):
        return person.proband

    by_luck = world.total(statuses=False) / world.total(statuses=False, typed=is_proband)
    expected = data / world.total(typed=is_proband) / by_luck
    assert asc.bayes_factor(model, family) == pytest.approx(expected)
    carries = world.total(lambda copies, ill: copies[4] > 0) / data
    assert asc.carrier_probability(model, family)["4"] == pytest.approx(carries)
    same = asc.Mendelian(FREQUENCY, lambda x: world.risks[int(x.id)], model.chromosome)
    assert asc.lod(model, family) == pytest.approx(asc.lod(same, family))
    assert asc.bayes_factor(asc.Shared(model, 0), family) == pytest.approx(expected)


@given(worlds())
def test_selects_is_never_wrong(world):
    people, verdict = world.family.people, world.rule.selects(world.family)
    possible = {
        bool(world.weight(copies, ill))
        for (copies, _, _), ill in product(world.hidden, product((0, 1), repeat=5))
        if all(
            x.copies in (None, n) and x.affected in (None, y)
            for x, n, y in zip(people, copies, ill, strict=True)
        )
    }
    assert verdict is None or possible == {verdict}


def test_a_weight_of_0_does_not_select():
    rule = ByCount((0, 1, 0), ("1", "2"), False)
    patterns = [[0, 0], [1, 0], [1, 1], [1, None]]
    assert [rule.selects(asc.Family.from_statuses(x)) for x in patterns] == [
        False,
        True,
        False,
        None,
    ]


@pytest.mark.parametrize("parent", [asc.Independent, lambda x: asc.Mixture([0.5, 0.5], [x, x])])
def test_a_subclass_is_simulated_with_its_own_risks(parent):
    example = parent(0.5)
    risks = {1: [0.1] * len(example.risks), 2: [0.8] * len(example.risks)}
    own = [0.5] if len(example.risks) == 1 else [example.weights, example.risks]
    model, template = subclass(type(example), risks, *own), asc.Family.from_statuses([0, 0])
    drawn = asc.simulate(model, template, asc.RandomSample(), n_families=4000, seed=0)
    assert np.mean([x.statuses for x in drawn], axis=0) == pytest.approx([0.1, 0.8], abs=0.03)


@pytest.mark.parametrize("risk", [0.3, Fraction(3, 10)])
def test_the_score_in_a_plain_risk_keeps_the_models_settings(risk):
    father, *others = asc.Family.sibship([1, 0]).people
    family = asc.Family([replace(father, affected=True), *others])
    found = asc.score(asc.Independent(risk, everyone=True), family, asc.RandomSample())
    assert float(found) == pytest.approx(2 / 0.3 - 1 / 0.7)


@pytest.mark.parametrize(
    ("risks", "cause"), [((0, 2, 2), "between 0 and 1"), ((0, 1), "each value")]
)
def test_a_subclass_that_gives_bad_risks_is_refused(risks, cause):
    model = subclass(asc.Mendelian, {1: risks}, 0.1, (0, 1, 1))
    for rule in (asc.RandomSample(), asc.AtLeast(1)):
        with pytest.raises(ValueError, match=cause):
            asc.likelihood(model, asc.Family.from_statuses([1]), rule)


def test_batches_make_no_difference(monkeypatch):
    f, rule = sp.Symbol("f"), asc.AtLeast(1)
    template = asc.Family.sibship([0] * 5, copies=[0, 0, None, None, 0])
    truth, model = (asc.Shared(asc.Mendelian(0.01, (0.02, x, x)), 0.2) for x in (0.5, f))
    families = asc.simulate(truth, template, rule, n_families=60, seed=0)
    whole = asc.fit(model, families, rule)
    monkeypatch.setattr(recorded, "_TERMS_IN_A_BATCH", 300)
    parts = asc.fit(model, families, rule)
    assert parts.log_likelihood == pytest.approx(whole.log_likelihood, abs=1e-9)
    assert parts.interval(f) == pytest.approx(whole.interval(f))
