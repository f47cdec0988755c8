"""A small assignment and invented students, for testing everything around the marking."""

import contextlib
import csv
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import openpyxl

from ascertain import course
from ascertain.cli import main
from ascertain.course.graded import sitting

SOURCE = """\
# Quiz

## 1 Halving

Your number is {{x}}. (a) Double it. (b) Divide 1 by that. (c) Explain.

```{code-cell} python
from ascertain.course.authoring import Follows, Mistake, Problem, words

Problem(
    "1a",
    points=2,
    givens=lambda rng: {"x": float(rng.integers(1, 10**4))},
    answer=lambda x: 2 * x,
    mistakes=[Mistake("Squared", "You squared it.", value=lambda x: x * x)],
)
Problem("1b", points=3, answer=lambda x: 0.5 / x, follows=Follows("1a", by=lambda a: 1 / a))
Problem("1c", points=5, form=words(), answer="A secret model answer.", look_for=["say why"])
```
"""


class Classroom:
    def __init__(self, folder, handout):
        self.folder, self.inbox, self.out = folder, folder / "inbox", folder / "out"
        self.manifest = Path(shutil.copy(handout / "quiz.private.json", folder))
        self.handout = json.loads((handout / "quiz.ipynb").read_text("utf-8"))
        self.inbox.mkdir()

    def notebook(self, id, a=lambda x: 2 * x, b=lambda x: 0.5 / x, c=""):
        """Make the outputs that the handout's cells would print, without starting a kernel."""
        packed = re.search(r'QUESTIONS = \\"(.*?)\\"', json.dumps(self.handout))[1]
        sitting._sitting = sitting._Sitting()
        cells = [cell(f'STUDENT_ID = "{id}"', course.begin, id, packed)]
        x = float(re.search(r"is (\d+)\. ", course.question("1").text)[1])
        for part, value in [("1a", a(x)), ("1b", b(x)), ("1c", c)]:
            cells.append(cell(f"record({part!r}, ...)", course.record, part, value))
        return {"cells": [*cells, cell("receipt()", course.receipt)], "nbformat": 4}

    def hand_in(self, name, notebook):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(notebook if isinstance(notebook, str) else json.dumps(notebook), "utf-8")
        return path

    def zipped(self):
        with zipfile.ZipFile(self.folder / "inbox.zip", "w") as archive:
            for path in self.inbox.rglob("*"):
                archive.write(path, path.relative_to(self.inbox))
        return self.folder / "inbox.zip"

    def roster(self, text):
        (self.folder / "roster.csv").write_text(text, "utf-8")
        return self.folder / "roster.csv"

    def command(self, batch=None, roster=None, *more):
        arguments = ["grade", self.manifest, batch or self.inbox, *more, "--out", self.out]
        return main(list(map(str, arguments + (["--roster", roster] if roster else []))))

    def grade(self, batch=None, roster=None, *more):
        assert self.command(batch, roster, *more) == 0
        return gradebook(self.out)

    def read(self, name):
        return (self.out / name).read_text("utf-8")

    def rows(self, name):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))


def cell(source, function, *arguments):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        function(*arguments)
    output = {"output_type": "stream", "name": "stdout", "text": text.getvalue().splitlines(True)}
    return {"cell_type": "code", "source": source, "outputs": [output]}


def gradebook(folder):
    with (folder / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["Student"]: row for row in csv.DictReader(file)}


def sheet_rows(folder):
    headings, *rows = openpyxl.load_workbook(folder / "marks.xlsx")["Marks"].values
    return [dict(zip(headings, row, strict=True)) for row in rows]


def row_of(sheet, student, part):
    """A file's row is found by the file's name."""
    rows = (dict(zip(next(sheet.values), row, strict=True)) for row in sheet.values)
    whose = "File" if part == "file" else "Student"
    return next(n for n, x in enumerate(rows, 1) if (x["Part"], x[whose]) == (part, student))


def enter(folder, student, part, **columns):
    """Type into the sheet as an instructor would."""
    workbook = openpyxl.load_workbook(folder / "marks.xlsx")
    sheet = workbook["Marks"]
    row = row_of(sheet, student, part)
    for heading, value in columns.items():
        headings = [each.value for each in sheet[1]]
        column = headings.index(heading) + 1 if heading in headings else len(headings) + 1
        sheet.cell(1, column, heading)
        sheet.cell(row, column, value)
    workbook.save(folder / "marks.xlsx")
