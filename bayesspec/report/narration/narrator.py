"""What is said of any model's steps. A subclass adds its givens, details and exhibits."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from bayesspec.arithmetic import compare
from bayesspec.query.tree import Measure, Op
from bayesspec.report import numerals
from bayesspec.report.document import Block, Drawing, Equation, Figure, Paragraph, Table, Text
from bayesspec.report.equations import equation, value_of
from bayesspec.report.maths import Sign, row
from bayesspec.report.notation import Notation, name
from bayesspec.report.phrases import Filling, Phrases, as_text
from bayesspec.solve.derivation import Spread
from bayesspec.solve.problem import Problem
from bayesspec.solve.steps import Step, in_order
from bayesspec.values import NoValue, Number, Tie, is_number

_MOST_ROWS = 16


def cells(*fillings: Filling) -> tuple[Text, ...]:
    return tuple(map(as_text, fillings))


def figure(drawing: Drawing | None, caption: str) -> list[Block]:
    return [Figure(drawing, caption)] if drawing else []


class Narrator:
    """A rule `AREA.NAME` has its title at that message key, and its reason at `AREA.NAME-why`."""

    def __init__(self, problem: Problem, say: Phrases) -> None:
        self.problem, self.say = problem, say
        self.notation = Notation(problem.model, say)
        self._told: list[object] = []

    def is_new(self, thing: object) -> bool:
        """Whether this handout has yet to show it. From now on it has."""
        if thing in self._told:
            return False
        self._told.append(thing)
        return True

    def givens(self, for_student: bool) -> list[Block]:
        """The model as its author stated it. For a student, nothing that was computed."""
        raise NotImplementedError

    def groundwork(self) -> list[Block]:
        """What a solution establishes once, before the first question."""
        return []

    def suppositions(self) -> list[Filling]:
        """What a question's `with` and `assume` change, as phrases."""
        params = self.problem.params
        return [
            row(name(word), Sign("="), self.notation(params[word]))
            for word in self.problem.suppose
            if word in params
        ]

    def definitions(self) -> list[Block]:
        names = self.problem.model.binder.names
        items = [
            self.say(
                "general.means" if typed.sort == "event" else "general.stands-for",
                name=name(word),
                meaning=self.notation.definition(typed.expr),
            )
            for word in names.definitions
            for typed in [names.definition(word)]
        ]
        return [Paragraph(item) for item in items]

    def arrange(self, steps: list[Step]) -> list[Step]:
        """The order to tell them in: each after its inputs, and like steps together."""
        height: dict[Step, int] = {}
        first: dict[tuple[int, str], int] = {}
        for position, step in enumerate(steps):
            behind = (height.get(earlier, 0) for earlier in in_order(step, height.__contains__))
            height[step] = 1 + max(behind)
            first.setdefault((height[step], step.rule), position)
        return sorted(steps, key=lambda step: (height[step], first[height[step], step.rule]))

    def title(self, steps: Sequence[Step]) -> Text:
        """Of a run of steps by one rule."""
        return self.say(steps[0].rule)

    def reason(self, steps: Sequence[Step]) -> Text:
        key = f"{steps[0].rule}-why"
        return self.say(key) if self.say.has(key) else ()

    def detail(self, detail: object) -> list[Block]:
        """A step's detail, shown before its equation; or an exhibit, shown after the answer."""
        return self._spread(detail) if isinstance(detail, Spread) else []

    def conclusion(self, step: Step, final: bool, digits: int) -> list[Block]:
        """The step itself: an equation, or a sentence where its value is not a number."""
        if is_number(step.value):
            return [equation(step, self.notation, final, digits)]
        if step.rule == "general.comparison":
            return self._comparison(step) + ([] if final else [Paragraph(self.answer(step))])
        if step.rule in ("general.independent", "general.disjoint"):
            tests = [block for test in step.inputs for block in self._comparison(test)]
            return tests + ([] if final else [Paragraph(self.answer(step))])
        if step.formula is not None and not isinstance(step.value, bool):
            return [equation(step, self.notation), Paragraph(self.say("general.no-value"))]
        return [] if final else [Paragraph(self.answer(step))]

    def answer(self, step: Step, digits: int = 0) -> Text:
        """The value in a line."""
        subject, value, say = self.notation(step.subject), step.value, self.say
        if isinstance(value, dict):
            pairs = [
                say("general.pair", state=self.notation.state(s), p=self._number(p, step, digits))
                for s, p in value.items()
            ]
            if len(pairs) > _MOST_ROWS:
                return say("general.see-distribution", subject=subject)
            return say("general.distribution-is", subject=subject, pairs=say.series(pairs, "comma"))
        if isinstance(value, Tie):
            return say("general.tie", states=say.series(map(self.notation.state, value.states)))
        if isinstance(value, NoValue):
            return say("general.is", subject=subject, value=self.notation.state_text(value))
        if type(step.subject) is Measure and step.subject.kind == "argmax":
            about = self.notation(step.subject.args[0])
            return say("general.most-probable", about=about, state=self.notation.state(value))
        if isinstance(value, bool):
            return self._truth(step, value)
        if is_number(value):
            forms = numerals.result(value, step.decimal, digits)  # type: ignore[arg-type]
            links = [part for form in forms for part in (Sign(form.relation), form.maths)]
            return as_text(row(subject, *links))
        return say("general.is", subject=subject, value=self.notation.state_text(value))

    def _number(self, value: Number, step: Step, digits: int) -> Filling:
        forms = numerals.result(value, step.decimal or _is_decimal(step.detail), digits)
        return in_cell(forms[0])

    def _truth(self, step: Step, holds: bool) -> Text:
        subject = step.subject
        if type(subject) is Measure and subject.kind in ("independent", "disjoint"):
            events = self.say.series(map(self.notation, subject.args))
            key = f"general.{'are' if holds else 'are-not'}-{subject.kind}"
            text = self.say(key, events=events)
            if subject.given:
                return self.say("general.given", given=self.notation(subject.given), then=text)
            return text
        return self.say("general.holds" if holds else "general.fails", claim=self.notation(subject))

    def _comparison(self, step: Step) -> list[Block]:
        """The two sides with the relation that really holds between them."""
        assert type(step.subject) is Op
        known = {earlier.subject: earlier for earlier in step.inputs}
        left, right = (
            known.get(side) or Step("given", side, side.value, written=side.written)  # type: ignore[union-attr]
            for side in step.subject.args
        )
        if not is_number(left.value) or not is_number(right.value):
            return []
        sign = "=><"[compare(left.value, right.value)]  # type: ignore[arg-type]
        forms = [value_of(side, self.notation) for side in (left, right)]
        first, last = self.notation(left.subject), self.notation(right.subject)
        if not all(form.exact for form in forms):
            return [Equation(first, ((sign, last),))]
        links = [("=", first), ("=", forms[0].maths), (sign, forms[1].maths), ("=", last)]
        return [Equation(first, tuple(b for a, b in pairwise(links) if a[1] != b[1]))]

    def _spread(self, spread: Spread) -> list[Block]:
        from bayesspec.report.figures import bars

        notation, entries = self.notation, spread.distribution.items()
        blocks: list[Block] = []
        if len(entries) <= _MOST_ROWS:
            rows = tuple(
                cells(notation.state(value), in_cell(numerals.numeral(p, spread.decimal)))
                for value, p in entries
            )
            marked = frozenset(n for n, (value, _) in enumerate(entries) if value in spread.marked)
            header = cells(notation(spread.quantity), self.say("general.probability"))
            under = self.say("general.under", given=notation(spread.given)) if spread.given else ()
            blocks.append(Table(header, rows, "cc", marked=marked, caption=under))
        if len(entries) < 3:
            return blocks
        chart = bars.Bars(
            tuple(
                bars.Bar(
                    notation.state_text(value),
                    numerals.size_of(p),
                    numerals.rounded(p, 3).text if len(entries) <= 8 else "",
                    value in spread.marked,
                    numerals.size_of(value) if type(value) in (int, Fraction) else None,  # type: ignore[arg-type]
                )
                for value, p in entries
            ),
            notation.text(spread.quantity),
            self.say.plain("general.probability"),
            notation.text(spread.event) if spread.event else "",
        )
        caption = self.say.plain("general.bars", quantity=chart.value_title)
        if spread.given:
            condition = notation.text(spread.given)
            caption = self.say.plain(
                "general.bars-given", quantity=chart.value_title, given=condition
            )
        return blocks + figure(bars.draw(chart), caption)


def in_cell(number: numerals.Numeral) -> Filling:
    """A number standing alone, marked if it is rounded."""
    return number.maths if number.exact else row(Sign("≈"), number.maths)


def _is_decimal(detail: object) -> bool:
    return isinstance(detail, Spread) and detail.decimal
