"""An author's Markdown, with `$maths$`, as document nodes. Raw HTML in it is only text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bayesspec.core.errors import SpecError, error
from bayesspec.core.files import ReadableFolders
from bayesspec.document import read_tex
from bayesspec.document.nodes import (
    Block,
    Heading,
    Inline,
    LineBreak,
    Link,
    Listing,
    Paragraph,
    Section,
    Styled,
    Table,
    TeX,
    Text,
    Verbatim,
)
from bayesspec.language import Message

DEEPEST = 24
_CHINESE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_CHINESE_MARK = re.compile("[\u3000-\u303f！（），：；？]")
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_PRODUCT = re.compile(r"[0-9A-Za-z)%]\*[0-9A-Za-z(]")
# `$ x = 1 $`, `\(x\)` and `\[ x = 1 \]`, as pasted from elsewhere. Only what looks like TeX counts.
_PADDED = re.compile(
    r"\$ (?=[^$]{0,500}[\\=^_]|[A-Za-z](?:\([^$]{1,80}\))? \$)([^$]{1,1000}) \$(?!\d)"
    r"|\\\((.{1,1000}?)\\\)|\\\[(?=[^\]]{0,500}?(?:\\[a-z]|[=^_]))(.{1,1000}?)\\\]"
    r"|(\\begin\{(\w+\*?)\}.{1,5000}?\\end\{\5\})",
    re.DOTALL,
)
_DOLLARS = re.compile(r"(?<![\\\d])\$(?![\s|])[^$\n]+(?<![\s|])\$(?!\d)")
_BAR = "\ufdd0"  # a noncharacter; stands for the | of $P(A|B)$ while table rows are cut into cells
_DOLLAR = "\ufdd1"  # another; stands for each $ of \text{if $A$ holds}, which ends no formula
_COMMAND = re.compile(r"(?<!\\)\\[a-zA-Z]{2,}(?:\{[^{}]*\})*")


def blocks(markdown: str, folders: ReadableFolders) -> tuple[Block, ...]:
    guarded = read_tex.WORDS.sub(lambda found: found[0].replace("$", _DOLLAR), markdown)
    guarded = _DOLLARS.sub(lambda found: re.sub(r"(?<!\\)\|", _BAR, found[0]), guarded)
    tokens = _parser().parse(guarded)
    _restore(tokens)
    return _blocks(SyntaxTreeNode(tokens).children, folders)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * DEEPEST}).enable("table")
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        allow_blank_lines=False,
        double_inline=True,
    )
    parser.use(amsmath_plugin)
    parser.inline.ruler.before("escape", "padded_maths", _padded_maths)
    parser.inline.ruler.at("emphasis", _emphasis)
    # Targets are judged below, where a refused image can be reported.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


def _padded_maths(state: StateInline, silent: bool) -> bool:
    found = _PADDED.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        displayed = found[3] or found[4]
        token = state.push("math_inline_double" if displayed else "math_inline", "math", 0)
        token.content = found[1] or found[2] or displayed
    state.pos = found.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark's rule, but `**注意：**下` is bold, and `2*3*4` keeps its stars."""
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    for delimiter in state.delimiters[known:] if state.src[start] == "*" else ():
        if _PRODUCT.match(before + state.src[start : state.pos] + after):
            delimiter.open = delimiter.close = False
        elif _CHINESE.search(before + after):
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return True


def _restore(tokens: Iterable[Token]) -> None:
    for token in tokens:
        if token.level > DEEPEST:
            raise error("too-large", Message("spec.text-depth", deepest=DEEPEST))
        token.content = token.content.replace(_BAR, "|").replace(_DOLLAR, "$")
        _restore(token.children or ())


def _blocks(nodes: Iterable[SyntaxTreeNode], folders: ReadableFolders) -> tuple[Block, ...]:
    return tuple(_block(node, folders) for node in nodes if node.type != "hr")


