"""Each fault has its code, its line and a remedy."""

import pytest

import bayesspec
from tests.samples import question

WALK = """[process]
start = { x = 1 }
until = "x = 0 or x = 3"
[[process.move]]
p = 0.4
set = { x = "x + 1" }
[[process.move]]
p = "rest"
set = { x = "x - 1" }
"""
CHAIN = """[chain.w]
start = "sun"
p.sun = { sun = 0.9, rain = "rest" }
p.rain = { sun = 0.5, rain = "rest" }
"""
DIE = '[group.die]\noutcomes = "1..6"\n'
FRESH = WALK.replace("x + 1", "min(x + die, 3)").replace("until", 'fresh = ["die"]\nuntil') + DIE
ENDLESS = WALK.replace("x = 0 or x = 3", "x = 0")


@pytest.mark.parametrize(
    ("spec", "ask", "code", "line", "words"),
    [
        (WALK.replace('"rest"', "0.5"), "1", "not-a-partition", 8, "x = 1"),
        (WALK.replace('"rest"', '"0.6 / x"'), "1", "not-a-partition", 8, "x = 2"),
        (WALK.replace("0.4", '"rest"'), "1", "schema", 8, "two moves"),
        (WALK.replace("0.4", '"x * 0.6"'), "1", "bad-probability", 5, "x = 2"),
        (WALK.replace("0.4", '"sqrt(1/2)"'), "1", "unsupported", 5, "exact"),
        (WALK.replace('{ x = "x + 1"', '{ y = "x + 1"'), "1", "unknown-name", 6, "`start`"),
        (WALK.replace("x + 1", "z + 1"), "1", "unknown-name", 6, "`z`"),
        (WALK.replace("x + 1", "1 / (x - 1)"), "1", "schema", 6, "no value"),
        (WALK.replace("x + 1", "x[1]"), "1", "bad-query", 6, "current state"),
        (WALK.replace("x + 1", "x + die") + DIE, "1", "bad-query", 6, "`fresh`"),
        (WALK.replace("x = 0 or x = 3", "x"), "1", "bad-query", 3, "event"),
        (WALK.replace("until", 'fresh = ["dice"]\nuntil') + DIE, "1", "unknown-name", 3, "`die`"),
        (WALK + CHAIN, "1", "schema", 10, "at most one"),
        (FRESH.replace("x = 0 or", "die = 6 or"), "1", "bad-query", 4, "keep what it needs"),
        (FRESH, "P(die[1] = 6)", "bad-query", 15, "keep it in a value"),
        (FRESH, "P(x = 3 | die = 6)", "bad-query", 15, "keep it in a value"),
        (WALK, "P(x[-1] = 0)", "bad-query", 12, "from 0 up"),
        (WALK, "P(x[3..1] = [1])", "bad-query", 12, "from 3 up"),
        (WALK, "P(ever(x[2] = 1))", "bad-query", 12, "current state"),
        (WALK, "E(time(x = 1 | x = 2))", "bad-query", 12, "takes an event"),
        (WALK, "P(x[1000000] = 0)", "too-large", 12, "`inf`"),
        (WALK, "dist(steps)", "too-large", 12, "P(steps = 3)"),
        (WALK, "E(1 / steps)", "unsupported", 12, "`min`"),
        (ENDLESS, "E(steps)", "too-large", 12, "the lead"),
        (CHAIN, "P(w = sun)", "bad-query", 7, "w[3]"),
        (CHAIN, "E(steps)", "bad-query", 7, "`until`"),
        (CHAIN.replace('start = "sun"', ""), "P(w[1] = sun)", "schema", 1, "`start`"),
        (CHAIN.replace('"sun"', '"snu"'), "1", "unknown-name", 2, "`sun`"),
        (CHAIN.replace('"sun"', "{ sun = 0.5 }"), "1", "not-a-partition", 2, "0.5"),
        (CHAIN.replace("0.9, rain", "0.9, rian"), "1", "missing-row", 3, "rian"),
        (CHAIN.replace('0.5, rain = "rest"', "0.5"), "1", "not-a-partition", 4, "0.5"),
        (CHAIN + '[table.u]\ngiven = "w"\np.sun = 0.1', "1", "missing-row", 7, "rain"),
        (CHAIN + "[group.w]\np = 0.5", "1", "schema", 1, "`w`"),
    ],
)
def test_fault(write_spec, spec, ask, code, line, words):
    (fault,) = bayesspec.check_spec(write_spec(spec + question(ask))).faults
    assert (fault.code, fault.line) == (code, line)
    assert words in fault.message


def test_a_bad_start_is_placed_in_its_question(write_spec):
    spec = WALK + question("E(steps)", with_="{ start = { y = 2 } }")
    (fault,) = bayesspec.check_spec(write_spec(spec)).faults
    assert (fault.code, fault.line) == ("unknown-name", 13)
