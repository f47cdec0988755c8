"""What reaches students from an author's source, and what does not."""

import base64
import json
import re
import zipfile
import zlib
from pathlib import Path

import jupytext
import pytest
from classroom import SOURCE, Classroom

from ascertain.cli import main
from ascertain.course.graded.wording import filled

TEMPLATE = """\
# Quiz

## 1 A title

TEXT

```{code-cell} python
import numpy as np

import ascertain as asc
from ascertain.course.authoring import Problem

Problem("1", givens=lambda rng: dict(GIVENS), answer=lambda n: n)
```
"""


@pytest.fixture
def assign(tmp_path):
    """Return the first variant's text, everything in the handout, and the key."""

    def assign(text, givens="n=12", name="quiz.md", change=lambda source: source):
        source = change(TEMPLATE.replace("TEXT", text).replace("GIVENS", givens))
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        out = tmp_path / "out"
        if main(["assign", str(tmp_path / name), "--out", str(out), "--variants", "2"]):
            return None
        handout = (out / "quiz.ipynb").read_text("utf-8")
        packed = re.search(r'QUESTIONS = \\"(.*?)\\"', handout)[1]
        content = zlib.decompress(base64.b64decode(packed)).decode()
        question = json.loads(content)["exercises"]["1"]
        manifest = json.loads((out / "quiz.private.json").read_text("utf-8"))
        shown = filled(question["text"], question["variants"][0]["values"])
        return shown, handout + content, manifest

    return assign


@pytest.mark.parametrize(
    ("text", "givens", "shown"),
    [
        (r"$\frac{n}{7} + \frac{1}{n} + x^{n}_{n}$", "n=12", None),
        (
            r"$\frac{{n}}{7} + x^{{n}} + \frac{{{n}}}{7}$",
            "n=12",
            r"$\frac{12}{7} + x^{12} + \frac{12}{7}$",
        ),
        ("{{n:.2f}}, {{ n:.0% }}, ${{n:.0%}}$", "n=0.3", r"0.30, 30%, $30\%$"),
        (
            "{{n}} {{x}}",
            "n=np.int64(3), x=[np.int64(3), (np.float32(0.1), 0.1 * 3)]",
            "3 [3, (0.1, 0.3)]",
        ),
        ("{{x}}", "n=1, x=np.arange(3)", "[0, 1, 2]"),
        ("{{x}}", "n=1, x=__import__('pandas').DataFrame({'a': [1]})", "\n| a |\n| --- |\n| 1 |\n"),
        (r"\begin{align}x^{{n}}\end{align}", "n=12", r"\begin{align}x^{12}\end{align}"),
        ('% ill | n\n\nExplain your\nanswer. Use `f"{n:.2f}"`.\n\n**Answer:**', "n=1", None),
        (
            "`<!-- code -->` and 5\n%\n\n```python\n%time\n```",
            "n=1",
            "`<!-- code -->` and 5\n\n```python\n%time\n```",
        ),
        (":::{dropdown} Hint\nCount.\n:::", "n=1", "**Hint**\n\nCount."),
    ],
)
def test_a_question_is_shown_as_its_author_meant(assign, text, givens, shown):
    assert assign(text, givens)[0] == (shown or text)


def test_a_problem_counts_wherever_it_is_made(assign):
    def in_a_loop(source):
        loop = '%time\nfor id in ("1a", "1b"):\n    Problem(id, answer=1)'
        return re.sub(r"Problem\(.*", loop, source)

    manifest = assign("Asked.", change=in_a_loop)[2]
    assert list(manifest["exercises"]["1"]["parts"]) == ["1a", "1b"]


def test_a_key_uses_the_figure_that_students_see(assign):
    _, _, manifest = assign("{{n:.1f}}", "n=0.1449")
    assert manifest["exercises"]["1"]["variants"][0]["keys"]["1"]["answer"] == [0.1]


