"""The accounts of recruitment that a report can be told, by name."""

from __future__ import annotations

import re
from typing import NamedTuple

from ascertain.family import Family
from ascertain.rules import AllPhenotypes, AtLeast, KModel, Probands, RandomSample, Rule
from ascertain.rules.conditions import Condition

CHOICES = "affected-only, probands, biobank, single, complete, multiplex, at-least-M, k=K or random"
_ANYONE = ", counting everyone whose status is recorded, whether typed or not"


class Recruitment(NamedTuple):
    """An account of how the families were found.

    ``assumption`` completes the sentence "This assumes that ...".
    """

    name: str
    rule: Rule
    assumption: str


class _PatientsAndProbands(AllPhenotypes):
    """A healthy proband's genotype helped to bring the family in, as a patient's did."""

    def conditioned_on(self, family: Family) -> Family:
        return family._with(
            p if p.affected or p.proband or p.copies is None else p._with(copies=None)
            for p in family.people
        )


class _ProbandsAsSeen(Probands):
    """Divide by the chance of the probands' whole records, ill or well.

    Being found may depend on a proband's age at onset, as it does if new diagnoses were enrolled.
    """

    def condition(self, family: Family) -> Condition:
        if not any(person.proband for person in family.people):
            return super().condition(family)  # It says that one is needed.
        patients = [p.id for p in family.people if p.proband and p.affected is not False]
        return not patients or AtLeast(len(patients), patients, True, self.copies).condition(family)

    def conditioned_on(self, family: Family) -> Family:
        hidden = dict.fromkeys(["affected", "copies", "onset"])
        return family._with(p if p.proband else p._with(**hidden) for p in family.people)

    def selects(self, family: Family) -> bool | None:
        healthy = (p for p in family.people if p.proband and p.affected is False)
        return all(person.copies is not None for person in healthy) and super().selects(family)


def recruitment_named(text: str | Rule, copies: int) -> Recruitment:
    """Return the recruitment that a name or a rule stands for.

    ``copies`` is how many a carrier has.
    """
    if isinstance(text, Rule):
        return Recruitment("the rule given", text, f"a family was recruited if {text.words}")
    name = re.sub(r"[\s_]+", "-", re.sub(r"\s*=\s*", "=", str(text).strip().lower()))
    named = {
        "affected-only": (
            _PatientsAndProbands("affected"),
            "recruitment looked only at statuses and at the recorded genotypes of patients and "
            "probands; that no relative was left out of the file because of anyone's genotype or "
            "health; and that nobody was left untyped because of anyone's genotype",
        ),
        "probands": (
            _ProbandsAsSeen(carriers=True, copies=copies),
            "each family came in because of its marked probands' own illness, onset or health and "
            "their having the variant, whatever their relatives turned out to be",
        ),
        "biobank": (
            RandomSample(),
            "each family came in because someone was found to have the variant, with no regard to "
            "that person's health or anyone else's",
        ),
        "single": (
            KModel(1, affected_weight=0, copies=copies),
            f"a family's chance of being found was in proportion to its affected carriers{_ANYONE}",
        ),
        "complete": (
            AtLeast(1, carriers=True, copies=copies),
            f"every family with an affected carrier was equally likely to be found{_ANYONE}",
        ),
        "random": (
            RandomSample(),
            "the families were chosen with no regard to illness or genotype",
        ),
    }
    if name in named:
        return Recruitment(name, *named[name])
    if found := re.fullmatch(r"multiplex|at-least-(\d{1,4})", name):
        m = int(found[1] or 2)
        assumption = (
            f"every family with {m} or more affected carriers was equally likely to be found"
        )
        return Recruitment(name, AtLeast(m, carriers=True, copies=copies), assumption + _ANYONE)
    if found := re.fullmatch(r"k=(-?\d+(\.\d+)?)", name):
        assumption = (
            "a family with r affected carriers among t affected was found with a chance in "
            f"proportion to r^{found[1]} + t, or never if r was 0"
        )
        return Recruitment(name, KModel(float(found[1]), copies=copies), assumption + _ANYONE)
    raise ValueError(f"There is no recruitment called {text!r}. Choose from {CHOICES}.")
