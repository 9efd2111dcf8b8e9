"""Whether a spec's answers hold: question by question, and as a whole."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from bayesspec.check.answers import Answer, AnswerReader
from bayesspec.check.text_checks import check_givens, check_wording
from bayesspec.core.errors import Fault, Faults, KeyPath, SpecError, distinct, error
from bayesspec.language import DEFAULT, Language, Message
from bayesspec.numbers.values import EndlessDistribution, Value
from bayesspec.query.scope import Typed
from bayesspec.solve.model import BrokenModel
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.loader import Source, load
from bayesspec.spec.numbers import Params
from bayesspec.spec.schema import Question

if TYPE_CHECKING:
    from bayesspec.spec.sheet import SheetSource

Status = Literal["passed", "failed", "unchecked", "error"]


class Solved(NamedTuple):
    """A query with its value. `problem` is the spec's, under the question's `with` and `assume`."""

    problem: BuiltProblem
    query: Typed
    value: Value

    def reader(self, question: Question, by_student: bool = False) -> AnswerReader:
        query, params = self.query, self.problem.params
        if self.problem.spec.unknowns:
            from bayesspec.check.formulas import FormulaReader

            return FormulaReader(self, question.tolerance, by_student)
        endless = isinstance(self.value, EndlessDistribution)
        return AnswerReader(
            query.sort, params, question.tolerance, query.states, by_student, endless
        )


class QuestionVerdict(NamedTuple):
    """A question has `solved` unless it is in error or open."""

    id: str
    position: int
    question: Question
    status: Status
    solved: Solved | None = None
    expected: Answer | None = None
    wrong: tuple[Answer, ...] = ()
    faults: tuple[Fault, ...] = ()

    @property
    def missed(self) -> bool:
        """Whether `expect` does not match."""
        return bool(self.solved and self.expected and not self.expected.matches(self.solved.value))

    @property
    def not_wrong(self) -> list[Answer]:
        """The `wrong` answers that match."""
        return [a for a in self.wrong if self.solved and a.matches(self.solved.value)]


class Verdict(NamedTuple):
    """`faults` are placed, and include the questions'. There is no `problem` if they prevent it.

    That of a `sheet` has its problems' verdicts as `parts`, and all their faults and questions.
    """

    path: Path
    status: Status
    faults: tuple[Fault, ...] = ()
    questions: tuple[QuestionVerdict, ...] = ()
    source: Source | None = None
    problem: BuiltProblem | None = None
    sheet: "SheetSource | None" = None
    parts: tuple["Verdict", ...] = ()

    @property
    def problems(self) -> tuple["Verdict", ...]:
        return self.parts if self.sheet else (self,)

    @property
    def own_faults(self) -> list[Fault]:
        return [f for f in self.faults if not any(f in part.faults for part in self.parts)]

    @property
    def language(self) -> Language:
        first = next((each.source for each in self.problems if each.source), None)
        return (self.sheet and self.sheet.spec.lang) or (first.spec.lang if first else DEFAULT)

    @property
    def has_expect(self) -> bool:
        return any(question.expected for question in self.questions)


def check_file(
    path: Path, allowed: Iterable[Path] = (), language: Language | None = None
) -> Verdict:
    try:
        return check_source(load(path, allowed, language))
    except SpecError as failure:
        return Verdict(path, "error", failure.faults)


def check_source(source: Source, frame: object = None) -> Verdict:
    try:
        problem = base_problem(source, frame)
    except SpecError as failure:
        return judge(source, None, failure.faults, ())
    return check_problem(source, problem)


def check_problem(source: Source, problem: BuiltProblem) -> Verdict:
    """All the questions, on a base problem or a variant that is already built."""
    ids = source.spec.question_ids()
    questions = [check_question(source, problem, index, name) for index, name in enumerate(ids)]
    return judge(source, problem, (), questions)


def base_problem(source: Source, frame: object = None) -> BuiltProblem:
    """The spec at its base values. If it is broken, all the faults that can be found, placed."""
    faults = Faults()
    binder = None
    params: Params = {}
    try:
        problem = BuiltProblem(
            source.spec, source.folders, memo={} if frame is None else {"frame": frame}
        )
        binder, params = problem.model.binder, dict(problem.params)
        if source.spec.params or source.spec.variants:
            from bayesspec.check.requirements import Requirements
            from bayesspec.check.unused_parameters import check_unused

            check_unused(problem, faults)
            Requirements(problem)
    except SpecError as failure:
        faults.add(failure)
        binder = failure.binder if isinstance(failure, BrokenModel) else binder
    check_wording(source.spec, params, source.folders, faults)
    if binder and isinstance(source.spec.givens, list):
        check_givens(source.spec, binder.scope.names(), faults)
    if binder and source.spec.describe:
        from bayesspec.check.descriptions import described

        described(source.spec, binder, faults)
    if not faults.found and not source.faults:
        return problem
    for index, question in enumerate(source.spec.question):
        try:
            if binder and question.ask.strip():
                binder.query(question.ask)
        except SpecError as failure:
            faults.add(failure, ("question", index, "ask"))
    # What follows from a key that had to be left out is not a fault of its own.
    spoiled = set(map(_part, source.faults))
    found = [*source.faults, *(fault for fault in faults.found if _part(fault) not in spoiled)]
    raise SpecError(*_in_file_order(source, found))


def _part(fault: Fault) -> KeyPath:
    """A section stands or falls whole, but a question's keys do not depend on each other."""
    return fault.key[: 3 if fault.key[:1] == ("question",) else 2]


