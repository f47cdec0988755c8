"""What students really do in a notebook, each in a real kernel, and what the marker makes of it."""

import re
from contextlib import contextmanager

import nbformat
import pytest
from classroom import gradebook, sheet_rows
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell
from running import printed, run

from ascertain.cli import main

SOURCE = """\
# Quiz

```{code-cell} python
:tags: [given]
import sympy as sp

import ascertain as asc

p, q = sp.symbols("p q")
```

## 1 Counting

Your number is {{n}}. (a) Add 400. (b) Give p to that power, plus q. (c) Which rule? (d) Explain.

```{code-cell} python
import numpy as np

from ascertain.course.authoring import Problem, event, formula, words

Problem("1a", givens=lambda rng: {"n": rng.integers(2, 9)}, answer=lambda n: n + np.int64(400))
Problem("1b", form=formula("p", "q"), answer=lambda n: p**n + q)
Problem("1c", form=event(3), answer=asc.AtLeast(2))
Problem("1d", form=words(), answer="The model answer.", look_for=["say why"])
```
"""


class Desk:
    """A student's notebook, open in a kernel."""

    def __init__(self, folder, handout):
        self.folder, self.manifest = folder, handout / "quiz.private.json"
        self.notebook = nbformat.read(handout / "quiz.ipynb", 4)
        (folder / "inbox").mkdir()

    @contextmanager
    def kernel(self):
        resources = {"metadata": {"path": self.folder}}
        self.client = NotebookClient(self.notebook, resources=resources, allow_errors=True)
        with self.client.setup_kernel():
            yield

    def find(self, text):
        return next(cell for cell in self.notebook.cells if text in cell.source)

    def run(self, *cells):
        for cell in cells or self.notebook.cells:
            self.client.execute_cell(cell, self.notebook.cells.index(cell))
        return " ".join(
            out.get("text", "") for cell in cells for out in cell.get("outputs", [])
        ).replace("\n  ", " ")

    def begin(self, id):
        cell = self.find("STUDENT_ID = ")
        cell.source = re.sub('STUDENT_ID = ".*?"', f'STUDENT_ID = "{id}"', cell.source)
        self.run()
        self.n = int(
            re.search(r"is (\d+)", self.find('question("1")').outputs[0].data["text/plain"])[1]
        )

    def type(self, part, answer):
        cell = self.find(f'record("{part}"')
        cell.source = re.sub(rf"(answer_{part} = ).*", rf"\g<1>{answer}", cell.source)
        cell.source = re.sub('(?s)""".*"""', f'"""{answer}"""', cell.source)
        return cell

    def add(self, cell, *, above):
        self.notebook.cells.insert(self.notebook.cells.index(self.find(above)), cell)
        return cell

    def hand_in(self):
        """Return the student's row of the gradebook, and whether verify was content."""
        nbformat.write(self.notebook, path := self.folder / "inbox" / "work.ipynb")
        out = self.folder / "out"
        assert main(["grade", str(self.manifest), str(path.parent), "--out", str(out)]) == 0
        (row,) = gradebook(out).values()
        return row, main(["verify", str(path)]) == 0

    def seen_by_marker(self, part):
        return next(x for x in sheet_rows(self.folder / "out") if x["Part"] == part)


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sitting")
    (folder / "quiz.md").write_text(SOURCE, "utf-8")
    assert main(["assign", str(folder / "quiz.md"), "--out", str(folder), "--seed", "1"]) == 0
    return folder


@pytest.fixture
def desk(tmp_path, handout):
    desk = Desk(tmp_path, handout)
    with desk.kernel():
        desk.begin("s1005")
        yield desk


def answer_all(desk):
    answers = [400 + desk.n, f"p**{desk.n} + q", "asc.AtLeast(2)", "Because."]
    desk.run(*map(desk.type, ["1a", "1b", "1c", "1d"], answers))
    return desk.run(desk.find("receipt()"))


