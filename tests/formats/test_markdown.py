import random
import re
from html import unescape
from urllib.parse import unquote

from markdown_it import MarkdownIt

from bayesspec.document import nodes as d
from bayesspec.formats import render
from tests.formats.samples import HOSTILE, SAMPLES, cells, document, p, say, section

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def source(*blocks):
    return render(document(*blocks), "md", "a")["a.md"].decode().removeprefix("# Title\n\n").strip()


def shown(block):
    """The elements that a reader makes, and their text."""
    page = re.sub("</?span>", "", READER.render(source(block)))
    return re.findall(r"<(\w+)", page), unescape(re.sub(r"<[^>]*>|\n", "", page))


def test_any_text_shows_as_itself():
    chance = random.Random(2)
    bits = [*"\\`*_[]()<>|~#+-=!&$:{}%.1a甲， ", "&lt;", "<b>", "1. ", "---", "**"]
    for words in [
        HOSTILE,
        *("".join(chance.choices(bits, k=chance.randint(1, 6))) for _ in range(700)),
    ]:
        words = words.strip() or "a"
        assert shown(say(words)) == (["p"], words)
        assert shown(say(*words)) == (["p"], words)
        assert shown(d.Heading((words,))) == (["h3"], words)
        assert shown(say("甲", d.Styled("strong", (words,)), "a")) == (
            ["p", "strong"],
            f"甲{words}a",
        )
        assert shown(d.Table(cells(words, "b"), (), "ll"))[1] == f"{words}b"
        assert shown(d.Table(((d.Styled("code", (words,)),),), (), "l"))[1] == words


def test_ordinary_text_is_not_escaped():
    words = "3% of snake_case (a < b) & more, #2 - 1.5!"
    assert source(say(words)) == words


def test_github_finds_maths_beside_chinese():
    formula = d.Formula(p("a", "b"))
    written = r"$`P(\text{a} \mid \text{b})`$"
    assert source(say("求", formula, "和", formula, "。")) == f"求 {written} 和 {written}。"


def test_no_maths_fence_in_a_list():
    equation = d.Equation(p("a"))
    assert source(section("step", "", equation)) == "```math\nP(\\text{a})\n```"
    assert source(d.Listing(((equation,),))) == r"- $`\displaystyle P(\text{a})`$"


def test_figures_are_linked_files():
    files = render(SAMPLES["zh"], "md", "第 1 (a)")
    main, *linked = files
    targets = re.findall(r'src="([^"]+)"', READER.render(files[main].decode()))
    assert main == "第 1 (a).md"
    assert (
        list(map(unquote, targets))
        == linked
        == ["第 1 (a).figures/1.svg", "第 1 (a).figures/2.png"]
    )