@pytest.mark.parametrize("place", ["# Quiz\n", "## 1 A title\n"])
@pytest.mark.parametrize(
    "private",
    [
        "<!-- a\nSECRET -->",
        "% SECRET",
        "[//]: # (SECRET)",
        ":::{dropdown} Solution\nSECRET\n:::",
        "````{admonition} Show the answer\n:class: dropdown\n```python\nSECRET\n```\n````",
        "::::{note}\nText\n:::{dropdown} Model answer\nSECRET\n:::\n::::",
        "```{solution} one\nSECRET\n```",
        "<details><summary><b>Solution</b></summary>\n\nSECRET\n\n</details>",
        '+++ {"tags": ["remove-cell"]}\nSECRET\n+++',
    ],
)
def test_notes_and_solutions_do_not_reach_students(assign, place, private):
    def change(source):
        return source.replace(place, f"{place}\n{private}\n\n+++\n")

    shown, everything, _ = assign("Asked.", change=change)
    assert ("Asked." in shown, "SECRET" in everything) == (True, False)


@pytest.mark.parametrize(
    ("text", "givens", "cause"),
    [
        (":::{dropdown} Lösung\n12\n:::", "n=12", "'Lösung' may be private"),
        ("### Solution\n\nIt is 12.", "n=12", "students would see '### Solution'"),
        ("**Answer:** 12", "n=12", "students would see"),
        ("<!-- BEGIN SOLUTION -->\n12\n<!-- END SOLUTION -->", "n=12", "solution marker"),
        ("### Solution to 1a\n\n$$P = 12$$", "n=12", "students would see"),
        ("> **Solution (a):**\n> 12", "n=12", "students would see"),
        ("Solution. 12", "n=12", "students would see"),
        ("::: solution\n12\n:::", "n=12", "students would see"),
        ("<div hidden>12</div>", "n=12", "students would see"),
        (
            "<details><summary>Solution</summary>\n\n## Working\n12\n</details>",
            "n=12",
            "not closed",
        ),
        (":::{dropdown} Solution\n:::{note}\nFirst\n:::\n12\n:::", "n=12", "is unclear"),
        ("```{solution-start}\n```\n12\n```{solution-end}\n```", "n=12", "is unclear"),
        ("![A tree](my tree.png)", "n=12", "cannot be packed"),
        ("{{my risk}}", "n=12", "hold only a given's name"),
        ("Asked.", "n=12, data={'family size': [1]}", "a variable can have"),
        ("{{2 * n}}", "n=12", "hold only a given's name"),
        ("$p = {n}$", "n=12", "double braces"),
        ("{n:.2f}", "n=12", "double braces"),
        ("{{n:d}}", "n=0.5", "cannot show n as d"),
        ("{{n:.1f}}", "n=0.14, model=asc.Independent(0.14)", "Round n where it is drawn"),
        ("![A tree](tree.png)", "n=12", "no picture 'tree.png'"),
    ],
)
def test_what_would_leak_or_mislead_is_refused(assign, capsys, text, givens, cause):
    assert assign(text, givens) is None
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        "![A tree](my%20tree.png)",
        '![A tree](<my tree.png> "Its title")',
        '<img alt="A tree" src="my tree.png" width="200">',
        "```{figure} my tree.png\n:alt: A tree\n\nA caption.\n```",
    ],
)
def test_a_picture_travels_in_the_notebook(assign, tmp_path, text):
    (tmp_path / "my tree.png").write_bytes(b"pixels")
    assert assign(text)[0].startswith("![A tree](data:image/png;base64,cGl4ZWxz)")


def test_so_does_one_pasted_into_a_notebook(assign):
    def as_notebook(source):
        notebook = jupytext.reads(source, "md:myst")
        notebook.cells[0]["attachments"] = {"image.png": {"image/png": "cGl4ZWxz"}}
        return jupytext.writes(notebook, "ipynb")

    shown, _, _ = assign("![](attachment:image.png)", name="quiz.ipynb", change=as_notebook)
    assert shown == "![](data:image/png;base64,cGl4ZWxz)"


def test_a_family_is_shown_as_a_pedigree(assign):
    shown, _, _ = assign("{{family}}", "n=1, family=asc.Family.sibship([1, 0], parents=(0, 0))")
    data = re.fullmatch(r"!\[A pedigree of .*father.*\]\(data:image/png;base64,(.*)\)", shown)[1]
    assert base64.b64decode(data).startswith(b"\x89PNG")


