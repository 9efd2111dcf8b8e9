"""A chance model as its author stated it: groups, tables, urns, and the graph that they make."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

from bayesspec.core.limits import PRINTED_ROWS, STATES
from bayesspec.document.maths import Letter, Maths, Sign, row
from bayesspec.document.nodes import Block, Paragraph, Table, Text
from bayesspec.document.numerals import numeral
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import abridged, call, is_progression, label, name, separated
from bayesspec.handout.chance import joint
from bayesspec.handout.narration.narrator import Narrator, cells, check_size, figure, in_cell
from bayesspec.numbers.values import Label, is_real
from bayesspec.query.tree import Const, Var, equals, probability, walk
from bayesspec.solve.chance.model import ChanceModel
from bayesspec.solve.chance.steps.details import Subnetwork
from bayesspec.solve.chance.steps.exhibits import SHOWN_WHOLE
from bayesspec.solve.chance.steps.givens import entry
from bayesspec.solve.chance.tables.rows import ProbabilityRow
from bayesspec.solve.chance.tables.variables import Variable

_MOST_ROWS = 18
_MOST_STATES = 12
_MOST_EQUATIONS, _MOST_OF_ONE = 9, 4


def model_of(narrator: Narrator) -> ChanceModel:
    """A model with laws keeps its tables as they were `written`."""
    model = getattr(narrator.problem.model, "written", narrator.problem.model)
    assert isinstance(model, ChanceModel)
    return model


def blocks(
    narrator: Narrator, kept: Collection[str] | None = None, for_student: bool = False
) -> list[Block]:
    """The whole model, or the variables that are `kept`."""
    every, say = model_of(narrator).variables, narrator.say
    variables = [v for word, v in every.items() if kept is None or word in kept]
    scaled = any(v.form == "network" and r.scaled for v in variables for r in v.rows.values())
    note: list[Block] = [Paragraph(say("chance.network-scaled"))] if scaled else []
    if not for_student and len(every) > SHOWN_WHOLE:
        return [Paragraph(say("chance.large-network", n=len(every))), *note]
    rows = size = 0
    for v in variables if for_student else ():
        listed = [4 if _is_short(r, v) else len(r.weights) for r in v.rows.values()]
        if not v.formula and not v.fields:
            rows, size = rows + len(listed), size + sum(listed)
            check_size(rows, size, ("network",) if v.form == "network" else v.key)
    writer = _Givens(narrator, for_student)
    found = writer.variables(variables)
    if writer.has_blanks:
        found.append(Paragraph(say("chance.blanks")))
    roots = [writer.name(v) for v in variables if not v.parents]
    if len(roots) > 1:
        found.append(Paragraph(say("chance.roots", names=say.series(roots))))
    if len(variables) == len(every) and any(v.parents and not v.joint for v in variables):
        found += _graph(narrator, list(every), (), (), "chance.graph")
    return found + note


def scaled(narrator: Narrator) -> set[str]:
    """The variables whose probabilities are not the author's numbers, but in proportion to them."""
    variables = model_of(narrator).variables.values()
    return {v.name for v in variables if v.form == "p" and any(r.scaled for r in v.rows.values())}


def in_symbols(narrator: Narrator) -> list[Maths]:
    """The whole model as a few equations, if it has a table and is that small."""
    variables = model_of(narrator).variables.values()
    if len(variables) > _MOST_EQUATIONS or not any(v.parents for v in variables):
        return []
    each = list(map(_Givens(narrator, for_student=False).equations, variables))
    equations = [equation for some in each for equation in some]
    return equations if all(each) and len(equations) <= _MOST_EQUATIONS else []


def meaning(narrator: Narrator, word: str) -> list[Block]:
    v, say = model_of(narrator).variables[word], narrator.say
    if _is_yes_or_no(v):
        return []
    fields: dict[str, Collection[Label]] = {
        field: dict.fromkeys(values.values()) for field, values in v.fields.items()
    }
    writer, key = _Givens(narrator, for_student=True), "each-one-of" if v.copies > 1 else "one-of"
    sentences = (
        say(f"chance.{key}", name=name(each), n=v.copies, states=writer.states(states, "or"))
        for each, states in (fields or {word: v.states}).items()
    )
    return [Paragraph(say.sentences(sentences))]


