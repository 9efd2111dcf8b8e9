"""What SymPy is asked, and how its answers are checked.

It runs in a process of its own, which is the one way to stop it in time on any thread and system.
"""

import atexit
import json
import subprocess
import sys
import threading
from collections.abc import Hashable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

from bayesspec.numbers.closed import functions as f
from bayesspec.numbers.closed.atoms import Atom, E, Unsolved, estimate
from bayesspec.numbers.closed.forms import (
    ClosedForm,
    add,
    from_number,
    letters_of,
    multiply,
    powers_of,
    term,
    terms_of,
)
from bayesspec.numbers.closed.limits import End
from bayesspec.numbers.closed.quadrature import quadrature, slow_sum
from bayesspec.numbers.closed.roots import Witness, by_part, holds
from bayesspec.numbers.values import INFINITE, MINUS_INFINITE, Infinite, Real, sign

# For one request; and for Python to start and import SymPy.
SECONDS, _STARTING_SECONDS = 2.0, 60
_SENT = ("ln", "sin", "cos", "arcsin", "arctan", "factorial")
_ENDS: dict[str, End] = {"inf": INFINITE, "-inf": MINUS_INFINITE}


class _Worker:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[str] | None = None
        # The awkward parts of the forms on which it ran out of time. It is not given them again.
        self.hopeless: set[frozenset[object]] = set()
        atexit.register(self.stop)

    def ask(self, line: str, awkward: frozenset[object]) -> Any:
        with self.lock:
            if awkward in self.hopeless:
                return None
            with suppress(OSError, ValueError):
                if not self.process:
                    script = Path(__file__).with_name("sympy_worker.py")
                    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
                    self.process = subprocess.Popen(
                        [sys.executable, "-P", script], 1, None, pipe, pipe, nowhere, text=True
                    )
                    self._read(_STARTING_SECONDS)
                print(line, file=self.process.stdin, flush=True)
                return json.loads(self._read(SECONDS))
            self.stop()
            self.hopeless.add(awkward)
            return None

    def _read(self, seconds: float) -> str:
        assert self.process and self.process.stdout
        timer = threading.Timer(seconds, self.process.kill)
        timer.start()
        try:
            return self.process.stdout.readline()
        except BaseException:
            self.stop()
            raise
        finally:
            timer.cancel()

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            with suppress(OSError), process:
                process.kill()


_worker = _Worker()
_asked = lru_cache(maxsize=512)(_worker.ask)


class _Request:
    """SymPy knows a letter, or a constant that it has no name for, only by a number and a sign."""

    def __init__(self, name: Hashable, witness: Witness, inside: Mapping[Hashable, Real]) -> None:
        self.name, self.witness, self.inside = name, witness, inside
        self.atoms = [Atom("letter", (name,))]

    def send(self, job: str, form: Real, *others: End) -> End:
        awkward = frozenset(
            (atom, exponent if atom == E else 0)
            for part in by_part(form, self.name)
            for atom, exponent in part
            if atom.kind != "letter"
        )
        parts = map(self._listed, [form, term([(self.atoms[0], 1)]), *others])
        try:
            answer = _asked(json.dumps([job, *parts]), awkward)
            if answer is None:
                raise Unsolved
            return _ENDS.get(answer[0]) or self._built(answer)
        except (ArithmeticError, ValueError):
            raise Unsolved from None

    def _listed(self, form: End) -> list[Any]:
        if isinstance(form, Infinite):
            return ["inf" if form is INFINITE else "-inf"]
        if type(form) is not ClosedForm:
            return ["ratio", *Fraction(form).as_integer_ratio()]  # type: ignore[arg-type]
        return ["+"] + [
            ["*", self._listed(c)]
            + [["^", self._atom(atom), self._listed(e)] for atom, e in powers_of(monomial)]
            for monomial, c in form.terms.items()
        ]

    def _atom(self, atom: Atom) -> list[Any]:
        if atom.kind in ("e", "pi"):
            return [atom.kind]
        if atom.kind in ("prime", "sum"):
            return self._listed(atom.args[0])
        if atom.kind in _SENT:
            return [atom.kind, self._listed(atom.args[0])]
        if atom.kind != "letter" and holds(atom, self.name):
            raise Unsolved
        if atom not in self.atoms:
            self.atoms.append(atom)
        position = self.atoms.index(atom)
        return ["letter", position, position and self.witness.sign(term([(atom, 1)]))]

    def _built(self, tree: list[Any]) -> Real:
        head, *args = tree
        if head == "ratio":
            return add(Fraction(*args))
        if head == "letter":
            return term([(self.atoms[args[0]], 1)])
        if head in _ENDS:
            raise Unsolved
        parts = [self._built(arg) for arg in args]
        if head == "ln" and self.inside:
            # SymPy writes ln(x) for ln|x|.
            parts[0] *= sign(f.substitute(parts[0], self.inside))
        return _MADE[head](*parts)  # type: ignore[no-any-return]


