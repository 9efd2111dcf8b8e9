"""States as a reader meets them: what they are, the matrix, and the diagram."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from bayesspec.document import maths as m
from bayesspec.document.line_breaking import width
from bayesspec.document.maths import Letter, Maths, Sign, row
from bayesspec.document.nodes import Block, Equation, Paragraph, Text
from bayesspec.document.numerals import Numeral, numeral
from bayesspec.document.phrases import Filling, interleaved
from bayesspec.document.symbols import separated
from bayesspec.figures import states
from bayesspec.handout.narration.narrator import Narrator, figure, in_cell
from bayesspec.handout.process.notation import ProcessNotation
from bayesspec.handout.process.wording import model_of
from bayesspec.query.tree import Const
from bayesspec.solve.process.steps.course import Spelling
from bayesspec.solve.process.steps.details import Legend, Situation, TransitionMatrix
from bayesspec.solve.steps.step import Detail

MOST_IN_A_MATRIX = 8
_MOST_NAMED = 6
_WIDEST_BRACED = 17  # ems
_MOST_PASTS = 4


def _in_one_line(number: Maths) -> Maths:
    """Fractions one above another would be hard to tell apart."""
    return (
        row(number.numerator, Sign("/"), number.denominator) if type(number) is m.Ratio else number
    )


def with_dots(shown: Sequence[Maths], most: int, first: int, last: int = 1) -> list[Maths]:
    """All of them, or if they are more than the `most`, just the `first` and the `last` few."""
    if len(shown) <= most:
        return list(shown)
    return [*shown[:first], Sign("…"), *shown[len(shown) - last :]]


class StateNarrator(Narrator):
    """What every detail of a process needs in order to be told."""

    details: ClassVar[Mapping[type[Detail], Any]] = {}
    notation_type = ProcessNotation
    notation: ProcessNotation

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.model = model_of(self.problem)
        self.spell, self.say = Spelling(self.model), self.notation.naming.say

    def is_first(self, thing: Hashable) -> bool:
        """Whether this problem has yet to show it, under any supposition."""
        return self.telling.is_first((self.telling, thing))

    def sentence(self, key: str, /, **fillings: Filling) -> Block:
        return Paragraph(self.say(key, **fillings))

    def numeral(self, number: Any) -> Numeral:
        if type(number) is Const:
            return numeral(number.number, self.spell.decimal, number.written)
        return numeral(number, self.spell.decimal)

    def cell(self, number: Any) -> Maths:
        return in_cell(self.numeral(number))

    def equals(self, left: Maths, number: Any) -> Maths:
        shown = self.numeral(number)
        return row(left, Sign(shown.relation), shown.maths)

    def vector(self, numbers: Iterable[Any]) -> tuple[str, Maths]:
        """A row of numbers, with the sign that leads to it."""
        shown = list(map(self.numeral, numbers))
        return "=" if all(each.exact for each in shown) else "≈", m.Fenced(
            separated(x.maths for x in shown)
        )

    def small_letter(self, thing: Hashable, wishes: str) -> Maths:
        symbol = self.telling.letters.give(thing, wishes)
        return Letter(symbol) if len(symbol) == 1 else m.Words(symbol)

    def named(self, situations: Sequence[Situation], last: str = "and") -> Text:
        return self.first_few(list(map(self.notation.situation, situations)), last)

    def first_few(self, shown: Sequence[Maths], last: str = "and") -> Text:
        """A series, which if it is long ends “and 5 others”."""
        if len(shown) <= _MOST_NAMED:
            return self.say.series(shown, last)
        some = self.say.series(shown[:3], "comma")
        return self.say("process.and-others", some=some, n=len(shown) - 3)

    def joined(self, parts: Iterable[Filling], link: str) -> Text:
        """The parts with the message `link` between them."""
        return interleaved(parts, self.say(link))

    def route(self, situations: Sequence[Situation]) -> Maths:
        shown = list(map(self.notation.situation, situations))
        return separated(with_dots(shown, 12, 4, 2), "→")

    def legend(self, legend: Legend) -> list[Block]:
        """What a state is, unless that was the last thing said of states."""
        words, found, key = self.notation.words, [], (self.telling, "legend")
        if (key, legend.slots) not in self.telling.shown:
            self.telling.shown -= {
                each for each in self.telling.shown if type(each) is tuple and each[0] == key
            }
            self.telling.shown.add((key, legend.slots))
            nouns = [words.noun(slot, is_brief=True) for slot in legend.slots]
            if len(nouns) > 1:
                found.append(self.sentence("process.state-lists", words=self.say.clauses(nouns)))
            elif self.model.dynamics.width > 1 or nouns[0] == words.noun(legend.slots[0]):
                found.append(self.sentence("process.state-is", words=words.noun(legend.slots[0])))
        for state, past in legend.pasts[:_MOST_PASTS]:
            plain, primed = (
                self.notation.situation(each) for each in (state._replace(primes=0), state)
            )
            found.append(
                self.sentence("process.primed", primed=primed, state=plain, past=self.route(past))
            )
        if len(legend.pasts) > _MOST_PASTS:
            found.append(self.sentence("process.more-primes"))
        return found

    def matrix(self, matrix: TransitionMatrix, is_needed: bool = False) -> list[Block]:
        """The transition matrix, the first time that it is wanted."""
        is_wanted = self.is_first(matrix) or is_needed
        if not is_wanted or len(matrix.states) > MOST_IN_A_MATRIX:
            return self.legend(matrix.legend)
        cells = tuple(tuple(_in_one_line(self.cell(p)) for p in each) for each in matrix.rows)
        grid = m.Fenced(m.Grid(cells, "c" * len(cells)))
        order = self.say.series(map(self.notation.situation, matrix.states), "comma")
        return [
            *self.legend(matrix.legend),
            self.sentence("process.matrix", order=order),
            Equation(Letter("P"), (("=", grid),)),
        ]

    def system(self, lines: Sequence[Maths]) -> list[Block]:
        """Equations under one brace, unless one is so long that it may need to break."""
        if len(lines) == 1 or max(map(width, lines)) > _WIDEST_BRACED:
            return [Equation(line) for line in lines]
        return [Equation(m.Fenced(m.Grid(tuple((line,) for line in lines), "l"), "{", ""))]

    def diagram_of(self, matrix: TransitionMatrix, stopped: Collection[int] = ()) -> list[Block]:
        vertices = [
            states.Vertex(self.notation.situation_text(state), final=n in stopped)
            for n, state in enumerate(matrix.states)
        ]
        rows = ((i, line) for i, line in enumerate(matrix.rows) if i not in stopped)
        arrows = ((i, j, p) for i, line in rows for j, p in enumerate(line) if p.value)
        return self.diagram(vertices, arrows)

    def diagram(
        self, vertices: Sequence[states.Vertex], arrows: Iterable[tuple[int, int, Any]]
    ) -> list[Block]:
        """One diagram of states is enough for a problem."""
        if self.brief or len(vertices) > states.MOST_STATES:
            return []
        labelled = (
            states.Arrow(a, b, "" if p is None else self.numeral(p).text) for a, b, p in arrows
        )
        drawing = states.draw(states.StateDiagram(tuple(vertices), tuple(labelled)))
        if not drawing or not self.telling.may_draw("states"):
            return []
        is_final = any(vertex.final for vertex in vertices)
        return figure(
            drawing, self.say.plain("process.diagram-with-ends" if is_final else "process.diagram")
        )
