"""Documents with every kind of block, and with everything that is hard to lay out."""

import struct
import zlib

from bayesspec.document import maths as m
from bayesspec.document import nodes as d

HOSTILE = '<script>alert(1)</script> a|b $x$ _y_ *z* {% raw %} {{ 7*7 }} #read("x") \\ &amp; `c` ]'
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="80" viewBox="0 0 300 80">'
    '<path d="M20 40L200 15M20 40L200 65" stroke="#888888" fill="none"/>'
    '<text x="210" y="20" text-anchor="start" font-size="14" fill="#888888">{}</text>'
    '<text x="210" y="70" text-anchor="start" font-size="14" fill="#888888">{}</text></svg>'
)
TEX = [
    r"P(A|B)=\frac{P(AB)}{P(B)}",
    r"\bar{A}\cup\overline{B\cap C}",
    r"\sum_{i=1}^{n} \binom{n}{i} p^i (1-p)^{n-i}",
    r"f(x)=\begin{cases}\lambda e^{-\lambda x} & x\ge 0\\ 0 & \text{otherwise}\end{cases}",
    r"\hat p \pm \sqrt[3]{|x|} + \begin{pmatrix}1&2\\3&4\end{pmatrix}",
    r"\int_0^1 x\,dx = 50%",
    r"\nosuchmacro{x}",
]
N, S, W = m.Digits, m.Sign, m.Words


def png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 16, 16, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress((b"\0" + b"\x90" * 16) * 16))
    return b"\x89PNG\r\n\x1a\n" + head + pixels + chunk(b"IEND", b"")


def p(event, given=None):
    inside = m.row(W(event), S("|"), W(given)) if given else W(event)
    return m.row(m.Letter("P"), m.Fenced(inside))


def joined(sign, terms):
    return m.row(*[part for term in terms for part in (S(sign), term)][1:])


def say(*text):
    return d.Paragraph(text)


def cells(*items):
    return tuple((item if isinstance(item, str) else d.Formula(item),) for item in items)


def section(role, title, *blocks, aside=""):
    return d.Section(role, (title,) if title else (), blocks, aside)


def document(*blocks, title="Title", language="en"):
    return d.Document(title, language, blocks)


def carrier(language="en"):
    def t(english, chinese):
        return english if language == "en" else chinese

    a, b, e = t("carrier", "带菌"), t("healthy", "健康"), t("positive", "阳性")
    products = [m.row(N("0.03"), S("×"), N("0.99")), m.row(N("0.97"), S("×"), N("0.05"))]
    expansion = joined("+", [m.row(p(x), p(e, x)) for x in (a, b)])
    total = d.Equation(p(e), (("=", expansion), ("=", joined("+", products)), ("=", N("0.0782"))))
    exact = m.Ratio(N("297"), N("782"))
    chain = (
        ("=", m.Ratio(m.row(p(a), p(e, a)), p(e))),
        ("=", m.Ratio(N("0.0297"), N("0.0782"))),
        ("=", m.Bold(exact)),
        ("≈", m.Bold(N("0.3798"))),
    )
    table = d.Table(
        cells(
            t("status", "状态"),
            t("prior", "先验"),
            p(e, "·"),
            t("product", "乘积"),
            t("posterior", "后验"),
        ),
        (
            cells(a, *map(N, ["0.03", "0.99", "0.0297", "0.3798"])),
            cells(b, *map(N, ["0.97", "0.05", "0.0485", "0.6202"])),
        ),
        "lrrrr",
        footer=cells(t("total", "合计"), N("1"), "", N("0.0782"), N("1")),
        marked=frozenset({0}),
        caption=(t("The Bayes table", "贝叶斯表"),),
    )
    working = (
        section(
            "step",
            t("1. Law of total probability", "1. 全概率公式"),
            say(
                t(
                    "A positive result comes from a carrier or from a healthy person.",
                    "阳性结果来自带菌者或健康人。",
                )
            ),
            total,
        ),
        section("step", t("2. Bayes' formula", "2. 贝叶斯公式"), d.Equation(p(a, e), chain)),
        table,
        section(
            "answer",
            t("Answer", "答"),
            say(d.Formula(m.row(p(a, e), S("="), exact, S("≈"), N("0.3798")))),
        ),
        d.Figure(d.Drawing(SVG.format(a, b), 300, 80), t("The two paths.", "两条路径")),
        section(
            "note",
            t("In whole numbers", "用整数理解"),
            say(
                t(
                    "Of 10,000 people, 300 are carriers and 297 of them test positive.",
                    "每 10,000 人中有 300 人带菌，其中 297 人呈阳性。",
                )
            ),
        ),
        section(
            "mistake",
            t("A common mistake", "常见错误"),
            say(
                t("0.99 is ", "0.99 是"),
                d.Formula(p(e, a)),
                t(": the wrong way round.", "，条件与结果颠倒了。"),
            ),
        ),
    )
    options = d.Listing(tuple((say(d.Formula(N(x))),) for x in ("0.99", "0.3798")), "letter")
    blocks = (
        say(
            t("Of all people 3% are ", "人群中有 3% 的人"),
            d.Styled("emphasis", (a,)),
            t(". A test finds 99% of them. ", "，检验能查出其中的 99%。"),
            d.Link("https://example.org/a", (t("Source", "出处"),)),
        ),
        section(
            "part",
            t("Given", "已知"),
            d.Listing(
                tuple(
                    (say(d.Formula(m.row(p(x), S("="), N(v)))),)
                    for x, v in ((a, "0.03"), (b, "0.97"))
                )
            ),
        ),
        section("question", t("Question 1", "第 1 题"), *working, aside=t("4 marks", "4 分")),
        section("question", t("Question 2", "第 2 题"), options, d.WritingSpace(3)),
        d.SideBySide(tuple(section("part", x, total) for x in (a, b))),
        d.Heading((t("Notes", "附注"),)),
        section(
            "quote",
            "",
            say(t("A quotation.", "引文。"), d.LineBreak(), d.Picture(png(), "image/png", "grey")),
        ),
        d.Listing(((say(d.Styled("code", ("x = 1",))),), (d.Verbatim("a\n  b"),)), "number", 3),
    )
    return d.Document(
        t("The carrier test", "带菌检验"),
        language,
        blocks,
        t("Worked solution", "解答"),
        "bayesspec",
    )


