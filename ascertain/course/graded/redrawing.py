"""Getting back the givens behind the variants that a class was set."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ascertain._support.values import as_plain
from ascertain.course.forms import Json
from ascertain.course.graded.variants import MOST_DRAWS, student_version, wording_of
from ascertain.course.problems import Givens, IllPosed
from ascertain.course.public import without_picture_data
from ascertain.course.sources import Exercise
from ascertain.methods.fitting import FitWarning

# Without a seed, variants are looked for among fresh draws. A first batch shows if there is hope.
_FIRST_BATCH, _HOPEFUL_SHARE, _LONGEST_SEARCH = 5_000, 0.1, 500_000


class Redrawing:
    """A search for the givens whose wording and data match those of each stored variant.

    Each method returns every variant's givens, or an empty list if it cannot find them all.
    """

    def __init__(self, exercise: Exercise, variants: list[Json], *, as_typed: bool) -> None:
        self._draw, self._wording = exercise.problems[0].draw, wording_of(exercise)
        self._variants, self._as_typed = variants, as_typed
        self._wanted = list(map(_signature, variants))

    def replayed(self, rng: np.random.Generator) -> list[Givens]:
        """Make the same draws again, passing over those that were thrown away."""
        found, draws = [], self._draws(rng)
        for wanted in self._wanted:
            same = (
                givens for signature, givens in islice(draws, MOST_DRAWS) if signature == wanted
            )
            if (givens := next(same, None)) is None:
                return []
            found.append(givens)
        return found

    def without_a_seed(self) -> list[Givens]:
        return self._read_back() or self._searched()

    def _read_back(self) -> list[Givens]:
        """Take the givens from the questions themselves, if all are there as numbers or text."""
        draws = islice(self._draws(np.random.default_rng(0)), MOST_DRAWS)
        kinds = {(name, type(value)) for _, givens in draws for name, value in givens.items()}
        plain, values = (int, float, str, np.number), [each["values"] for each in self._variants]
        if len(dict(kinds)) < len(kinds) or not all(
            name in values[0] and issubclass(kind, plain) and kind is not bool
            for name, kind in kinds
        ):
            return []
        return [{name: kind(each[name]) for name, kind in kinds} for each in values]

    def _searched(self) -> list[Givens]:
        wanted, found = set(self._wanted), {}
        draws = islice(self._draws(np.random.default_rng(0)), _LONGEST_SEARCH)
        for number, (signature, givens) in enumerate(draws):
            if signature in wanted:
                found[signature] = givens
            if len(found) == len(wanted):
                return [found[each] for each in self._wanted]
            if number == _FIRST_BATCH and len(found) < _HOPEFUL_SHARE * len(wanted):
                break
        return []

    def _draws(self, rng: np.random.Generator) -> Iterator[tuple[str, Givens]]:
        while True:
            try:
                with warnings.catch_warnings(action="error", category=FitWarning):
                    givens = self._draw(rng)
            except (IllPosed, FitWarning):
                yield "", {}
                continue
            if self._as_typed:
                yield _signature(self._shown_untidied(givens)), givens
            else:
                self._wording.require_sound(givens)
                yield (
                    _signature(student_version(self._wording, givens)),
                    self._wording.as_seen(givens),
                )

    def _shown_untidied(self, givens: Givens) -> Json:
        named = {name: givens.get(name) for name in self._variants[0]["values"]}
        values = {
            name: f"{x:.10g}" if isinstance(x, float) else str(x) for name, x in named.items()
        }
        return {"values": values, "data": as_plain(givens.get("data", {}))}


def _signature(variant: Json) -> str:
    """A picture's pixels depend on Matplotlib's version, so its description stands for it."""
    values = sorted((name, without_picture_data(text)) for name, text in variant["values"].items())
    return json.dumps([values, variant["data"]])
