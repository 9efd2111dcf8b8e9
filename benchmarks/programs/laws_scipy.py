"""Ten questions on named laws in scipy.stats. The arguments are the laws' parameters."""

import json
import sys

from scipy import stats

rate, trials, mean, sd, life, shape = map(int, sys.argv[1:])
K, B, G = stats.poisson(rate), stats.binom(trials, 0.3), stats.geom(1 / rate)
X, T, R = stats.norm(mean, sd), stats.expon(scale=life), stats.beta(shape, 3)
answers = [K.pmf(2), K.sf(3), B.cdf(4), G.sf(3), X.cdf(mean + 3) - X.cdf(mean - 2)]
answers += [X.ppf(0.9), T.sf(12) / T.sf(5), T.var(), R.cdf(0.5), R.mean()]
print(json.dumps([float(answer) for answer in answers]))
