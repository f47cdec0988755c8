"""Drawing families from the closed form."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from ascertain._engine.arithmetic import LOGARITHMS, is_log_zero
from ascertain._engine.closed_form import Diagram, Evaluator, Layer
from ascertain._engine.draws import Drawn
from ascertain._support.parameters import Array
from ascertain.rules.conditions import Condition, headcount, split


class Sampler:
    """Walks down the engine's diagram, choosing each term in proportion to its probability."""

    def __init__(self, condition: Condition, weights: Array, risks: Array) -> None:
        self.condition, self.risks = condition, risks
        self.diagram = Diagram()
        root = self.diagram.event(condition)
        self.well, self.ill = LOGARITHMS.complement(risks), LOGARITHMS.probability(risks)
        self.values = Evaluator(self.diagram, LOGARITHMS).given_configuration(self.well, self.ill)
        self.configurations = (LOGARITHMS.probability(weights) + self.values[root])[:, 0]

    def draw(self, n_families: int, size: int, rng: np.random.Generator) -> Drawn | None:
        """Return None if no family can meet the condition."""
        if is_log_zero(self.configurations).all():
            return None
        configuration = _choose(self.configurations, n_families, rng)
        # These stand for anyone whom the rule no longer cares about by the time it is met.
        statuses = rng.random((n_families, size)) < self.risks[configuration]
        waiting = defaultdict(list, {self.condition: [np.arange(n_families)]})
        while unsettled := [each for each in waiting if each is not True]:
            condition = max(unsettled, key=headcount)
            families = np.concatenate(waiting.pop(condition))
            members, remainders = split(condition)
            layer = Layer(self.diagram, [self.diagram.event(condition)], LOGARITHMS)
            terms = layer.terms(self.ill, self.well, self.values)[:, :, 0]
            counts = np.empty(len(families), dtype=int)
            for shared in np.unique(configuration[families]):
                these = configuration[families] == shared
                counts[these] = layer.affected.flat[_choose(terms[:, shared], these.sum(), rng)]
            first_few = np.arange(len(members)) < counts[:, None]
            statuses[families[:, None], members] = rng.permuted(first_few, axis=1)
            for count in np.unique(counts):
                waiting[remainders[count]].append(families[counts == count])
        return Drawn(statuses.astype(np.int8), *np.zeros((3, 1, 1), np.int8))


def _choose(logs: Array, size: int, rng: np.random.Generator) -> Array:
    chances = np.exp(logs - logs.max())
    return rng.choice(len(logs), size, p=chances / chances.sum())
