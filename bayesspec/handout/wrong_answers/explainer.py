"""What is said of a wrong answer to one question."""

from collections.abc import Callable, Sequence
from decimal import ROUND_DOWN

from bayesspec.check.answers import Answer
from bayesspec.check.verdicts import Solved
from bayesspec.document import numerals
from bayesspec.document.maths import Digits, Letter, Sign, row
from bayesspec.document.nodes import Block, Paragraph, Text
from bayesspec.document.phrases import Filling, Phrases
from bayesspec.handout.narration import narrator_for
from bayesspec.handout.narration.notation import Notation
from bayesspec.handout.narration.telling import Telling
from bayesspec.handout.wrong_answers import quoting
from bayesspec.handout.wrong_answers.comparison import side_by_side
from bayesspec.mistakes import Diagnoser, Diagnosis
from bayesspec.mistakes.conventions import smoothing_of
from bayesspec.mistakes.rounding import Replay
from bayesspec.numbers.arithmetic import by_size, compare, divide, magnitude, multiply, subtract
from bayesspec.numbers.rounding import significant, to_digits
from bayesspec.numbers.values import Number, is_number
from bayesspec.solve.steps.step import Step

_SLIPS_NAMED = 2


class Explainer:
    """`diagnoser` finds the mistakes; `text` and `blocks` explain any one of them."""

    def __init__(
        self,
        solved: Solved,
        say: Phrases,
        working: Callable[[], Step] | None = None,
        notation: Notation | None = None,
    ) -> None:
        self.solved, self.say = solved, say
        self.diagnoser = Diagnoser(solved, working)
        self.notation = notation or narrator_for(solved.problem, Telling(say)).notation
        if not notation:
            self.notation.naming.prepare([solved.query.expr])

    def why_not(
        self, answer: Answer, why: Sequence[Block] = (), is_solved: bool = False
    ) -> list[Block]:
        """The author's reason and then the simplest diagnosis; nothing if there is neither."""
        blocks = list(why)
        if blocks:
            lead = self.say("mistakes.is-not", answer=self._quoted(answer))
            start = blocks.pop(0) if isinstance(blocks[0], Paragraph) else None
            rest = [start.text] if isinstance(start, Paragraph) else []
            blocks.insert(0, Paragraph(self.say.sentences([lead, *rest])))
        for diagnosis in self.diagnoser.diagnose(answer)[:1]:
            # After the author's own account, a second in formulas would say it all again.
            blocks += self.blocks(diagnosis, answer, is_solved)[: 1 if why else None]
        is_explained = is_solved and blocks
        return blocks + [
            Paragraph(text) for text in [self.witness(answer)] if text and not is_explained
        ]

    def witness(self, answer: Answer) -> Text:
        """For a wrong formula, values of the unknowns at which it fails."""
        if not self.solved.problem.spec.unknowns:
            return ()
        from bayesspec.handout.unknowns.wrong import witness

        return witness(answer, self.solved, self.notation)

    def _quoted(self, answer: Answer) -> Filling:
        if not self.solved.problem.spec.unknowns:
            return quoting.quoted(answer, self.notation)
        from bayesspec.handout.unknowns.wrong import quoted

        return quoted(answer, self.notation)

    def blocks(
        self, diagnosis: Diagnosis, answer: Answer | None = None, is_solved: bool = False
    ) -> list[Block]:
        """The explanation and the mistaken working, beside the right one unless it `is_solved`."""
        if self.solved.problem.spec.unknowns:
            return [Paragraph(self.text(diagnosis, answer))]
        return [
            Paragraph(self.text(diagnosis, answer)),
            *side_by_side(self.diagnoser, self.notation, diagnosis, answer, is_solved),
        ]

    def text(self, diagnosis: Diagnosis, answer: Answer | None = None) -> Text:
        """A sentence or two. Without the `answer` as it was written, they quote the value."""
        attempt, say = diagnosis.attempt, self.say
        quoted = self._quoted(answer) if answer else self._value(diagnosis)
        if diagnosis.replay:
            return self._rounded_steps(diagnosis.replay, quoted)
        if attempt.swaps:
            return self._swapped(diagnosis, quoted)
        mentions = {name: self.notation(expr) for name, expr in attempt.mentions.items()}
        fillings = {**mentions, **self._particulars(diagnosis, answer)}
        return say(f"mistakes.{attempt.reason}", answer=quoted, **fillings)

    def alone(self, diagnosis: Diagnosis, answer: Answer | None = None) -> Text:
        """The `text`, for a reader who has not seen the solution and its letters."""
        return self.notation.letters.alone(self.text(diagnosis, answer))

    def is_coarse(self, answer: Answer) -> bool:
        """Whether all that is wrong with it is that it has too few digits."""
        figure, right = quoting.figure_of(answer), self.solved.value
        if not figure or not figure.value or not is_number(right):
            return False
        return not answer.matches(right) and figure.is_rounding_of(right)

    def can_measure(self, answer: Answer) -> bool:
        """Whether both it and the right answer are numbers, so that it is off by some amount."""
        is_numeric = self.solved.query.sort == "number" and is_number(self.solved.value)
        return is_numeric and quoting.figure_of(answer) is not None

    def how_far(self, answer: Answer) -> Text:
        """For an author whose `expect` fails, and no mistake explains why."""
        figure, quoted = quoting.figure_of(answer), self._quoted(answer)
        right: Number = self.solved.value  # type: ignore[assignment]
        if self.is_coarse(answer):
            return self.say("mistakes.coarse", answer=quoted, n=quoting.digits_of(answer))
        if not figure or not self.can_measure(answer):
            return self.say("mistakes.is-not", answer=quoted)
        side = "high" if compare(figure.value, right) > 0 else "low"
        small, large = sorted([figure.value, right], key=by_size)
        if small > 0 and (times := divide(large, small)) >= 2:
            size = numerals.rounded(times, 2 if times < 100 else 3)
            key = f"mistakes.{'' if size.exact else 'about-'}times-{side}"
            return self.say(key, answer=quoted, times=size.maths)
        gap = magnitude(subtract(large, small))
        in_points = quoting.is_percentage(answer)
        size = numerals.rounded(multiply(gap, 100) if in_points else gap, 2)
        amount = self.say("mistakes.points", points=size.maths) if in_points else size.maths
        key = f"mistakes.{'too' if size.exact else 'about'}-{side}"
        return self.say(key, answer=quoted, gap=amount)

    def _value(self, diagnosis: Diagnosis) -> Filling:
        if not is_number(value := diagnosis.value):
            return self.say("mistakes.this")
        return numerals.result(value, decimal=True)[-1].maths

    def _swapped(self, diagnosis: Diagnosis, quoted: Filling) -> Text:
        attempt, say = diagnosis.attempt, self.say
        reason = say(f"mistakes.{attempt.reason}")
        instead = attempt.swaps[0][1]
        if say.has(alone := f"mistakes.{attempt.reason}-alone"):
            return say(alone, answer=quoted)
        if attempt.query == instead:
            return say("mistakes.is", answer=quoted, instead=self.notation(instead), reason=reason)
        swaps = [
            say("mistakes.swap", part=self.notation(part), instead=self.notation(instead))
            for part, instead in attempt.swaps
        ]
        return say("mistakes.uses", answer=quoted, swaps=say.series(swaps, "comma"), reason=reason)

    def _particulars(self, diagnosis: Diagnosis, answer: Answer | None) -> dict[str, Filling]:
        right: Number = self.solved.value  # type: ignore[assignment]
        digits, percent = quoting.digits_of(answer), quoting.is_percentage(answer)
        if diagnosis.code == "truncated":
            digits = digits or diagnosis.digits
            full = quoting.spelled(significant(right, digits + 2, ROUND_DOWN), percent)
            return {"full": full, "rounded": quoting.spelled(to_digits(right, digits), percent)}
        if diagnosis.code == "table-rounding":
            return {"full": quoting.spelled(significant(right, max(digits, 4)), percent)}
        if diagnosis.code == "percent-scale":
            shown = significant(right, max(digits, 2) if digits else numerals.RESULT_DIGITS)
            return {"plain": quoting.spelled(shown, False), "percent": quoting.spelled(shown, True)}
        if diagnosis.code == "smoothing-convention":
            letter, smoothing = smoothing_of(self.solved.problem)
            alpha = numerals.numeral(smoothing, decimal=True)
            stated = row(Letter(letter), Sign(alpha.relation), alpha.maths)
            return {"here": self.say(f"mistakes.{'smooths' if smoothing else 'raw'}", alpha=stated)}
        return {"n": Letter("n"), "fewer": row(Letter("n"), Sign("−"), Digits("1"))}

    def _rounded_steps(self, replay: Replay, quoted: Filling) -> Text:
        say, precision = self.say, replay.precision
        named = [
            say(
                "mistakes.slip",
                step=self.notation(slip.subject),
                used=numerals.decimal_numeral(slip.used).maths,
            )
            for slip in replay.slips[:_SLIPS_NAMED]
        ]
        has_more = len(replay.slips) > len(named)
        slips = named[0]
        if len(named) > 1:
            key = "mistakes.slips-and-more" if has_more else "mistakes.slips"
            slips = say(key, first=named[0], second=named[1])
        return say(
            "mistakes.cut-steps" if precision.cut else "mistakes.rounded-steps",
            answer=quoted,
            precision=say(
                "mistakes.places" if precision.places else "mistakes.digits", n=precision.size
            ),
            slips=slips,
        )
