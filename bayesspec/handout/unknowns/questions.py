"""The working of one question, once the unknowns' values have been narrowed."""

from collections.abc import Sequence
from typing import Any

from bayesspec.handout.unknowns import conditions, plots, tables
from bayesspec.handout.unknowns.account import OpenWorking, by_formula, form_in, values_at, widest
from bayesspec.handout.unknowns.extremes import tell_extreme, tell_ridge
from bayesspec.numbers.arithmetic import by_size
from bayesspec.numbers.closed.forms import letters_of
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Value, is_number, is_open
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.tree import Const, Expr, Measure, Op, leaves, op, rewrite, walk
from bayesspec.solve.unknowns.answers import OpenFormula, condition
from bayesspec.solve.unknowns.cases import OVER_VALUES
from bayesspec.solve.unknowns.formulas import unknowns_in, with_values
from bayesspec.solve.unknowns.spelling import in_factors

_WAYS = {"upper": 1, "maximize": 1, "lower": -1, "minimize": -1}
_MOST_CASES = 4


def tell_question(account: OpenWorking, query: Expr, value: Value) -> None:
    model = account.model
    bounds = [node for node in walk(query) if type(node) is Measure and node.kind in OVER_VALUES]
    claims = [s.claim for s in model.stages if s.claim and (leaves(s.claim) or s.is_assumed)]
    plain = [x for each in (*claims, query) for x in ([each] if each not in bounds else each.args)]  # type: ignore[union-attr]
    shown = [*account.letters, *(model.without_bounds(each) for each in plain)]
    account.introduce(list(map(account.notation, shown)))
    opening = len(account.blocks)
    conditions.tell_stages(account, needs_range=bool(bounds) or isinstance(value, bool))
    for bound in reversed(bounds):
        if bound.kind in _WAYS and type(model.answer(bound)) is OpenFormula:
            tell_ridge(account, bound.args[0], min(unknowns_in(bound.args[1])), _WAYS[bound.kind])
        elif bound.kind in _WAYS:
            tell_extreme(account, bound.args[0], _WAYS[bound.kind])
        elif bound.args[0] not in account.letters:
            _quantity(account, model.without_bounds(bound.args[0]), UNDETERMINED, False)
    if query not in bounds:
        _quantity(account, model.without_bounds(query), value, True)
    if len(account.blocks) == opening and len(widest(model.regions).free) < 2:
        one, *others = model.regions
        is_point = not others and not one.free
        what = (
            account.setting(one.values) if is_point else account.notation(condition(model.regions))
        )
        account.tell("found", what=what)


def _quantity(account: OpenWorking, query: Expr, value: Value, is_asked: bool) -> None:
    pieces = [piece for piece in account.model.pieces(query, 0) if piece[1] is not UNDEFINED]
    regions = [region for region, _ in pieces] or list(account.model.regions)
    is_comparison = type(query) is Op and query.op in COMPARISONS
    sides: Sequence[Expr] = query.args if is_comparison else [query]  # type: ignore[union-attr]
    moving = [
        side for side in sides if leaves(side) or type(side) is not Const or is_open(side.value)
    ]
    if len(regions) == 1 and not regions[0].free:
        _at_one_value(account, query, moving, regions[0])
    elif not widest(regions).free:
        _at_each_value(account, query, moving, regions, value if is_asked else None)
    elif is_comparison and pieces:
        _compared(account, query, pieces, value)
    else:
        _in_terms(account, query, pieces, value)


def _at_one_value(
    account: OpenWorking, query: Expr, sides: Sequence[Expr], region: ValueRegion
) -> None:
    if query in account.letters:
        return
    is_only = len(account.model.regions) == 1 and account.has_concluded
    if not is_only:
        account.tell("with", what=account.setting(region.values))
    for measure in leaves(query):
        account.worked(measure, region, is_final=measure == query)
    for side in (side for side in sides if side not in leaves(query)):
        if is_number(value := account.value(side, region)):
            numbers = {leaf: Const(account.value(leaf, region)) for leaf in leaves(side)}  # type: ignore[arg-type]
            put_in = with_values(rewrite(side, numbers.get), region.of)
            account.show(
                account.notation(side),
                ("=", account.notation(put_in)),
                *account.forms(value),
                lead="then" if leaves(query) else "",
            )


