"""Closed forms against mpmath, which shares none of their algebra."""

import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest

from bayesspec.numbers.arithmetic import divide
from bayesspec.numbers.closed import functions as f
from bayesspec.numbers.closed import library
from bayesspec.numbers.closed.atoms import Unsolved, estimate
from bayesspec.numbers.closed.forms import letter
from bayesspec.numbers.closed.integrals import integrate
from bayesspec.numbers.closed.roots import RootFinder, Witness
from bayesspec.numbers.closed.series import summed
from bayesspec.numbers.values import INFINITE, MINUS_INFINITE, UNDEFINED

mp = mpmath.MPContext()
mp.dps = 40
x, p = letter("x"), letter("p")
HALF = Fraction(1, 2)


def close(form, expected, digits=25):
    return abs(mp.mpf(str(estimate(form, 35))) - expected) <= abs(expected) * 10**-digits


def test_what_is_rational_comes_out_as_a_fraction():
    a, b = f.exp(-2), f.normal_cdf(Fraction(3, 2))
    assert divide(a, a + b) + divide(b, a + b) == 1
    assert f.sqrt(6) * f.sqrt(Fraction(2, 3)) == 2
    assert f.exp(f.ln(12) - 2 * f.ln(2)) == 3
    assert b + f.normal_cdf(Fraction(-3, 2)) == 1
    assert f.normal_cdf(f.normal_quantile(Fraction(1, 40))) == Fraction(1, 40)
    assert f.sin(f.pi * Fraction(7, 6)) == -HALF
    assert divide(f.factorial(Fraction(7, 2)), f.sqrt(f.pi)) == Fraction(105, 16)
    assert p * p + 2 * p * (1 - p) + f.power(1 - p, 2) == 1
    assert divide(1 - p * p, 1 - p) - p == 1


def test_a_root_of_a_square_is_not_the_thing_squared():
    assert f.substitute(f.sqrt(x * x), {"x": -3}) == 3
    assert f.substitute(f.sqrt(x * p), {"x": -2, "p": -8}) == 4
    assert f.substitute(f.ln(-x), {"x": -1}) == 0


@pytest.mark.parametrize("seed", range(30))
def test_random_arithmetic_agrees_with_decimals(seed):
    rng = random.Random(seed)

    def pair(depth):
        r = Fraction(rng.randint(1, 9), rng.randint(1, 4))
        m = mp.mpf(r.numerator) / r.denominator
        if not depth:
            options = [(r, m), (f.exp(-r), mp.exp(-m)), (f.sqrt(r), mp.sqrt(m)), (f.pi, mp.pi)]
            return rng.choice([*options, (f.normal_cdf(-r), mp.ncdf(-m)), (x, mp.mpf(7) / 5)])
        (a, u), (b, v) = pair(depth - 1), pair(depth - 1)
        options = [(a + b, u + v), (a * b, u * v), (divide(a, b), u / v), (f.sqrt(a), mp.sqrt(u))]
        return rng.choice([*options, (f.power(a + 1, 3) - 1, (u + 1) ** 3 - 1)])

    form, expected = pair(3)
    assert close(f.substitute(form, {"x": Fraction(7, 5)}), expected)


@pytest.mark.parametrize("z", [-300, -40, -16.5, -15, -6.5, -1, 0.3, 7])
def test_the_normal_law_has_every_digit_in_its_tails(z):
    assert close(f.normal_cdf(Fraction(str(z))), mp.ncdf(mp.mpf(str(z))), 30)


@pytest.mark.parametrize("level", ["1e-400", "0.001", "0.4999", "0.975", "0.999999999999"])
def test_the_normal_quantile_undoes_it(level):
    z = estimate(f.normal_quantile(Fraction(level)), 38)
    assert abs(mp.ncdf(mp.mpf(str(z))) / mp.mpf(level) - 1) < 1e-28


def test_digits_that_cancel_are_made_up():
    head = sum(Fraction(1, f.factorial(k)) for k in range(200))
    assert f"{estimate(1 - head * f.exp(-1), 12):.9e}" == "4.687949083e-376"


@pytest.mark.parametrize(
    ("form", "roots"),
    [
        (x * x - 3 * x + 2, [1, 2]),
        (f.exp(-2 * x) - HALF, [f.ln(2) * HALF]),
        (f.power(x, 3) - 2 * x * x - x + 2, [-1, 1, 2]),
        (f.sqrt(1 - x * x) - x, [f.sqrt(HALF)]),
        (f.normal_cdf(x - 1) - HALF, [1]),
        (f.power(2, x) - 8, [3]),
    ],
)
def test_roots(form, roots):
    found = RootFinder("x").roots(form)
    assert all(root in found for root in roots)


