"""Every position of every slider in the book, against the formula that its chapter prints."""

import re
from math import comb

import numpy as np
import pytest
from browsing import CHAPTERS, ROOT
from scipy.optimize import brentq
from scipy.stats import norm

from ascertain.prose import quoted

# For each position: the settings, the sentence, and each moving line's share that is in the plot.
EVERY_POSITION = """form => {
  const inputs = [...form.querySelectorAll('input')];
  return Object.keys(JSON.parse(form.dataset.frames)).map(position => {
    position.split(',').forEach((value, i) => inputs[i].value = value);
    form.dispatchEvent(new Event('input'));
    const shown = [...form.querySelectorAll('g[id^=moving] > path')].map(path => {
      const edges = form.querySelector(path.getAttribute('clip-path').slice(4, -1) + ' rect');
      const [x, y, width, height] = ['x', 'y', 'width', 'height'].map(n => +edges.getAttribute(n));
      const points = [...path.getAttribute('d').matchAll(/[ML](\\S+) ([^ML]+)/g)];
      return points.filter(([, across, down]) => Math.abs(across - x - width / 2) < width / 2 + 0.2
        && Math.abs(down - y - height / 2) < height / 2 + 0.2).length / points.length;
    });
    const settings = inputs.map(input => +input.nextElementSibling.textContent);
    return [settings, form.querySelector('[role=status]').textContent, shown];
  });
}"""


def binomial(s, p):
    return np.array([comb(s, t) * p**t * (1 - p) ** (s - t) for t in range(s + 1)])


def threshold(p, m):
    shares = binomial(6, p)[m:] / binomial(6, p)[m:].sum()
    return [shares[0], shares @ np.arange(m, 7) / 6]


def shared(w, a, b):
    mean = w * a + (1 - w) * b
    return mean, (mean**2 + w * (1 - w) * (a - b) ** 2) / mean


def peak_of(log_likelihood):
    return brentq(lambda p: log_likelihood(p + 1e-6) - log_likelihood(p - 1e-6), 0.01, 0.99)


def interval(n, m):
    def log_likelihood(p):
        return (
            n / 40 * (89 * np.log(p) + 71 * np.log(1 - p) - 40 * np.log(binomial(4, p)[m:].sum()))
        )

    peak = peak_of(log_likelihood)
    floor = log_likelihood(peak) - 1.920729
    return [brentq(lambda p: log_likelihood(p) - floor, end, peak) for end in (0.01, 0.99)]


def trio(q, gamma):
    founder, risk = binomial(2, q), np.array([gamma, 0.6, 0.6])
    escapes = np.outer([1, 0.5, 0], [1, 0.5, 0])
    son = escapes * gamma + (1 - escapes) * 0.6
    return (founder * (1 - risk)) @ son @ (founder * risk) / (founder @ risk)


def fibrosis(pi):
    rows = (ROOT / "ascertain/datasets/cystic_fibrosis.csv").read_text().splitlines()
    s, t, _, n = np.array([x.split(",") for x in rows if x[0].isdigit()], dtype=int).T
    return peak_of(lambda p: n @ np.log(p**t * (1 - p) ** (s - t) / (1 - (1 - p * pi) ** s)))


def counting(s, k, gamma):
    beta, sums = gamma + 0.5 - gamma * 0.5, np.zeros(4)
    for c in range(1, s + 1):
        for r in range(1, c + 1):
            weight = comb(s, c) * binomial(c, beta)[r] * (r**k + r + (s - c) * gamma)
            sums += weight * np.array([r / c, 1, (r - 1) / max(c - 1, 1), c > 1])
    return [sums[0] / sums[1], sums[2] / sums[3]]


def evidence(ill, well, others, gamma, beta=0.5):
    factors = 2 * np.array([beta, 1 - beta, gamma]) / [beta + gamma, 2 - beta - gamma, beta + gamma]
    return np.prod(factors ** [ill, well, others])


def concordances(pi):
    lone, once, twice = 178 * pi, 83 * 2 * pi * (1 - pi), 83 * pi**2
    return [x / (x + lone) for x in (once + twice, once + 2 * twice, 2 * (once + twice))]


def ignoring_correlation(risk, rho):
    """Only the carriers' statuses bear on their risk, once the family's liability is summed out."""
    z = np.linspace(-7, 7, 281)
    risks = norm.cdf((norm.ppf(risk) + np.sqrt(rho) * z) / np.sqrt(1 - rho))

    def shares(risks, chances, weight):
        """Of families with c carriers among four, of whom r are affected."""
        cells = [
            comb(4, c) * weight(r) * binomial(c, risks)[r] @ chances
            for c in range(1, 5)
            for r in range(1, c + 1)
            if weight(r)
        ]
        return np.array(cells) / sum(cells)

    def limit(weight):
        seen = shares(risks, norm.pdf(z), weight)
        return peak_of(lambda f: seen @ np.log(shares(np.array([f]), np.ones(1), weight)))

    return [limit(weight) for weight in (lambda r: 1, lambda r: r, lambda r: r >= 2)]


# The numbers in each sentence, in order, from the sliders' settings.
FORMULAS = {
    "clinic-sliders": lambda p, s: [1 - (1 - p) ** s, p, p / (1 - (1 - p) ** s)],
    "proband-curves": lambda n: [1, 2, (81 / 64) ** n, 1, 3],
    "joint-sliders": lambda *x: [*shared(*x), shared(*x)[1] / shared(*x)[0]],
    "threshold-sliders": threshold,
    "interval": lambda n: [*interval(n, 2), *interval(n, 0)],
    "trio-sliders": lambda gamma: [trio(0.01, gamma), 0.01, trio(1e-4, gamma), 1e-4],
    "notice-sliders": lambda pi: [pi, fibrosis(pi)],
    "counting-sliders": lambda *x: [0.5, *counting(*x)],
    "healthy-sliders": lambda f, gamma: [100 * (1 - f) * (1 - gamma), 100 * (1 - gamma), 1 - f],
    "evidence-sliders": lambda *x: [0.5, evidence(*x)],
    "weibull-sliders": lambda f, c: [
        x for age in (30, 82) for x in (1 - (1 - f) ** ((age / 70) ** c), age)
    ],
    "gap-sliders": lambda *x: [*shared(*x), (1 + shared(*x)[1]) / 2],
    "concordance-sliders": concordances,
    "shared-sliders": ignoring_correlation,
    "anticipation-sliders": lambda age: [min(30, 80 - age) / 2],
}


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_position_agrees_with_the_formula_and_is_drawn_whole(open_page, name):
    figures = open_page(name, from_disk=True).locator("figure:has(.ascertain-sliders)").all()
    assert len(figures) == (ROOT / "book" / f"{name}.md").read_text("utf-8").count("plots.sliders(")
    for figure in figures:
        formula = FORMULAS[figure.get_attribute("id")]
        for settings, sentence, shown in figure.locator("form").evaluate(EVERY_POSITION):
            assert set(shown) == {1}, settings
            printed = re.findall(r"(\d+(?:\.\d+)?%?)(?:e(-?\d+))?", sentence.replace(",", ""))
            for value, (digits, power) in zip(formula(*settings), printed, strict=True):
                quoted(value / 10 ** int(power or 0), digits)


def test_the_arrow_keys_move_a_slider(open_page):
    form = open_page("01-families-you-never-see").locator("form.ascertain-sliders")
    before = form.locator("svg").inner_html()
    assert "it reports 43%" in form.inner_text()
    form.get_by_label("Children in each family").press("ArrowLeft")
    assert "it reports 57%" in form.inner_text()
    assert form.locator("svg").inner_html() != before
