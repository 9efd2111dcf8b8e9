"""An author's image, read and made safe to pass on."""

import re
from xml.etree import ElementTree

from bayesspec.core.errors import SpecError, error
from bayesspec.core.files import ReadableFolders
from bayesspec.document.nodes import Picture
from bayesspec.language import Message

LARGEST = 20_000_000
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}
_SVG = "{http://www.w3.org/2000/svg}"
_DRAWN = re.compile(
    "svg|g|a|defs|symbol|use|switch|title|desc|style|path|rect|circle|ellipse|line|polyline|polygon"
    "|text|tspan|textPath|image|marker|pattern|clipPath|mask|linearGradient|radialGradient|stop"
    "|filter|fe[A-Z][A-Za-z]+"
)
_INSIDE = r"#|data:(?:image/(?:png|jpeg|gif|webp)|font/\w+)[;,]"
# A CSS escape could spell any of these, so a backslash counts too.
_LOADS = re.compile(rf"url\((?![\s'\"]*(?:{_INSIDE}))|@import|image-set|src\(|\\", re.IGNORECASE)


def picture(name: str, description: str, folders: ReadableFolders) -> Picture:
    try:
        with folders.find(name, "image").open("rb") as file:
            content = file.read(LARGEST + 1)
    except OSError as failure:
        raise error(
            "bad-data", Message("spec.unreadable-image", name=name, strerror=failure.strerror)
        ) from None
    if len(content) > LARGEST:
        raise error("too-large", Message("spec.image-size", name=name, largest=LARGEST // 10**6))
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, content):
            return Picture(content, media_type, description)
    return Picture(_inert_svg(content, name), "image/svg+xml", description)


def _inert_svg(content: bytes, name: str) -> bytes:
    """The drawing alone: Markdown links it as a file, which a reader may open by itself."""
    try:
        root = ElementTree.fromstring(content)
        if root.tag != f"{_SVG}svg":
            raise _not_an_image(name)
        _strip(root, name)
        root.set("xmlns", _SVG[1:-1])
        return bytes(ElementTree.tostring(root, encoding="utf-8"))
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError):
        raise _not_an_image(name) from None


def _not_an_image(name: str) -> SpecError:
    return error("bad-data", Message("spec.not-an-image", name=name))


def _strip(element: ElementTree.Element, name: str) -> None:
    element.tag = "g" if element.tag == f"{_SVG}a" else element.tag.removeprefix(_SVG)
    attributes, element.attrib = element.attrib, {}
    for key, value in attributes.items():
        local = key.rpartition("}")[2]
        if local == "href" and element.tag != "g":
            if not re.match(_INSIDE, value):
                raise _reaches_out(name)
            element.set(local, value)
        elif local == "space" or not key.lower().startswith(("{", "on", "href", "data-", "aria-")):
            if _LOADS.search(value):
                raise _reaches_out(name)
            element.set(key, value)
    element[:] = [e for e in element if e.tag[: len(_SVG)] == _SVG and _is_drawn(e)]
    if element.tag == "style" and _LOADS.search("".join([element.text or "", *_tails(element)])):
        raise _reaches_out(name)
    for child in element:
        _strip(child, name)


def _is_drawn(element: ElementTree.Element) -> bool:
    return bool(_DRAWN.fullmatch(element.tag.removeprefix(_SVG)))


def _tails(element: ElementTree.Element) -> list[str]:
    return [child.tail or "" for child in element]


def _reaches_out(name: str) -> SpecError:
    return error("bad-data", Message("spec.image-loads", name=name))
