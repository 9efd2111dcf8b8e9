"""The rules that several places name. Any other is declared where it is used."""

from bayesspec.solve.steps.step import Rule

ARGMAX = Rule("general.argmax")
ARITHMETIC = Rule("general.arithmetic")
COMPARISON = Rule("general.comparison")
COMPUTED = Rule("general.computed")
DEVIATION = Rule("general.deviation")
DISJOINT = Rule("general.disjoint")
INDEPENDENT = Rule("general.independent")
UNDEFINED = Rule("general.undefined")
