"""What each figure shows is what it was given."""

import math
import random
import re
from itertools import pairwise, product

import pytest

from bayesspec.figures import area, bars, bells, grid, network, scatter, tree, venn
from bayesspec.figures.drawing.axes import ticks
from bayesspec.figures.drawing.layers import Layers
from bayesspec.figures.drawing.palette import ACCENT, INK, TINT, WARM
from tests.figures import samples
from tests.figures.reading import coordinates, elements, numbers, place, texts


def test_a_marked_leaf_marks_its_whole_path_and_nothing_else():
    drawing = tree.draw(tree.Tree(samples.tosses(3)))
    assert len(elements(drawing, "rect", stroke=ACCENT)) == 3
    assert texts(drawing).count("1/2") == 2 + 4 + 8


def test_a_large_tree_folds_round_its_marked_path_or_is_left_out():
    shown = texts(tree.draw(tree.Tree(samples.tosses(6))))
    assert (shown.count("H"), shown.count("T"), shown.count("…")) == (6, 6, 5)
    assert tree.draw(tree.Tree(samples.tosses(6, marked=False))) is None


@pytest.mark.parametrize("likelihoods", [(0.9, 0.1, 0.4), (0.02, 0.01, 0.03)])
def test_shaded_areas_are_in_the_ratio_of_the_joint_probabilities(likelihoods):
    priors = (0.03, 0.77, 0.2)
    drawing = area.draw(samples.partition("abc", priors, likelihoods, event=""))
    shaded = sorted(
        numbers(e, "x", "width", "height") for e in elements(drawing, "rect", fill=TINT)
    )
    ratios = [w * h / (p * q) for (_, w, h), p, q in zip(shaded, priors, likelihoods, strict=True)]
    assert ratios == pytest.approx([ratios[0]] * 3, rel=0.01)


@pytest.mark.parametrize("count", [2, 3])
def test_each_venn_text_lies_in_its_own_region(count):
    keys = list(product((True, False), repeat=count))
    regions = tuple(venn.Region(key, str(i)) for i, key in enumerate(keys))
    drawing = venn.draw(venn.Venn(tuple("ABC"[:count]), regions))
    outline = elements(drawing, "path", stroke=INK)[0].get("d")
    circles = [coordinates(circle)[:3] for circle in outline.split("z")[:-1]]
    for i, key in enumerate(keys):
        x, y = place(drawing, str(i))
        assert tuple(math.hypot(x - left - r, y - middle) < r for left, middle, r in circles) == key


def test_the_grid_shades_the_event_and_outlines_the_condition():
    drawing = grid.draw(samples.dice(6))
    assert elements(drawing, "path", fill=TINT)[0].get("d").count("M") == 4 + 3 + 2 + 1
    # Two whole rows and one whole column have the perimeter of the square.
    assert elements(drawing, "path", stroke=WARM)[0].get("d").count("M") == 4 * 6


def test_long_tails_are_trimmed_but_a_marked_one_stays_in_sight():
    def reach(marked):
        shown = texts(bars.draw(samples.binomial(1000, marked)))
        return max(int(text) for text in shown if text.isdigit())

    assert 530 <= reach(520) <= 570  # the deviation is 15.8
    assert reach(900) >= 850


def test_a_missing_value_leaves_a_gap_between_bars():
    given = tuple(bars.Bar(f"v{v}", 1 / 3, position=v) for v in (4, 1, 2))
    drawing = bars.draw(bars.Bars(given))
    one, two, four = (place(drawing, f"v{v}")[0] for v in (1, 2, 4))
    assert four - two == pytest.approx(2 * (two - one), abs=0.3)


def test_a_tree_shaped_network_has_no_crossings():
    for seed in range(20):
        rng = random.Random(seed)
        layers = Layers([[], *([rng.randrange(i)] for i in range(1, 20))], 20)
        layers.untangle()
        assert layers.crossings() == 0


