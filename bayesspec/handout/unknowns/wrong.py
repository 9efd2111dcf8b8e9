"""A wrong formula, set as maths, and a value at which it fails."""

from bayesspec.check.answers import Answer
from bayesspec.check.formulas import WrittenFormula
from bayesspec.check.verdicts import Solved
from bayesspec.document import numerals
from bayesspec.document.maths import Maths, Sign, row
from bayesspec.document.nodes import Text
from bayesspec.handout.narration.notation import Notation
from bayesspec.handout.wrong_answers import quoting
from bayesspec.numbers.rounding import significant
from bayesspec.numbers.values import is_number
from bayesspec.query.tree import Op, walk


def quoted(answer: Answer, notation: Notation) -> Maths | str:
    if type(answer.meaning) is WrittenFormula:
        # A choice would be given a letter, which the reader has not met.
        has_choice = any(type(x) is Op and x.op == "if" for x in walk(answer.meaning.tree))
        return answer.text if has_choice else notation(answer.meaning.tree)
    return quoting.quoted(answer, notation)


def witness(answer: Answer, solved: Solved, notation: Notation) -> Text:
    """Nothing, unless both it and the right answer are formulas."""
    found = type(answer.meaning) is WrittenFormula and answer.meaning.difference(solved.value)
    if not found:
        return ()
    point, ours, theirs = found
    say, digits = notation.say, 4
    if is_number(ours) and is_number(theirs):
        digits = next(
            (n for n in range(4, 60) if significant(ours, n) != significant(theirs, n)), 4
        )

    are_exact = all(numerals.numeral(x).exact for x in (ours, theirs) if is_number(x))

    def shown(value: object) -> Maths:
        if not is_number(value):
            return notation.state(value)  # type: ignore[arg-type]
        number = numerals.numeral(value, digits=digits)
        number = number if are_exact else numerals.rounded(value, digits)
        return number.maths if number.exact else row(Sign("≈"), number.maths)

    what = say.series(row(notation.name(n), Sign("="), notation.state(x)) for n, x in point.items())
    blanks = {"what": what, "answer": quoted(answer, notation), "ours": shown(ours)}
    if not is_number(theirs):
        return say("unknowns.has-no-value", **blanks)
    return say("unknowns.differs", theirs=shown(theirs), **blanks)
