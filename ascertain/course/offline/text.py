"""A question's text, cut into its parts."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ascertain._support.html import render
from ascertain._support.markup import as_html
from ascertain.course.forms import Form, Json, form_of
from ascertain.course.graded.wording import filled
from ascertain.course.notebooks import Cell


def cut(text: str, ids: Sequence[str]) -> tuple[str, dict[str, str]]:
    """Return the opening, and each part's own words, if the text marks them.

    A part starts at its letter in brackets, at the start of a line or of a sentence.
    """
    starts = [0]
    for id in ids:
        mark = re.compile(rf"(?m)(?:^|(?<=[.?!:] ))\({re.escape(id[-1])}\) ")
        if not (found := mark.search(text, starts[-1])):
            return text, dict.fromkeys(ids, "")
        starts.append(found.start())
    opening, *parts = (text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))
    return opening.strip(), dict(zip(ids, map(str.strip, parts), strict=True))


class Question(NamedTuple):
    """One variant of a question. ``texts`` has the HTML of each part that is kept."""

    number: str
    title: str
    opening: Markup
    texts: dict[str, Markup]
    keys: Json
    parts: Json

    def form(self, id: str) -> Form:
        return form_of(self.keys[id]["form"])


def questions(
    manifest: Json, index: int, left_out: Container[str], *, on_screen: bool
) -> Iterator[Question]:
    """Data follow the first text that names them in backticks, and are left out along with it."""
    for number, exercise in manifest["exercises"].items():
        variant, parts = exercise["variants"][index], exercise["parts"]
        opening, texts = cut(exercise["text"], list(parts))
        texts = {id: filled(x, variant["values"]) for id, x in ({"": opening} | texts).items()}
        html = {id: as_html(text) for id, text in texts.items() if id not in left_out}
        html[""] += _code(exercise["code"])
        for id in exercise["needs_python"][:1] if on_screen else []:
            html[id] += Markup("<p>This needs Python.</p>") + _code(manifest["introduction"])
        for name, value in variant["data"].items():
            naming = [id for id, text in texts.items() if f"`{name}`" in text] or [""]
            for id in [id for id in naming if id in html][:1]:
                html[id] += Markup(render("data", name=name, value=value, as_code=on_screen))
        if len(html) > 1:
            yield Question(number, exercise["title"], html.pop(""), html, variant["keys"], parts)


def _code(cells: list[Cell]) -> Markup:
    sources = (cell["source"] for cell in cells if cell["cell_type"] == "code")
    return Markup().join(map(Markup("<pre>{}</pre>").format, sources))


def introduction_of(manifest: Json) -> Markup:
    """Leave out its title and its code."""
    texts = (x["source"] for x in manifest["introduction"] if x["cell_type"] == "markdown")
    return as_html(re.sub(r"\A# .*", "", "\n\n".join(texts)))