def _is_short(entries: ProbabilityRow, v: Variable) -> bool:
    """Whether a row can be written with dots."""
    is_even = v.form in ("outcomes", "urn") and len(set(entries.weights.values())) == 1
    return is_even and is_progression(list(entries.weights))


def _is_yes_or_no(variable: Variable) -> bool:
    return type(next(iter(variable.states))) is bool


class _Givens:
    def __init__(self, narrator: Narrator, for_student: bool) -> None:
        self.narrator, self.for_student = narrator, for_student
        self.say, self.notation = narrator.say, narrator.notation
        self.has_blanks = False
        self._joints: dict[str, None] = {}
        # A student must have everything; a solution shows each number where it is used.
        self.most_rows = None if for_student else _MOST_ROWS
        self.most_states = STATES if for_student else _MOST_STATES

    def name(self, v: Variable) -> Maths:
        """Its letter, unless it is repeated, and so has a letter for each copy."""
        return name(v.name) if v.copies > 1 else self.notation.name(v.name)

    def variables(self, variables: Sequence[Variable]) -> list[Block]:
        """Those with few numbers share one sentence."""
        equations = {v.name: self.equations(v) for v in variables}
        if sum(map(len, equations.values())) > _MOST_EQUATIONS:
            # So many cannot be read in a row, and those with parents go into tables.
            equations |= {v.name: [] for v in variables if v.parents}
        stated = [equation for some in equations.values() for equation in some]
        text = self.say("chance.sentence", text=self.say.listed(stated)) if stated else ()
        found: list[Block] = [Paragraph(text)] if text else []
        for v in variables:
            found += self._repeats(v) if equations[v.name] else self.variable(v)
        return found

    def equations(self, v: Variable) -> list[Maths]:
        """P(B | A) = 0.9 for each row, if there are few. For a student, only of an event."""
        is_event = _is_yes_or_no(v)
        is_plain = v.form in ("p", "network") and not any(r.scaled for r in v.rows.values())
        if not is_plain or v.joint or v.formula or (self.for_student and not is_event):
            return []
        states = list(v.states)
        # A second state that goes by its own word must be seen to be the only other one.
        if len(states) == 2 and (
            v.parents or self.notation.naming.of(equals(Var(v.name), states[1])) or is_event
        ):
            states.pop()
        if len(states) * len(v.rows) > _MOST_OF_ONE or not isinstance(states[0], str | bool):
            return []
        if self.for_student and not all(True in r.written for r in v.rows.values()):
            return []
        return [
            row(
                self.notation(probability(equals(Var(v.name), state), map(equals, v.parents, key))),
                Sign("="),
                self.notation(entry(v, entries, state)),
            )
            for key, entries in v.rows.items()
            for state in states
        ]

    def variable(self, v: Variable) -> list[Block]:
        if v.joint:
            is_new, self._joints[v.joint.name] = v.joint.name not in self._joints, None
            return joint.given(self.narrator, v.joint, self.for_student) if is_new else []
        if v.form == "urn":
            return self._urn(v)
        return (self._table(v) if v.parents else self._group(v)) + self._repeats(v)

    def _repeats(self, v: Variable) -> list[Block]:
        if v.copies < 2:
            return []
        key = "chance.repeated-given" if v.parents else "chance.repeated"
        parents = self.say.series(map(self.notation, v.parents))
        return [Paragraph(self.say(key, name=name(v.name), n=v.copies, parents=parents))]

    def states(self, states: Collection[Any], last: str = "and") -> Filling:
        values, state = list(states), self.notation.state
        if len(values) > 6 and is_progression(values):
            return abridged([*map(state, [*values[:3], values[-1]])], values)
        if len(values) > (PRINTED_ROWS if last == "or" else 5 * self.most_states):
            others = self.say("chance.others", n=len(values) - 3)
            return self.say.series([*map(state, values[:3]), others], last)
        return self.say.series(map(state, values), last)

    def _shows_counts(self, v: Variable) -> bool:
        return self.for_student and v.form in ("counts", "outcomes")

    def _entry(self, v: Variable, entries: ProbabilityRow, state: Label) -> Filling:
        """A student sees the author's numbers, and works out the rest."""
        if self._shows_counts(v):
            return self.notation(Const(entries.weights.get(state, 0)))
        if self.for_student and state in entries.written:
            return self.notation(entries.written[state])
        if self.for_student and v.form == "p" and state in entries.weights:
            self.has_blanks = True
            return "?"
        number = entry(v, entries, state)
        assert is_real(number.value)
        return in_cell(numeral(number.value, v.form == "network", number.written))

    def _group(self, v: Variable) -> list[Block]:
        entries, say = v.rows[()], self.say
        states = list(entries.weights)
        if v.form == "outcomes" and len(set(entries.weights.values())) == 1:
            text = say("chance.equally-likely", name=self.name(v), states=self.states(states))
            return [Paragraph(text)]
        if len(states) > self.most_states:
            return [Paragraph(say("chance.many-states", name=self.name(v), n=len(states)))]
        heading = say("chance.count" if self._shows_counts(v) else "general.probability")
        heading = say("chance.weight") if entries.scaled and self.for_student else heading
        table = Table(
            cells(self.name(v), *map(self.notation.state, states)),
            (cells(heading, *(self._entry(v, entries, state) for state in states)),),
            "l" + "c" * len(states),
        )
        if self._shows_counts(v):
            return [Paragraph(say("chance.in-proportion", name=self.name(v))), table]
        if self.for_student or not entries.scaled or v.form != "p":
            return [table]
        return [Paragraph(self._normalized(v, entries)), table]

    def _normalized(self, v: Variable, entries: ProbabilityRow) -> Text:
        states = self.say.series(self.notation(equals(Var(v.name), s)) for s in entries.weights)
        weights: list[Any] = list(entries.written.values())
        total = numeral(sum(weight.value for weight in weights), decimal=True).maths
        sums = row(separated(map(self.notation, weights), "+"), Sign("="), total)
        return self.say("chance.normalized", states=states, sum=sums, total=total)

    def _table(self, v: Variable) -> list[Block]:
        notation, say = self.notation, self.say
        parents = separated(map(notation, v.parents))
        title = call(Letter("P"), row(notation.name(v.name), Sign("|"), parents))
        if v.formula:
            formula = notation(self.narrator.problem.model.binder.bind_text(v.formula).expr)
            return [Paragraph(say("chance.sentence", text=row(title, Sign("="), formula)))]
        evens = (len(set(r.weights.values())) == 1 for r in v.rows.values())
        if self.for_student and v.form == "outcomes" and all(evens):
            listed = tuple(
                cells(*map(notation.state, combination), self.states(r.weights, "comma"))
                for combination, r in v.rows.items()
            )
            header = cells(*map(notation, v.parents), say("chance.even-values", name=self.name(v)))
            return [Table(header, listed, "l" * len(header))]
        if len(v.states) > self.most_states:
            return [Paragraph(say("chance.many-states", name=self.name(v), n=len(v.states)))]
        is_event = _is_yes_or_no(v) and all(True in r.written for r in v.rows.values())
        states: list[Label] = [True] if is_event else list(v.states)
        is_counts = self._shows_counts(v)
        columns = [title] if is_event else [notation.state(state) for state in states]
        rows = tuple(
            cells(*map(notation.state, combination), *(self._entry(v, r, s) for s in states))
            for combination, r in islice(v.rows.items(), self.most_rows)
        )
        caption = say(
            "chance.table-of-counts" if is_counts else "chance.table",
            name=self.name(v),
            title=title,
        )
        align = "l" * len(v.parents) + "c" * len(states)
        header = cells(*map(notation, v.parents), *columns)
        found: list[Block] = [Table(header, rows, align, caption=() if is_event else caption)]
        found += self._left_out(v)
        if v.form == "p" and any(r.scaled for r in v.rows.values()):
            found.append(
                Paragraph(
                    say("chance.rows-are-weights" if self.for_student else "chance.rows-scaled")
                )
            )
        return found

    def _left_out(self, v: Variable) -> list[Block]:
        more = 0 if self.for_student else len(v.rows) - _MOST_ROWS
        return [Paragraph(self.say("chance.more-rows", n=more))] if more > 0 else []

    def _contents(self, v: Variable, stock: ProbabilityRow) -> Text:
        say, sizes = self.say, set(stock.weights.values())
        if v.fields:
            fields = [
                say(
                    "chance.field",
                    name=label(field),
                    values=self.states(dict.fromkeys(values.values())),
                )
                for field, values in v.fields.items()
            ]
            return say("chance.deck", n=stock.total, fields=say.series(fields))
        if len(sizes) == 1 and (len(stock.weights) > 3 or sizes == {1}):
            key = "chance.one-each" if sizes == {1} else "chance.some-of-each"
            return say(key, n=stock.total, each=min(sizes), states=self.states(stock.weights))
        kinds = [
            say(
                "chance.kind" if isinstance(state, str) else "chance.marked",
                n=count,
                state=self.notation.state(state),
            )
            for state, count in islice(stock.weights.items(), self.most_states)
        ]
        others = len(stock.weights) - len(kinds)
        more = [say("chance.others", n=others)] if others else []
        key = "chance.mixed" if len(kinds) > 1 else "chance.all-alike"
        return say(key, n=stock.total, kinds=say.series([*kinds, *more]))

    def _urn(self, v: Variable) -> list[Block]:
        say = self.say
        how = "one" if v.copies == 1 else "replaced" if v.replace else "kept"
        taking = say(f"chance.take-{how}", n=v.copies)
        if not v.parents:
            stock = v.rows[()]
            is_row = v.ordered and not v.replace and v.copies == stock.total
            key, contents = "counting.row-of" if is_row else "chance.urn", self._contents(v, stock)
            said = [say(key, name=self.name(v), taking=taking, contents=contents)]
            # A count depends on what makes two outcomes different.
            if v.ordered is not None and not is_row:
                said.append(say("counting.ordered" if v.ordered else "counting.unordered"))
            if v.ordered is not None and max(stock.weights.values()) > 1:
                said.append(say("counting.alike" if v.alike else "counting.unlike"))
            return [Paragraph(say.sentences(said))]
        rows = tuple(
            cells(*map(self.notation.state, combination), self._contents(v, stock))
            for combination, stock in islice(v.rows.items(), self.most_rows)
        )
        header = cells(*map(self.notation, v.parents), say("chance.contents"))
        text = say("chance.urn-given", name=self.name(v), taking=taking)
        return [Paragraph(text), Table(header, rows, "l" * len(header)), *self._left_out(v)]


