"""Why a wrong answer is wrong."""

from typing import TYPE_CHECKING

from bayesspec.report.document import Block, Paragraph, Section

if TYPE_CHECKING:
    from bayesspec.report.handout import Handout


def sections(handout: "Handout", index: int) -> list[Block]:
    """“A common mistake”, for each of a question's `wrong` answers."""
    say = handout.say
    return [
        Section(
            "mistake",
            say("handout.mistake"),
            (
                Paragraph(say("handout.is-wrong", answer=answer.text)),
                *handout.prose(answer.why, ("question", index, "wrong", n, "why")),
            ),
        )
        for n, answer in enumerate(handout.questions[index].wrong)
    ]
