"""A formula in an index: the recurrence, and its solution."""

from typing import Any

from bayesspec.document.maths import Letter, Maths, Scripted, Sign, row
from bayesspec.document.symbols import subscripted
from bayesspec.handout.unknowns.account import OpenWorking, values_at
from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed.forms import letter, multiply, whole_power
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.unknowns.factors import released
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Symbol,
    Timed,
    children,
    op,
    product_of,
    sum_of,
)
from bayesspec.solve.process.engine.monitor import untimed
from bayesspec.solve.unknowns.formulas import with_values
from bayesspec.solve.unknowns.spelling import formula_tree, sum_tree

_HIGHEST_ORDER = 8


class IndexedWorking(OpenWorking):
    def by_recurrence(self, measure: Expr, region: ValueRegion) -> None:
        _tell_recurrence(self, measure, region)


def _tell_recurrence(account: OpenWorking, measure: Expr, region: ValueRegion) -> None:
    assert type(measure) is Measure
    if not _as_a_sum(account, measure, region):
        found, first, terms = region.results["recurrence", measure]
        sequence = _Sequence(account, region)
        account.tell("write-term", term=sequence.term(0), quantity=account.notation(measure))
        if not sequence.by_first_order(measure, first, terms[0]):
            sequence.by_roots(found, first, terms)
    tree = formula_tree(region.results[measure], values_at(region))
    account.show(account.notation(measure), ("=", account.notation(tree)))


def _as_a_sum(account: OpenWorking, measure: Measure, region: ValueRegion) -> bool:
    """The mean of a count over a stretch is the sum of its terms' probabilities."""
    (total,), name = measure.args, region.free[0]
    if measure.kind != "E" or type(total) is not Aggregate or total.op not in ("count", "sum"):
        return False
    starts = [x.when for x in _timed(total.arg) if x.kind == "each"]
    last: Any = starts[0][0] + total.copies - 1 if len(set(starts)) == 1 else None  # type: ignore[operator]
    if last != letter(name):
        return False
    each = Measure("P" if total.op == "count" else "E", (_at(total.arg, Const(last)),))
    if (tree := account.formula(each, [region])) is None:
        return False
    index = "i" if "i" not in region.values else "j"
    sign = Scripted(
        Sign("∑"),
        row(Letter(index), Sign("="), account.notation(starts[0])),
        account.notation(Const(last)),
    )

    def summed(expr: Expr) -> Maths:
        renamed = with_values(expr, lambda form: substitute(form, {name: letter(index)}))
        return row(sign, account.notation(op("*", renamed)))

    account.tell("by-linearity")
    account.show(account.notation(measure), ("=", summed(each)), ("=", summed(tree)))
    account.tell("sum-series")
    return True


def _timed(expr: Expr) -> list[Timed]:
    return [expr] if type(expr) is Timed else [x for child in children(expr) for x in _timed(child)]


def _at(expr: Expr, when: Expr) -> Expr:
    if type(expr) is Op:
        return Op(expr.op, tuple(_at(arg, when) for arg in expr.args))
    return Timed("at", expr.arg, when) if type(expr) is Timed else expr


