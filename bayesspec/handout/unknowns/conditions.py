"""How each condition narrows the unknowns' values. A handout tells each of them once."""

from itertools import islice, product
from typing import Any

from bayesspec.document.maths import Digits
from bayesspec.document.plain_maths import formula
from bayesspec.handout.unknowns import equations, plots, tables
from bayesspec.handout.unknowns.account import OpenWorking, form_in, widest
from bayesspec.handout.unknowns.notation import speaking
from bayesspec.numbers.arithmetic import by_size
from bayesspec.numbers.closed.forms import letters_of
from bayesspec.numbers.unknowns.cells import sign_at
from bayesspec.numbers.unknowns.factors import released
from bayesspec.numbers.unknowns.roots import real_roots
from bayesspec.numbers.values import is_open
from bayesspec.query.evaluation import apply
from bayesspec.query.functions import COMPARISONS
from bayesspec.query.measures import product_rules
from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Op,
    children,
    conjuncts,
    equals,
    leaves,
    op,
    sum_of,
)
from bayesspec.solve.laws.steps.integrals import chain_of
from bayesspec.solve.laws.steps.script import value_letter
from bayesspec.solve.unknowns.answers import condition, runs
from bayesspec.solve.unknowns.formulas import unknowns_in
from bayesspec.solve.unknowns.model import Narrowing, UnknownsModel
from bayesspec.solve.unknowns.spelling import formula_tree

_MOST_CELLS = 30


def tell_stages(account: OpenWorking, needs_range: bool) -> None:
    """The range that a valid model leaves is told only to a question that `needs_range`."""
    for stage in account.model.stages:
        key = ("stage", id(stage.after))
        if stage.claim is None:
            if totals := _totals(account, stage):
                if account.is_new(key):
                    _tell_totals(account, stage, totals)
            elif needs_range and stage.faults and stage.after and account.is_new(key):
                _valid_range(account, stage)
        elif (leaves(stage.claim) or stage.is_assumed or not stage.after) and account.is_new(key):
            _claim(account, stage, stage.claim)


def _valid_range(account: OpenWorking, stage: Narrowing) -> None:
    if len(widest(stage.after).free) == 1 or len(account.cases.names) == 1:
        account.tell("valid", what=account.notation(condition(stage.after)))


def _totals(account: OpenWorking, stage: Narrowing) -> dict[object, Any]:
    """The details of each row, density or end of a distribution function that gives an equation."""
    found: dict[object, Any] = {}
    for _, fault in stage.faults:
        details: Any = fault.details
        if is_open(total := details.get("total")):
            holds = op("=", Const(released(total)), Const(details.get("wanted", 1)))
            if all(account.value(holds, region) is True for region in stage.after):
                found.setdefault((fault.key, details.get("wanted")), details)
    return found


def _tell_totals(account: OpenWorking, stage: Narrowing, found: dict[object, Any]) -> None:
    told = ""
    for details in found.values():
        total = formula_tree(released(details["total"]))
        if "terms" in details:
            account.tell("sum-to-one")
            total = sum_of(Const(released(x.value), x.written) for x in details["terms"].values())
        elif "end" in details:
            end, wanted = (account.notation.state(released(details[k])) for k in ("end", "wanted"))
            account.tell("cdf-end", end=end, wanted=wanted)
        else:
            _integral(account, details, total)
        if len(found) > 1:
            account.show(account.notation(op("=", total, Const(details.get("wanted", 1)))))
        else:
            told = equations.solve(account, stage, "=", total, Const(details.get("wanted", 1)))
    if told != "all" or len(found) > 1:
        equations.conclude(account, stage)
    account.has_concluded = True


def _integral(account: OpenWorking, details: Any, total: Expr) -> None:
    law, portions = details["law"], details["portions"]
    letters = {variable: value_letter(variable, law.discrete) for variable in law.variables}
    with speaking(account.notation):
        lines = [*chain_of([portion.stage for portion in portions], letters), total]
    first, *rest = map(account.notation, lines)
    account.tell("total-is" if law.discrete else "area-is")
    account.show(first, *(("=", line) for line in rest))
    account.tell("must-be", one=Digits("1"))


def _comparisons(claim: Expr, stage: Narrowing, account: OpenWorking) -> list[Op]:
    """The claim as comparisons of numbers, as far as it is made of those."""
    found: list[Op] = []
    for part in conjuncts(claim):
        if type(part) is Measure and part.kind == "independent":
            found += product_rules(part)
        elif type(part) is Measure and part.kind == "independent-variables":
            found += _telling_cells(part, stage, account)
        elif type(part) is Op and part.op in COMPARISONS:
            found.append(part)
    return found


