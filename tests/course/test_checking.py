"""What a learner hears back from check, hint, solution and progress."""

from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import ascertain as asc
from ascertain.course import check, hint, progress, saved, selfstudy, solution
from ascertain.course.authoring import Mistake, Problem
from ascertain.course.problems import IllPosed
from ascertain.course.verdicts import compare

p, s, j = sp.symbols("p s j")
positive = sp.Symbol("p", positive=True)
whole = sp.Symbol("s", integer=True)
ELEVEN = [each for each in product((0, 1), repeat=4) if sum(each) >= 2]


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr(saved, "_checked_here", {})
    monkeypatch.setattr(selfstudy, "_hints_given", Counter())


@pytest.fixture
def said(capsys):
    return lambda: " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("id", "value"),
    [
        *[
            ("3.1", value)
            for value in [
                0.224,
                0.0896 / 0.4,
                Fraction(28, 125),
                sp.Rational(28, 125),
                sp.Float(0.224),
                np.float32(0.224),
                np.array([0.224]),
                Decimal("0.224"),
                "28/125",
                " 22.4 %",
            ]
        ],
        ("4.2", 0.214),
        ("5.8", 4.0),
        ("5.3b", np.array([0.168, 0.340])),
        ("2.3", p**2 - p**3),
        ("2.3", "p**2*(1-p)"),
        ("2.3", "L = p^2(1 - p)"),
        ("3.1", "0.0896/(0.6*0.8^2 + 0.4*0.2^2)"),
        ("5.3b", "0.168 to 0.340"),
        ("6.3", sp.Matrix([0.0475, 0.234375, 0.21])),
        ("2.3", positive**2 * (1 - positive)),
        ("2.3", p * positive * (1.0 - p)),
        ("2.3", sp.Poly(p**2 - p**3)),
        ("2.3", sp.Lambda(j, j**2 * (1 - j))),
        ("2.3", lambda risk: risk**2 * (1 - risk)),
        ("1.5", lambda s, p: s * p * (1 - p) ** (s - 1) / (1 - (1 - p) ** s)),
        ("1.6a", [2 - 1 / sp.Symbol("r")]),
        ("3.4a", asc.Affected(["1", "4"])),
        ("3.5", 1 / sp.Symbol("w")),
        ("1.5", whole * p / ((1 - p) ** (1 - whole) - (1 - p))),
        (
            "1.5",
            s
            * p
            * (1 - p) ** (s - 1)
            / sp.Sum(sp.binomial(s, j) * p**j * (1 - p) ** (s - j), (j, 1, s)),
        ),
        ("4.1", ELEVEN),
        ("4.1", set(ELEVEN)),
        ("4.1", np.array(ELEVEN, dtype=bool)),
        ("4.1", ["".join(map(str, each)) for each in ELEVEN]),
        ("4.1", asc.AtLeast(2)),
        ("4.1", asc.patterns(4, asc.AtLeast(2))),
        ("4.1", lambda pattern: sum(pattern) > 1),
        ("3.4a", asc.Affected("4") & asc.Affected(1)),
        ("3.4a", asc.AtLeast(2, among=[1, 4])),
        *[("2.4", value) for value in ["ac", "C, A", "(a) and (c)", {"a", "c"}]],
    ],
)
def test_a_right_answer_passes_in_any_form(id, value, said):
    assert check(id, value)
    assert said() == f"{id}: Right."


@pytest.mark.parametrize(
    ("id", "value", "heard"),
    [
        ("3.1", 0.2857, "multiplied the relatives' separate risks"),
        ("3.1", 0.286, 'Reread chapter 3, "Two kinds of family"'),
        ("3.1", 0.4, "This is P(A)"),
        ("3.1", 22.4, "not as a percentage"),
        ("3.1", 28.57, "multiplied the relatives'"),
        ("3.1", 0.22, "three significant figures"),
        ("3.1", 0.228, "within 5%"),
        ("3.1", 0.9, 'hint("3.1")'),
        ("3.1", 4.46, "above 1"),
        ("5.9", 0.5, "none of the usual mistakes"),
        ("2.4", "acd", "option D"),
        ("5.8", 4.01, "Not yet"),
        ("4.1", ELEVEN[1:], "leaves out (0, 0, 1, 1)"),
        ("4.1", [*ELEVEN, (1, 0, 0, 0)], "includes (1, 0, 0, 0)"),
        ("2.3", p**2, "At p = 0.137, yours gives 0.01877: too high"),
        ("2.3", 0.125, "too high"),
    ],
)
def test_a_wrong_answer_is_diagnosed(id, value, heard, said):
    assert check(id, value).outcome == "wrong"
    assert heard in said()


@pytest.mark.parametrize(
    ("id", "value", "heard"),
    [
        ("3.1", p, "Put in a value for p"),
        ("3.1", float("nan"), "A number is wanted"),
        ("3.1", (0, 224), "decimals with a point"),
        ("3.1", "1/0", "division by 0"),
        ("3.1", asc.AtLeast(1), "A number is wanted"),
        ("5.3b", 0.2, "2 numbers are wanted"),
        ("7.4", p * sp.pi, "Use the symbol"),
        ("2.3", s**2, "has s in it"),
        ("2.3", "__import__('os')", "Write it with p alone"),
        ("2.3", lambda p: 1 / 0, "division by zero"),
        ("2.3", sp.sqrt(-p), "no number"),
        ("4.6", lambda p: p, "no number at m = 2"),
        ("4.1", (1, 1, 0, 0), "not a pattern"),
        ("4.1", ["110"], "4 statuses"),
        ("4.1", 11, "A rule is wanted"),
        ("4.1", asc.AtLeast, "by calling it"),
        ("4.1", asc.Affected("9"), "no person '9'"),
        ("2.4", "yes", "Choose from A, B, C, D"),
        ("2.7", 3, "as text"),
    ],
)
def test_the_wrong_kind_of_thing_is_explained_without_a_traceback(id, value, heard, said):
    assert check(id, value).outcome == "unreadable"
    assert heard in said()