def _block(node: SyntaxTreeNode, folders: ReadableFolders) -> Block:
    match node.type:
        case "paragraph":
            return Paragraph(_text(node.children[0], folders))
        case "heading":
            return Heading(_text(node.children[0], folders))
        case "blockquote":
            return Section("quote", (), _blocks(node.children, folders))
        case "bullet_list" | "ordered_list":
            items = tuple(_blocks(item.children, folders) for item in node.children)
            if node.type == "bullet_list":
                return Listing(items)
            return Listing(items, "number", int(node.attrs.get("start", 1)))
        case "table":
            return _table(node, folders)
    if node.type in ("math_block", "amsmath") or node.info.strip() == "math":
        return Paragraph((_formula(node.content.strip(), display=True),))
    return Verbatim(node.content.removesuffix("\n"))


def _table(node: SyntaxTreeNode, folders: ReadableFolders) -> Table:
    lines = [line.children for part in node.children for line in part.children]
    header, *rows = (tuple(_text(cell.children[0], folders) for cell in line) for line in lines)
    styles = (str(cell.attrs.get("style", "left")) for cell in lines[0])
    return Table(header, tuple(rows), "".join(s.removeprefix("text-align:")[0] for s in styles))


def _text(node: SyntaxTreeNode, folders: ReadableFolders) -> Text:
    text: list[Inline] = []
    for plain, run in groupby(_inlines(node.children, folders), lambda i: isinstance(i, str)):
        items = list(run)
        text.extend(["".join(map(str, items))] if plain else items)
    return tuple(text)


def _inlines(nodes: list[SyntaxTreeNode], folders: ReadableFolders) -> Iterator[Inline]:
    nodes = [node for node in nodes if node.type != "text" or node.content]
    for position, node in enumerate(nodes):
        match node.type:
            case "softbreak":
                yield _line_end(nodes[position - 1 : position], nodes[position + 1 : position + 2])
            case "hardbreak":
                yield LineBreak()
            case "strong" | "em":
                yield Styled(
                    "strong" if node.type == "strong" else "emphasis", _text(node, folders)
                )
            case "code_inline":
                yield Styled("code", (node.content,))
            case "math_inline" | "math_inline_double":
                yield _formula(node.content.strip("` \n"), display=node.type != "math_inline")
            case "link" if _WEB.match(target := str(node.attrs["href"])):
                yield Link(target, _text(node, folders))
            case "link":
                yield from _text(node, folders)
            case "image":
                from bayesspec.document.pictures import picture

                name = unquote(str(node.attrs["src"]))
                try:
                    yield picture(name, _letters(node.children), folders)
                except SpecError as failure:
                    faults = (f._replace(details={"quoted": name}) for f in failure.faults)
                    raise SpecError(*faults) from None
            case _:
                yield _plain(node.content)


def _formula(source: str, display: bool) -> TeX:
    if read_tex.read(source) is None:
        names = re.findall(r"\\[a-zA-Z]+", source[: read_tex.LONGEST])
        unknown = next((name for name in names if read_tex.is_unknown(name)), "")
        cause = (
            Message("spec.unknown-command", unknown=unknown)
            if unknown
            else Message("spec.check-braces")
        )
        remedy = Message("spec.plain-tex")
        message = Message("spec.bad-formula", cause=cause, remedy=remedy)
        raise error("syntax", message, quoted=unknown or source.partition("\n")[0])
    return TeX(source, display)


def _plain(words: str) -> str:
    """Maths without its dollar signs would be printed raw. A path such as C:\\data is text."""
    for command in _COMMAND.findall(words):
        if command.startswith("\\begin{") or read_tex.read(command):
            remedy = Message("spec.use-dollars")
            raise error(
                "syntax",
                Message("spec.tex-outside", command=command, remedy=remedy),
                quoted=command,
            )
    return words


def _letters(nodes: list[SyntaxTreeNode]) -> str:
    return "".join(_letters(n.children) if n.is_nested else n.content for n in nodes)


def _line_end(before: list[SyntaxTreeNode], after: list[SyntaxTreeNode]) -> str:
    """A space, except where Chinese runs on."""
    pair = _letters(before)[-1:] + _letters(after)[:1]
    return "" if len(_CHINESE.findall(pair)) == 2 or _CHINESE_MARK.search(pair) else " "