def subnetwork(narrator: Narrator, part: Subnetwork) -> list[Block]:
    """The variables that a question needs, with their tables if they are few."""
    variables, say = model_of(narrator).variables, narrator.say
    found: list[Block] = [Paragraph(say("chance.needed", n=len(part.names), all=len(variables)))]
    graph = _graph(narrator, part.names, part.asked, part.observed, "chance.graph-needed")
    if not graph and len(part.names) > 2:
        named = part.asked | part.observed
        near = named.union(*(parent_names(variables[each]) for each in named))
        names = [each for each in part.names if each in near]
        graph = _graph(narrator, names, part.asked, part.observed, "chance.graph-near")
    if len(part.names) <= 6:
        writer = _Givens(narrator, for_student=False)
        found += writer.variables([variables[each] for each in part.names])
    return found + graph


def parent_names(variable: Variable) -> list[str]:
    nodes = (node for parent in variable.parents for node in walk(parent))
    return list(dict.fromkeys(node.name for node in nodes if type(node) is Var))


def _graph(
    narrator: Narrator,
    names: Sequence[str],
    asked: Collection[str],
    observed: Collection[str],
    caption: str,
) -> list[Block]:
    from bayesspec.figures import network

    if len(names) < 3:
        return []
    variables, plain = model_of(narrator).variables, narrator.say.plain
    place = {each: n for n, each in enumerate(names)}
    nodes = tuple(
        network.Node(
            narrator.notation.text(Var(each)) if not variables[each].copies else label(each),
            tuple(place[parent] for parent in parent_names(variables[each]) if parent in place),
            each in asked,
            each in observed,
        )
        for each in names
    )
    legend = (plain("chance.asked") if asked else "", plain("chance.observed") if observed else "")
    return figure(network.draw(network.NetworkDiagram(nodes, *legend)), plain(caption))
