from fractions import Fraction

import pytest

import bayesspec

COIN = '[group.coin]\noutcomes = ["heads", "tails"]\n'


@pytest.mark.parametrize(
    ("spec", "code", "words"),
    [
        ("[group.x]\np = { a = 0.8, b = 0.1, c = 0.5 }", "not-a-partition", "7/5"),
        ("[group.x]\np = { a = 0.333, b = 0.333, c = 0.333 }", "not-a-partition", "0.999"),
        ('[group.x]\np = { a = 0.8, b = 0.3, c = "rest" }', "not-a-partition", "1.1"),
        ('[group.x]\np = { a = "rest", b = "其余" }', "schema", "only one"),
        ("[group.x]\np = 30", "bad-probability", '"30%"'),
        ("[group.x]\ncounts = { a = -1, b = 2 }", "bad-probability", "-1"),
        ("[group.x]\ncounts = { a = 0 }", "bad-probability", "0"),
        ('[group.x]\np = 0.5\noutcomes = "1..2"', "schema", "keep one"),
        ('[group.x]\noutcomes = "6..1"', "schema", "smaller first"),
        ('[group.x]\np = { 1 = 0.5, "1.0" = 0.5 }', "schema", "already listed"),
        ("[group.x]\np = { 0.5 = 0.5, 2 = 0.5 }", "schema", '"0.5"'),
        (COIN + '[table.x]\ngiven = "coin"\np.heads = 0.5', "missing-row", "coin = tails"),
        (COIN + '[table.x]\ngiven = "coin"\np = { heads = 1, tials = 0 }', "unknown-name", "tails"),
        (COIN + '[table.x]\ngiven = "cion"\np = { heads = 1, tails = 0 }', "unknown-name", "coin"),
        (COIN + "[draw.coin]\nfrom = [1]", "schema", "two variables"),
        ('[table.x]\ngiven = "y"\np = "1"\n[table.y]\ngiven = "x"\np = "1"', "cycle", "→"),
        ('[group.n]\noutcomes = "1..3"\n[table.x]\ngiven = "n"\np = "n/2"', "bad-probability", "3"),
        (COIN + 'repeat = 2\n[table.x]\ngiven = "coin"\np = "1"', "schema", "coin[1]"),
        ("[draw.x]\nfrom = [1, 2]\ntake = 3", "schema", "replace"),
        ("[draw.x]\nfrom = { a = 1.5 }", "schema", "whole"),
    ],
)
def test_a_faulty_model_says_what_is_wrong(spec, code, words):
    with pytest.raises(bayesspec.SpecError) as failure:
        bayesspec.loads(spec)
    [fault] = failure.value.faults
    assert (fault.code, words in fault.message, fault.line > 0) == (code, True, True)


def test_decimals_that_sum_to_one_are_a_complete_group():
    problem = bayesspec.loads("[group.grade]\np = { a = 0.04, b = 0.04, c = 0.82, d = 0.10 }")
    assert problem.ask("P(a or b or c or d)") == 1


def test_rows_go_by_name_and_variables_come_in_any_order():
    problem = bayesspec.loads("""
        [table.late]
        given = ["weather", "route"]
        p.wet = { road = 0.6, rail = 0.2 }
        p.dry = { rail = 0.1, road = 0.3 }
        [group.route]
        p = { rail = 0.25, road = 0.75 }
        [group.weather]
        p = { dry = 0.7, wet = 0.3 }
    """)
    assert problem.ask("P(wet | late, rail)") == Fraction(3 * 2, 3 * 2 + 7 * 1)


def test_impossible_evidence_is_undefined_even_where_it_is_irrelevant():
    problem = bayesspec.loads(COIN + "[group.power]\np = 1")
    for query in ["P(heads | not power)", "P(heads, power | not power)", "E(1 | not power) * 0"]:
        assert problem.ask(query) is bayesspec.UNDEFINED


def test_a_quantity_is_undefined_only_where_it_can_be():
    problem = bayesspec.loads('[group.x]\noutcomes = "0..2"')
    assert problem.ask("E(1/x)") is bayesspec.UNDEFINED
    assert problem.ask("P(x = 1 | 1/x > 0)") is bayesspec.UNDEFINED
    assert problem.ask("E(1/x | x > 0)") == Fraction(3, 4)
    assert problem.ask("E(if(x = 0, 0, 1/x))") == Fraction(1, 2)
    assert problem.ask("P(x > E(x))") == Fraction(1, 3)


def test_a_formula_stands_for_every_row():
    problem = bayesspec.loads('[group.k]\noutcomes = "0..100"\n[table.A]\ngiven = "k"\np = "k/100"')
    assert problem.ask("E(k | A)") == Fraction(sum(k * k for k in range(101)), sum(range(101)))