_MADE: dict[str, Any] = {
    **{kind: f.ATOM_KINDS[kind].make for kind in _SENT},
    "+": add,
    "*": multiply,
    "^": f.power,
    "exp": f.exp,
    "e": lambda: f.exp(1),
    "pi": lambda: f.pi,
    "erf": lambda x: 2 * f.normal_cdf(f.sqrt(2) * x) - 1,
}


def _depth(form: object, name: Hashable) -> int:
    """How many functions of the letter lie one within another."""
    if type(form) is not ClosedForm or name not in form.letters:
        return 0
    return max(
        max(
            (atom.kind not in ("sum", "letter") and holds(atom, name))
            + max((_depth(arg, name) for arg in atom.args), default=0),
            (name in letters_of(exponent)) + holds(atom, name) + _depth(exponent, name)
            if name in letters_of(exponent)
            else 0,
        )
        for monomial in terms_of(form)
        for atom, exponent in monomial
    )


def _require_close(found: Real, expected: Real, digits: int = 11) -> None:
    size = max(abs(estimate(found, 5)), abs(estimate(expected, 5)))
    if abs(estimate(found, 30) - estimate(expected, 30)) > size.scaleb(-digits):
        raise Unsolved


def antiderivative(
    form: Real, name: Hashable, witness: Witness, inside: Mapping[Hashable, Real]
) -> Real:
    """SymPy searches long, and mostly in vain, where one function stands within another."""
    if _depth(form, name) > 1:
        raise Unsolved
    found = _Request(name, witness, inside).send("antiderivative", form)
    if isinstance(found, Infinite):
        raise Unsolved
    try:
        _require_close(f.substitute(f.derivative(found, name), inside), f.substitute(form, inside))
    except ArithmeticError:
        raise Unsolved from None
    return found


def check_integral(value: Real, form: Real, name: Hashable, low: End, high: End) -> None:
    """An antiderivative can have the right slope and yet jump."""
    _require_close(value, quadrature(form, [(name, low, high)]))


def limit(form: Real, name: Hashable, end: End, side: int, witness: Witness) -> End:
    found = _Request(name, witness, {}).send("limit", form, end, side)

    def near(closeness: int) -> Real:
        at = side * closeness if isinstance(end, Infinite) else end - Fraction(side, closeness)
        return witness.value(f.substitute(form, {name: at}))

    try:
        if isinstance(found, Infinite):
            is_right = sign(near(10**9) - near(10**6)) == sign(found)
        else:
            gaps = [abs(estimate(near(n) - witness.value(found), 5)) for n in (10**3, 10**12)]
            is_right = gaps[1] <= gaps[0] / 100
    except ArithmeticError:
        raise Unsolved from None
    if not is_right:
        raise Unsolved
    return found


def endless_sum(form: Real, name: Hashable, first: int) -> End:
    found = _Request(name, Witness(), {}).send("sum", form, first)
    if isinstance(found, Infinite):
        # It diverges as the harmonic series does, or faster.
        near, far = (k * f.substitute(form, {name: k}) * sign(found) for k in (10**3, 10**4))
        if not 0 < estimate(near, 5) < 2 * estimate(far, 5):
            raise Unsolved
    else:
        _require_close(found, from_number(slow_sum(form, name, first)), 8)
    return found