def solve_question(problem: BuiltProblem, question: Question, index: int) -> Solved:
    key = ("question", index)
    try:
        problem = problem.supposing(question.suppose, question.assume, key)
    except SpecError as failure:
        raise failure.at(key) from None
    try:
        query = problem.bind(question.ask)
        if question.approximate:
            from bayesspec.solve.laws.approximations import approximated

            query = query._replace(expr=approximated(query.expr, question.approximate))
        return Solved(problem, query, problem.answer(query.expr))
    except SpecError as failure:
        raise failure.at((*key, "ask")) from None


def check_question(source: Source, problem: BuiltProblem, index: int, name: str) -> QuestionVerdict:
    """On a variant, only the answers that follow its parameters are checked."""
    question, key = source.spec.question[index], ("question", index)
    if not question.ask.strip():
        return QuestionVerdict(name, index, question, "unchecked")
    try:
        solved = solve_question(problem, question, index)
        solved.problem.check_method(solved.query.expr, question, key)
        reader = solved.reader(question)
        expected = (
            None if question.expect is None else reader.read(question.expect, (*key, "expect"))
        )
        wrong = [reader.read_wrong(raw, (*key, "wrong", n)) for n, raw in enumerate(question.wrong)]
    except SpecError as failure:
        return QuestionVerdict(
            name, index, question, "error", faults=_in_file_order(source, failure.faults)
        )
    if problem.variant:
        expected = expected if expected and _varies(expected, solved.problem) else None
        wrong = [answer for answer in wrong if _varies(answer, solved.problem)]
    status: Status = "passed" if expected else "unchecked"
    verdict = QuestionVerdict(name, index, question, status, solved, expected, tuple(wrong))
    try:
        has_failed = any([verdict.missed, verdict.not_wrong])
    except SpecError:
        faults = error("unsupported", Message("unknowns.incomparable"), key).faults
        return QuestionVerdict(
            name, index, question, "error", faults=_in_file_order(source, faults)
        )
    return verdict._replace(status="failed") if has_failed else verdict


def _varies(answer: Answer, problem: BuiltProblem) -> bool:
    """One that names only fixed parameters is a constant, and belongs to the base problem."""
    if not answer.names_a_parameter:
        return False
    from bayesspec.spec.parameter_space import inputs, words

    named = inputs(words(answer.text, problem.params), problem.spec)
    behind = (
        word for name in named for word in words(problem.suppose.get(name, 0), problem.params)
    )
    return not (named | inputs(behind, problem.spec)).isdisjoint(problem.variant)


def judge(
    source: Source,
    problem: BuiltProblem | None,
    faults: Iterable[Fault],
    questions: Iterable[QuestionVerdict],
) -> Verdict:
    questions = tuple(questions)
    found = tuple(distinct([*faults, *(fault for q in questions for fault in q.faults)]))
    flaw = source.spec.expect_error
    statuses = {q.status for q in questions}
    status: Status
    if any(fault.code != flaw for fault in found):
        status = "error"
    elif "failed" in statuses or (flaw and not found):
        status = "failed"
    else:
        status = "passed" if flaw or "passed" in statuses else "unchecked"
    if flaw and status != "error":
        questions = tuple(q._replace(status="passed") if q.faults else q for q in questions)
    return Verdict(source.path, status, found, questions, source, problem)


def _in_file_order(source: Source, faults: Iterable[Fault]) -> tuple[Fault, ...]:
    placed = map(source.place, distinct(faults))
    return tuple(sorted(placed, key=lambda fault: (fault.path, fault.line, fault.column)))
