"""The names that are set as symbols. A check needs these, and none of the code that sets them."""

import re

LETTER = re.compile(r"([A-Za-zα-ωΑ-Ω])_?([0-9]*)")
GREEK = {"alpha": "α", "beta": "β", "theta": "θ", "lambda": "λ", "mu": "μ", "sigma": "σ"}
