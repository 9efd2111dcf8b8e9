"""Arguments beyond the rules: facts added together, examples, and the roots of an equation."""

from bayesspec.document import numerals
from bayesspec.document.maths import Digits, Fenced, Letter, Maths, Sign, row
from bayesspec.document.nodes import Block, Equation, Paragraph, Table
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import ratio
from bayesspec.handout.facts.notation import FactsNotation
from bayesspec.handout.narration.equations import chain, equation
from bayesspec.handout.narration.narrator import cells, in_cell
from bayesspec.handout.narration.notation import SIGNS
from bayesspec.numbers.values import Number, Value
from bayesspec.query.tree import Expr, Measure, Op
from bayesspec.solve.facts.steps.details import Bound, Examples, Identity, RootFinding
from bayesspec.solve.steps.step import Step

_SIDES = {-1: "≥", 0: "=", 1: "≤"}
_MOST_ACROSS = 4


class ProofWriter:
    def __init__(self, notation: FactsNotation, decimal: bool) -> None:
        self.notation, self.say, self.decimal = notation, notation.say, decimal

    def numeral(self, value: Number) -> numerals.Numeral:
        return numerals.numeral(value, self.decimal)

    def cell(self, value: Value) -> Filling:
        if isinstance(value, bool):
            return self.say("facts.true" if value else "facts.false")
        return in_cell(self.numeral(value))  # type: ignore[arg-type]

    def table(self, examples: Examples) -> Table:
        say, count = self.say, len(examples.values)
        heads = [say("facts.distribution", number=n + 1) for n in range(count)]
        rows = tuple(
            cells(self.notation.events(cell), *map(self.cell, ps)) for cell, _, ps in examples.rows
        )
        first = say("facts.event" if examples.shown == "events" else "facts.region")
        header = cells(first, *(heads if count > 1 else [say("general.probability")]))
        footer = cells(self.notation(examples.subject), *map(self.cell, examples.values))
        caption = () if examples.shown == "all" else say(f"facts.rows-{examples.shown}")
        if len(rows) <= _MOST_ACROSS:
            top, *lines = zip(header, *rows, footer, strict=True)
            return Table(top, tuple(lines), "l" + "c" * (len(top) - 1), caption=caption)
        marked = frozenset(n for n, (_, counted, _) in enumerate(examples.rows) if counted)
        return Table(header, rows, "l" + "c" * count, footer, marked, caption)

    def restated(self, identity: Identity) -> list[Block]:
        premises = [
            row(self.notation(p.left), Sign(SIGNS[p.relation]), self.notation(p.value))
            for p in identity.restated
        ]
        text = self.say("facts.restated", premises=self.say.clauses(premises)) if premises else ()
        return [Paragraph(text)] if text else []

    def identity(self, identity: Identity) -> Equation:
        notation, side = self.notation, _SIDES[identity.direction]
        values = {premise.left: notation(premise.value) for premise in identity.premises}
        sums = [premise.left for premise in identity.premises if type(premise.left) is Op]
        bracketed: dict[Expr, Maths] = {left: Fenced(notation(left), "[", "]") for left in sums}
        relations = {premise.relation for premise in identity.premises} - {"="}
        last = side if relations else "="
        if relations & {"<", ">"}:
            last = ">" if identity.direction < 0 else "<"
        if identity.whole in sums:
            bracketed = {}
        links = [
            ("=", notation(identity.whole, bracketed)),
            (side, notation(identity.formula, bracketed)),
            (last, notation(identity.formula, values)),
            *chain([self.numeral(identity.value)]),
        ]
        return _without_repeats(notation(identity.subject), links)

    def combination(self, step: Step, identity: Identity, final: bool, digits: int) -> list[Block]:
        shown, result = self.identity(identity), equation(step, self.notation, final, digits)
        if identity.subject == step.subject:
            whole = Equation(shown.left, (*shown.chain[:-1], *result.chain))
            return [*self.restated(identity), whole]
        hence = Equation(result.left, (*self._divided(step.subject, identity), *result.chain))
        return [*self.restated(identity), shown, Paragraph(self.say("facts.hence")), hence]

    def _divided(self, subject: Expr, identity: Identity) -> list[tuple[str, Maths]]:
        """The links from a ratio to its value or bound."""
        links = []
        if identity.ratio and identity.ratio != subject:
            links.append(("=", self.notation(identity.ratio)))
        if identity.divisor:
            top, bottom = (self.numeral(n).maths for n in (identity.value, identity.divisor))
            links.append((_SIDES[identity.direction], ratio(top, bottom)))
        return links

    def bound(self, step: Step, bound: Bound) -> list[Block]:
        assert type(step.subject) is Measure
        say, identity, quantity = self.say, bound.identity, step.subject.args[0]
        value = self.numeral(step.number)
        side = "≥" if step.subject.kind == "lower" else "≤"
        claim = Equation(self.notation(quantity), ((side, in_cell(value)),))
        blocks: list[Block] = [Paragraph(say("facts.by-program")), claim]
        if identity:
            why = "by-facts" if identity.whole == identity.formula else "not-negative"
            blocks = [*self.restated(identity), Paragraph(say(f"facts.{why}"))]
            blocks.append(self.identity(identity))
            if identity.ratio:
                last = chain([value]) if identity.divisor else claim.chain
                links = (*self._divided(quantity, identity), *last)
                blocks += [Paragraph(say("facts.hence")), Equation(claim.left, links)]
        if bound.attained is None:
            return blocks
        if not bound.example:
            return [*blocks, Paragraph(say("facts.unreached"))]
        tight = say("facts.reached" if bound.attained else "facts.approached")
        return [*blocks, Paragraph(tight), self.table(bound.example)]

    def solving(self, solving: RootFinding) -> list[Block]:
        say, notation, x = self.say, self.notation, Letter("x")
        unknown = row(notation(solving.unknown), Sign("="), x)
        others = [row(notation(p), Sign("="), notation(line)) for p, line in solving.others]
        opening = (
            say("facts.let-then", unknown=unknown, others=say.series(others))
            if others
            else say("facts.let", unknown=unknown)
        )
        blocks: list[Block] = [Paragraph(opening + say("facts.by-independence"))]
        for left, *rest in solving.equations:
            blocks.append(_without_repeats(notation(left), [("=", notation(e)) for e in rest]))
        forms = [self.numeral(root) for root, _ in solving.roots]
        roots = [row(x, Sign(form.relation), form.maths) for form in forms]
        zero = row(notation(solving.polynomial), Sign("="), Digits("0"))
        text = say("facts.has-roots", equation=zero, roots=say.series(roots, "or"))
        for root, (_, fate) in zip(roots, solving.roots, strict=True):
            text += () if fate == "kept" else say(f"facts.{fate}", root=root)
        return [*blocks, Paragraph(text)]


def _without_repeats(left: Maths, links: list[tuple[str, Maths]]) -> Equation:
    before = [left, *(maths for _, maths in links)]
    return Equation(left, tuple(k for k, b in zip(links, before, strict=False) if k[1] != b))
