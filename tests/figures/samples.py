"""Ordinary and awkward inputs for every figure, and seeded random ones."""

import math
import random
from dataclasses import replace
from itertools import product

from bayesspec.figures import area, bars, bells, grid, network, pushes, scatter, tree, venn
from bayesspec.figures.drawing.regions import DecisionRule, NormalClass

LONG = "Components from the northern supplier's second night shift, line"
LONG_ZH = "来自北方供应商第二条夜班生产线（已通过出厂检验）的零件"
HOSTILE = '<script>alert("x")</script> & \x00\x1b\ud800\uffff\n]]>'
LABELS = (
    "A",
    "yes",
    "甲厂",
    "not spam",
    "WWWWWWWWWWWWWWWWWWWWWWWW",
    LONG,
    LONG_ZH,
    HOSTILE,
    "",
    "Жёлтый",
)
NUMBERS = ("0.5", "1/3", "0.0095", "6.1971 × 10⁻⁹", "", "125/1296")


def two_stage(causes, effects, marked):
    def leaves(prior):
        return tuple(
            tree.Branch(
                e, p, result=f"{prior} × {p} = {float(prior) * float(p):.4g}", marked=e == marked
            )
            for e, p in zip(effects, ("0.95", "0.05"), strict=True)
        )

    return tuple(tree.Branch(label, prior, leaves(prior)) for label, prior in causes)


def tosses(depth, marked=True):
    if not depth:
        return ()
    return tuple(
        tree.Branch(side, "1/2", tosses(depth - 1, on), marked=on and depth == 1)
        for side, on in (("H", marked), ("T", False))
    )


def partition(labels, priors, likelihoods, event="positive"):
    rows = enumerate(zip(labels, priors, likelihoods, strict=True))
    return area.Area(
        tuple(area.AreaColumn(s, p, q, f"{p:.3g}", f"{q:.3g}", i == 0) for i, (s, p, q) in rows),
        event,
    )


def sets(events, text, shaded):
    keys = product((True, False), repeat=len(events))
    return venn.Venn(events, tuple(venn.Region(k, text, shaded(*k)) for k in keys), "Ω", "A ∪ B")


def dice(sides, text=True, replace=True, label=str):
    faces = range(1, sides + 1)
    cells = tuple(
        tuple(
            grid.GridCell(str(a + b) * text, a + b >= 9, a >= 5 or b == 2, a == b and not replace)
            for b in faces
        )
        for a in faces
    )
    labels = tuple(map(label, faces))
    return grid.CellGrid(labels, labels, cells, "第一次", "second die", "sum ≥ 9", "已知条件")


def binomial(n, marked):
    heights = [math.comb(n, k) / 2**n for k in range(n + 1)]
    values = tuple(bars.Bar(str(k), h, f"{h:.4f}", k >= marked, k) for k, h in enumerate(heights))
    return bars.Bars(values, "number of heads", "概率", f"X ≥ {marked}")


def graph(labels, parents):
    last = len(labels) - 1
    nodes = tuple(
        network.Node(label, tuple(own), i == 0, i == last, "= yes" * (i == last))
        for i, (label, own) in enumerate(zip(labels, parents, strict=True))
    )
    return network.NetworkDiagram(nodes, "asked", "已观测")


def curves(unit, query):
    pair = (
        bells.Bell("男", 5.855 * unit, 0.187 * unit, "1.579"),
        bells.Bell("female", 5.42 * unit, 0.31 * unit, "0.2235"),
    )
    return bells.Bells(pair, query * unit, f"x = {query}", "height", "density")


def cloud(axes, count, query, unit=1.0):
    rng = random.Random(1)
    groups = tuple(
        scatter.PointGroup(
            label,
            tuple(
                tuple(rng.gauss(5 + 2 * (i * k % 3), 1) * unit for k in range(1, len(axes) + 1))
                for _ in range(count)
            ),
        )
        for i, label in enumerate(("setosa", "变色鸢尾", "virginica"))
    )
    return scatter.Scatter(axes, groups, query, "query", "Drag, or use the arrow keys, to turn")


