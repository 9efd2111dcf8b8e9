"""A program that answers each line of JSON with another, by SymPy. `library` runs and stops it.

A formula is a nested list with its operator first. No text in it is ever parsed.
"""

import json
import signal
import sys
from typing import Any

# If whoever started it has gone, it stops by itself, where the system has alarms.
_LONGEST_SECONDS = 60


def serve() -> None:
    import sympy

    operators = {
        "+": sympy.Add,
        "*": sympy.Mul,
        "^": sympy.Pow,
        "exp": sympy.exp,
        "ln": sympy.log,
        "sin": sympy.sin,
        "cos": sympy.cos,
        "arcsin": sympy.asin,
        "arctan": sympy.atan,
        "erf": sympy.erf,
        "factorial": sympy.factorial,
    }
    names = {function: name for name, function in operators.items()}
    constants = {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo, "-inf": -sympy.oo}
    signs = {1: {"positive": True}, -1: {"negative": True}, 0: {"real": True}}

    def built(tree: list[Any]) -> Any:
        head, *args = tree
        if head == "ratio":
            return sympy.Rational(*map(int, args))
        if head == "letter":
            return sympy.Symbol(f"x{int(args[0])}", **signs[args[1]])
        return constants[head] if head in constants else operators[head](*map(built, args))

    def listed(expr: Any) -> list[Any]:
        if expr.is_Rational:
            return ["ratio", int(expr.p), int(expr.q)]
        if expr.is_Symbol:
            return ["letter", int(expr.name[1:])]
        known = [name for name, constant in constants.items() if expr == constant]
        return known or [names[expr.func], *map(listed, expr.args)]

    def real_piece(*pieces: Any) -> Any:
        return next(formula for formula, _ in pieces if not formula.has(sympy.I))

    def antiderivative(form: Any, x: Any) -> Any:
        found = sympy.integrate(form, x, conds="none")
        found = found.replace(sympy.Piecewise, real_piece)
        return found.rewrite(sympy.asinh, sympy.acosh, sympy.atanh, sympy.log)

    def endless_sum(form: Any, x: Any, first: Any) -> Any:
        return sympy.summation(form, (x, first, sympy.oo)).rewrite(
            sympy.sinh, sympy.cosh, sympy.exp
        )

    jobs = {
        "antiderivative": antiderivative,
        "limit": lambda form, x, end, side: sympy.limit(form, x, end, "-" if side > 0 else "+"),
        "sum": endless_sum,
    }
    print(flush=True)
    for line in sys.stdin:
        job, *args = json.loads(line)
        getattr(signal, "alarm", int)(_LONGEST_SECONDS)
        try:
            answer = json.dumps(listed(jobs[job](*map(built, args))))  # type: ignore[operator]
        except Exception:  # SymPy gives up in many ways, and each means the same to us.
            answer = "null"
        getattr(signal, "alarm", int)(0)
        print(answer, flush=True)


if __name__ == "__main__":
    serve()