def _at_each_value(
    account: OpenWorking,
    query: Expr,
    sides: Sequence[Expr],
    regions: list[ValueRegion],
    value: Value | None,
) -> None:
    regions.sort(key=lambda region: list(map(by_size, region.values.values())))
    measures = leaves(query)
    is_numeric = all(is_number(account.value(each, regions[0])) for each in measures)
    if not is_numeric or account.formula(query, regions) is None:
        for region in regions if len(regions) <= _MOST_CASES else ():
            _at_one_value(account, query, sides, region)
    if len(regions) > tables.MOST_COLUMNS:
        if type(query) is Op and query.op in ("<", "<=", ">", ">=") and isinstance(value, bool):
            # The value at which it comes nearest to failing settles them all.
            gap = (
                query.args[0]
                if len(sides) == 1 and query.args[0] in sides
                else op("-", *query.args)
            )
            tell_extreme(account, gap, 1 if (query.op[0] == "<") == value else -1)
            return account.tell("always" if value else "never", claim=account.notation(query))
        firsts = {repr(account.value(query, region)): region for region in reversed(regions)}
        chosen = [*list(firsts.values())[-2:], regions[0], regions[-1]]
        regions = [region for region in regions if region in chosen]
    if is_numeric and sides and (measures or query not in account.letters):
        account.tell("at-values")
        tables.tabulate(account, [x for x in sides if x not in account.letters], regions)
    if value is not None:
        account.tell("differ" if value is UNDETERMINED else "agree")
    return None


def _in_terms(account: OpenWorking, query: Expr, pieces: list[Any], value: Value) -> None:
    """Each formula that the query has, on the widest region where it has it."""
    if query in account.letters and account.has_concluded and is_number(value):
        return
    groups = by_formula(pieces)
    is_piecewise = (
        type(value) is OpenFormula and not isinstance(value.tree, dict) and value.tree[0] == "if"
    )
    for regions in groups[: _MOST_CASES if is_piecewise else 1]:
        region = widest(regions)
        if is_piecewise and len(groups) > 1:
            account.tell("with", what=account.notation(condition(regions)))
        before = len(account.blocks)
        tree = account.formula(query, regions, is_final=not is_piecewise)
        found = account.value(query, region)
        if is_number(found) and (query not in leaves(query) or len(account.blocks) == before):
            lead = "then" if len(account.blocks) > before else "we-have"
            links = [("=", account.notation(tree))] if tree is not None else []
            account.show(account.notation(query), *links, *account.forms(found), lead=lead)
    if is_piecewise:
        account.tell("other-cases")
    if value is UNDETERMINED:
        account.tell("differ")
    if type(value) is OpenFormula and leaves(query):
        plots.plot(account, [query], [region for region, _ in pieces])


def _compared(account: OpenWorking, query: Any, pieces: list[Any], value: Value) -> None:
    regions, notation = [region for region, _ in pieces], account.notation
    trees = [account.formula(side, regions) for side in query.args]
    region = widest(regions)
    if value is UNDETERMINED:
        firsts = {holds: each for each, holds in sorted(pieces, key=lambda p: len(p[0].free))}
        for holds, each in sorted(firsts.items(), reverse=True):
            there = ValueRegion(values_at(each), account.cases.whole, parent=each)
            moving = [
                x for x in query.args if x not in account.letters and (leaves(x) or unknowns_in(x))
            ]
            sides = [account.equal(notation(s), account.value(s, there), False) for s in moving]
            key = "holds-at" if holds else "fails-at"
            listed = account.say.series(sides) if sides else notation(query.args[0])
            account.tell(key, what=account.setting(there.values), sides=listed)
        return account.tell("differ")
    forms = list(map(form_in, trees))
    if None in forms:
        return None
    gap = region.of(forms[0] - forms[1])
    account.tell("subtract")
    difference = query.args[0] if query.args[1] == Const(0) else op("-", *query.args)
    tree = in_factors(gap, values_at(region))
    account.show(notation(difference), ("=", notation(tree)))
    signs = {s for _, s in account.cases.over(regions, lambda part: part.sign(part.of(gap)))}
    relation = {(1,): ">", (-1,): "<", (0, 1): ">=", (-1, 0): "<="}.get(tuple(sorted(signs)))
    if relation and letters_of(gap):
        claims = [s.claim for s in account.model.stages if s.claim and not leaves(s.claim)]
        claim = notation(op(relation, difference, Const(0)))
        if claims:
            account.tell("has-sign", known=account.say.series(map(notation, claims)), claim=claim)
        else:
            account.tell("so", what=claim)
    return None