ASIA = (
    "Asia",
    "Smoker",
    "Tuberculosis",
    "Lung cancer",
    "Bronchitis",
    "Either",
    "X-ray",
    "呼吸困难",
)


def odds(labels, sizes):
    bars = [pushes.Push(label, size, "× 2.72") for label, size in zip(labels, sizes, strict=False)]
    return pushes.Pushes(tuple(bars[1:]), bars[0], labels[-1], labels[-2])


def rule(names, *means, losses=()):
    classes = (NormalClass(1 / len(means), mean, (0.3,) * len(mean)) for mean in means)
    return DecisionRule(names, tuple(classes), losses)


SAMPLES = {
    pushes: [
        odds(LABELS, [0.5, -2, 1e-9, 3, 0, -1, 1, 2]),
        odds(LABELS[:3], [math.inf, -1, math.inf]),
    ],
    tree: [
        tree.Tree(
            two_stage([("ill", "0.01"), ("healthy", "0.99")], ("positive", "negative"), "positive"),
            ("Health", "Test"),
        ),
        tree.Tree(
            two_stage([(LONG_ZH, "0.2"), (LONG, "0.5"), ("丙厂", "0.3")], ("合格", "次品"), "次品")
        ),
        tree.Tree(tosses(6)),
        tree.Tree(
            (
                tree.Branch("命中", "3/5", result="3/5", marked=True),
                tree.Branch(HOSTILE, "2/5", tosses(2)),
            )
        ),
    ],
    area: [
        partition(("ill", "healthy"), (0.001, 0.999), (0.99, 0.05)),
        partition(("甲厂", "乙厂", "丙厂"), (0.15, 0.8, 0.05), (0.02, 0.01, 0.03), "次品"),
        partition((LONG, LONG_ZH, "c"), (0.4, 0.03, 0.57), (0.7, 0.5, 0.2)),
        partition(
            [f"Machine {i}" for i in range(1, 21)],
            [i / 210 for i in range(20, 0, -1)],
            [i / 21 for i in range(1, 21)],
        ),
    ],
    venn: [
        sets(("A", "B"), "0.25", lambda a, b: a or b),
        sets(("数学", "物理", "化学"), "0.125", lambda a, b, c: a + b + c == 2),
        sets((LONG, LONG_ZH, LONG), "125/1296", lambda a, b, c: not a),
    ],
    grid: [
        dice(6),
        dice(6, False, False),
        dice(20, label=lambda i: f"{LONG} {i}"),
        dice(3, label=lambda i: f"{LONG_ZH}{i}"),
    ],
    bars: [
        binomial(10, 7),
        binomial(20, 14),
        binomial(1000, 520),
        bars.Bars(
            tuple(bars.Bar(f"{LONG} {i}", i / 15, f"{i}/15", i == 5) for i in range(1, 6)),
            "source",
            "posterior",
        ),
        bars.Bars(
            tuple(
                bars.Bar(str(v), p, str(p), position=v)
                for v, p in ((0, 0.9), (10, 0.099), (100000, 0.001))
            )
        ),
    ],
    network: [
        replace(
            graph("ABCD", [[], [0], [0], [1, 2]]),
            open_paths=((1, 0, 2),),
            blocked_paths=((1, 3, 2),),
            open="open",
            blocked="blocked",
        ),
        graph(ASIA, ((), (), (0,), (1,), (1,), (2, 3), (5,), (4, 5))),
        graph(["类别", *(f"feature {i}" for i in range(20))], [(), *[(0,)] * 20]),
        graph(
            [f"节点{i}" for i in range(25)],
            [random.Random(i).sample(range(i), min(i, 1 + i % 2)) for i in range(25)],
        ),
        graph((LONG, LONG_ZH, "c", "d"), ((), (0,), (0, 1), (0, 1, 2))),
    ],
    bells: [
        curves(1, 6),
        curves(1e-9, 5),
        curves(1e9, 500),
        replace(
            curves(1, 6),
            rule=rule(("stop", LONG, "go"), (5.8,), (5.4,), losses=((0, 9), (1, 1), (9, 0))),
        ),
    ],
    scatter: [
        cloud(("length", "宽度"), 30, (6.5, 7.0)),
        cloud((LONG, LONG_ZH), 10, (6e-9, 9e-7), 1e-9),
        cloud(("height", "体重", "foot size"), 5, (6.0, 7.0, 6.0)),
        cloud((LONG, LONG_ZH, LONG), 50, (6e9, 7e9, 9e11), 1e9),
        replace(
            cloud(("x", "y"), 2, None),
            rule=rule(("left", LONG_ZH), (0, 0), (1, 1)),
            ringed=((1, 1),),
            ringed_label="missed",
        ),
    ],
}


