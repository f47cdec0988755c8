"""The explorer, through its widgets."""

import matplotlib
import numpy as np
import pytest

from ascertain import plots
from ascertain.explorer import views
from ascertain.explorer.app import Explorer
from ascertain.sibships import STATISTICS


@pytest.fixture
def explorer():
    return Explorer()


def test_every_statistic_draws_in_both_views(explorer):
    assert list(views.TITLES) == list(STATISTICS)
    settings = views.Settings(list(views.TITLES), 0.4, 3, False, 50, 0)
    for view in views.spread(settings, 0, 2, [1, 9]), views.expectation(settings, [0, 0.2], [1], 9):
        assert view.png().startswith(b"\x89PNG")
        assert {row[7] for row in view.summary[1:]} == set(views.TITLES)
        assert len(view.raw) == 101
        assert {len(row) for row in view.raw} == {len(view.raw[0])}


# Old Matplotlib calls its parser in ways that are deprecated.
@pytest.mark.filterwarnings("error::UserWarning", "ignore::DeprecationWarning")
def test_it_works_in_a_chapters_style():
    with matplotlib.rc_context():
        plots.use_style()
        assert "<img" in Explorer().result.value


def test_the_means_are_the_packages():
    settings = views.Settings(["drop_one"], 0.5, 2, True, 10, 0)
    _, *rows = views.expectation(settings, [0], [0, 2], 20).summary
    assert [row[8:10] for row in rows] == [["exact", pytest.approx(x)] for x in (3 / 7, 3 / 5)]


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("attributable", 1.5, "between 0 and 1"),
        ("attributable", 0, "nobody is affected"),
        ("size", 0, "whole number from 1"),
        ("sample_sizes", "1, <b>two", "whole numbers with commas"),
        ("sample_sizes", "10, 1,500", "For one, write 1500"),
        ("sample_sizes", "", "at least one value"),
        ("replicates", 10**7, "from 1 to 25,000"),
        ("seed", -1, "The seed is -1"),
    ],
)
def test_a_bad_value_clears_the_plot_and_says_why(explorer, field, value, message):
    good = explorer.fields[field].value
    explorer.fields[field].value = value
    assert message in explorer.status.value
    assert not explorer.result.value
    explorer.fields[field].value = good
    assert "<img" in explorer.result.value


def test_a_decimal_comma_is_asked_about_and_a_plain_list_is_not(explorer):
    explorer.view.index = 1
    explorer.fields["ks"].value = "-1,0,1,2"
    assert "<img" in explorer.result.value
    explorer.fields["phenocopies"].value = "0,1"
    assert "write 0.1" in explorer.status.value
    assert all(button.disabled for button in explorer.buttons)


def test_a_mean_of_minus_infinity_is_the_same_in_the_plot_and_the_summary():
    settings = views.Settings(["log10_bayes_factor"], 0.5, 2, False, 200, 0)
    view = views.spread(settings, 0, 1, [30])
    assert view.summary[1][9] == -np.inf
    (ax,) = view.figure.axes
    assert [list(x.get_xdata()) for x in ax.lines if x.get_marker() == "v"] == [[0]]
    assert not any(
        len(x)
        for bars in ax.containers[0].lines[2]
        for x in bars.get_segments()[:1]
        if np.isfinite(x).all()
    )
    refuting = sum(row[-1] == -np.inf for row in view.raw)
    assert f"{refuting}\nat" in ax.get_xticklabels()[0].get_text()


def test_each_curve_has_its_own_style_and_the_plot_gives_its_settings():
    settings = views.Settings(["naive"], 0.35, 3, True, 10, 7)
    figure = views.expectation(settings, [0, 0.1], range(20), 25).figure
    curves = [x for x in figure.axes[0].lines if x.get_label().startswith("k =")]
    assert len({(x.get_marker(), x.get_linestyle()) for x in curves}) == 20
    assert "seed 7; f = 0.35, s = 3, N = 25" in figure.texts[0].get_text()
