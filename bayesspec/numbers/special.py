"""Special functions of decimals, to the precision of the decimal context in force.

The normal law's are written out, so that common problems import nothing. The rest are mpmath's.
"""

from collections.abc import Callable
from decimal import Decimal, getcontext, localcontext
from functools import lru_cache
from typing import Any

from bayesspec.numbers.arithmetic import pi_to

_MOST_TERMS = 200_000
# The sine of a number takes as many digits of π as the number has.
_LARGEST_POWER = 200


def pi() -> Decimal:
    return +pi_to(getcontext().prec)


def _normal_density(z: Decimal) -> Decimal:
    return (-z * z / 2).exp() / (2 * pi()).sqrt()


def normal_cdf(z: Decimal) -> Decimal:
    """Φ(z), with every digit right however far out in the lower tail.

    >>> f"{normal_cdf(Decimal(-40)):.9e}"
    '3.655893541e-350'
    """
    return 1 - normal_cdf(-z) if z > 0 else _lower_tail(z, getcontext().prec)


@lru_cache(maxsize=1024)
def _lower_tail(z: Decimal, digits: int) -> Decimal:
    # Far out, the asymptotic series has enough digits. Nearer, the power series cancels z²/4.6.
    is_far = z * z > 5 * digits + 20
    with localcontext(prec=digits + 5 + (0 if is_far else int(z * z / 4))):
        total, term, odd = Decimal(0), -1 / z if is_far else z, 1
        while total + term != total and not (is_far and odd > z * z):
            total += term
            term *= -odd / (z * z) if is_far else z * z / (odd + 2)
            odd += 2
        result = _normal_density(z) * total + (0 if is_far else Decimal("0.5"))
    return +result


def normal_quantile(p: Decimal) -> Decimal:
    """Newton's method on ln Φ, which is concave, so that it rises steadily to the root."""
    if not 0 < p < 1:
        raise ArithmeticError
    if 2 * p >= 1:
        return Decimal(0) if 2 * p == 1 else -normal_quantile(1 - p)
    z, tolerance = -(-2 * p.ln()).sqrt(), Decimal(1).scaleb(-getcontext().prec // 2 - 2)
    while True:
        below = normal_cdf(z)
        z += (step := (p / below).ln() * below / _normal_density(z))
        if step < tolerance:
            return z


@lru_cache(maxsize=16)
def mpmath_at(digits: int) -> Any:
    """A context that keeps one precision, so that threads cannot disturb each other's."""
    import mpmath

    context = mpmath.MPContext()
    context.dps = digits
    return context


def _by_mpmath(formula: Callable[..., Any]) -> Callable[..., Decimal]:
    def value(*args: Decimal) -> Decimal:
        if any(arg.adjusted() > _LARGEST_POWER for arg in args):
            raise ArithmeticError
        mp = mpmath_at(getcontext().prec + 10)
        try:
            result = formula(mp, *(mp.mpf(str(arg)) for arg in args))
        except (ValueError, mp.NoConvergence):
            raise ArithmeticError from None
        if not isinstance(result, mp.mpf) or not mp.isfinite(result):
            raise ArithmeticError
        return +Decimal(str(result))

    return value


def _beta_cdf(mp: Any, a: Any, b: Any, x: Any) -> Any:
    """A series of positive terms, which is short below the mean."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_cdf(mp, b, a, 1 - x)
    series = mp.hyper([a + b, 1], [a + 1], x, maxterms=_MOST_TERMS, force_series=True)
    return x**a * (1 - x) ** b / (a * mp.beta(a, b)) * series


SPECIAL: dict[str, Callable[..., Decimal]] = {
    "pi": pi,
    "e": lambda: Decimal(1).exp(),
    "ln": Decimal.ln,
    "Phi": normal_cdf,
    "invPhi": normal_quantile,
    "sin": _by_mpmath(lambda mp, x: mp.sin(x)),
    "cos": _by_mpmath(lambda mp, x: mp.cos(x)),
    "arcsin": _by_mpmath(lambda mp, x: mp.asin(x)),
    "arctan": _by_mpmath(lambda mp, x: mp.atan(x)),
    "factorial": _by_mpmath(lambda mp, x: mp.factorial(x)),
    "beta-cdf": _by_mpmath(_beta_cdf),
    "gamma-cdf": _by_mpmath(lambda mp, a, x: mp.gammainc(a, 0, x, regularized=True)),
    "gamma-tail": _by_mpmath(lambda mp, a, x: mp.gammainc(a, x, regularized=True)),
}
