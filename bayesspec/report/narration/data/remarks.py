"""What a teacher points out on the way: a zero count, a density above 1, words left out."""

from collections.abc import Sequence

from bayesspec.query.tree import Measure
from bayesspec.report import numerals
from bayesspec.report.document import Block, Paragraph, Section, Text
from bayesspec.report.maths import Words
from bayesspec.report.narration.narrator import Narrator, in_cell
from bayesspec.solve.data.estimates import Share
from bayesspec.solve.data.factors import Text as Classified
from bayesspec.solve.data.scoring import Marginals
from bayesspec.solve.steps import Step
from bayesspec.values import is_number

_MOST_WORDS = 8


def remarks(run: Sequence[Step], narrator: Narrator) -> list[Block]:
    """On a run of steps by one rule. Each remark is made once."""
    found = {
        "zero": _zero_counts(run, narrator),
        "tall": _tall_density(run, narrator),
        "dropped": _dropped_words(run, narrator),
        "marginals": _marginals(run, narrator),
    }
    return [
        Section("note", narrator.say(f"data.{title}-title"), (Paragraph(text),))
        for title, text in found.items()
        if text and narrator.is_new(title if title == "tall" else text)
    ]


def _zero_counts(run: Sequence[Step], narrator: Narrator) -> Text:
    for step in run:
        share, subject = step.detail, step.subject
        if (
            isinstance(share, Share)
            and not share.part
            and type(subject) is Measure
            and subject.given
        ):
            key = "zero-smoothed" if share.alpha else "zero" if share.whole else "zero-of-zero"
            event, group = narrator.notation(subject.args[0]), narrator.notation(subject.given)
            return narrator.say(f"data.{key}", event=event, group=group)
    return ()


def _tall_density(run: Sequence[Step], narrator: Narrator) -> Text:
    is_tall = any(s.rule == "data.density" and is_number(s.value) and s.value > 1 for s in run)  # type: ignore[operator]
    return narrator.say("data.tall") if is_tall else ()


def _dropped_words(run: Sequence[Step], narrator: Narrator) -> Text:
    details = [step.detail for step in run if type(step.detail) is tuple]
    texts = [text for detail in details for text in detail if isinstance(text, Classified)]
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
