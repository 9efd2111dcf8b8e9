"""Order, stretches and `ways`: against listing, and at sizes that no listing reaches."""

import math
from fractions import Fraction as F

import pytest

import bayesspec
from bayesspec import INFINITE, UNDEFINED, SpecError
from tests.solve.chance.rows import RandomRow


def plain(value):
    if isinstance(value, dict):
        return {plain(key): p for key, p in value.items()}
    return math.inf if value is INFINITE else None if value is UNDEFINED else value


@pytest.mark.parametrize(
    ("seed", "ordered"), [(n, True) for n in range(45)] + [(n, False) for n in range(100, 125)]
)
def test_answers_agree_with_listing_every_row(seed, ordered):
    case = RandomRow(seed, ordered)
    problem = bayesspec.loads(case.spec)
    for _ in range(10):
        query, expected = case.query()
        assert plain(problem.ask(query)) == expected, query


def draw(contents, take="'all'", **keys):
    key = "deck" if "suit" in contents else "from"
    settings = "".join(f"{name} = {value}\n".lower() for name, value in keys.items())
    return f"[draw.x]\n{key} = {contents}\ntake = {take}\n{settings}"


def derangements(n):
    return sum((-1) ** k * math.perm(n, n - k) for k in range(n + 1))


def without_a_run(n, k):
    """Rows of n tosses with no k heads in succession: each ends in a tail and fewer heads."""
    rows = [2**m for m in range(k)]
    while len(rows) <= n:
        rows.append(sum(rows[-k:]))
    return rows[n]


C, fact = math.comb, math.factorial
HATS, ROW = draw("'1..100'", ordered=True), draw("'1..20'", ordered=True)
DECK = "{ rank = '1..13', suit = ['S', 'H', 'D', 'C'] }"
TOSSES = "group.x = { outcomes = ['H', 'T'], repeat = 200 }"
HANDS = ("x[1..13]", "x[14..26]", "x[27..39]", "x[40..52]")
ACES = (", ".join(f"x[{n}] = ace" for n in range(13 * h + 1, 13 * h + 14)) for h in range(3))
LARGE = [
    (HATS, "ways(matches(x) = 0)", derangements(100)),
    (HATS, "ways(matches(x) = 3)", C(100, 3) * derangements(97)),
    (HATS, "Var(matches(x))", 1),
    (HATS, "ways(matches(x) = 0 and x[1] = 2 and x[2] = 1)", derangements(98)),
    (HATS, "P(x[1] = 1 | matches(x) = 4)", F(4, 100)),
    (HATS, "P(position(x, 1) < position(x, 2) < position(x, 3))", F(1, 6)),
    (HATS, "P(x[40] = max(x[1..40]))", F(1, 40)),
    (HATS, "ways(increasing(x))", 1),
    (ROW, "ways(apart(x, 1, 2))", fact(20) - 2 * fact(19)),
    (ROW, "ways(together(x, 1, 2, 3), apart(x, 4, 5, 6, 7))", 6 * fact(14) * math.perm(15, 4)),
    (ROW, "ways(abs(position(x, 1) - position(x, 2)) = 4)", 2 * 16 * fact(18)),
    (ROW, "E(count(x[1..19] < x[2..20]))", F(19, 2)),
    (ROW, f"E(count({', '.join(f'together(x, {k}, {k + 10})' for k in range(1, 11))}))", 1),
    (TOSSES, "ways(run(x = H) < 7)", without_a_run(200, 7)),
    (TOSSES, "E(run(x = H))", sum(1 - F(without_a_run(200, k), 2**200) for k in range(1, 201))),
    (TOSSES, "ways(run(x = H) <= 1 and count(x = H) = 60)", C(141, 60)),
    (TOSSES, "ways(count(x[1..199] != x[2..200]) = 9)", 2 * C(199, 9)),
    (TOSSES, "ways(max(run(x = H), run(x = T)) <= 6)", 2 * without_a_run(199, 6)),
    (TOSSES, "Cov(count(x[1..120] = H), count(x[81..200] = H))", 10),
    (HATS, "E(abs(position(x, 1) - position(x, 2)))", F(101, 3)),
    (TOSSES, "E(first(x = H) | count(x = H) = 2)", 67),
    (TOSSES.replace("200", "5000"), "ways(run(x = H) < 12)", without_a_run(5000, 12)),
    (draw(DECK), f"P({', '.join(f'count({h}.rank = 1) = 1' for h in HANDS)})", F(13**4, C(52, 4))),
    (
        draw(DECK),
        f"P({', '.join(f'distinct({h}.suit) = 1' for h in HANDS)})",
        F(24 * fact(13) ** 4, fact(52)),
    ),
    (
        draw(DECK),
        "P(count(x[1..13].suit = S) = 3 | count(x[27..52].suit = S) = 8)",
        F(C(5, 3) * C(21, 10), C(26, 13)),
    ),
    (
        draw(DECK),
        "P(pattern(x[14..26].suit) = [4, 3, 3, 3])",
        F(4 * C(13, 4) * C(13, 3) ** 3, C(52, 13)),
    ),
    (draw(DECK), "E(first(x.rank = 1))", F(53, 5)),
    (
        draw("{ ace = 4, other = 48 }"),
        f"P({', '.join(f'count({h}) = 1' for h in ACES)})",
        F(13**4, C(52, 4)),
    ),
    (draw("'1..100'", 3), "P(x[1] < x[2] < x[3])", F(1, 6)),
    (draw("'1..1000'", 2), "P(x[1] > x[2])", F(1, 2)),
    (draw("'1..1000'", 3, replace=True), "P(x[1] <= x[2] <= x[3])", F(C(1002, 3), 1000**3)),
    (draw("'1..49'", 6), "P(increasing(x) | max(x) = 30)", F(1, 720)),
    (
        draw(DECK, 5),
        "P(x[1].rank < x[2].rank < x[3].rank < x[4].rank < x[5].rank)",
        F(C(13, 5) * 4**5, math.perm(52, 5)),
    ),
    (draw("'1..30'", 100, replace=True, ordered=False), "ways(distinct(x) = 30)", C(99, 29)),
    (
        draw("{ a = 8, b = 8, c = 8, d = 8 }", 20, ordered=False, alike=True),
        "ways()",
        C(23, 3) - 4 * C(14, 3) + 6 * C(5, 3),
    ),
    (draw("'1..5'", 2, ordered=False), "ways(x[1] + x[2] = 6)", 2),
]


