"""How a query treats each repeated variable: by totals, by a formula, or by scanning its row."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bayesspec.query.evaluation import may_be_undefined
from bayesspec.query.functions import COMPARISONS, FUNCTIONS, is_by_order
from bayesspec.query.tree import Aggregate, Expr, Op, Var, children, leaves, walk
from bayesspec.solve.chance.network import Network
from bayesspec.solve.chance.tables.variables import Variable

# From so many named copies of an urn, a scan is quicker than drawing each in turn.
_MANY_NAMED = 6
# A formula in the number of marked places has a row for each such number and each value.
_LONGEST_BY_FORMULA = 300
_FEW_OUTCOMES = 1000
_OF_SIZES = (*COMPARISONS, "in", "increasing", "distinct", "pattern")


def each_copy_in(model: Network, expr: Expr) -> list[Var]:
    return [leaf for leaf in leaves(expr) if type(leaf) is Var and model.is_each_copy(leaf)]


def paired(model: Network, expr: Expr) -> set[str]:
    """The variables whose copies an expression goes over, and those paired as their parents."""
    names = {var.name for var in each_copy_in(model, expr)}
    parents = [parent for name in names for parent in model.variables[name].parents]
    return names.union(*(paired(model, parent) for parent in parents))


def joined(sets: Iterable[set[str]]) -> list[set[str]]:
    """The sets, with any that overlap made one."""
    blocks: list[set[str]] = []
    for names in sets:
        whole = names.union(*(block for block in blocks if block & names))
        blocks = [block for block in blocks if not block & names] + [whole]
    return blocks


def is_ranking(results: Sequence[Expr]) -> bool:
    """Whether these only ever compare copies with each other."""

    def is_size(expr: Expr) -> bool:
        is_extreme = type(expr) in (Aggregate, Op) and expr[0] in ("min", "max")
        return type(expr) is Var or (is_extreme and all(map(is_size, children(expr))))

    def holds(expr: Expr) -> bool:
        if type(expr) is not Var and expr[0] in _OF_SIZES and all(map(is_size, children(expr))):
            return True
        return type(expr) is not Var and all(map(holds, children(expr)))

    return all(map(holds, results))


class Plan(NamedTuple):
    """The blocks of variables to scan, and the aggregates whose order a formula accounts for.

    Where two urns pair up, neither will do, and their copies are `spelled_out`. Totals of
    independent copies are cut wherever a stretch of that variable begins or ends.
    """

    scanned: list[set[str]]
    spelled_out: list[set[str]]
    by_formula: set[Aggregate]
    cuts: dict[str, list[int]]


def is_within(model: Network, expr: Expr, block: set[str]) -> bool:
    """Whether it is made only of named copies of these variables, and aggregates over them."""

    def belongs(leaf: Expr) -> bool:
        if type(leaf) is Aggregate:
            return not block.isdisjoint(paired(model, leaf.arg))
        return type(leaf) is Var and leaf.name in block and leaf.copy > 0

    parts = leaves(expr)
    return bool(parts) and all(map(belongs, parts))


def plan(model: Network, asked: Sequence[Expr]) -> Plan:
    exprs = _with_ancestors(model, asked)
    nodes = list(dict.fromkeys(node for expr in exprs for node in walk(expr)))
    totals = {node: paired(model, node.arg) for node in nodes if type(node) is Aggregate}
    named = [node for node in nodes if type(node) is Var and node.copy]
    unpaired = ({var.name} for var in named if len(paired(model, Var(var.name))) == 1)
    found = Plan([], [], set(), {})
    for block in joined([*totals.values(), *unpaired]):
        own = [total for total, names in totals.items() if names <= block]
        copies = {var.copy for var in named if var.name in block}
        if not own and len(copies) < 2 and not model.variables[min(block)].alike_only:
            continue
        results = [part for expr in exprs for part in _parts_within(model, expr, block)]
        _choose(model, found, block, own, copies, results)
    return found


def _with_ancestors(model: Network, asked: Sequence[Expr]) -> list[Expr]:
    """What is asked, and the parents of every variable or copy that it depends on."""
    exprs, seen = list(asked), set()
    for expr in exprs:
        for var in walk(expr):
            if type(var) is Var and var[:2] not in seen:
                seen.add(var[:2])
                parents = model.variables[var.name].parents
                exprs += (model.at_copy(p, var.copy) if var.copy else p for p in parents)
    return exprs


def _parts_within(model: Network, expr: Expr, block: set[str]) -> Iterator[Expr]:
    if is_within(model, expr, block):
        yield expr
        # What an aggregate takes from the row as a whole is needed by itself too.
        inner = [leaf.arg for leaf in leaves(expr) if type(leaf) is Aggregate]
        parts: Sequence[Expr] = [leaf for arg in inner for leaf in leaves(arg)]
    else:
        parts = children(expr)
    for part in parts:
        yield from _parts_within(model, part, block)


def _choose(
    model: Network,
    found: Plan,
    block: set[str],
    totals: list[Aggregate],
    copies: set[int],
    results: list[Expr],
) -> None:
    variables = [model.variables[name] for name in block]
    urns = [v for v in variables if not v.replace]
    stretches = {var.stretch for total in totals for var in each_copy_in(model, total.arg)}
    ordered = [total for total in totals if is_by_order(total)]
    operations = {node.op for result in results for node in walk(result) if type(node) is Op}
    is_plain = len(stretches) <= 1 and not (urns and len(block) > 1)
    is_plain = is_plain and not any(v.alike_only for v in urns)
    if len(stretches) > 1 and not urns and not ordered and _can_be_cut(model, totals):
        whole = range(1, variables[0].copies + 1)
        ends = {end for each in stretches for end in ((each or whole).start, (each or whole).stop)}
        found.cuts.update(dict.fromkeys(block, sorted(ends)))
        is_plain = True
    if len(urns) > 1:
        found.spelled_out.append(block)
    elif is_plain and len(ordered) == 1 and not copies and _has_formula(ordered[0], totals, urns):
        found.by_formula.add(ordered[0])
    elif (
        ordered
        or not is_plain
        or any(FUNCTIONS[name].by_order for name in operations - {"matches"})
        or (urns and "matches" in operations)
        or (urns and any(stretch and not copies <= set(stretch) for stretch in stretches))
        or _is_quicker_scanned(variables[0], totals, len(copies), results, operations)
    ):
        found.scanned.append(block)


def _can_be_cut(model: Network, totals: list[Aggregate]) -> bool:
    """Whether each total is over one stretch, and can be put together from parts of that."""
    return all(
        len({var.stretch for var in each_copy_in(model, total.arg)}) == 1
        and total.op not in ("distinct", "pattern")
        for total in totals
    )


def _has_formula(ordered: Aggregate, totals: list[Aggregate], urns: Sequence[object]) -> bool:
    if any(ordered in walk(total.arg) for total in totals) or may_be_undefined([ordered]):
        return False
    is_needed = len(totals) > 1 or (ordered.op == "run" and bool(urns))
    return ordered.op == "increasing" or (is_needed and ordered.copies <= _LONGEST_BY_FORMULA)


def _is_quicker_scanned(
    v: Variable, totals: list[Aggregate], named: int, results: list[Expr], operations: set[str]
) -> bool:
    """Copies that are only tested for being equal are better left to `CopyBlock`."""
    if is_ranking(results) and not totals:
        by_size = not operations.isdisjoint(["<", "<=", ">", ">="])
        return by_size and len(v.states) ** min(named, 10) > _FEW_OUTCOMES
    are_counts = all(total.op in ("count", "any") for total in totals)
    return not v.replace and named >= _MANY_NAMED and are_counts