class _Sequence:
    def __init__(self, account: OpenWorking, region: ValueRegion) -> None:
        self.account, self.region, self.name = account, region, region.free[0]
        self.letter = next(each for each in "aubv" if each not in region.values)

    def symbol(self, index: Any) -> Expr:
        return Symbol(self.letter, (Const(index),))

    def term(self, later: int) -> Maths:
        index = self.account.notation(Const(letter(self.name) + later))
        return subscripted(Letter(self.letter), index)

    def tree(self, number: Any) -> Expr:
        return formula_tree(number, values_at(self.region))

    def _entering(self, measure: Measure) -> tuple[Any, Any] | None:
        """The chance that the event holds next, from a state where it holds and where it fails."""
        timed = _timed(measure.args[0])
        if measure.kind != "P" or {(x.kind, x.when) for x in timed} != {
            ("at", Const(letter(self.name)))
        }:
            return None
        cases = self.account.cases

        def chances(region: ValueRegion) -> dict[bool, set[Any]]:
            problem, taken = cases.problem(region)
            model: Any = problem.model
            read = model.reader((with_values(untimed(measure.args[0]), taken),))
            matrix = model.space.matrix(model.roots())
            holds = {state: read(model.space.states[state]).get((True,), 0) for state in matrix}
            found: dict[bool, set[Any]] = {}
            for state, targets in matrix.items():
                chance = sum(p * holds[target] for target, p in targets.items())
                found.setdefault(holds[state], set()).add(released(chance))
            return found

        found = next(cases.over([self.region], chances))[1]
        is_lumped = found.keys() == {0, 1} and all(len(each) == 1 for each in found.values())
        return (found[True].pop(), found[False].pop()) if is_lumped else None

    def by_first_order(self, measure: Measure, first: int, start: Any) -> bool:
        """Total probability gives aₙ₊₁ = r aₙ + c, and a fixed point makes that geometric."""
        if not (found := self._entering(measure)) or found[0] == found[1] or found == (1, 0):
            return False
        account, notation, n = self.account, self.account.notation, letter(self.name)
        (stay, enter), now, later = found, self.symbol(n), self.symbol(n + 1)
        ratio = stay - enter
        level = divide(enter, 1 - ratio)
        parts = [(stay, now), (enter, op("-", Const(1), now))]
        total = sum_of(_times(self.tree(p), x) for p, x in parts if p)
        line = _times(self.tree(ratio), now)
        line = op("+", line, self.tree(enter)) if enter else line
        account.tell("by-last-state", name=notation.name(self.name))
        account.show(notation(later), ("=", notation(total)), ("=", notation(line)))
        gap, first_gap = (
            op("-", x, self.tree(level)) if level else x for x in (now, self.symbol(first))
        )
        if level:
            account.tell("fixed-point")
            shifted = _times(self.tree(ratio), gap)
            account.show(notation(op("-", later, self.tree(level))), ("=", notation(shifted)))
        account.tell(
            "geometric",
            start=account.equal(notation(self.symbol(first)), start),
            sequence=notation(gap),
            first=account.equal(notation(first_gap), start - level),
            ratio=account.forms(ratio)[0][1],
        )
        return True

    def by_roots(self, found: Any, first: int, terms: list[Any]) -> None:
        account, notation, n = self.account, self.account.notation, letter(self.name)
        order = len(found.weights)
        if not order or order > _HIGHEST_ORDER or not all(map(is_number, terms)):
            return account.tell("then")
        earlier = [
            (w, self.symbol(n + order - k)) for k, w in enumerate(found.weights, start=1) if w
        ]
        total = _times(self.tree(earlier[0][0]), earlier[0][1])
        for weight, symbol in earlier[1:]:
            is_less = not getattr(weight, "is_open", False) and weight < 0
            total = op(
                "-" if is_less else "+",
                total,
                _times(self.tree(-weight if is_less else weight), symbol),
            )
        account.tell("obeys" if account.cases.kind.name == "process" else "obeys-plain")
        account.show(notation(self.symbol(n + order)), ("=", notation(total)))
        x = letter("x" if "x" not in self.region.values else "t")
        powers = (
            multiply(-w, whole_power(x, order - k)) for k, w in enumerate(found.weights, start=1)
        )
        polynomial = sum(powers, whole_power(x, order))
        summands = []
        for place, root in enumerate(found.roots):
            rising = whole_power(n, found.roots[:place].count(root))
            factors = [Symbol("c", (Const(place + 1),)), self.tree(rising)]
            factors += [op("^", self.tree(root), Const(n))] * (root != 1)
            summands.append(product_of(each for each in factors if each != Const(1)))
        account.tell(
            "characteristic",
            equation=notation(op("=", sum_tree(polynomial), Const(0))),
            roots=account.say.series(account.forms(root)[0][1] for root in found.roots),
        )
        account.show(self.term(0), ("=", notation(sum_of(summands))))
        known = range(found.start, found.start + order)
        values = (account.equal(notation(self.symbol(k)), terms[k - first]) for k in known)
        return account.tell("first-terms", values=account.say.series(values))


def _times(factor: Expr, other: Expr) -> Expr:
    return other if factor == Const(1) else op("*", factor, other)
