"""One check for many variants, made in terms of their parameters.

The check of one variant is run on rational functions, and every comparison and divisor is noted
with its sign at that variant. Any other variant with the same signs would take the same path, and
so has the same verdict. Where a sign is 0, the parameters in it are given their numbers instead.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

from flint import fmpq

from bayesspec.core.budget import Budget
from bayesspec.numbers.closed.atoms import Unsolved
from bayesspec.numbers.closed.forms import letter
from bayesspec.numbers.unknowns.field import Field, Polynomial
from bayesspec.numbers.values import Real, Symbolic, open_sign, rational
from bayesspec.query.tree import Const
from bayesspec.spec.parameter_space import ParameterSpace

T = TypeVar("T")

_WORK = 200_000
# Past these, a polynomial is no quicker to evaluate than a variant is to solve.
_MOST_TERMS, _MOST_DEGREE = 300, 200
# A proof takes about as long as solving so many variants. Few are tried unless they save time.
_COST, _FIRST_PROOFS, _SHARE_OF_TIME = 8, 8, 0.2

# A variant's position on each axis.
Positions = Sequence[int]
Test = Callable[[Positions], int]


class _Branching(NamedTuple):
    """Each result of the test leads to another branching, or to a verdict."""

    test: Test
    branches: dict[int, Any]


class _Vanishes(BaseException):
    """A polynomial in the parameters on these axes is 0. No handler of errors may catch this."""


class _DividingField(Field):
    """It tells of each divisor, since one that cancels leaves no trace in the result."""

    on_divisor: Callable[[Polynomial], object]

    def quotient(self, top: Polynomial, bottom: Polynomial) -> Real:
        if not bottom.is_constant():
            self.on_divisor(bottom)
        return super().quotient(top, bottom)


class Proofs(Generic[T]):
    """`judge` takes the parameters' values, and gives None where it would rather have numbers."""

    def __init__(
        self,
        space: ParameterSpace,
        open_names: Collection[str],
        judge: Callable[[Mapping[str, Const]], T | None],
    ) -> None:
        self._space, self._judge = space, judge
        self._names = list(space.axes)
        self._sizes = [axis.size for axis in reversed(space.axes.values())]
        self._shaping = {n for n, name in enumerate(self._names) if name not in open_names}
        self._pins: list[Test] = [itemgetter(n) for n in range(len(self._names))]
        self._numbers: list[dict[int, Any]] = [{} for _ in self._names]
        self._signs: dict[str, Test] = {}
        self._root: dict[int, Any] = {}
        self._credit: float = _COST * _FIRST_PROOFS

    def verdict(self, number: int) -> T | None:
        """What `judge` would say of this variant, or None if it must be solved by itself."""
        positions = []
        for size in self._sizes:
            number, position = divmod(number, size)
            positions.append(position)
        positions.reverse()
        branches, result, passed = self._root, 0, []
        while type(node := branches.get(result)) is _Branching:
            test, branches = node
            result = test(positions)
            passed.append(test)
        if result not in branches and self._credit >= _COST:
            self._credit -= _COST
            tests, node = self._prove(positions)
            for test in (each for each in tests if each not in passed):
                branches[result] = further = _Branching(test, {})
                branches, result = further.branches, test(positions)
            branches[result] = node
        self._credit += _SHARE_OF_TIME if node is None else 1
        return node

    def _prove(self, positions: Positions) -> tuple[dict[Test, None], T | None]:
        """A verdict, with the tests whose results it depends on."""
        tests, pinned = dict[Test, None](), set(self._shaping)
        while True:
            tests |= dict.fromkeys(self._pins[axis] for axis in sorted(pinned))
            try:
                return tests, self._judged(positions, pinned, tests)
            except _Vanishes as zero:
                pinned.update(zero.args)
            except Exception:
                # Whatever cannot take a formula is left to the ordinary check, which reports it.
                return tests, None

    def _judged(self, positions: Positions, pinned: set[int], tests: dict[Test, None]) -> T | None:
        field = _DividingField(list(map(letter, self._names)))

        def sign_of(polynomial: Polynomial) -> int:
            if len(polynomial) > _MOST_TERMS or polynomial.total_degree() > _MOST_DEGREE:
                raise Unsolved
            content, factors = polynomial.factor()
            sign = 1 if content > 0 else -1
            for factor, times in factors:
                tests[test := self._sign_test(factor)] = None
                if not (found := test(positions)):
                    raise _Vanishes(*_axes_of(factor))
                sign *= found ** int(times)
            return sign

        def decide(formula: Symbolic) -> int:
            top, bottom = field.parts(formula)
            return sign_of(top) * sign_of(bottom)

        field.on_divisor = sign_of
        values = {
            name: self._space.axes[name].at(positions[n])
            if n in pinned
            else Const(field.element(field.generators[n]))
            for n, name in enumerate(self._names)
        }
        token = open_sign.set(decide)
        try:
            with Budget(_WORK).shared():
                return self._judge(values)
        finally:
            open_sign.reset(token)

    def _sign_test(self, polynomial: Polynomial) -> Test:
        """It remembers its results, if the polynomial lacks some parameter."""
        axes = _axes_of(polynomial)
        part, known = itemgetter(*axes), dict[object, int]()
        is_shared, point = len(axes) < len(self._names), [fmpq()] * len(self._names)

        def test(positions: Positions) -> int:
            if (sign := known.get(key := part(positions))) is None:
                for axis in axes:
                    position = positions[axis]
                    point[axis] = self._numbers[axis].get(position) or self._number(axis, position)
                value = polynomial(*point)
                sign = 1 if value > 0 else -1 if value else 0
                if is_shared:
                    known[key] = sign
            return sign

        return self._signs.setdefault(str(polynomial), test)

    def _number(self, axis: int, position: int) -> Any:
        value = rational(self._space.axes[self._names[axis]].at(position).value)
        number = self._numbers[axis][position] = fmpq(value.numerator, value.denominator)
        return number


def _axes_of(polynomial: Polynomial) -> list[int]:
    return [axis for axis, degree in enumerate(polynomial.degrees()) if degree > 0]
