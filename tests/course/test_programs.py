"""The checks of the programming exercises must refuse every function that is wrong.

Whether a mutant is wrong is settled on inputs that are written here from each question's wording,
and that the check has never seen.
"""

import ast
import warnings

import numpy as np
import pytest
from make_exercises import SOURCES, stored_keys
from mutants import mutants_of
from scipy.stats import norm
from test_exercises import exercises_in

from ascertain.course import check
from ascertain.course.forms import UnreadableAnswer, form_of
from ascertain.course.verdicts import matches


def chance(rng, size=None):
    return rng.uniform(0.03, 0.97, size)


def with_cases(rng, least=1):
    return rng.permutation([1] * least + [*rng.integers(2, size=rng.integers(7))])


def one_proband(rng):
    statuses = rng.choice([0, 1, np.nan], rng.integers(1, 9))
    statuses[proband := rng.integers(len(statuses))] = rng.choice([1, np.nan])
    return statuses, proband, chance(rng)


def sibships(rng):
    sizes = np.array([6, *rng.integers(1, 9, rng.integers(9))])
    cases = np.array([rng.integers(2, 7), *rng.integers(1, sizes[1:] + 1)])
    return sizes, cases, rng.integers(1, cases + 1)


def with_ages(rng):
    ill = with_cases(rng)
    ages = rng.uniform(20, 90, len(ill))
    return ages, np.where(ill, ages * chance(rng, len(ill)), np.nan), chance(rng), rng.uniform(1, 6)


def children(rng, first=()):
    return [np.array([*first, *row]) for row in rng.integers(2, size=(2, rng.integers(1, 8)))]


def pairs(rng):
    parents, onsets, since = rng.integers([[30], [30], [0]], [[45], [40], [6]], (3, 12))
    return parents, onsets, onsets + since


INPUTS = {
    "1.10": lambda rng: (size := rng.integers(1, 8), rng.integers(size + 1)),
    "2.10": one_proband,
    "3.10": lambda rng: (
        children(rng, [1, 1])[0],
        shares := rng.dirichlet(np.ones(rng.integers(1, 6))),
        chance(rng, len(shares)),
    ),
    "4.10": lambda rng: (with_cases(rng, m := rng.integers(1, 5)), m, chance(rng)),
    "5.10": lambda rng: (chance(rng), *sibships(rng)[:2]),
    "5.11": lambda rng: (
        n := rng.integers(1, 300),
        s := rng.integers(2, 8),
        rng.integers(n, n * s),
    ),
    "6.10": lambda rng: (chance(rng), chance(rng, 3), rng.integers(2, size=3)),
    "6.11": lambda rng: (chance(rng), chance(rng, 3), children(rng)[0]),
    "7.9": sibships,
    "8.10": lambda rng: (rng.integers(2, 6), rng.uniform(0.3, 0.9), rng.integers(4)),
    "9.9": lambda rng: (*children(rng), chance(rng), chance(rng)),
    "10.11": lambda rng: (*children(rng, [1]), chance(rng), chance(rng)),
    "11.9": with_ages,
    "12.10": lambda rng: (chance(rng), *np.sort(chance(rng, (2, 2)), axis=0)),
    "14.9": lambda rng: (rng.uniform(0.01, 0.7), rng.uniform(0, 0.85)),
    "15.10": lambda rng: (with_cases(rng), rng.uniform(0.02, 0.9), rng.uniform(0, 0.8)),
    "16.9": pairs,
}
# A sum over a grid, or a simulation, is free to vary a little with its grid or its seed.
LEEWAY = {"8.10": 0.03, "14.9": 0.01, "15.10": 0.01}
KEYS = {id: key for source in SOURCES for id, key in stored_keys(source).items()}
SOLUTIONS = {
    exercise.number: exercise.answer_cells[0]
    for source in SOURCES
    for exercise in exercises_in(source)
    if KEYS[exercise.problems[0].id]["form"]["kind"] == "program"
}


