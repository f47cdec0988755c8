"""A question's text, cut into its parts."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ascertain._support.html import render
from ascertain.course.forms import Json
from ascertain.course.graded.wording import data_of, filled
from ascertain.course.markup import as_html
from ascertain.course.notebooks import Cell
from ascertain.course.sources import Exercise


class Cut(NamedTuple):
    """``parts`` has each part's own words by id. They are empty if the text does not mark them."""

    opening: str
    parts: dict[str, str]


def cut(text: str, ids: Sequence[str]) -> Cut:
    """A part starts at its letter in brackets, at the start of a line or of a sentence."""
    starts = [0]
    for id in ids:
        mark = re.compile(rf"(?m)(?:^|(?<=[.?!:] ))\({re.escape(id[-1])}\) ")
        if not (found := mark.search(text, starts[-1])):
            return Cut(text, dict.fromkeys(ids, ""))
        starts.append(found.start())
    opening, *parts = (text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))
    return Cut(opening.strip(), dict(zip(ids, map(str.strip, parts), strict=True)))


def pieces(
    source: Exercise, exercise: Json, variant: Json, left_out: Container[str], *, as_code: bool
) -> tuple[Markup, dict[str, Markup]]:
    """Return the opening, and each part that is kept.

    Data follow the first piece that names them in backticks, or else the opening. So they are left
    out with the parts that need them.
    """
    opening, parts = cut(exercise["text"], list(exercise["parts"]))
    texts = {id: filled(x, variant["values"]) for id, x in ({"": opening} | parts).items()}
    html = {id: as_html(text) for id, text in texts.items() if id not in left_out}
    for name, value in variant["data"].items():
        naming = [id for id, text in texts.items() if f"`{name}`" in text] or [""]
        for id in [id for id in naming if id in html][:1]:
            code = data_of(variant, [name]) if as_code else ""
            html[id] += Markup(render("data", name=name, value=value, code=code))
    return html.pop("") + given_code(source.question), html


def given_code(cells: list[Cell]) -> Markup:
    sources = (cell["source"] for cell in cells if cell["cell_type"] == "code")
    return Markup().join(map(Markup("<pre>{}</pre>").format, sources))


def introduction_as_html(introduction: list[Cell]) -> Markup:
    """Leave out its title and its code."""
    text = "\n\n".join(x["source"] for x in introduction if x["cell_type"] == "markdown")
    return as_html(re.sub(r"\A# .*", "", text))
