import re
from base64 import b64decode
from collections import defaultdict
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrow
from scipy.cluster.hierarchy import DisjointSet
from test_pedigrees import REFERENCE

import ascertain as asc
from ascertain import plots
from ascertain.plots.layout import lay_out
from ascertain.prose import quoted


def test_a_sibship_is_drawn_with_the_standard_symbols():
    ax = Figure().subplots()
    plots.draw(asc.Family.sibship([1, 0, None], probands="1"), ax)
    symbols = [each for each in ax.patches if not isinstance(each, FancyArrow)]
    assert [type(each).__name__ for each in symbols] == [
        "Rectangle",
        "Circle",
        *["RegularPolygon"] * 3,
    ]
    filled = [to_hex(each.get_facecolor()) == plots.INK for each in symbols]
    assert filled == [False, False, True, False, False]
    assert len(ax.patches) - len(symbols) == 1
    assert [text.get_text() for text in ax.texts] == [
        "?",
        "father",
        "?",
        "mother",
        "1",
        "2",
        "?",
        "3",
    ]


def test_ids_stay_text_in_a_picture():
    html = asc.Family([asc.Person('"><script>$\\bad$')])._repr_html_()
    assert "<script>" not in html
    assert b64decode(re.search('base64,([^"]*)', html)[1]).startswith(b"<svg")


@pytest.mark.parametrize(
    "case", [c for c in REFERENCE if len(c["people"]) <= 50], ids=lambda c: c["name"]
)
def test_a_layout_puts_children_below_parents_and_nobody_on_anybody(case):
    family = asc.Family(asc.Person(*row[:4]) for row in case["people"])
    places = lay_out(family).places
    for (x0, row0), (x1, row1) in combinations(places.values(), 2):
        assert row0 != row1 or abs(x0 - x1) > 0.999
    for person in family.people:
        if person.father:
            assert places[person.id][1] > places[person.father][1] == places[person.mother][1]


def test_related_partners_get_a_double_line_and_carriers_a_mark():
    def drawn(mother):
        people = [*asc.Family.sibship([0, 0]).people, asc.Person("stranger")]
        ax = Figure().subplots()
        plots.draw(asc.Family([*people, asc.Person("kid", "1", mother, copies=2)]), ax)
        return ax

    assert len(drawn("2").lines) == len(drawn("stranger").lines) + 1
    assert "++" in [text.get_text() for text in drawn("2").texts]


def test_a_huge_family_is_shown_as_text():
    assert asc.Family.sibship([1] * 200)._repr_html_() is None


def test_slider_frames_share_the_figures_coordinates():
    figure = Figure(layout="constrained")
    ax = figure.subplots()
    (line,) = ax.plot([0, 1], [0, 1])

    def update(height):
        line.set_ydata([0, height])
        return f"<{height}>"

    html = plots.sliders(figure, [line], update, {"h": [1, 0.5]}, start=[0.5], alt="A line").html
    drawn = re.search(r'id="moving-0">\s*<path d="([^"]*)"', html)[1]
    stored = re.findall(r"M[\d. ]+L[\d. ]+(?=&#34;)", html)

    def numbers(path):
        return [float(each) for each in re.findall(r"[\d.]+", path)]

    assert numbers(stored[1]) == pytest.approx(numbers(drawn), abs=0.06)
    assert stored[0] != stored[1]
    assert "<0.5>" not in html


def test_a_quoted_number_must_be_the_rounded_value():
    for value, text in [(4 / 13, "0.308"), (4 / 13, "31%"), (0.875, "88%"), (1234.2, "1,234")]:
        quoted(value, text)
    for value, text in [(4 / 13, "0.307"), (4 / 13, "30%"), (0.5, "0.5%"), (float("nan"), "1")]:
        with pytest.raises(AssertionError, match=f"says {text}"):
            quoted(value, text)


@st.composite
def tangles(draw):
    """Anyone may have children with anyone, so there are many partners and many loops."""
    people = [asc.Person("0", sex="male"), asc.Person("1", sex="female")]
    for _ in range(draw(st.integers(1, 9))):
        couple = []
        for sex in ("male", "female"):
            known = [person.id for person in people if person.sex == sex]
            if draw(st.integers(0, 3)) == 0:
                people.append(asc.Person(str(len(people)), sex=sex))
                known = [people[-1].id]
            couple.append(draw(st.sampled_from(known)))
        for sex in draw(st.lists(st.sampled_from(["male", "female"]), min_size=1, max_size=3)):
            people.append(asc.Person(str(len(people)), *couple, sex))
    return asc.Family(draw(st.permutations(people)))


def parentage_as_drawn(family):
    """Read the picture as a person would: follow the lines that meet, from symbol to symbol."""
    ax = Figure().subplots()
    plots.draw(family, ax, labels={person.id: person.id for person in family.people})
    ids = {person.id for person in family.people}
    centres = [(x.get_text(), np.add(x.get_position(), (0, 0.45))) for x in ax.texts]
    centres = [(id, centre) for id, centre in centres if id in ids]
    segments = np.array([pair for line in ax.lines for pair in pairwise(line.get_xydata())])
    starts, spans = segments[:, 0], segments[:, 1] - segments[:, 0]

    def distances(point):
        shares = ((point - starts) * spans).sum(axis=1) / (spans**2).sum(axis=1).clip(1e-12)
        return np.linalg.norm(point - starts - shares.clip(0, 1)[:, None] * spans, axis=1)

    networks = DisjointSet(range(len(segments)))
    for number, segment in enumerate(segments):
        # A double line's two strokes belong together.
        meets = np.isclose(segments - segment, (0, 0.1)).all(axis=(1, 2))
        for end in segment:
            if min(np.linalg.norm(end - centre) for _, centre in centres) > 0.29:
                meets |= distances(end) < 0.03
        for other in np.flatnonzero(meets):
            networks.merge(number, other)
    found = defaultdict(lambda: (set(), set()))
    for id, centre in centres:
        for number in np.flatnonzero(distances(centre) < 0.29):
            is_from_above = np.allclose(segments[number, :, 0], centre[0])
            found[networks[number]][is_from_above].add(id)
    return sorted((sorted(couple), sorted(children)) for couple, children in found.values())


def parentage(family):
    couples = defaultdict(list)
    for person in family.people:
        if person.father:
            couples[person.father, person.mother].append(person.id)
    return sorted((sorted(couple), sorted(children)) for couple, children in couples.items())


def test_each_of_three_partners_has_her_own_child():
    (family,) = asc.read_families(Path(__file__).parents[1] / "inputs" / "three_partners.csv")
    assert parentage_as_drawn(family) == parentage(family)


@settings(max_examples=40)
@given(tangles())
def test_drawn_lines_give_the_true_parentage(family):
    assert parentage_as_drawn(family) == parentage(family)


def test_ages_onsets_and_deaths_are_drawn():
    ax = Figure().subplots()
    people = [asc.Person("a", age=52, onset=44), asc.Person("b", age=78, dead=True)]
    plots.draw(asc.Family(people), ax)
    assert {"a\n52 y\ndx 44", "b\nd. 78"} <= {text.get_text() for text in ax.texts}
    assert [type(each).__name__ for each in ax.patches].count("Polygon") == 1
