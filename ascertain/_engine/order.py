"""The order in which to sum the variables out. With loops, it decides how long that takes."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from random import Random
from typing import TypeVar

from ascertain._support.errors import MAX_TERMS, TooHard

# The careful search looks at every variable that is in a loop, at every step.
_LARGEST_CORE, _TRIES = 300, 12

Name = TypeVar("Name", int, str)
# Each variable, with those that share a table with it.
Graph = dict[Name, set[Name]]


def elimination_order(scopes: Sequence[Sequence[Name]], sizes: Mapping[Name, int]) -> Graph[Name]:
    """Return the variables in order, each with the neighbours that it has when its turn comes.

    ``scopes`` has the variables of each table, and ``sizes`` each variable's number of values.
    """
    graph = _graph(scopes)
    order = _fewest_neighbours_first(graph, sizes)
    if not graph:
        return order
    graph = _graph(scopes)
    order = _fewest_neighbours_first(graph, sizes, most=2)
    if len(graph) <= _LARGEST_CORE:
        for seed in range(_TRIES):
            core = {name: set(near) for name, near in graph.items()}
            if rest := _fewest_new_ties_first(core, sizes, Random(seed)):
                return order | rest
    raise TooHard


def _graph(scopes: Iterable[Sequence[Name]]) -> Graph[Name]:
    """For speed, each variable counts as its own neighbour."""
    graph: Graph[Name] = defaultdict(set)
    for scope in scopes:
        for name in scope:
            graph[name].update(scope)
    return graph


def _fewest_neighbours_first(
    graph: Graph[Name], sizes: Mapping[Name, int], most: float = math.inf
) -> Graph[Name]:
    """Without loops, this is peeling. It stops short if the tables grow too large."""
    waiting = [(len(near), name) for name, near in graph.items()]
    heapq.heapify(waiting)
    order, terms = {}, 0
    while waiting:
        count, name = heapq.heappop(waiting)
        if len(graph.get(name, ())) != count:
            continue
        terms += math.prod(map(sizes.__getitem__, graph[name]))
        if terms > MAX_TERMS // 2 or count - 1 > most:
            break
        near = order[name] = _remove(graph, name)
        for other in near:
            heapq.heappush(waiting, (len(graph[other]), other))
    return order


def _fewest_new_ties_first(
    graph: Graph[Name], sizes: Mapping[Name, int], random: Random
) -> Graph[Name] | None:
    """Slower, but far better for interlocking loops. Chance varies the choice between tries."""
    luck = {name: random.uniform(1, 1.5) for name in sorted(graph)}

    def cost(name: Name) -> tuple[float, Name]:
        pairs = combinations(graph[name], 2)
        return luck[name] * sum(sizes[a] * sizes[b] for a, b in pairs if b not in graph[a]), name

    costs = {name: cost(name) for name in graph}
    order, terms = {}, 0
    while costs:
        _, name = min(costs.values())
        terms += math.prod(map(sizes.__getitem__, graph[name]))
        if terms > MAX_TERMS:
            return None
        del costs[name]
        near = order[name] = _remove(graph, name)
        costs |= {x: cost(x) for x in set().union(*(graph[other] for other in near))}
    return order


def _remove(graph: Graph[Name], name: Name) -> set[Name]:
    """Summing a variable out leaves one table over all its neighbours."""
    near = graph.pop(name)
    near.remove(name)
    for other in near:
        around = graph[other]
        around.remove(name)
        around |= near
    return near
