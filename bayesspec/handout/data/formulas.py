"""The general formulas of naive Bayes, as a textbook states them before using them."""

from bayesspec.document import maths as m
from bayesspec.document.nodes import Equation
from bayesspec.document.phrases import Phrases
from bayesspec.document.symbols import call, name

_X, _TWO = m.Letter("x"), m.Digits("2")
ALPHA, SIZE = m.Letter("α"), m.Letter("n")
ONE_FEWER = m.row(SIZE, m.Sign("−"), m.Digits("1"))
MEAN = m.Letter("μ")
VARIANCE = m.Scripted(m.Letter("σ"), above=_TWO)
_SQUARED_GAP = m.Scripted(m.Fenced(m.row(_X, m.Sign("−"), MEAN)), above=_TWO)
NORMAL_DENSITY = Equation(
    call(m.Letter("p"), _X),
    (
        (
            "=",
            m.row(
                m.Ratio(m.Digits("1"), m.Root(m.row(_TWO, m.Letter("π"), VARIANCE))),
                m.Space(0.17),
                call(
                    m.Words("exp"), m.row(m.Sign("−"), m.Ratio(_SQUARED_GAP, m.row(_TWO, VARIANCE)))
                ),
            ),
        ),
    ),
)


def score_rule(say: Phrases) -> Equation:
    """score(c | x₁, …, xₙ) = P(c) P(x₁ | c) ⋯ P(xₙ | c)"""
    group, bar, dots, p = m.Letter("c"), m.Sign("|"), m.Sign("…"), m.Letter("P")
    first, last = (m.Scripted(m.Letter("x"), n) for n in (m.Digits("1"), m.Letter("n")))
    features = m.row(first, m.Sign(","), dots, m.Sign(","), last)
    score = call(name(say.plain("notation.score")), m.row(group, bar, features))
    each = [call(p, m.row(x, bar, group)) for x in (first, last)]
    return Equation(score, (("=", m.row(call(p, group), each[0], m.Sign("⋯"), each[1])),))
