"""Pools of variants, as Moodle XML and as a QTI 1.2 package for Canvas."""

from __future__ import annotations

import hashlib
import io
import math
import re
import zipfile
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import NamedTuple

from markupsafe import Markup, escape

from ascertain._support.html import render
from ascertain.course.forms import Json
from ascertain.course.notebooks import Cell
from ascertain.course.offline.asks import Answer, Ask, asks
from ascertain.course.offline.text import given_code, introduction_as_html, pieces
from ascertain.course.sources import Exercise

_CLOZE = {"number": "NUMERICAL", "options": "MULTICHOICE_V", "typed": "SHORTANSWER"}
_HEADING = (
    "<p><i>Question {}, variant {}. Work only from what is in this box, since the details may "
    "differ elsewhere in the quiz.</i></p>"
)
_PICTURE = re.compile(r'(?<=<img src=")data:image/(\w+)[^;"]*;base64,([^"]+)')


class Item(NamedTuple):
    """One variant, as a quiz asks it. ``ask`` is None if its boxes are inside its ``html``."""

    html: str
    points: float
    ask: Ask | None = None


class _Variant(NamedTuple):
    """A part with no box has its wording all the same, since a later one may refer to it."""

    opening: Markup
    texts: dict[str, Markup]
    boxes: dict[str, list[Ask]]

    def up_to(self, id: str) -> list[str]:
        ids = list(self.texts)
        return ids[: ids.index(id) + 1]

    def alone(self, id: str, ask: Ask) -> Item:
        texts = [self.texts[each] for each in self.up_to(id)]
        only = f"Answer part ({id[-1]}) only. " * (len(self.texts) > 1) + ask.request
        request = Markup("<p><b>{}</b></p>").format(only) if only else ""
        return Item(str(Markup().join([self.opening, *texts, request])), ask.points, ask)


def unmarkable(manifest: Json) -> list[str]:
    """Return the parts that ask for a program, or that are worth nothing."""
    return [
        id
        for exercise in manifest["exercises"].values()
        for id, key in exercise["variants"][0]["keys"].items()
        if key["form"]["kind"] == "program" or not exercise["parts"][id]["points"]
    ]


def _variants(
    introduction: list[Cell], exercises: list[Exercise], manifest: Json
) -> Iterator[tuple[Exercise, _Variant]]:
    """A quiz has no front page, so each question carries the introduction's words."""
    preface, left_out = introduction_as_html(introduction), unmarkable(manifest)
    rng, imports = Random(manifest["id"]), given_code(introduction)
    for source in exercises:
        exercise = manifest["exercises"][source.number]
        for number, variant in enumerate(exercise["variants"], start=1):
            opening, texts = pieces(source, exercise, variant, (), as_code=True)
            for id in [problem.id for problem in source.problems if problem.needs_python][:1]:
                texts[id] += Markup("<p>This needs Python.</p>") + imports
            boxes = {
                id: asks(id, variant["keys"], exercise["parts"][id], text or opening, rng)
                for id, text in texts.items()
                if id not in left_out
            }
            heading = Markup(_HEADING).format(source.number, number)
            yield source, _Variant(heading + preface + opening, texts, boxes)


def for_moodle(
    introduction: list[Cell], exercises: list[Exercise], manifest: Json
) -> tuple[bytes, dict[str, float]]:
    """Return the file, and each pool's marks. A question's automatic parts stay together."""
    pools: dict[str, list[Item]] = defaultdict(list)
    for source, variant in _variants(introduction, exercises, manifest):
        automatic = {id: x for id, x in variant.boxes.items() if x[0].kind != "essay"}
        if automatic:
            pools[f"{source.number} {source.title}"].append(_cloze(variant, automatic))
        for id in (id for id in variant.boxes if id not in automatic):
            pools[f"{id} {source.title}"].append(variant.alone(id, variant.boxes[id][0]))
    text = render("moodle_quiz.xml", title=manifest["title"], id=manifest["id"], pools=pools)
    return text.encode(), {name: items[0].points for name, items in pools.items()}


def _cloze(variant: _Variant, boxes: dict[str, list[Ask]]) -> Item:
    def inert(html: str) -> str:
        return str(html).replace("{", "&#123;")  # Moodle would take a brace to open a box.

    marks = [ask.points for its_asks in boxes.values() for ask in its_asks]
    # A box's weight must be a whole number. Students see it, so keep to the marks where they are.
    scale = math.lcm(*(Fraction(x).limit_denominator(1_000).denominator for x in marks))
    html = inert(variant.opening)
    for id in variant.up_to(list(boxes)[-1]):
        label = f"({id[-1]}) " * (len(variant.texts) > 1 and not variant.texts[id])
        html += inert(variant.texts[id])
        html += f"<p><i>{label}This part is not answered here.</i></p>" * (id not in boxes)
        for ask in boxes.get(id, []):
            choices = "~".join(map(_alternative, ask.answers))
            box = f"{{{round(scale * ask.points)}:{_CLOZE[ask.kind]}:{choices}}}"
            html += f"<p><i>{inert(escape(label + ask.request))}</i> {box}</p>"
    return Item(html, sum(marks))


def _alternative(answer: Answer) -> str:
    def as_text(text: str) -> str:
        """Moodle decodes entities once, and then shows the result as HTML."""
        html = str(escape(text)).replace("&", "&amp;")
        return re.sub(r"[{}~\\=%*]", lambda found: f"&#{ord(found[0])};", html).replace("#", r"\#")

    value = answer.value
    shown = as_text(value) if isinstance(value, str) else f"{value!r}:{answer.margin!r}"
    return f"%{round(100 * answer.share)}%{shown}#{as_text(answer.feedback)}"


def for_canvas(
    introduction: list[Cell], exercises: list[Exercise], manifest: Json
) -> tuple[bytes, dict[str, float]]:
    """A question in Canvas can have only one box for a number, so each box has its own pool."""
    pools: dict[str, list[Item]] = defaultdict(list)
    pictures: dict[str, bytes] = {}

    def as_file(found: re.Match[str]) -> str:
        """Canvas limits the length of a question's text, so pictures go beside it."""
        picture = b64decode(found[2])
        name = f"pictures/{hashlib.sha256(picture).hexdigest()[:16]}.{found[1]}"
        pictures[name] = picture
        return f"%24IMS-CC-FILEBASE%24/{name}"

    for source, variant in _variants(introduction, exercises, manifest):
        for id, its_asks in variant.boxes.items():
            for number, ask in enumerate(its_asks, start=1):
                item, which = variant.alone(id, ask), f" ({number})" * (len(its_asks) > 1)
                item = item._replace(html=_PICTURE.sub(as_file, item.html))
                pools[f"{id}{which} {source.title}"].append(item)
    id = "q" + hashlib.sha256(manifest["id"].encode()).hexdigest()[:24]
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("imsmanifest.xml", render("canvas_manifest.xml", id=id, pictures=pictures))
        quiz = render("canvas_quiz.xml", id=id, title=manifest["title"], pools=pools)
        archive.writestr(f"{id}/{id}.xml", quiz)
        settings = render("canvas_settings.xml", id=id, title=manifest["title"], pools=pools)
        archive.writestr(f"{id}/assessment_meta.xml", settings)
        for name, picture in pictures.items():
            archive.writestr(name, picture)
    return package.getvalue(), {name: items[0].points for name, items in pools.items()}
