"""The m-estimate, and columns that count words."""

from fractions import Fraction

import pytest

from tests.solve.data.problems import ask, inline, refusal

DAYS = [("sun", "walk"), ("sun", "walk"), ("fog", "walk"), ("rain", "bus"), ("sun", "bus")]
MAILS = [(2, 0, "spam"), (1, 1, "spam"), (0, 3, "work"), ("", 1, "work"), (1, 0, "work")]


def days(smoothing, **model):
    return inline("sky way", DAYS, {"class": "way", "smoothing": smoothing, **model})


def mails(rows=MAILS, columns="cheap report kind"):
    return inline(
        columns, rows, {"class": "kind", "word_counts": ["cheap", "report"], "smoothing": 1}
    )


def test_the_m_estimate_shares_m_rows_among_the_values():
    assert ask(days({"m": 6}), "P(sun | walk)") == Fraction(2 + 2, 3 + 6)
    assert ask(days({"m": 6}), "dist(way | fog)") == ask(days(2), "dist(way | fog)")


def test_an_m_estimate_with_its_own_prior_is_not_rescaled():
    problem = days({"m": 4, "p": "1/2"})
    shares = {"sun": Fraction(4, 7), "fog": Fraction(3, 7), "rain": Fraction(2, 7)}
    assert ask(problem, "P(sun | walk)") == shares["sun"]
    assert ask(problem, "dist(sky | walk)") == shares
    assert ask(days({"m": 4, "p": "1/2"}, evidence="marginals"), "P(sun | walk)") == shares["sun"]
    walk, bus = Fraction(3, 5) * Fraction(3, 7), Fraction(2, 5) * Fraction(2, 6)
    assert ask(problem, "P(walk | fog)") == walk / (walk + bus)
    assert ask(problem, "P(fog)") == walk + bus
    assert ask(days({"m": 4, "p": "1/9"}, prior="smoothed"), "P(walk)") == Fraction(3 + 2, 5 + 4)


@pytest.mark.parametrize(
    "smoothing, code",
    [
        ({"p": 1}, "schema"),
        ({"m": 1, "q": 1}, "schema"),
        ({"m": -1}, "schema"),
        ({"m": 1, "p": 2}, "bad-probability"),
    ],
)
def test_a_bad_m_estimate_is_refused(smoothing, code):
    fault = refusal(days, smoothing)
    assert (fault.code, fault.key[:2]) == (code, ("naive_bayes", "smoothing"))


def test_counts_of_words_are_one_multinomial_text():
    problem = mails()
    assert ask(problem, 'P("cheap" in words | spam)') == Fraction(3 + 1, 4 + 2)
    spam, work = Fraction(2, 5) * Fraction(4, 6) ** 2, Fraction(3, 5) * Fraction(2, 7) ** 2
    for given in ("cheap = 2, report = 0", "cheap = 2", 'words = "cheap cheap"'):
        assert ask(problem, f"score(spam | {given})") == spam
        assert ask(problem, f"P(spam | {given})") == spam / (spam + work)
    assert ask(problem, "E(cheap | spam)") == Fraction(3, 2)
    assert ask(problem, "freq(cheap > 0 | work)") == Fraction(1, 2)


@pytest.mark.parametrize(
    "query, code",
    [
        ("P(cheap = 2 | spam)", "bad-query"),
        ("P(spam | cheap > 1)", "bad-query"),
        ("P(spam | cheap = 0.5)", "bad-query"),
        ("P(spam | cheap = -1)", "bad-query"),
        ('P(spam | cheap = 1, "cheap" in words)', "unsupported"),
        ('freq("cheap" in words)', "unsupported"),
    ],
)
def test_what_counts_cannot_answer_is_refused(query, code):
    assert refusal(ask, mails(), query).code == code


def test_a_count_is_a_whole_number_and_words_is_no_column():
    assert refusal(mails, [*MAILS, (-1, 0, "spam")]).key == ("data", "rows", 5, 0)
    wider = [(*row, "x") for row in MAILS]
    assert refusal(mails, wider, "cheap report kind words").key == ("naive_bayes", "word_counts")
