"""The slow oracle for studies of sibships: one child at a time, sharing no code with the package.

A sibship is a list of (carrier, affected) pairs.
"""

import math
import random
from itertools import product
from statistics import fmean


def weight(sibship, k):
    carriers = sum(carrier and affected for carrier, affected in sibship)
    return carriers**k + sum(affected for _, affected in sibship) if carriers else 0


def risks(f, gamma, cosegregation=True):
    beta = 1 - (1 - gamma) * (1 - f)
    return (gamma, beta) if cosegregation else ((gamma + beta) / 2,) * 2


def draw_study(n_families, size, by_genotype, k, rng: random.Random):
    """Draw from the population, and keep each with a chance in proportion to its weight."""
    heaviest, study = max(1, size**k) + size, []
    while len(study) < n_families:
        carriers = [rng.random() < 0.5 for _ in range(size)]
        sibship = [(carrier, rng.random() < by_genotype[carrier]) for carrier in carriers]
        if rng.random() * heaviest < weight(sibship, k):
            study.append(sibship)
    return study


def every_sibship(size, by_genotype, k):
    """Return each ordered sibship that can be recruited, with its chance."""
    weighted = [
        (
            each,
            weight(each, k)
            * math.prod(by_genotype[c] if y else 1 - by_genotype[c] for c, y in each),
        )
        for each in product(product((False, True), repeat=2), repeat=size)
    ]
    total = sum(w for _, w in weighted)
    return [(each, w / total) for each, w in weighted if w]


def estimate(statistic, study):
    if statistic == "unaffected":
        well = [carrier for sibship in study for carrier, affected in sibship if not affected]
        if not well:
            return math.nan
        return max(0, 1 - well.count(True) / well.count(False)) if False in well else 0
    groups = [sorted(affected for carrier, affected in sibship if carrier) for sibship in study]
    if statistic.startswith("drop_one"):
        groups = [group[:-1] for group in groups]
    if statistic.endswith("pooled"):
        groups = [[status for group in groups for status in group]]
    shares = [fmean(group) for group in groups if group]
    return fmean(shares) if shares else math.nan