def test_a_good_sitting_has_no_flags_and_a_receipt_in_the_students_words(desk):
    receipt = answer_all(desk)
    assert f"1b: Recorded p**{desk.n} + q" in receipt
    assert "1c: Recorded AtLeast(m=2" in receipt
    desk.add(new_code_cell("answer = 'scratch, never run'"), above="## Receipt")
    desk.find('record("1a"').source += "\n# A note to myself\n"
    desk.type("1b", f"p**{desk.n} + q  # The power comes first")
    row, is_complete = desk.hand_in()
    assert (row["1a"], row["1b"], row["1c"], row["Flags"], is_complete) == ("1", "1", "1", "", True)
    assert "Recorded answer_1b = lambda p, q: p" in desk.run(desk.type("1b", "lambda p, q: p"))


def test_a_count_must_be_exact_but_for_rounding_error(desk):
    for answer, mark in [(402 + desk.n, "0"), (f"{400 + desk.n} + 1e-13", "1")]:
        desk.run(desk.type("1a", answer))
        assert desk.hand_in()[0]["1a"] == mark


@pytest.mark.parametrize("slip", ["p = 0.17", "p, q = 0.17, sp.Rational(1, 2)", "p = [0.17]"])
def test_a_symbol_that_was_given_a_value_is_named_and_is_no_zero(desk, slip):
    desk.run(desk.add(new_code_cell(slip), above='record("1b"'))
    formula = f"p**{desk.n} + q" if "[" not in slip else "2 * p"
    assert "p is no longer a symbol" in desk.run(desk.type("1b", formula))
    row, is_complete = desk.hand_in()
    assert (row["1b"], row["Total"], is_complete) == ("", "", False)
    assert "no longer a symbol" in row["Flags"]


def test_self_study_names_such_a_symbol_too():
    start = "import sympy as sp\nfrom ascertain.course import check\nw, a = 0.1, sp.Symbol('a')"
    cells = [start, "check('3.5', a / (w * a))", "w, a = sp.Symbol('w'), 1\ncheck('3.5', 1 / w)"]
    said = printed(run(nbformat.v4.new_notebook(cells=list(map(new_code_cell, cells)))))
    assert re.search("(?s)w is no longer a symbol.*3.5: Right", said)


def test_an_answer_that_was_corrected_and_not_run_is_flagged(desk, capsys):
    answer_all(desk)
    desk.run(desk.type("1a", "3 * 100"), desk.find("receipt()"))
    desk.type("1a", f"400 + {desk.n}")
    desk.type("1d", "A better reason.")
    desk.run(desk.type("1b", "p ** oops"))
    row, is_complete = desk.hand_in()
    assert re.findall(r"(1\w): The cell was filled in or changed", row["Flags"]) == [
        "1a",
        "1b",
        "1d",
    ]
    assert (row["1a"], row["1c"], row["Total"], is_complete) == ("", "1", "", False)
    assert "1a: NOT RECORDED" in capsys.readouterr().out
    assert "A better reason." in desk.seen_by_marker("1d")["Answer"]


@pytest.mark.parametrize("is_run", [False, True])
def test_so_is_one_whose_working_was_corrected(desk, is_run):
    working = desk.add(new_code_cell("base = 300"), above='record("1a"')
    more = desk.add(new_code_cell(f"count = base + {desk.n}"), above='record("1a"')
    desk.run(working, more, desk.type("1a", "count"))
    assert desk.hand_in()[0]["1a"] == "0"
    working.source = "base = 400"
    if is_run:
        desk.run(working, more)
    assert "1a: A cell that this was worked out in" in desk.hand_in()[0]["Flags"]


