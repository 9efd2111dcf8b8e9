"""Several variables at once, against sums over the cells of random tables."""

import random
from fractions import Fraction as F
from itertools import product

import pytest

import bayesspec
from bayesspec import UNDEFINED, SpecError, Tie
from tests.samples import question

PAIR = """
[joint.pair]
of = ["X", "Y"]
p.0 = { 0 = 0.3, 1 = 0.2 }
p.1 = { 1 = "rest", 0 = 0.2 }
"""
TOSSES = 'group.toss = { p = { head = "2/3", tail = "rest" }, repeat = 4 }\n'


def random_table(seed):
    """Cells of X, Y and Z. For an odd seed, X and Y are independent at each value of Z."""
    draw = random.Random(seed).choice
    xs, ys, zs = [-1, 0, 2], [1, 3], [0, 1]
    a, b = ({(v, z): draw([0, 1, 2, 3]) + (v > 1) for v in vs for z in zs} for vs in (xs, ys))
    cells = {
        (x, y, z): a[x, z] * b[y, z] + (0 if seed % 2 else draw([0, 0, 1]))
        for x, y, z in product(xs, ys, zs)
    }
    lines = [f'counts."{x}".{y}.{z} = {n}' for (x, y, z), n in cells.items() if n]
    return '[joint.t]\nof = ["X", "Y", "Z"]\n' + "\n".join(lines), cells


@pytest.mark.parametrize("seed", range(20))
def test_measures_agree_with_sums_over_the_cells(seed):
    spec, cells = random_table(seed)
    problem = bayesspec.loads(spec)

    def mean(f, holds=lambda *cell: True):
        kept = {cell: n for cell, n in cells.items() if holds(*cell)}
        return F(sum(n * f(*cell) for cell, n in kept.items()), sum(kept.values()))

    def pairs(holds):
        found = {c[:2]: mean(lambda x, y, z, c=c: (x, y) == c[:2], holds) for c in cells}
        return {pair: p for pair, p in found.items() if p}, found

    def independent(holds):
        table = pairs(holds)[1]
        return all(
            p
            == sum(table[c] for c in table if c[0] == x) * sum(table[c] for c in table if c[1] == y)
            for (x, y), p in table.items()
        )

    given_one = pairs(lambda x, y, z: z == 1)[0]
    answer = problem.ask("dist(X, Y | Z = 1)")
    assert list(answer.items()) == [(f"{x}, {y}", p) for (x, y), p in given_one.items()]
    assert problem.ask("independent(X, Y)") == independent(lambda *cell: True)
    each = [independent(lambda x, y, z, known=known: z == known) for known in (0, 1)]
    assert problem.ask("independent(X, Y | Z = 1)") == each[1]
    assert problem.ask("independent(X, Y | Z)") == all(each)
    assert all(each) or seed % 2 == 0
    ex, ez = mean(lambda x, y, z: x), mean(lambda x, y, z: z)
    spread = mean(lambda x, y, z: (x - ex) ** 2) * mean(lambda x, y, z: (z - ez) ** 2)
    covariance = mean(lambda x, y, z: (x - ex) * (z - ez))
    expected = pytest.approx(covariance / spread**0.5) if spread else UNDEFINED
    correlation = problem.ask("Corr(X, Z)")
    assert (float(correlation) if spread else correlation) == expected
    for level in (F(1, 10), F(1, 2), 1):
        least = min(v for v in range(9) if mean(lambda x, y, z, v=v: x + y <= v) >= level)
        assert problem.ask(f"quantile(X + Y, {level})") == least


def test_a_joint_value_is_one_label_however_it_is_spaced(write_spec, command):
    spec = PAIR + question("argmax(X, Y)", expect='["0,0", "(1, 1)"]')
    spec += question("dist(X / 2, Y | X = Y)", expect='{ "0，0" = "1/2", "1/2, 1" = "1/2" }')
    spec += question("argmax(X, Y | X < Y)", expect='"1, 0"')
    [found] = command("check", "--json", write_spec(spec)).specs
    assert [(q["status"], q["value"]) for q in found["questions"]] == [
        ("passed", ["0, 0", "1, 1"]),
        ("passed", {"0, 0": "1/2", "0.5, 1": "1/2"}),
        ("failed", "0, 1"),
    ]


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("P(toss = [head, head, tail, head])", F(8, 81)),
        ("P(toss[2..3] != [head, tail])", F(7, 9)),
        ("E(count(toss[1..3] = toss[2..4]))", 3 * F(5, 9)),
        ("P(tail in toss[3..4] | count(toss = head) = 3)", F(1, 2)),
        ("argmax(toss[1..3])", "head, head, head"),
        ("argmax(toss[1..2] | toss[1] != toss[2])", Tie(("head, tail", "tail, head"))),
        ("independent(toss[1..2], toss[3..4])", True),
        ("independent(toss[1..2], toss[2..3])", False),
        ("independent(toss[1..2], toss[2..3] | toss[2])", True),
        ("independent(toss[1], toss[2] | count(toss = head))", False),
    ],
)
def test_stretches_act_as_copies(query, value):
    assert bayesspec.loads(TOSSES).ask(query) == value


@pytest.mark.parametrize(
    ("spec", "query", "code", "words"),
    [
        (TOSSES, "P(toss = [head, tail])", "bad-query", "2 values for 4 copies"),
        (TOSSES, "P(head in toss[3..2])", "bad-query", "the smaller first"),
        (TOSSES, "P(head in toss[3..5])", "bad-query", "from 1 to 4"),
        (PAIR, "quantile(X, 90)", "bad-query", "at most 1"),
        (PAIR.replace('"rest"', "0.8"), "1", "not-a-partition", "not 1"),
        (PAIR.replace('"Y"', '"X"'), "1", "schema", "each once"),
        (PAIR.replace('"Y"', '"Y", "Z"'), "1", "schema", "each value of `Z`"),
        (PAIR + "p.2.0.1 = 0", "1", "schema", "holds a table"),
        (PAIR + "[group.X]\np = 0.5", "1", "schema", "two variables named `X`"),
    ],
)
def test_faults(spec, query, code, words):
    with pytest.raises(SpecError, match=words) as failure:
        bayesspec.loads(spec).ask(query)
    assert [fault.code for fault in failure.value.faults] == [code]


def test_a_student_works_out_the_rest():
    problem = bayesspec.loads(PAIR + question("Corr(X, Y)"))
    assert "?" in repr(problem.solve(edition="student"))
    assert "0.2" in repr(problem.solve())


def test_later_questions_read_the_table_that_was_found():
    spec = """draw.ball = { from = { black = 3, red = 2, white = 2 }, take = 4 }
define = { X = "count(ball = black)", Y = "count(ball = red)" }
question = [
    { ask = "dist(X, Y)" }, { ask = "P(X > Y)" }, { ask = "E(YX)" },
    { ask = "independent(X, Y)" },
]"""
    text = " ".join(repr(bayesspec.loads(spec).solve()).split())
    assert "3/35 + 12/35 + 2/35 + 2/35 = 19/35" in text
    assert text.count("with its margins") == 1
    assert "Answer. X and Y are not independent." in text
