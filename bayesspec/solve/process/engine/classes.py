"""The closed classes of a chain, their periods and their stationary distributions."""

import math
from collections.abc import Collection, Mapping, Sequence

from bayesspec.core.budget import Budget
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.linear import solve_linear
from bayesspec.numbers.values import Real

Arrows = Mapping[int, Collection[int]]
Matrix = Mapping[int, Mapping[int, Real]]


def closed_classes(arrows: Arrows) -> list[list[int]]:
    """The sets of states that all lead to each other and to nothing else.

    >>> closed_classes({0: [1, 2], 1: [1], 2: [3], 3: [2]})
    [[1], [2, 3]]
    """
    sources: dict[int, list[int]] = {state: [] for state in arrows}
    for state, targets in arrows.items():
        for target in targets:
            sources[target].append(state)
    # Each state is filed under the first root that it leads to. A root is in a closed class just
    # if all that it leads to is filed under it.
    roots: dict[int, int] = {}
    for root in arrows:
        pending = [root]
        for state in pending:
            if state not in roots:
                roots[state] = root
                pending += sources[state]
    found = (_closure(root, arrows, roots) for root in dict.fromkeys(roots.values()))
    return [members for members in found if members]


def _closure(root: int, arrows: Arrows, roots: dict[int, int]) -> list[int]:
    members, pending = {root}, [root]
    for state in pending:
        for target in arrows[state]:
            if roots[target] != roots[root]:
                return []
            if target not in members:
                members.add(target)
                pending.append(target)
    return sorted(members)


def period(members: Sequence[int], arrows: Arrows) -> int:
    """The greatest common divisor of the lengths of a closed class's cycles."""
    depths, pending, divisor = {members[0]: 0}, [members[0]], 0
    for state in pending:
        for target in arrows[state]:
            if target not in depths:
                depths[target] = depths[state] + 1
                pending.append(target)
            divisor = math.gcd(divisor, depths[state] + 1 - depths[target])
    return divisor


def stationary(members: Sequence[int], matrix: Matrix, budget: Budget) -> dict[int, Real]:
    """The balance equations of a closed class, solved in terms of its first state's share."""
    first, *others = members
    inflow: dict[int, dict[int, Real]] = {state: {} for state in others}
    for state in members:
        for target, chance in matrix[state].items():
            if target != first:
                inflow[target][state] = chance
    solved = solve_linear(inflow, others, budget)
    visits: dict[int, Real] = {first: 1} | {state: solved[state][first] for state in others}
    whole = sum(visits.values())
    return {state: divide(each, whole) for state, each in visits.items()}
