"""Parameters as the array that a sum takes: a row for each, and a column for each point."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascertain._support.parameters import Array, Value, as_exact, common_shape, is_exact
from ascertain.models.table import Parameter

# Nothing is subtracted in a complex-step derivative, so the step can be far below rounding.
IMAGINARY_STEP = 1e-100


class Points(NamedTuple):
    table: Array
    shape: tuple[int, ...]

    @property
    def is_exact(self) -> bool:
        return bool(self.table.dtype == object)


def points_of(values: Sequence[Value]) -> Points:
    """Lay out numbers, arrays or formulas. ``shape`` is what the arrays have in common."""
    if all(type(value) is float for value in values):
        return Points(np.array(values, float)[:, None], ())
    shape = common_shape(values)
    if exact := are_exact(values):
        values = list(map(as_exact, values))
    table = np.empty((len(values), *shape), object if exact else float)
    for row, each in enumerate(values):
        table[row, ...] = each
    return Points(table.reshape(len(values), math.prod(shape)), shape)


def are_exact(values: Sequence[Value]) -> bool:
    """Say whether these values call for a formula, and refuse a mix of arrays and formulas."""
    if any(map(is_exact, values)):
        common_shape(values)
        return True
    return False


def values_of(parameters: Sequence[Parameter]) -> list[Value]:
    return [parameter.value for parameter in parameters]


def symbols_of(values: Sequence[Value]) -> dict[str, Value]:
    """Return the SymPy symbols in the values, in order of name."""
    found = {each for value in values for each in getattr(value, "free_symbols", ())}
    symbols: dict[str, Value] = {}
    for symbol in sorted(found, key=str):
        if symbols.setdefault(str(symbol), symbol) != symbol:
            raise ValueError(
                f"There are two different symbols called {symbol}: make it once, "
                "and use the same one throughout."
            )
    return symbols


class NumericForm:
    """A function from a row of numbers for each of the ``names`` to a row for each of the values.

    Each gets an imaginary part of IMAGINARY_STEP times its slope in the symbol named ``nudged``.
    """

    def __init__(self, values: Sequence[Value], names: Sequence[str], nudged: str = "") -> None:
        common_shape(values)
        places = {require_name(x, names): list(names).index(x) for x in symbols_of(values)}
        self._nudged, self._arguments = nudged, list(places.values())
        # Only a true formula goes through SymPy, whose time grows with the number of them.
        distinct = {x: place for place, x in enumerate(dict.fromkeys(values))}
        self._rows = [distinct[x] for x in values]
        self._size = len(distinct)
        self._numbers, self._symbols, self._formulas = {}, {}, {}
        for value, place in distinct.items():
            if not getattr(value, "free_symbols", ()):
                self._numbers[place] = float(value)
            elif value.is_Symbol and not nudged:
                self._symbols[place] = places[str(value)]
            else:
                self._formulas[place] = value
        self._names = tuple(places)

    def __call__(self, arguments: Array) -> Array:
        table = np.empty((self._size, arguments.shape[1]), complex if self._nudged else float)
        table[[*self._numbers]] = np.array([*self._numbers.values()])[:, None]
        table[[*self._symbols]] = arguments[[*self._symbols.values()]]
        if self._formulas:
            function = _lambdified(tuple(self._formulas.values()), self._names, self._nudged)
            with np.errstate(all="ignore"):
                results = function(*arguments[self._arguments])
            for place, result in zip(self._formulas, results, strict=True):
                table[place] = result
        return table[self._rows]


@lru_cache(maxsize=64)
def _lambdified(
    formulas: tuple[Value, ...], names: tuple[str, ...], nudged: str
) -> Callable[..., Value]:
    import sympy as sp

    real = {name: sp.Symbol(name, real=True) for name in names}
    results = [x.xreplace({each: real[str(each)] for each in x.free_symbols}) for x in formulas]
    if nudged:
        results = [x + sp.I * IMAGINARY_STEP * x.diff(real[nudged]) for x in results]
    function: Callable[..., Value] = sp.lambdify(list(real.values()), results, ["numpy", "scipy"])
    return function


def limits_of(parameters: Sequence[Parameter]) -> tuple[Array, Array]:
    """Return a column of the least that each parameter may be, and a column of the most."""
    least, most = np.array([each.range for each in parameters], float).T[:, :, None]
    return least, most


def points_at(parameters: Sequence[Parameter], at: Mapping[str, Value]) -> Points:
    """Put numbers or arrays in place of the symbols, and check the results."""
    given = points_of([np.asarray(each, float) for each in at.values()])
    table = NumericForm(values_of(parameters), list(at))(given.table)
    least, most = limits_of(parameters)
    if not ((least <= table) & (table <= most)).all():
        raise ValueError(
            f"These values of {', '.join(at)} make the model invalid. Each probability must be "
            "between 0 and 1, and a curve must not fall."
        )
    return Points(table, given.shape)


def by_name(names: Sequence[str], values: Mapping[Value, Value], argument: str) -> dict[str, Value]:
    """Key a user's dictionary by name, whether they used names or the symbols themselves."""
    if not isinstance(values, Mapping):
        raise ValueError(f"{argument} must be a dictionary keyed by parameter, not {values!r}.")
    return {require_name(key, names): value for key, value in values.items()}


def require_name(parameter: Value, names: Sequence[str]) -> str:
    if str(parameter) not in names:
        known = ", ".join(names) or "none"
        raise ValueError(f"The model has no parameter {str(parameter)!r}. Its symbols: {known}.")
    return str(parameter)
