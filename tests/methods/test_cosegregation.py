"""The evidence scores and the rules for rare variants, against other programs and brute force."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import product

import brute_force
import numpy as np
import pytest
import sympy as sp
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from test_pedigrees import FIELDS, REFERENCE, cases, dynasty, records, records_of

import ascertain as asc
from ascertain.sibships.kinds import Kind, as_family

MODEL = asc.Mendelian(0.001, (0.05, 0.7, 0.7))
SCORES = [asc.log10_bayes_factor, asc.ld_lod, asc.lod]
q, f, k = sp.symbols("q f k")


@pytest.mark.parametrize("chromosome", ["autosomal", "X"])
@pytest.mark.parametrize("seed", range(4))
def test_the_le_lod_is_found_for_ten_loops_whatever_the_order_of_listing(seed, chromosome):
    rng = np.random.default_rng(seed)
    people = [asc.Person(str(n), sex=["male", "female"][n % 2]) for n in range(2)]
    for couple in range(25):
        one = people[rng.integers(len(people))]
        others = [x for x in people if x.sex != one.sex]
        if couple % 5 < 3:
            others = [asc.Person(str(len(people)), sex=others[0].sex)]
            people += others
        father, mother = sorted([one, rng.choice(others)], key=lambda x: x.sex != "male")
        for sex in ["male", "female", "male", "female"][: 3 + couple % 2]:
            people.append(asc.Person(str(len(people)), father.id, mother.id, sex))
    template = [
        replace(x, affected=False, copies=rng.choice([0, None, None, None])) for x in people
    ]
    model = asc.Mendelian(0.01, (0.05, 0.7, 0.7), chromosome)
    rule = asc.AtLeast(1, carriers=True)
    (family,) = asc.simulate(model, asc.Family(template), rule, n_families=1, seed=seed)
    assert asc.lod(model, family) == pytest.approx(asc.lod(model, asc.Family(family.people[::-1])))


def test_a_result_has_the_shape_of_risks_that_it_does_not_use():
    model = asc.Mendelian(0.01, (0.1, np.array([0.2, 0.5]), 0.9))
    family = asc.Family.sibship([None], copies=[1], probands="1")
    assert asc.bayes_factor(model, family) == pytest.approx([1, 1])
    assert asc.likelihood(model, family, asc.RandomSample()) == pytest.approx([0.0198] * 2)


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["name"])
def test_other_programs_scores(case):
    family = asc.Family(asc.Person(**dict(zip(FIELDS, row, strict=True))) for row in case["people"])
    model = asc.Mendelian(
        case["frequency"],
        lambda person: case["penetrance"][person.sex][person.liability - 1],
        case["chromosome"],
    )
    expected = case["expected"]
    assert asc.bayes_factor(model, family) == pytest.approx(expected["bayes_factor"], 1e-9, 0)
    if expected["lod"] is not None:
        assert asc.lod(model, family) == pytest.approx(expected["lod"], abs=1e-9)


def test_thompson_easton_and_goldgar_2003():
    found = [asc.bayes_factor(MODEL, each) for each in asc.datasets.thompson2003().values()]
    assert list(np.round(found, 2)) == [7.37, 7.30, 5.28, 1.83, 0.09, 0.38, 0.88, 1.03]


def shape_of(family):
    people = sorted(family.people, key=lambda person: int(person.id))
    shape = [(*(x and int(x) for x in (p.father, p.mother)), p.sex == "male") for p in people]
    return people, shape


def outcomes_of(model, family):
    frequency, on_x = Fraction(model.frequency), model.chromosome == "X"
    return list(
        brute_force.pedigree_outcomes(shape_of(family)[1], frequency, model.penetrance, on_x)
    )


def chance(outcomes, family, *, statuses=True, typed=lambda person: True):
    people = [
        replace(p, affected=p.affected if statuses else None, copies=p.copies if typed(p) else None)
        for p in family.people
    ]
    view = asc.Family(people)
    return sum(w for g, y, w in outcomes if records(view, g, y) == records_of(view))


def linked_chance(model, family):
    """Both loci follow the same founders' chromosomes, so sum over who inherited which."""
    people, shape = shape_of(family)
    descents, n_founding = [[]], 0
    for father, mother, is_male in shape:
        parents = [mother] if is_male and model.chromosome == "X" else [father, mother]
        if mother is None:
            own = tuple(range(n_founding, n_founding := n_founding + len(parents)))
            descents = [[*each, own] for each in descents]
        else:
            descents = [[*x, own] for x in descents for own in product(*(x[p] for p in parents))]
    alleles = np.array(list(product((0, 1), repeat=n_founding)))
    prior = np.where(alleles, model.frequency, 1 - model.frequency).prod(axis=1)
    total = 0
    for descent in descents:
        marker = disease = prior
        for person, own in zip(people, descent, strict=True):
            copies = alleles[:, own].sum(axis=1)
            risk = np.take(model.penetrance, 2 * copies // len(own))
            marker = marker * (person.copies is None or copies == person.copies)
            disease = disease * {None: 1, True: risk, False: 1 - risk}[person.affected]
        total += marker.sum() * disease.sum() / len(descents)
    return total


@settings(max_examples=60)
@given(cases(), st.sampled_from([1.0, 0.3]))
def test_scores_match_brute_force(case, share):
    model, family, _, _ = case
    outcomes = outcomes_of(model, family)
    data, genotypes = chance(outcomes, family), chance(outcomes, family, statuses=False)
    statuses = chance(outcomes, family, typed=lambda person: False)
    expected = {
        asc.ld_lod: data / statuses / genotypes,
        asc.lod: linked_chance(model, family) / statuses / genotypes,
    }
    if carrier := next((person for person in family.people if person.copies), None):
        family = asc.Family(replace(p, proband=p is carrier) for p in family.people)
        with_statuses, alone = (
            chance(outcomes, family, statuses=flag, typed=lambda person: person.proband)
            for flag in (True, False)
        )
        expected[asc.log10_bayes_factor] = (data / with_statuses) / (genotypes / alone)
    for score, ratio in expected.items():
        found = score(model, [family] * 2, admixture=share)
        assert found == pytest.approx(2 * math.log10(share * ratio + (1 - share)), abs=1e-9)


@settings(max_examples=60)
@given(cases(), st.sampled_from([-1, 0, 1.5]), st.sampled_from([0, 1, 2.5]))
def test_the_k_model_matches_brute_force(case, power, extra):
    model, family, _, _ = case
    among = [int(person.id) for person in family.people[1:]]
    weighted = [
        (g, y, w * (r**power + extra * sum(y[i] for i in among)))
        for g, y, w in outcomes_of(model, family)
        if (r := sum(y[i] and g[i] > 0 for i in among))
    ]
    rule, total = asc.KModel(power, among, extra), sum(w for *_, w in weighted)
    assert asc.selection_probability(model, family, rule) == pytest.approx(total, 1e-11, 0)
    assume(top := chance(weighted, family))
    assert asc.likelihood(model, family, rule) == pytest.approx(top / total, 1e-11, 0)


@settings(max_examples=60)
@given(cases())
def test_conditioning_on_phenotypes_matches_brute_force(case):
    model, family, _, _ = case
    outcomes = outcomes_of(model, family)
    for whose, typed in [(None, lambda p: False), ("affected", lambda p: p.affected)]:
        expected = chance(outcomes, family) / chance(outcomes, family, typed=typed)
        found = asc.likelihood(model, family, asc.AllPhenotypes(whose))
        assert found == pytest.approx(expected, 1e-11, 0)


def test_the_k_model_is_simulated_differentiated_and_fitted():
    model, template = asc.Mendelian(1e-6, (0.1, 0.5, 0.5)), as_family(Kind(1, 2, 0, 0))
    families = asc.simulate(model, template, asc.KModel(2), n_families=4000, seed=0)
    counts = [sum(bool(p.affected and p.copies) for p in each.people) for each in families]
    chances = [
        sum(
            stats.multinomial.pmf([r, c, 3 - r - c], 3, [0.25, 0.05, 0.7]) * (r**2 + r + c)
            for c in range(4 - r)
        )
        for r in (1, 2, 3)
    ]
    assert (
        stats.chisquare(np.bincount(counts)[1:], 4000 * np.divide(chances, sum(chances))).pvalue
        > 1e-4
    )
    result = asc.fit(model, families, asc.KModel(k))
    assert abs(result.estimates["k"] - 2) < 4 * result.standard_error("k")
    assert asc.score(model, families, asc.KModel(k), at=result.estimates) == pytest.approx(
        0, abs=0.01
    )


@pytest.mark.parametrize("score", SCORES)
def test_arrays_and_formulas_equal_numbers(score):
    family = asc.datasets.thompson2003()["2"]
    expected = score(asc.Mendelian(0.01, (0.05, 0.6, 0.6)), family, admixture=0.5)
    risks, shares = np.linspace(0.01, 0.6, 3000), np.array([[1], [0.5]])
    grid = score(asc.Mendelian(0.01, (0.05, risks, risks)), family, admixture=shares)
    assert grid.shape == (2, 3000)
    assert grid[1, -1] == pytest.approx(expected)
    formula = score(asc.Mendelian(0.01, (0.05, f, f)), family, admixture=k)
    assert float(formula.subs({f: sp.Rational(3, 5), k: 0.5})) == pytest.approx(expected)


def test_a_huge_sibship_and_a_long_pedigree_do_not_underflow():
    sibship = as_family(Kind(3000, 0, 0, 0))
    assert asc.ld_lod(MODEL, sibship) == pytest.approx(
        asc.log_likelihood(MODEL, sibship, asc.AllPhenotypes()) / math.log(10)
        - math.log10(2 * 0.001 * 0.999**3)
        + 3000 * math.log10(2)
    )
    flat = asc.Mendelian(0.001, [1e-20] * 3)
    for score in SCORES:
        family = dynasty(2000, affected=True, copies=1, proband=True)
        assert score(flat, family) == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_ld_mod_finds_the_highest_point(seed):
    template = dynasty(9, seed, affected=True)
    template = asc.Family(replace(p, copies=0 if p.father else None) for p in template.people)
    rule = asc.AtLeast(1, carriers=True)
    families = asc.simulate(MODEL, template, rule, n_families=25, seed=seed)
    result = asc.ld_mod(families)

    def depth(x):
        return -asc.ld_lod(asc.Mendelian(0.001, (0, x[0], x[0])), families, admixture=x[1])

    best = optimize.minimize(depth, [0.5, 0.5], method="Nelder-Mead", bounds=[(0.01, 1 - 1e-9)] * 2)
    assert result.score == pytest.approx(-best.fun, abs=1e-5)
    assert [result.attributable, result.admixture] == pytest.approx(best.x, abs=1e-3)
    model = asc.Mendelian(0.001, (0, result.attributable, result.attributable))
    assert result.le_lod_max == pytest.approx(asc.lod(model, families, admixture=result.admixture))


@pytest.mark.parametrize(
    ("kind", "estimate", "admixture"),
    [((2, 0, 0, 0), None, 1), ((1, 1, 0, 0), 0, 1), ((1, 0, 0, 1), 1, 1), ((1, 0, 1, 0), None, 0)],
)
def test_ld_mod_at_its_edges(kind, estimate, admixture):
    result = asc.ld_mod(as_family(Kind(*kind)))
    assert (result.attributable, result.admixture) == (estimate, admixture)


PAIR = as_family(Kind(2, 0, 0, 0))
BROKEN = asc.Family(replace(p, copies=2) if p.id == "2" else p for p in PAIR.people)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: asc.bayes_factor(MODEL, asc.Family.sibship([1], probands="1")), "no proband who"),
        (lambda: asc.lod(MODEL, [PAIR, BROKEN]), "number 2.*Mendel's laws"),
        (lambda: asc.ld_mod(BROKEN), "Mendel's laws"),
        (lambda: asc.ld_lod(asc.Mendelian(0.1, (0, 0, 0)), PAIR), "statuses of probability 0"),
        (lambda: asc.lod(asc.Mendelian(0, (0.1, 1, 1)), PAIR), "genotypes of probability 0"),
        (lambda: asc.lod(asc.Independent(0.1), PAIR), "such as Mendelian"),
        (lambda: asc.lod(MODEL, PAIR, admixture=2), "admixture is 2"),
        (lambda: asc.lod(MODEL, []), "empty"),
        (lambda: asc.KModel("two"), "must be a number"),
        (lambda: asc.KModel(1) | asc.AtLeast(1), "KModel is not one"),
        (lambda: asc.likelihood(asc.Independent(0.1), PAIR, asc.KModel(1)), "no genotypes"),
        (lambda: asc.likelihood(MODEL, asc.Family.sibship([0]), asc.KModel(1)), "could not have"),
        (lambda: asc.AllPhenotypes("all"), "must be"),
        (
            lambda: asc.likelihood(MODEL, asc.Family.sibship([1]), asc.AllPhenotypes("probands")),
            "no proband",
        ),
        (
            lambda: asc.simulate(MODEL, PAIR, asc.AllPhenotypes(), n_families=1, seed=0),
            "unknown rule",
        ),
    ],
)
def test_what_cannot_be_done_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_carriers_are_found_under_the_k_model():
    family, model = (
        asc.Family.sibship([1, 1], copies=[None, None], parents=(1, 0)),
        asc.Mendelian(0.001, (0.2, 0.6, 0.6)),
    )
    both, one = 0.6 * 0.6 * (2**2 + 2), 0.6 * 0.2 * (1 + 2)
    found = asc.carrier_probability(model, family, asc.KModel(2))["1"]
    assert found == pytest.approx((both + one) / (both + 2 * one))
