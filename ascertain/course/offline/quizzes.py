"""Pools of variants, as Moodle XML and as a QTI 1.2 package for Canvas."""

from __future__ import annotations

import io
import math
import re
import zipfile
from base64 import b64decode
from collections import defaultdict
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import NamedTuple

from markupsafe import Markup, escape

from ascertain._support.html import render
from ascertain._support.private import write_files
from ascertain._support.text import digest
from ascertain.course.forms import Json
from ascertain.course.graded.scheme import key_page
from ascertain.course.offline.asks import Answer, Ask, asks
from ascertain.course.offline.text import Question, introduction_of, questions

_CLOZE = {"number": "NUMERICAL", "options": "MULTICHOICE_V", "typed": "SHORTANSWER"}
_HEADING = Markup(
    "<p><i>Question {}, variant {}. Work only from what is shown here, since the details may "
    "differ elsewhere in the quiz. Round only at the end.</i></p>"
)
_UNTIL_IT_CLOSES = {
    "moodle": "In the quiz's Review options, show nothing until after the quiz is closed.",
    "canvas": "Students are set not to see their responses. Change that once all have finished.",
}
_PICTURE = re.compile(r'(?<=<img src=")data:image/(\w+)[^;"]*;base64,([^"]+)')


class Item(NamedTuple):
    """One variant, as a quiz asks it. ``ask`` is None if its boxes are inside its ``html``."""

    html: str
    points: float
    ask: Ask | None = None


def write_quiz(manifest: Json, folder: Path, count: int, system: str) -> list[str]:
    """Write the file to import and its key, and return what to tell the instructor."""
    left_out = [
        id
        for exercise in manifest["exercises"].values()
        for id, key in exercise["variants"][0]["keys"].items()
        if key["form"]["kind"] == "program" or not exercise["parts"][id]["points"]
    ]
    if not (pools := _pools(manifest, count, left_out, system)):
        raise ValueError("A quiz cannot mark any of these parts.")
    stem, shown = f"{manifest['name']}-{system}", {"title": manifest["title"], "pools": pools}
    file, key = (
        f"{stem}.private.{'xml' if system == 'moodle' else 'zip'}",
        f"{stem}-key.private.html",
    )
    content: str | bytes
    if system == "moodle":
        content = render("moodle_quiz.xml", id=manifest["id"], **shown)
    else:
        content = _canvas_package("q" + digest(manifest["id"], 24), shown)
    names = [f"variant {index + 1}" for index in range(count)]
    write_files(folder, {file: content, key: key_page(manifest, names, left_out)})
    return [
        f"Import, and keep private:    {folder / file}",
        f"Mark the written parts from: {folder / key}",
        "Each student should get one question from each of these pools:",
        *(f"  {pool} (marks: {items[0].points:g})" for pool, items in pools.items()),
        *[f"Left out, as programs or as worth no marks: {', '.join(left_out)}"] * bool(left_out),
        _UNTIL_IT_CLOSES[system],
    ]


def _pools(manifest: Json, count: int, left_out: list[str], system: str) -> dict[str, list[Item]]:
    """Moodle keeps a question's automatic parts together. Canvas has one box to a question."""
    pools, rng = defaultdict[str, list[Item]](list), Random(manifest["id"])
    for index in range(count):
        for question in questions(manifest, index, (), on_screen=True):
            # A quiz has no front page, so each question carries the introduction's words.
            preface = _HEADING.format(question.number, index + 1) + introduction_of(manifest)
            boxes = {id: asks(question, id, rng) for id in question.texts if id not in left_out}
            joined = {
                id: x for id, x in boxes.items() if system == "moodle" and x[0].kind != "essay"
            }
            if joined:
                pools[f"{question.number} {question.title}"].append(
                    _cloze(preface, question, joined)
                )
            for id in (id for id in boxes if id not in joined):
                for number, ask in enumerate(boxes[id], start=1):
                    only = f"Answer part ({id[-1]}) only. " * (len(question.texts) > 1)
                    request = Markup("<p><b>{}</b></p>").format(only + ask.request)
                    html = [preface, question.opening, *_up_to(id, question).values(), request]
                    name = f"{id}{f' ({number})' * (len(boxes[id]) > 1)} {question.title}"
                    pools[name].append(Item("".join(html), ask.points, ask))
    return pools


def _up_to(last: str, question: Question) -> dict[str, Markup]:
    """A part is shown with all those before it, since it may refer to them."""
    return dict([*question.texts.items()][: [*question.texts].index(last) + 1])


def _cloze(preface: Markup, question: Question, boxes: dict[str, list[Ask]]) -> Item:
    def inert(html: str) -> str:
        return str(html).replace("{", "&#123;")  # Moodle would take a brace to open a box.

    marks = [ask.points for its_asks in boxes.values() for ask in its_asks]
    # A box's weight must be a whole number. Students see it, so keep to the marks where they are.
    scale = math.lcm(*(Fraction(x).limit_denominator(1_000).denominator for x in marks))
    html = inert(preface + question.opening)
    for id, text in _up_to(list(boxes)[-1], question).items():
        label = f"({id[-1]}) " * (len(question.texts) > 1)
        html += inert(text) + f"<p><i>{label}This part has no box on this page.</i></p>" * (
            id not in boxes
        )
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


def _canvas_package(id: str, shown: Json) -> bytes:
    pictures: dict[str, bytes] = {}

    def as_file(found: re.Match[str]) -> str:
        """Canvas limits the length of a question's text, so pictures go beside it."""
        pictures[name := f"pictures/{digest(found[2], 16)}.{found[1]}"] = b64decode(found[2])
        return f"%24IMS-CC-FILEBASE%24/{name}"

    for items in shown["pools"].values():
        items[:] = [item._replace(html=_PICTURE.sub(as_file, item.html)) for item in items]
    with zipfile.ZipFile(package := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("imsmanifest.xml", render("canvas_manifest.xml", id=id, pictures=pictures))
        archive.writestr(f"{id}/{id}.xml", render("canvas_quiz.xml", id=id, **shown))
        archive.writestr(f"{id}/assessment_meta.xml", render("canvas_settings.xml", id=id, **shown))
        for name, picture in pictures.items():
            archive.writestr(name, picture)
    return package.getvalue()