@pytest.mark.parametrize(("spec", "query", "value"), LARGE, ids=[q[:50] for _, q, _ in LARGE])
def test_large_problems_go_by_structure(spec, query, value):
    assert bayesspec.loads(spec).ask(query) == value


def test_a_place_that_never_comes_has_no_distance():
    problem = bayesspec.loads(draw("['a', 'b', 'c', 'd']", 2, ordered=True))
    distance = "abs(position(x, a) - position(x, b)) = 1"
    assert problem.ask(f"ways({distance})") is problem.ask(f"P({distance})") is UNDEFINED
    assert problem.ask(f"ways(a in x, {distance})") == 2


def test_the_new_words_give_way_to_a_specs_own():
    problem = bayesspec.loads(
        draw("['first', 'run', 'all']", ordered=True)
        + "[group.apart]\np = 0.5\n[define]\nmatches = 'matches(x)'"
    )
    assert problem.ask("P(x[1] = first)") == problem.ask("P(matches = 0)") == F(1, 3)
    assert problem.ask("P(apart(x[1] = run))") == F(1, 6)
    assert problem.ask("P(apart(x, first, run))") == F(1, 3)
    assert bayesspec.loads("params.all = 2\n" + draw("'1..5'", ordered=True)).ask("ways()") == 20


@pytest.mark.parametrize(
    ("spec", "query", "code", "words"),
    [
        (draw("'1..5'", 2), "ways()", "bad-query", "ordered = true"),
        (draw("'1..5'", 3, ordered=False), "P(x[1] = 1)", "bad-query", "depends on the order"),
        (draw("'1..5'", 2, ordered=False), "P(x[1] < x[2])", "bad-query", "depends on the order"),
        (draw("'1..5'", 3, ordered=False), "E(sum(x[1..2]))", "bad-query", "depends on the order"),
        (draw("'1..5'", ordered=False), "E(matches(x))", "bad-query", "depends on the order"),
        (draw("'1..5'", ordered=False), "P(apart(x, 1, 2))", "bad-query", "depends on the order"),
        (
            draw("'1..2'", ordered=False) + "[table.y]\ngiven = 'x[1]'\np = '1/2'",
            "1",
            "bad-query",
            "order",
        ),
        (draw("['a', 'b']"), "P(together(x, a, c))", "unknown-name", "no value `c`"),
        (draw("['a', 'b']"), "P(together(x))", "bad-query", "what to look for"),
        (draw("['a', 'b']"), "E(position(x, a, b))", "bad-query", "what to look for"),
        (draw(DECK), "E(matches(x.rank))", "bad-query", "listed in one order"),
        (draw("'1..20000'"), "1", "too-large", "10,000"),
        (
            "group.c.p = 0.5\n[draw.x]\ngiven = 'c'\ntake = 'all'\n"
            "from = { true = [1], false = [1, 2] }",
            "1",
            "schema",
            "differ in size",
        ),
        ("data = { columns = ['a'], rows = [[1], [2]] }", "ways()", "bad-query", "use count"),
    ],
)
def test_faults(spec, query, code, words):
    with pytest.raises(SpecError, match=words) as failure:
        bayesspec.loads(spec).ask(query)
    assert [fault.code for fault in failure.value.faults] == [code]
