"""Printable versions of an assignment, and one private key to them all."""

from __future__ import annotations

from pathlib import Path
from string import ascii_uppercase

from ascertain._support.html import render
from ascertain._support.markup import as_line
from ascertain._support.private import write_files
from ascertain.course.forms import Json
from ascertain.course.graded.manifest import parts_of
from ascertain.course.graded.scheme import key_page
from ascertain.course.offline.text import cut, introduction_of, questions

LETTERS = ascii_uppercase


def write_papers(manifest: Json, folder: Path, count: int) -> list[str]:
    """Write the versions and the key, and return what to tell the instructor."""
    left_out, name = _needing_a_computer(manifest), manifest["name"]
    if not (kept := [part for id, part in parts_of(manifest).items() if id not in left_out]):
        raise ValueError("Every part needs a computer, so there is nothing to put on paper.")
    shared = {"title": manifest["title"], "opening": introduction_of(manifest), "parts": kept}
    shared |= {"left_out": left_out, "as_line": as_line}
    pages = {}
    for index, letter in enumerate(LETTERS[:count]):
        asked = questions(manifest, index, left_out, on_screen=False)
        pages[f"{name}-{letter}.html"] = render("paper", letter=letter, questions=asked, **shared)
    key = key_page(manifest, [f"version {letter}" for letter in LETTERS[:count]], left_out)
    # An examination is as private as its key, until it is sat.
    write_files(folder, pages | {f"{name}-key.private.html": key})
    return [
        f"Print from a browser: {', '.join(str(folder / page) for page in pages)}",
        f"Keep private:         {folder / name}-key.private.html",
        *[f"Left out, since they need a computer: {', '.join(left_out)}"] * bool(left_out),
    ]


def _needing_a_computer(manifest: Json) -> list[str]:
    """A part that follows from one of these, or cites it by letter, cannot be done either."""
    ids: list[str] = []
    for exercise in manifest["exercises"].values():
        _, texts = cut(exercise["text"], list(exercise["parts"]))
        for id, key in exercise["variants"][0]["keys"].items():
            cited = [other for other in texts if f" ({other[-1]})" in texts[id]]
            builds_on = {*cited, *key.get("follows", {}).get("parts", ())}
            is_program = key["form"]["kind"] == "program"
            ids += [id] * bool(id in exercise["needs_python"] or is_program or builds_on & set(ids))
    return ids
