"""Problems as an author writes them, and the keys that are frozen from them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import lru_cache
from itertools import combinations
from numbers import Real

import numpy as np

from ascertain._support.parameters import Value
from ascertain.course.follow import Follows
from ascertain.course.forms import THREE_FIGURES, Data, Form, Json, Numbers, UnreadableAnswer
from ascertain.course.verdicts import matches

STANDARD_ERRORS = 4
# A mistake must be this many tolerances from the right answer, and from any other mistake.
_SEPARATION = 3

Givens = Mapping[str, Value]


class IllPosed(ValueError):
    """A draw of the givens that cannot be used.

    With these givens, two different ways of answering come to the same value.
    """


@dataclass(frozen=True)
class Mistake:
    """A known way of going wrong.

    Args:
        name: A few words.
        diagnosis: What to tell a learner who made it.
        section: What to reread, such as ``'chapter 3, "Two kinds of family"'``.
        value: The answer that the mistake leads to, as a function of the givens.
        points: In an assignment, the marks that it earns all the same.
    """

    name: str
    diagnosis: str
    section: str = ""
    value: Value = None
    points: float = 0

    def giving(self, value: Value, *, saying: str = "", see: str = "") -> Mistake:
        """Return the same mistake as it shows itself in another problem, reworded if need be."""
        return Mistake(self.name, saying or self.diagnosis, see or self.section, value, self.points)

    def worth(self, points: float) -> Mistake:
        """Return the same mistake, earning so many of its part's marks."""
        return replace(self, points=points)


@dataclass(frozen=True)
class Problem:
    """One thing to answer. A function here is passed those givens that its parameters name.

    Args:
        id: What the learner passes to ``check``.
        givens: A dictionary, or a function that draws one from a NumPy generator.
        answer: The right answer, as a function of the givens.
        form: What kind of answer is wanted, or a function of the givens that says so.
        mistakes: The known ways of going wrong, or a function of the givens that lists them.
        hints: From the gentlest to the most direct.
        look_for: For a written answer, the points that a good one makes.
        tolerance: The relative error allowed. Unless you give another, an answer that is an
            integer, whether Python's, NumPy's or SymPy's, must be exact.
        standard_error: For a simulation, its Monte Carlo error. Four of these are allowed.
        needs_python: Whether it is beyond a calculator. The book's pages then say so.
        points: What it is worth in an assignment.
        follows: In an assignment, how to give credit for building on an earlier wrong answer.
    """

    id: str
    _: KW_ONLY
    answer: Value
    givens: Givens | Callable[[np.random.Generator], Givens] = field(default_factory=dict)
    form: Form | Callable[..., Form] = field(default_factory=Numbers)
    mistakes: Sequence[Mistake] | Callable[..., Sequence[Mistake]] = ()
    hints: Sequence[str] = ()
    look_for: Sequence[str] = ()
    tolerance: float = THREE_FIGURES
    standard_error: Value = 0.0
    needs_python: bool = False
    points: float = 1
    follows: Follows | None = None

    def __post_init__(self) -> None:
        needs = {
            "points to be a number, 0 or more": isinstance(self.points, Real) and self.points >= 0,
            'a form such as choice("AB")': callable(self.form) or isinstance(self.form, Form),
            "its mistakes in a list": not isinstance(self.mistakes, Mistake),
            "look_for in a list": not isinstance(self.look_for, str),
        }
        for need in (need for need, is_met in needs.items() if not is_met):
            raise ValueError(f"Problem {self.id} needs {need}.")
        MADE.append(self)

    def draw(self, rng: np.random.Generator) -> Givens:
        givens = self.givens(rng) if callable(self.givens) else self.givens
        if not isinstance(givens, Mapping):
            raise ValueError(
                f"The givens of problem {self.id} must be a dictionary: {givens!r:.40}."
            )
        return givens

    def key(self, givens: Givens, *, already_set: bool = False) -> Json:
        """Work out the right answer and every mistake's, as data that need no code to use.

        If students have been set these givens already, it is too late to draw others. A mistake
        that cannot be told from the right answer, or from another, is then left out.
        """
        form, answer = apply(self.form, givens), apply(self.answer, givens)
        if form.is_written:
            answer = inspect.cleandoc(answer)
        if form.is_written != bool(self.look_for):
            raise ValueError(
                f"Problem {self.id} must have both form=words() and look_for, or neither."
            )
        error = float(apply(self.standard_error, givens))
        exact = error > 0 or (form.is_exact(answer) and self.tolerance == THREE_FIGURES)
        data = self._data(answer, form)
        key: Json = {
            "form": form.suited_to(data).as_json(),
            "answer": data,
            "relative": 0 if exact else self.tolerance,
            "absolute": STANDARD_ERRORS * error,
            "mistakes": [self._frozen(x, form, givens) for x in apply(self.mistakes, givens)],
        }
        self._keep_apart(key, already_set)
        return {**key, "shown": form.describe(data), **form.for_marker(answer, data)}

    def _frozen(self, mistake: Mistake, form: Form, givens: Givens) -> Json:
        if not 0 <= mistake.points <= self.points:
            raise ValueError(
                f"In problem {self.id}, {mistake.name!r} is worth {mistake.points}, but must be "
                f"worth 0 to {self.points}."
            )
        data = self._data(value := apply(mistake.value, givens), form)
        return {
            "name": mistake.name,
            "diagnosis": mistake.diagnosis,
            "section": mistake.section,
            "value": data,
            **form.for_marker(value, data),
            **({"share": mistake.points / self.points} if mistake.points else {}),
        }

    def known_answers(self, givens: Givens) -> list[Value]:
        """Return the right answer, followed by each mistake's."""
        wrong = [mistake.value for mistake in apply(self.mistakes, givens)]
        return [apply(each, givens) for each in [self.answer, *wrong]]

    def _data(self, value: Value, form: Form) -> Data:
        try:
            data = form.read(value)
        except UnreadableAnswer as error:
            raise ValueError(f"Problem {self.id} does not fit its form=. {error}") from None
        if data is None:
            raise ValueError(
                f"Problem {self.id} has an answer or a mistake with no value. Give value=."
            )
        return data

    def _keep_apart(self, key: Json, already_set: bool) -> None:
        right = {"name": "the right answer", "value": key["answer"]}
        for first, second in combinations([right, *key["mistakes"]], 2):
            one, other = first["value"], second["value"]
            if matches(one, other, key, _SEPARATION) or matches(other, one, key, _SEPARATION):
                if not already_set:
                    name = first["name"] if first is right else repr(first["name"])
                    raise IllPosed(
                        f"In problem {self.id}, {second['name']!r} is too close to {name}: {one}."
                    )
                key["mistakes"] = [each for each in key["mistakes"] if each is not second]


# Every problem made since this was last cleared, so that one made in a loop is not lost.
MADE: list[Problem] = []


@lru_cache(maxsize=256)
def _parameters(function: Callable[..., Value]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def apply(function: Value, givens: Givens, *first: Value) -> Value:
    """Call a function with the givens that it names. Anything else stands for itself."""
    if not inspect.isfunction(function):
        return function
    wanted = _parameters(function)[len(first) :]
    for each in wanted:
        is_named = each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        if is_named and each.default is each.empty and each.name not in givens:
            raise ValueError(
                f"{function.__name__} needs a given called {each.name!r}, and the givens are: "
                f"{', '.join(givens) or 'none'}. Rename one, or wrap the function in a lambda."
            )
    return function(*first, **{x.name: givens[x.name] for x in wanted if x.name in givens})
