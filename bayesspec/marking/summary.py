"""The teacher's page: how the class did on each question, and which mistakes were common."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import ceil
from statistics import median
from urllib.parse import quote

from bayesspec.document.nodes import (
    Block,
    Document,
    Figure,
    LineBreak,
    Link,
    Listing,
    Paragraph,
    Section,
    Styled,
    Table,
    Text,
)
from bayesspec.document.phrases import Phrases
from bayesspec.figures import bars
from bayesspec.handout.narration.narrator import cells
from bayesspec.handout.paper import Paper, dotted, marks_of
from bayesspec.marking.feedback import as_typed
from bayesspec.marking.marks import OUTCOMES, MarkedAnswer, MarkedStudent, as_decimal
from bayesspec.numbers.values import Exact

_MOST_BANDS = 20
_MISTAKES_CHARTED = _MISTAKES_TOLD = 10
_MOST_TO_REVIEW = 500


def class_summary(
    base: Paper, students: Sequence[MarkedStudent], notes: Sequence[str], pages: Sequence[str] = ()
) -> Document:
    """`pages` are the files of the students' feedback, if those are written."""
    say = base.say
    questions = list(zip(*(student.answers for student in students), strict=True))
    most = marks_of(q for each in base.handouts for q in each.spec.question)
    parts = {
        "notes": [Listing(tuple((Paragraph(_as_sentence(note)),) for note in notes))]
        if notes
        else [],
        "totals": _totals(say, students, most),
        "questions": _questions(base, questions),
        "mistakes": _mistakes(say, questions),
        "to-review": _to_review(say, students),
        "student-list": [_students(say, students, pages)],
    }
    sections = tuple(
        Section("part", say(f"marking.{name}"), blocks)
        for name, part in parts.items()
        if (blocks := tuple(part))
    )
    subtitle = dotted(say.plain("marking.summary"), say.plain("marking.class", n=len(students)))
    return base.dressed(Document(base.title, say.language, sections, subtitle))


def _as_sentence(note: str) -> Text:
    """A message as a page shows it, with code where it has backticks."""
    parts = (note[:1].upper() + note[1:]).split("`")
    return tuple(Styled("code", (part,)) if n % 2 else part for n, part in enumerate(parts) if part)


def _shown(marks: Exact) -> str:
    return str(as_decimal(marks, 2))


def _chart(chart: bars.Bars, caption: str) -> list[Block]:
    return [Figure(drawing, caption)] if (drawing := bars.draw(chart)) else []


