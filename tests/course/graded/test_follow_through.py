"""Sitting each supplied assignment with a slip in one part, and sound working after it.

The working is written here from the questions, and takes nothing from their ``Follows``.
"""

import json
import math
import re
from ast import literal_eval
from itertools import count

import numpy as np
import pytest
from classroom import SOURCE, Classroom, cell, gradebook
from scipy.optimize import brentq, minimize_scalar
from supplied import SOURCES, hand_out

import ascertain as asc
from ascertain import course, reports
from ascertain.cli import main
from ascertain.course.graded import sitting
from ascertain.course.graded.records import variant_of

VARIANTS = 4
THROUGH_A_FIT = [("part-1", "5a"), ("part-1", "5b"), ("part-1", "6a"), ("part-3", "2a")]


def chance(patterns, p):
    return sum(p ** x.count("1") * (1 - p) ** x.count("0") for x in patterns)


def pooled(x, mine):
    studies = [(mine["5a"], x["north_counts"]), (mine["5b"], x["south_counts"])]

    def log_likelihood(p):
        return sum(
            t * math.log(p) + (x["size"] - t) * math.log(1 - p) - math.log(chance(event, p))
            for event, counts in studies
            for t in counts
        )

    best = minimize_scalar(lambda p: -log_likelihood(p), bounds=(1e-3, 0.999), method="bounded").x
    cut = log_likelihood(best) - 1.92
    ends = [(end, log_likelihood(end) > cut) for end in (1e-9, 0.999)]
    return best, [
        x if inside else brentq(lambda p: log_likelihood(p) - cut, best, x) for x, inside in ends
    ]


def registry(x, mine, right):
    counts = np.arange(1, 5)
    shares = [math.comb(4, t) * x["risk"] ** t * (1 - x["risk"]) ** (4 - t) for t in counts]
    mean = np.average(counts, weights=np.multiply(shares, [x["one"], *[x["more"]] * 3]))
    # Each score is (count - expected) / (p(1 - p)), and the estimate makes expected equal the mean.
    first = (x["count"] - mine["6a"][0] * 0.137 * 0.863) / 0.137
    known = [(4, mean / 4), (3 + 1 / 0.137, (mean - 1) / 3)]
    return next((y for slope, y in known if math.isclose(first, slope)), 0.9)


def in_three_generations(x, mine, right):
    rules = [asc.Probands(), asc.Probands(carriers=True), asc.AtLeast(1, carriers=True)]
    rule = dict(zip("ABCDE", [*rules, asc.AtLeast(2), asc.AtLeast(2, carriers=True)], strict=True))
    family = asc.Family(asc.Person(*row) for row in x["rows"])
    return asc.likelihood(asc.Mendelian(0.001, x["penetrance"]), family, rule[mine["2a"][0]])


def segregation_ratio(x, mine, right):
    sizes, cases, probands = np.transpose(x["table"])
    if mine["3a"] == ["A"]:
        return brentq(lambda p: sum(sizes * p / (1 - (1 - p) ** sizes) - cases), 1e-3, 0.999)
    if mine["3a"] == ["B"] or max(probands) == 1:
        return sum(cases - 1) / sum(sizes - 1)
    noticed = brentq(lambda r: sum(sizes * r / (1 - (1 - r) ** sizes) - probands), 1e-3, 0.999)
    return noticed + (1 - noticed) * sum(cases - probands) / sum(sizes - probands)


def from_the_tally(x, mine, right):
    times, *columns = np.reshape(list(map(int, re.findall(r"\d+", x["tally"]))), (-1, 4)).T
    ill, well, others = (times @ column for column in columns)
    dropped = (ill - sum(times)) / (ill + well - sum(times))
    return {"A": ill / (ill + well), "B": dropped, "C": max(0, 1 - well / others)}[mine["1a"][0]]


