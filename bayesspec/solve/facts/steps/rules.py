"""The rules that several places name. Any other is declared where it is used."""

from bayesspec.solve.steps.step import Rule

ALWAYS = Rule("facts.always")
BAYES = Rule("facts.bayes")
COMBINED = Rule("facts.combined")
COMPLEMENT = Rule("facts.complement")
DE_MORGAN = Rule("facts.de-morgan")
DECLARED = Rule("facts.declared")
DIFFERENCE = Rule("facts.difference")
DISJOINT_UNION = Rule("facts.disjoint-union")
EMPTY = Rule("facts.empty")
EXCLUDED = Rule("facts.excluded")
INDICATOR = Rule("facts.indicator")
MULTIPLICATION = Rule("facts.multiplication")
PARTS = Rule("facts.parts")
PRODUCT = Rule("facts.product")
ROOT = Rule("facts.root")
ROOTS = Rule("facts.roots")
SAME = Rule("facts.same")
SAME_BY_FACTS = Rule("facts.same-by-facts")
SOLVED = Rule("facts.solved")
WITHIN_ZERO = Rule("facts.within-zero")
