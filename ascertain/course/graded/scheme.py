"""The mark scheme of one variant, for a preview, a paper or a quiz."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from ascertain._support.html import render
from ascertain._support.markup import as_line
from ascertain.course.forms import Formula, Json, form_of


class Line(NamedTuple):
    """One part of the scheme. Its texts may have mathematics between dollar signs."""

    id: str
    points: float
    answer: str
    notes: list[str]


def written(known: Json, key: Json, *, as_tex: bool = True) -> str:
    """Write a key's right answer, or one of its mistakes."""
    if as_tex and "tex" in known:
        return rf"$\displaystyle {known['tex']}$"
    return str(known.get("shown") or form_of(key["form"]).describe(known["value"]))


def scheme(
    manifest: Json, variant: int = 0, left_out: Container[str] = (), *, as_tex: bool = True
) -> Iterator[Line]:
    for exercise in manifest["exercises"].values():
        for id, key in exercise["variants"][variant]["keys"].items():
            if id not in left_out:
                part, answer = exercise["parts"][id], written(key, key, as_tex=as_tex)
                yield Line(id, part["points"], answer, [*_notes(part, key, as_tex)])


def _notes(part: Json, key: Json, as_tex: bool) -> Iterator[str]:
    form = form_of(key["form"])
    if isinstance(form, Formula):
        yield f"At {form.at(form.points[-1])}, it gives {key['answer'][-1]:.4g}"
    elif form.is_numeric:
        within = f"{100 * key['relative']:g}%" if key["relative"] else f"{key['absolute']:.3g}"
        yield "Must be exact" if within == "0" else f"Right within {within}"
    elif form.kind == "event" and key["shown"] != form.describe(key["answer"]):
        yield f"That is {form.describe(key['answer'])}"
    if "follows" in key:
        yield f"Right too if it follows from their own {' and '.join(key['follows']['parts'])}"
    for mistake in key["mistakes"]:
        worth = f" (worth {mistake['share'] * part['points']:g})" if "share" in mistake else ""
        yield f"{written(mistake, key, as_tex=as_tex)}: {mistake['name']}{worth}"
    yield from (f"A good answer will {point}" for point in part["look_for"])


def key_page(manifest: Json, names: list[str], left_out: list[str], above: str = "") -> str:
    """Return the page that shows the instructor each question with its key.

    ``names`` has a name for each variant. ``above`` is HTML to open the page with.
    """
    schemes = {name: [*scheme(manifest, n, left_out)] for n, name in enumerate(names)}
    shown = {"title": manifest["title"], "left_out": left_out, "above": above}
    return render("key", schemes=schemes, as_line=as_line, **shown)
