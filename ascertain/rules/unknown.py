"""What to divide by when nobody knows the rule."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ascertain.family import Family
from ascertain.rules.base import Rule, Subscript
from ascertain.rules.conditions import Condition


@dataclass(frozen=True)
class AllPhenotypes(Rule):
    """The rule is unknown, so condition on everything that it could have looked at.

    The denominator is the probability of every recorded status, and of the genotypes named. What
    is left is the probability of the other genotypes.

    Args:
        genotypes: ``"affected"`` conditions on every affected person's recorded genotype too, and
            ``"probands"`` on the probands'. With None, recruitment must have ignored genotypes.

    Example:
        >>> import ascertain as asc
        >>> family = asc.Family.sibship([1, 0], copies=[1, 0], parents=(1, 0))
        >>> model = asc.Mendelian(0.001, (0, 0.5, 0.5))
        >>> round(asc.likelihood(model, family, asc.AllPhenotypes("affected")), 3)
        0.333
    """

    genotypes: Literal["probands", "affected"] | None = None
    is_yes_or_no = can_be_simulated = False

    def __post_init__(self) -> None:
        if self.genotypes not in (None, "probands", "affected"):
            raise ValueError(
                f'genotypes is {self.genotypes!r}, but must be "affected", "probands" or None.'
            )

    @property
    def needs_genotypes(self) -> bool:
        return self.genotypes is not None

    @property
    def words(self) -> str:
        whose = {"probands": "proband's", "affected": "affected person's"}.get(self.genotypes or "")
        return f"every status{f' and every {whose} genotype' if whose else ''} is as recorded"

    def notation(self, subscript: Subscript) -> str:
        whose = {"probands": "proband", "affected": "affected"}.get(self.genotypes or "")
        statuses = f"{subscript('Y', 'i')} as seen for each i"
        return statuses + (f", {subscript('C', 'i')} as seen for each {whose} i" if whose else "")

    def condition(self, family: Family) -> Condition:
        return True

    def conditioned_on(self, family: Family) -> Family:
        """Return the family with only those records that the denominator uses."""
        if self.genotypes == "probands" and not any(
            person.proband and person.copies is not None for person in family.people
        ):
            raise ValueError(
                f"{family.label} has no proband with a recorded genotype, which {self!r} needs."
            )
        field = {"probands": "proband", "affected": "affected"}.get(self.genotypes or "")
        people = tuple(
            person
            if person.copies is None or (field and getattr(person, field))
            else person._with(copies=None)
            for person in family.people
        )
        return family._with(people)
