"""What all the routes through a process share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from bayesspec.query.tree import (
    Const,
    Expr,
    Measure,
    Symbol,
    all_of,
    assignment,
    condition_of,
    conjuncts,
    equals,
    op,
    probability,
    sum_of,
)
from bayesspec.solve.process.chains import MarkovChain
from bayesspec.solve.process.engine.monitor import untimed
from bayesspec.solve.process.model import ProcessModel
from bayesspec.solve.process.steps.course import Course, Spelling, times
from bayesspec.solve.process.steps.details import (
    FirstSteps,
    Recurrence,
    Remark,
    Restart,
    Ruin,
    Sought,
    Stages,
    StepTable,
    unknown,
)
from bayesspec.solve.process.steps.first_steps import System
from bayesspec.solve.process.surroundings import largest_parts
from bayesspec.solve.steps.deriver import Deriver, DistributionTable
from bayesspec.solve.steps.step import TABULATED, Detail, Rule, Step, derive

# A step that only shows its detail; and one whose detail leads up to its formula.
PRELUDE, SO = Rule("process.prelude"), Rule("process.so")
ONE_PATH, COMPLEMENT = Rule("process.one-path"), Rule("process.complement")
_MOST_CASES = 6


def prelude(detail: Detail, *inputs: Step) -> Step:
    return Step(PRELUDE, Symbol("prelude"), True, None, inputs, detail=detail)


def remark(key: str, **about: Expr | tuple[Expr, ...]) -> Step:
    return prelude(Remark(key, tuple(about.items())))


def after(step: Step, *earlier: Step) -> Step:
    """The step, told after these."""
    return replace(step, inputs=(*earlier, *step.inputs))


class CourseDeriver(Deriver):
    model: ProcessModel

    def __init__(self, model: ProcessModel) -> None:
        super().__init__(model)
        self._courses: dict[object, Course] = {}
        self._tabulated: set[object] = set()

    @cached_property
    def spell(self) -> Spelling:
        return Spelling(self.model)

    def course(self, quantity: Expr, given: Expr | None, how: str = "values") -> Course:
        if (key := (quantity, given, how)) not in self._courses:
            self._courses[key] = Course(self.spell, quantity, given, how)
        return self._courses[key]

    def recall(self, earlier: Sequence[Step]) -> None:
        self._tabulated = {
            (t.quantity, t.given)
            for step in earlier
            if isinstance(t := step.detail, DistributionTable)
        }

    def has_table(self, quantity: Expr, given: Expr | None) -> bool:
        """Whether an earlier question has found its distribution."""
        return (quantity, given) in self._tabulated

    def has_worked(self, subject: Expr) -> bool:
        return subject in self._steps

    def remembered(self, step: Step) -> Step:
        return self._steps.setdefault(step.subject, step)

    def number(self, subject: Expr, value: Any) -> Step:
        """A value that a detail has shown."""
        return Step(TABULATED, subject, value, decimal=self.spell.decimal)

    def so(
        self, subject: Expr, formula: Expr, detail: Detail | None, *inputs: Step, rule: Rule = SO
    ) -> Step:
        step = derive(rule, subject, formula, inputs, detail)
        return replace(step, decimal=self.spell.decimal)

    def computed(self, subject: Expr, detail: Detail | None = None) -> Step:
        rule = Rule("process.computed")
        return Step(rule, subject, self.answer(subject), detail=detail, decimal=self.spell.decimal)

    def outside_and_timed(self, event: Expr | None) -> tuple[list[Expr], list[Expr]]:
        parts = conjuncts(event)
        outside = [part for part in parts if self.model.is_outside([part])]
        return outside, [part for part in parts if part not in outside]

    def cases(self, measure: Measure) -> list[Expr]:
        """The cases of what is settled before the start, if the condition leaves a few."""
        around, (known, timed) = self.model.around, self.outside_and_timed(measure.given)
        mixed = [*measure.args, *timed]
        parts = [*around.settled, *largest_parts(mixed, lambda name: name not in around.stepwise)]
        parts = list(dict.fromkeys(parts))
        cases = around.network.joint(parts, condition_of(known))
        if not 1 < len(cases) <= _MOST_CASES:
            return []
        return [all_of(map(equals, parts, values)) for values in cases]

    def over_cases(self, measure: Measure, cases: list[Expr], rule: Rule) -> Step:
        known = conjuncts(measure.given)
        terms = (op("*", probability(case, known), measure._replace(given=case)) for case in cases)
        return self.by(rule, measure, sum_of(terms))

    def can_begin(self, course: Course, given: Expr | None) -> bool:
        """Whether the condition only says where the course begins."""
        is_timed = bool(self.outside_and_timed(given)[1])
        return course.is_unconditional and (len(course.starts) == 1 or not is_timed)

    def begun(self, course: Course, step: Step) -> Step:
        """The step, after a word on its case or on where its course begins."""
        known, timed = self.outside_and_timed(getattr(step.subject, "given", None))
        if not course.time:
            is_long = isinstance(step.detail, FirstSteps | Ruin | Stages | Recurrence | StepTable)
            if known and is_long:
                return after(step, remark("process.under", given=all_of(known)))
            return step
        if (
            isinstance(self.model.dynamics, MarkovChain)
            and len(timed) == 1
            and assignment(untimed(timed[0]))
        ):
            return step
        nodes = [course.starts[0].target, *(n for n in course.nodes if n not in course.endings)]
        legend, (situation, *_) = course.stepless_situations(nodes)
        index = course.time + self.model.dynamics.first
        return after(step, prelude(Restart(legend, situation, index)))

    def by_equations(
        self, subject: Measure, system: System, sought: Sought, about: Expr, *earlier: Step
    ) -> Step:
        course, given = system.course, subject.given
        offset: list[Expr] = [self.spell(course.gained)] if course.gained else []
        if ruin := system.ruin(sought, about):
            return after(self.so(subject, sum_of([*offset, ruin[0]]), ruin[1]), *earlier)
        detail, numbers = system.equations(sought, about, given)
        steps = [self.number(unknown(n), each.value) for n, each in enumerate(detail.unknowns)]
        terms = []
        for node, chance, _ in course.starts:
            value = (
                self.spell(system.known[node]) if node in system.known else unknown(numbers[node])
            )
            if value != Const(0):
                terms.append(times(chance, value))
        return after(self.so(subject, sum_of([*offset, *terms]), detail, *steps), *earlier)
