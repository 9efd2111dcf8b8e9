"""Variable elimination, factor by factor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bayesspec.document import maths as m
from bayesspec.document import numerals
from bayesspec.document.maths import Maths, Sign, row
from bayesspec.document.nodes import Block, Equation, Paragraph, Table
from bayesspec.document.symbols import call, separated
from bayesspec.handout.narration.equations import equation
from bayesspec.handout.narration.narrator import MOST_ROWS, Narrator, cells, in_cell
from bayesspec.numbers.arithmetic import divide, total
from bayesspec.numbers.values import Number
from bayesspec.query.evaluation import compiled
from bayesspec.query.tree import Const, Symbol, Var, assignment, conjuncts, op, sum_of
from bayesspec.solve.graph.elimination import Eliminated, NamedFactor, SummedOut
from bayesspec.solve.steps.step import TABULATED, Step, derive

_MOST_NUMBERS, _MOST_FACTORS, _MOST_TABLES, _FIRST_ROWS = 12, 12, 8, 4
_DIGITS = 7
_THIN = m.Space(0.17)


def blocks(narrator: Narrator, done: Eliminated) -> list[Block]:
    return _FactorWriter(narrator, done).blocks()


def normalized(narrator: Narrator, step: Step, final: bool, digits: int) -> list[Block]:
    """The answer, from the last factor."""
    done = step.detail
    assert isinstance(done, Eliminated)
    if done.asked.kind != "P":
        return [] if final else [Paragraph(narrator.answer(step))]
    last = done.sums[-1].made
    holds = compiled(done.asked.args[0], last.scope)
    entries = {
        states: Step(TABULATED, Symbol("f", (Const(n),)), p, decimal=done.decimal)
        for n, (states, p) in enumerate(last.table.items())
    }
    formula = sum_of(entry.subject for states, entry in entries.items() if holds(states))
    is_scaled = total(last.table.values()) != 1
    if is_scaled:
        formula = op("/", formula, sum_of(entry.subject for entry in entries.values()))
    worked = equation(
        derive(step.rule, step.subject, formula, entries.values()), narrator.notation, final, digits
    )
    lead = narrator.say("graph.normalize" if is_scaled else "graph.read-off")
    left = _FactorWriter(narrator, done).asked() or worked.left
    return [Paragraph(lead), Equation(left, worked.chain[1:] or worked.chain)]


class _FactorWriter:
    """A factor's name has variables in it, with the observed ones set to their values."""

    def __init__(self, narrator: Narrator, done: Eliminated) -> None:
        self.narrator, self.say, self.notation, self.done = (
            narrator,
            narrator.say,
            narrator.notation,
            done,
        )
        self.observed = dict(filter(None, map(assignment, conjuncts(done.asked.given))))

    def blocks(self) -> list[Block]:
        say, done = self.say, self.done
        found: list[Block] = []
        if done.dropped:
            key = "graph.dropped" if len(done.dropped) <= _MOST_FACTORS else "graph.dropped-many"
            names = say.series(map(self.notation, done.dropped[:_MOST_FACTORS]))
            found.append(Paragraph(say(key, n=len(done.dropped), variables=names)))
        if len(done.factors) <= _MOST_FACTORS:
            found += [Paragraph(say("graph.product")), self._plan()]
        for number, each in enumerate(done.sums):
            is_last = each is done.sums[-1]
            if is_last and len(each.used) == 1 and number and done.asked.kind == "P":
                break
            words = (
                say("graph.sum-out", variable=self.notation(each.variable))
                if each.variable
                else say("graph.multiply")
            )
            found += [Paragraph(words), Equation(self._name(each.made), (("=", self._sum(each)),))]
            found += self._table(each, is_last) if number < _MOST_TABLES or is_last else []
        return found

    def asked(self) -> Maths | None:
        """The question in the same notation, if it gives each of its variables a value."""
        events = conjuncts(self.done.asked.args[0])
        values, given = dict(filter(None, map(assignment, events))), list(self.observed)
        self.observed |= values
        return self._chance(list(values), given) if len(values) == len(events) else None

    def _plan(self) -> Equation:
        """Each sum stands as far to the right as it can."""
        inner: dict[object, Maths] = {}
        for each in self.done.sums:
            sums = [inner[f.name] for f in each.used if f.name in inner]
            sums[:-1] = [m.Fenced(part, "[", "]") for part in sums[:-1]]
            own = [self._name(f) for f in each.used if f.name not in inner]
            inner[each.made.name] = self._product(each.variable, [*own, *sums])
        last = self.done.sums[-1].made
        left = self._chance(last.scope, list(self.observed))
        return Equation(left, (("∝" if self.observed else "=", inner[last.name]),))

    def _product(self, variable: Var | None, factors: Sequence[Maths]) -> Maths:
        sign: list[Maths] = (
            [m.Stacked(Sign("∑"), self.notation(variable)), _THIN] if variable else []
        )
        return row(*sign, *[part for factor in factors for part in (_THIN, factor)][1:])

    def _sum(self, each: SummedOut) -> Maths:
        return self._product(each.variable, [self._name(factor) for factor in each.used])

    def _variable(self, var: Var) -> Maths:
        if var not in self.observed:
            return self.notation(var)
        return row(self.notation(var), Sign("="), self.notation.state(self.observed[var]))

    def _chance(self, of: Sequence[Var], given: Sequence[Var]) -> Maths:
        condition = [Sign("|"), separated(map(self._variable, given))] if given else []
        return call(m.Letter("P"), row(separated(map(self._variable, of)), *condition))

    def _name(self, factor: NamedFactor) -> Maths:
        if not isinstance(factor.name, int):
            return self._chance(factor.name[:1], factor.name[1:])
        letter = m.Scripted(m.Letter("f"), m.Digits(str(factor.name)))
        return call(letter, *map(self.notation, factor.scope)) if factor.scope else letter

    def _number(self, number: Number) -> numerals.Numeral:
        return numerals.numeral(number, self.done.decimal, digits=_DIGITS)

    def _entry(self, products: list[list[Number]], value: Number) -> Maths:
        """0.95 × 0.9 + 0.05 × 0.2 = 0.865, or only the value if that would be long."""
        shown, forms = self._number(value), [list(map(self._number, each)) for each in products]
        if not 1 < sum(map(len, products)) <= _MOST_NUMBERS:
            return in_cell(shown)
        is_exact = shown.exact and all(form.exact for each in forms for form in each)
        terms = (separated((form.maths for form in each), "×") for each in forms)
        return row(separated(terms, "+"), Sign("=" if is_exact else "≈"), shown.maths)

    def _table(self, each: SummedOut, is_last: bool) -> list[Block]:
        made, text = each.made, self.notation.state_text
        listed = list(made.table)[
            : MOST_ROWS if is_last or len(made.table) <= MOST_ROWS else _FIRST_ROWS
        ]
        header: list[Any] = [*map(self.notation, made.scope), self._name(made)]
        rows: list[list[Any]] = [
            [*map(text, states), self._entry(each.terms[states], made.table[states])]
            for states in listed
        ]
        if is_last and self.observed and self.done.asked.kind != "P":
            whole = total(made.table.values())
            header.append(self.say("graph.normalized"))
            for line, states in zip(rows, listed, strict=True):
                line.append(
                    in_cell(
                        numerals.tabulated(divide(made.table[states], whole), self.done.decimal)
                    )
                )
        caption = self.say("graph.first-rows", shown=len(listed), n=len(made.table))
        table = Table(cells(*header), tuple(cells(*line) for line in rows), "l" * len(header))
        return [replace(table, caption=caption) if len(listed) < len(made.table) else table]
