"""Reading a drawing back from its SVG."""

import re
from itertools import combinations
from xml.etree import ElementTree

from bayesspec.figures.drawing.text import measure


def elements(drawing, tag, **attributes):
    found = ElementTree.fromstring(drawing.svg.encode()).iterfind(f".//{{*}}{tag}")
    return [e for e in found if all(e.get(k.replace("_", "-")) == v for k, v in attributes.items())]


def texts(drawing):
    return ["".join(element.itertext()) for element in elements(drawing, "text")]


def numbers(element, *names):
    return [float(element.get(name)) for name in names]


def coordinates(text):
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def place(drawing, text):
    return numbers(elements(drawing, "text")[texts(drawing).index(text)], "x", "y")


def estimated_box(element):
    x, y, size = numbers(element, "x", "y", "font-size")
    length = measure("".join(element.itertext()), size, element.get("font-weight") == "bold")
    before = length * {"start": 0, "middle": 0.5, "end": 1}[element.get("text-anchor")]
    if element.get("transform"):
        return x - 0.9 * size, y + before - length, x + 0.2 * size, y + before
    return x - before, y - 0.9 * size, x - before + length, y + 0.2 * size


def assert_tidy(frame, boxes):
    """`boxes` are (text, box) pairs; every box is left, top, right, bottom."""
    for text, box in boxes:
        assert frame[0] <= box[0] and frame[1] <= box[1], text
        assert box[2] <= frame[2] and box[3] <= frame[3], text
    for (first, a), (second, b) in combinations(boxes, 2):
        overlap = min(a[2] - b[0], b[2] - a[0], a[3] - b[1], b[3] - a[1])
        assert overlap < 0.2, (first, second)
