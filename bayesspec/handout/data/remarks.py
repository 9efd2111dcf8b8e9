"""What a teacher points out on the way: a zero count, a density above 1, words left out."""

from collections.abc import Collection, Sequence

from bayesspec.document import numerals
from bayesspec.document.maths import Sign, Words, row
from bayesspec.document.nodes import Block, Paragraph, Section, Text
from bayesspec.document.symbols import name
from bayesspec.handout.narration.narrator import Narrator, in_cell
from bayesspec.numbers.values import is_number
from bayesspec.query.evaluation import evaluate
from bayesspec.query.tree import Expr, Measure, assignment, children
from bayesspec.solve.data.steps import rules
from bayesspec.solve.data.steps.factors import ClassifiedTexts, Estimated
from bayesspec.solve.data.steps.scoring import Marginals
from bayesspec.solve.steps.step import Step

_MOST_WORDS = 8


def remarks(run: Sequence[Step], absent: Collection[Expr], narrator: Narrator) -> list[Block]:
    """Notes on a run of steps. Words that are `absent` enter a score by their complement."""
    found = {
        "zero": _zero_count([step for step in run if step.subject not in absent], narrator),
        "tall": _tall_density(run, narrator),
        "dropped": _dropped_words(run, narrator),
        "marginals": _marginals(run, narrator),
    }
    return [
        Section("note", narrator.say(f"data.{title}-title"), (Paragraph(text),))
        for title, text in found.items()
        if text and narrator.is_new(text)
    ]


def _zero_count(run: Sequence[Step], narrator: Narrator) -> Text:
    say, notation = narrator.say, narrator.notation
    for step in run:
        share, subject = isinstance(step.detail, Estimated) and step.detail.share, step.subject
        if not share or share.part or type(subject) is not Measure:
            continue
        key = "zero-smoothed" if share.alpha else "zero" if share.whole else "zero-of-zero"
        if subject.given and (named := assignment(subject.given)) and narrator.is_new(key):
            event, group = subject.args[0], Words(notation.state_text(named[1]))
            if pair := assignment(event):
                shown = row(name(pair[0].name), Sign("="), notation.state(pair[1]))
                fact = say("data.never-value", group=group, event=shown)
            else:
                word = Words(str(evaluate(children(event)[1])))
                fact = say("data.never-word", group=group, word=word)
            return say.sentences([fact, say(f"data.{key}")])
    return ()


def _tall_density(run: Sequence[Step], narrator: Narrator) -> Text:
    is_tall = any(s.rule == rules.DENSITY and is_number(s.value) and s.value > 1 for s in run)
    return narrator.say("data.tall") if is_tall else ()


def _dropped_words(run: Sequence[Step], narrator: Narrator) -> Text:
    details = [step.detail for step in run if isinstance(step.detail, ClassifiedTexts)]
    texts = [text for detail in details for text in detail.texts]
    words = list(dict.fromkeys(word for text in texts for word in text.dropped))
    say = narrator.say
    if len(words) > _MOST_WORDS:
        some = say.series(Words(word) for word in words[:3])
        return say("data.dropped-many", n=len(words), words=some)
    return say("data.dropped", n=len(words), words=say.series(map(Words, words))) if words else ()


def _marginals(run: Sequence[Step], narrator: Narrator) -> Text:
    for step in run:
        if isinstance(step.detail, Marginals):
            return narrator.say(
                "data.marginals", whole=in_cell(numerals.numeral(step.detail.whole))
            )
    return ()
