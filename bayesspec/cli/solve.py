"""`bayesspec solve`."""

from argparse import Namespace
from contextlib import suppress
from decimal import Decimal

import tomli

from bayesspec.check.answers import Answer, WrittenNumber
from bayesspec.check.verdicts import Solved, Verdict, check_source
from bayesspec.cli.check import summary
from bayesspec.cli.inputs import allowed_folders, exit_status
from bayesspec.cli.terminal import has_colour
from bayesspec.core.errors import SpecError, UsageError
from bayesspec.document.nodes import Block
from bayesspec.formats import text
from bayesspec.handout.handout import Handout
from bayesspec.language import Message, series
from bayesspec.spec.loader import Source, load

# A student may answer in the words that a handout uses.
_WORDS = {"没有定义": "undefined", "不能确定": "undetermined"}
_TRUTHS = {"yes": "true", "no": "false", "是": "true", "否": "false"}


def run(arguments: Namespace) -> int:
    spec = load(arguments.file, allowed_folders(arguments), arguments.lang)
    try:
        return _solve(spec, arguments)
    except UsageError as failure:
        failure.language = spec.spec.lang
        raise


def _solve(spec: Source, arguments: Namespace) -> int:
    source = spec if arguments.ask is None else spec.asking(arguments.ask)
    if arguments.answer is not None:
        source = _without_answers(source)
    verdict, form = _solved(source), ""
    if arguments.form is not None:
        from bayesspec.cli.forms import note_if_unstamped
        from bayesspec.variants.family import remade

        variant = remade(verdict, arguments.form)
        note_if_unstamped(arguments.form, variant.form, arguments.lang or spec.spec.lang)
        verdict, form = variant.verdict, variant.form
    handout = Handout(_without_errors(verdict), arguments.lang, form, extent=arguments.detail)
    solution = text.render(handout.document(), has_colour())
    if arguments.answer is not None:
        is_right, feedback = _marked(handout, arguments.answer, spec)
        print(feedback, solution, sep="\n\n")
        return 0 if is_right else 1
    print(solution)
    if verdict.status == "error":
        raise SpecError(*verdict.faults)
    if verdict.status == "failed":
        print(summary(verdict))
    return exit_status([verdict.status])


def _solved(source: Source) -> Verdict:
    """The spec's verdict. Errors are raised only if no question could be solved."""
    verdict = check_source(source)
    if verdict.status == "error" and not any(question.solved for question in verdict.questions):
        raise SpecError(*verdict.faults)
    return verdict


def _without_errors(verdict: Verdict) -> Verdict:
    """The questions that could be solved, under their own ids."""
    if verdict.status != "error":
        return verdict
    assert verdict.source
    solved = [question for question in verdict.questions if question.status != "error"]
    kept = [each.question.model_copy(update={"id": each.id}) for each in solved]
    spec = verdict.source.spec.model_copy(update={"question": kept})
    questions = tuple(each._replace(position=n) for n, each in enumerate(solved))
    return verdict._replace(
        faults=(), questions=questions, source=verdict.source._replace(spec=spec)
    )


def _without_answers(source: Source) -> Source:
    """The one question that a student answers, with nothing but their answer to judge."""
    if (count := len(source.spec.question)) != 1:
        raise UsageError(Message("command.which-question", count=count))
    question = source.spec.question[0].model_copy(update={"expect": None, "wrong": []})
    changes = {"question": [question], "expect_error": None}
    return source._replace(spec=source.spec.model_copy(update=changes))


def _marked(handout: Handout, typed: str, spec: Source) -> tuple[bool, str]:
    from bayesspec.handout.wrong_answers.feedback import feedback

    question = handout.questions[0]
    if not question.solved:
        raise UsageError(Message("describe.open-answer"))
    reader = question.solved.reader(question.question, by_student=True)
    try:
        answer = reader.read(_as_toml(typed.strip(), question.solved))
    except SpecError as failure:
        raise UsageError(series(["--answer", failure.faults[0].text], "colon")) from None
    blocks = feedback(handout, answer, _authors_reason(handout, answer, spec))
    return answer.matches(question.solved.value), text.blocks(
        blocks, handout.language, has_colour()
    )


def _as_toml(typed: str, solved: Solved) -> object:
    """A tie or a distribution is written as in a spec; anything else is as if in quotes."""
    if not typed:
        raise UsageError(Message("command.empty-answer"))
    if typed.startswith(("{", "[")):
        try:
            return tomli.loads(f"answer = {typed}", parse_float=Decimal)["answer"]
        except (ValueError, RecursionError):
            example = '["a", "b"]' if typed[0] == "[" else '{ a = "1/4", b = 0.75 }'
            raise UsageError(Message("command.unreadable-answer", example=example)) from None
    words = {**_WORDS, **_TRUTHS} if solved.query.sort == "event" else _WORDS
    return words.get(typed.lower(), typed)


def _authors_reason(handout: Handout, answer: Answer, spec: Source) -> list[Block]:
    """The `why` of a `wrong` answer that the spec lists for the same question."""
    solved = handout.questions[0].solved
    assert solved
    problem, query = solved.problem, solved.query
    for index, question in enumerate(spec.spec.question):
        if (question.suppose, tuple(question.assume)) != (problem.suppose, problem.setup.assumed):
            continue
        reader = solved.reader(question)
        with suppress(SpecError):
            if not question.wrong or problem.bind(question.ask).expr != query.expr:
                continue
            for n, raw in enumerate(question.wrong):
                wrong = reader.read_wrong(raw, key := ("question", index, "wrong", n))
                if wrong.why and _agree(wrong, answer):
                    return handout.prose(wrong.why, (*key, "why"), problem.params)
    return []


def _agree(first: Answer, second: Answer) -> bool:
    if isinstance(first.meaning, WrittenNumber) and isinstance(second.meaning, WrittenNumber):
        return first.matches(second.meaning.value) or second.matches(first.meaning.value)
    return bool(first.meaning == second.meaning)
