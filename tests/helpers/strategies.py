"""Random families, models and rules, each rule paired with a plain function that means the same."""

from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st

import ascertain as asc


class Case(NamedTuple):
    family: asc.Family
    rule: asc.Rule
    recruits: object
    weights: list
    risks: list

    def model(self, convert=float):
        if len(self.risks) == 1:
            return asc.Independent(convert(self.risks[0]))
        return asc.Mixture(map(convert, self.weights), map(convert, self.risks))


risks = st.one_of(
    st.integers(1, 99).map(lambda n: Fraction(n, 100)),
    st.integers(3, 12).map(lambda n: Fraction(1, 10**n)),
)


def ids(positions):
    return [str(position + 1) for position in positions]


def counting(minimum, positions):
    return lambda pattern: sum(pattern[position] for position in positions) >= minimum


def rules(family):
    size = len(family.people)
    recorded = [i for i, status in enumerate(family.statuses) if status is not None]
    probands = [i for i, person in enumerate(family.people) if person.proband]
    groups = st.lists(st.integers(0, size - 1), min_size=1, unique=True)

    def among(group):
        return st.integers(0, len(group)).map(
            lambda m: (asc.AtLeast(m, among=ids(group)), counting(m, group))
        )

    simple = st.one_of(
        groups.flatmap(among),
        groups.map(lambda group: (asc.Affected(*ids(group)), counting(len(group), group))),
        st.integers(1, len(recorded)).map(lambda m: (asc.AtLeast(m), counting(m, recorded))),
        st.just((asc.Probands(), counting(len(probands), probands))),
        st.just((asc.RandomSample(), lambda pattern: True)),
    )

    def combined(parts):
        return st.one_of(
            st.builds(lambda a, b: (a[0] & b[0], lambda y: a[1](y) and b[1](y)), parts, parts),
            st.builds(lambda a, b: (a[0] | b[0], lambda y: a[1](y) or b[1](y)), parts, parts),
        )

    return st.recursive(simple, combined, max_leaves=5)


@st.composite
def cases(draw, max_size=6):
    statuses = draw(
        st.lists(st.sampled_from([1, 1, 0, None]), min_size=1, max_size=max_size).filter(
            lambda values: any(value is not None for value in values)
        )
    )
    probands = draw(st.sets(st.integers(0, len(statuses) - 1), min_size=1, max_size=2))
    family = asc.Family.from_statuses(statuses, probands=ids(sorted(probands)))
    shares = draw(st.lists(st.integers(1, 9), min_size=1, max_size=3))
    weights = [Fraction(share, sum(shares)) for share in shares]
    return Case(family, *draw(rules(family)), weights, [draw(risks) for _ in weights])
