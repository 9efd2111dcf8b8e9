"""What both formats are made of: XML elements, and names for items and pictures."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import chain, count
from unicodedata import combining, normalize
from xml.etree.ElementTree import Element, indent, tostring

from bayesspec.core.text import one_line
from bayesspec.document.nodes import Picture

_LONGEST_NAME = 240


def element(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    """A string among the content is its text. A trailing `_` is dropped from an attribute."""
    made = Element(tag, {key.removesuffix("_"): value for key, value in attributes.items()})
    made.text = "".join(part for part in content if isinstance(part, str))
    made.extend([part for part in content if not isinstance(part, str)])
    return made


def xml(root: Element) -> bytes:
    indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'.encode()


def name(title: str) -> str:
    """A title short enough for the sites. The end is kept, as it tells items apart."""
    title, half = one_line(title), _LONGEST_NAME // 2
    return title if len(title) <= _LONGEST_NAME else f"{title[:half]}…{title[-half:]}"


def unique(title: str, taken: Iterable[str]) -> str:
    """Numbered if a site would take it for another, as it may ignore case, accents and width."""

    def folded(text: str) -> str:
        return "".join(c for c in normalize("NFKD", name(text)).casefold() if not combining(c))

    title, used = " ".join(title.split()), set(map(folded, taken))
    numbered = (f"{title} ({n})" for n in count(2))
    return next(each for each in chain([title], numbered) if folded(each) not in used)


def file_name(picture: Picture) -> str:
    suffix = picture.media_type.removeprefix("image/").removesuffix("+xml")
    return f"{sha256(picture.content).hexdigest()[:16]}.{suffix}"
