"""Rules and models from outside the package, and what every noun promises."""

import inspect
import math
import pickle
import re
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import ascertain as asc
from ascertain import course, datasets, explorer, plots, reports
from ascertain.course import authoring

PAGE = (Path(__file__).parents[2] / "book" / "contributing.md").read_text("utf-8")
OUTSIDE = {"__name__": __name__}
for source in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
    exec(source, OUTSIDE)
Snowball, Habit = OUTSIDE["Snowball"], OUTSIDE["Habit"]

f, boost = sp.symbols("f boost")
GENE = asc.Mendelian(0.1, (0.1, 0.5, 0.5))
sibships = st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=4)


def typed(children):
    return asc.Family.sibship(
        [ill for ill, _ in children], copies=[int(x) for _, x in children], parents=(1, 0)
    )


def by_listing(children, weight):
    """The likelihood under GENE, from every pair of parents and every outcome for the children."""

    def chance(father, mother, outcome):
        passes = father / 2, mother / 2
        total = math.prod(math.comb(2, x) * 0.1**x * 0.9 ** (2 - x) for x in (father, mother))
        for ill, copies in outcome:
            alleles = (x for x in product((0, 1), repeat=2) if sum(x) == copies)
            total *= sum(
                math.prod(p if a else 1 - p for a, p in zip(x, passes, strict=True))
                for x in alleles
            )
            total *= 0.5 if copies else 0.1 if ill else 0.9
        counts = sum(ill and copies > 0 for ill, copies in outcome), sum(x for x, _ in outcome)
        return total * weight(*counts)

    outcomes = product(product((False, True), range(3)), repeat=len(children))
    whole = sum(chance(*x, each) for each in outcomes for x in product(range(3), repeat=2))
    return chance(1, 0, children) / whole


class Squared(asc.KModel):
    def weight(self, carriers, affected):
        return carriers * affected**2


def test_the_contributors_yes_or_no_rule_works():
    father, mother, *children = asc.Family.sibship([1, 0]).people
    family = asc.Family([father, mother, replace(children[0], sex="male"), children[1]])
    rule = OUTSIDE["AnAffectedSon"]() & asc.AtLeast(1)
    assert asc.likelihood(asc.Independent(0.1), family, rule) == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("rule", "weight"),
    [
        (Snowball(3), lambda r, t: 3 ** (r - 1) * (r > 0)),
        (Squared(1), lambda r, t: r * t**2),
        (asc.KModel(2), lambda r, t: (r**2 + t) * (r > 0)),
    ],
)
@given(sibships.map(lambda children: [(True, True), *children[:2]]))
def test_a_weighted_rule_gives_what_listing_gives(rule, weight, children):
    found = asc.likelihood(GENE, typed(children), rule)
    assert found == pytest.approx(by_listing(children, weight))


def test_a_weighted_rule_is_simulated_and_fitted():
    template = typed([(False, False)] * 5)
    families = asc.simulate(GENE, template, Snowball(2), n_families=1500, seed=0)
    result = asc.fit(asc.Mendelian(0.1, (0.1, f, f)), families, Snowball(boost))
    for name, truth in {"f": 0.5, "boost": 2}.items():
        assert abs(result.estimates[name] - truth) < 4 * result.standard_error(name) < truth


def test_a_weighted_rule_refuses_what_it_cannot_mean():
    with pytest.raises(ValueError, match="could not have been recruited"):
        asc.likelihood(GENE, typed([(True, False)]), Snowball(2))
    with pytest.raises(ValueError, match="has no genotypes"):
        asc.likelihood(asc.Independent(0.1), typed([(True, True)]), Snowball(2))
    with pytest.raises(ValueError, match="must be a number from 0"):
        asc.likelihood(GENE, typed([(True, True)] * 2), Snowball(-2))


@given(st.lists(st.booleans(), min_size=1, max_size=4))
def test_a_model_gives_what_listing_gives(statuses):
    def chance(pattern):
        risks = [0.8 * 0.05 + 0.2 * 0.6, 0.2 * 0.05 + 0.8 * 0.6]
        given = [math.prod(x if ill else 1 - x for ill in pattern) for x in risks]
        return 0.7 * given[0] + 0.3 * given[1]

    family = asc.Family.sibship(pattern := [True, *statuses])
    assert asc.likelihood(Habit(0.8, 0.6), family, asc.RandomSample()) == pytest.approx(
        chance(pattern)
    )
    expected = chance(pattern) / (1 - chance([False] * len(pattern)))
    assert asc.likelihood(Habit(0.8, 0.6), family, asc.AtLeast(1)) == pytest.approx(expected)
    formula = asc.likelihood(Habit(0.8, f), family, asc.AtLeast(1))
    assert float(formula.subs(f, 0.6)) == pytest.approx(expected)


def test_a_model_is_simulated_and_fitted_under_a_weighted_rule():
    @dataclass
    class PerCase(asc.WeightedRule):
        words = "each case is as likely to be found"

        def counts(self, family):
            return [asc.Count()]

        def weight(self, cases):
            return cases

    template = asc.Family.sibship([0] * 6)
    families = asc.simulate(Habit(0.8, 0.6), template, PerCase(), n_families=1500, seed=0)
    result = asc.fit(Habit(0.8, f), families, PerCase())
    assert abs(result.estimates["f"] - 0.6) < 4 * result.standard_error("f") < 0.1


def test_a_rules_setting_may_be_an_array():
    family = typed([(True, True)] * 2)
    each = [asc.likelihood(GENE, family, Snowball(x)) for x in (1, 2)]
    assert asc.likelihood(GENE, family, Snowball(np.array([1.0, 2.0]))) == pytest.approx(each)


