import json
import re

import pytest

from bayesspec.check.verdicts import check_file
from bayesspec.formats import text
from bayesspec.handout.handout import Handout
from tests.solve.facts.test_answers import ANSWERS, BOTH_AND_NEITHER, TWO


@pytest.fixture
def handout(write_spec):
    def render(known, query, language="en", edition="solution", more=""):
        events = list("ABC" if "C" in known else "AB")
        facts = json.dumps([fact.strip() for fact in known.split(";") if fact])
        spec = f'[facts]\nevents = {events}\nknown = {facts}\n[[question]]\nask = "{query}"\n{more}'
        document = Handout(check_file(write_spec(spec, "1")), language).document(edition)
        return " ".join(text.render(document, False).split())

    return render


@pytest.mark.parametrize(("known", "query"), [answer[:2] for answer in ANSWERS])
def test_every_answer_is_told_in_chinese_with_no_english(handout, known, query):
    words = set(re.findall(r"[A-Za-z]*[a-z]{2,}", handout(known, query, "zh")))
    assert words <= {"inf", "sup", "Cov"}


@pytest.mark.parametrize(
    ("known", "query", "shown"),
    [
        (TWO + "; P(AB) = 0.4", "P(A or B)", "P(A) + P(B) − P(A ∩ B) = 0.6 + 0.7 − 0.4 = 0.9"),
        (TWO, "P(AB)", "Its tightest bounds are 0.3 and 0.6."),
        (TWO, "lower(P(AB))", "≥ P(A) + P(B) − 1 = 0.6 + 0.7 − 1 = 0.3"),
        (TWO, "upper(P(A | B))", "P(A ∩ B) / P(B) ≤ 0.6 / 0.7 = 6/7"),
        ("P(A) > 0.5", "lower(P(A))", "which is never reached"),
        (BOTH_AND_NEITHER, "P(A)", "6x² − 5x + 1 = 0, which gives x = 1/3 or x = 1/2"),
        (
            "independent(A, B); P(A) = 2 * P(B); P(A or B) = 5/8",
            "P(B)",
            "The root x = 5/4 is not a probability.",
        ),
    ],
)
def test_the_working_is_shown(handout, known, query, shown):
    assert shown in handout(known, query)


def test_a_student_sees_the_facts_and_assumptions_and_no_result(handout):
    page = handout(TWO, "P(AB)", edition="student", more='assume = ["independent(A, B)"]')
    assert "P(A) = 0.6 and P(B) = 0.7" in page
    assert "suppose that A and B are independent" in page
    assert "0.42" not in page


def test_a_rule_is_told_once_where_it_can_be(handout):
    known = "independent(A, B, C); P(A) = P(B) = P(C); P(A or B or C) = 19/27"
    page = handout(known, "P(count(A, B, C) >= 2)")
    assert page.count("By independence,") == 2


def test_a_step_names_the_relation_that_it_rests_on(handout):
    page = handout("disjoint(A, B); P(A) = 0.3; P(B) = 0.5", "P(A or B)")
    assert "Since A and B are disjoint, P(A ∪ B) = P(A) + P(B)" in page


def test_an_unknown_is_put_into_a_conditional_fact_as_it_was_stated(handout):
    known = "independent(A, B, C); P(A) = P(B) = P(C); P(ABC | A or B or C) = 4/13"
    assert "= x³ / (1 − (1 − x)³) = 4/13" in handout(known, "P(A)")