def _telling_cells(claim: Measure, stage: Narrowing, account: OpenWorking) -> list[Op]:
    """Enough cells of a joint table that, if each is the product of its margins, all are."""
    region = widest(stage.before)
    margins: list[Any] = [account.value(Measure("dist", (side,)), region) for side in claim.args]
    if claim.given or not all(isinstance(margin, dict) for margin in margins):
        return []
    chosen: list[Op] = []
    unnarrowed = [stage._replace(after=stage.before)]
    left = UnknownsModel(account.cases, unnarrowed, account.model.binder, None)
    for states in islice(product(*margins), _MOST_CELLS):
        rule = list(product_rules(Measure("independent", tuple(map(equals, claim.args, states)))))[
            -1
        ]
        narrower = left.narrowed(rule)
        if narrower.regions and len(widest(narrower.regions).free) < len(widest(left.regions).free):
            chosen, left = [*chosen, rule], narrower
    return chosen


def _claim(account: OpenWorking, stage: Narrowing, claim: Expr) -> None:
    before, notation, region = stage.before, account.notation, widest(stage.before)
    if not leaves(claim):
        is_setting = claim[0] == "=" and children(claim)[0] in account.letters
        is_setting &= not unknowns_in(children(claim)[-1])
        is_all = stage.after and formula(notation(condition(stage.after))) == formula(
            notation(claim)
        )
        if not stage.after or not (is_setting or is_all):
            account.tell("given", claim=notation(claim))
            equations.conclude(account, stage, is_led=True)
        return
    tests = _comparisons(account.model.without_bounds(claim), stage, account)
    sides = list(dict.fromkeys(side for test in tests for side in test.args))
    quantities = [side for side in sides if leaves(side)]
    levels = [form_in(side) for side in sides if not leaves(side)]
    near = stage.after or before
    formulas: dict[Expr, Any] = {side: account.formula(side, near, region.free) for side in sides}
    is_equation = bool(tests) and all(test.op == "=" for test in tests)
    has_formulas = bool(tests) and None not in formulas.values()
    told = ""
    if is_solved := has_formulas and bool(region.free or (is_equation and len(before) > 4)):
        for test in tests:
            trees = tuple(formulas[side] for side in test.args)
            account.tell("becomes", claim=notation(test))
            told = equations.solve(account, stage, test.op, *trees)
    if quantities and not region.free and not told:
        _try_values(account, stage, quantities, levels)
    elif quantities and region.counts and len(region.free) == 1 and not is_equation:
        _next_wholes(account, stage, quantities, levels, list(formulas.values()))
    if is_led := not is_solved or not (region.free or told):
        account.tell("given", claim=notation(claim))
    if told != "all" or len(tests) > 1:
        equations.conclude(account, stage, is_led)
    account.has_concluded = True
    if len(quantities) == 1 or len(sides) == 2:
        plots.plot(account, quantities, before, stage.after, levels)


def _try_values(
    account: OpenWorking, stage: Narrowing, quantities: list[Expr], levels: list[Any]
) -> None:
    regions, counted = list(stage.before), account.counted(stage.before)
    if len(regions) > tables.MOST_COLUMNS and counted:
        name, ordered = counted
        tables.tell_trend(account, quantities[0], name, ordered)
        regions = tables.neighbours(ordered, stage.after, name) or [ordered[0], ordered[-1]]
    elif len(regions) <= tables.MOST_COLUMNS:
        regions.sort(key=lambda region: list(map(by_size, region.values.values())))
        account.tell("try-each")
    if len(regions) <= tables.MOST_COLUMNS:
        tables.tabulate(account, quantities, regions, levels)


def _next_wholes(
    account: OpenWorking,
    stage: Narrowing,
    quantities: list[Expr],
    levels: list[Any],
    trees: list[Any],
) -> None:
    """Where the two sides meet, and the whole numbers on either side of that."""
    name = widest(stage.before).free[0]
    near = tables.neighbours(stage.before, stage.after, name) if runs(stage.after, name) else []
    if not near or len(near) > tables.MOST_COLUMNS:
        return
    forms = list(map(form_in, trees))
    if len(forms) == 2 and None not in forms and letters_of(gap := forms[0] - forms[1]) == {name}:
        low, high = (near[n].values[name] for n in (0, -1))
        roots = [x for x in real_roots(gap, name) if not x < low and not x > high]
        if roots := [x for x in roots if sign_at(gap, {name: x}) == 0]:
            each = (account.equal(account.notation.name(name), x) for x in roots)
            account.tell("sides-meet", roots=account.say.series(each))
    elif None in forms:
        first, last = (account.value(quantities[0], near[n]) for n in (0, -1))
        key = "rising" if apply("<", [first, last]) else "falling"
        account.tell(
            key, quantity=account.notation(quantities[0]), name=account.notation.name(name)
        )
    account.tell("either-side")
    tables.tabulate(account, quantities, near, levels)
