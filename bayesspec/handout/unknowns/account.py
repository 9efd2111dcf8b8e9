"""One question's working as it is written, and the formula in the unknowns for any measure."""

from collections.abc import Iterable, Sequence
from typing import Any

from bayesspec.document import numerals
from bayesspec.document.maths import Bold, Maths, Sign, row
from bayesspec.document.nodes import Block, Equation, Paragraph, Section, Table, Text
from bayesspec.document.phrases import Filling
from bayesspec.handout.laws.algebra import is_short
from bayesspec.handout.narration.narrator import Narrator
from bayesspec.handout.narration.notes import worded
from bayesspec.handout.narration.small_steps import without_idle_factors
from bayesspec.handout.unknowns.notation import InnerWriter, if_possible, open_narrator
from bayesspec.numbers.arithmetic import by_size
from bayesspec.numbers.closed.forms import from_number
from bayesspec.numbers.closed.functions import substitute
from bayesspec.numbers.unknowns.cells import Point
from bayesspec.numbers.unknowns.factors import factorized
from bayesspec.numbers.unknowns.regions import ValueRegion
from bayesspec.numbers.values import UNDEFINED, Exact, Value, is_number, is_open, scalar
from bayesspec.query.measures import ALL_MEASURES
from bayesspec.query.tree import Const, Expr, leaves, negation, op, rewrite, walk
from bayesspec.solve.chance.steps.rules import COMPLEMENT
from bayesspec.solve.laws.formulas import value_of
from bayesspec.solve.steps.step import in_order
from bayesspec.solve.unknowns.answers import grouped
from bayesspec.solve.unknowns.formulas import named
from bayesspec.solve.unknowns.model import UnknownsModel
from bayesspec.solve.unknowns.patterns import general_step, written_out
from bayesspec.solve.unknowns.spelling import NOWHERE, formula_tree
from bayesspec.spec.schema import Question

Link = tuple[str, Maths]
_LONGEST_FORMULA, _MOST_SIZES, _LONGEST_EXACT = 90, 60, 14


def values_at(region: ValueRegion) -> dict[str, Any]:
    at: Any = region.plain_point
    return {name: substitute(value, at) for name, value in region.values.items()}


def widest(regions: Iterable[ValueRegion]) -> ValueRegion:
    return max(regions, key=lambda region: (len(region.free), region.size))


def by_formula(pieces: Sequence[tuple[ValueRegion, Value]]) -> list[list[ValueRegion]]:
    """The regions of each formula that holds on more than a boundary."""
    groups = [some for _, some in grouped([piece for piece in pieces if piece[1] is not UNDEFINED])]
    return [some for some in groups if len(some[0].free) == len(groups[0][0].free)]


