"""A report's parts, and the three ways of writing them out."""

from __future__ import annotations

import json
import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ascertain._support.html import render
from ascertain._support.text import one_line
from ascertain.family import Family

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_DRAWN = 100
_WIDTH = 88
_FOOTER = "This comes from the software of a textbook. It is not a validated clinical tool."
# In print, a pedigree wider than this many points is cut into strips, which overlap a little.
_STRIP, _OVERLAP = 600, 40

# Told what is about to be done, how many steps are finished, and how many there are.
Progress = Callable[[str, int, int], None]


class Heading(NamedTuple):
    text: str


class Tabulation(NamedTuple):
    """The first row holds the headings."""

    rows: Sequence[Sequence[str]]


class Picture(NamedTuple):
    """Drawn only for HTML. ``height`` is in inches."""

    draw: Callable[[Axes], None]
    alt: str
    height: float = 3.4

    def image(self) -> str:
        from matplotlib.figure import Figure

        from ascertain.plots.style import as_image

        figure = Figure((7, self.height), layout="constrained")
        ax = figure.add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
        self.draw(ax)
        return as_image(figure, self.alt)


# Short statements, each under a label.
Facts = dict[str, str]
Block = str | Heading | Tabulation | Picture | Facts


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """A finished analysis. It shows as text in a notebook.

    Attributes:
        data: Every result, as the dictionaries and lists that ``json`` writes.
    """

    title: str
    blocks: list[Block]
    data: dict[str, Any]
    families: list[Family]

    def text(self) -> str:
        """Return the report as plain text."""
        blocks = [Heading(self.title), *self.blocks, _FOOTER]
        return "\n\n".join(_as_text(each) for each in blocks if not isinstance(each, Picture))

    def json(self) -> str:
        """Return ``data`` as JSON, in which an infinite number is null."""
        return json.dumps(_finite(self.data), indent=2, allow_nan=False)

    def html(self) -> str:
        """Return a page with the plots and the pedigrees, which needs no other file."""
        from ascertain.plots.pedigree import KEY, MAX_PICTURED

        return render(
            "report",
            title=self.title,
            blocks=[*self.blocks, _FOOTER],
            key=KEY,
            pedigrees=list(map(_pedigree, self.families[:MAX_DRAWN])),
            n_families=len(self.families),
            largest=MAX_PICTURED,
        )

    def __repr__(self) -> str:
        return self.text()


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def _pedigree(family: Family) -> tuple[str, str | None, Sequence[int]]:
    """Return a caption, a picture, and where each strip of it starts if it needs cutting up."""
    from ascertain.plots.pedigree import MAX_PICTURED, sized_picture

    if len(family.people) > MAX_PICTURED:
        return family.label, None, []
    image, width = sized_picture(family)
    starts = range(0, math.ceil(width) - _OVERLAP, _STRIP - _OVERLAP)
    return family.label, image, starts if width > 1.25 * _STRIP else []


def _as_text(block: str | Heading | Tabulation | Facts) -> str:
    if isinstance(block, dict):
        indent = " " * (max(map(len, block)) + 2)
        return "\n".join(
            _wrapped(text, f"{label}:".ljust(len(indent)), indent) for label, text in block.items()
        )
    if isinstance(block, Heading):
        return f"{block.text}\n{'-' * len(block.text)}"
    if isinstance(block, str):
        return _wrapped(block)
    rows = [list(map(one_line, row)) for row in block.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _wrapped(text: str, first: str = "", indent: str = "") -> str:
    return textwrap.fill(
        one_line(text),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
