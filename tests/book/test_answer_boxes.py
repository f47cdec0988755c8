"""Answering on the page, opened from disk. Its verdicts must be those of check."""

import json
import re
from pathlib import Path

import answer_boxes
import nbformat
import numpy as np
import pytest
import sympy as sp
from browsing import CHAPTERS, PAGES, ROOT
from hypothesis import given
from hypothesis import strategies as st
from make_exercises import SOURCES, stored_keys
from playwright.sync_api import expect
from running import printed, run
from test_exercises import problems_in

from ascertain.course import check
from ascertain.course.forms import UnreadableAnswer, form_of, typed
from ascertain.course.notebooks import as_text, code
from ascertain.course.verdicts import compare

VERDICTS = """(form, answers) => answers.map(answer => {
  const { outcome, message = '' } = Answers.verdictOn(form, answer);
  return [outcome, message];
})"""
ODD = [
    *["", " ", "0", "1", "-0.5", "1e-7", "123456", "1e999", "1/0", "(-1)^0.5", "9^9^9", "0^0"],
    *["0,224", "1,000", "1 in 5", "50 %", "2 1/2", "1/2p", "(1", "1)", "sqrt 2", "0.1, 0.2"],
    *[
        "(0.1 to 0.2)",
        "[1, 2, (3)(4)]",
        "(1)(2), (3)",
        "0\N{MIDDLE DOT}224",
        "1/2 = 0.5",
        "2 x 3",
        "4 e-2",
        "spq",
        "constructor",
        "<img src=x onerror=alert(1)>",
        "1" * 300,
        "\U0001f600",
    ],
    *[
        "x = 1 \N{MINUS SIGN} e^-0.3",
        "np.log10(2)",
        "p\N{SUPERSCRIPT TWO}",
        "2ps",
        "\N{GREEK SMALL LETTER PI}",
    ],
]
NUDGES = [1, 1.004, 0.996, 1.006, 0.994, 1.04, 1.06, 100, -1]


def answers_to(problem, key, rng):
    """Yield the key and every known mistake as a reader would give them, with near misses."""
    form, targets = key["form"], [key["answer"], *(x["value"] for x in key["mistakes"])]
    if form["kind"] in ("choice", "event"):
        options = form.get("letters") or form_of(form).patterns
        sets = [set(target) ^ {option} for target in targets for option in options]
        sets += [{x for x in options if rng.random() < 0.5} for _ in range(20)]
        yield from (", ".join(sorted(each)) for each in [*targets, *sets])
        return
    yield from ODD
    if form["kind"] == "numbers":
        for target in targets:
            yield from (", ".join(repr(x * nudge) for x in target) for nudge in NUDGES)
            yield from (
                ", ".join(f"{x:{style}}" for x in target) for style in [".2g", ".3g", ".3%"]
            )
            yield ", ".join(map(repr, target[::-1]))
    elif form["kind"] == "formula":
        first = form["names"][0]
        for value in problem.known_answers(problem.givens):
            text = str(value(*sp.symbols(form["names"])) if callable(value) else value)
            yield from (f"({text})*{nudge}" for nudge in NUDGES)
            yield f"({text})(1 + {first}^9)"


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_the_page_and_check_agree(open_page, source):
    page, rng = open_page(source.stem, from_disk=True), np.random.default_rng(0)
    for problem in problems_in(source):
        key, form = stored_keys(source)[problem.id], page.locator(f"[data-id='{problem.id}']")
        assert ("needs Python" in form.inner_text()) == problem.needs_python
        if form.get_attribute("data-kind") == "python":
            continue
        expect(
            form.get_by_label(f"Answer to {problem.id}").or_(
                form.get_by_role("group", name=f"Answer to {problem.id}")
            )
        ).to_have_count(1)
        if key["form"]["kind"] == "choice":
            several = len(key["answer"]) > 1
            assert ("all that apply" in form.inner_text()) == several
            expect(form.get_by_role("checkbox" if several else "radio").first).to_be_visible()
        answers = list(answers_to(problem, key, rng))
        is_event = key["form"]["kind"] == "event"
        verdicts = [check(problem.id, x.split(", ") if is_event and x else x) for x in answers]
        for answer, ours, theirs in zip(
            answers, verdicts, form.evaluate(VERDICTS, answers), strict=True
        ):
            assert theirs == [ours.outcome, ours.message], (problem.id, answer)
        if not key["look_for"]:
            assert any(verdicts), problem.id
            assert {x["name"] for x in key["mistakes"]} <= {x.mistake for x in verdicts}, problem.id


