"""Ten questions on named laws in sympy.stats. The arguments are the laws' parameters."""

import json
import sys

from sympy import Rational, stats
from sympy.stats import E, cdf, density, quantile, variance

rate, trials, mean, sd, life, shape = map(int, sys.argv[1:])
K, B = stats.Poisson("K", rate), stats.Binomial("B", trials, Rational(3, 10))
G, X = stats.Geometric("G", Rational(1, rate)), stats.Normal("X", mean, sd)
T, R = stats.Exponential("T", Rational(1, life)), stats.Beta("R", shape, 3)
# Masses and distribution functions are quicker there than `P`.
poisson, geometric, normal, exponential = density(K), density(G), cdf(X), cdf(T)
answers = [
    poisson(2),
    1 - sum(map(poisson, range(4))),
    cdf(B)[4],
    1 - sum(map(geometric, range(1, 4))),
    normal(mean + 3) - normal(mean - 2),
    quantile(X)(Rational(9, 10)),
    (1 - exponential(12)) / (1 - exponential(5)),
    variance(T),
    stats.P(Rational(1, 2) > R),
    E(R),
]
print(json.dumps([float(answer) for answer in answers]))
