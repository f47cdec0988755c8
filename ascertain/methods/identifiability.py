"""Whether the data single out a value for each parameter, and what to say when they do not."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

import numpy as np

from ascertain.methods.objective import RIGHT_ANGLE
from ascertain.methods.search import Maximum, Point, Search, nearest_bound

Status = Literal["interior", "boundary", "tied", "unidentified", "flat"]

# Distances in the angles, which run from 0 to pi/2.
_RIDGE_STEP, _APART, _NEGLIGIBLE = 0.03, 2e-3, 1e-12
_NOTES = {
    "interior": "",
    "boundary": "The estimate of {name} is on the boundary, at {estimate:.6g}: the likelihood "
    "rises to the end of the range searched. Report the interval, whose coverage is approximate "
    "here.",
    "tied": "{name} is tied: {estimate:.3g} and {other:.3g} fit equally well, as when two "
    "configurations can swap labels. Give bounds= that keep only one of them.",
    "unidentified": "{name} cannot be identified: a whole range of its values fits equally well. "
    "Fix a parameter from other knowledge, or use larger families.",
    "flat": "The likelihood is flat in {name}: under this rule the data say nothing about it. "
    "Only people whom the rule does not force to be affected carry information.",
}


class Finding(NamedTuple):
    """What the data say about one parameter.

    ``other`` is a second value that fits as well as the estimate.
    """

    status: Status
    estimate: float | None = None
    other: float | None = None
    is_band: bool = False

    def note(self, name: str) -> str:
        if self.is_band and self.status == "flat":
            return f"{name} has no estimate: nobody was seen in its band of age. Use wider bands."
        return _NOTES[self.status].format(name=name, **self._asdict())


def findings(search: Search, best: Maximum) -> list[Finding]:
    found = [_examine(search, best, index) for index in range(search.function.size)]
    for index, earlier in search.function.previous.items():
        found[index] = found[index]._replace(is_band=True)
        # A risk that is built on an unknown one is unknown too, unless the data pin down the sum.
        is_adrift = best.on_bound[index] or not best.is_determined[index]
        if found[earlier].estimate is None and is_adrift:
            found[index] = Finding("unidentified")
    return found


def _examine(search: Search, best: Maximum, index: int) -> Finding:
    top, angle = best.point, best.angles[index]

    def value(point: Point, own: float | None = None) -> float:
        angles = point.angles.copy()
        angles[index] = angles[index] if own is None else own
        return float(search.function.values(angles[:, None])[index, 0])

    equals = [each for each in search.maxima if each.log_likelihood >= top.level]
    rivals = [each for each in equals if abs(each.angles[index] - angle) > _APART]
    is_a_limit = 0 < best.margins[index] < _NEGLIGIBLE
    if best.is_determined[index] and not (rivals or is_a_limit):
        return Finding("boundary" if best.on_bound[index] else "interior", value(top))
    if _has_no_effect(search, top, index):
        return Finding("flat")
    reached = [
        x for x in (0, RIGHT_ANGLE) if search.moved(top, index, x).log_likelihood >= top.level
    ]
    if len(reached) == 2 or _trades_off(search, top, index, rivals):
        return Finding("unidentified")
    end = reached[0] if reached else _bound_approached(search, top, index)
    if rivals := [each for each in rivals if not _are_joined(search, top, each)]:
        return Finding("tied", value(top, end), value(rivals[0]))
    if end is not None:
        return Finding("boundary", value(top, end))
    nudged = [search.moved(top, index, angle + step).log_likelihood for step in (-1e-6, 1e-6)]
    if min(nudged) > -math.inf:
        return Finding("interior", value(top))
    # The search may overshoot the edge of a valid model by a rounding error.
    return Finding("boundary", round(value(top), 8) + 0)


def _has_no_effect(search: Search, top: Point, index: int) -> bool:
    moved = search.scan.copy()
    moved[index] = top.angles[index]
    after = search.function.at(moved)
    valid = np.isfinite(after) & np.isfinite(search.scanned)
    change = after[valid] - search.scanned[valid]
    return bool(valid.any() and (abs(change) <= top.log_likelihood - top.level).all())


def _trades_off(search: Search, top: Point, index: int, rivals: list[Point]) -> bool:
    """Say whether the other parameters can wholly make up for a change in this one."""
    angle = top.angles[index]
    steps = [x for x in (angle - _RIDGE_STEP, angle + _RIDGE_STEP) if 0 <= x <= RIGHT_ANGLE]
    trials = [(top, x) for x in steps if search.moved(top, index, x).log_likelihood < top.level]
    # Two maxima with a dip straight between them may still lie on one curved ridge.
    apart = [rival for rival in rivals[:3] if not _are_joined(search, top, rival)]
    trials += [(rival, (rival.angles[index] + angle) / 2) for rival in apart]
    return any(search.profile(start, index, x).log_likelihood >= top.level for start, x in trials)


def _are_joined(search: Search, top: Point, rival: Point) -> bool:
    """Say whether the log-likelihood stays at its maximum all the way from one point to another."""
    between = top.angles[:, None] + np.outer(rival.angles - top.angles, [0.25, 0.5, 0.75])
    return bool((search.function.at(between) >= top.level).all())


def _bound_approached(search: Search, top: Point, index: int) -> float | None:
    """Return a bound that a parameter can reach only if others move with it.

    A rare risk and the weight of the other configuration may both have to shrink to 0 together.
    """
    angle = top.angles[index]
    end: float = nearest_bound(angle)
    if abs(angle - end) < _RIDGE_STEP:
        closer = search.profile(top, index, end + (angle - end) / 3)
        if closer.log_likelihood >= top.level or abs(angle - end) < _NEGLIGIBLE:
            return end
    return None