def points_along(outline):
    """Points on the straight parts of a path, and on the chords of its curves."""
    ends = [coordinates(piece)[-2:] for piece in re.split("[MLC]", outline)[1:]]
    for (ax, ay), (bx, by) in pairwise(ends):
        yield from ((ax + (bx - ax) * t / 20, ay + (by - ay) * t / 20) for t in range(21))


@pytest.mark.parametrize("given", samples.SAMPLES[network])
def test_every_edge_is_drawn_and_none_enters_a_node(given):
    drawing = network.draw(given)
    edges = [path for path in elements(drawing, "path", fill="none") if "C" in path.get("d")]
    assert len(edges) == sum(len(node.parents) for node in given.nodes)
    boxes = [numbers(e, "x", "y", "width", "height") for e in elements(drawing, "rect", rx="12")]
    assert len(boxes) == len(given.nodes)
    for x, y in (point for edge in edges for point in points_along(edge.get("d"))):
        assert not any(a + 1 < x < a + w - 1 and b + 1 < y < b + h - 1 for a, b, w, h in boxes)


def test_a_bell_is_marked_at_its_density():
    drawing = bells.draw(bells.Bells((bells.Bell("", 0, 1),), query=1))
    x, y = coordinates(elements(drawing, "path")[-1].get("transform"))
    floor, tenth = place(drawing, "0")[1] - 4.2, place(drawing, "0.1")[1] - 4.2  # less the baseline
    assert x == place(drawing, "1")[0]
    assert 0.1 * (floor - y) / (floor - tenth) == pytest.approx(0.24197, abs=0.001)


def test_a_far_query_has_its_own_tick_and_does_not_squash_the_curves():
    drawing = bells.draw(bells.Bells((bells.Bell("", 10, 1),), query=5000))
    assert place(drawing, "12")[0] - place(drawing, "8")[0] > 150
    assert place(drawing, "5000")[0] > place(drawing, "12")[0]


@pytest.mark.parametrize(
    ("low", "high", "labels", "factor"),
    [
        (0, 0.31, ["0", "0.1", "0.2", "0.3"], ""),
        (-2.5e-9, 4.5e-9, ["−2", "0", "2", "4"], "× 10⁻⁹"),
        (0.9e9, 4.1e9, ["1", "2", "3", "4"], "× 10⁹"),
        (1e9 - 0.5, 1e9 + 2.5, ["1000000000", "1000000001", "1000000002"], ""),
    ],
)
def test_ticks_are_round(low, high, labels, factor):
    found = ticks(low, high, 4)
    assert ([text for _, text in found.marks], found.factor) == (labels, factor)


def test_thinning_a_scatter_keeps_a_rare_class():
    common = scatter.PointGroup("", tuple((i, i % 7) for i in range(20_000)))
    drawing = scatter.draw(
        scatter.Scatter(("x", "y"), (common, scatter.PointGroup("", ((1, 1), (2, 2)))))
    )
    assert len(elements(drawing, "path", stroke=ACCENT)) <= 600
    assert len(elements(drawing, "path", stroke=WARM)) == 2


@pytest.mark.parametrize(
    ("figure", "given"),
    [
        (tree, tree.Tree(())),
        (area, area.Area((area.AreaColumn("a", 0, 0.5),))),
        (area, area.Area((area.AreaColumn("a", 1, math.nan),))),
        (venn, venn.Venn(tuple("ABCD"))),
        (grid, samples.dice(50)),
        (bars, bars.Bars((bars.Bar("a", 0),))),
        (network, samples.graph("ab", ((1,), (0,)))),
        (bells, bells.Bells((bells.Bell("a", 1, 0),))),
        (bells, bells.Bells((bells.Bell("a", 1, 1),), math.inf)),
        (scatter, scatter.Scatter(("x", "y"), ())),
    ],
)
def test_what_cannot_be_drawn_is_left_out(figure, given):
    assert figure.draw(given) is None
