"""One screening problem in Lea. The arguments are three numbers of hundredths."""

import sys
from fractions import Fraction

# Lea imports these whenever they are installed, and here they are only for other peers.
sys.modules.update(dict.fromkeys(["matplotlib", "numpy", "pandas", "sympy"]))

import lea  # noqa: E402

prior, hit, false_alarm = (lea.event(Fraction(int(word), 100)) for word in sys.argv[1:])
print(Fraction(prior.given(lea.if_(prior, hit, false_alarm)).p(True)))
