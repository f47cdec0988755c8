"""From an author's sources to a manifest, which is all that any kind of hand-out is made from."""

from __future__ import annotations

import json
import secrets
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ascertain._support.parameters import as_count
from ascertain._support.text import digest
from ascertain.course.forms import Json
from ascertain.course.graded.choosing import chosen
from ascertain.course.graded.manifest import MANIFEST_FORMAT
from ascertain.course.graded.variants import can_be_replayed, new_variants, outline
from ascertain.course.graded.wording import PLACEHOLDER
from ascertain.course.notebooks import Cell
from ascertain.course.sources import Exercise

MAX_VARIANTS = 2_000


def new_manifest(sources: Sequence[Path], questions: str, variants: int, seed: int | None) -> Json:
    as_count(variants, "The number of variants", MAX_VARIANTS)
    name, (introduction, exercises) = "+".join(x.stem for x in sources), chosen(sources, questions)
    texts = [cell["source"] for cell in introduction if cell["cell_type"] == "markdown"]
    if found := PLACEHOLDER.search("\n".join([*texts, *(each.title for each in exercises)])):
        raise ValueError(
            f"{found[0]} is in the introduction or a heading, which are the same for every "
            "student. Move it into a question's text."
        )
    seed = secrets.randbits(128) if seed is None else seed
    rng = np.random.default_rng(seed)
    frozen = {
        x.number: outline(x) | {"variants": new_variants(x, variants, rng)} for x in exercises
    }
    return {
        "format": MANIFEST_FORMAT,
        "name": name,
        "id": f"{name}-{digest(f'{rng.integers(2**63)}{json.dumps(frozen)}')}",
        "title": texts[0].splitlines()[0].lstrip("# ") if texts else name,
        "questions": questions,
        "seed": seed if all(map(can_be_replayed, exercises)) else None,
        "handout": handout_digest(introduction, exercises),
        "introduction": introduction,
        "exercises": frozen,
    }


def handout_digest(introduction: list[Cell], exercises: list[Exercise]) -> str:
    """Sum up all that the author wrote for students, whatever its spacing."""
    cells = [*introduction, *(cell for exercise in exercises for cell in exercise.question)]
    return digest("".join(word for cell in cells for word in cell["source"].split()))