def test_a_weight_that_loses_its_digits_near_0_is_still_fitted():
    class Noticed(asc.WeightedRule):
        words = "someone is noticed"

        def counts(self, family):
            return [asc.Count()]

        def weight(self, cases):
            return 1 - (1 - f) ** cases

    families = [asc.Family.from_statuses([1, 1, 0])] * 20
    with pytest.warns(asc.FitWarning, match="on the boundary"):
        ours, known = (
            asc.fit(asc.Independent(0.3), families, x) for x in (Noticed(), asc.ProbandSampling(f))
        )
    assert ours.interval("f") == pytest.approx(known.interval("f"), abs=1e-4)


@pytest.mark.parametrize(
    ("variable", "risks", "cause"),
    [
        (asc.Variable(asc.Table([0.5, 0.5])), [0.1, 1.6], "between 0 and 1"),
        (asc.Variable(asc.Table([0.5, 0.5])), [0.1], "one for each value"),
        (asc.Variable(asc.Table([[1, 0], [0, 1]])), [0.1, 0.2], "a level for each"),
        (asc.Variable(asc.Table([[1, 0], [0, 1]]), ("1",)), [0.1, 0.2], "depends on itself"),
        (asc.Variable(asc.Table([0.5, 0.5], copies=[0, 1])), [0.1, 0.2], "has_genotypes"),
        (asc.Table([0.5, 0.5]), [0.1, 0.2], "must be a Variable"),
    ],
)
def test_a_slip_in_a_model_is_named(variable, risks, cause):
    class Slipped(asc.Model):
        def variables(self, family):
            return {"1": variable}

        def risks_of(self, person, family):
            return risks

    for rule in (asc.RandomSample(), asc.AtLeast(1)):
        with pytest.raises(ValueError, match=cause):
            asc.likelihood(Slipped(), asc.Family.from_statuses([1]), rule)


def test_a_table_must_hold_chances():
    with pytest.raises(ValueError, match="must sum to 1"):
        asc.Table([0.5, 0.6])
    with pytest.raises(ValueError, match="give a function"):
        asc.Table([f, 1 - f])


@pytest.mark.parametrize(
    "make",
    [
        asc.Independent,
        asc.KModel,
        asc.ProbandSampling,
        lambda x: asc.Mixture([x, 1 - x], [0.1, 0.2]),
        lambda x: asc.Weibull(x, 3),
        lambda x: asc.RiskTable([40], [x]) + asc.Weibull(0.1, 3),
        lambda x: asc.Mendelian(0.01, (0, asc.Weibull(x, 3), asc.Weibull(x, 3))),
    ],
)
@pytest.mark.parametrize("value", [0.5, f, np.array([0.1, 0.5])], ids=str)
def test_nouns_are_immutable_and_equal_by_value(make, value):
    one, same = make(value), make(value * 1)
    assert (one == same, hash(one) == hash(same), one == make(value / 2)) == (True, True, False)
    assert pickle.loads(pickle.dumps(one)) == one
    for name, held in list(vars(one).items()):
        with pytest.raises(AttributeError):
            setattr(one, name, None)
        assert not (isinstance(held, np.ndarray) and held.flags.writeable)


@pytest.mark.filterwarnings("ignore::ascertain.FitWarning")
@pytest.mark.parametrize(
    "model",
    [
        asc.Independent(f),
        asc.Mendelian(0.001, lambda person: (0.05, f, f)),
        asc.Mendelian(0.001, (0, *[asc.Weibull(f, sp.Symbol("shape"))] * 2)),
    ],
)
def test_a_fit_can_be_pickled(model):
    template = typed([(False, False)] * 4)
    template = asc.Family(replace(x, age=60) for x in template.people)
    truth = asc.Mendelian(0.001, (0, *[asc.Weibull(0.6, 3)] * 2))
    families = asc.simulate(truth, template, asc.AtLeast(1), n_families=30, seed=0)
    result = asc.fit(model, families, asc.AtLeast(1))
    assert pickle.loads(pickle.dumps(result)).interval("f") == result.interval("f")


@pytest.mark.parametrize("module", [asc, authoring, course, datasets, explorer, plots, reports])
def test_every_public_function_has_an_example(module):
    names = getattr(module, "__all__", None) or [x for x in dir(module) if not x.startswith("_")]
    public = [getattr(module, name) for name in names]
    ours = [x for x in public if inspect.isfunction(x) and x.__module__.startswith("ascertain")]
    assert [x.__name__ for x in ours if ">>>" not in x.__doc__] == []


def test_a_curve_of_ones_own_need_not_be_hashable():
    @dataclass
    class Exponential(asc.onset.OnsetCurve):
        parameters: tuple
        limits = ()

        def hazards(self, values, age, sex, log1p):
            return values[0] * age, values[0]

    def model(rate):
        return asc.Mendelian(1, [Exponential((rate,))] * 3)

    family = asc.Family([asc.Person("1", affected=True, age=50, onset=40)])
    expected = 0.01 * math.exp(-0.4)
    assert asc.likelihood(model(0.01), family, asc.RandomSample()) == pytest.approx(expected)
    assert asc.fit(model(f), family, asc.RandomSample()).estimates["f"] == pytest.approx(1 / 40)


def test_a_penetrance_function_is_not_asked_about_people_with_no_status():
    father, mother, *children = typed([(True, True), (True, True), (False, True)]).people
    family = asc.Family([father, mother, *(replace(x, age=50) for x in children)])
    model = asc.Mendelian(1e-9, lambda person: (0, f * person.age / 50, 1))
    assert asc.fit(model, family, asc.Affected("1")).estimates["f"] == pytest.approx(0.5)
