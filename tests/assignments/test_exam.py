"""The examination's keys, which it works out by hand, against the package."""

import re

import pytest
from supplied import SOURCES, hand_out, marks_for_judgement_and_calculation

import ascertain as asc
from ascertain.cli import main


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    return hand_out("exam", tmp_path_factory.mktemp("exam"), 8)


def answers(exercises, id):
    """Yield what each variant shows, and its answer."""
    for variant in exercises[id[0]]["variants"]:
        yield variant["values"], pytest.approx(variant["keys"][id]["answer"][0], rel=1e-3)


def test_the_likelihoods(exercises):
    rules = {"We": asc.Affected(2), "Hospitals": asc.AtLeast(2), "Every": asc.AtLeast(1)}
    for x, answer in answers(exercises, "1c"):
        model, rule = asc.Independent(float(x["risk"])), rules[x["protocol"].split()[0]]
        assert asc.likelihood(model, asc.Family.from_statuses([1, 1, 0]), rule) == answer
    for x, answer in answers(exercises, "2b"):
        share = float(x["shown_0"].strip("%")) / 100
        model = asc.Mixture([share, 1 - share], [float(x["high"]), float(x["low"])])
        family = asc.Family.from_statuses([1, 1, 1])
        assert asc.likelihood(model, family, asc.Affected(1, 2)) == answer


def test_weinbergs_method_one_proband_at_a_time(exercises):
    kinds = {"lone": (3, 1, 1), "once": (4, 2, 1), "twice": (4, 2, 2), "large": (5, 3, 2)}
    for x, answer in answers(exercises, "3a"):
        siblings = []
        for name, (size, ill, probands) in kinds.items():
            siblings += ([1] * (ill - 1) + [0] * (size - ill)) * probands * int(x[name])
        assert sum(siblings) / len(siblings) == answer


def test_kaplan_and_meier_by_passing_each_censored_share_to_the_older(exercises):
    for x, answer in answers(exercises, "6a"):
        onsets, ages = (list(map(int, re.findall(r"\d+", x[name]))) for name in ("onsets", "ages"))
        shares = dict.fromkeys(onsets + ages, 1 / 7)
        for age in ages[:-1]:
            older = [each for each in shares if each > age]
            shares |= {each: shares[each] + shares[age] / len(older) for each in older}
        assert sum(shares[onset] for onset in onsets) == answer


def test_it_has_fifty_marks(exercises):
    assert marks_for_judgement_and_calculation(exercises) == [15, 35]


def test_the_guides_private_question(tmp_path, capsys):
    protocols = re.compile(r"(?ms)^PROTOCOLS = .*?^\]")
    private = protocols.search((SOURCES.parents[1] / "book/authoring.md").read_text("utf-8"))[0]
    mine = tmp_path / "mine.md"
    mine.write_text(protocols.sub(private, (SOURCES / "exam.md").read_text("utf-8")), "utf-8")
    assert main(["assign", str(mine), "--questions", "1", "--preview"]) == 0
    assert "if either was affected" in capsys.readouterr().out
