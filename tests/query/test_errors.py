"""A faulty query's code, place and remedy. In each query, ‸ marks the place."""

import pytest

from bayesspec.core.errors import SpecError
from tests.spec.specs import asker

ask = asker("""
params.n = 3
[group]
A.p = 0.5
B.p = 0.5
C.p = 0.5
BC.p = 0.5
die.outcomes = "1..6"
test.outcomes = ["positive", "negative", "a"]
other.outcomes = ["yes", "a", "very good"]
kids.outcomes = [0, "1-2", "3+", "1/2", "5%"]
toss = { outcomes = ["head", "tail"], repeat = 3 }
pair = { p = 0.5, repeat = 2 }
[draw.hand]
deck = { rank = "1..13", suit = ["S", "H"] }
""")


def fault_of(marked):
    with pytest.raises(SpecError) as failure:
        ask(marked.replace("‸", ""))
    (fault,) = failure.value.faults
    assert fault.offset == marked.index("‸"), fault.message
    return fault


@pytest.mark.parametrize(
    ("query", "remedy"),
    [
        ("‸", "ends too soon"),
        ("P(A‸", "close the bracket"),
        ("P(A)‸)", "closes no bracket"),
        ("P(A and ‸)", "missing before `)`"),
        ("P(A | ‸)", "missing before `)`"),
        ("P(‸| A)", "missing before `|`"),
        ("P(A and ‸not)", "put an event after it"),
        ("P(‸and B)", "put an event"),
        ("P(A | B ‸| C)", "stands once"),
        ("P(A ‸|| B)", "write `or`"),
        ("P(A ‸\\cap B)", "without LaTeX"),
        ("P(A) = ‸?", "`expect`"),
        ("0‸,5", "with a point"),
        ('P(test = ‸"positive)', "never closed"),
        ("P(test = ‸<=30)", "quote a label"),
        ("P(kids = 3+‸)", "quote a label"),
        ("P(kids = ‸1-2)", '`"1-2"`'),
        ("P(‸1/2 = kids)", '`"1/2"`'),
        ("P(kids in [0, ‸5%])", '`"5%"`'),
        ("P(other = ‸very good)", '`"very good"`'),
        ("P(die in 1‸..3)", "1 <= x <= 6"),
        ("P(die ‸% 2 = 0)", "per cent"),
        ("P(die in ‸[])", "empty"),
        ("‸A", "ask for P(…)"),
        ("‸die", "E(…)"),
        ("P(‸die)", "compare it"),
        ("P(‸test)", "say which state"),
        ("E(‸A)", "count(…)"),
        ("P(‸A + 1 > 1)", "count(…)"),
        ("P(A = ‸1)", "true or false"),
        ("P(‸test < 3)", "numbers with if"),
        ("‸P()", "1 or more"),
        ("‸C(5)", "takes 2"),
        ("sqrt(4 ‸| A)", "no condition"),
        ("P(toss ‸= head)", "pick one"),
        ("P(toss[‸4] = head)", "from 1 to 3"),
        ("P(toss[‸die] = head)", "cannot be random"),
        ("P(‸die[1] = 1)", "no copies"),
        ("E(count(head ‸and pair))", "cannot pair up"),
        ("P(A^‸2)", "`A^c`"),
        ("P(‸¬A + B)", "(¬A) + B"),
        ("P(‸¬AB)", "(¬A)B"),
        ("P(‸¬A¬B)", "(¬A)B"),
        ("P(AB) / P(A)‸P(B)", "multiplies or divides"),
    ],
)
def test_bad_query(query, remedy):
    fault = fault_of(query)
    assert fault.code == "bad-query"
    assert remedy in fault.message


@pytest.mark.parametrize(
    ("query", "remedy"),
    [
        ("P(test = ‸postive)", "`positive`"),
        ("P(‸postive = test)", "`positive`"),
        ("P(‸postive)", "`positive`"),
        ("P(‸tset = positive)", "`test`"),
        ("P(test in [positive, ‸negativ])", "`negative`"),
        ("P(‸haed in toss)", "`head`"),
        ("P(test = ‸yes)", "no value `yes`"),
        ("P(test = ‸1)", "no value `1`"),
        ("P(A = ‸yes)", "`true` or `false`"),
        ("P(A = ‸nope)", "`false`"),
        ("P(other = ‸verygood)", '`"very good"`'),
        ("P(‸hand.rnak = 1)", "`hand.rank`"),
        ("P(‸apple)", "nothing is named `apple`"),
        ("P(A ‸AND B)", "small letters"),
        ("P(A ‸U B)", "union"),
        ("P(‸A且B)", "put spaces"),
        ("‸E[die]", "round brackets"),
        ("‸n(1, 1)", "write `*`"),
        ("P(‸toss(1) = head)", "square brackets"),
        ("‸p(A)", "`P`"),
        ("‸var(die)", "`Var`"),
        ("‸mean(die)", "`E`"),
        ("‸log(2)", "`ln`"),
        ("‸indepedent(A, B)", "`independent`"),
    ],
)
def test_unknown_name(query, remedy):
    fault = fault_of(query)
    assert fault.code == "unknown-name"
    assert remedy in fault.message


@pytest.mark.parametrize(
    ("query", "candidates"),
    [("P(‸a)", ["test = a", "other = a"]), ("P(B | ‸ABC)", ["A and BC", "A and B and C"])],
)
def test_ambiguous_name(query, candidates):
    fault = fault_of(query)
    assert fault.code == "ambiguous-name"
    assert all(f"`{candidate}`" in fault.message for candidate in candidates)
