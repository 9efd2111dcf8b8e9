"""The practice edition: each question with its hint and steps, and a reply to any answer."""

from collections.abc import Iterable, Iterator, Sequence

from bayesspec.document import nodes as d
from bayesspec.handout import options
from bayesspec.handout.expected_errors import explain_flaw
from bayesspec.handout.handout import Handout
from bayesspec.handout.paper import Paper, dotted
from bayesspec.handout.practice.lookup import Lookup


def practice(base: Paper, variants: Sequence[Paper] = ()) -> d.Document:
    """A page that shows one of the `variants` at a time, or else the `base`."""
    say, papers = base.say, variants or [base]
    forms = []
    for n, paper in enumerate(papers, start=1):
        place = say.plain("practice.variant", n=n, count=len(papers)) if papers[1:] else ""
        forms.append(d.PracticeForm("step", (), _problems(paper), dotted(place, paper.form_line())))
    return base.dressed(
        d.Document(base.title, say.language, tuple(forms), say.plain("practice.title"))
    )


def _problems(paper: Paper) -> tuple[d.Block, ...]:
    if not paper.sheet:
        return tuple(_problem(paper.handouts[0]))
    return tuple(
        d.Section("problem", paper.say("index.numbered", n=n, title=h.title), tuple(_problem(h)))
        for n, h in enumerate(paper.handouts, start=1)
    )


def _problem(handout: Handout) -> Iterator[d.Block]:
    """Whatever is hidden at first is told by itself, since the rest may never be opened."""
    yield from handout.setting(for_student=True)
    ids = handout.spec.question_ids()
    asked = [
        (*handout.prompt(index), *options.listed(handout, handout.options(index)))
        for index in range(len(ids))
    ]
    for index, name in enumerate(ids):
        title = handout.say("handout.question", id=name)
        yield d.Section("question", title, (*asked[index], _exercise(handout, index, name)))
    handout.begin()
    if flaws := [explain_flaw(f, handout.source, handout.telling) for f in handout.verdict.faults]:
        yield d.Exercise("step", (), (), steps=(tuple(flaws),))


def _exercise(handout: Handout, index: int, name: str) -> d.Exercise:
    solution = (handout.solution_alone if handout.verdict.problem else handout.solution)(index)
    steps = (*_steps([*solution, *options.chosen(handout.say, handout.options(index))]),)
    told = d.Exercise("step", (), (), name, tuple(handout.hint(index)), steps)
    question = handout.questions.get(index)
    return Lookup(handout, index).added_to(told) if question and question.solved else told


def _steps(solution: Iterable[d.Block]) -> Iterator[tuple[d.Block, ...]]:
    """The working, cut after each formula or table; then the answer with all that follows it."""
    step: list[d.Block] = []
    is_over = False
    for block in _unwrapped(solution):
        is_over |= isinstance(block, d.Section) and block.role == "answer"
        step.append(block)
        if not is_over and isinstance(block, d.Equation | d.Table):
            yield tuple(step)
            step = []
    yield from [tuple(step)] if step else []


def _unwrapped(blocks: Iterable[d.Block]) -> Iterator[d.Block]:
    for block in blocks:
        if isinstance(block, d.Section) and block.role in ("step", "part"):
            is_led = block.title and block.blocks and isinstance(block.blocks[0], d.Paragraph)
            kept = int(bool(is_led))
            yield from [d.Section("step", block.title, block.blocks[:kept])] if block.title else []
            yield from _unwrapped(block.blocks[kept:])
        else:
            yield block
