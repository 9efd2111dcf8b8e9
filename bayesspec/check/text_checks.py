"""Faults in the parts of a spec that no solver reads: ids, marks, and its text."""

import re
from collections.abc import Iterable, Iterator

from bayesspec.core.errors import Faults, KeyPath, SpecError, error, nearest
from bayesspec.core.files import ReadableFolders
from bayesspec.language import Message
from bayesspec.spec.numbers import Params, read_exact
from bayesspec.spec.placeholders import check_blanks, fill
from bayesspec.spec.schema import Question, Spec

# Only text with a picture or with TeX in it can fail to be set.
_MARKUP = re.compile(r"!\[|\\[a-zA-Z(\[]|\$[^$]*[\\{}^_&#][^$]*\$")
_QUERY = re.compile(r"[A-Za-z]+\(.*\)")
_OF_OPEN_QUESTIONS = {"ask", "text", "hint", "remark", "solution", "id", "marks"}


def check_wording(spec: Spec, params: Params, folders: ReadableFolders, faults: Faults) -> None:
    seen = set()
    for index, (name, question) in enumerate(zip(spec.question_ids(), spec.question, strict=True)):
        key = ("question", index)
        if name in seen or not name.strip():
            faults.add(error("schema", Message("spec.question-id", name=name), (*key, "id")))
        seen.add(name)
        try:
            _check_if_open(question, key)
            if question.marks != 1 and read_exact(question.marks, {}, (*key, "marks")) < 0:
                raise error("schema", Message("spec.negative-marks"), (*key, "marks"))
        except SpecError as failure:
            faults.add(failure)
    for place, text in texts(spec):
        try:
            check_blanks(text, spec.params)
            if place != ("title",):
                check_markup(text, params, folders)
        except SpecError as failure:
            faults.add(failure, place)


def _check_if_open(question: Question, key: KeyPath) -> None:
    if question.ask.strip():
        if question.solution:
            raise error("schema", Message("describe.solution-and-ask"), (*key, "solution"))
    elif not question.text.strip() or _QUERY.fullmatch(question.text.strip()):
        raise error("schema", Message("describe.no-ask"), (*key, "ask"))
    elif others := sorted(question.model_fields_set - _OF_OPEN_QUESTIONS):
        name = Question.model_fields[others[0]].alias or others[0]
        raise error("schema", Message("describe.needs-ask", name=name), (*key, "ask"))


def check_givens(spec: Spec, variables: Iterable[str], faults: Faults) -> None:
    sections = [
        name
        for name in ("facts", "data", "naive_bayes", "decision", "graph")
        if getattr(spec, name)
    ]
    known = [*sections, *spec.define, *(() if spec.data else variables)]
    for position, name in enumerate(spec.givens if isinstance(spec.givens, list) else ()):
        if name not in known:
            message = Message("spec.not-a-given", name=name, remedy=nearest(str(name), known))
            faults.add(error("unknown-name", message, ("givens", position)))


def check_markup(text: str, params: Params, folders: ReadableFolders) -> None:
    """Read it as a handout will, so that a spec that passes can also be published."""
    if not _MARKUP.search(text):
        return
    from bayesspec.document import prose

    try:
        prose.blocks(fill(text, params), folders)
    except SpecError as failure:
        fault = failure.faults[0]
        offset = text.find(str(fault.details.get("quoted", "")))
        raise SpecError(fault._replace(offset=max(offset, 0))) from None


def texts(spec: Spec) -> Iterator[tuple[KeyPath, str]]:
    yield ("title",), spec.title or ""
    yield ("statement",), spec.statement
    for word, description in spec.describe.items():
        yield ("describe", word), description.text
    for index, question in enumerate(spec.question):
        for key in ("text", "hint", "remark", "solution"):
            yield ("question", index, key), getattr(question, key)
        for n, wrong in enumerate(question.wrong):
            if isinstance(wrong, dict) and isinstance(why := wrong.get("why"), str):
                yield ("question", index, "wrong", n, "why"), why
