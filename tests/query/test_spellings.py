"""Two spellings of one thing agree, or one of them is refused with the remedy."""

import random
from fractions import Fraction as F

import pytest

from bayesspec.core.errors import SpecError
from bayesspec.query.tree import Const
from tests.spec.specs import asker, faults_of, only_fault

ask = asker("""
params.n = 5
[group]
A.p = "1/2"
B.p = "1/3"
C.p = "1/5"
D.p = "1/7"
die.outcomes = "1..6"
colour.outcomes = ["red", "green", "blue"]
gain.p = { "−2" = 0.1, "０．５" = 0.2, "＋３" = 0.3, "–7" = 0.4 }
share.outcomes = [0, "1/2", 1]
rank.outcomes = [9, 10, "J"]
""")


def refusal(query):
    with pytest.raises(SpecError) as failure:
        ask(query)
    return failure.value.faults[0]


def test_set_signs_and_arithmetic_signs_never_disagree():
    chance, agreed = random.Random(3), 0
    spellings = {"+": ["+", "∪", "or"], "*": ["*", "∩", "and"], "-": ["-"]}
    for _ in range(400):
        signs = chance.choices("+*-", k=3)
        plain = "P(A {} B {} C {} D)".format(*signs)
        mixed = "P(A {} B {} C {} D)".format(*(chance.choice(spellings[s]) for s in signs))
        try:
            assert ask(mixed) == ask(plain), mixed
            agreed += 1
        except SpecError as failure:
            assert "add brackets" in str(failure)
    assert agreed > 200


@pytest.mark.parametrize("event", ["A ∪ B - C", "A - B ∩ C", "A ∩ B + C", "A - B or B - A"])
def test_an_event_with_two_readings_asks_for_brackets(event):
    assert "add brackets" in refusal(f"P({event})").message


@pytest.mark.parametrize(
    "event, value",
    [
        ("(A ∪ B) - C", F(2, 3) * F(4, 5)),
        ("A - B ∪ C", 1 - F(2, 3) * F(4, 5)),
        ("A ∩ B - C", F(1, 6) * F(4, 5)),
        ("die - 1 > 3 or A", 1 - F(4, 6) / 2),
        ("die ∈ (1, 6)", F(4, 6)),
        ("die ∈ （1，n】", F(4, 6)),
        ("die in [2, 5)", F(3, 6)),
        ("die ∉ (2, 4)", F(5, 6)),
        ("die ∈ {1, 6}", F(2, 6)),
        ("die in [1, 6]", F(2, 6)),
        ("die ∈ [1, 2]", F(2, 6)),
        ("die in (1, 3, 6)", F(3, 6)),
        ("colour ∈ (red, blue)", F(2, 3)),
        ("gain = −2", F(1, 10)),
        ("gain = 0.5", F(2, 10)),
        ("gain = ３", F(3, 10)),
        ("gain < 0", F(1, 2)),
        ("rank = 8", 0),
    ],
)
def test_one_reading(event, value):
    assert ask(f"P({event})") == value


@pytest.mark.parametrize("event", ["die ∈ [1, 6]", "die in (1, 6)", "die not in (1, n)"])
def test_two_numbers_that_may_be_an_interval_or_a_list(event):
    assert "an interval or a list" in refusal(f"P({event})").message


def test_a_number_is_not_silently_unequal_to_the_label_that_spells_it():
    assert refusal("P(share = 0.5)").code == "unknown-name"


def test_a_constant_is_its_value_however_it_is_spelled():
    assert len({Const(F(3, 2), "1.5"), Const(F(3, 2), "1.50"), Const(F(3, 2))}) == 1
    assert Const(True) != Const(1)


@pytest.mark.parametrize(
    "section",
    [
        '[table.c]\ngiven = "N"\np = "1/2"\nrepeat = "N"',
        '[draw.b]\nfrom = { red = "N", blue = 1 }',
        '[group.M]\noutcomes = "1..N"',
    ],
)
def test_a_variable_where_only_a_parameter_can_stand_is_not_called_undeclared(section):
    message = only_fault(f'[group.N]\noutcomes = "1..4"\n{section}').message
    assert "only [params]" in message and "declare" not in message


@pytest.mark.parametrize(
    "rows",
    [
        "[table.Y]\ngiven = 'X'\np.0.5 = 0.3\np.2 = 0.4",
        "[table.Y]\ngiven = 'X'\np.0.5 = { a = 0.3, b = 0.7 }\np.2 = { a = 1 }",
        "[draw.Y]\ngiven = 'X'\nfrom.0.5 = { a = 3 }\nfrom.2 = { a = 1 }",
    ],
)
def test_an_unquoted_decimal_key_is_one_fault_with_its_cause(rows):
    fault = only_fault(f"[group.X]\noutcomes = [0.5, 2]\n{rows}")
    assert (fault.line, fault.code) == (5, "unknown-name") and '"0.5"' in fault.message


def test_two_parents_with_whole_states_are_not_taken_for_a_decimal():
    spec = "group.X.outcomes = [0]\ngroup.Z.outcomes = [5]\ngroup.W.outcomes = [0.5]\n"
    rows = "[table.Y]\ngiven = ['X', 'Z']\np.0.5 = { a = 0.3, b = 0.3 }"
    assert [fault.code for fault in faults_of(spec + rows)] == ["not-a-partition"]
