"""The Mendelian engine against other programs' results, and against brute force."""

import json
import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import brute_force
import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

import ascertain as asc

# Invented families, with results from segregatr 0.5.0 and paramlink2 1.0.6.
REFERENCE = json.loads(
    (Path(__file__).parents[1] / "inputs" / "reference_pedigrees.json").read_text()
)
FIELDS = ["id", "father", "mother", "sex", "affected", "copies", "proband", "liability"]
EVERYONE = asc.RandomSample()
q, f = sp.symbols("q f")


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["name"])
def test_other_programs_log_likelihoods(case):
    people = [asc.Person(**dict(zip(FIELDS, row, strict=True))) for row in case["people"]]
    model = asc.Mendelian(
        case["frequency"],
        lambda person: case["penetrance"][person.sex][person.liability - 1],
        case["chromosome"],
    )
    untyped = [replace(person, copies=None) for person in people]
    for members, name in [(untyped, "log_lik_phenotypes"), (people, "log_lik_joint")]:
        expected = -math.inf if case["expected"][name] is None else case["expected"][name]
        found = asc.log_likelihood(model, asc.Family(members), EVERYONE)
        assert found == pytest.approx(expected, abs=1e-9)


@st.composite
def cases(draw):
    """A pedigree (often with loops), a model, a rule, and the rule's weight for each outcome."""
    shape = [(None, None, True), (None, None, False), (0, 1, draw(st.booleans()))]
    for _ in range(draw(st.integers(0, 2))):
        males, females = (
            [i for i, p in enumerate(shape) if p[2] == male] for male in (True, False)
        )
        parents = st.tuples(st.sampled_from(males), st.sampled_from(females))
        shape.append((*draw(st.just((None, None)) | parents | parents), draw(st.booleans())))
    on_x, frequency = draw(st.booleans()), draw(st.sampled_from([1e-6, 0.01, 0.4]))
    risks = draw(st.tuples(*[st.sampled_from([1e-5, 0.1, 0.5, 0.9])] * 3))
    outcomes = list(brute_force.pedigree_outcomes(shape, Fraction(frequency), risks, on_x))
    copies, statuses, _ = draw(st.sampled_from(outcomes))
    people = [
        asc.Person(
            str(i),
            father,
            mother,
            "male" if is_male else "female",
            draw(st.sampled_from([statuses[i], statuses[i], None])),
            draw(st.sampled_from([copies[i], None])),
        )
        for i, (father, mother, is_male) in enumerate(shape)
    ]
    groups = st.lists(st.integers(0, len(shape) - 1), min_size=1, unique=True)

    def threshold():
        group, least = draw(groups), draw(st.integers(0, 2))
        m = draw(st.integers(1, min(2, len(group))))
        needed = [min(least, 1) if on_x and is_male else least for *_, is_male in shape]
        rule = asc.AtLeast(m, group, carriers=least > 0, copies=max(least, 1))
        return rule, lambda g, y: sum(y[i] and g[i] >= needed[i] for i in group) >= m

    (one, first), (other, second), group = threshold(), threshold(), draw(groups)
    rule, weight = draw(
        st.sampled_from(
            [
                (one, first),
                (one & other, lambda g, y: first(g, y) and second(g, y)),
                (one | other, lambda g, y: first(g, y) or second(g, y)),
                (asc.ProbandSampling(0.3, group), lambda g, y: 1 - 0.7 ** sum(y[i] for i in group)),
            ]
        )
    )
    weighted = [(g, y, chance * weight(g, y)) for g, y, chance in outcomes]
    model = asc.Mendelian(frequency, risks, "X" if on_x else "autosomal")
    return model, asc.Family(draw(st.permutations(people))), rule, weighted


def records(family, genotypes, statuses):
    return tuple(
        (
            None if person.copies is None else genotypes[int(person.id)],
            None if person.affected is None else bool(statuses[int(person.id)]),
        )
        for person in family.people
    )


def records_of(family):
    return tuple((person.copies, person.affected) for person in family.people)


