"""What an author of problems needs, including the forms that an answer can take."""

from collections.abc import Callable, Mapping, Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np

from ascertain._support.values import as_plain
from ascertain.course import mistakes
from ascertain.course.follow import Follows
from ascertain.course.forms import Choice, Event, Form, Formula, Numbers, Program, Words
from ascertain.course.mistakes import section
from ascertain.course.problems import IllPosed, Mistake, Problem

__all__ = [
    "Follows",
    "IllPosed",
    "Mistake",
    "Problem",
    "choice",
    "event",
    "formula",
    "mistakes",
    "numbers",
    "program",
    "section",
    "shuffled",
    "words",
]

# Irregular, so that two different formulas will not agree at all of them by accident.
_PROBES = (0.137, 0.293, 0.461, 0.719, 0.883)
_LARGEST = 8


def numbers(count: int = 1) -> Form:
    """Ask for one number, or for several in order, such as the ends of an interval.

    Example:
        >>> numbers(2).read(["1/4", "50%"])
        [0.25, 0.5]
    """
    return Numbers(count)


def formula(*probabilities: str, **others: Sequence[Any]) -> Form:
    """Ask for a SymPy expression or a function, to be compared at a few points.

    Name each variable that is a probability. For any other, give its value at each point.

    Example:
        >>> formula("p").read(lambda p: 2 * p)
        [0.274, 0.586, 0.922, 1.438, 1.766]
    """
    count = min(map(len, others.values()), default=len(_PROBES))
    columns: dict[str, Sequence[Any]] = {
        name: [_PROBES[(point + 2 * index) % len(_PROBES)] for point in range(count)]
        for index, name in enumerate(probabilities)
    }
    columns |= others
    points = [list(point) for point in zip(*columns.values(), strict=True)]
    return Formula(list(columns), points)


def program(
    draw: Callable[[np.random.Generator, int], Mapping[str, Any]] | None = None,
    count: int = 40,
    /,
    *,
    any_order: bool = False,
    **arguments: Sequence[Any],
) -> Form:
    """Ask for a function that returns a number, a list of them or a table.

    It is tried on ``count`` cases. ``draw(rng, size)`` makes each one, as a dictionary of arguments
    in the function's order. The size grows from 1 to 8, so that a learner is shown a small failure.
    To choose cases yourself, list each argument's values by name, as in ``p=[0.1, 0.5]``.

    A list reaches the function as a NumPy array, with NaN for None. With ``any_order``, the rows of
    a result may come in any order. Since a plain function would be called with the givens, wrap the
    answer and each mistake in ``functools.partial``.

    Example:
        >>> form = program(lambda rng, size: {"values": rng.integers(9, size=size)}, 4)
        >>> form.read(len)
        [1.0, 3.0, 5.0, 7.0]
    """
    cases = [dict(zip(arguments, x, strict=True)) for x in zip(*arguments.values(), strict=True)]
    rng = np.random.default_rng(0)
    cases += [dict(draw(rng, 1 + _LARGEST * n // count)) for n in range(count)] if draw else []
    rows = as_plain([[case[name] for name in cases[0]] for case in cases])
    return Program(list(cases[0]), rows, any_order)


def event(size: int) -> Form:
    """Ask for a selection event in a sibship, as a rule or as a set of patterns.

    Example:
        >>> import ascertain as asc
        >>> event(2).read(asc.Affected("1"))
        ['10', '11']
    """
    return Event(size)


def choice(letters: str, *, several: bool = False) -> Form:
    """Ask for one of these letters, or for all that apply if the answer ever has more than one.

    To ask for all that apply though only one does, give ``several``.

    Example:
        >>> choice("ABC").read("c and a")
        ['A', 'C']
    """
    return Choice("".join(letters).upper(), several)


def shuffled(rng: np.random.Generator, **options: object) -> dict[str, str]:
    """Letter some options in a random order, so that the right letter varies between students.

    Return givens: ``options`` is the list to show, and each name gives that option's letter.

    Example:
        >>> shuffled(np.random.default_rng(3), higher="It rises.", lower="It falls.")
        {'lower': 'A', 'higher': 'B', 'options': '- **A.** It falls.\\n- **B.** It rises.'}
    """
    letters = dict(zip(rng.permutation(list(options)).tolist(), ascii_uppercase, strict=False))
    return letters | {"options": "\n".join(f"- **{y}.** {options[x]}" for x, y in letters.items())}


def words() -> Form:
    """Ask for a written answer, which a person must judge.

    Example:
        >>> words().read("Because.")
        ['Because.']
    """
    return Words()
