import random

import pytest

from bayesspec.core.errors import SpecError
from bayesspec.core.files import ReadableFolders
from bayesspec.document import nodes as d
from bayesspec.document.prose import blocks
from bayesspec.formats import render, text
from tests.formats.samples import document, png

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink">{}</svg>'


@pytest.fixture
def read(tmp_path, monkeypatch):
    (tmp_path / "spec").mkdir()
    monkeypatch.chdir(tmp_path / "spec")
    return lambda markdown: blocks(markdown, ReadableFolders(tmp_path / "spec"))


def bold(words):
    return d.Styled("strong", (words,))


@pytest.mark.parametrize(
    "words",
    [
        "costs $5 and $10",
        "$5-$10",
        "5$ or 6$",
        "$ 5 and $ 6",
        "<b onclick='x'>a</b>",
        "0.5*0.2*0.1",
        "a_b_c",
        "{% x %}",
    ],
)
def test_text_that_only_looks_like_markup(read, words):
    assert read(words) == (d.Paragraph((words,)),)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("设$P(A)=1$，则", ("设", d.TeX("P(A)=1"), "，则")),
        ("so $ x_1 = 2 $.", ("so ", d.TeX("x_1 = 2"), ".")),
        (r"so \(a*b*c\)", ("so ", d.TeX("a*b*c"))),
        ("$`a`$", (d.TeX("a"),)),
        ("$$\na\n+ b\n$$", (d.TeX("a\n+ b", display=True),)),
        ("```math\na\n```", (d.TeX("a", display=True),)),
        ("$5 buys $n$", ("$5 buys ", d.TeX("n"))),
        ("甲厂\n生产，\n50 件\nof it", ("甲厂生产，50 件 of it",)),
        ("甲\n**乙**\n丙", ("甲", bold("乙"), "丙")),
        ("**注意：**下面是**“粗体”**字", (bold("注意："), "下面是", bold("“粗体”"), "字")),
        ("[a](https://example.org)", (d.Link("https://example.org", ("a",)),)),
        ("[a](javascript:alert(1)) [b](file:///x) [c](../d)", ("a b c",)),
    ],
)
def test_inline(read, markdown, expected):
    assert read(markdown) == (d.Paragraph(expected),)


def test_the_bar_of_a_condition_does_not_end_a_cell(read):
    (table,) = read("| $P(A|B)$ | cost |\n|:-:|--:|\n| $5 | $6 |")
    assert table == d.Table(((d.TeX("P(A|B)"),), ("cost",)), ((("$5",), ("$6",)),), "cr")


def test_blocks(read):
    a = (d.Paragraph(("a",)),)
    assert read("# h\n\n3. a\n\n> a\n\n```\n<x>\n```") == (
        d.Heading(("h",)),
        d.Listing((a,), "number", 3),
        d.Section("quote", (), a),
        d.Verbatim("<x>"),
    )


@pytest.mark.parametrize("markdown", [">" * 500 + " a", "**a " * 500 + "b" + "**" * 500])
def test_deep_nesting_is_refused_not_dropped(read, markdown):
    with pytest.raises(SpecError, match="too-large"):
        read(markdown)


def test_a_picture_is_known_by_its_content(read, tmp_path):
    (tmp_path / "spec/图 1.jpg").write_bytes(png())
    assert read("![a *b*](<图 1.jpg>)") == (d.Paragraph((d.Picture(png(), "image/png", "a b"),)),)


@pytest.mark.parametrize(
    "name", ["https://example.invalid/a.png", "../out.png", "none.png", "text.png"]
)
def test_refused_pictures(read, tmp_path, name):
    (tmp_path / "out.png").write_bytes(png())
    (tmp_path / "spec/text.png").write_text("private")
    with pytest.raises(SpecError, match="bad-data"):
        read(f"![]({name})")


def test_an_svg_keeps_only_its_drawing(read, tmp_path):
    inside = (
        '<script>run()</script><a x:href="javascript:run()">'
        '<rect onload="run()" fill="url(#g)"/></a>'
        '<foreignObject/><set attributeName="href" to="javascript:run()"/><use x:href="#r"/>'
    )
    (tmp_path / "spec/a.svg").write_text(SVG.format(inside))
    assert read("![](a.svg)")[0].text[0].content == (
        b'<svg xmlns="http://www.w3.org/2000/svg">'
        b'<g><rect fill="url(#g)" /></g><use href="#r" /></svg>'
    )


@pytest.mark.parametrize(
    "inside",
    [
        '<image x:href="b.png"/>',
        '<rect style="fill:URL( b.svg#g)"/>',
        '<style>@import "b.css";</style>',
        r"<style>a{fill:\75rl(b.svg)}</style>",
        '<style>@im<g/>port "b.css";</style>',
    ],
)
def test_an_svg_loads_nothing(read, tmp_path, inside):
    (tmp_path / "spec/a.svg").write_text(SVG.format(inside))
    with pytest.raises(SpecError, match="loads another file"):
        read("![](a.svg)")


def test_any_markdown_can_be_laid_out(read):
    chance = random.Random(1)
    bits = [*"*_$`[]()|>-#\\\n\n a甲，^{}", "$$", "**", "1. ", "|-|\n", r"\frac", "\x1b"]
    refused = 0
    for _ in range(300):
        try:
            handout = document(*read("".join(chance.choices(bits, k=25))))
        except SpecError as failure:
            refused += 1
            assert failure.faults[0].code == "syntax" and refused < 100
            continue
        pages = [*render(handout, "md", "a").values(), *render(handout, "html", "a").values()]
        assert not any(b"\x1b" in page or b"\0" in page for page in pages)
        assert "\x1b" not in text.render(handout)
