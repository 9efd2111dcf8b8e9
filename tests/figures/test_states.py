"""State diagrams and trellises."""

import random

import pytest

from bayesspec.figures import states, trellis
from tests.figures.reading import texts
from tests.figures.samples import HOSTILE
from tests.figures.test_every_figure import assert_sound


def test_a_walk_is_drawn_in_a_row_with_every_label():
    vertices = tuple(states.Vertex(str(n), final=n in (0, 4)) for n in range(5))
    arrows = tuple(states.Arrow(n, n + by, f"0.{n}{by + 2}") for n in (1, 2, 3) for by in (1, -1))
    drawing = states.draw(states.StateDiagram(vertices, arrows))
    assert_sound(drawing)
    assert drawing.height < 100
    assert sorted(texts(drawing)) == sorted([*"01234", *(arrow.label for arrow in arrows)])


@pytest.mark.parametrize("seed", range(12))
def test_a_diagram_is_tidy_or_left_out(seed):
    rng = random.Random(seed)
    names = rng.sample(["a", "rain", "甲胜", "(1, 2)", "<b>&", "station"], rng.randint(2, 5))
    pairs = [(a, b) for a in range(len(names)) for b in range(len(names)) if rng.random() < 0.45]
    arrows = tuple(states.Arrow(*pair, rng.choice(["1/2", "0.35"])) for pair in pairs)
    drawing = states.draw(states.StateDiagram(tuple(map(states.Vertex, names)), arrows))
    assert drawing or len(arrows) > 9
    if drawing:
        assert_sound(drawing)


def test_a_trellis_shows_each_cell_and_keeps_text_as_text():
    columns = (
        trellis.Moment(("n = 1", HOSTILE), ("0.1", "0.2")),
        trellis.Moment(("n = 2", "b"), ("0.03", "0.04"), ((0, 0), (1, 1))),
    )
    drawing = trellis.draw(trellis.Trellis(("wet", HOSTILE), columns, (1, 1)))
    assert_sound(drawing)
    assert {"0.1", "0.2", "0.03", "0.04", "wet"} <= set(texts(drawing))
