"""Several problems bound into one numbered sheet."""

import re
from collections.abc import Hashable, Sequence

from bayesspec.document import Edition
from bayesspec.document.nodes import Document, Section
from bayesspec.handout.handout import Handout


def worksheet(
    title: str, handouts: Sequence[Handout], edition: Edition, form: str = ""
) -> Document:
    say = handouts[0].say
    shown: set[Hashable] = set()
    problems = tuple(
        Section(
            "problem",
            say("index.numbered", n=n, title=each.title),
            tuple(each.blocks(edition, shown)),
        )
        for n, each in enumerate(handouts, start=1)
    )
    subtitle = " · ".join(filter(None, [say.plain(f"handout.{edition}"), form]))
    return Document(title, say.language, problems, subtitle)


def file_stem(title: str) -> str:
    return re.sub(r"\W+", "-", title).strip("-")[:60].lower() or "worksheet"
