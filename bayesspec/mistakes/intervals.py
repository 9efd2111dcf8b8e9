"""An event read as one quantity between two bounds, and what is known of that quantity."""

from typing import TYPE_CHECKING, Any, NamedTuple

from bayesspec.numbers.arithmetic import add, ceiling, floor, subtract
from bayesspec.numbers.values import Number, is_number
from bayesspec.query.evaluation import evaluate
from bayesspec.query.functions import MIRRORED
from bayesspec.query.tree import Aggregate, Const, Expr, Op, Var, conjuncts, leaves, op
from bayesspec.solve.problem import BuiltProblem

if TYPE_CHECKING:
    from bayesspec.solve.laws.families import Named


class Comparison(NamedTuple):
    quantity: Expr
    sign: str
    bound: Number


class Interval(NamedTuple):
    """The quantity is within these ends, as they are typed, or else `outside` them."""

    quantity: Expr
    low: Comparison | None
    high: Comparison | None
    outside: bool = False

    def ends(self) -> tuple[Number | None, Number | None]:
        return self.low and self.low.bound, self.high and self.high.bound

    def whole_ends(self) -> tuple[Any, Any]:
        """The least and the greatest whole number within it."""
        low, high = self.low, self.high
        return (
            low and (floor(low.bound) + 1 if low.sign == ">" else ceiling(low.bound)),
            high and (ceiling(high.bound) - 1 if high.sign == "<" else floor(high.bound)),
        )


def comparison(event: Expr) -> Comparison | None:
    """The event as a quantity compared with a number, whichever side that is on."""
    if type(event) is not Op or event.op not in MIRRORED or event.op == "!=":
        return None
    (quantity, bound), sign = event.args, event.op
    if leaves(bound):
        quantity, bound, sign = bound, quantity, MIRRORED[sign]
    value = None if leaves(bound) or not leaves(quantity) else evaluate(bound)
    return Comparison(quantity, sign, value) if is_number(value) else None


def interval(event: Expr) -> Interval | None:
    if type(event) is Op and event.op == "not":
        inner = interval(event.args[0])
        return inner and inner._replace(outside=not inner.outside)
    tests = [test for part in conjuncts(event) if (test := comparison(part))]
    if len(tests) < len(conjuncts(event)) or len({test.quantity for test in tests}) != 1:
        return None
    quantity = tests[0].quantity
    if type(quantity) is Op and quantity.op == "abs":
        return _around(quantity.args[0], tests[0]) if len(tests) == 1 else None
    lows, highs = ([t for t in tests if t.sign[0] in signs] for signs in (">=", "<="))
    if len(lows) > 1 or len(highs) > 1:
        return None
    return Interval(quantity, next(iter(lows), None), next(iter(highs), None))


def _around(gap: Expr, test: Comparison) -> Interval | None:
    """|X − c| compared with a number."""
    has_centre = type(gap) is Op and gap.op == "-" and not leaves(gap.args[1])
    quantity, centre = gap.args if type(gap) is Op and has_centre else (gap, Const(0))
    if test.sign == "=" or not is_number(middle := evaluate(centre)):
        return None
    sign = "<" if test.sign in ("<", ">=") else "<="
    low = Comparison(quantity, MIRRORED[sign], subtract(middle, test.bound))
    high = Comparison(quantity, sign, add(middle, test.bound))
    return Interval(quantity, low, high, test.sign[0] == ">")


def named_law(problem: BuiltProblem, quantity: Expr) -> "Named | None":
    # A problem with unknowns keeps its laws in an example of itself.
    model = (getattr(problem.model, "example", None) or problem).model
    stated_law = getattr(model, "stated_law", None)
    return stated_law(quantity) if stated_law else None


def family_of(problem: BuiltProblem, quantity: Expr) -> str:
    law = named_law(problem, quantity)
    return law.family.name if law else ""


def is_discrete(problem: BuiltProblem, quantity: Expr) -> bool:
    model: Any = problem.model
    return problem.kind.name != "laws" or not model.has_law(quantity) or model.is_whole(quantity)


def trials_of(problem: BuiltProblem, quantity: Expr) -> int:
    """How many trials it counts the successes of; 0 if it is no such count."""
    if type(quantity) is Aggregate:
        return quantity.copies if quantity.op == "count" else 0
    law = named_law(problem, quantity) if type(quantity) is Var else None
    size = law and {"Binomial": "n", "Hypergeometric": "draws"}.get(law.family.name)
    trials = evaluate(law.formula(size)) if law and size else 0
    return trials if type(trials) is int else 0


def successes_of(problem: BuiltProblem, quantity: Expr) -> Expr | None:
    """How many successes it waits for, if it has a law that counts the trials until then."""
    law = named_law(problem, quantity)
    awaited = law and {"Geometric": "1", "NegativeBinomial": "r"}.get(law.family.name)
    return law.formula(awaited) if law and awaited else None


def equal_to(quantity: Expr, value: Number) -> Expr:
    return op("=", quantity, Const(value))
