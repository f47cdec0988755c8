"""Maximum-likelihood estimates, and their intervals."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from ascertain._support.errors import Impossible
from ascertain._support.parameters import Array, Value, as_number, as_plain
from ascertain._support.progress import Progress
from ascertain.estimate import critical_value
from ascertain.methods.points import NumericForm, by_name, require_name, symbols_of
from ascertain.methods.study import Families, Rules, Study
from ascertain.models import Model
from ascertain.onset import OnsetCurve

if TYPE_CHECKING:
    from ascertain.methods.identifiability import Status
    from ascertain.methods.intervals import Region
    from ascertain.methods.objective import LogLikelihood
    from ascertain.methods.search import Maximum, Search

MAX_PARAMETERS = 30


class FitWarning(UserWarning):
    """An estimate is on a boundary or is not unique. The message says which, and what to do.

    To make it an error, use ``warnings.simplefilter("error", asc.FitWarning)``.
    """


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """The result of ``fit``. Its dictionaries are keyed by the names of the parameters.

    The estimates maximise the sum over families of log P(data and A) - log P(A). A 95% interval
    holds every value at which that log-likelihood can come within 1.92 of its maximum.

    Attributes:
        estimates: The best value, or None where the data do not single one out.
        status: ``"interior"`` for an ordinary estimate, or else ``"boundary"``, ``"tied"``,
            ``"unidentified"`` or ``"flat"``.
        notes: The cause and the remedy, for each parameter whose status is not ``"interior"``.
        log_likelihood: Its value at the maximum.

    Example:
        >>> import ascertain as asc
        >>> import sympy as sp
        >>> p, family = sp.Symbol("p"), asc.Family.from_statuses([1, 1, 0, 0, 0])
        >>> result = asc.fit(asc.Independent(p), [family] * 10, asc.Affected("1"))
        >>> [round(end, 3) for end in result.interval(p)]
        [0.134, 0.397]
        >>> round(result.estimate(1 - (1 - p) ** 2), 4)  # A case among two more children.
        0.4375
    """

    estimates: dict[str, float | None]
    status: dict[str, Status]
    notes: dict[str, str]
    log_likelihood: float
    _search: Search
    _best: Maximum
    _prints_intervals: bool
    _intervals: dict[tuple[str, float], tuple[float, float]] = field(default_factory=dict)

    def estimate(self, quantity: Value) -> float:
        """Return the value of a quantity at the maximum. It is given as for ``interval``."""
        function, names = self._as_function(quantity)
        self._require_estimates(names)
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(function(self._best.angles[:, None])[0])

    def interval(self, parameter: Value, level: float = 0.95) -> tuple[float, float]:
        """Return the profile-likelihood interval for a parameter, or for any function of them.

        If the values that the data support lie in separate pieces, the interval spans them all.

        Args:
            parameter: A name, a symbol, or a formula such as ``curve.risk(70)``. Or a Python
                function, which takes a dictionary of the parameters' values and returns a number.
            level: The share of studies in which the interval should hold the truth.
        """
        from ascertain.methods.intervals import Quantity

        with self._working("Finding an interval"):
            region, name = self._region(level), str(parameter)
            if name not in self.estimates:
                return region.interval(Quantity(self._as_function(parameter)[0]))
            if (name, level) not in self._intervals:
                index = self._function.names.index(name)
                self._intervals[name, level] = region.interval(region.parameter(index))
            return self._intervals[name, level]

    def band(
        self, curve: OnsetCurve, ages: Value, *, sex: str | None = None, level: float = 0.95
    ) -> tuple[Array, Array, Array]:
        """Return a fitted onset curve's risk at each age, and the ends of its interval there."""
        parameters = NumericForm(curve.parameters, self._function.names)
        years, order = np.unique(as_number(ages, "An age", 0), return_inverse=True)

        def risks(angles: Array) -> Array:
            values = parameters(self._function.values(angles))
            risk = curve.numbers(list(values), years[:, None], sex, "ill")
            return np.broadcast_to(risk, (len(years), angles.shape[1]))

        self._require_estimates(self._depended_on(risks))
        with self._working("Finding the band"):
            low, high = self._region(level).band(risks)
        order = order.reshape(np.shape(ages))
        return risks(self._best.angles[:, None])[order, 0], low[order], high[order]

    def plausible(self, level: float = 0.95) -> dict[str, Array]:
        """Return points that fill the region which the data support, with the estimate first.

        This needs one parameter or two, and may miss a separate piece of the region.
        """
        if len(self.estimates) > 2:
            raise ValueError("A region needs a fit with one parameter or two. Use interval.")
        self._require_estimates(self.estimates)
        values = self._function.values(self._region(level).points())
        return dict(zip(self.estimates, values, strict=True))

    def standard_error(self, parameter: Value) -> float:
        """Return a parameter's standard error, from the curvature at the maximum.

        It means something only if every estimate is an ordinary one. Prefer ``interval``.
        """
        names = self._function.names
        slopes = self._best.jacobian[names.index(require_name(parameter, names))]
        for note in self.notes.values():
            raise ValueError(f"This fit has no standard errors. {note}")
        return math.sqrt(slopes @ np.linalg.solve(self._best.information, slopes))

    def _interval_of_chance(
        self, chance: Callable[[dict[str, Array]], Array]
    ) -> tuple[float, float]:
        """Like ``interval``, for a probability that can be worked out at many points at once."""
        from ascertain.methods.intervals import Quantity

        def at(angles: Array) -> Array:
            return chance(dict(zip(self.estimates, self._function.values(angles), strict=True)))

        with self._working("Finding an interval"):
            return self._region(0.95).interval(Quantity(at, 0, 1))

    @property
    def _function(self) -> LogLikelihood:
        return self._search.function

    def _working(self, stage: str) -> Progress:
        """Say what is being done, unless it is part of something longer."""
        if not self._function.progress.is_open:
            self._function.progress = Progress()
            self._function.progress.tick(stage)
            return self._function.progress
        return Progress()

    def _region(self, level: float) -> Region:
        from ascertain.methods.intervals import Region

        if not (isinstance(level, Real) and 0 < level < 1):
            raise ValueError(f"The level is {level!r}, but must be between 0 and 1, such as 0.95.")
        return Region(self._search, self._best, critical_value(level) ** 2 / 2)

    def _as_function(self, quantity: Value) -> tuple[Callable[[Array], Array], list[str]]:
        """Return a function of the angles, and the names of the parameters that it depends on."""
        names, values = self._function.names, self._function.values
        if isinstance(quantity, str):
            index = names.index(require_name(quantity, names))
            return lambda angles: values(angles)[index], [quantity]
        if hasattr(quantity, "free_symbols"):
            form = NumericForm([quantity], names)
            return lambda angles: form(values(angles))[0], list(symbols_of([quantity]))
        if not callable(quantity):
            raise ValueError(f"{quantity!r} is not a parameter, a formula or a function.")

        def function(angles: Array) -> Array:
            points = (dict(zip(names, x, strict=True)) for x in values(angles).T)
            return np.array([float(quantity(point)) for point in points])

        return function, self._depended_on(function)

    def _depended_on(self, function: Callable[[Array], Array]) -> list[str]:
        """Return those parameters with no estimate whose values make a difference to a function."""
        angles, found = self._best.angles[:, None], []
        for index, (name, estimate) in enumerate(self.estimates.items()):
            if estimate is None:
                moved = angles.repeat(2, axis=1)
                moved[index] = 0.4, 1.1
                found += [name] * bool(np.ptp(function(moved), axis=-1).any())
        return found

    def _require_estimates(self, names: Iterable[str]) -> None:
        for name in names:
            if self.estimates[name] is None:
                raise ValueError(f"This fit has no estimate to start from. {self.notes[name]}")

    def __repr__(self) -> str:
        lines = []
        for name, estimate in self.estimates.items():
            lines.append(
                f"{name}: no estimate" if estimate is None else f"{name} = {estimate:#.3g}"
            )
            if self._prints_intervals:
                lines[-1] += " (95% interval {:#.3g} to {:#.3g})".format(*self.interval(name))
        return "\n".join([*lines, *self.notes.values()])


