"""What the notation for repeated draws means, said where a reader first meets it."""

from collections.abc import Iterable

from bayesspec.document.nodes import Block, Paragraph, Text
from bayesspec.handout.narration.narrator import Narrator
from bayesspec.query.tree import Aggregate, Expr, Op, Var, walk


def blocks(narrator: Narrator, exprs: Iterable[Expr]) -> list[Block]:
    sentences = []
    for node in (node for expr in exprs for node in walk(expr)):
        if (kind := _kind(narrator, node)) and narrator.is_new(("gloss", kind)):
            sentences.append(_gloss(narrator, kind, node))
    return [Paragraph(narrator.say.sentences(sentences))] if sentences else []


def _kind(narrator: Narrator, node: Expr) -> str:
    if type(node) is Aggregate:
        is_membership = type(node.arg) is Op and node.arg.op == "="
        return "count" if node.op == "any" and not is_membership else node.op
    if type(node) is Op and node.op in ("count", "if"):
        return "indicator" if len(node.args) == 1 else f"{node.op}-of"
    if type(node) is Var and node.copy and (declared := narrator.notation.scope.find(node.name)):
        return "copy" if declared.copies else ""
    return ""


def _gloss(narrator: Narrator, kind: str, node: Expr) -> Text:
    notation, key = narrator.notation, f"glossary.{kind}"
    if type(node) is Var:
        return narrator.say(key, term=notation(Var(node.name, 1)))
    if type(node) is Aggregate:
        term = notation.definition(node._replace(op=kind))
        return narrator.say(key, term=term, event=notation(node.arg), n=node.copies)
    assert type(node) is Op
    parts = dict(zip(("event", "then", "otherwise"), map(notation, node.args), strict=False))
    return narrator.say(key, term=notation.definition(node), **parts)
