"""Draws the small font that HTML handouts fall back on where there is no maths font.

A browser can stretch a bracket or a radical only with a font that has a MATH table, and most
phones have none. To redraw it: `pip install fonttools`, then `python tools/brackets_font.py`.
"""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.otlLib.builder import buildMathTable
from fontTools.pens.ttGlyphPen import TTGlyphPen

TARGET = Path(__file__).parents[1] / "bayesspec/formats/templates/brackets.css"
AXIS, RULE = 270, 55  # in thousandths of an em, as is every length here
HEIGHTS = (1000, 1400, 1900, 2400, 3000, 4000, 5500)
CONSTANTS = {
    "ScriptPercentScaleDown": 72,
    "ScriptScriptPercentScaleDown": 56,
    "AxisHeight": AXIS,
    "AccentBaseHeight": 480,
    "SubscriptShiftDown": 220,
    "SubscriptTopMax": 380,
    "SuperscriptShiftUp": 380,
    "SuperscriptShiftUpCramped": 300,
    "SuperscriptBottomMin": 120,
    "SuperscriptBaselineDropMax": 250,
    "SubSuperscriptGapMin": 160,
    "SuperscriptBottomMaxWithSubscript": 380,
    "SpaceAfterScript": 50,
    "UpperLimitGapMin": 150,
    "LowerLimitGapMin": 150,
    "StackTopShiftUp": 450,
    "StackTopDisplayStyleShiftUp": 680,
    "StackBottomShiftDown": 350,
    "StackBottomDisplayStyleShiftDown": 680,
    "FractionRuleThickness": RULE,
    "FractionNumeratorShiftUp": 420,
    "FractionNumeratorDisplayStyleShiftUp": 680,
    "FractionDenominatorShiftDown": 380,
    "FractionDenominatorDisplayStyleShiftDown": 680,
    "FractionNumeratorGapMin": 60,
    "FractionNumDisplayStyleGapMin": 120,
    "FractionDenominatorGapMin": 60,
    "FractionDenomDisplayStyleGapMin": 120,
    "RadicalRuleThickness": RULE,
    "RadicalVerticalGap": 80,
    "RadicalDisplayStyleVerticalGap": 150,
    "RadicalExtraAscender": RULE,
    "RadicalKernBeforeDegree": 250,
    "RadicalKernAfterDegree": -450,
    "RadicalDegreeBottomRaisePercent": 60,
}
# An outline about the axis. A point is (x, y), and a curve is (control x, control y, x, y).
Outline = list[tuple[int, ...]]


def parenthesis(half: int, width: int) -> Outline:
    tip = width - 50
    return [
        (tip, half),
        (tip + 10, half - 35),
        (330 - tip, 0, tip + 10, 35 - half),
        (tip, -half),
        (160 - tip, 0, tip, half),
    ]


def bracket(half: int, width: int) -> Outline:
    tip, inner = width - 50, half - 45
    return [
        (tip, half),
        (tip, inner),
        (190, inner),
        (190, -inner),
        (tip, -inner),
        (tip, -half),
        (115, -half),
        (115, half),
    ]


def brace(half: int, width: int) -> Outline:
    tip, stem = width - 30, width // 2
    return [
        *[(tip, half), (stem + 30, half - 40, stem + 30, half - 180), (stem + 30, 170)],
        *[(stem + 30, 30, 70, 0), (stem + 30, -30, stem + 30, -170), (stem + 30, 180 - half)],
        *[(stem + 30, 40 - half, tip, -half), (stem - 40, -half, stem - 40, 180 - half)],
        *[(stem - 40, -170), (stem - 40, -30, 30, 0), (stem - 40, 30, stem - 40, 170)],
        *[(stem - 40, half - 180), (stem - 40, half, tip, half)],
    ]


def bar(half: int, width: int) -> Outline:
    left = (width - RULE) // 2
    return [(left, half), (left + RULE, half), (left + RULE, -half), (left, -half)]


def radical(half: int, width: int) -> Outline:
    hook = 430 + half // 5 - half
    return [
        (width, half),
        (width, half - RULE),
        (370, -half),
        (335, -half),
        (130, hook - 70),
        (50, hook - 110),
        (35, hook - 80),
        (190, hook),
        (360, 140 - half),
        (width - 40, half),
    ]


# For each shape: its character, its mirror image's, and its width at the smallest size.
SHAPES = {
    parenthesis: ("()", 370),
    bracket: ("[]", 370),
    brace: ("{}", 480),
    bar: ("|", 280),
    radical: ("√", 720),
}


def glyph(outline: Outline, width: int, mirrored: bool) -> object:
    pen = TTGlyphPen(None)
    for position, step in enumerate(outline):
        points = [
            (width - x if mirrored else x, y + AXIS)
            for x, y in zip(step[::2], step[1::2], strict=True)
        ]
        (pen.qCurveTo if len(points) > 1 else pen.lineTo if position else pen.moveTo)(*points)
    pen.closePath()
    return pen.glyph()


def font() -> bytes:
    glyphs = {name: TTGlyphPen(None).glyph() for name in (".notdef", "space")}
    widths, characters, variants = dict.fromkeys(glyphs, 280), {32: "space"}, {}
    for shape, (pair, smallest) in SHAPES.items():
        for mirrored, character in enumerate(pair):
            sizes = [(f"u{ord(character)}.{height}", height) for height in HEIGHTS]
            characters[ord(character)], variants[sizes[0][0]] = sizes[0][0], sizes
            for name, height in sizes:
                widths[name] = smallest + min(height - 1000, 2000) // 8
                glyphs[name] = glyph(shape(height // 2, widths[name]), widths[name], bool(mirrored))
    builder = FontBuilder(1000)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(characters)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({n: (widths[n], g.xMin) for n, g in glyphs.items()})
    builder.setupHorizontalHeader(ascent=800, descent=-230)
    builder.setupNameTable({"familyName": "Handout Brackets", "styleName": "Regular"})
    builder.setupOS2(
        sTypoAscender=800, sTypoDescender=-230, usWinAscent=800, usWinDescent=230, fsType=0
    )
    builder.setupPost(keepGlyphNames=False, underlineThickness=RULE)
    # A browser discards a MATH table that has no glyph information, hence the idle correction.
    buildMathTable(
        builder.font, CONSTANTS, italicsCorrections={"space": 0}, vertGlyphVariants=variants
    )
    builder.font.flavor, builder.font.recalcTimestamp = "woff", False
    builder.save(saved := BytesIO())
    return saved.getvalue()


if __name__ == "__main__":
    TARGET.write_text(
        "/* Brackets and radicals that stretch where there is no maths font; see tools/. */\n"
        '@font-face { font-family: "Handout Brackets"; '
        f'src: url("data:font/woff;base64,{b64encode(font()).decode()}"); }}\n'
    )
