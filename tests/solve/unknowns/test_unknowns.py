import random
import re
from fractions import Fraction

import pytest

import bayesspec
from bayesspec.check.typed import Unreadable, read_typed
from bayesspec.formats import text as plain_text
from bayesspec.handout.handout import Handout
from bayesspec.numbers.values import UNDEFINED, UNDETERMINED, Tie
from bayesspec.solve.unknowns.answers import OpenFormula
from tests.oracle import RandomProblem
from tests.solve.unknowns.problems import PROBLEMS, spec_of

COINS = """
unknowns = { real = ["p"], known = ["0 < p < 1"] }
group.c = { p = "p", repeat = 3 }
"""


def checked(text):
    return bayesspec.loads(spec_of(text)).check()


def solution(text, language="en", **options):
    return plain_text.render(Handout(checked(text), language, **options).document(), False)


@pytest.mark.parametrize("name", PROBLEMS)
def test_problems_have_their_answers_and_a_solution(name):
    verdict = checked(PROBLEMS[name])
    assert [(q.question.ask, q.status) for q in verdict.questions if q.status != "passed"] == []
    assert verdict.status == "passed"
    told = plain_text.render(Handout(verdict).document(), False)
    assert not re.search(r"letter\(|Held|By computation|直接计算", told)


@pytest.mark.parametrize("seed", range(40))
def test_a_number_made_unknown_gives_the_same_answer_when_put_back(seed):
    """The original answer is the oracle's, which lists every outcome."""
    for attempt in range(50):
        problem = RandomProblem(100 * seed + attempt, repeats=seed % 2)
        pairs = list(re.finditer(r'= "([1-9]\d*/\d+)", ("\w+") = "([1-9]\d*/\d+)"', problem.spec))
        if pairs:
            break
    pair = random.Random(seed).choice(pairs)
    number, both = Fraction(pair[1]), Fraction(pair[1]) + Fraction(pair[3])
    changed = f'= "t", {pair[2]} = "{both} - t"'
    spec = problem.spec[: pair.start()] + changed + problem.spec[pair.end() :]
    opened = bayesspec.loads(f'unknowns = {{ real = ["t"], known = ["0 < t < {both}"] }}\n{spec}')
    for _ in range(3):
        query, value = problem.query()
        if value is not None and type(value) not in (Fraction, int):
            continue
        found = opened.ask(query)
        if type(found) is OpenFormula:
            found = bayesspec.loads(f'params.t = "{number}"\ngroup.z.p = 0.5').ask(found.spelled())
        assert found == (UNDEFINED if value is None else value), query


@pytest.mark.parametrize("seed", range(12))
def test_laws_and_chains_give_the_same_answer_when_the_number_is_put_back(seed):
    choose = random.Random(seed)
    t, n, k = Fraction(choose.randint(1, 9), 10), choose.randint(2, 6), choose.randint(1, 3)
    model, queries = choose.choice(
        [
            (f'variable.X.law = "Binomial({n}, t)"', [f"P(X >= {k})", f"E(X^2 | X < {n})"]),
            ('variable.X.law = "Geometric(t)"', [f"P(X > {n} | X > {k})", "Var(X)"]),
            (f'variable.X.law = "Uniform(t, {n})"', [f"P(X < {k}/4)", "E(X^2)"]),
            (
                f'chain.w = {{ start = "a", p.a = {{ a = "t", b = "rest" }}, p.b.a = "1/{n}", '
                'p.b.b = "rest" }',
                [f"P(w[{n}] = a | w[{n + k}] = b)", "E(time(w = b))", "stationary(w = a)"],
            ),
        ]
    )
    fixed = bayesspec.loads(f'params.t = "{t}"\n{model}')
    opened = bayesspec.loads(f'unknowns = {{ real = ["t"], known = ["0 < t < 1"] }}\n{model}')
    for query in queries:
        found = opened.ask(query)
        put_back = fixed.ask(found.spelled()) if type(found) is OpenFormula else found
        assert put_back == fixed.ask(query), query


