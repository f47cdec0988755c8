"""The likelihood-ratio test, which asks whether a model's extra parameters earn their place."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ascertain._support.parameters import Array
from ascertain.methods.fitting import Fit
from ascertain.methods.points import symbols_of
from ascertain.methods.study import Study

# Two families' log-likelihoods are the same if they differ by less than this.
_SAME = 1e-4
_NUDGE = 0.05


class LikelihoodRatioTest(NamedTuple):
    """The result of ``likelihood_ratio_test``.

    Attributes:
        statistic: Twice the gain in the log-likelihood.
        degrees_of_freedom: How many more parameters the larger model has.
        p_value: The chance of so large a gain, if the smaller model is true.
        on_boundary: Whether the smaller model puts a parameter at the end of its range.
    """

    statistic: float
    degrees_of_freedom: int
    p_value: float
    on_boundary: bool


def likelihood_ratio_test(smaller: Fit, larger: Fit) -> LikelihoodRatioTest:
    """Test a model against a larger one that has it as a special case.

    In a large study, twice the gain in the log-likelihood follows a chi-squared distribution, with
    a degree of freedom for each extra parameter. That fails on a boundary, as when a correlation is
    fixed at 0: half the time the larger fit would like to go below 0, cannot, and gains nothing.
    The test notices this, and averages the p-values for d and d - 1 degrees of freedom (Self and
    Liang 1987). If several parameters are on a boundary, that p-value errs on the large side.

    The two fits must be to the same families. Their symbols need not have the same names.

    Example:
        >>> import ascertain as asc
        >>> import sympy as sp
        >>> p, rho = sp.symbols("p rho")
        >>> pairs = [[1, 1]] * 15 + [[1, 0]] * 30 + [[0, 0]] * 55
        >>> families = [asc.Family.from_statuses(each) for each in pairs]
        >>> alone = asc.fit(asc.Independent(p), families, asc.RandomSample())
        >>> alike = asc.fit(asc.Shared(asc.Independent(p), rho), families, asc.RandomSample())
        >>> test = asc.likelihood_ratio_test(alone, alike)
        >>> round(test.statistic, 2), round(test.p_value, 4), test.on_boundary
        (7.84, 0.0026, True)
    """
    from scipy.special import chdtrc

    if not (isinstance(smaller, Fit) and isinstance(larger, Fit)):
        raise ValueError(
            "The test takes two results of fit: the smaller model's, then the larger's."
        )
    extra = len(larger.estimates) - len(smaller.estimates)
    if extra < 1:
        raise ValueError("The second fit must have more parameters than the first.")
    _require_same_study(smaller._function.study, larger._function.study)
    for each in (smaller, larger):
        each._require_estimates(each.estimates)
    on_boundary = _is_on_boundary(smaller, larger)
    statistic = 2 * (larger.log_likelihood - smaller.log_likelihood)
    if statistic < -_SAME:
        raise ValueError(
            "The larger fit is worse than the smaller, so its search missed the maximum. "
            "Fit it again, with start= at values near the smaller one's."
        )
    if statistic < 2 * (larger.log_likelihood - larger._best.point.level):
        return LikelihoodRatioTest(0.0, extra, 1.0, on_boundary)
    p_value = chdtrc(extra, statistic)
    if on_boundary:
        p_value = (p_value + (chdtrc(extra - 1, statistic) if extra > 1 else 0)) / 2
    return LikelihoodRatioTest(statistic, extra, float(p_value), on_boundary)


def _require_same_study(first: Study, second: Study) -> None:
    if [x.people for x in first.families] != [x.people for x in second.families]:
        raise ValueError("The two fits must be to the same families, in the same order.")
    for one, other in zip(first.rules, second.rules, strict=True):
        if (
            one is not other
            and one.words != other.words
            and not symbols_of([*vars(other).values()])
        ):
            raise ValueError(
                f"One fit has the rule that {one.words}, and the other that {other.words}. "
                "Likelihoods under different rules cannot be compared."
            )


def _is_on_boundary(smaller: Fit, larger: Fit) -> bool:
    """Find the smaller model inside the larger, as the point that gives each family the same
    likelihood. Stop if there is no such point, or more than one."""
    import scipy.optimize

    function = larger._function
    # An estimate that merely happens to be on a bound is no part of the hypothesis.
    typical = smaller._best.angles
    typical = np.where(smaller._best.on_bound, typical.clip(_NUDGE, np.pi / 2 - _NUDGE), typical)
    target = smaller._function.by_family(typical)

    def gaps(shares: Array) -> Array:
        found = function.by_family(np.arcsin(np.sqrt(shares))) - target
        return np.asarray(np.nan_to_num(found).clip(-1e3, 1e3))

    start = np.sin(larger._best.angles.clip(_NUDGE, np.pi / 2 - _NUDGE)) ** 2
    solve: Any = scipy.optimize.least_squares
    found = solve(gaps, start, bounds=(0, 1), x_scale="jac", gtol=1e-14, max_nfev=200)
    if abs(found.fun).max() > _SAME:
        raise ValueError(
            "The first model is not a special case of the second, so this test does not apply."
        )
    sizes = np.linalg.norm(found.jac, axis=0)
    if sizes.min() < _SAME or np.linalg.matrix_rank(found.jac / sizes, 1e-4) < function.size:
        raise ValueError(
            "If the smaller model is true, a parameter of the larger one has no meaning, like the "
            "risk in a configuration of weight 0. No chi-squared distribution holds then. Simulate "
            "studies from the smaller fit, and see how often they gain as much."
        )
    ends = np.where(np.eye(function.size), found.x.round(), found.x)
    around = found.x[:, None] + 1e-6 * np.hstack([np.eye(function.size), -np.eye(function.size)])
    is_at_a_limit = not function.is_valid(np.arcsin(np.sqrt(around.clip(0, 1)))).all()
    return is_at_a_limit or any(abs(gaps(end)).max() < _SAME for end in ends)
