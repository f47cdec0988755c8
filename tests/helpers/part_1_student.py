"""Answers the Part I assignment from the wording of its questions, by listing patterns.

It uses nothing from the package, so it checks the wording against the keys.
"""

import math
import re
from itertools import product

from scipy.optimize import brentq, minimize_scalar

ORDINALS = ["eldest", "second", "third", "fourth", "fifth", "sixth"]
WORDS = {"two": 2, "three": 3, "four": 4}


def find(pattern, text):
    return re.search(pattern, " ".join(text.split())).groups()


def figure(label, text):
    return float(find(label + r" (\d+\.?\d*(?:e-\d+)?)", text)[0].rstrip("."))


def pattern_in(text):
    return tuple(map(int, find(r"pattern \(([01, ]+)\)", text)[0].split(",")))


def protocol_in(text):
    return " ".join(line for line in text.splitlines() if line.startswith(">"))


def event(protocol, size):
    named = [ORDINALS.index(w) for w in re.findall("|".join(ORDINALS), protocol)]
    m = WORDS.get((re.search(r"(\w+) or more", protocol) or [0, 0])[1])
    readings = {
        "screened the two eldest": lambda y: y[0] and y[1],
        "When both": lambda y: y[named[0]] and y[named[1]],
        "After any": lambda y: y[named[0]] or y[named[1]],
        "born later": lambda y: sum(y[:-1]) >= 2,
        "then kept only": lambda y: y[named[0]] and sum(y) >= m,
        "In addition": lambda y: y[named[0]] or sum(y) >= m,
        "brought up elsewhere": lambda y: sum(y) - y[named[0]] >= m,
        "Hospitals sent|affected pair": lambda y: sum(y) >= 2,
        "By law": any,
        "school year|survey tested|We screened": lambda y: y[named[0]],
    }
    recruits = next(test for phrase, test in readings.items() if re.search(phrase, protocol))
    return those(recruits, size)


def those(recruits, size):
    return [y for y in product((0, 1), repeat=size) if recruits(y)]


def chance(patterns, risks, weights=(1,)):
    return sum(
        weight * risk ** sum(y) * (1 - risk) ** (len(y) - sum(y))
        for weight, risk in zip(weights, risks, strict=True)
        for y in patterns
    )


def protocols(first, second, kind):
    answers = {}
    for id, text in [("1a", first), ("2a", second)]:
        size = int(figure("families (?:with|of)", text))
        right = event(protocol_in(text), size)
        answers[id] = {"anyone": those(any, size), "odd_event": right[1:]}.get(kind, right)
    risk = figure("risk is", first)
    top, bottom = chance([pattern_in(first)], [risk]), chance(answers["1a"], [risk])
    scale = 100 if kind == "percent" else 1
    answers["1b"] = scale * bottom
    answers["1c"] = top if kind == "no_denominator" else scale * top / bottom
    return answers | {"2b": lambda p: chance(answers["2a"], [p])}


def hidden_risk(text, kind):
    weight = figure("A share", text)
    model = [figure("has risk", text), figure("the risk is", text)], [weight, 1 - weight]
    both = chance([(1,)], *model) ** 2 if kind == "product" else chance([(1, 1)], *model)
    top = chance([pattern_in(text)], *model)
    return {"3a": both, "3b": top if kind == "no_denominator" else top / both}


def referee(text, kind):
    protocol = protocol_in(text)
    if "two kinds" in protocol:
        weight = figure("a share", protocol)
        model = [figure("families have risk", protocol), 0.05], [weight, 1 - weight]
    else:
        model = ([figure("risk to be", protocol)],)
    phrases = {"has a case": "A", "in turn": "B", "diagnosed first|multiplex": "C", "one size": "D"}
    letter = next(letter for phrase, letter in phrases.items() if re.search(phrase, protocol))
    top = chance([pattern_in(protocol)], *model)
    return {
        "4a": "E" if kind == "trusting" else letter,
        "4b": top if kind == "no_denominator" else top / chance(event(protocol, 4), *model),
    }


def pooling(text, data, kind):
    size = int(figure("families of", text))
    north, south = (event(line, size) for line in text.splitlines() if line.startswith(">"))
    if kind == "wrong_study_rule":
        north = those(lambda y: y[0], size) if north == those(any, size) else those(any, size)
    studies = [(north, data["north_counts"]), (south, data["south_counts"])]

    def height(p):
        return sum(
            sum(t * math.log(p) + (size - t) * math.log(1 - p) for t in counts)
            - (kind != "no_denominator") * len(counts) * math.log(chance(patterns, [p]))
            for patterns, counts in studies
        )

    best = minimize_scalar(lambda p: -height(p), bounds=(0.001, 0.999), method="bounded").x
    ends = [brentq(lambda p: height(p) - height(best) + 1.92, best, end) for end in (1e-6, 0.999)]
    return {"5a": north, "5b": south, "5c": best, "5d": ends}


def replying(text, kind):
    risk, count = figure("true risk is", text), figure("score of a family with", text)
    one, more = (figure(f"{who} replies with probability", text) for who in ("child", "more"))
    weights = {y: chance([y], [risk]) * (one if sum(y) == 1 else more) for y in those(any, 4)}
    mean = sum(sum(y) * weight for y, weight in weights.items()) / sum(weights.values())

    def expected(p):
        return 4 * p / (1 if kind == "no_denominator" else 1 - (1 - p) ** 4)

    return {
        "6a": lambda p: (count - expected(p)) / (p * (1 - p)),
        "6b": risk if kind == "trusting" else brentq(lambda p: expected(p) - mean, 0.001, 0.999),
    }


def solve(question, question_data, kind):
    text = {number: question(number).text for number in "123456"}
    return {
        **protocols(text["1"], text["2"], kind),
        **hidden_risk(text["3"], kind),
        **referee(text["4"], kind),
        **pooling(text["5"], question_data("5"), kind),
        **replying(text["6"], kind),
    }