def fit(
    model: Model,
    families: Families,
    rule: Rules,
    bounds: Mapping[Value, tuple[float, float]] | None = None,
    *,
    start: Fit | Mapping[Value, float | None] | None = None,
    intervals: bool = True,
) -> Fit:
    """Estimate the SymPy symbols in a model and a rule by maximising the conditional likelihood.

    Args:
        model: A model with at least one symbol, and at most 30.
        families: One family or many.
        rule: One rule, or one for each family.
        bounds: The range to search for a parameter, where it is not 0 to 1 (or -5 to 10 for the
            k of ``KModel``, 0.2 to 20 for the shape of ``Weibull``, and 0 to 0.95 for a
            correlation). Values that would put a probability outside 0 to 1 are never considered.
        start: An earlier fit, or values by name, to climb from. If that leads to a clear maximum,
            no other is looked for. An earlier fit of the same model and families also lends its
            numerators, so that trying another rule is quicker.
        intervals: Whether the fit prints each parameter's 95% interval. With False they are found
            only when ``interval`` asks, which saves time when you need only the estimates.

    Warns:
        FitWarning: For each parameter whose status is not ``"interior"``.

    Example:
        >>> import ascertain as asc
        >>> import sympy as sp
        >>> families = [asc.Family.from_statuses(x) for x in ([1, 0, 0], [1, 1, 0], [0, 0, 1])]
        >>> result = asc.fit(asc.Independent(sp.Symbol("p")), families, asc.AtLeast(1))
        >>> result
        p = 0.275 (95% interval 0.0199 to 0.690)
    """
    from ascertain.methods.identifiability import findings
    from ascertain.methods.objective import LogLikelihood
    from ascertain.methods.search import Search

    with Progress() as progress:
        earlier = start._function.study if isinstance(start, Fit) else None
        study = Study(model, families, rule, earlier=earlier, progress=progress)
        study.require_possible(model)
        function = LogLikelihood(study, _ranges(model, study, bounds), progress)
        progress.tick("Searching for the maximum")
        search = Search(function, None if start is None else _angles(function, start))
        if (best := search.run()) is None:
            raise _no_maximum(model, bool(function.is_valid(search.scan).any()))
        found = dict(zip(function.names, findings(search, best), strict=True))
        result = Fit(
            estimates={name: each.estimate for name, each in found.items()},
            status={name: each.status for name, each in found.items()},
            notes={name: note for name, each in found.items() if (note := each.note(name))},
            log_likelihood=best.point.log_likelihood,
            _search=search,
            _best=best,
            _prints_intervals=intervals,
        )
        # A lone parameter's interval takes less time than its fit, so it can wait to be printed.
        for done, name in enumerate(function.names if intervals and function.size > 1 else [], 1):
            progress.tick(f"Finding interval {done} of {function.size}")
            result.interval(name)
    for note in result.notes.values():
        warnings.warn(note, FitWarning, stacklevel=2)
    return result


