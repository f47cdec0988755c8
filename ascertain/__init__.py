"""Likelihoods for families that entered a study because someone was ill.

A family says what was seen, a model how the disease arises, and a rule why the family is in the
study. Every result is the probability of the data divided by the probability of the rule.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ascertain.family import Family, Person
from ascertain.methods.fitting import Fit, FitWarning, fit
from ascertain.methods.likelihoods import (
    carrier_probability,
    likelihood,
    log_likelihood,
    score,
    selection_probability,
)
from ascertain.methods.simulation import patterns, simulate
from ascertain.models import Independent, Mendelian, Mixture, Model, Shared, Table, Variable
from ascertain.onset import RiskTable, Weibull
from ascertain.rules import (
    Affected,
    AllPhenotypes,
    AtLeast,
    Count,
    KModel,
    Probands,
    ProbandSampling,
    RandomSample,
    Rule,
    WeightedRule,
)

if TYPE_CHECKING:
    from ascertain import datasets
    from ascertain.ages import fill_ages
    from ascertain.classical import li_mantel, weinberg
    from ascertain.counselling import counsel
    from ascertain.files import FileNote, read_families, write_families
    from ascertain.methods.comparison import likelihood_ratio_test
    from ascertain.methods.cosegregation import bayes_factor, ld_lod, lod, log10_bayes_factor
    from ascertain.methods.population import population_penetrance
    from ascertain.mod_score import ld_mod
    from ascertain.sibships import SibshipStudy

__all__ = [
    "Affected",
    "AllPhenotypes",
    "AtLeast",
    "Count",
    "Family",
    "FileNote",
    "Fit",
    "FitWarning",
    "Independent",
    "KModel",
    "Mendelian",
    "Mixture",
    "Model",
    "Person",
    "ProbandSampling",
    "Probands",
    "RandomSample",
    "RiskTable",
    "Rule",
    "Shared",
    "SibshipStudy",
    "Table",
    "Variable",
    "Weibull",
    "WeightedRule",
    "bayes_factor",
    "carrier_probability",
    "counsel",
    "datasets",
    "fill_ages",
    "fit",
    "ld_lod",
    "ld_mod",
    "li_mantel",
    "likelihood",
    "likelihood_ratio_test",
    "lod",
    "log10_bayes_factor",
    "log_likelihood",
    "patterns",
    "population_penetrance",
    "read_families",
    "score",
    "selection_probability",
    "simulate",
    "weinberg",
    "write_families",
]


# These load when they are first wanted, which keeps the import quick.
_LATER = {
    "ages": ["fill_ages"],
    "classical": ["li_mantel", "weinberg"],
    "methods.cosegregation": ["bayes_factor", "ld_lod", "lod", "log10_bayes_factor"],
    "methods.comparison": ["likelihood_ratio_test"],
    "counselling": ["counsel"],
    "mod_score": ["ld_mod"],
    "methods.population": ["population_penetrance"],
    "sibships": ["SibshipStudy"],
    "datasets": [],
    "files": ["FileNote", "read_families", "write_families"],
}


def __getattr__(name: str) -> Any:
    if name in _LATER:
        return import_module(f"ascertain.{name}")
    for module, names in _LATER.items():
        if name in names:
            return getattr(import_module(f"ascertain.{module}"), name)
    raise AttributeError(f"module 'ascertain' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
