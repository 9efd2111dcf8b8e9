"""The general formulas of naive Bayes, as a textbook states them before using them."""

from bayesspec.document import maths as m
from bayesspec.document.nodes import Equation
from bayesspec.document.symbols import call

_X, _TWO = m.Letter("x"), m.Digits("2")
_FEATURE, _BAR, _CLASS = m.Scripted(_X, m.Letter("i")), m.Sign("|"), m.Letter("c")
ALPHA, SIZE = m.Letter("α"), m.Letter("n")
ONE_FEWER = m.row(SIZE, m.Sign("−"), m.Digits("1"))
MEAN = m.Letter("μ")
VARIANCE = m.Scripted(m.Letter("σ"), above=_TWO)
_SQUARED_GAP = m.Scripted(m.Fenced(m.row(_FEATURE, m.Sign("−"), MEAN)), above=_TWO)
_SCALE = m.Ratio(m.Digits("1"), m.Root(m.row(_TWO, m.Letter("π"), VARIANCE)))
_EXPONENT = m.row(m.Sign("−"), m.Ratio(_SQUARED_GAP, m.row(_TWO, VARIANCE)))
NORMAL_DENSITY = Equation(
    call(m.Letter("p"), m.row(_FEATURE, _BAR, _CLASS)),
    (("=", m.row(_SCALE, m.Space(0.17), call(m.Words("exp"), _EXPONENT))),),
)


def _score_rule() -> Equation:
    """P(c) P(x | c) = P(c) P(x₁ | c) ⋯ P(xₙ | c)"""
    features: list[m.Maths] = [_X, m.Scripted(_X, m.Digits("1")), m.Scripted(_X, SIZE)]
    every, first, last = (call(m.Letter("P"), m.row(x, _BAR, _CLASS)) for x in features)
    prior = call(m.Letter("P"), _CLASS)
    return Equation(m.row(prior, every), (("=", m.row(prior, first, m.Sign("⋯"), last)),))


SCORE_RULE = _score_rule()