def _ranges(
    model: Model, study: Study, bounds: Mapping[Value, Value] | None
) -> dict[str, tuple[float, float]]:
    names = list(symbols_of(study.values))
    ranges = {name: study.ranges.get(name, (0.0, 1.0)) for name in names}
    if not 1 <= len(ranges) <= MAX_PARAMETERS:
        raise ValueError(
            f"{model!r} has {len(ranges)} symbols, but fit estimates 1 to {MAX_PARAMETERS}. "
            'Write what is unknown as a symbol, as in Independent(sympy.Symbol("p")).'
        )
    for name, pair in by_name(names, {} if bounds is None else bounds, "bounds").items():
        ends = np.asarray(pair, dtype=float)
        if ends.shape != (2,) or not -math.inf < ends[0] < ends[1] < math.inf:
            raise ValueError(
                f"The bounds of {name} are {pair!r}, but must be two finite numbers, lower first."
            )
        ranges[name] = (ends[0], ends[1])
    return ranges


def _angles(function: LogLikelihood, start: Fit | Mapping[Value, float | None]) -> Array:
    """A parameter that has no starting value begins a little way into its range."""
    given = start.estimates if isinstance(start, Fit) else by_name(function.names, start, "start")
    angles = np.full((function.size, 1), 0.4)
    for index in [x for x in range(function.size) if x not in function.previous] + [
        *function.previous
    ]:
        name, values = function.names[index], function.values(angles)
        if (value := given.get(name)) is not None:
            ends = function.low[index, 0], function.high[index, 0]
            inside = np.clip(value, *ends) if isinstance(start, Fit) else value
            values[index] = as_plain(inside, f"The start for {name}", *ends)
            angles[index] = function.angles(values)[index].clip(
                1e-2 * (not value), math.pi / 2 - 1e-6
            )
    return angles[:, 0]


def _no_maximum(model: Model, has_valid_points: bool) -> ValueError:
    if not has_valid_points:
        return ValueError(
            f"The search found no values that keep the weights and risks of {model!r} between 0 "
            "and 1. Give bounds= that fit the parameters more closely."
        )
    return Impossible(
        f"{model!r} gives these families a probability of 0 whatever its parameters are. "
        "Check any weight or risk that is fixed at 0 or 1."
    )
