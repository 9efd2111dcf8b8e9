"""Problems about facts, written out or made at random from a hidden distribution."""

from fractions import Fraction
from itertools import product
from pathlib import Path

from bayesspec.core.files import ReadableFolders
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.schema import Spec


def problem(known, events="AB", **sections):
    known = [fact for fact in known.split(";") if fact] if isinstance(known, str) else known
    spec = Spec.model_validate({"facts": {"events": list(events), "known": known}, **sections})
    return BuiltProblem(spec, ReadableFolders(Path(), ()))


def ask(facts, query):
    return facts.answer(facts.bind(query).expr)


class World:
    """A distribution, with events as (text, set of outcomes), apart from the product's code."""

    def __init__(self, random, names):
        self.random, self.names = random, names
        self.outcomes = list(product((False, True), repeat=len(names)))
        sizes = [random.choice([0, 1, 2, 3, 5, 8]) for _ in self.outcomes]
        sizes[random.randrange(len(sizes))] += 1
        self.weights = {
            o: Fraction(n, sum(sizes)) for o, n in zip(self.outcomes, sizes, strict=True)
        }
        self.everything = frozenset(self.outcomes)

    def p(self, outcomes):
        return sum(self.weights[outcome] for outcome in outcomes)

    def event(self, depth=2):
        kind = self.random.choice(["name", "name", "not", "and", "and", "or"]) if depth else "name"
        if kind == "name":
            n = self.random.randrange(len(self.names))
            return self.names[n], frozenset(o for o in self.outcomes if o[n])
        a, first = self.event(depth - 1)
        if kind == "not":
            return f"(not {a})", self.everything - first
        b, second = self.event(depth - 1)
        return f"({a} {kind} {b})", first & second if kind == "and" else first | second

    def measure(self):
        """Its text, and the outcomes of its top and bottom. The bottom is possible here."""
        (a, top), (b, bottom) = self.event(), self.event(1)
        if self.random.random() < 0.3 and self.p(bottom):
            return f"P({a} | {b})", top & bottom, bottom
        return f"P({a})", top, self.everything

    def fact(self, inequalities=0.25):
        """Its text, its relation, and weights w for which it says Σ w × p (relation) 0."""
        text, top, bottom = self.measure()
        value, relation = self.p(top) / self.p(bottom), "="
        if self.random.random() < inequalities:
            relation = self.random.choice(["<=", ">="])
            value += Fraction(self.random.randrange(3), 10) * (1 if relation == "<=" else -1)
        weights = [(o in top) - value * (o in bottom) for o in self.outcomes]
        return f"{text} {relation} {value}", relation, weights