@given(cases())
def test_likelihoods_and_carriers_match_brute_force(case):
    model, family, rule, outcomes = case
    agreeing = [(g, w) for g, y, w in outcomes if records(family, g, y) == records_of(family)]
    top, bottom = sum(w for _, w in agreeing), sum(w for *_, w in outcomes)
    assert asc.selection_probability(model, family, rule) == pytest.approx(bottom, rel=1e-11, abs=0)
    if top == 0:
        with pytest.raises(ValueError, match="could not have been recruited"):
            asc.likelihood(model, family, rule)
        return
    assert asc.likelihood(model, family, rule) == pytest.approx(top / bottom, rel=1e-11, abs=0)
    for id, chance in asc.carrier_probability(model, family, rule).items():
        expected = sum(w for g, w in agreeing if g[int(id)]) / top
        assert chance == pytest.approx(expected, rel=1e-11, abs=0)


@settings(max_examples=50)
@given(cases())
def test_simulated_records_have_the_oracles_frequencies(case):
    model, family, rule, outcomes = case
    assume(any(person.affected is not None for person in family.people))
    expected = Counter()
    for genotypes, statuses, weight in outcomes:
        expected[records(family, genotypes, statuses)] += weight
    observed = Counter(map(records_of, asc.simulate(model, family, rule, n_families=3000, seed=2)))
    shares = np.array(list(expected.values())) / expected.total()
    low, high = stats.binom.interval(1 - 1e-8, 3000, shares)
    counts = np.array([observed[each] for each in expected])
    assert counts.sum() == 3000
    assert ((low <= counts) & (counts <= high)).all()


@settings(max_examples=25)
@given(cases())
def test_formulas_and_arrays_equal_numbers(case):
    model, family, rule, outcomes = case
    assume(any(w and records(family, g, y) == records_of(family) for g, y, w in outcomes))
    low, middle, high = model.penetrance

    def likelihood(frequency, risk):
        return asc.likelihood(
            asc.Mendelian(frequency, (low, risk, high), model.chromosome), family, rule
        )

    expected = pytest.approx(likelihood(0.25, middle), rel=1e-9, abs=0)
    exact = {q: sp.Rational(1, 4), f: sp.Rational(str(middle))}
    assert float(likelihood(q, f).subs(exact)) == expected
    assert likelihood(np.array([[0.5], [0.25]]), np.array([0.3, middle]))[1, 1] == expected


def test_a_recessive_sibship_has_the_formula_that_a_person_would_write():
    model, family = asc.Mendelian(q, (0, 0, 1)), asc.Family.sibship([1, 0])
    assert asc.selection_probability(model, family, asc.Affected("1")) == q**2
    assert str(asc.likelihood(model, family, asc.Affected("1"))) == "(1 - q)*(q + 3)/4"


@pytest.mark.parametrize("model", [asc.Independent(0.3), asc.Mixture([0.2, 0.8], [0.6, 0.1])])
def test_marked_probands_are_data(model):
    family, pi = asc.Family.sibship([1, 1, 1, 0], probands=["1", "3"]), 0.4
    data = brute_force.pattern_probability(model.weights, model.risks, (1, 1, 1, 0))
    found = sum(
        w * (1 - (1 - pi * r) ** 4) for w, r in zip(model.weights, model.risks, strict=True)
    )
    marked = asc.ProbandSampling(pi, marked=True)
    assert asc.likelihood(model, family, marked) == pytest.approx(data * pi**2 * (1 - pi) / found)
    unmarked = asc.likelihood(model, family, asc.ProbandSampling(pi))
    assert unmarked == pytest.approx(data * (1 - (1 - pi) ** 3) / found)
    drawn = asc.simulate(model, family, marked, n_families=20_000, seed=0)
    low, high = stats.binom.interval(1 - 1e-6, 20_000, asc.likelihood(model, family, marked))
    assert low <= sum(each.people == family.people for each in drawn) <= high


def dynasty(size, seed=0, **fields):
    """A loop-free pedigree in which each couple has up to four children."""
    rng = np.random.default_rng(seed)
    people = [asc.Person("0", sex="male")]
    while len(people) < size:
        parent = people[rng.integers(max(0, len(people) - 30), len(people))]
        spouse = asc.Person(str(len(people)), sex="female" if parent.sex == "male" else "male")
        couple = (parent.id, spouse.id)[:: 1 if parent.sex == "male" else -1]
        people.append(spouse)
        for sex in rng.choice(["male", "female"], rng.integers(1, 5)):
            people.append(asc.Person(str(len(people)), *couple, sex))
    return asc.Family(replace(person, **fields) for person in people[:size])