def test_the_two_parsers_agree_on_any_text(open_page):
    rng = np.random.default_rng(1)
    pieces = [
        *"pps12()()+-*/^ %e[]=",
        "0.5",
        "**",
        "sqrt(",
        "log(",
        "exp(",
        " in ",
        "q",
        ".",
        "1e-2",
    ]
    texts = ["".join(rng.choice(pieces, rng.integers(1, 8))) for _ in range(20_000)]
    form = open_page("01-families-you-never-see", from_disk=True).locator("[data-id='1.5']")
    ours = [check("1.5", text) for text in texts]
    assert sum(verdict.outcome == "wrong" for verdict in ours) > 1000
    for text, verdict, theirs in zip(texts, ours, form.evaluate(VERDICTS, texts), strict=True):
        assert theirs == [verdict.outcome, verdict.message], text


EXPRESSIONS = st.recursive(
    st.sampled_from(["p", "2", "0.5", "3"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner).map(" ".join),
        inner.map("({})".format),
        inner.map("-{}".format),
    ),
    max_leaves=5,
)


@given(EXPRESSIONS)
def test_text_that_python_could_read_means_the_same(text):
    try:
        found = typed.value_of(typed.calculation_of(text, ["p"]), {"p": 0.3})
    except UnreadableAnswer:
        found = None
    try:
        wanted = eval(re.sub(r"(?<![.\d])([23])", r"\1.", text), {"p": 0.3})
    except ArithmeticError:
        wanted = None
    assert found == (None if isinstance(wanted, complex) else pytest.approx(wanted))


@pytest.mark.parametrize("name", PAGES)
def test_a_quick_checks_key_is_in_its_folded_answer(name):
    text = (ROOT / "book" / f"{name}.md").read_text("utf-8")
    for found in answer_boxes.QUICK_BOX.finditer(text):
        key, options = answer_boxes.quick_key(found["answer"])
        fold = text[found.end() :].split("Answer\n", 1)[1].split("```")[0]
        if options or key["form"]["kind"] == "formula":
            right = options[ord(key["answer"][0]) - ord("A")] if options else found["answer"]
            assert right.lower() in fold.lower() or f"gives {right}" in text
            continue
        numbers = re.findall(r"\d+/\d+|\d in \d+|[\d.]*\d%?", fold)
        values = [form_of({"kind": "numbers"}).read(number) for number in numbers]
        for wanted in key["answer"]:
            one = key | {"form": {"kind": "numbers"}, "answer": [wanted]}
            assert any(compare(value, one) for value in values), found["label"]
    assert name not in CHAPTERS or answer_boxes.QUICK_BOX.search(text)


def box(page, id):
    return page.locator(f"form[data-id='{id}']")


def answer(page, id, text):
    field = page.get_by_label(f"Answer to {id}")
    field.fill(text)
    field.press("Enter")
    return box(page, id).get_by_role("status")