@pytest.mark.parametrize(
    ("form", "low", "high", "function"),
    [
        (f.power(x, 3) * f.exp(-2 * x), 1, INFINITE, lambda t: t**3 * mp.exp(-2 * t)),
        (x * f.power(100 + x, -3), 0, INFINITE, lambda t: t / (100 + t) ** 3),
        (x * x * f.exp(x - x * x), MINUS_INFINITE, 1, lambda t: t * t * mp.exp(t - t * t)),
        (f.sqrt(x) * f.exp(-x), 2, 5, lambda t: mp.sqrt(t) * mp.exp(-t)),
        (f.sqrt(x) * f.sqrt(2 - x), 0, HALF, lambda t: mp.sqrt(t * (2 - t))),
        (x * f.ln(x), 0, 2, lambda t: t * mp.ln(t)),
        (x * f.exp(-f.power(x, 3)), 0, INFINITE, lambda t: t * mp.exp(-(t**3))),
        (divide(1, x - 3), 0, 1, lambda t: 1 / (t - 3)),
        (x * f.sqrt(1 - x * x), 0, 1, lambda t: t * mp.sqrt(1 - t * t)),
    ],
)
def test_our_own_integrals(form, low, high, function):
    ends = [{INFINITE: mp.inf, MINUS_INFINITE: -mp.inf, HALF: 0.5}.get(e, e) for e in (low, high)]
    assert close(integrate(form, "x", low, high, Witness()).value, mp.quad(function, ends), 18)


def test_integrals_that_diverge():
    assert integrate(divide(1, x), "x", 1, INFINITE, Witness()).value is INFINITE
    assert integrate(f.power(x, -2), "x", -1, 1, Witness()).value is INFINITE
    assert integrate(divide(1, x), "x", -1, 2, Witness()).value is UNDEFINED
    assert integrate(x * x - f.exp(x), "x", 0, INFINITE, Witness()).value is MINUS_INFINITE


def test_sympy_gives_what_our_rules_cannot():
    whole = integrate(divide(1, 1 + x * x), "x", MINUS_INFINITE, INFINITE, Witness(), True)
    assert whole.value == f.pi
    assert integrate(x * f.sin(x), "x", 0, f.pi, Witness(), True).value == f.pi
    assert summed(f.power(x, -2), "x", 1, INFINITE, Witness(), True) == divide(f.pi * f.pi, 6)
    assert summed(divide(1, x), "x", 1, INFINITE, Witness(), True) is INFINITE


def test_sympy_is_stopped_in_time_on_any_thread(monkeypatch):
    monkeypatch.setattr(library, "SECONDS", 0.1)
    hard = divide(f.power(f.sin(x), 9) * f.ln(x) * f.sqrt(x + 2), f.power(x, 7) + x + 5)
    before = len(library._worker.hopeless)
    with ThreadPoolExecutor() as pool, pytest.raises(Unsolved):
        pool.submit(integrate, hard, "x", 1, 2, Witness(), True).result(60)
    assert len(library._worker.hopeless) == before + 1


@pytest.mark.parametrize(
    ("form", "low", "high", "function"),
    [
        (x * x * f.power(Fraction(2, 3), x), 3, INFINITE, lambda k: k * k * (mp.mpf(2) / 3) ** k),
        (divide(x * f.power(3, x), f.factorial(x)), 4, INFINITE, lambda k: k * 3**k / mp.fac(k)),
        (divide(1, f.factorial(x) * (x + 1)), 0, INFINITE, lambda k: 1 / mp.fac(k + 1)),
        (f.choose(60, x) * x, 20, 45, lambda k: mp.binomial(60, k) * k),
        (
            f.choose(x - 1, 2) * f.power(HALF, x),
            5,
            INFINITE,
            lambda k: mp.binomial(k - 1, 2) / 2**k,
        ),
        (divide(f.power(900, x), f.factorial(x)), 950, INFINITE, lambda k: 900**k / mp.fac(k)),
        (f.power(x, 3), -5, 400, lambda k: k**3),
    ],
)
def test_sums(form, low, high, function):
    last = low + 700 if high is INFINITE else high
    expected = mp.fsum(function(mp.mpf(k)) for k in range(low, last + 1))
    assert close(summed(form, "x", low, high, Witness()), expected)


def test_a_letter_goes_through_a_sum():
    binomial = f.choose(40, x) * f.power(p, x) * f.power(1 - p, 40 - x)
    assert summed(binomial * x, "x", 0, 40, Witness()) == 40 * p
    assert estimate(p * p, 5, {"p": Decimal(3)}) == 9