@pytest.mark.parametrize(
    ("query", "assumed", "value"),
    [
        ("maximize(P(count(c) = 3), p)", [], UNDEFINED),
        ("upper(1 / p)", [], UNDEFINED),
        ("upper(P(count(c) = 1)) - lower(p)", [], Fraction(4, 9)),
        ("argmax(count(c))", [], UNDETERMINED),
        ("argmax(count(c))", ["p > 3/4"], 3),
        ("median(count(c))", ["p < 0.2"], 0),
        ("independent(c[1], c[2])", [], True),
        ("P(c[1] | count(c) = 1)", [], Fraction(1, 3)),
        ("P(c[1] | count(c) = 7)", [], UNDEFINED),
        ("p", ["p = maximize(P(count(c) = 1), p)"], Fraction(1, 3)),
        ("P(count(c) = 1) <= 4/9", [], True),
        ("P(count(c) = 1) < 4/9", [], UNDETERMINED),
        ("values(p)", ["Var(count(c)) = 9/16"], Tie((Fraction(1, 4), Fraction(3, 4)))),
        ("p", ["Var(count(c)) = 9/16"], UNDETERMINED),
    ],
)
def test_queries_look_at_all_the_values_left(query, assumed, value):
    assert bayesspec.loads(COINS).ask(query, assume=assumed) == value


@pytest.mark.parametrize(
    ("typed", "is_right"),
    [
        ("3p(1-p)^2", True),
        ("P = 3p − 6p² + 3p³", True),
        (r"3p \cdot (1-p)^{2}", True),
        ("3 p abs(p - 1)^2", True),
        ("3p sqrt((1-p)^4)", True),
        ("3p(1-p)^2 + (p - 1/2)(p - 1/3)(p - 2/3)/10^30", False),
        ("3p(1-p)^2 (2p - 1)/(2p - 1)", False),
        ("min(3p(1-p)^2, 0.4444444)", False),
        ("3/8", False),
    ],
)
def test_a_typed_formula_must_agree_everywhere(typed, is_right):
    (question,) = checked(COINS + "? P(count(c) = 1)").questions
    assert read_typed(typed, question).answer.matches(question.solved.value) is is_right


def test_a_student_cannot_answer_with_the_unknown_or_a_query():
    (question,) = checked(COINS + '? p ;; 0.5 ;; ["E(count(c)) = 3/2"]').questions
    assert not read_typed("p", question).answer.matches(question.solved.value)
    (question,) = checked(COINS + "? P(count(c) = 1)").questions
    with pytest.raises(Unreadable):
        read_typed("P(count(c) = 1)", question)


@pytest.mark.parametrize("typed", ["1/4, 3/4", "p = 0.75 or p = 0.25", "{1/4, 3/4}"])
def test_values_may_be_typed_in_any_order(typed):
    (question,) = checked(COINS + '? values(p) ;; [] ;; ["Var(count(c)) = 9/16"]').questions
    assert read_typed(typed, question).answer.matches(question.solved.value)
    assert not read_typed("1/4", question).answer.matches(question.solved.value)


def test_a_wrong_formula_is_shown_a_value_at_which_it_fails(write_spec, command):
    run = command("check", write_spec(spec_of(COINS + '? P(count(c) = 1) ;; "p (1 - p)^2"')))
    assert run.status == 1
    assert "At p = 0.5, p(1 − p)² gives 1/8, but the right value is 3/8." in run.out
    assert "missing-coefficient" in run.out


