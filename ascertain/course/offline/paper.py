"""Printable versions of an assignment."""

from __future__ import annotations

from collections.abc import Iterator

from ascertain._support.html import render
from ascertain.course.forms import Json, form_of
from ascertain.course.markup import as_line
from ascertain.course.notebooks import Cell
from ascertain.course.offline.text import cut, introduction_as_html, pieces
from ascertain.course.sources import Exercise


def needing_a_computer(exercises: list[Exercise], manifest: Json) -> list[str]:
    """A part that follows from one of these, or cites it by letter, cannot be done either."""
    ids: list[str] = []
    for source in exercises:
        exercise = manifest["exercises"][source.number]
        texts = cut(exercise["text"], list(exercise["parts"])).parts
        for id, key in exercise["variants"][0]["keys"].items():
            cited = [other for other in texts if f" ({other[-1]})" in texts[id]]
            builds_on = {*cited, *key.get("follows", {}).get("parts", ())}
            needs_python = any(x.id == id and x.needs_python for x in source.problems)
            if needs_python or key["form"]["kind"] == "program" or builds_on & set(ids):
                ids.append(id)
    return ids


def paper(
    introduction: list[Cell],
    exercises: list[Exercise],
    manifest: Json,
    letter: str,
    left_out: list[str],
) -> str:
    questions = list(_questions(exercises, manifest, ord(letter) - ord("A"), left_out))
    if not questions:
        raise ValueError("Every part needs a computer, so there is nothing to put on paper.")
    return render(
        "paper",
        title=manifest["title"],
        letter=letter,
        opening=introduction_as_html(introduction),
        questions=questions,
        left_out=left_out,
        as_line=as_line,
    )


def _questions(
    exercises: list[Exercise], manifest: Json, version: int, left_out: list[str]
) -> Iterator[Json]:
    for source in exercises:
        exercise = manifest["exercises"][source.number]
        variant = exercise["variants"][version]
        opening, texts = pieces(source, exercise, variant, left_out, as_code=False)
        parts = [
            {"id": id, "text": text, "kind": form.kind, "request": form.request_on_paper(key)}
            | exercise["parts"][id]
            for id, text in texts.items()
            for key in [variant["keys"][id]]
            for form in [form_of(key["form"])]
        ]
        if parts:
            yield {
                "number": source.number,
                "title": source.title,
                "opening": opening,
                "parts": parts,
            }
