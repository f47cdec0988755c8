"""The ways in which the engine adds and multiplies: exactly, in floats, and in logarithms."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from ascertain._support.parameters import Array, is_exact

# A finite stand-in for log(0), so that 0**0 is 1 and no step can make a NaN.
LOG_ZERO = -1e200
# Every term is positive, so those lost below 1e-308 cannot matter to a sum above this.
_LOG_SAFE = math.log(1e-200)


class Plain:
    """Ordinary arithmetic, on arrays of floats or of SymPy's objects."""

    times: Callable[..., Array] = np.multiply
    plus: Callable[..., Array] = np.add
    total: Callable[..., Array] = np.add.reduce

    def probability(self, values: Array) -> Array:
        return values

    def exponential(self, logs: Array) -> Array:
        # A true 0 must not be taken for a number that has underflowed.
        return np.exp(logs, out=np.zeros_like(logs), where=~is_log_zero(logs))

    def share_out(self, weights: Array, sums: Array, terms: Array) -> None:
        """Replace each term by its share of its sum's weight."""
        terms /= np.maximum(sums, 1e-300)
        terms *= weights

    def logarithm(self, values: Array) -> Array:
        return LOGARITHMS.probability(values)

    def integers(self, values: Sequence[int]) -> Array:
        return np.array(values, dtype=object)

    def power(self, base: Array, exponent: Array) -> Array:
        return np.asarray(base ** exponent.astype(object))

    def add_runs(self, terms: Array, starts: Array) -> Array:
        """Add up each run of rows that begins at one of ``starts``."""
        if terms.dtype != object or not is_exact(terms.flat[0]):
            return np.asarray(np.add.reduceat(terms, starts))
        import sympy as sp

        # One Add for a whole run: adding its terms one by one takes quadratic time.
        runs = [run.reshape(len(run), -1).T for run in np.split(terms, starts[1:])]
        sums = np.array([[sp.Add(*column) for column in run] for run in runs], dtype=object)
        return sums.reshape(len(starts), *terms.shape[1:])

    def tidy(self, values: Array) -> Array:
        from ascertain._support.formulas import tidy

        return np.asarray(np.frompyfunc(tidy, 1, 1)(values))


def _log_plus(left: Array, right: Array, out: Array) -> Array:
    """Like ``np.logaddexp``, which takes no complex numbers."""
    larger = np.maximum(left.real, right.real)
    out[:] = larger + np.log(np.exp(left - larger) + np.exp(right - larger))
    return out


class Logarithms(Plain):
    """Numbers held as their logarithms, so that the rarest event keeps all its digits.

    They may be complex: a tiny imaginary part carries a derivative along exactly.
    """

    times = np.add
    plus = staticmethod(_log_plus)
    total = np.logaddexp.reduce

    def probability(self, values: Array) -> Array:
        if values.all():
            return np.asarray(np.log(values))
        is_zero = values == 0
        return np.where(is_zero, LOG_ZERO, np.log(values + is_zero))

    def complement(self, values: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.where(values == 1, LOG_ZERO, np.log1p(-values))

    def logarithm(self, values: Array) -> Array:
        return values

    def exponential(self, logs: Array) -> Array:
        return logs

    def share_out(self, weights: Array, sums: Array, terms: Array) -> None:
        terms[:] = weights * np.exp(terms - sums)

    def integers(self, values: Sequence[int]) -> Array:
        return np.array([math.log(value) if value else LOG_ZERO for value in values])

    def power(self, base: Array, exponent: Array) -> Array:
        return np.asarray(base * exponent)

    def add_runs(self, terms: Array, starts: Array) -> Array:
        if len(starts) == len(terms):
            return terms
        largest = np.maximum.reduceat(terms.real, starts)
        run_of_term = starts.searchsorted(np.arange(len(terms)), side="right") - 1
        scaled = np.exp(terms - largest[run_of_term])
        return np.asarray(largest + np.log(np.add.reduceat(scaled, starts)))

    def tidy(self, values: Array) -> Array:
        return values


Arithmetic = Plain
PLAIN = Plain()
LOGARITHMS = Logarithms()


def is_log_zero(logs: Array) -> Array:
    return np.asarray(logs.real < LOG_ZERO / 2)


def as_logarithms(run: Callable[[Arithmetic, Array], Array], points: Array, batch: int) -> Array:
    """Run a sum in floats, which is several times faster, and again in logarithms where it must be.

    ``points`` has a column for each point, and so has the result of ``run``, which is logarithms.
    """
    results = []
    underflows: list[str] = []
    for start in range(0, max(1, points.shape[1]), batch):
        some = points[:, start : start + batch]
        underflows.clear()
        with np.errstate(under="call", call=lambda kind, _: underflows.append(kind)):
            logs = run(PLAIN, some)
        if underflows:
            # A derivative's imaginary part is far smaller than the sum, so it is never safe.
            unsafe = (logs.real < _LOG_SAFE).reshape(-1, some.shape[1]).any(axis=0)
            unsafe |= np.iscomplexobj(some)
            if unsafe.any():
                logs[..., unsafe] = run(LOGARITHMS, some[:, unsafe])
        results.append(logs)
    return results[0] if len(results) == 1 else np.concatenate(results, axis=-1)