def _totals(say: Phrases, students: Sequence[MarkedStudent], most: Exact) -> Iterator[Block]:
    """One who answered nothing, or none of whose answers could be marked, would only skew these."""
    sat = [s for s in students if any(a.status not in ("blank", "review") for a in s.answers)]
    if not (totals := [Fraction(student.total) for student in sat]):
        return
    figures = {
        "mean": Fraction(sum(totals), len(totals)),
        "median": median(totals),
        "least": min(totals),
        "greatest": max(totals),
        "most": most,
    }
    sentences = [say("marking.averages", **{name: _shown(n) for name, n in figures.items()})]
    if left_out := len(students) - len(sat):
        sentences.append(say("marking.left-out", n=left_out))
    if any(student.to_review for student in sat):
        sentences.append(say("marking.so-far"))
    yield Paragraph(say.sentences(sentences))
    width = next((n for n in (1, 2, 5, 10) if most <= n * _MOST_BANDS), ceil(most / _MOST_BANDS))
    counts = Counter(total // width for total in totals)
    columns = tuple(
        bars.Bar(str(n * width), counts[n], str(counts[n] or ""), position=n * width)
        for n in range(most // width + 1)
    )
    titles = (say.plain("sheets.sum"), say.plain("marking.students"))
    yield from _chart(bars.Bars(columns, *titles), say.plain("marking.histogram", n=width))


def _questions(base: Paper, questions: Sequence[Sequence[MarkedAnswer]]) -> Iterator[Block]:
    say, rows, columns = base.say, [], []
    worth = [marks_of([q]) for each in base.handouts for q in each.spec.question]
    for answers, most in zip(questions, worth, strict=True):
        counts = Counter(answer.status for answer in answers)
        earned = [answer.marks for answer in answers if answer.marks is not None]
        mean = Fraction(sum(earned), len(earned)) if earned else None
        tally = (str(counts[outcome]) for outcome in OUTCOMES)
        rows.append(
            cells(answers[0].id, *tally, "–" if mean is None else _shown(mean), _shown(most))
        )
        if mean is not None and most:
            share = float(100 * mean / most)
            columns.append(bars.Bar(answers[0].id, share, f"{share:.0f}%"))
    titles = (say.plain("handout.number"), say.plain("marking.share"))
    yield from _chart(bars.Bars(tuple(columns), *titles), say.plain("marking.by-question"))
    headings = (*(f"marking.{each}" for each in OUTCOMES), "marking.mean", "marking.worth")
    yield Table((say("handout.number"), *map(say, headings)), tuple(rows), "l" + "r" * 7)


def _title(say: Phrases, code: str) -> str:
    return say.plain(key) if say.has(key := f"marking.code-{code}") else code.replace("-", " ")


def _mistakes(say: Phrases, questions: Sequence[Sequence[MarkedAnswer]]) -> Iterator[Block]:
    """Each wrong answer counts once, under its simplest diagnosis."""
    wrong = [answer for answers in questions for answer in answers if answer.status == "wrong"]
    made: dict[tuple[str, str], list[MarkedAnswer]] = {}
    for answer in (each for each in wrong if each.diagnoses):
        made.setdefault((answer.id, answer.diagnoses[0].code), []).append(answer)
    if not wrong:
        return
    overall = Counter(answer.diagnoses[0].code for answer in wrong if answer.diagnoses)
    yield Paragraph(say("marking.explained", n=len(wrong), explained=overall.total()))
    if len(overall) > 1:
        commonest = overall.most_common(_MISTAKES_CHARTED)
        columns = tuple(bars.Bar(_title(say, code), n, str(n)) for code, n in commonest)
        chart = bars.Bars(columns, height_title=say.plain("marking.answers"))
        yield from _chart(chart, say.plain("marking.commonest"))
    ranked = sorted(made.items(), key=lambda each: -len(each[1]))[:_MISTAKES_TOLD]
    items = tuple(
        (
            Paragraph(
                (
                    Styled(
                        "strong",
                        say("marking.made", id=name, title=_title(say, code), n=len(answers)),
                    ),
                    LineBreak(),
                    answers[0].diagnoses[0].message,
                )
            ),
        )
        for (name, code), answers in ranked
    )
    if items:
        yield from (Paragraph(say("marking.examples")), Listing(items, "number"))


def _to_review(say: Phrases, students: Sequence[MarkedStudent]) -> Iterator[Block]:
    """What is true of a whole column or of a whole row is said once."""
    columns = zip(*(student.answers for student in students), strict=True)
    everyones = {
        answers[0].id: answers[0].note
        for answers in columns
        if len(answers) > 1
        and all(a.status == "review" and a.note == answers[0].note for a in answers)
    }
    rows = [
        cells(say("marking.all"), name, "", _as_sentence(note)) for name, note in everyones.items()
    ]
    for student in students:
        own = [answer for answer in student.to_review if answer.id not in everyones]
        is_whole = len(student.to_review) == len(student.answers)
        if is_whole and len(own) > 1 and len({answer.note for answer in own}) == 1:
            rows.append(cells(student.student, say("marking.all"), "", _as_sentence(own[0].note)))
        else:
            rows += [cells(student.student, a.id, as_typed(a), _as_sentence(a.note)) for a in own]
    headings = ("sheets.student", "handout.number", "handout.answer", "marking.why")
    if rows:
        yield Table(tuple(map(say, headings)), tuple(rows[:_MOST_TO_REVIEW]), "llll")
    if len(rows) > _MOST_TO_REVIEW:
        yield Paragraph(say("marking.more", n=len(rows) - _MOST_TO_REVIEW))


def _students(say: Phrases, students: Sequence[MarkedStudent], pages: Sequence[str]) -> Table:
    def name(n: int, student: MarkedStudent) -> Text:
        text = (f"{student.student} {student.name}".strip() or "–",)
        return (Link(quote(pages[n]), text),) if pages else text

    def ids(answers: Iterable[MarkedAnswer]) -> str:
        return ", ".join(answer.id for answer in answers)

    rows = tuple(
        cells(
            name(n, student),
            _shown(student.total),
            ids(a for a in student.answers if a.status in ("wrong", "blank")),
            ids(student.to_review),
        )
        for n, student in enumerate(students)
    )
    headings = ("sheets.student", "sheets.sum", "marking.missed", "marking.review")
    return Table(tuple(map(say, headings)), rows, "lrll")
