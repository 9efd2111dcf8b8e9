import random
import re
from xml.etree import ElementTree

import pytest

from bayesspec.document import line_breaking, read_tex
from bayesspec.document import maths as m
from bayesspec.document import nodes as d
from bayesspec.document.plain_maths import formula
from bayesspec.formats import render, text
from bayesspec.formats.maths import latex, mathml
from tests.formats.samples import HOSTILE, N, S, W, document, p, say

A, B, X = map(m.Letter, "ABx")


def tree(chance, depth=3):
    def part():
        return tree(chance, depth - 1)

    leaves = [
        X,
        N(str(chance.getrandbits(chance.choice([5, 150])))),
        W(chance.choice([HOSTILE, "甲厂"])),
    ]
    if not depth:
        return chance.choice(leaves)
    return chance.choice(
        [
            lambda: m.row(part(), S(chance.choice("+−×=|,∩<")), part(), part()),
            lambda: m.Fenced(part(), *chance.choice(["()", "[]", "{}", "||", ("{", "")])),
            lambda: chance.choice([m.Ratio, m.Binomial, m.Root, m.Scripted, m.Stacked])(
                part(), part()
            ),
            lambda: chance.choice([m.Root, m.Overline, m.Bold])(part()),
            lambda: m.Scripted(part(), part(), part()),
            lambda: m.Accented(part(), "\u0302"),
            lambda: m.Grid(((part(), part()),), "rl"),
        ]
    )()


def digits(maths):
    if isinstance(maths, m.Digits | m.Words):
        return re.sub(r"\D", "", formula(maths))
    return "".join(map(digits, line_breaking.children(maths)))


TREES = [tree(random.Random(seed)) for seed in range(60)]


def test_breaking_a_formula_loses_and_reorders_nothing():
    for maths in TREES:
        shown = ElementTree.fromstring(f"<p>{mathml.flowing(maths)}</p>")
        assert re.sub(r"\D", "", "".join(shown.itertext())) == digits(maths)
        _, lines = line_breaking.fixed_lines(d.Equation(maths), 20)
        assert "".join(digits(line_breaking.folded(line, 20)) for line in lines) == digits(maths)


def test_latex_is_balanced_and_avoids_what_github_mangles():
    for maths in TREES:
        written = latex.write(maths)
        bare = re.sub(r"\\.", "", written)
        assert not re.search("[<>|`$%#]", bare)
        assert bare.count("{") == bare.count("}")


@pytest.mark.parametrize(("format", "magic"), [("pdf", b"%PDF"), ("docx", b"PK")])
def test_any_formula_can_be_printed(format, magic):
    handout = document(*(b for t in TREES[:25] for b in (d.Equation(t), say(d.Formula(t)))))
    assert render(handout, format, "a")[f"a.{format}"].startswith(magic)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("P(A|B)", m.row(m.Letter("P"), m.Fenced(m.row(A, S("|"), B)))),
        (r"P(\text{a} \mid 正面)", p("a", "正面")),
        (r"|x| \mid A", m.row(m.Fenced(X, "|", "|"), S("|"), A)),
        (r"\arg\max_x 1{,}500", m.row(m.Scripted(W("argmax"), X), N("1,500"))),
        (r"\text{if $x$ is}", m.row(W("if "), X, W(" is"))),
        (r"\underline{\quad\quad}", W("______")),
        ("|x|", m.Fenced(X, "|", "|")),
        ("(A+B)^2", m.Scripted(m.Fenced(m.row(A, S("+"), B)), None, N("2"))),
        (r"\binom{A}{B}\bar x", m.row(m.Binomial(A, B), m.Overline(X))),
        ("5% + x", m.row(N("5"), S("%"), S("+"), X)),
        (r"\mathbb{R}\mathcal{N}", m.row(m.Letter("ℝ"), m.Letter("𝒩"))),
        (r"\begin{aligned}A&=B\end{aligned}", m.Grid(((A, m.row(S("="), B)),), "rl")),
        (r"\href{javascript:alert(1)}{x}", X),
        (r"\text{<script>}", W("<script>")),
    ],
)
def test_tex_is_read(source, expected):
    assert read_tex.read(source) == expected


@pytest.mark.parametrize(
    "source",
    [r"\nosuch x", r"\frac{1}", "{x", "x^", r"\def\a{\a}\a", r"\cancel{x}", "(" * 400 + ")" * 400],
)
def test_tex_that_cannot_be_shown_faithfully_is_shown_as_typed(source):
    assert read_tex.read(source) is None
    assert text.inline((d.TeX(source),)) == source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\frac{1+2}{3\times 4}", "(1 + 2) / (3 × 4)"),
        (r"\frac{1}{2x}", "1 / (2x)"),
        (r"\frac{1}{2}x", "(1/2)x"),
        (r"\frac{\frac12}{\frac34}", "(1/2) / (3/4)"),
        (r"6.1971\times 10^{-9}", "6.1971 × 10⁻⁹"),
        (r"2^{0.5}", "2^0.5"),
        (r"P(A)P(B|A)", "P(A) P(B | A)"),
    ],
)
def test_one_line_maths_is_unambiguous(source, expected):
    assert text.inline((d.TeX(source),)) == expected