def hostile():
    label = d.Formula(p(HOSTILE))
    table = d.Table(cells(HOSTILE, "b"), (((HOSTILE,), (label,)),), "ll", caption=(HOSTILE,))
    body = (say(HOSTILE), say(label), d.Equation(p(HOSTILE), (("=", N("1")),)), table)
    figure = d.Figure(d.Drawing(SVG.format("a", "b"), 300, 80), HOSTILE)
    blocks = (section("question", HOSTILE, section("step", HOSTILE, *body), aside=HOSTILE), figure)
    return d.Document(HOSTILE, "en", (*blocks, d.Verbatim(HOSTILE)), HOSTILE, HOSTILE)


def oversized():
    terms = joined("+", [m.row(N(f"0.{k:02}"), S("×"), N(f"0.{99 - k}")) for k in range(1, 21)])
    huge = m.Ratio(N(str(3**125)), N(str(7**71)))
    tiny = m.row(N("6.1971"), S("×"), m.Scripted(N("10"), None, m.row(S("−"), N("9"))))
    spread = m.Root(m.row(N("2"), m.Letter("π"), m.Scripted(m.Letter("σ"), None, N("2"))))
    power = m.Scripted(m.Fenced(m.Ratio(N("1"), N("6"))), None, N("3"))
    shapes = m.row(
        m.Binomial(N("10"), N("3")),
        power,
        S("+"),
        m.Ratio(N("1"), spread),
        S("+"),
        m.Root(m.Ratio(N("1"), N("2"))),
        S("−"),
        m.Overline(W("rain")),
    )
    long = p(
        "the second component fails within the first year of service", "it was made on a Monday"
    )
    table = d.Table(
        cells("class", *(f"feature {k}" for k in range(1, 12))),
        tuple(cells(f"row {r}", *(N(f"0.{r}{k:03}") for k in range(1, 12))) for r in range(3)),
        "l" + "r" * 11,
    )
    return document(
        section("step", "A long sum", d.Equation(p("E"), (("=", terms), ("≈", tiny)))),
        section(
            "step",
            "A long fraction",
            d.Equation(p("F"), (("=", m.Ratio(N("0.5"), terms)), ("=", m.Bold(huge)))),
        ),
        section("answer", "Answer", say(d.Formula(m.row(long, S("="), huge)))),
        d.Equation(long, (("=", shapes),)),
        table,
        d.Table(cells("name", "value"), (cells("w" * 70, huge),), "lr"),
        say("x" * 150),
        *(say("So ", d.TeX(source), " or", d.TeX(source, display=True)) for source in TEX),
    )


SAMPLES = {"en": carrier("en"), "zh": carrier("zh"), "hostile": hostile(), "oversized": oversized()}
