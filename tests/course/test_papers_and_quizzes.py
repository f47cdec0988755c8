"""Papers, quizzes, and choosing their questions."""

import html
import json
import re
import zipfile
from collections import defaultdict
from xml.etree import ElementTree

import pytest
from classroom import SOURCE
from hypothesis import given
from hypothesis import strategies as st
from supplied import SOURCES

from ascertain.cli import main
from ascertain.course.graded.assign import new_manifest
from ascertain.course.offline.asks import Answer
from ascertain.course.offline.paper import write_papers
from ascertain.course.offline.quizzes import _alternative, write_quiz

ODD = """\
# Q&A <b>one</b> / two

## 1 An <i>odd</i> title

Type {1:NUMERICAL:=5} or <script>go()</script> for $5 or $6, if $x<y$. Your number is {{x}}.

(a) Double it.

(b) Which of these?

- **A.** One
- **B.** Two
- **C.** Three

(c) Give the square of `p`. {{family}}

(d) Simulate it.

(e) Halve that.

```{code-cell} python
import sympy as sp
import ascertain as asc
from ascertain.course.authoring import Follows, Mistake, Problem, choice, formula

Problem(
    "1a",
    points=1.5,
    givens=lambda rng: {"x": int(rng.integers(5, 999)), "family": asc.Family.sibship([1, 0])},
    answer=lambda x: 2 * x,
    mistakes=[Mistake("Squared", "You <b>squared</b> it.", value=lambda x: x * x)],
)
Problem("1b", form=choice("abc"), answer="b", mistakes=[Mistake("First", "Not one.", value="a")])
Problem("1c", form=formula("p"), answer=sp.Symbol("p") ** 2)
Problem("1d", answer=8, needs_python=True)
Problem("1e", answer=4, follows=Follows("1d", by=lambda given: given / 2))
```
"""
QTI = "{http://www.imsglobal.org/xsd/ims_qtiasiv1p2}"
BOX = re.compile(r"\{(\d+):([A-Z_]+):(.*?)\}")


@pytest.fixture
def assign(tmp_path):
    for name, text in [("odd", ODD), ("quiz", SOURCE)]:
        (tmp_path / f"{name}.md").write_text(text, "utf-8")

    def run(names, *options):
        sources = [str(tmp_path / f"{name}.md") for name in names.split()]
        return main(["assign", *sources, "--out", str(tmp_path / "out"), "--seed", "2", *options])

    return run


def number_in(text):
    return int(re.search(r"Your number is (\d+)", text)[1])


def test_each_version_has_its_own_numbers_and_only_the_key_has_answers(assign, tmp_path, capsys):
    assert assign("odd", "--paper", "3") == 0
    assert "need a computer: 1d, 1e" in capsys.readouterr().out
    keys = (tmp_path / "out/odd-key.private.html").read_text("utf-8").split("Key to version ")[1:]
    pages = [(tmp_path / f"out/odd-{x}.html").read_text("utf-8") for x in "ABC"]
    assert len(set(map(number_in, pages))) == 3
    for letter, page, key in zip("ABC", pages, keys, strict=True):
        assert f"Version {letter}." in page
        assert key.startswith(letter)
        assert f"<b>{2 * number_in(page)}</b>" in key
        assert ": Squared" in key
        assert "Squared" not in page
        assert "Simulate" not in page
        assert "3.5 marks" in page
        assert "<script>go" not in page
        assert "<i>odd" not in page
        assert "for $5 or $6" in page
        assert "<math" in page
        assert "<img" in page
    assert "odd-A.html" in (tmp_path / "out/.gitignore").read_text()


def test_a_printed_paper_is_never_replaced(assign, capsys):
    assert assign("odd", "--paper", "1") == 0
    assert assign("odd", "--paper", "2") != 0
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize("count", ["0", "27"])
def test_there_is_a_letter_for_each_version(assign, tmp_path, count):
    assert assign("odd", "--paper", count) != 0
    assert not (tmp_path / "out").exists()


def test_moodle_gets_a_pool_for_each_question(assign, tmp_path):
    assert assign("odd quiz", "--quiz", "moodle", "--variants", "4") == 0
    questions = ElementTree.parse(tmp_path / "out/odd+quiz-moodle.private.xml").getroot()
    kinds = [each.get("type") for each in questions]
    assert kinds == ["category", *["cloze"] * 4] * 2 + ["category", *["essay"] * 4]
    for question in questions[1:5]:
        text = question.findtext("questiontext/text")
        weights, types, answers = zip(*BOX.findall(text), strict=True)
        assert weights == ("3", "2", "2", "2", "2")
        assert types[1] == "MULTICHOICE_V"
        x = number_in(text)
        assert answers[0].startswith(f"%100%{2.0 * x}:")
        assert f"~%0%{float(x * x)}:" in answers[0]
        assert answers[1] == "%0%A#Not one.~%100%B#~%0%C#"
        p = float(re.search(r"formula at p = ([\d.]+\d)", text)[1])
        assert float(answers[2][5:].split(":")[0]) == round(p * p, 4)
        assert "<script>" not in text