@pytest.mark.parametrize("correction", ['found["a"] = 400', "count = 400", "answer_1a = 400"])
def test_so_is_one_that_was_corrected_in_another_cell(desk, correction):
    cells = ["found = {}", 'found["a"] = 300', 'count = found["a"]']
    working = [desk.add(new_code_cell(source), above='record("1a"') for source in cells]
    desk.run(*working, desk.type("1a", "count"))
    is_an_edit = "found" in correction
    cell = working[1] if is_an_edit else desk.add(new_code_cell(), above='record("1b"')
    cell.source = correction
    desk.run(cell)
    assert "1a: A cell that this was worked out in" in desk.hand_in()[0]["Flags"]


def converted(desk):
    cell = desk.type("1d", "My reasons.")
    desk.notebook.cells[desk.notebook.cells.index(cell)] = new_markdown_cell(cell.source)


def overwritten(desk):
    place = desk.notebook.cells.index(desk.find('record("1d"'))
    desk.notebook.cells[place] = new_markdown_cell("My reasons.")


def beside(desk):
    desk.add(new_markdown_cell("My reasons."), above="## Receipt")


def at_the_end(desk):
    desk.notebook.cells.append(new_markdown_cell("My reasons."))


def as_a_comment(desk):
    desk.find('record("1d"').source += "\n# My reasons."
    desk.run()


def in_a_code_cell(desk):
    desk.add(new_code_cell("# My reasons."), above="## Receipt")


def at_the_top(desk):
    desk.add(new_markdown_cell("My reasons."), above="STUDENT_ID")


def carried_on(desk):
    desk.run(desk.type("1d", "See below."))
    beside(desk)


@pytest.mark.parametrize(
    "writing",
    [
        converted,
        overwritten,
        beside,
        at_the_end,
        as_a_comment,
        in_a_code_cell,
        at_the_top,
        carried_on,
    ],
)
def test_text_outside_the_record_reaches_the_marker(desk, writing):
    writing(desk)
    row, _ = desk.hand_in()
    assert (row["1d"], row["Total"]) == ("", "")
    assert "My reasons." in desk.seen_by_marker("1d")["Answer"]


@pytest.mark.parametrize("restarts", [False, True])
def test_correcting_an_id_after_answering_is_announced_and_flagged(tmp_path, handout, restarts):
    desk = Desk(tmp_path, handout)
    with desk.kernel():
        desk.begin("s1O05")
        first = desk.n
        answer_all(desk)
        if not restarts:
            desk.begin("s1005")
    if restarts:
        with desk.kernel():
            desk.begin("s1005")
    assert desk.n != first
    assert "YOUR QUESTIONS HAVE CHANGED" in " ".join(printed(desk.notebook).split())
    row, is_complete = desk.hand_in()
    assert (row["1a"], row["1c"], row["Total"], is_complete) == ("", "1", "", False)
    assert "under another id, which has another question. For that one it is right" in row["Flags"]


def test_an_id_that_was_corrected_and_not_run_is_flagged(desk):
    answer_all(desk)
    cell = desk.find("STUDENT_ID = ")
    cell.source = cell.source.replace("s1005", "s1006")
    row, is_complete = desk.hand_in()
    assert ("changed to s1006" in row["Flags"], is_complete) == (True, False)


@pytest.mark.parametrize(
    ("copied", "flagged"),
    [
        ('answer_1b = 7\nrecord("1a", answer_1b)', ["1a", "1b"]),
        ('answer_1b = 7\nrecord("1a", answer_1a)', ["1b"]),
        ('answer_1b = 7\nrecord("1b", answer_1a)', ["1b"]),
    ],
)
def test_a_copied_cell_that_was_half_renamed_costs_no_marks_unseen(desk, copied, flagged):
    desk.run(desk.type("1a", 400 + desk.n))
    said = desk.run(desk.add(new_code_cell(copied), above='record("1c"'))
    assert "CHECK: The cell that records" in said
    row, is_complete = desk.hand_in()
    assert (re.findall(r"(1\w): ", row["Flags"]), is_complete) == (flagged, False)
    assert row["1a"] == ("" if "1a" in flagged else "1")
