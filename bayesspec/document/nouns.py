"""The everyday nouns of the subject, whose articles and plurals the catalogue knows."""

from typing import NamedTuple

from bayesspec.document.phrases import Phrases


class Noun(NamedTuple):
    one: str
    many: str


def known_nouns(say: Phrases, key: str) -> dict[str, Noun]:
    """Each noun of a list in the catalogue, by every label that calls for it."""
    nouns: dict[str, Noun] = {}
    for entry in say.plain(key).split(","):
        words = entry.strip().split("/")
        one, many, *_ = words * 2
        nouns |= {word.split()[-1]: Noun(one, many) for word in words}
    return nouns