def test_a_byte_order_mark_is_dropped_and_another_encoding_is_named(assign, capsys):
    assert assign("Café", change=lambda source: source.encode("cp1252")) is None
    assert "not in UTF-8" in capsys.readouterr().err
    saved = assign("Café", change=lambda x: x.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (saved[0], saved[2]["title"]) == ("Café", "Quiz")


def test_a_preview_shows_the_question_and_then_the_keys_and_writes_nothing(tmp_path, capsys):
    (tmp_path / "quiz.md").write_text(SOURCE, "utf-8")
    assert main(["assign", str(tmp_path / "quiz.md"), "--out", str(tmp_path), "--preview"]) == 0
    seen, keys = capsys.readouterr().out.split("# The keys")
    x = int(re.search(r"Your number is (\d+)", seen)[1])
    assert ("secret" in seen, f"1a: {2 * x}\n" in keys, "Squared" in keys) == (False, True, True)
    assert [path.name for path in tmp_path.iterdir()] == ["quiz.md"]


def test_a_failed_write_leaves_no_half_of_a_handout(assign, tmp_path, monkeypatch):
    def replace(draft, target, replace=Path.replace):
        if target.suffix == ".json":
            raise OSError("The disk is full.")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    assert assign("Asked.") is None
    assert [path.name for path in (tmp_path / "out").iterdir()] == [".gitignore"]


def test_feedback_has_the_questions_data(tmp_path):
    source = SOURCE.replace('{"x": float', '{"data": {"counts": [4, 7]}, "x": float')
    (tmp_path / "quiz.md").write_text(source, "utf-8")
    assert main(["assign", str(tmp_path / "quiz.md"), "--out", str(tmp_path / "handout")]) == 0
    room = Classroom(tmp_path, tmp_path / "handout")
    room.hand_in("ann.ipynb", room.notebook("ann"))
    room.grade()
    assert "counts = [4, 7]" in room.read("feedback/ann_feedback.html")


def test_mathematics_is_set_in_a_preview_and_in_feedback(tmp_path, capsys):
    source = SOURCE.replace("Double it.", "Double $P(A)$.").replace("You squared", "2*x*y is $x^2$")
    power = 'Problem("1c", form=formula("p"), answer=lambda: lambda p: p**3 * (p**2 + 1))'
    source = re.sub(r'Problem\("1c".*', power, source.replace("words\n", "formula\n"))
    (tmp_path / "quiz.md").write_text(source, "utf-8")
    for options in (["--preview"], []):
        assert (
            main(["assign", str(tmp_path / "quiz.md"), "--out", str(tmp_path / "h"), *options]) == 0
        )
    assert "1c: p**3*(p**2 + 1)" in capsys.readouterr().out
    room = Classroom(tmp_path, tmp_path / "h")
    room.hand_in("amesann_11_501_quiz.ipynb", room.notebook("ann", a=lambda x: x * x, c="p"))
    room.grade()
    feedback = room.read("feedback/amesann_11_501_feedback.html")
    for page in (feedback, (tmp_path / "h/quiz.private.html").read_text("utf-8")):
        assert ("$" in page, "<mi>P</mi>" in page, "<mn>3</mn></mrow></msup>" in page) == (0, 1, 1)
    assert "2*x*y is <span" in feedback
    notebook = zipfile.ZipFile(room.out / "feedback.zip").read("amesann_11_501_feedback.ipynb")
    assert (b"$P(A)$" in notebook, b"<math" in notebook) == (True, False)


def test_every_variant_is_asked_for_all_that_apply_if_any_has_several(assign):
    def either(source):
        answer = 'form=choice("ABC"), answer=lambda n: ["B", "AC"][n]'
        source = source.replace(
            "import Problem", "import Problem, choice\ndraws = iter([0, 1] * 9)"
        )
        return source.replace("answer=lambda n: n", answer)

    _, handout, _ = assign("Which?", "n=next(draws)", change=either)
    assert "all the letters that apply" in handout