@pytest.mark.parametrize("value", [..., None, " \n"])
@pytest.mark.parametrize("id", ["3.1", "2.3", "4.1", "2.4", "2.7"])
def test_a_blank_says_so(id, value, said):
    assert not check(id, value)
    assert "Not answered yet" in said()


@given(st.floats(1e-12, 1e6))
def test_three_figures_always_pass_and_one_percent_off_never_does(number):
    key = Problem("1", answer=number).key({})
    assert compare([float(f"{number:.3g}")], key)
    assert not compare([number * 1.01], key)


def test_a_simulation_is_allowed_its_monte_carlo_error():
    error = (0.08 * 0.92 / 100_000) ** 0.5
    assert check("3.6", 0.08 + 3.9 * error)
    assert not check("3.6", 0.08 + 4.1 * error)


def test_a_mistake_that_gives_the_right_answer_cannot_be_listed():
    with pytest.raises(IllPosed, match="'slip' is too close to the right answer"):
        Problem("1", answer=0.5, mistakes=[Mistake("slip", "", value=0.501)]).key({})


def test_hints_come_one_at_a_time(said):
    hint("3.1")
    assert "Hint 2" not in said()
    hint("3.1")
    hint("3.1")
    assert "Hint 2 of 2" in said()
    assert "0.224" in solution("3.1")._repr_markdown_()


def test_a_written_answer_is_met_with_a_model_and_not_marked(said):
    assert check("2.7", "Because it includes other families.").outcome == "written"
    assert "conclude that the risk is overestimated?" in said()


def test_progress_follows_the_latest_check(said):
    for id, value in [("3.1", 0.4), ("3.1", 0.224), ("3.2", 0.854), ("3.2", 0), ("3.7", "Words")]:
        check(id, value)
    said()
    progress(3)
    assert said().startswith(
        "Chapter 3: 1 of 9 checked answers are right. To try again: 3.2 "
        "Written, for you to judge: 3.7 Not answered yet: 3.3, 3.4a"
    )


def test_a_retired_question_is_still_checked_for_old_notebooks(said):
    assert check("6.4b", 0.002)
    assert check("4.9", 0.5)
    assert not check("4.9a", 0.5)
    assert not check("4.9", 0.603)
    assert 'It is now "4.9a"' in said()
    assert "0.00200" in str(solution("6.4b"))


def grid_fit(n_families, size, cases, drop=1.92):
    risks = np.arange(1, 1000) / 1000
    heights = cases * np.log(risks / (1 - risks)) + n_families * size * np.log(1 - risks)
    heights -= n_families * np.log(1 - (1 - risks) ** size)
    kept = risks[heights > heights.max() - drop]
    return [risks[heights.argmax()], kept[0], kept[-1]]


@pytest.mark.parametrize(
    ("id", "function", "heard"),
    [
        ("5.11", grid_fit, "Right."),
        (
            "5.11",
            lambda total_cases, size, n_families: grid_fit(n_families, size, total_cases),
            "Right.",
        ),
        ("1.10", lambda s, m: {x for x in product((1, 0), repeat=s) if sum(x) >= m}, "Right."),
        (
            "1.10",
            lambda s, m: (x for x in product([True, False], repeat=s) if sum(x) >= m),
            "Right",
        ),
        ("1.10", lambda s, m: [x for x in product((0, 1), repeat=s) if sum(x) > m], "Use >=."),
        ("5.11", lambda *case: grid_fit(*case, drop=3.84), "With n_families = "),
        ("5.11", lambda *case: grid_fit(*case)[0], "and should return ["),
        ("5.11", lambda *case: print(), "it returns nothing"),
        ("5.11", lambda n, s, t: n / (s - 3), "it stops with ZeroDivisionError"),
        ("5.11", lambda *case: np.nan, "division by 0"),
        ("5.11", lambda *case: (0.3, (0.2, 0.4)), "no inner brackets"),
        ("5.11", lambda *case: sorted(grid_fit(*case)), "in another order"),
        ("5.11", lambda *case: np.round(grid_fit(*case), 2), "Do not round"),
        ("5.11", lambda *case: ..., "Not answered yet"),
        ("5.11", [0.25, 0.144, 0.374], "Give the function itself"),
    ],
)
def test_a_program_is_tried_on_cases_and_the_first_failure_is_shown(id, function, heard, said):
    check(id, function)
    assert heard in said()


def test_a_program_cannot_spoil_the_cases_for_the_next_try():
    def spoiling(statuses, proband, p):
        statuses[proband] = 2
        return p ** sum(statuses == 1) * (1 - p) ** sum(statuses == 0)

    assert check("2.10", spoiling)
    assert check("2.10", spoiling)


def test_an_unknown_exercise_is_an_error(said):
    assert check(3.1, 0.224)
    hint(3.4)
    assert "Hint 1 of 2" in said()
    hint(10.10)
    assert 'use quotation marks: "10.10"' in said()
    with pytest.raises(ValueError, match="no exercise"):
        hint("3.99")
    with pytest.raises(ValueError, match=r"3\.4a, 3\.4b"):
        check("3.4", 0.224)