def from_the_mean(x, mine, right):
    """The mean's odds are a multiple of the penetrance's, and the first point is f = 0.137."""
    multiple = mine["2a"][0] / (1 - mine["2a"][0]) / (0.137 / 0.863)
    return 1 / (1 + multiple * (1 - x["reported"]) / x["reported"])


def lone_proband(x, mine, right):
    def well(age):
        return (1 - x["risk"]) ** (age / 70) ** x["shape"]

    deadline = {"A": x["onset"], "B": x["age"], "C": x["limit"]}[mine["1a"][0]]
    return (well(x["onset"] - 0.01) - well(x["onset"] + 0.01)) / 0.02 / (1 - well(deadline))


def reported(x, mine, right):
    families = [asc.Family.sibship(y, copies=z, parents=(1, 0)) for y, z in x["table"]]
    how = ["single", "complete", "multiplex", "affected-only"]["ABCD".index(mine["4a"][0])]
    try:
        report = reports.penetrance(families, prevalence=0.05, recruitment=how, alternatives=False)
    except ValueError:
        return None
    return report.data["headline"] and report.data["headline"]["attributable"]["estimate"]


def one_more_carrier(x, mine, right):
    both = (x["per_hundred"] * x["high"] ** 2 + (100 - x["per_hundred"]) * x["low"] ** 2) / 100
    return right["2b"] if "both" in x["who"] else both / mine["2a"]


def posterior(factor, prior):
    return 1 / (1 + (1 - prior) / prior / factor)


WORKING = {
    "part-1": {
        "1b": lambda x, mine, right: chance(mine["1a"], x["risk"]),
        "1c": lambda x, mine, right: chance([str(x["pattern"])], x["risk"]) / mine["1b"],
        "2b": lambda x, mine, right: [chance(mine["2a"], p) for (p,) in x["points"]],
        "3b": lambda x, mine, right: right["3b"] * right["3a"] / mine["3a"],
        "5c": lambda x, mine, right: pooled(x, mine)[0],
        "5d": lambda x, mine, right: pooled(x, mine)[1],
        "6b": registry,
    },
    "part-2": {
        "1c": lambda x, mine, right: mine["1a"] / mine["1b"],
        "2b": in_three_generations,
        "3b": segregation_ratio,
    },
    "part-3": {
        "1b": from_the_tally,
        "2b": from_the_mean,
        "3b": lambda x, mine, right: posterior(mine["3a"], x["prior"]),
        "3c": lambda x, mine, right: mine["3a"] / (right["3a"] / right["3c"]),
    },
    "part-4": {
        "1b": lone_proband,
        "3b": lambda x, mine, right: mine["3a"] * (x["late"] - x["early"]) / (100 - x["early"]),
        "3c": lambda x, mine, right: mine["3a"] * x["late"] / 200,
        "4b": reported,
    },
    "part-5": {
        "2b": one_more_carrier,
        "4b": lambda x, mine, right: mine["4a"] * x["long"] / x["short"],
    },
    "exam": {
        "1b": lambda x, mine, right: chance(mine["1a"], x["risk"]),
        "1c": lambda x, mine, right: chance(["110"], x["risk"]) / mine["1b"],
        "2b": lambda x, mine, right: right["2b"] * right["2a"] / mine["2a"],
        "4b": lambda x, mine, right: mine["4a"] + (1 - mine["4a"]) * x["background"],
        "5b": lambda x, mine, right: posterior(mine["5a"], x["prior"]),
        "7b": lambda x, mine, right: mine["7a"] * (x["late"] - x["early"]) / (100 - x["early"]),
    },
}


def as_typed(text):
    try:
        return literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def plain(key, data):
    return data[0] if key["form"] == {"kind": "numbers", "count": 1} else data


def slips_in(key):
    """Yield each known mistake, and then one that nobody foresaw."""
    yield from ((mistake["value"], True) for mistake in key["mistakes"])
    if key["form"]["kind"] != "choice":
        is_event = key["form"]["kind"] == "event"
        yield key["answer"][1:] if is_event else [0.83 * x for x in key["answer"]], False