def test_json_has_the_formula_in_the_language_of_queries(write_spec, command):
    path = write_spec(spec_of(COINS + "? P(count(c) = 3)\n? dist(c[1])"))
    first, second = command("check", "--json", path).specs[0]["questions"]
    assert (first["value"], second["value"]) == ("p^3", {"true": "p", "false": "1 - p"})


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ('unknowns.whole = ["n"]\ngroup.c = { p = 0.5, repeat = "n" }', "schema", "its bounds"),
        ('unknowns.real = ["n"]\ngroup.c = { p = 0.5, repeat = "n" }', "schema", "must be whole"),
        ('unknowns.real = ["p", "p"]\ngroup.c.p = "p"', "schema", "already an unknown"),
        ('unknowns.whole = ["m", "n"]\ngroup.c.p = 0.5', "unsupported", "all but one"),
        (
            'unknowns = { real = ["p"], known = ["p > 1"] }\ngroup.c.p = "p"',
            "inconsistent-facts",
            "valid",
        ),
        (
            'unknowns.real = ["p"]\ngroup.c.p = "p"\ngroup.d.p = { a = 0.5, b = 0.4 }',
            "not-a-partition",
            "0.9",
        ),
        (COINS + '? p ;; 1 ;; ["P(count(c) = 1) > 1/2"]', "inconsistent-facts", "no value of `p`"),
        (COINS + '? P(c[1]) ;; "p + floor(p + 1/1000)"', "unsupported", "cannot be compared"),
        (COINS + "? values(p)", "bad-query", "infinitely many"),
        (COINS + "? maximize(P(c[1]), 2)", "bad-query", "the unknown to choose"),
        ("group.c.p = 0.5\n? values(P(c))", "bad-query", "unknowns"),
    ],
)
def test_errors_say_what_to_do(text, code, words, write_spec, command):
    run = command("check", write_spec(spec_of(text)))
    assert re.search(rf":\d+:\d+: {code}: .*{re.escape(words)}", run.out)


@pytest.mark.parametrize(
    ("name", "language", "lines"),
    [
        ("quartic equations", "en", ["(1 − p)⁴ = 1/81", "We reject p = 4/3, since a probability"]),
        ("a variance and its greatest value", "zh", ["f′(p) = 1 − 2p", "单调递增", "取不到"]),
        ("the fewest throws", "en", ["= 1 − (5/6)ⁿ", "≈ 0.4213  ≈ 0.5177"]),
        ("a chain in p and n", "en", ["aₙ₊₁ − 1/2 = (2p − 1)(aₙ − 1/2)"]),
        ("two constants of a density", "zh", ["a + b/3 = 1", "解得 a = 3/5"]),
        ("a distribution function", "en", ["A + B = 0"]),
    ],
)
def test_solutions_take_a_books_route(name, language, lines):
    told = solution(PROBLEMS[name], language)
    assert [line for line in lines if line not in told] == []


def test_one_unknown_is_plotted_in_the_full_solution_only():
    text = COINS + "? maximize(P(count(c) = 1), p)"
    figures = [
        repr(Handout(checked(text), extent=extent).document()).count("Figure(")
        for extent in ("full", "brief")
    ]
    assert figures == [1, 0]


@pytest.mark.parametrize(
    "question", ["P(count(c) = 1)", "dist(count(c))", 'values(p) ;; [] ;; ["Var(count(c)) = 9/16"]']
)
def test_multiple_choice_has_one_right_option(question):
    handout = Handout(checked(f"{COINS}? {question}"), option_count=4)
    options = handout.options(0)
    typed = [read_typed(x, handout.questions[0], [o.value for o in options]) for x in "ABCD"]
    right = handout.questions[0].solved.value
    assert [each.answer.matches(right) for each in typed] == [o.is_right for o in options]
    assert sum(o.is_right for o in options) == 1


def test_variants_and_parameters_combine_with_unknowns(write_spec, command):
    text = """
params = { n = { value = 4, from = 3, to = 8, step = 1 }, q = "1 - p" }
unknowns = { real = ["p"], known = ["0 < p < 1"] }
group.c = { p = { head = "p", tail = "q" }, repeat = "n" }
? P(count(head) = 1) ;; "n p q^(n - 1)"
? maximize(P(count(head) = 1), p) ;; "1/n"
"""
    run = command("check", write_spec(spec_of(text)), "--variants", "all")
    assert run.status == 0 and "6 with an `expect`" in run.out


def test_a_stretch_with_an_unknown_end_is_named_by_it():
    assert "draws 1 to n−1" in solution(PROBLEMS["an unknown index"])


def test_a_size_may_run_through_a_whole_year():
    text = 'unknowns = { whole = ["n"], known = ["2 <= n <= 365"] }\n'
    problem = bayesspec.loads(text + 'group.day = { outcomes = "1..365", repeat = "n" }')
    assert problem.ask("lower(n)", assume=["P(distinct(day) < n) > 1/2"]) == 23
