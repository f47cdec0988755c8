"""Signs in a file that people may not be related in the way that its columns of parents say."""

from __future__ import annotations

from itertools import compress
from typing import Any

from ascertain._support.unsettled import Unsettled
from ascertain.files import codes
from ascertain.files.layouts import Layout

# Someone who was adopted out of a family is still related to it.
_BORN_TO_THEM = {*codes.MISSING, *codes.NO, "0", "out", "adopted out"}
_UNSURE = {"?", "unknown", "unk", "nk", "not known"}


def doubt_about_relatives(
    layout: Layout, twin_marks: list[str], ids: list[str], file: str
) -> Unsettled | None:
    """Return one stop with every such question, for any analysis that follows the genes."""
    problems: list[str] = []
    remedies: dict[str, Any] = {}

    def who(flags: list[bool]) -> str:
        found = list(compress(ids, flags))
        return ", ".join(map(repr, found[:5])) + (" and others" if found[5:] else "")

    for column in (each for each in layout.unread if "adopt" in each.heading):
        if any(flags := [cell.lower() not in _BORN_TO_THEM for cell in column.cells]):
            problems.append(
                f"The column {column.title!r} marks {who(flags)} as adopted. If the parents listed "
                "are the adoptive ones, delete the row or give the birth parents."
            )
            remedies["If they are the birth parents"] = {"columns": {"ignore": column.title}}
    if any(flags := [mark.lower() in _UNSURE for mark in twin_marks]):
        problems.append(
            f"It does not say whether {who(flags)} are identical twins, who count as one meiosis."
        )
        marks = sorted(set(compress(twin_marks, flags)))
        for case, kind in {"If they are identical": "mz", "If they are not": "dz"}.items():
            remedies[case] = {"codes": {"twin": dict.fromkeys(marks, kind)}}
    opening = f"{file} leaves open how its people are related."
    return Unsettled(" ".join([opening, *problems]), remedies) if problems else None
