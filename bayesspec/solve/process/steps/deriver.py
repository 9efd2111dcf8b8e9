"""Which route each measure of a process takes."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from bayesspec.core.errors import SpecError
from bayesspec.numbers.values import INFINITE, NoValue, is_extended, is_number
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    children,
    conjuncts,
    equals,
    names_in,
    op,
    operands,
    probability,
    square_root_of,
    sum_of,
)
from bayesspec.solve.chance.steps import derivers
from bayesspec.solve.process.binder import is_stationary
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.engine.monitor import is_counter, moment_of, untimed
from bayesspec.solve.process.model import is_path
from bayesspec.solve.process.steps import at_index, chances, distant, means, observed, passing
from bayesspec.solve.process.steps.base import (
    COMPLEMENT,
    PRELUDE,
    CourseDeriver,
    after,
    prelude,
    remark,
)
from bayesspec.solve.process.steps.course import Course
from bayesspec.solve.process.steps.paths import EventPaths, tree_of
from bayesspec.solve.process.steps.tables import step_table
from bayesspec.solve.steps.deriver import DistributionTable
from bayesspec.solve.steps.step import TABULATED, Rule, Step, Working, in_order

_MOST_MIXES_OF_A_VALUE = 3
_MOST_PATHS_OF_A_VALUE = 6
_MOST_VALUES = 60


class ProcessDeriver(CourseDeriver):
    def working(self, query: Expr) -> Working:
        """A short game has its tree drawn, with the answer."""
        result = self.step(query)
        if moves := self._chances_of_moves(query):
            result = after(result, *moves)
        if not isinstance(self.model.dynamics, MarkovChain):
            subjects = (step.subject for step in in_order(result))
            for measure in (m for m in [result.subject, *subjects] if type(m) is Measure):
                course = self._courses.get((measure.args[0], measure.given, "values"))
                if course and not course.time and not measure.given and (tree := tree_of(course)):
                    return Working(result, (tree,))
        return Working(result)

    def _chances_of_moves(self, query: Expr) -> list[Step]:
        """Where a draw alone decides the move, each move's probability comes first."""
        guards = [move.guard for move in getattr(self.model.dynamics, "moves", ())]
        around, drawn = self.model.around, [g for g in guards if names_in(g)]
        if (
            self.model.is_outside([query])
            or around.settled
            or around.network.variables.keys() != around.fresh
        ):
            return []
        if len(drawn) > 4 or not self.model.is_outside(drawn):
            return []
        return [step for step in map(self.step, map(probability, drawn)) if step.inputs]

    def measure(self, measure: Measure) -> Step:
        kind, args, given = measure
        if is_stationary(measure):
            return distant.stationary(self, measure)
        if self.model.is_outside(children(measure)):
            return derivers(self.model.around.network, measure)[0].step(measure)
        if kind == "P" or (given and self.answer(probability(given)) == 0):
            return super().measure(measure)
        if kind == "dist" and isinstance(self.answer(measure), NoValue):
            if moment_of(args[0]) is INFINITE:
                limit = distant.limit(self, measure, self.course(args[0], given))
                return limit or self.computed(measure)
            return means.without_value(self, measure)
        if kind == "argmax" and is_path(args[0]) and (step := self._viterbi(measure)):
            return step
        if kind in ("quantile", "median") or (
            kind == "argmax" and not self._is_listed(args[0], given)
        ):
            return self._from_neighbours(measure)
        return super().measure(measure)

    def _is_listed(self, quantity: Expr, given: Expr | None) -> bool:
        with suppress(SpecError):
            return isinstance(self.answer(Measure("dist", (quantity,), given)), dict)
        return False

    def _from_neighbours(self, measure: Measure) -> Step:
        """The probabilities on either side of a quantile, or of a mode among endless values."""
        kind, (quantity, *_), given = measure
        value: Any = self.answer(measure)
        is_counted = is_counter(quantity) and type(value) is int
        if not is_counted and (kind == "argmax" or not is_extended(value)):
            return self.computed(measure)
        events: list[Expr]
        if kind == "argmax":
            events = [equals(quantity, value + n) for n in (-1, 0, 1) if value + n > 0]
        else:
            below = op("<=", quantity, Const(value - 1)) if is_counted else None
            events = [] if is_counted and value == 0 else [below or op("<", quantity, Const(value))]
            if value is not INFINITE:
                events.append(op("<=", quantity, Const(value)))
        steps = (self.step(probability(event, conjuncts(given))) for event in events)
        why = remark("process.mode-beyond" if kind == "argmax" else "process.least-level")
        return Step(distant.NO_VALUE, measure, value, None, (*steps, why))

    def probability(self, measure: Measure) -> Step:
        return chances.chance(self, measure)

    def mean(self, measure: Measure) -> Step:
        if step := means.mean(self, measure):
            return step
        quantity = square_root_of(measure.args[0]) or measure.args[0]
        is_short = type(quantity) is not Aggregate or quantity.copies <= _MOST_VALUES
        is_listed = is_short and self._is_listed(quantity, measure.given)
        return super().mean(measure) if is_listed else self.computed(measure)

    def variance(self, measure: Measure) -> Step:
        (quantity,) = measure.args
        if not is_number(self.answer(measure)):
            return means.without_value(self, measure)
        if is_counter(quantity) and (stages := means.stages_of(self, quantity, measure.given)):
            formula = means.over_stages(self, stages, is_variance=True)
            return self.so(measure, formula, stages, rule=Rule("process.stage-variances"))
        return super().variance(measure)

    def _viterbi(self, measure: Measure) -> Step | None:
        """If the path is of the whole state, with no index missed and nothing seen after it."""
        parts, seen = operands(measure.args[0], "joint"), conjuncts(measure.given)
        indices: list[Any] = list(map(moment_of, parts))
        if not (passes := observed.passes_for(self, seen)) or len({*map(untimed, parts)}) > 1:
            return None
        is_whole = passes.matrix.legend.slots == (untimed(parts[0]),)
        if (
            not is_whole
            or indices != list(range(indices[0], indices[-1] + 1))
            or passes.last > indices[-1]
        ):
            return None
        if isinstance(value := self.answer(measure), NoValue):
            return None
        return Step(PRELUDE, measure, value, detail=passes.viterbi(indices[0], indices[-1]))

    def distribution_table(
        self, quantity: Expr, given: Expr | None
    ) -> tuple[DistributionTable | None, tuple[Step, ...]]:
        """Each value has its own working if that is short. Otherwise one table serves them all."""
        if not self._is_listed(quantity, given):
            return None, ()
        whole = Measure("dist", (quantity,), given)
        values: Any = self.answer(whole)
        subjects = {x: probability(equals(quantity, x), conjuncts(given)) for x in values}
        table = DistributionTable(quantity, given, values, decimal=self.spell.decimal)
        if len(values) > _MOST_VALUES:
            return table, tuple(self.number(m, values[x]) for x, m in subjects.items())
        course = self.course(quantity, given)
        is_plain = self.can_begin(course, given) and not self.cases(whole)
        is_plain = is_plain and moment_of(quantity) is not INFINITE
        if is_plain and (steps := self._from_one_table(course, subjects, values)):
            return table, (self.begun(course, steps[0]), *steps[1:])
        if len(values) <= means.FEW_VALUES:
            return table, self._each_value(course, subjects)
        example = self.step(subjects[max(values, key=values.__getitem__)])
        steps = [
            example if example.subject == m else self.number(m, values[x])
            for x, m in subjects.items()
        ]
        return replace(table, likewise=True), tuple(steps)

    def _each_value(self, course: Course, subjects: dict[Any, Measure]) -> tuple[Step, ...]:
        """Where each would need equations of its own, the last is what the others leave."""
        *others, last = subjects.values()
        is_limit = moment_of(course.quantity) is INFINITE
        needs_equations = not is_limit and course.nodes and not course.is_acyclic
        if not others or not (needs_equations or not course.is_unconditional):
            return tuple(map(self.step, subjects.values()))
        rest = self.by(COMPLEMENT, last, op("-", Const(1), sum_of(others)))
        return *map(self.step, others), rest

    def _from_one_table(
        self, course: Course, subjects: dict[Any, Measure], values: dict[Any, Any]
    ) -> list[Step]:
        index: Any = moment_of(course.quantity)
        vectors = at_index.vectors_for(self, course.quantity, course)
        is_chain = isinstance(self.model.dynamics, MarkovChain)
        if not (is_chain and vectors) and course.nodes and self._has_short_paths(course, subjects):
            return []
        if vectors and (found := vectors.table(index)):
            shown = prelude(found[0])
            steps = [
                at_index.from_vector(self, subject, vectors, found[1][-1])
                for subject in subjects.values()
            ]
        elif steps := passing.by_passing(self, course, subjects):
            return steps
        elif table := step_table(course, None):
            shown = prelude(table)
            terms = {
                x: [e.chance for _, row in table.rows for e in row if e.ending == (x,)]
                for x in values
            }
            steps = [
                self.so(subjects[x], sum_of(map(self.spell, each)), None)
                for x, each in terms.items()
            ]
        else:
            return []
        is_short = len(steps) <= means.FEW_VALUES and any(
            type(s.formula) is not Const for s in steps
        )
        return [replace(s, inputs=(shown,), rule=s.rule if is_short else TABULATED) for s in steps]

    def _has_short_paths(self, course: Course, subjects: dict[Any, Measure]) -> bool:
        for value in subjects:
            paths = EventPaths(course, value)
            is_few = paths.count <= _MOST_PATHS_OF_A_VALUE and paths.listed(course.quantity)
            if not is_few and not paths.mixed(course.quantity, _MOST_MIXES_OF_A_VALUE):
                return False
        return True
