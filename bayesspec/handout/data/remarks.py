"""What a teacher points out on the way: a zero count, a density above 1, words left out."""

from collections.abc import Iterable, Iterator

from bayesspec.document import numerals
from bayesspec.document.maths import Sign, Words, row
from bayesspec.document.nodes import Block, Paragraph, Section, Text
from bayesspec.document.phrases import Phrases
from bayesspec.document.symbols import name
from bayesspec.handout.narration.narrator import Narrator, in_cell
from bayesspec.numbers.values import is_number
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Const, Expr, Measure, assignment, children, op, walk
from bayesspec.solve.data.estimates import Estimates
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.factors import Estimated
from bayesspec.solve.data.steps.scoring import Marginals
from bayesspec.solve.steps.step import Step

_MOST_WORDS = 8


def remarks(step: Step, narrator: Narrator) -> list[Block]:
    """Each kind of note is made once in a handout."""
    return [
        Section("note", narrator.say(f"data.{kind}-title"), (Paragraph(text),))
        for kind, text in _notes(step, narrator)
        if narrator.telling.is_first(("remark", kind))
    ]


def _notes(step: Step, narrator: Narrator) -> Iterator[tuple[str, Text]]:
    nodes = set(walk(step.formula)) if step.formula else set()
    for each in (step, *step.inputs):
        # A word that is absent enters a score by its complement.
        if op("-", Const(1), each.subject) not in nodes and (text := _zero_count(each, narrator)):
            yield "zero", text
        if each.rule == rules.DENSITY and is_number(each.value) and each.value > 1:
            yield "tall", narrator.say("data.tall")
    if isinstance(step.detail, Marginals):
        whole = in_cell(numerals.numeral(step.detail.whole))
        yield "marginals", narrator.say("data.marginals", whole=whole)


def _zero_count(step: Step, narrator: Narrator) -> Text:
    say, notation, subject = narrator.say, narrator.notation, step.subject
    if not isinstance(step.detail, Estimated) or type(subject) is not Measure:
        return ()
    share, named = step.detail.share, subject.given and assignment(subject.given)
    if share.part or share.smoothing or not named:
        return ()
    event, group = subject.args[0], Words(notation.state_text(named[1]))
    if pair := assignment(event):
        shown = row(name(pair[0].name), Sign("="), notation.state(pair[1]))
        fact = say("data.never-value", group=group, event=shown)
    else:
        fact = say("data.never-word", group=group, word=Words(str(evaluate(children(event)[1]))))
    return say.sentences([fact, say("data.zero" if share.whole else "data.zero-of-zero")])


def dropped_words(exprs: Iterable[Expr], estimates: Estimates, say: Phrases) -> Text:
    """A sentence on the words of these texts that are in no training text, if there are any."""
    words: dict[str, None] = {}
    for node in (node for expr in exprs for node in walk(expr)):
        if (pair := assignment(node)) and pair[0].name in estimates.table.words:
            known = estimates.vocabulary(pair[0].name)
            typed = pair[1].split() if isinstance(pair[1], str) else ()
            words |= {word: None for word in typed if word not in known}
    if len(words) > _MOST_WORDS:
        return say("data.dropped-many", n=len(words), words=say.series(map(Words, list(words)[:3])))
    return say("data.dropped", n=len(words), words=say.series(map(Words, words))) if words else ()