def random_inputs(seed):
    """One input for each figure."""
    rng = random.Random(seed)
    pool = rng.sample(LABELS, rng.randint(1, 4))
    texts = rng.sample(NUMBERS, 2)
    unit = 10.0 ** rng.choice((-9, -3, 0, 0, 4, 9))
    offset = rng.choice((0, 0, -3, 1e6))

    def label():
        return rng.choice(pool)

    def number():
        return rng.choice(texts)

    def flag():
        return rng.random() < 0.3

    def value():
        return (offset + rng.gauss(0, 1) * rng.choice((1, 1, 1, 500))) * unit

    def some(make, *counts):
        return tuple(make() for _ in range(rng.choice(counts)))

    def branches(depth):
        return some(
            lambda: tree.Branch(
                label(),
                number(),
                branches(depth - 1) if depth and not flag() else (),
                number(),
                flag(),
            ),
            1,
            2,
            3,
        )

    scale, events, across, axes = (
        rng.choice((1, 0.1, 1e-7)),
        rng.choice((2, 3)),
        rng.choice((1, 2, 6, 20)),
        rng.choice((2, 3)),
    )
    rows = some(
        lambda: some(lambda: grid.GridCell(number(), flag(), flag(), flag()), across), 1, 2, 6, 20
    )
    numeric, count = rng.random() < 0.6, rng.choice((1, 2, 7, 20, 60, 1200))
    return {
        tree: tree.Tree(branches(rng.randint(0, 3)), some(label, 0, 4)),
        area: area.Area(
            some(
                lambda: area.AreaColumn(
                    label(), rng.random() ** 6, rng.random() * scale, number(), number(), flag()
                ),
                1,
                2,
                3,
                5,
                20,
            ),
            label(),
        ),
        venn: venn.Venn(
            some(label, events),
            tuple(venn.Region(k, number(), flag()) for k in product((True, False), repeat=events)),
            label(),
            label(),
        ),
        grid: grid.CellGrid(some(label, len(rows)), some(label, across), rows, *some(label, 4)),
        bars: bars.Bars(
            tuple(
                bars.Bar(
                    str(i) if numeric else label(),
                    rng.random() ** 9 * scale,
                    number(),
                    flag(),
                    (offset + i) * unit if numeric else None,
                )
                for i in range(count)
            ),
            *some(label, 3),
        ),
        network: network.NetworkDiagram(
            tuple(
                network.Node(
                    label(),
                    tuple(rng.sample(range(i), min(i, rng.randint(0, 2)))),
                    flag(),
                    flag(),
                    label() * flag(),
                )
                for i in range(rng.choice((1, 3, 8, 14, 25)))
            ),
            *some(label, 2),
        ),
        bells: bells.Bells(
            some(
                lambda: bells.Bell(label(), value(), unit * rng.choice((1, 2, 1e-6)), number()),
                1,
                2,
                10,
            ),
            value(),
            *some(label, 3),
        ),
        scatter: scatter.Scatter(
            some(label, axes),
            some(
                lambda: scatter.PointGroup(label(), some(lambda: some(value, axes), 1, 9)), 1, 3, 10
            ),
            some(value, axes),
            *some(label, 2),
        ),
    }