def test_five_thousand_people_do_not_underflow():
    family = dynasty(5000, affected=True)
    flat = asc.Mendelian(0.3, (0.2, 0.2, 0.2))
    assert asc.log_likelihood(flat, family, asc.AtLeast(2)) == pytest.approx(5000 * math.log(0.2))
    assert set(np.round(list(asc.carrier_probability(flat, family).values()), 8)) == {0.51}


@pytest.mark.parametrize("risk", [0.2, 1e-7])
def test_a_high_threshold_on_two_hundred_people(risk):
    family, rule = dynasty(200, affected=True), asc.AtLeast(50)
    found = asc.log_likelihood(asc.Mendelian(0.1, [risk] * 3), family, rule)
    assert found == pytest.approx(
        asc.log_likelihood(asc.Independent(risk, everyone=True), family, rule), rel=1e-11
    )


def test_a_one_in_a_million_family_is_drawn_directly():
    model, template = asc.Mendelian(1e-7, (0, 0.5, 0.5)), dynasty(15)
    rule = asc.AtLeast(3, among=range(15), carriers=True)
    assert asc.selection_probability(model, template, rule) < 1e-6
    assert all(map(rule.selects, asc.simulate(model, template, rule, n_families=500, seed=0)))


def test_a_penetrance_is_recovered_from_pedigrees():
    rule = asc.AtLeast(2)
    families = [
        family
        for seed in range(40)
        for family in asc.simulate(
            asc.Mendelian(0.001, (0.01, 0.5, 0.5)),
            dynasty(12, seed),
            rule,
            n_families=10,
            seed=seed,
        )
    ]
    model = asc.Mendelian(0.001, (0.01, f, f))
    result = asc.fit(model, families, rule)
    assert abs(result.estimates["f"] - 0.5) < 4 * result.standard_error("f")
    assert asc.score(model, families, rule, at=result.estimates) == pytest.approx(0, abs=0.01)


def test_mendels_laws_broken_at_a_distance_name_just_those_involved():
    people = [*asc.Family.sibship([None, None]).people, asc.Person("wife", copies=0)]
    people[:2] = [replace(parent, copies=0) for parent in people[:2]]
    people[3] = replace(people[3], copies=0)
    family = asc.Family([*people, asc.Person("kid", "1", "wife", copies=1)])
    model = asc.Mendelian(0.01, (0, 1, 1))
    for function in (asc.likelihood, asc.carrier_probability):
        with pytest.raises(
            ValueError, match="right: father has 0, mother has 0, wife has 0, kid has 1"
        ):
            function(model, family, EVERYONE)


def test_a_tangle_of_loops_is_refused():
    rng = np.random.default_rng(0)
    people = [asc.Person(str(i)) for i in range(40)]
    for i in range(40, 400):
        father, mother = 2 * rng.integers((i - 40) // 2, i // 2, 2) + [0, 1]
        people.append(asc.Person(str(i), father, mother, affected=True))
    with pytest.raises(ValueError, match="interlocking loops"):
        asc.likelihood(asc.Mendelian(0.1, (0.1, 0.5, 0.5)), asc.Family(people), EVERYONE)


@pytest.mark.parametrize(
    ("make", "family", "message"),
    [
        (lambda: asc.Mendelian(q, (0, f, f)), dynasty(40, affected=True), "too long"),
        (lambda: asc.Mendelian(0.1, (0, 1, 1)), asc.Family.from_statuses([1, 0]), "related"),
        (lambda: asc.Mendelian(0.1, (0, 1, 1), "X"), asc.Family.sibship([1]), "'1' needs a sex"),
        (lambda: asc.Mendelian(0.1, lambda p: (0, 2, 2)), asc.Family.sibship([1]), "Person.'1'"),
        (lambda: asc.Mendelian(0.1, 0.5), None, "three risks"),
        (lambda: asc.Mendelian(0.1, (0, 1, 1), "Y"), None, "chromosome"),
        (lambda: asc.ProbandSampling(0.1) & EVERYONE, None, "yes-or-no"),
    ],
)
def test_what_the_model_cannot_do_is_explained(make, family, message):
    with pytest.raises(ValueError, match=message):
        asc.likelihood(make(), family, EVERYONE)
