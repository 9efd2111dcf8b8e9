"""The parts of an HTML page that a student works: fields, buttons, and what they uncover."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from html import escape
from pathlib import Path

from bayesspec.check.typed import typed_words
from bayesspec.check.typed_numbers import NOTATIONS
from bayesspec.document import nodes as d
from bayesspec.document.phrases import Phrases
from bayesspec.language import Language

_HERE = Path(__file__).parent
_PATTERNS = ("lead", "roughly", "percent", "units", "out-of", "joining")
STYLE = (_HERE / "practice.css").read_text("utf-8")

Writer = Callable[[Iterable[d.Block]], str]


@cache
def script() -> str:
    words = {key: "|".join(map(re.escape, typed_words(key))) for key in _PATTERNS}
    notations = [(pattern, plain.replace("\\", "$")) for pattern, plain in NOTATIONS]
    code = ((_HERE / name).read_text("utf-8") for name in ("reading.js", "page.js"))
    return f"{{\nconst WORDS = {json.dumps({**words, 'notations': notations})};\n{''.join(code)}}}"


def written(section: d.PracticeForm | d.Exercise, write: Writer, language: Language) -> str:
    if isinstance(section, d.Exercise):
        return _exercise(section, write, Phrases(language))
    return _form(section, write, Phrases(language))


def _form(section: d.PracticeForm, write: Writer, say: Phrases) -> str:
    another = f'<button type="button" class="another">{_words(say, "another")}</button>'
    which = f'<span class="which" tabindex="-1">{escape(section.aside)}</span>'
    top, bottom = (f'<p class="bar">{each}{another}</p>\n' for each in (which, ""))
    return (
        f'<div class="form">\n<noscript><p>{_words(say, "no-script")}</p></noscript>\n'
        f"{top if section.aside else ''}{write(section.blocks)}\n"
        f"{bottom if section.aside else ''}</div>"
    )


def _exercise(section: d.Exercise, write: Writer, say: Phrases) -> str:
    parts = [_field(section, write, say)] if section.lookup else []
    covered = [("hint", section.hint), *(("told", step) for step in section.steps)]
    parts += [f'<div class="{k}" tabindex="-1" hidden>{write(b)}</div>' for k, b in covered if b]
    later = f'data-next="{_words(say, "next")}" data-last="{_words(say, "last")}"'
    first = _words(say, "first" if section.steps[1:] else "last")
    hint = f'<button type="button" class="ask-hint">{_words(say, "hint")}</button>'
    step = f'<button type="button" class="ask-step" {later}>{first}</button>'
    parts.append(f"<p>{hint if section.hint else ''}{step if section.steps else ''}</p>")
    return '<div class="exercise">\n' + "\n".join(parts) + "\n</div>"


def _field(section: d.Exercise, write: Writer, say: Phrases) -> str:
    """The field, the place for a reply, and every reply that may be put there."""
    form_of_answer = say(f"practice.type-{section.kind}")
    notes = (say("practice.unread", how=form_of_answer), say("practice.blank"))
    replies = [*(d.Section("note", (), (d.Paragraph(each),)) for each in notes), *section.replies]
    label = escape(say.plain("practice.label", id=section.aside))
    lookup = escape(section.lookup, quote=False).replace("'", "&#39;")
    return (
        f"<form data-lookup='{lookup}'><label>{label} "
        f"<small>{_words(say, f'type-{section.kind}')}</small>"
        '<input type="text" autocomplete="off" autocapitalize="off" autocorrect="off"'
        f' spellcheck="false" enterkeyhint="go"></label><button>{_words(say, "check")}</button>'
        '</form>\n<div class="reply" role="status"></div>\n'
    ) + "\n".join(
        f'<template><div class="is-{"right" if reply.role == "answer" else "wrong"}">'
        f"{write([reply])}</div></template>"
        for reply in replies
    )


def _words(say: Phrases, key: str) -> str:
    return escape(say.plain(f"practice.{key}"))
