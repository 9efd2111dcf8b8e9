"""Decision regions and pushes are drawn where the mathematics puts them."""

import math

import pytest

from bayesspec.figures import pushes
from bayesspec.figures.drawing.canvas import Canvas
from bayesspec.figures.drawing.palette import ACCENT, INK, WARM
from bayesspec.figures.drawing.regions import DecisionRule, NormalClass, boundary, draw_regions
from tests.figures.reading import coordinates, elements


def outlines(drawing, **paint):
    paths = (e for e in elements(drawing, "path") if paint.items() <= e.attrib.items())
    return [coordinates(path.get("d")) for path in paths]


def test_a_narrow_class_inside_a_wide_one_has_a_circle():
    classes = NormalClass(0.5, (100, 100), (20, 20)), NormalClass(0.5, (100, 100), (60, 60))
    canvas, rule = Canvas(), DecisionRule(("narrow", "wide"), classes)
    canvas.cover(0, 0, 200, 200)
    draw_regions(canvas, rule, rule.choice, 200, 200)
    [numbers] = outlines(canvas.finish(), stroke=INK)
    radii = [
        math.dist(point, (100, 100)) for point in zip(numbers[::2], numbers[1::2], strict=True)
    ]
    # The densities are equal where r² (1/20² − 1/60²) / 2 = ln 9.
    assert len(radii) > 100
    assert radii == pytest.approx([math.sqrt(900 * math.log(9))] * len(radii), abs=0.15)


def test_losses_move_the_boundary():
    classes = NormalClass(0.5, (0,), (1,)), NormalClass(0.5, (2,), (1,))
    rule = DecisionRule(("wait", "treat"), classes, ((0, 5), (1, 0)))
    found = boundary(lambda point: rule.choice(point[:1]), (-3, 0), (3, 0), 30)
    assert found[0] == pytest.approx(1 - math.log(5) / 2)


def test_pushes_are_to_scale_and_on_their_sides():
    bars = pushes.Push("for", 3), pushes.Push("against", -1)
    drawing = pushes.draw(pushes.Pushes(bars, pushes.Push("both", 2), "no", "yes"))
    rights, [left] = (outlines(drawing, fill=colour) for colour in (ACCENT, WARM))
    assert [bar[4] / left[4] for bar in rights] == pytest.approx([-3, -2], abs=0.01)
