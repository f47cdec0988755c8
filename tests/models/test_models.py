import numpy as np
import pytest
import sympy as sp

import ascertain as asc

w = sp.Symbol("w", real=True)


@pytest.mark.parametrize(
    "risk", [-0.1, 25, np.nan, [0.5, 1.2], sp.Rational(3, 2), sp.I, sp.nan, 1 + sp.exp(abs(w))]
)
def test_a_risk_outside_the_unit_interval_is_refused(risk):
    with pytest.raises(ValueError, match="must be between 0 and 1"):
        asc.Independent(risk)


@pytest.mark.parametrize("risk", ["p", "0.1", None, True, 0.5j, sp.Eq(w, 1)])
def test_a_risk_of_the_wrong_kind_is_refused(risk):
    with pytest.raises(ValueError, match="must be a number"):
        asc.Independent(risk)


@pytest.mark.parametrize(
    ("weights", "risks", "message"),
    [
        ([0.6, 0.5], [0.8, 0.2], "sum to 1.1, but must sum to 1"),
        ([w, w], [0.8, 0.2], r"sum to 2\*w"),
        ([np.array([0.5, 0.7]), 0.5], [0.8, 0.2], "sum to 1.2"),
        ([], [], "sum to 0"),
        ([1.2, -0.2], [0.8, 0.2], "Weight 1 is 1.2"),
        ([0.6, 0.4], [0.8, 2], "Risk 2 is 2"),
        ([0.6, 0.4], [0.8], "2 weights and 1 risks"),
        (0.6, [0.8], "must be a list"),
        ([w, 1 - w], [[0.1, 0.2], 0.2], "arrays or SymPy"),
        ([0.5, 0.5], [[0.1, 0.2], [0.1, 0.2, 0.3]], "shapes that clash"),
    ],
)
def test_a_bad_mixture_is_refused(weights, risks, message):
    with pytest.raises(ValueError, match=message):
        asc.Mixture(weights, risks)


def test_weights_may_carry_rounding_error():
    assert len(asc.Mixture([0.1] * 10, [0.5] * 10).weights) == 10
    assert len(asc.Mixture([w / 3, 2 / 3 * w, 1 - w], [0.1, 0.2, 0.3]).weights) == 3


def test_a_model_cannot_be_changed_afterwards():
    risks = np.array([0.1, 0.2])
    model = asc.Independent(risks)
    risks[0] = 5
    assert model.risk[0] == 0.1
    with pytest.raises(ValueError, match="read-only"):
        model.risk[0] = 5
    with pytest.raises(AttributeError):
        model.risk = 5