class OpenWorking:
    def __init__(self, narrator: Narrator, question: str = "", digits: int = 0) -> None:
        model = narrator.problem.model
        assert isinstance(model, UnknownsModel)
        self.model, self.cases, self.question, self.digits = model, model.cases, question, digits
        self.notation, self.say, self.telling = narrator.notation, narrator.say, narrator.telling
        self.letters: list[Expr] = list(map(named, self.cases.names))
        self.blocks: list[Block] = []
        self.figures: list[Block] = []
        self.asked: Question | None = None
        # Whether this working has just said what the unknowns are.
        self.has_concluded = False
        # What this handout has told, whichever question's conditions it was told under.
        self.told: dict[Any, Any] = self.telling.memory.setdefault(self.cases, {})
        self.valid = next((s.after for s in model.stages if s.claim is None), [])

    def is_new(self, thing: object) -> bool:
        return thing not in self.told and not self.told.setdefault(thing, False)

    def introduce(self, part: object) -> None:
        self.blocks += [Paragraph(text) for text in [self.telling.letters.introduce(part)] if text]

    def add(self, *blocks: Block) -> None:
        """New letters are introduced before the words that lead up to these blocks."""
        start = len(self.blocks)
        while start and _leads_on(self.blocks[start - 1]):
            start -= 1
        introduced = self.telling.introduced(blocks)
        self.blocks[start:start] = introduced[: len(introduced) - len(blocks)]
        self.blocks += blocks

    def tell(self, key: str, **fillings: Filling) -> None:
        """A sentence that opens a working may have a form of its own, `KEY-first`."""
        is_first = not any(isinstance(block, Equation | Table) for block in self.blocks)
        key += "-first" * (is_first and self.say.has(f"unknowns.{key}-first"))
        self.add(Paragraph(self.say(f"unknowns.{key}", **fillings)))

    def show(self, left: Maths, *links: Link, lead: str = "") -> None:
        """Nothing is shown, nor the words that `lead` to it, if the links only repeat the left."""
        kept: list[Link] = []
        for link in links:
            kept += [link] if link[1] not in (left, *(maths for _, maths in kept)) else []
        if kept or not links:
            if lead:
                self.tell(lead)
            self.add(Equation(left, tuple(kept)))

    def forms(self, value: Any) -> list[Link]:
        """A value exactly if that is short; and as a decimal, if it is irrational or long."""
        if not is_number(value) or is_open(value):
            return [("=", self.notation.state(value))]
        if isinstance(value, Exact):
            found = numerals.numeral(value, self.cases.in_decimals, digits=self.digits)
            return [(found.relation, found.maths)]
        size = ("≈", numerals.rounded(value, max(self.digits, 4)).maths)
        is_plain = is_short(value) and len(list(walk(formula_tree(value)))) <= _LONGEST_EXACT
        return [("=", self.notation(Const(value))), size] if is_plain else [size]

    def equal(self, left: Maths, value: Any, in_full: bool = True) -> Maths:
        links = self.forms(value)[: 2 if in_full else 1]
        return row(left, *(part for sign, maths in links for part in (Sign(sign), maths)))

    def setting(self, values: Point, in_full: bool = False) -> Text:
        """“p = 1/2 and q = 1/3”."""
        each = (self.equal(self.notation.name(n), x, in_full) for n, x in values.items())
        return self.say.series(each)

    def writer(self, region: ValueRegion) -> InnerWriter:
        key = ("writer", repr(region.values), repr(region.signs))
        if key not in self.told:
            ((region, (problem, taken)),) = self.cases.over([region], self.cases.problem)
            narrator = open_narrator(problem, self.telling, values_at(region))
            narrator.notation.decimal |= self.cases.in_decimals  # type: ignore[attr-defined]
            self.told[key] = InnerWriter(narrator, [*region.points()][-1]), taken
        return self.told[key][0]  # type: ignore[no-any-return]

    def worked(self, measure: Expr, region: ValueRegion, is_final: bool = False) -> None:
        """A measure's own working on a region; or if there is none to tell, just its value."""
        blocks: list[Block] = []
        if region.counts and ("recurrence", measure) in region.results:
            return self.by_recurrence(measure, region)
        with if_possible():
            writer = self.writer(region)
            taken = self.told["writer", repr(region.values), repr(region.signs)][1]
            inner = self.cases.within(measure, writer.narrator.problem, taken)
            working, blocks = writer.worked(
                inner, self.question, self.digits * is_final, self.asked if is_final else None
            )
            if working.result.rule.key == "general.computed" and region.free:
                blocks = []
        flat = [b for each in blocks for b in (each.blocks if _is_step(each) else [each])]  # type: ignore[union-attr]
        self.blocks += flat if is_final else map(_plain, flat)
        if not blocks and is_number(value := self.value(measure, region)):
            self.tell("we-have")
            self.show(self.notation(measure), *self.forms(value))
        return None

    def by_recurrence(self, measure: Expr, region: ValueRegion) -> None:
        """A subclass tells how a formula in an index was found."""
        self.show(self.notation(measure), *self.forms(region.results[measure]))

    def value(self, expr: Expr, region: ValueRegion) -> Value:
        """On a region that has already been split as far as the tree needs."""
        if expr in region.results:
            return region.results[expr]  # type: ignore[no-any-return]
        return next(self.cases.over([region], lambda part: self.cases.value(expr, part)))[1]

    def holder(
        self, measure: Expr, regions: Sequence[ValueRegion], free: Sequence[str]
    ) -> ValueRegion | None:
        """The widest valid region round these, with these unknowns free, that has one formula."""
        lines, valid = [], set(self.valid)
        for region in regions:
            line = [region]
            while line[-1] not in valid and line[-1].parent:
                line.append(line[-1].parent)
            lines.append(line if line[-1] in valid else line[:1])
        line = max(lines, key=lambda line: (len(line[0].free), len(line[-1].free), line[0].size))
        free = free or next((each.free for each in line if each.free), [""])
        around = [each for each in line if each.free == free]
        for region in reversed(around):
            with if_possible():
                found = self.cases.over([region], lambda part: self.cases.value(measure, part))
                if (part := next(found)[0]) is region:
                    return region
                if region is around[0] and (part := widest([part, *(p for p, _ in found)])).free:
                    return part
        return None

    def formula(
        self,
        expr: Expr,
        regions: Sequence[ValueRegion],
        free: Sequence[str] = (),
        is_final: bool = False,
    ) -> Expr | None:
        """A tree in the unknowns alone. Each measure in it is worked, unless it has been."""
        trees: dict[Expr, Expr | None] = {}
        for measure in leaves(expr):
            if measure[0] in ("SD", "Corr") and not self.cases.sizes:
                trees[measure] = self._by_definition(measure, regions, free)
                continue
            region = self.holder(measure, regions, free)
            value = region and region.results[measure]
            key = "formula", measure, region and (repr(region.values), repr(value))
            if key not in self.told and region:
                self.worked(measure, region, is_final and measure == expr)
                self.told[key] = (
                    formula_tree(value, values_at(region)) if is_number(value) else None
                )
            elif key not in self.told:
                self.told[key] = self._as_complement(measure) or self._for_every_size(measure)
            trees[measure] = self.told[key]
        return None if None in trees.values() else rewrite(expr, trees.get)

    def _by_definition(
        self, measure: Any, regions: Sequence[ValueRegion], free: Sequence[str]
    ) -> Expr | None:
        meaning: Any = ALL_MEASURES[measure.kind].meaning
        tree = self.formula(definition := meaning.formula(measure), regions, free)
        if tree is not None and self.is_new(("defined", measure, tree)):
            self.tell("then")
            links = (definition, tree, tidied(tree, values_at(widest(regions))))
            self.show(self.notation(measure), *(("=", self.notation(each)) for each in links))
        return tree

    def _as_complement(self, measure: Any) -> Expr | None:
        other = measure._replace(args=(negation(measure.args[0]),)) if measure.kind == "P" else None
        if not other or (known := self.told.get(("formula", other, None))) is None:
            return None
        tree = tidied(op("-", Const(1), known), values_at(self.valid[len(self.valid) // 2]))
        self.add(Paragraph(self.say(COMPLEMENT.key)))
        links = (("=", self.notation(each)) for each in (op("-", Const(1), other), tree))
        self.show(self.notation(measure), *links)
        return tree

    def counted(self, regions: Sequence[ValueRegion]) -> tuple[str, list[ValueRegion]] | None:
        """A whole unknown that tells single values apart, and those in its order."""
        for name in sorted(self.cases.whole, key=lambda n: (n not in self.cases.sizes, n)):
            if not any(r.free for r in regions) and len({r.values[name] for r in regions}) == len(
                regions
            ):
                return name, sorted(regions, key=lambda region: by_size(region.values[name]))
        return None

    def _for_every_size(self, measure: Expr) -> Expr | None:
        each = [
            [r] if r.size > _MOST_SIZES or not r.free else r.each(r.free[0]) for r in self.valid
        ]
        sizes = [region for some in each for region in some]
        if len(sizes) < 4 or not (found := self.counted(sizes)):
            return None
        copies = {word: typed.copies for word, typed in self.model.scope.variables.items()}
        if not (last := general_step(self.cases, measure, found[1], found[0], copies)):
            return None
        if len(repr(whole := written_out(last))) > 200 * _LONGEST_FORMULA:
            return None
        rule = None
        middle = values_at(found[1][len(found[1]) // 2])
        for step in in_order(last):
            if step is not last and (step.rule.silent or not self.is_new(("step", step.subject))):
                continue
            assert step.formula is not None
            self.add(*(Paragraph(worded(note, self.notation)) for note in step.notes))
            if step.rule != rule and not step.rule.silent:
                lead = self.say(step.rule.key)
                if lead == self.say("general.computed"):
                    self.tell("then")
                else:
                    self.add(Paragraph(lead))
            rule = step.rule
            trees = [step.formula] if leaves(step.formula) and step.lettered else []
            trees.append(without_idle_factors(written_out(step)))
            trees += [tidied(trees[-1], middle)] if step is last else []
            subject = measure if step is last else step.subject
            self.show(self.notation(subject), *(("=", self.notation(tree)) for tree in trees))
        return tidied(without_idle_factors(whole), middle)


def tidied(tree: Expr, point: Point = NOWHERE) -> Expr:
    """In its simplest form, unless that would spell out its factorials or be far longer."""
    with if_possible():
        if is_number(form := value_of(tree)):
            atoms = getattr(form, "atoms", ())
            simple = formula_tree(from_number(form), point)
            is_neat = len(repr(simple)) < (
                2 if factorized(from_number(form)).is_plain else 1
            ) * len(repr(tree))
            if is_neat and all(atom.kind != "factorial" for atom in atoms):
                return simple
    return tree


def form_in(tree: Expr | None) -> Any:
    """The closed form of a tree in the unknowns, if it has one."""
    with if_possible():
        if tree is not None and is_number(form := value_of(tree)):
            return from_number(scalar(form))  # type: ignore[arg-type]
    return None


def _leads_on(block: Block) -> bool:
    end = block.text[-1] if isinstance(block, Paragraph) and block.text else ""
    return isinstance(block, Paragraph) and not str(end).endswith((".", "。"))


def _is_step(block: Block) -> bool:
    return isinstance(block, Section) and block.role == "step"


def _plain(block: Block) -> Block:
    """Only a question's answer is in bold."""
    if not isinstance(block, Equation):
        return block
    chain = ((sign, m.stressed if isinstance(m, Bold) else m) for sign, m in block.chain)
    return Equation(block.left, tuple(chain))
