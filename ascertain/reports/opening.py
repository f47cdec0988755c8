"""What both reports open with: the file, the date, the columns, and who is in the study."""

from __future__ import annotations

from datetime import date
from importlib.metadata import version
from typing import Any, NamedTuple

from ascertain.family import Family
from ascertain.reports.document import Facts, counted
from ascertain.reports.setting import Setting


class Opening(NamedTuple):
    """The facts about the families that every report begins with.

    ``notes`` say who the reader added or left out.
    """

    facts: Facts
    notes: list[str]
    data: dict[str, Any]


def opening(families: list[Family], setting: Setting) -> Opening:
    sources = list({id(x.source): x.source for x in families if x.source}.values())
    used = {name: title for source in sources for name, title in source.used.items()}
    ignored = list(dict.fromkeys(title for source in sources for title in source.ignored))
    file = ", ".join(source.file for source in sources)
    counts, overview = _census(families)
    facts = {
        "File": file or "None: the families were made in Python",
        "Date": f"{date.today()}, with ascertain {version('ascertain')}",
    }
    if sources:
        facts["Columns used"] = ", ".join(
            title if title.lower() == name else f"{title} (as {name})"
            for name, title in used.items()
        )
        more = f", and {len(ignored) - 40:,} more" if len(ignored) > 40 else ""
        facts["Columns ignored"] = ", ".join(ignored[:40]) + more or "None"
    if codes := [each for source in sources for each in source.codes]:
        facts["Codes given"] = "; ".join(codes)
    data = {
        "file": file or None,
        "date": str(date.today()),
        "columns": {"used": used, "ignored": ignored},
        "counts": counts,
        "inheritance": setting.inheritance,
        "frequency": setting.frequency,
        "chromosome": setting.chromosome,
        "risks": setting.table and setting.table.file,
    }
    # These come first, because a parent who had to be added may be a mistyped id.
    notes = [note for source in sources for note in source.notes]
    if notes:
        facts["Changes"] = " ".join(notes)
    return Opening(facts | {"People": overview} | setting.facts, [overview, *notes], data)


def _census(families: list[Family]) -> tuple[dict[str, int], str]:
    people = [person for family in families for person in family.people]
    counts = {"families": len(families), "people": len(people)}
    sizes = counted(len(families), "family", "families"), counted(len(people), "person", "people")
    words = "{}, with {}.".format(*sizes)
    for name, status in [("affected", True), ("unaffected", False)]:
        copies = [person.copies for person in people if person.affected is status]
        carriers, others, untyped = sum(map(bool, copies)), copies.count(0), copies.count(None)
        counts |= {
            f"{name}_carriers": carriers,
            f"{name}_non_carriers": others,
            f"{name}_untyped": untyped,
        }
        words += f" {name.capitalize()}: {carriers:,} with the variant, {others:,} without,"
        words += f" {untyped:,} untyped."
    if unknown := sum(person.affected is None for person in people):
        words += f" Status not recorded: {unknown:,}."
    return counts, words
