"""The oracle: list every pattern and add up exact fractions. It shares no code with the package.

A rule here is a function from a tuple of 0s and 1s to True or False.
"""

from fractions import Fraction
from itertools import product
from math import prod


def pattern_probability(weights, risks, pattern):
    return sum(
        weight * prod(risk if status else 1 - risk for status in pattern)
        for weight, risk in zip(weights, risks, strict=True)
    )


def recruited_patterns(size, recruits):
    return [pattern for pattern in product((0, 1), repeat=size) if recruits(pattern)]


def agrees(pattern, statuses):
    return all(seen in (None, status) for status, seen in zip(pattern, statuses, strict=True))


def denominator(weights, risks, size, recruits):
    return numerator(weights, risks, [None] * size, recruits)


def numerator(weights, risks, statuses, recruits):
    patterns = recruited_patterns(len(statuses), recruits)
    return sum(
        (pattern_probability(weights, risks, each) for each in patterns if agrees(each, statuses)),
        Fraction(0),
    )


def likelihood(weights, risks, statuses, recruits):
    top = numerator(weights, risks, statuses, recruits)
    return top / denominator(weights, risks, len(statuses), recruits)


def pedigree_outcomes(people, frequency, penetrance, on_x=False):
    """Yield (genotypes, statuses, probability), following each allele separately.

    ``people`` are (father, mother, is_male) by position, with parents before their children.
    """
    worlds = [((), Fraction(1))]
    for father, mother, is_male in people:
        grown = {}
        for alleles, chance in worlds:
            population = [(0, 1 - frequency), (1, frequency)]
            sources = [
                population
                if parent is None
                else [(allele, Fraction(1, len(alleles[parent]))) for allele in alleles[parent]]
                for parent in ([mother] if on_x and is_male else [father, mother])
            ]
            for picks in product(*sources):
                world = (*alleles, tuple(sorted(allele for allele, _ in picks)))
                grown[world] = grown.get(world, 0) + chance * prod(share for _, share in picks)
        worlds = list(grown.items())
    for alleles, chance in worlds:
        risks = [float(penetrance[2 * sum(each) // len(each)]) for each in alleles]
        for statuses in product((0, 1), repeat=len(people)):
            terms = (risk if ill else 1 - risk for risk, ill in zip(risks, statuses, strict=True))
            yield tuple(map(sum, alleles)), statuses, float(chance) * prod(terms)