def defined(text):
    function, namespace = ast.parse(text).body[0], {"np": np, "norm": norm}
    exec(ast.unparse(function), namespace)
    return namespace[function.name]


def differs(id, mutant, model):
    rng = np.random.default_rng(1)
    for _ in range(5 if id == "8.10" else 100):
        arguments = INPUTS[id](rng)
        wanted, found = model(*arguments), mutant(*arguments)
        if id == "1.10":
            wanted, found = sorted(wanted), sorted(found)
        is_close = np.allclose(found, wanted, rtol=LEEWAY.get(id, 1e-4), atol=0)
        if np.shape(np.squeeze(found)) != np.shape(np.squeeze(wanted)) or not is_close:
            return arguments
    return None


def is_accepted(id, function):
    """Most mutants fail on the first case, and one of the exercises is slow to run on them all."""
    key = KEYS[id]
    first = key | {"form": key["form"] | {"cases": key["form"]["cases"][:1]}}
    try:
        found = form_of(first["form"]).read(function)
    except UnreadableAnswer:
        return False
    return bool(found) and matches(found, key["answer"][:1], first) and check(id, function)


@pytest.mark.parametrize("id", SOLUTIONS)
def test_every_mutant_that_changes_the_function_is_refused(id):
    model, mutants = defined(SOLUTIONS[id]), mutants_of(SOLUTIONS[id])
    assert check(id, model)
    assert len(mutants) > 30
    with warnings.catch_warnings(action="ignore"):
        passed = [text for text in mutants if is_accepted(id, defined(text))]
        wrongly = [(text, x) for text in passed if (x := differs(id, defined(text), model))]
    assert not wrongly, "{}\n\npasses, and is wrong at {}".format(*wrongly[0])
    assert len(passed) < len(mutants) / 3


def slipped(id, old, new):
    assert old in SOLUTIONS[id]
    return defined(SOLUTIONS[id].replace(old, new))


@pytest.mark.parametrize(
    ("id", "old", "new", "mistake"),
    [
        (
            "10.11",
            "statuses[1:], copies[1:]",
            "statuses[:-1], copies[:-1]",
            "The wrong child left out",
        ),
        ("4.10", "range(m, size + 1)", "[m]", "Exactly, for at least"),
        ("2.10", "status == 1", "status != 0", "Unrecorded, taken as affected"),
        (
            "15.10",
            "above / below",
            "sum(shares * risks**ill * (1 - risks) ** (size - ill) / (1 - (1 - risks) ** size))",
            "Divided within each kind",
        ),
        # Each of these agrees with a known mistake on some cases, and is not that mistake.
        ("4.10", "range(m, size + 1)", "range(m, min(m + 2, size))", ""),
        ("2.10", "position != proband and status == 1", "status == 1 or status != status", ""),
        ("10.11", "statuses[1:], copies[1:]", "statuses[:2], copies[:2]", ""),
    ],
)
def test_a_mistake_is_named_only_if_it_explains_every_case(id, old, new, mistake):
    verdict = check(id, slipped(id, old, new))
    assert (verdict.outcome, verdict.mistake) == ("wrong", mistake)


@pytest.mark.parametrize(
    ("id", "old", "new", "said", "unsaid"),
    [
        ("3.10", "above / below", "below / above", "No probability can be above 1", "isnan"),
        ("10.11", "/ (1 / 2)", "* 20", "should return", "probability"),
        ("15.10", "above / below", "sum(shares / (1 - (1 - risks**3)))", "come last", "isnan"),
        ("11.9", "np.isnan(onset)", "onset == np.nan", "np.isnan", "division"),
    ],
)
def test_an_impossible_result_gets_a_remark_that_fits(id, old, new, said, unsaid):
    message = check(id, slipped(id, old, new)).message
    assert (said in message, unsaid in message) == (True, False)
