"""The rules that several places name. Any other is declared where it is used."""

from bayesspec.solve.steps.step import Rule

BAYES = Rule("chance.bayes")
BINOMIAL = Rule("chance.binomial")
CASES = Rule("chance.cases")
COMPLEMENT = Rule("chance.complement")
CONTAINS_IMPOSSIBLE = Rule("chance.contains-impossible")
HYPERGEOMETRIC = Rule("chance.hypergeometric")
MULTIPLICATION = Rule("chance.multiplication")
PROPORTION = Rule("chance.proportion")
VARIANCE_OF_SUM = Rule("chance.variance-of-sum")
