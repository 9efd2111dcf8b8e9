"""Random problems against SciPy's distributions, its quadrature, and simulation."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, stats

from tests.solve.laws.shorthand import is_close, problem


def laws(rng):
    p, n = rng.randint(1, 19) / 20, rng.choice([1, 7, 60, 900])
    a, b, r = rng.randint(3, 60) / 10, rng.randint(3, 60) / 10, rng.randint(1, 6)
    low, good = rng.randint(-9, 9), rng.randint(1, 700)
    urn = f"population = {good + n + 3}, successes = {good}, draws = {n}"
    return {
        f"Bernoulli({p})": stats.bernoulli(p),
        f"Binomial({n}, {p})": stats.binom(n, p),
        f"Hypergeometric({urn})": stats.hypergeom(good + n + 3, good, n),
        f"Geometric({p})": stats.geom(p),
        f"NegativeBinomial({r}, {p})": stats.nbinom(r, p, loc=r),
        f"Poisson({a * n:.1f})": stats.poisson(round(a * n, 1)),
        f"DiscreteUniform({low}, {low + n})": stats.randint(low, low + n + 1),
        f"Uniform({low}, {low} + {a})": stats.uniform(low, a),
        f"Exponential(rate = {a})": stats.expon(scale=1 / a),
        f"Exponential(mean = {a})": stats.expon(scale=a),
        f"Normal({low}, sd = {a})": stats.norm(low, a),
        f"Normal({low}, variance = {a})": stats.norm(low, math.sqrt(a)),
        f"Beta({a}, {b})": stats.beta(a, b),
        f"Beta({r}, {n})": stats.beta(r, n),
        f"Gamma({a}, rate = {b})": stats.gamma(a, scale=1 / b),
        f"Gamma({r}, scale = {b})": stats.gamma(r, scale=b),
    }


@pytest.mark.parametrize("position", range(16))
@pytest.mark.parametrize("seed", range(2))
def test_every_law_agrees_with_scipy(seed, position):
    rng = random.Random(seed)
    text, law = list(laws(rng).items())[position]
    ask, level = problem(f"X ~ {text}").ask, rng.randint(1, 98) / 99
    x, y = (float(f"{law.ppf(q):.4g}") for q in (0.3, 0.999))
    height = law.pmf(x) if hasattr(law, "pmf") else law.pdf(x)
    assert is_close(ask("E(X)"), law.mean())
    assert is_close(ask("Var(X)"), law.var())
    assert is_close(ask(f"P(X <= {x})"), law.cdf(x), 9)
    assert is_close(ask(f"P(X > {y})"), law.sf(y), 8)
    assert is_close(ask(f"density(X = {x})"), height, 9)
    assert is_close(ask(f"quantile(X, {level})"), law.ppf(level), 8)
    assert is_close(ask("E(X^3)"), law.moment(3), 7)


@pytest.mark.parametrize("seed", range(20))
def test_random_densities_agree_with_quadrature(seed):
    rng = random.Random(seed)
    a, b, c, n = (rng.randint(1, 5) for _ in range(4))
    rate, end = rng.choice([0, 1, 3]), rng.choice([2, 7, math.inf])
    rate, cut = rate or int(end == math.inf), rng.randint(1, 19) / 10
    formula = f"if(X < {cut}, {a} + {b}X^{n}, {c}X) * exp(-{rate}X)"
    ask = problem(f"X ~ {formula} on 0 < X < {end} !").ask

    def area(g, low=0):
        def f(x):
            return g(x) * (a + b * x**n if x < cut else c * x) * math.exp(-rate * x)

        ends = sorted({low, max(low, cut), 2, end})
        return sum(integrate.quad(f, *pair, epsabs=1e-13)[0] for pair in pairwise(ends))

    whole = area(lambda x: 1)
    assert is_close(ask("E(X^2)"), area(lambda x: x * x) / whole, 8)
    assert is_close(ask("E(X | X^2 > 1.44)"), area(lambda x: x, 1.2) / area(lambda x: 1, 1.2), 8)
    assert is_close(ask("P(X > 1)"), area(lambda x: 1, 1) / whole, 8)


@pytest.mark.parametrize("seed", range(12))
def test_random_regions_agree_with_quadrature(seed):
    rng = random.Random(seed)
    a, b, m, n = (rng.randint(1, 3) for _ in range(4))
    p, q, r = rng.choice([-2, -1, 1, 3]), rng.randint(1, 3), rng.randint(1, 4)
    density = f'density = "{a}X^{m} + {b}Y^{n}", where = "0 < X < 2 and 0 < Y < 1 + X"'
    ask = problem(f'joint.p = {{ of = ["X", "Y"], {density}, normalize = true }}').ask

    def area(top, g=lambda x, y: 1):
        def inner(x):
            return integrate.quad(lambda y: g(x, y) * (a * x**m + b * y**n), 0, top(x))[0]

        kinks = [x for x in (r / p, (r - q) / ((p + q) or 1e-9)) if 0 < x < 2]
        return integrate.quad(inner, 0, 2, points=kinks)[0]

    whole = area(lambda x: 1 + x)
    below = area(lambda x: max(0, min(1 + x, (r - p * x) / q)))
    assert is_close(ask(f"P({p} * X + {q}Y < {r})"), below / whole, 8)
    assert is_close(ask("E(XY)"), area(lambda x: 1 + x, lambda x, y: x * y) / whole, 8)
    step = ask("P(1.2999999 < X + Y < 1.3000001)") * 5_000_000
    assert is_close(ask("density(X + Y = 1.3)"), float(step), 8)


def agrees(value, samples):
    return abs(float(value) - np.mean(samples)) <= 4.5 * np.std(samples) / math.sqrt(len(samples))


@pytest.mark.parametrize("seed", range(3))
def test_mixtures_and_posteriors_agree_with_simulation(seed):
    rng, size = np.random.default_rng(seed), 200_000
    a, b, n = (int(k) for k in rng.integers(2, 6, 3))
    ask = problem(
        f"""t ~ Beta({a}, {b}); k[3] | t ~ Binomial({n}, t); L ~ Gamma({a}, rate = 2);
        N | L ~ Poisson(L); M | N ~ Binomial(N, 0.3); group.side.p = {{ left = 0.3, right = 0.7 }};
        variable.H = {{ given = "side", law = {{ left = "N({a}, sd = 2)", right = "U(0, {b})" }} }};
        table.rings = {{ given = "H > 1", p = {{ true = 0.9, false = 0.2 }} }}"""
    ).ask
    t, rate = rng.beta(a, b, size), rng.gamma(a, 1 / 2, size)
    k, count = rng.binomial(n, t, (3, size)), rng.poisson(rate)
    kept, left = rng.binomial(count, 0.3), rng.random(size) < 0.3
    height = np.where(left, rng.normal(a, 2, size), rng.uniform(0, b, size))
    rings = rng.random(size) < np.where(height > 1, 0.9, 0.2)
    assert agrees(ask("E(t | k[1] = 1, k[2] = 2)"), t[(k[0] == 1) & (k[1] == 2)])
    assert agrees(ask("P(k[3] > 1 | sum(k[1..2]) = 3)"), k[2][k[0] + k[1] == 3] > 1)
    assert agrees(ask("E(max(k))"), k.max(axis=0))
    assert agrees(ask("P(L > 1 | N >= 2)"), rate[count >= 2] > 1)
    assert agrees(ask("E(L | M = 1)"), rate[kept == 1])
    assert agrees(ask("P(left | not rings)"), left[~rings])
    assert agrees(ask("E(H | rings)"), height[rings])
    assert agrees(ask("P(left | H = 1.5)"), left[abs(height - 1.5) < 0.03])
