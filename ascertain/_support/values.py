"""Comparing and storing values that may hold NumPy's arrays."""

from __future__ import annotations

import json
from collections.abc import Hashable, Mapping
from functools import cached_property

import numpy as np

from ascertain._support.parameters import Value, is_exact


class ByValue:
    """A base for frozen dataclasses, whose own comparison fails on arrays."""

    @cached_property
    def _key(self) -> Hashable:
        return as_key(vars(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByValue) and type(other) is type(self) and other._key == self._key

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    def __getstate__(self) -> dict[str, Value]:
        """Hashes differ from one run of Python to the next, so none is saved."""
        return {name: x for name, x in vars(self).items() if name not in ("_key", "_hash")}


def is_hashable(value: object) -> bool:
    """Someone's own frozen dataclass claims to be, and is not if it holds an array."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def as_plain(value: Value) -> Value:
    """Return what JSON would make of a value that may have NumPy's numbers in it."""
    return json.loads(json.dumps(value, default=lambda array: array.tolist()))


def as_key(value: Value) -> Hashable:
    """Return something that can be hashed, and that is equal just when the values are."""
    if type(value) in (float, int):
        return value  # type: ignore[no-any-return]
    if isinstance(value, tuple | list):
        return tuple(map(as_key, value))
    if isinstance(value, Mapping):
        return frozenset((name, as_key(each)) for name, each in value.items())
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if not is_hashable(value):
        return id(type(value)), as_key(vars(value))
    # The fraction 1/2 gives an exact result, and the float 0.5 does not.
    return is_exact(value), value
