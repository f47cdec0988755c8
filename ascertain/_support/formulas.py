"""Turning the engine's raw sums into formulas as a person would write them."""

from __future__ import annotations

import math
from collections.abc import Sequence

import sympy as sp

from ascertain._support.parameters import Value

# Past these sizes, factoring is slow and swaps a sum of positive terms for one that cancels.
_MAX_TERMS_TO_FACTOR = 300
_MAX_DEGREE_TO_FACTOR = 20

MAX_PEOPLE_IN_FORMULA, MAX_PEOPLE_IN_FRACTION, MAX_MONOMIALS = 25, 200, 1_500


def as_polynomials(
    values: Sequence[Value], of_founders: Sequence[bool], n_people: int, n_founders: int
) -> list[Value]:
    """Recast expressions as SymPy's fast polynomials, unless a sum of them would be too long."""
    ring, polynomials = sp.sring(values, field=True)
    symbols: dict[bool, set[Value]] = {False: set(), True: set()}
    for value, is_of_founders in zip(values, of_founders, strict=True):
        symbols[is_of_founders and n_founders > 0] |= value.free_symbols
    monomials = math.comb(n_people + len(symbols[False]), n_people)
    monomials *= (2 * n_founders + 1) ** len(symbols[True])
    most = MAX_PEOPLE_IN_FORMULA if ring.gens else MAX_PEOPLE_IN_FRACTION
    if n_people > most or monomials > MAX_MONOMIALS:
        raise ValueError(
            f"An exact answer for {n_people} people is too long: the limits are {most} people and "
            f"{MAX_MONOMIALS:,} terms. Put floats or arrays in place of symbols and fractions. "
            "fit, and score with at=, have no such limit."
        )
    return list(polynomials)


def tidy(expression: Value) -> Value:
    """Return the shortest of a few ways to write an expression."""
    expression = sp.sympify(expression)
    forms = [expression, *_one_minus_a_power(expression)]
    if _is_small(expression):
        forms.insert(0, _factored(expression))
    return min(forms, key=sp.count_ops)


def tidy_ratio(numerator: Value, denominator: Value) -> Value:
    """Cancel what can be cancelled, unless the fraction reads better with its two parts whole."""
    whole = numerator / denominator
    return min([whole, _factored(whole)], key=sp.count_ops) if _is_small(whole) else whole


def cancelled(numerator: Value, denominator: Value) -> Value:
    """Return the ratio of two of SymPy's fast polynomials, in lowest terms."""
    above, below = (
        numerator.cancel(denominator) if numerator.ring.gens else (numerator, denominator)
    )
    return tidy(above.as_expr() / below.as_expr())


def _one_minus_a_power(expression: Value) -> list[Value]:
    """Recognise 1 - (1 - p)**n, which the engine writes out as n positive terms."""
    if not expression.is_Add or len(expression.free_symbols) != 1:
        return []
    (symbol,) = expression.free_symbols
    size = len(expression.args)
    if _degree(expression, symbol) != size or not expression.is_polynomial(symbol):
        return []
    short = 1 - (1 - symbol) ** size
    return [short] if sp.poly(expression - short, symbol).is_zero else []


def _factored(expression: Value) -> Value:
    """Factor, writing 1 - p where SymPy would write -(p - 1)."""
    symbols = sorted(expression.free_symbols, key=str)
    small = {symbol: sp.Rational(1, 1009 + index) for index, symbol in enumerate(symbols)}
    factors = []
    for factor in sp.Mul.make_args(sp.factor(expression)):
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Integer and base.xreplace(small).is_negative:
            factors += [sp.S.NegativeOne**exponent, (-base) ** exponent]
        else:
            factors.append(factor)
    return sp.Mul(*factors)


def _is_small(expression: Value) -> bool:
    degrees = [_degree(expression, symbol) for symbol in expression.free_symbols]
    return (
        0 < max(degrees, default=0) <= _MAX_DEGREE_TO_FACTOR
        and math.prod(degree + 1 for degree in degrees) <= _MAX_TERMS_TO_FACTOR
    )


def _degree(expression: Value, symbol: Value) -> int:
    """Estimate the degree in one symbol without expanding anything."""
    if not expression.args:
        return int(expression == symbol)
    if expression.is_Pow and expression.exp.is_Integer:
        return abs(int(expression.exp)) * _degree(expression.base, symbol)
    degrees = [_degree(argument, symbol) for argument in expression.args]
    return sum(degrees) if expression.is_Mul else max(degrees)
