"""One screening problem in SymPy. The arguments are three numbers of hundredths."""

import sys

from sympy import Eq, Rational
from sympy.stats import Bernoulli, P

prior, hit, false_alarm = (Rational(int(word), 100) for word in sys.argv[1:])
carrier = Bernoulli("carrier", prior)
found, flagged = Bernoulli("found", hit), Bernoulli("flagged", false_alarm)
print(P(Eq(carrier, 1), Eq(carrier * found + (1 - carrier) * flagged, 1)))
