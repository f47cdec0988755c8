"""A question's text, and the givens that it shows between double braces."""

from __future__ import annotations

import math
import re
from base64 import b64encode
from contextlib import suppress
from functools import lru_cache
from keyword import iskeyword

import numpy as np

from ascertain._support.parameters import Value
from ascertain._support.values import as_plain
from ascertain.course.forms import Json
from ascertain.course.problems import Givens
from ascertain.course.public import without_code
from ascertain.family import Family

PLACEHOLDER = re.compile(r"\{\{ *([^\W\d]\w*) *(?::([^{}]*?) *)?\}\}")
_MATHEMATICS = re.compile(
    r"(?<!\\)(\$\$?).+?(?<!\\)\1|\\begin\{(.+?)\}.+?\\end\{\2\}|\\\(.+?\\\)|\\\[.+?\\\]"
    r"|\{math\}`.+?`|\{math\}\n.+?\n[`:]{3}",
    re.DOTALL,
)
# What comes before a LaTeX argument, as in \frac{n}{7} or x^{n}.
_TAKES_AN_ARGUMENT = re.compile(r"((\\[A-Za-z]+|[}^_]) *|[\]\\])\Z").search
_DPI = 110
_TAKEN = ("begin", "question", "question_data", "receipt", "record")


def filled(template: str, values: Json) -> str:
    return PLACEHOLDER.sub(lambda placeholder: values.get(placeholder[1], placeholder[0]), template)


def data_of(variant: Json) -> str:
    """Write a question's data as the student's variables."""
    return "\n".join(f"{name} = {value!r}" for name, value in variant["data"].items())


def data_given(number: str, givens: Givens) -> Json:
    data = givens.get("data", {})
    with suppress(TypeError, AttributeError):
        if all(x.isidentifier() and not iskeyword(x) and x not in _TAKEN for x in data):
            return dict(as_plain(data))
    raise ValueError(
        f"The data of question {number} must be a dictionary of lists and numbers, under names "
        f"that a variable can have. These are taken: {', '.join(_TAKEN)}."
    )


class Wording:
    """A question's text, with places for each variant's values.

    ``template`` has a plain name for each thing shown, so that a student's side only pastes.
    """

    def __init__(self, number: str, text: str) -> None:
        self.number, self._where = number, f"Question {number}"
        self._shown: dict[str, tuple[str, str, bool]] = {}
        spans = [range(*found.span()) for found in _MATHEMATICS.finditer(text)]

        def renamed(found: re.Match[str]) -> str:
            name, style = found[1], found[2] or ""
            in_mathematics = any(found.start() in span for span in spans)
            label = f"shown_{len(self._shown)}" if style or not name.isascii() else name
            self._shown[label] = name, style, in_mathematics
            placeholder = found[0] if label == name else "{{" + label + "}}"
            # Without braces of its own, \frac{{n}}{7} would become \frac12{7}.
            is_argument = in_mathematics and _TAKES_AN_ARGUMENT(text[: found.start()][-30:])
            return "{" + placeholder + "}" if is_argument else placeholder

        self.template = PLACEHOLDER.sub(renamed, text)
        self._rest = without_code(PLACEHOLDER.sub("{}", text))
        self._prose = _MATHEMATICS.sub("", self._rest)

    def require_sound(self, givens: Givens) -> None:
        for name, _, _ in self._shown.values():
            if name not in givens:
                raise ValueError(f"{self._where} shows {name}, which is not a given.")
        for found in re.finditer(r"\{\{([^{}]+)\}\}", self._rest):
            if found[0] in self._prose or set(re.findall(r"\w+", found[1])) & set(givens):
                raise ValueError(
                    f"{self._where} has {found[0]}, but double braces hold only a given's name. "
                    "Make it a given. If it is LaTeX, put a space between the braces."
                )
        for found in re.finditer(r"\{(\w+)(:[^{}]*)?\}(?! *[\\^_])", self._rest):
            if found[1] in givens and not _TAKES_AN_ARGUMENT(self._rest[: found.start()][-30:]):
                raise ValueError(f"{self._where} needs double braces around {found[1]}.")

    def values(self, givens: Givens) -> dict[str, str]:
        values = {}
        for label, (name, style, in_mathematics) in self._shown.items():
            try:
                text = _formatted(givens[name], style) if style else _as_text(givens[name])
            except (ValueError, TypeError) as error:
                raise ValueError(f"{self._where} cannot show {name} as {style}: {error}.") from None
            values[label] = text.replace("%", r"\%") if style and in_mathematics else text
        return values

    def as_seen(self, givens: Givens) -> Givens:
        """Round each given as students see it, since they can work from nothing else."""
        seen: dict[str, list[float]] = {}
        in_full = {name for name, style, _ in self._shown.values() if not style}
        for name, style, _ in self._shown.values():
            if name not in in_full and hasattr(givens[name], "__float__"):
                digits = re.sub(r"[^\d.eE+-]", "", _formatted(givens[name], style))
                seen.setdefault(name, []).append(float(digits) / (100 if "%" in style else 1))
        nearest = {name: min(x, key=lambda y: abs(y - givens[name])) for name, x in seen.items()}
        rounded = {x: y for x, y in nearest.items() if not math.isclose(y, givens[x], rel_tol=1e-6)}
        unseen = set(givens) - {"data", *(name for name, _, _ in self._shown.values())}
        if rounded and unseen:
            raise ValueError(
                f"{self._where} shows {min(rounded)} rounded, and {min(unseen)} may have been made "
                f"from all of its digits. Round {min(rounded)} where it is drawn."
            )
        return {**givens, **rounded}


def _formatted(given: Value, style: str) -> str:
    """SymPy's numbers take a format only as floats."""
    is_sympy = getattr(given, "is_number", False) and style[-1] != "d"
    return format(float(given) if is_sympy else given, style)


def _as_text(given: Value) -> str:
    if hasattr(given, "itertuples"):
        table = given.reset_index() if any(given.index.names) else given
        rows = [table.columns, ["---"] * len(table.columns), *table.itertuples(index=False)]
        return "".join(f"\n| {' | '.join(map(_as_text, row))} |" for row in rows) + "\n"
    if isinstance(given, Family):
        return _pedigree(given)
    given = _native(given)
    return f"{given:.10g}" if isinstance(given, float) else str(given)


def _native(given: Value) -> Value:
    """Swap NumPy's numbers for Python's, or a list of them would show as [np.int64(3)]."""
    if isinstance(given, float | np.floating):
        return float(f"{float(str(given)):.10g}")
    if isinstance(given, np.generic) or (isinstance(given, np.ndarray) and not given.ndim):
        return given.item()
    if isinstance(given, dict):
        return {_native(key): _native(value) for key, value in given.items()}
    if isinstance(given, list | np.ndarray) or hasattr(given, "to_list"):
        return list(map(_native, given))
    return type(given)(map(_native, given)) if type(given) in (tuple, set) else given


@lru_cache(maxsize=2_000)
def _pedigree(family: Family) -> str:
    from ascertain.plots.pedigree import still

    # JupyterLab shows a PNG in Markdown. The description is for those who cannot see it.
    people = "; ".join(repr(person).removeprefix("Person") for person in family.people)
    description = re.sub(r"[\[\]$\\'\"]", "", f"A pedigree of {people}")
    return f"![{description}](data:image/png;base64,{b64encode(still(family, _DPI)).decode()})"
