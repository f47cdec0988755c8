"""Handing out the book's own assignments, for the tests of their keys."""

import json
from pathlib import Path

from ascertain.cli import main

SOURCES = Path(__file__).parents[2] / "solutions" / "assignments"


def hand_out(name, folder, variants):
    """Return the exercises in the manifest."""
    options = ["--out", str(folder), "--variants", str(variants), "--seed", "0"]
    assert main(["assign", str(SOURCES / f"{name}.md"), *options]) == 0
    return json.loads((folder / f"{name}.private.json").read_text("utf-8"))["exercises"]


def marks_for_judgement_and_calculation(exercises):
    marks = [0, 0]
    for exercise in exercises.values():
        for id, key in exercise["variants"][0]["keys"].items():
            marks[key["form"]["kind"] not in ("choice", "words")] += exercise["parts"][id]["points"]
    return marks
