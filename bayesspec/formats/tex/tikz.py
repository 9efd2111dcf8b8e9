"""One of our drawings as TikZ, so that it needs no file and is lettered in the document's font."""

import re
from cmath import phase
from collections.abc import Iterator
from math import asin, degrees
from textwrap import fill
from xml.etree.ElementTree import Element, fromstring

from bayesspec.document.nodes import Drawing
from bayesspec.formats.tex.characters import escaped

_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}
_TALLEST = 560  # points; a figure must fit a page
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)")


def picture(drawing: Drawing) -> str:
    """It reads what a `Canvas` writes: paths, rectangles and lines of text."""
    scale = min(0.66, _TALLEST / drawing.height)  # points a pixel
    colours = sorted({*re.findall(r'(?:fill|stroke)="#([0-9a-f]{6})"', drawing.svg)})
    shown = (part for part in fromstring(drawing.svg) if part.get("visibility") != "hidden")
    return "\n".join(
        [
            *(rf"\definecolor{{c{each}}}{{HTML}}{{{each.upper()}}}%" for each in colours),
            rf"\begin{{tikzpicture}}[x=1pt,y=1pt,xscale={scale:.3f},yscale=-{scale:.3f},"
            r"line join=round,inner sep=0,outer sep=0]",
            *((_text if part.tag.endswith("text") else _shape)(part, scale) for part in shown),
            r"\end{tikzpicture}",
        ]
    )


def _shape(part: Element, scale: float) -> str:
    def points(pixels: str) -> str:
        return f"{float(pixels) * scale:.2f}pt"

    paints = {"fill": part.get("fill", "none"), "draw": part.get("stroke", "none")}
    style = [f"{key}=c{paint[1:]}" for key, paint in paints.items() if paint != "none"]
    if paints["draw"] != "none":
        style.append(f"line width={points(part.get('stroke-width', '1'))}")
    if dashes := part.get("stroke-dasharray", "").split():
        runs = (f"{'off' if n % 2 else 'on'} {points(each)}" for n, each in enumerate(dashes))
        style.append(f"dash pattern={' '.join(runs)}")
    for name, key in (("fill-opacity", "fill opacity"), ("stroke-linecap", "line cap")):
        style += [f"{key}={part.get(name)}"] if name in part.attrib else []
    if moved := re.fullmatch(r"translate\((\S+) (\S+)\)", part.get("transform", "")):
        style.append(f"shift={{({moved[1]},{moved[2]})}}")
    if outline := part.get("d"):
        return (
            rf"\path[{','.join(style)}] {fill(' '.join(_steps(outline)), break_on_hyphens=False)};"
        )
    x, y, width, height = (float(part.get(key, 0)) for key in ("x", "y", "width", "height"))
    if radius := min(float(part.get("rx", 0)), width / 2, height / 2):
        style.append(f"rounded corners={points(str(radius))}")
    return rf"\path[{','.join(style)}] ({x:g},{y:g}) rectangle ++({width:g},{height:g});"


def _steps(outline: str) -> Iterator[str]:
    """An SVG path, with points as complex numbers. TikZ's own reader of these misdraws arcs."""
    at = start = 0j
    for command, arguments in re.findall(r"([A-Za-z])([^A-Za-z]*)", outline):
        numbers = list(map(float, _NUMBER.findall(arguments)))
        origin = at if command.islower() else 0j
        points = [origin + complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=False)]
        match command.upper(), numbers:
            case "M", [_, _]:
                yield _point(at := points[0])
                start = at
            case "L", [_, _]:
                yield f"--{_point(at := points[0])}"
            case "H", [x]:
                yield f"--{_point(at := complex(origin.real + x, at.imag))}"
            case "V", [y]:
                yield f"--{_point(at := complex(at.real, origin.imag + y))}"
            case "C" | "Q", [*_] if len(points) == (3 if command in "Cc" else 2):
                if command in "Qq":
                    points = [(at + 2 * points[0]) / 3, (points[1] + 2 * points[0]) / 3, points[1]]
                yield "..controls {} and {}..{}".format(*map(_point, points))
                at = points[-1]
            case "A", [rx, ry, 0, is_large, sweep, x, y]:
                end = origin + complex(x, y)
                yield _arc(end - at, rx, ry, bool(is_large), bool(sweep))
                at = end
            case "Z", []:
                yield "--cycle"
                at = start
            case _:
                raise ValueError(f"no TikZ for the step {command}{arguments}")


def _point(place: complex) -> str:
    return f"({round(place.real, 2):zg},{round(place.imag, 2):zg})"


def _arc(chord: complex, rx: float, ry: float, is_large: bool, is_forward: bool) -> str:
    """It is worked out on the unit circle, where the tangent is half the turn from the chord."""
    chord = complex(chord.real / rx, chord.imag / ry)
    turn = 2 * degrees(asin(min(1, abs(chord) / 2)))
    turn, sign = 360 - turn if is_large else turn, 1 if is_forward else -1
    first = degrees(phase(chord)) - sign * (90 + turn / 2)
    return f"arc({first:.2f}:{first + sign * turn:.2f}:{rx:g} and {ry:g})"


def _text(part: Element, scale: float) -> str:
    words = part.text or ""
    for span in part:
        words += f"{span.text}{chr(0x304) * ('text-decoration' in span.attrib)}{span.tail or ''}"
    size = float(part.attrib["font-size"]) * scale * 1.08  # TeX's fonts are small for their size
    font = rf"\sffamily\fontsize{{{size:.1f}}}{{{size:.1f}}}\selectfont"
    style = [
        f"anchor={_ANCHORS[part.attrib['text-anchor']]}",
        f"text=c{part.attrib['fill'][1:]}",
        "font=" + font + r"\bfseries" * ("font-weight" in part.attrib),
        *(["rotate=90"] if "transform" in part.attrib else []),
    ]
    return rf"\node[{','.join(style)}] at ({part.get('x')},{part.get('y')}) {{{escaped(words)}}};"