def test_a_reader_works_a_chapter_and_comes_back_to_it(open_page):
    page = open_page("03-joint-probands", from_disk=True)
    status = answer(page, "3.1", "0.0896/0.56^2")
    expect(status).to_contain_text("Not yet. You have multiplied")
    assert status.get_by_role("link").get_attribute("href").endswith("#two-kinds-of-family")
    box(page, "3.1").get_by_text("Give me a hint").click()
    expect(box(page, "3.1").get_by_text("Hint 1 of 2")).to_be_visible()
    expect(box(page, "3.1").get_by_text("Hint 2 of 2")).to_be_hidden()
    expect(answer(page, "3.1", "22.4%")).to_have_text("Right.")

    expect(answer(page, "3.5", "wa^2/(wa)^2")).to_have_text("Right.")
    expect(box(page, "3.5").locator(".answer-echo mjx-mfrac")).to_be_visible()
    for pattern in ["1, 0, 0, 1", "1, 0, 1, 1", "1, 1, 0, 1", "1, 1, 1, 1"]:
        box(page, "3.4a").get_by_text(pattern).click()
    page.keyboard.press("Enter")
    expect(box(page, "3.4a").get_by_role("status")).to_have_text("Right.")
    expect(box(page, "3.7").get_by_text("Does yours")).to_be_hidden()
    page.get_by_label("Answer to 3.7").fill("They share <b>causes</b>.")
    box(page, "3.7").get_by_text("Compare with a model answer").click()
    expect(box(page, "3.7").get_by_label("name a shared cause")).to_be_visible()
    page.get_by_label("Answer to 3.9").fill("Half written")
    page.get_by_label("The second child's risk").fill("160/440")
    page.keyboard.press("Enter")

    page = open_page("03-joint-probands", from_disk=True)
    expect(page.locator("[data-progress]")).to_have_text(re.compile(r"^3 of \d+"))
    expect(page.locator("form[data-outcome=right]")).to_have_count(4)
    expect(page.get_by_label("Answer to 3.7")).to_have_value("They share <b>causes</b>.")
    expect(page.get_by_label("Answer to 3.9")).to_have_value("Half written")
    expect(box(page, "3.1").get_by_text("Hint 1 of 2")).to_be_visible()


def test_progress_moves_between_browsers_and_notebooks(open_page, tmp_path):
    def load(path):
        page = open_page("exercises")
        page.locator("[type=file]").set_input_files(path)
        return page

    answer(open_page("03-joint-probands", from_disk=True), "3.1", "0.224")
    page = open_page("exercises", from_disk=True)
    with page.expect_download() as download:
        page.get_by_text("Save my answers").click()
    saved = tmp_path / download.value.suggested_filename
    saved.write_bytes(Path(download.value.path()).read_bytes())

    def next_day(source):
        lines = f"%cd -q {tmp_path}\nfrom ascertain.course import *\n{source}"
        return printed(run(nbformat.reads(as_text([code(lines)]), 4)))

    next_day(
        'check("3.2", 0.854); check("3.4a", ["1001", "1011", "1101", "1111"]); check("3.3", 0)'
    )
    assert "Chapter 3: 3 of" in next_day('check("3.2", ...); progress(3)')

    # The served site has storage of its own, as another browser would. Its answer is the newest.
    answer(open_page("03-joint-probands"), "3.3", "0.156")
    expect(load(saved).get_by_role("row", name="The whole book")).to_contain_text("4 of")
    expect(open_page("03-joint-probands").locator("form[data-outcome=right]")).to_have_count(4)

    saved.write_text(json.dumps({"format": 1, "answers": {"3.1": None}}))
    page = load(saved)
    expect(page.get_by_text("Nothing was loaded")).to_be_visible()
    expect(page.get_by_role("row", name="The whole book")).to_contain_text("4 of")
    assert "is damaged" in " ".join(next_day('check("3.1", 0.224)').split())
    assert "null" in saved.read_text()


def test_newer_writing_survives_an_older_file_and_another_tab(open_page, tmp_path):
    page = open_page("03-joint-probands")
    other = page.context.new_page()
    other.goto(page.url)
    page.get_by_label("Answer to 3.7").fill("Newer, and not yet compared")
    expect(other.get_by_label("Answer to 3.7")).to_have_value("Newer, and not yet compared")

    older = {"3.7": {"answer": "Older", "outcome": "written", "time": 1}}
    (path := tmp_path / "old.json").write_text(json.dumps({"format": 1, "answers": older}))
    open_page("exercises").locator("[type=file]").set_input_files(path)
    expect(page.get_by_text("Answers loaded: 0")).to_be_visible()
