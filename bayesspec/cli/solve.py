"""`bayesspec solve`."""

from argparse import Namespace
from contextlib import suppress

from bayesspec.check.answers import Answer
from bayesspec.check.sheets import check_path
from bayesspec.check.verdicts import Verdict, check_problem, check_source
from bayesspec.cli.check import summary
from bayesspec.cli.inputs import allowed_folders, exit_status
from bayesspec.cli.terminal import has_colour
from bayesspec.core.errors import SpecError, UsageError, listing, nearest
from bayesspec.document.nodes import Block, Document
from bayesspec.formats import text
from bayesspec.handout.handout import Handout
from bayesspec.language import Message, series
from bayesspec.spec.finding import is_sheet
from bayesspec.spec.loader import Source, load


def run(arguments: Namespace) -> int:
    if arguments.ask is not None and arguments.question is not None:
        raise UsageError(Message("sheets.ask-or-question"))
    read = check_path if is_sheet(arguments.file) else load
    subject = read(arguments.file, allowed_folders(arguments), arguments.lang)
    try:
        if isinstance(subject, Source):
            return _solve_spec(subject, arguments)
        return _solve_sheet(subject, arguments)
    except UsageError as failure:
        failure.language = subject.spec.lang if isinstance(subject, Source) else subject.language
        raise


def _solve_spec(whole: Source, arguments: Namespace) -> int:
    source = whole if arguments.ask is None else whole.asking(arguments.ask)
    verdict, form = _solvable(check_source(source)), ""
    if arguments.form is not None:
        from bayesspec.cli.forms import named_form
        from bayesspec.variants.sheets import Forms

        named = named_form(Forms(verdict), arguments.form, arguments.lang or whole.spec.lang)
        verdict, form = _solvable(named.verdict(verdict)), named.code
    one = verdict if arguments.ask is not None else _narrowed(verdict, arguments)
    options = (arguments.lang, form, arguments.choices, arguments.detail)
    handout = Handout(_without_errors(one), *options)
    handout.peers = verdict.questions
    return _answer(handout, one, whole, arguments)


def _solve_sheet(sheet: Verdict, arguments: Namespace) -> int:
    from bayesspec.cli.forms import named_form
    from bayesspec.handout.paper import Papers
    from bayesspec.variants.sheets import Forms

    if sheet.status == "error":
        raise SpecError(*sheet.faults)
    papers = Papers(sheet, arguments.lang, arguments.choices, arguments.detail)
    form = papers.unvaried
    if arguments.form is not None:
        form = named_form(Forms(sheet), arguments.form, arguments.lang or sheet.language)
    if (verdict := form.verdict(sheet)).status == "error":
        raise SpecError(*verdict.faults)
    if (arguments.ask, arguments.question, arguments.answer) == (None, None, None):
        return _print(papers.of(form).document("solution"), verdict)
    position = _problem_meant(verdict, arguments)
    variant = form.variants[position]
    one = _narrowed(variant.verdict, arguments)
    handout = papers.handout(position, variant._replace(verdict=one))
    handout.peers = variant.verdict.questions
    assert variant.verdict.source
    return _answer(handout, one, variant.verdict.source, arguments)


def _problem_meant(sheet: Verdict, arguments: Namespace) -> int:
    """The one problem of a sheet that has the question, or in which the query means something."""
    if arguments.ask is None:
        owners = [n for n, part in enumerate(sheet.parts) for _ in part.questions]
        return owners[_position([question.id for question in sheet.questions], arguments)]
    fitting: dict[object, int] = {}
    for n, part in enumerate(sheet.parts):
        with suppress(SpecError):
            if part.problem and part.problem.bind(arguments.ask):
                fitting.setdefault(part.path, n)
    if len(fitting) > 1:
        raise UsageError(Message("sheets.which-problem", paths=listing(fitting)))
    if not fitting:
        raise UsageError(Message("sheets.no-problem"))
    return fitting.popitem()[1]


def _position(ids: list[str], arguments: Namespace) -> int:
    if (name := arguments.question) is None and len(ids) != 1:
        raise UsageError(Message("command.which-question", count=len(ids)))
    if name is not None and name not in ids:
        raise UsageError(Message("sheets.no-question", name=name, remedy=nearest(name, ids)))
    return 0 if name is None else ids.index(name)


def _narrowed(verdict: Verdict, arguments: Namespace) -> Verdict:
    """The verdict on just the question that is asked or answered, if there is one."""
    if (arguments.ask, arguments.question, arguments.answer) == (None, None, None):
        return verdict
    if not verdict.source or not verdict.problem:
        raise SpecError(*verdict.faults)
    if arguments.ask is not None:
        return _solvable(check_problem(verdict.source.asking(arguments.ask), verdict.problem))
    ids = verdict.source.spec.question_ids()
    source = verdict.source.with_questions([_position(ids, arguments)], ids)
    source = source._replace(spec=source.spec.model_copy(update={"expect_error": None}))
    return _solvable(check_problem(source, verdict.problem))


def _solvable(verdict: Verdict) -> Verdict:
    """Errors are raised only if no question could be solved."""
    if verdict.status == "error" and not any(question.solved for question in verdict.questions):
        raise SpecError(*verdict.faults)
    return verdict


def _without_errors(verdict: Verdict) -> Verdict:
    """The questions that could be solved, under their own ids."""
    if verdict.status != "error":
        return verdict
    assert verdict.source
    solved = [question for question in verdict.questions if question.status != "error"]
    ids = verdict.source.spec.question_ids()
    return verdict._replace(
        faults=(),
        questions=tuple(each._replace(position=n) for n, each in enumerate(solved)),
        source=verdict.source.with_questions((each.position for each in solved), ids),
    )


def _print(document: Document, verdict: Verdict) -> int:
    print(text.render(document, has_colour()))
    if verdict.status == "error":
        raise SpecError(*verdict.faults)
    if verdict.status == "failed":
        print(summary(verdict))
    return exit_status([verdict.status])


def _answer(handout: Handout, verdict: Verdict, whole: Source, arguments: Namespace) -> int:
    """Print the solution, and before it what is said of any `--answer`."""
    if arguments.answer is None:
        return _print(handout.document(), verdict)
    from bayesspec.check.typed import Unreadable, read_typed
    from bayesspec.handout.wrong_answers.feedback import feedback

    question = handout.questions[0]
    if not question.solved:
        raise UsageError(Message("describe.open-answer"))
    options = handout.options(0)
    try:
        typed = read_typed(arguments.answer, question, [option.value for option in options])
    except Unreadable as failure:
        raise UsageError(series(["--answer", failure.text], "colon")) from None
    if typed is None:
        raise UsageError(Message("command.empty-answer"))
    answer = typed.answer
    is_right = (
        answer.matches(question.solved.value)
        if typed.option is None
        else options[typed.option].is_right
    )
    # The student is told of their own answer, and not of others' too.
    if not options:
        handout.questions[0] = question._replace(expected=None, wrong=())
    solution = text.render(handout.document(), has_colour())
    blocks = feedback(handout, answer, _authors_reason(handout, answer, whole), is_right)
    print(text.blocks(blocks, handout.language, has_colour()), solution, sep="\n\n")
    return 0 if is_right else 1


def _authors_reason(handout: Handout, answer: Answer, spec: Source) -> list[Block]:
    """The `why` of a `wrong` answer that the spec lists for the same question."""
    from bayesspec.handout.wrong_answers.feedback import is_same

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
                if wrong.why and is_same(wrong, answer):
                    return handout.prose(wrong.why, (*key, "why"), problem.params)
    return []