@given(st.text(alphabet="{}~#\\=%*&<>;\"'a3"))
def test_any_feedback_reaches_a_moodle_student_as_it_was_typed(text):
    written = _alternative(Answer("A", feedback=text)).removeprefix("%0%A#")
    assert not re.search(r"[{}~]|\\$", written)
    # Moodle's importer decodes entities and then its own escapes. The browser decodes again.
    stored = re.sub("&amp;", "&", written).replace(r"\#", "#")
    assert "<" not in stored
    assert html.unescape(stored) == text


def test_canvas_is_told_only_the_right_number(assign, tmp_path):
    assert assign("odd", "--quiz", "Canvas", "--variants", "3") == 0
    with zipfile.ZipFile(tmp_path / "out/odd-canvas.private.zip") as package:
        listed = ElementTree.fromstring(package.read("imsmanifest.xml")).findall(".//{*}file")
        names = [each.get("href") for each in listed]
        assert {*names, "imsmanifest.xml"} == set(package.namelist())
        assert len(names) == 3
        pools = ElementTree.fromstring(package.read(names[0])).findall(".//{*}section/{*}section")
    assert [len(pool.findall(f"{QTI}item")) for pool in pools] == [3] * 5
    assert pools[0].findtext(".//{*}points_per_item") == "1.5"
    for item in pools[0].iter(f"{QTI}item"):
        question, feedback = (each.text for each in item.iter(f"{QTI}mattext"))
        (low,), (high,) = (
            [float(x.text) for x in item.iter(QTI + n)] for n in ("vargte", "varlte")
        )
        assert low <= 2 * number_in(question) <= high < 1.02 * low
        assert "You &lt;b&gt;squared" in feedback
        assert "<script>" not in question


@pytest.mark.parametrize("kind", [["--paper", "1"], ["--quiz", "moodle"], ["--quiz", "canvas"]])
def test_every_supplied_question_can_be_set_without_a_notebook(tmp_path, kind):
    sources = map(str, sorted(SOURCES.glob("*.md")))
    assert main(["assign", *sources, *kind, "--variants", "1", "--out", str(tmp_path)]) == 0
    assert min(each.stat().st_size for each in tmp_path.glob("*.private.*")) > 10_000


def test_chosen_questions_are_renumbered_and_can_be_rekeyed(assign, tmp_path):
    assert assign("odd quiz", "--questions", "quiz:1, odd.md:1", "--variants", "2") == 0
    path = tmp_path / "out/odd+quiz.private.json"

    def keys(number):
        return json.loads(path.read_bytes())["exercises"][number]["variants"][0]["keys"]

    assert list(keys("1")) == ["1a", "1b", "1c"]
    assert keys("2")["2e"]["follows"]["parts"] == ["2d"]
    (tmp_path / "odd.md").write_text(ODD.replace('answer="b"', 'answer="c"'), "utf-8")
    assert main(["rekey", str(path), str(tmp_path / "odd.md"), str(tmp_path / "quiz.md")]) == 0
    assert keys("2")["2b"]["answer"] == ["C"]


@pytest.mark.parametrize(
    ("names", "questions", "message"),
    [
        ("odd", "2", "odd has no question '2'"),
        ("odd", "1,1", "asked for twice"),
        ("odd quiz", "1", "Say which source"),
        ("odd quiz", "odd:1", "No question of quiz"),
        ("odd odd", "", "the same name"),
    ],
)
def test_an_unclear_choice_is_refused(assign, capsys, names, questions, message):
    assert assign(names, "--questions", questions) != 0
    assert message in capsys.readouterr().err


@pytest.fixture(scope="module")
def supplied(tmp_path_factory):
    """All six assignments as one Canvas quiz: its keys, its items by pool, and its package."""
    folder = tmp_path_factory.mktemp("supplied")
    manifest = new_manifest(sorted(SOURCES.glob("*.md")), "", 12, seed=0)
    write_quiz(manifest, folder, 12, "canvas")
    with zipfile.ZipFile(next(folder.glob("*.zip"))) as package:
        files = {name.split("/")[-1]: package.read(name) for name in package.namelist()}
    quiz = ElementTree.fromstring(next(x for name, x in files.items() if name.startswith("q")))
    pools = {x.get("title"): x.findall("{*}item") for x in quiz.findall(".//{*}section/{*}section")}
    return manifest, pools, files


def each_item(supplied, kind):
    manifest, pools, _ = supplied
    for name, items in pools.items():
        id = name.split()[0]
        variants = manifest["exercises"][id.rstrip("abcd")]["variants"]
        for item, variant in zip(items, variants, strict=True):
            if item.findtext(".//{*}fieldentry") == f"{kind}_question":
                yield name, item, variant["keys"][id]