def answers_after(slipped, slip, variant, working):
    keys = {id: key for id, key in variant["keys"].items() if key["form"]["kind"] != "words"}
    right = {id: plain(key, key["answer"]) for id, key in keys.items()}
    mine = right | {slipped: plain(keys[slipped], slip)}
    x = {name: as_typed(text) for name, text in variant["values"].items()} | variant["data"]
    for id in (id for id in keys if id > slipped and id in working):
        mine[id] = working[id](keys[id]["form"] | x, mine, right)
    return mine


def as_answer(value, form):
    if form["kind"] == "formula":
        return lambda *point: value[form["points"].index(list(point))]
    return float(f"{value:.4g}") if isinstance(value, float) else value


@pytest.mark.parametrize("name", WORKING)
def test_a_slip_in_any_part_costs_only_that_part(tmp_path, name):
    exercises = hand_out(name, tmp_path, VARIANTS)
    manifest, inbox = tmp_path / f"{name}.private.json", tmp_path / "inbox"
    packed = re.search(r'QUESTIONS = \\"(.*?)\\"', (tmp_path / f"{name}.ipynb").read_text())[1]
    assignment, ids, sittings = json.loads(manifest.read_text())["id"], map(str, count(1)), {}
    inbox.mkdir()
    for number, exercise in exercises.items():
        for index, variant in enumerate(exercise["variants"]):
            keys = variant["keys"]
            slips = [
                (id, *x)
                for id in keys
                if not exercise["parts"][id]["look_for"]
                for x in slips_in(keys[id])
            ]
            for slipped, slip, is_known in slips:
                student = next(
                    x for x in ids if variant_of(assignment, x, number, VARIANTS) == index
                )
                mine = answers_after(slipped, slip, variant, WORKING[name])
                sitting._sitting = sitting._Sitting()
                cells = [cell("", course.begin, student, packed)]
                cells += [
                    cell("", course.record, id, as_answer(x, keys[id]["form"]))
                    for id, x in mine.items()
                ]
                (inbox / f"{student}.ipynb").write_text(json.dumps({"cells": cells}))
                sittings[student] = exercise["parts"], slipped, is_known, mine
    assert main(["grade", str(manifest), str(inbox), "--out", str(tmp_path / "out")]) == 0
    book = gradebook(tmp_path / "out")
    for student, (parts, slipped, is_known, mine) in sittings.items():
        assert book[student][slipped] == "0"
        for id in (id for id in mine if id != slipped and mine[id] is not None):
            # An unforeseen formula or event cannot be followed through a fit, so a person decides.
            is_flagged = f"{id}: This may follow from" in book[student]["Flags"]
            may_be_flagged = not is_known and (name, slipped) in THROUGH_A_FIT
            is_right = book[student][id] == str(parts[id]["points"])
            assert is_right or (is_flagged and may_be_flagged), (slipped, id, mine, book[student])


def test_every_supplied_assignment_is_sat():
    assert {path.stem for path in SOURCES.glob("*.md")} == set(WORKING)


def test_a_slip_that_the_author_did_not_follow_is_flagged_where_it_seems_to_be_carried(tmp_path):
    source = SOURCE.replace(', follows=Follows("1a", by=lambda a: 1 / a)', "")
    (tmp_path / "quiz.md").write_text(source, "utf-8")
    assert main(["assign", str(tmp_path / "quiz.md"), "--out", str(tmp_path / "handout")]) == 0
    room = Classroom(tmp_path, tmp_path / "handout")
    room.hand_in("ann.ipynb", room.notebook("ann", a=lambda x: 3 * x, b=lambda x: 1 / (3 * x)))
    room.hand_in("bo.ipynb", room.notebook("bo", a=lambda x: 3 * x, b=lambda x: 1 / (7 * x)))
    book = room.grade()
    assert "1b: This may follow from the wrong answer to 1a" in book["ann"]["Flags"]
    assert (book["ann"]["1b"], book["bo"]["1b"]) == ("", "0")
