import re
from xml.etree import ElementTree

import pytest

from bayesspec.figures.drawing.text import clean, measure, wrap
from tests.figures.reading import assert_tidy, coordinates, elements, estimated_box, texts
from tests.figures.samples import HOSTILE, LABELS, LONG, SAMPLES, random_inputs


def assert_sound(drawing):
    root = ElementTree.fromstring(drawing.svg.encode())
    x, y, width, height = coordinates(root.get("viewBox"))
    assert (width, height) == (drawing.width, drawing.height)
    assert {e.tag.split("}")[1] for e in root.iter()} <= {"svg", "rect", "path", "text", "tspan"}
    assert not any("id" in e.attrib for e in root.iter())
    assert not re.search(r'\de[-+]\d|\bnan\b|\binf\b|(width|height)="-', drawing.svg)
    boxes = zip(texts(drawing), map(estimated_box, elements(drawing, "text")), strict=True)
    assert_tidy((x, y, x + width, y + height), list(boxes))


@pytest.mark.parametrize("figure", SAMPLES, ids=lambda module: module.__name__.split(".")[-1])
def test_samples_are_drawn_soundly_and_repeatably(figure):
    for sample in SAMPLES[figure]:
        drawing = figure.draw(sample)
        assert_sound(drawing)
        assert drawing.width <= 600
        assert drawing == figure.draw(sample)


@pytest.mark.parametrize("seed", range(30))
def test_random_inputs_are_drawn_soundly(seed):
    drawings = [figure.draw(given) for figure, given in random_inputs(seed).items()]
    assert drawings.count(None) <= 3
    for drawing in filter(None, drawings):
        assert_sound(drawing)


@pytest.mark.parametrize("label", [*LABELS, "x" * 100_000], ids=lambda label: ascii(label[:9]))
@pytest.mark.parametrize("width", [30, 75, 200])
def test_wrapped_lines_fit_and_lose_nothing_unannounced(label, width):
    lines = wrap(label, width, 3)
    assert len(lines) <= 3
    assert all(measure(line) <= width + 0.01 for line in lines)
    kept = "".join(lines).replace(" ", "")
    assert "…" in kept or kept == clean(label).replace(" ", "")


def test_shortened_labels_keep_the_ends_that_tell_them_apart():
    assert len({tuple(wrap(f"{LONG} {n}", 100)) for n in range(20)}) == 20


def test_chinese_punctuation_does_not_start_a_line():
    assert wrap("甲乙丙，丁戊", 3.1 * 13, 3) == ["甲乙", "丙，丁", "戊"]


def test_only_unprintable_characters_are_dropped():
    assert clean(HOSTILE) == '<script>alert("x")</script> & ]]>'