def test_whoever_does_as_a_box_says_is_marked_as_grade_would(supplied):
    scaled = 0
    for name, item, key in each_item(supplied, "numerical"):
        request = item.findtext(".//{*}mattext").split("<b>")[-1]
        place = int((re.search(r"number (\d) of", request) or [0, 1])[1]) - 1
        if point := re.search(r"formula at \w+ = ([\d.]*\d)", request):
            place = key["form"]["points"].index([float(point[1])])
        scale = 10**6 if "per million" in request else 1
        figures = int(re.search(r"to (\d+) significant figures", request)[1])
        ends = [item.findtext(f".//{{*}}{end}") for end in ("vargte", "varlte")]
        assert all(re.fullmatch(r"-?\d+\.\d{1,4}", end) for end in ends), name
        scaled += scale > 1

        def is_taken(value, style, ends=ends, scale=scale):
            return float(ends[0]) <= round(float(f"{scale * value:{style}}"), 4) <= float(ends[1])

        right = key["answer"][place]
        assert is_taken(right, f".{figures}g"), name
        assert is_taken(right, ".12g"), name
        if key["form"] == {"kind": "numbers", "count": 1}:
            assert not any(is_taken(x["value"][0], ".12g") for x in key["mistakes"]), name
    assert scaled


def test_options_are_in_words_and_the_right_one_moves_about(supplied):
    places = defaultdict(set)
    for name, item, key in each_item(supplied, "multiple_choice"):
        options = {
            x.get("ident"): x.findtext(".//{*}mattext") for x in item.iter(f"{QTI}response_label")
        }
        right = item.findtext(".//{*}respcondition[@continue='No']//{*}varequal")
        assert options[right] == key["shown"]
        if key["form"]["kind"] == "event":
            assert len(options) >= 3
            assert all("affected" in text for text in options.values())
        places[name].add(right)
    assert min(map(len, places.values())) > 1


def test_canvas_shows_nobody_an_answer_before_the_instructor_does(supplied):
    settings = ElementTree.fromstring(supplied[2]["assessment_meta.xml"])
    assert settings.findtext("{*}hide_results") == "always"
    assert settings.findtext("{*}show_correct_answers") == "false"
    assert b'learning-application-resource" href=' in supplied[2]["imsmanifest.xml"]
    for _, item, key in each_item(supplied, "essay"):
        assert key["shown"][:30] not in "".join(item.itertext())


def test_no_supplied_paper_speaks_of_what_is_not_on_it(supplied, tmp_path):
    write_papers(supplied[0], tmp_path, 3)
    for page in tmp_path.glob("*-[ABC].html"):
        text = page.read_text("utf-8").split("<main>")[1]
        assert not re.search(r"<code|<pre|\bcell\b|asc\.|your result|\$", text)
    key = next(tmp_path.glob("*key*")).read_text("utf-8")
    assert re.findall(r"<thead>.*version (\w)", key) == ["A", "B", "C"]
    assert not re.search(r"\*\*|test points", key)


WITH_DATA = """\
# Quiz

## 1 Data

(a) Add up `few`. (b) Fit `many`. (c) Comment on your result in (b). (d) Which hold?

```{code-cell} python
from ascertain.course.authoring import Mistake, Problem, choice

data = {"few": [11, 22], "many": [33, 44]}
half = Mistake("Half", "You found $x^2$.", value=11.0).worth(1)
Problem("1a", points=2, givens={"data": data}, answer=33.0, tolerance=1e-4, mistakes=[half])
Problem("1b", answer=1, needs_python=True)
Problem("1c", answer=2)
Problem("1d", form=choice("ABC"), answer="AC")
```
"""


def test_data_are_left_out_with_the_parts_that_need_them(assign, tmp_path, capsys):
    (tmp_path / "data.md").write_text(WITH_DATA, "utf-8")
    assert assign("data", "--paper", "1") == 0
    assert "computer: 1b, 1c" in capsys.readouterr().out
    page = (tmp_path / "out/data-A.html").read_text("utf-8")
    assert ("[11, 22]" in page, "33, 44" in page) == (True, False)


@pytest.mark.parametrize(
    ("options", "file"),
    [([], "data.ipynb"), (["--paper", "1"], "data-A.html"), (["--quiz", "moodle"], "*.xml")],
)
def test_each_kind_of_handout_asks_for_what_its_key_needs(assign, tmp_path, options, file):
    (tmp_path / "data.md").write_text(WITH_DATA, "utf-8")
    assert assign("data", *options) == 0
    text = next((tmp_path / "out").glob(file)).read_text("utf-8")
    assert "all the letters that apply" in text
    assert "to 5 significant figures" in text
    assert ("~%50%11.0:" in text) == ("moodle" in options)
