"""The rules that several places name. Any other is declared where it is used."""

from bayesspec.solve.steps.step import Rule

ADDITION = Rule("methods.addition")
AT_LEAST_ONE = Rule("methods.at-least-one")
BAYES = Rule("methods.bayes")
BINOMIAL = Rule("methods.binomial")
BY_LAW = Rule("methods.by-law")
CASES = Rule("methods.cases")
CERTAINTY = Rule("methods.certainty")
COMPLEMENT = Rule("methods.complement")
CONDITIONAL = Rule("methods.conditional")
COUNTING = Rule("methods.counting")
EXTREME = Rule("methods.extreme")
# No method applies, and the solver's table stands in for one.
FROM_TABLE = Rule("methods.from-table")
HYPERGEOMETRIC = Rule("methods.hypergeometric")
INCLUSION_EXCLUSION = Rule("methods.inclusion-exclusion")
INDEPENDENT = Rule("methods.independent")
INDEPENDENT_GIVEN = Rule("methods.independent-given")
INDICATORS = Rule("methods.indicators")
LINEARITY = Rule("methods.linearity")
LISTING = Rule("methods.listing")
MULTIPLICATION = Rule("methods.multiplication")
PROPORTION = Rule("methods.proportion")
READ_OFF = Rule("methods.read-off")
# One measure is another, in other words.
RESTATED = Rule("methods.restated")
VALUES = Rule("methods.values")

# A short step by one of these may be put inside the formula that uses it.
SMALL = (
    *(
        AT_LEAST_ONE,
        BINOMIAL,
        CERTAINTY,
        COMPLEMENT,
        COUNTING,
        EXTREME,
        HYPERGEOMETRIC,
        INDEPENDENT,
    ),
    *(INDEPENDENT_GIVEN, MULTIPLICATION, PROPORTION, READ_OFF, RESTATED, VALUES),
)
