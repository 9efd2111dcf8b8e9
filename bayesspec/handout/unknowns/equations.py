"""An equation or an inequality in the unknowns: simplified, solved, and its roots sifted."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from bayesspec.core.errors import SpecError
from bayesspec.document.nodes import Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.unknowns.account import OpenWorking, form_in, values_at, widest
from bayesspec.numbers.arithmetic import compare
from bayesspec.numbers.closed.forms import expanded, letters_of, multiply, whole_power
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.closed.roots import coefficients
from bayesspec.numbers.unknowns.cells import sign_at
from bayesspec.numbers.unknowns.factors import factorized, guards
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.unknowns.roots import real_roots
from bayesspec.numbers.values import is_number, is_open, sign
from bayesspec.query.tree import Const, Expr, op, product_of
from bayesspec.solve.unknowns.answers import condition
from bayesspec.solve.unknowns.model import Narrowing
from bayesspec.solve.unknowns.spelling import in_factors, sum_tree

# How far a solution has been told: not at all, to its roots, or to all the values that are left.
Told = Literal["", "roots", "all"]
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_HIGHEST_EXPANDED, _MOST_ROOTS = 3, 6


def solve(account: OpenWorking, stage: Narrowing, relation: str, left: Expr, right: Expr) -> Told:
    """The words that lead up to the relation have been said."""
    show, notation = account.show, account.notation
    show(notation(op(relation, left, right)))
    gap = form_in(op("-", left, right))
    if gap is None or not letters_of(gap) or not factorized(gap).content:
        return ""
    region = widest(stage.before)
    gap = region.of(gap) if region.free else gap
    names = sorted(letters_of(gap))
    with suppress(SpecError):
        if len(names) == 1:
            if not _isolate(account, relation, left, right):
                _simplify(account, region, relation, gap, notation(op(relation, left, right)))
            if relation == "=":
                return _roots(account, stage, names[0], gap)
    return ""


def _isolate(account: OpenWorking, relation: str, left: Any, right: Expr) -> bool:
    """1 − xⁿ = c is xⁿ = 1 − c, which a root or a logarithm solves."""
    level = form_in(right)
    if left[0] != "-" or left.args[0] != Const(1) or left.args[1][0] not in ("^", "exp"):
        return False
    if level is None or is_open(level):
        return False
    account.tell("that-is")
    account.show(account.notation(op(_TURNED[relation], left.args[1], Const(1 - level))))
    return True


def _simplify(
    account: OpenWorking, region: ValueRegion, relation: str, gap: Any, shown: object
) -> None:
    """To a polynomial and its factors, without those that cannot be 0 or change the sign."""
    found, (name,) = factorized(gap), letters_of(gap)
    direction, kept = sign(found.content), []
    for factor, times in found.powers:
        if relation == "=" and (times < 0 or not list(guards(factor))):
            continue
        if relation != "=" and (steady := _steady_sign(account, region, factor)):
            direction *= steady ** (times % 2)
        else:
            kept.append((factor, times))
    polynomial = expanded(multiply(*(whole_power(factor, abs(n)) for factor, n in kept)))
    degree = len(coefficients(polynomial, name) or ()) - 1
    if degree < 2 or any(times < 0 for _, times in kept):
        if relation != "=" and found.is_plain and len(found.powers) > 1:
            account.tell("that-is")
            factored = in_factors(gap, values_at(region))
            account.show(account.notation(op(relation, factored, Const(0))))
        return
    relation = relation if direction > 0 else _TURNED[relation]
    powers = [op("^", sum_tree(f), Const(n)) if n > 1 else sum_tree(f) for f, n in kept]
    trees = [sum_tree(polynomial)] * (degree <= _HIGHEST_EXPANDED or len(kept) == 1 == kept[0][1])
    trees += [product_of(sorted(powers, key=lambda tree: type(tree) is not Const))]
    lines = [account.notation(op(relation, tree, Const(0))) for tree in trees]
    lines = [line for line in dict.fromkeys(lines) if line != shown]
    for line, key in zip(lines, ("that-is", "or"), strict=False):
        account.tell(key)
        account.show(line)


def _steady_sign(account: OpenWorking, region: ValueRegion, factor: Any) -> int:
    if not letters_of(factor) or not region.free:
        return 0 if letters_of(factor) else sign(factor)
    part, found = next(account.cases.over([region], lambda each: each.sign(factor)))
    return found if part is region else 0


def _roots(account: OpenWorking, stage: Narrowing, name: str, gap: Any) -> Told:
    roots = [x for x in real_roots(factorized(gap).top, name) if sign_at(gap, {name: x}) == 0]
    letter = account.notation.name(name)
    if not roots:
        account.tell("no-root")
    if not roots or len(roots) > _MOST_ROOTS:
        return "" if roots else "roots"
    kept = [r.values[name] for r in stage.after if not is_open(r.values[name])]
    rejected = [x for x in roots if all(compare(x, value) for value in kept)]
    each = (account.equal(letter, x, in_full=x in rejected or len(roots) == 1) for x in roots)
    account.tell("roots", n=len(roots), roots=account.say.series(each, "or"))
    reasons: dict[Text, list[Any]] = {}
    for root in rejected:
        reasons.setdefault(_reason(account, stage, name, root), []).append(root)
    for reason, some in reasons.items():
        listed = account.say.series(account.equal(letter, x, in_full=False) for x in some)
        account.tell("rejected", n=len(some), roots=listed, reason=reason)
    return "all" if not rejected and len(account.cases.names) == 1 else "roots"


def _reason(account: OpenWorking, stage: Narrowing, name: str, root: Any) -> Text:
    """The first thing that is wrong with a value."""
    cases, say = account.cases, account.say
    region = widest(stage.before)
    formulas = region.values if name in region.free else {**region.values, name: root}
    with suppress(ArithmeticError, SpecError):
        values = {n: substitute(x, {name: root}) for n, x in formulas.items()}
        for word in cases.names:
            if word in cases.whole and not is_open(values[word]) and type(values[word]) is not int:
                return say("unknowns.not-whole", name=account.notation.name(word))
        there = ValueRegion(values, cases.whole)
        for earlier in account.model.stages[: account.model.stages.index(stage) + 1]:
            if earlier.claim is None and (text := _fault(account, there)):
                return text
            if earlier.claim is not None and account.value(earlier.claim, there) is not True:
                return say("unknowns.breaks", claim=account.notation(earlier.claim))
    return say("unknowns.not-allowed")


def _fault(account: OpenWorking, region: ValueRegion) -> Text:
    try:
        account.cases.problem_at(values_at(region))
    except SpecError as failure:
        numbers: Sequence[Any] = [
            f.details["number"] for f in failure.faults if "number" in f.details
        ]
        if numbers and is_number(value := numbers[0].value):
            key = "negative" if sign(value) < 0 else "above-one"
            return account.say(f"unknowns.{key}", number=account.forms(value)[0][1])
        is_density = any("at" in fault.details for fault in failure.faults)
        return account.say("unknowns.negative-density" if is_density else "unknowns.invalid")
    return ()


def conclude(account: OpenWorking, stage: Narrowing, is_led: bool = False) -> None:
    """What is left. If it `is_led`, a clause with “since” comes before it."""
    account.has_concluded = True
    if not stage.after:
        account.tell("then-none" if is_led else "none-left")
    else:
        account.tell("then-so" if is_led else "so", what=_left(account, stage))


def _left(account: OpenWorking, stage: Narrowing) -> Filling:
    regions = stage.after
    region, before = widest(regions), widest(stage.before)
    fixed = {
        n: x for n, x in region.values.items() if n not in region.free and x != before.values[n]
    }
    if len(regions) == 1 and not region.free:
        return account.setting(region.values, in_full=True)
    alike = all(each.free != region.free or each.values == region.values for each in regions)
    if region.free and fixed and alike and len(region.free) < len(before.free):
        return account.setting(fixed)
    if not region.free and len(region.values) > 1 and len(regions) <= _MOST_ROOTS:
        return account.say.series((account.setting(r.values) for r in regions), "or")
    return account.notation(condition(regions))
