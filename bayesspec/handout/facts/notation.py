"""Notation that only problems about facts need: bounds, relations, and an unknown x."""

from bayesspec.document import maths as m
from bayesspec.document.maths import Maths, Sign, Words, row
from bayesspec.document.nodes import Formula, Text
from bayesspec.handout.narration.notation import SIGNS, SPACE, Notation, Values, in_maths
from bayesspec.query.tree import Const, Expr, Measure, Op, Symbol, conjuncts, leaves, negation
from bayesspec.solve.facts.steps.events import is_joined, is_plain

_RELATIONS = ("independent", "disjoint", "partition", "implies")


class FactsNotation(Notation):
    def __call__(self, expr: Expr, values: Values | None = None) -> Maths:
        """A bound that stands alone is in words; within a formula it is inf or sup."""
        if type(expr) is Measure and expr.kind in ("lower", "upper") and not values:
            return in_maths(self.say(f"facts.{expr.kind}-of", subject=self(expr.args[0])))
        return super().__call__(expr, values)

    def claim(self, claim: Expr) -> Text:
        """A fact or a question, in words where it is a relation between events."""
        if type(claim) is not Measure or claim.kind not in _RELATIONS:
            return (Formula(self(claim)),)
        say, events = self.say, [self(event) for event in claim.args]
        several = {"independent": "mutual", "disjoint": "pairwise"} if events[2:] else {}
        key = f"facts.say-{several.get(claim.kind, claim.kind)}"
        text = say(key, events=say.series(events), first=events[0], second=events[1])
        return say("facts.say-given", given=self(claim.given), claim=text) if claim.given else text

    def legend(self, event: Expr) -> str:
        """An event for a legend, in words if it would need bars, which plain text sets badly."""
        parts = conjuncts(event)
        absent = [self.text(negation(part)) for part in parts if is_joined(part, "not")]
        if not absent or not is_plain(event):
            return self.text(event)
        present = [self.text(part) for part in parts if not is_joined(part, "not")]
        text = self.say(
            "facts.but-not" if present else "facts.none",
            present=self.say.series(present),
            absent=self.say.series(absent, "nor"),
        )
        return "".join(map(str, text))

    def _measure(self, measure: Measure) -> Maths:
        if measure.kind in ("lower", "upper"):
            inner = self(measure.args[0])
            inner = inner if type(measure.args[0]) is Measure else m.Fenced(inner, "[", "]")
            return row(Words(("inf" if measure.kind == "lower" else "sup") + SPACE), inner)
        if measure.kind in _RELATIONS:
            return in_maths(self.claim(measure))
        return super()._measure(measure)

    def _operation(self, expr: Op, values: Values) -> tuple[Maths, int]:
        maths, level = super()._operation(expr, values)
        return self._chained(expr) or maths, level

    def _chained(self, claim: Op) -> Maths | None:
        """`P(A) = P(B) = 1/4`, which is bound as two comparisons."""
        links = [arg for arg in claim.args if type(arg) is Op and arg.op in SIGNS]
        if claim.op != "and" or len(links) < len(claim.args):
            return None
        if any(type(leaf) is not Measure for leaf in leaves(claim)):
            return None
        first = links[0].args
        sides = list(first if first[1] in links[1].args else first[::-1])
        signs = [SIGNS[links[0].op]]
        for link in links[1:]:
            if sides[-1] not in link.args:
                return None
            sides.append(link.args[1] if link.args[0] == sides[-1] else link.args[0])
            signs.append(SIGNS[link.op])
        in_order = zip(links, sides, strict=False)
        if any(link.op not in ("=", "!=") and link.args[0] != side for link, side in in_order):
            return None
        rest = (
            part for s, side in zip(signs, sides[1:], strict=True) for part in (Sign(s), self(side))
        )
        return row(self(sides[0]), *rest)

    def _product(self, args: tuple[Expr, ...], values: Values) -> Maths:
        """2P(B), 2x and x(1 − x), with no sign between the factors."""
        if len(set(args)) == 1 and Symbol in map(type, leaves(args[0])):
            return self(Op("^", (args[0], Const(len(args)))))
        whole = super()._product(args, values)
        varying = leaves(Op("*", args))
        has_numbers = any(type(maths) is not m.Fenced for maths in values.values())
        if type(whole) is not m.Row or not varying or has_numbers:
            return whole
        is_multiple = len(args) == 2 and type(args[0]) is Const and args[0].value not in (0, 1)
        if not is_multiple and Symbol not in map(type, varying):
            return whole
        kept = [
            Sign("·") if part == Sign("×") else part
            for part, after in zip(whole.parts, [*whole.parts[1:], None], strict=True)
            if part != Sign("×") or not (is_multiple or type(after) is m.Fenced)
        ]
        return row(*kept)
