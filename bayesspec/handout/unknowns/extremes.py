"""The greatest or least value: by the derivative, or among whole numbers by neighbours."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.document.maths import Letter, Maths, Sign, row
from bayesspec.document.symbols import call, ratio
from bayesspec.handout.unknowns import plots, tables
from bayesspec.handout.unknowns.account import (
    OpenWorking,
    by_formula,
    form_in,
    tidied,
    values_at,
    widest,
)
from bayesspec.numbers.arithmetic import compare, divide
from bayesspec.numbers.closed.forms import letter, letters_of
from bayesspec.numbers.closed.functions import derivative, substitute
from bayesspec.numbers.closed.roots import between
from bayesspec.numbers.unknowns.cells import sign_at
from bayesspec.numbers.unknowns.factors import factorized
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.unknowns.roots import real_roots
from bayesspec.numbers.values import Infinite
from bayesspec.query.tree import Const, Expr, leaves, op, walk
from bayesspec.solve.unknowns.answers import condition, runs, stretch
from bayesspec.solve.unknowns.formulas import unknowns_in
from bayesspec.solve.unknowns.spelling import formula_tree

_LONGEST_RATIO, _MOST_CASES = 30, 4


def tell_extreme(account: OpenWorking, quantity: Expr, way: int) -> None:
    model, regions = account.model, account.model.regions
    if not (found := model.extreme(quantity, way)):
        return
    (best, where), region = found, widest(regions)
    if quantity in account.letters and (
        len(region.free) < 2 or unknowns_in(quantity) < {*region.free}
    ):
        return
    plain, groups = model.without_bounds(quantity), []
    is_new = account.is_new(("extreme", quantity, id(regions)))
    pieces = list(model.pieces(plain, 0))
    if len(region.free) == 1 and not region.counts:
        groups = by_formula(pieces)
    for some in groups[:_MOST_CASES] or [[part for part, _ in pieces]]:
        if len(groups) > 1 and is_new:
            account.tell("with", what=account.notation(condition(some)))
        form = _form(account, plain, some)
        with suppress(SpecError):
            if region.counts or not region.free:
                _among_wholes(account, quantity, form if is_new else None, where, is_new)
            elif len(region.free) == 1 and form is not None and is_new:
                _by_derivative(account, quantity, form, some if len(groups) > 1 else regions)
            elif len(region.free) > 1 and form is not None and not isinstance(best, Infinite):
                where = where or model.where(op("=", plain, Const(best)), regions)
                _by_partial_derivatives(account, quantity, form, where)
    _conclude(account, quantity, way, best, where)
    plots.plot(account, [quantity], regions, where)


def _form(account: OpenWorking, quantity: Expr, regions: Sequence[ValueRegion]) -> Any:
    """Its formula, worked from those of its parts."""
    tree, region = account.formula(quantity, regions), widest(regions)
    if tree is None or (form := form_in(tree)) is None:
        return None
    form = region.of(form) if region.free else form
    if quantity not in leaves(quantity) and account.is_new(("whole", quantity, repr(form))):
        simple = formula_tree(form, values_at(region)) if region.free else tidied(tree)
        links = (("=", account.notation(each)) for each in (tree, simple))
        account.show(account.notation(quantity), *links, lead="then")
    return form


def tell_ridge(account: OpenWorking, quantity: Expr, name: str, way: int) -> None:
    """The best value of one unknown, as a formula in the others."""
    there = account.model.ridges(quantity, name, way)[0]
    region = there.parent or there
    if (form := form_in(account.formula(quantity, [region]))) is None:
        return
    slope = formula_tree(derivative(region.of(form), name), values_at(region))
    account.tell("differentiate", f=_function(account, name), quantity=account.notation(quantity))
    account.show(_function(account, name, is_slope=True), ("=", account.notation(slope)))
    at = account.setting({name: there.values[name]})
    account.tell(
        "turns-down" if way > 0 else "turns-up", at=at, quantity=account.notation(quantity)
    )


def _function(
    account: OpenWorking, name: str, argument: Any = None, is_slope: bool = False
) -> Maths:
    variables = account.cases.spec.variable.values()
    is_taken = "f" in account.cases.names or any(v.law is None or v.repeat for v in variables)
    symbol: Maths = Letter("g" if is_taken else "f")
    symbol = row(symbol, Sign("′")) if is_slope else symbol
    return call(symbol, account.notation(Const(letter(name) if argument is None else argument)))


def _by_derivative(
    account: OpenWorking, quantity: Expr, form: Any, regions: Sequence[ValueRegion]
) -> None:
    region = widest(regions)
    (name,), say, notation = region.free, account.say, account.notation
    slope, spans = derivative(form, name), runs(regions, name) or []
    if not letters_of(form):
        return
    account.tell("differentiate", f=_function(account, name), quantity=notation(quantity))
    account.show(
        _function(account, name, is_slope=True),
        ("=", notation(formula_tree(slope, values_at(region)))),
    )
    roots = [x for x in real_roots(slope, name) if sign_at(slope, {name: x}) == 0]
    inside = [x for x in roots if any(compare(a, x) < 0 < compare(b, x) for a, _, b, _ in spans)]
    ends = [end for low, _, high, _ in spans for end in (low, high)]
    outside = [x for x in roots if x not in inside and all(compare(x, end) for end in ends)]
    allowed, x = notation(condition(regions)), notation.name(name)
    if inside:
        listed = say.series((account.equal(x, root) for root in inside), "or")
        account.tell("flat-at", range=allowed, roots=listed)
    if inside and outside:
        listed = say.series(account.equal(x, root, in_full=False) for root in outside)
        account.tell("outside", n=len(outside), roots=listed)
    clauses = []
    for low, _, high, _ in spans:
        cuts = [low, *(r for r in inside if compare(low, r) < 0 < compare(high, r)), high]
        parts = [(a, b) for a, b in pairwise(cuts) if compare(a, b)]
        for way, group in groupby(parts, lambda part: sign_at(slope, {name: between(*part)})):
            run = list(group)
            whole = stretch(name, (run[0][0], False, run[-1][1], False))
            key = "unknowns.increasing" if way == 1 else "unknowns.decreasing"
            slope_of = _function(account, name, is_slope=True)
            clauses.append(
                say(key, slope=slope_of, f=_function(account, name), range=notation(whole))
            )
    for clause in clauses:
        account.tell("sentence", text=clause)


def _by_partial_derivatives(
    account: OpenWorking, quantity: Expr, form: Any, where: Sequence[ValueRegion]
) -> None:
    region, notation = widest(account.model.regions), account.notation
    slopes = {name: derivative(form, name) for name in region.free}
    if not where or not all(r.vanishes(r.of(slope)) for r in where for slope in slopes.values()):
        return
    if account.is_new(("partial", quantity)):
        account.tell("partials", f=Letter("f"), quantity=notation(quantity))
        for name, slope in slopes.items():
            partial = ratio(row(Sign("∂"), Letter("f")), row(Sign("∂"), notation.name(name)))
            shown = notation(formula_tree(slope, values_at(region)))
            account.show(partial, ("=", shown), ("=", notation(Const(0))))


def _among_wholes(
    account: OpenWorking, quantity: Expr, form: Any, where: Sequence[ValueRegion], is_new: bool
) -> None:
    regions = account.model.regions
    counted = account.counted(regions)
    name = counted[0] if counted else next(iter(widest(regions).free), "")
    if len(regions) == 1 and not widest(regions).free:
        return
    if name and form is not None and letters_of(form) == {name}:
        with suppress(SpecError, ArithmeticError):
            _ratio(account, quantity, form, name)
    near = list(counted[1] if counted else regions)
    if name and (len(near) > tables.MOST_COLUMNS or not counted):
        if counted and is_new and ("trend", quantity, len(regions)) not in account.told:
            tables.tell_trend(account, quantity, name, counted[1])
        best = [region.values[name] for region in where if not region.free]
        near = tables.at_wholes(regions, name, [n + step for n in best for step in (-1, 0, 1)])
    if 0 < len(near) <= tables.MOST_COLUMNS and account.is_new(
        (quantity, *(repr(r.values) for r in near))
    ):
        account.tell("near-best" if len(near) < len(regions) or not counted else "try-each")
        tables.tabulate(account, [quantity], near)


def _ratio(account: OpenWorking, quantity: Expr, form: Any, name: str) -> None:
    """Where the ratio of neighbouring values is simple, it shows where they turn."""
    later = letter(name) + 1
    found = factorized(divide(substitute(form, {name: later}), form))
    quotient = divide(found.top, found.bottom)
    tree = formula_tree(quotient, values_at(account.model.regions[-1]))
    if not factorized(quotient).is_plain or len(list(walk(tree))) > _LONGEST_RATIO:
        return
    account.tell("compare-next", f=_function(account, name), quantity=account.notation(quantity))
    account.show(
        ratio(_function(account, name, later), _function(account, name)),
        ("=", account.notation(tree)),
    )
    if roots := real_roots(factorized(quotient - 1).top, name):
        each = (account.equal(account.notation.name(name), x) for x in roots)
        account.tell("ratio-one", roots=account.say.series(each))


def _conclude(
    account: OpenWorking, quantity: Expr, way: int, best: Any, where: Sequence[ValueRegion]
) -> None:
    side, shown = "greatest" if way > 0 else "least", account.notation(quantity)
    if isinstance(best, Infinite):
        return account.tell(f"no-{side}", quantity=shown)
    value = account.forms(best)
    if where and all(not region.free for region in where) and len(where) <= tables.MOST_COLUMNS:
        places = account.say.series((account.setting(region.values) for region in where), "or")
        account.tell(f"{side}-at", quantity=shown, places=places)
        return account.show(shown, *value)
    if not where and len(widest(account.model.regions).free) == 1:
        return account.tell(f"never-{side}", quantity=shown, value=value[0][1])
    return None
