"""The counting chapter's solutions: each step agrees with the solver, by the book's method."""

import random
import re
from functools import partial
from itertools import combinations, pairwise, permutations, product

import pytest

import bayesspec
from bayesspec.check.verdicts import base_problem
from bayesspec.query.evaluation import evaluate
from bayesspec.solve.steps.step import in_order
from bayesspec.spec.loader import loads
from tests.solve.chance.rows import RandomRow


def people(seed):
    """A row of a few people, some of one kind, and demands on it with their truth in each row."""
    choice, sample = random.Random(seed).choice, random.Random(seed).sample
    things = [*"abcd", *choice(["e", "ee", "ef"])]
    n, alike = choice([len(things), len(things), 4]), choice([False, True])
    spec = f"[draw.x]\nfrom = {things}\ntake = {n}\nordered = true\nalike = {alike}".replace(
        "True", "true"
    ).replace("False", "false")
    rows = list(permutations(things, n))

    def place(row, thing):
        return row.index(thing) + 1 if thing in row else float("inf")

    def gaps(row, some):
        places = [i for i, thing in enumerate(row) if thing in some]
        return [b - a for a, b in pairwise(places)]

    def demand():
        (a, b), some = sample("abcd", 2), sample("abcde", choice([1, 2, 2, 2, 3]))
        i, listed = choice([1, n, n, 2]), ", ".join(some)
        forms = [
            (f"together(x, {listed})", lambda r: set(gaps(r, some)) <= {1}),
            (f"not together(x, {listed})", lambda r: not set(gaps(r, some)) <= {1}),
            (f"apart(x, {listed})", lambda r: 1 not in gaps(r, some)),
            (f"x[{i}] in [{listed}]", lambda r: r[i - 1] in some),
            (f"x[{i}] != {some[0]}", lambda r: r[i - 1] != some[0]),
            (f"position(x, {a}) not in [1, {i}]", lambda r: place(r, a) not in (1, i)),
            (f"position(x, {a}) < position(x, {b})", lambda r: place(r, a) < place(r, b)),
            (f"count(x in [{listed}]) = {i % 3}", lambda r: sum(t in some for t in r) == i % 3),
            (f"{a} in x and {b} in x", lambda r: a in r and b in r),
        ]
        if n == len(things):
            forms.append(
                (
                    f"position(x, {a}) + {i % 2 + 1} = position(x, {b})",
                    lambda r: place(r, a) + i % 2 + 1 == place(r, b),
                )
            )
        return choice(forms)

    def question():
        demands = [demand() for _ in range(choice([1, 2, 2, 3]))]
        fitting = [row for row in rows if all(holds(row) for _, holds in demands)]
        return ", ".join(text for text, _ in demands), len(set(fitting) if alike else fitting)

    return spec, question


@pytest.mark.parametrize("seed", range(25))
def test_each_formula_counts_what_listing_does(seed, tmp_path):
    spec, question = people(seed)
    problem = base_problem(loads(spec, tmp_path / "row.bayes.toml"))
    for _ in range(4):
        event, count = question()
        assert problem.explain(problem.bind(f"ways({event})").expr).result.value == count
        for step in in_order(problem.explain(problem.bind(f"P({event})").expr).result):
            assert step.value == problem.answer(step.subject), (event, step.rule)


@pytest.mark.parametrize("seed", range(16))
def test_any_question_about_a_row_gets_a_handout(seed):
    case = RandomRow(seed, ordered=seed % 4 > 0)
    problem = bayesspec.loads(case.spec)
    for _ in range(3):
        text = repr(problem.solve(case.query()[0], lang=["en", "zh"][seed % 2]))
        assert not re.search(r"\b(position|together|apart|matches|run|first|ways)\(", text)


def draw(contents, take="'all'", keys="ordered = true"):
    return f"[draw.x]\nfrom = {contents}\ntake = {take}\n{keys}"


SIX, DIGITS = draw(list("abcdef")), draw("'0..5'", 4)
WORD = draw(list("PEPPER"), keys="ordered = true\nalike = true")
SHARES = draw("'1..4'", 10, "ordered = false\nreplace = true")
PLACES = "group.x = { outcomes = ['u', 'v', 'w'], repeat = 5 }"
NUMERAL, UNORDERED = "group.x = { outcomes = '0..9', repeat = 5 }", "ordered = false"
TOSSES = "group.x = { outcomes = ['H', 'T'], repeat = 10 }"
DECK = "draw.x = { deck = { rank = '1..13', suit = ['S', 'H', 'D', 'C'] }, take = 5 }"
RING = ", ".join(f"x[{n}] != x[{n % 5 + 1}]" for n in range(1, 6))
BOOK = [
    (SIX, "ways(together(x, a, b, c))", "as one block", "3! × 4! = 144"),
    (SIX, "ways(apart(x, a, b, c))", "different gaps", "3! × 4 × 3 × 2 = 144"),
    (SIX, "ways(together(x, a, b), apart(x, c, d))", "different gaps", "2! × 3! × 4 × 3 = 144"),
    (SIX, "ways(position(x, a) < position(x, b))", "equally common", "6! / 2!"),
    (SIX, "ways(matches(x) = 0)", "inclusion–exclusion", "ways = 6! − 6 × 5!"),
    (DIGITS, "ways(x[1] != 0, mod(x[4], 2) = 0)", "Case 2", "60 + 96 = 156"),
    (DIGITS, "ways(1000x[1] + 100x[2] + 10x[3] + x[4] > 3125)", "leading places", "= 162"),
    (draw("{ m = 5, w = 4 }", 3), "ways(count(x = w) = 1)", "Then arrange", "C(4, 1) × 3! = 240"),
    (WORD, "ways()", "among themselves", "6! / (3! × 2!)"),
    (SHARES, "ways(distinct(x) = 4)", "stars and bars", "C(9, 3) = 84"),
    (SHARES, "ways(count(x = 1) >= 2)", "Set aside 2", "C(11, 3) = 165"),
    (PLACES, "ways(distinct(x) = 3)", "into 3 groups", "× 3! = 150"),
    (PLACES, f"ways({RING})", "are alike", "= 30"),
    (PLACES.replace("5", "4"), "ways(distinct(x) = 3, x[1] != x[2])", "as one", "= 30"),
    (PLACES.replace("5", "6"), "ways(pattern(x) = [2, 2, 2])", "Choose 2 of the places", "= 90"),
    (draw("'0..5'", 5), "ways(x[1] != 0, mod(sum(x), 3) = 0)", "Case 2: Take", "96 + 120"),
    (
        draw("{ m = 6, w = 2 }", 4),
        "ways(count(x = w) = 2, together(x, w))",
        "block",
        "2! × 3! = 180",
    ),
    (NUMERAL, "ways(x[1] != 0, distinct(x) = 5)", "used twice", "9 × 9 × 8 × 7 × 6 = 27216"),
    (NUMERAL, "ways(x[1] = x[5], x[2] = x[4])", "repeat earlier ones", "10³ = 1000"),
    (NUMERAL, "ways(max(x) = 3)", "at most 3", "4⁵ − 3⁵"),
    (NUMERAL, "ways(sum(x) = 9)", "in any case", "C(13, 4) = 715"),
    (draw("'1..9'", 4, UNORDERED), "ways(mod(sum(x), 2) = 0)", "remainders", "= 66"),
    (draw("{ a = 5, b = 6, c = 4 }", 7, UNORDERED), "ways(distinct(x) = 3)", "lack", "− C(9, 7)"),
    (draw(list("abcdef"), 4), "ways(a in x, b in x, apart(x, a, b))", "2 of the other 4", "= 72"),
    (SIX, "ways(x[1] = a or x[6] = b)", "inclusion–exclusion", "120 + 120 − 24"),
    (TOSSES, "ways(run(x = H) <= 1)", "aₙ = aₙ₋₁ + aₙ₋₂", "89 + 55 = 144"),
    (draw("{ ace = 4, other = 48 }"), "E(position(x, ace))", "5 gaps", "48/5 + 1"),
    (draw("'1..100'"), "P(matches(x) = 0)", "inclusion–exclusion", "1 / 100!"),
    (draw("'1..100'"), "Var(matches(x))", "indicators", "100 × 99"),
    (draw("'1..1000'", 2), "P(x[1] > x[2])", "Only the order matters", "1/2"),
    (DECK, "P(increasing(x.rank))", "just one order", "C(13, 5) × 4⁵"),
]


@pytest.mark.parametrize(
    ("spec", "query", "words", "formula"), BOOK, ids=[row[1][:40] for row in BOOK]
)
def test_the_method_is_the_books(spec, query, words, formula):
    text = " ".join(repr(bayesspec.loads(spec).solve(query)).split())
    assert words in text
    assert formula in text


def test_chinese_books_name_their_methods():
    text = repr(bayesspec.loads(SIX).solve("ways(together(x, a, b), apart(x, c, d))", lang="zh"))
    assert ["捆绑法" in text, "插空法" in text, "A₂² × A₃³ × A₄²" in text] == [True] * 3


def test_a_count_with_no_method_says_so():
    letters = draw("{ M = 1, I = 4, S = 4, P = 2 }", 7, "ordered = true\nalike = true")
    assert "the program has counted" in repr(bayesspec.loads(letters).solve("ways(apart(x, S))"))


@pytest.mark.parametrize("detail", ["full", "brief"])
def test_a_long_count_is_given_in_every_digit(detail):
    text = repr(bayesspec.loads(draw("'1..40'")).solve("ways()", detail=detail))
    assert "815915283247897734345611269596115894272000000000" in "".join(text.split())


def test_a_short_row_is_drawn():
    page = bayesspec.loads(SIX).solve("ways(together(x, a, b))").render().decode()
    assert "Each shaded block moves as one unit." in page


@pytest.mark.parametrize("seed", range(9))
def test_counts_of_numbers_agree_with_listing(seed, tmp_path):
    choice = random.Random(seed).choice
    values, n, k = range(choice([0, 1]), choice([5, 6])), choice([3, 4]), choice([2, 3, 4])
    keys, listing = [
        ("replace = true\nordered = true", partial(product, values, repeat=n)),
        ("ordered = true", partial(permutations, values, n)),
        (UNORDERED, partial(combinations, values, n)),
    ][seed % 3]
    forms = {
        f"max(x) = {k}": lambda r: max(r) == k,
        f"min(x) <= {k - 1}": lambda r: min(r) < k,
        f"mod(sum(x), {k}) = 1": lambda r: sum(r) % k == 1,
        f"sum(x) = {k}": lambda r: sum(r) == k,
        f"distinct(x > {k - 1}) = 2": lambda r: len({v >= k for v in r}) == 2,
    }
    if keys != UNORDERED:
        forms |= {
            f"distinct(x) = {n}, x[1] != {k}": lambda r: len(set(r)) == n and r[0] != k,
            "x[1] = x[2], x[3] = x[2]": lambda r: r[0] == r[1] == r[2],
            f"mod(sum(x), 3) = 0, x[2] < {k}": lambda r: sum(r) % 3 == 0 and r[1] < k,
            f"{k} in x, position(x, 1) < 3": lambda r: k in r and 1 in r[:2],
        }
    problem = base_problem(loads(draw(list(values), n, keys), tmp_path / "x.bayes.toml"))
    for event, holds in forms.items():
        result = problem.explain(problem.bind(f"ways({event})").expr).result
        assert result.value == sum(map(holds, listing())), event


def test_a_direct_count_needs_no_letters():
    question = '[[question]]\ntext = "How many?"\nask = "ways(together(x, a, b), x[1] != c)"'
    text = repr(bayesspec.loads(f'statement = "Six stand in a row."\n{SIX}\n{question}').solve())
    working = text[text.index("How many?") :]
    assert "Let " not in working
    assert "There are 192 ways." in working  # 2! × 4 × 4!


def solution(spec, ask, lang="en", wrong=()):
    question = f'ask = "{ask}"\nwrong = {list(wrong)}'
    problem = bayesspec.loads(f'lang = "{lang}"\n{spec}\n[[question]]\n{question}')
    return " ".join(repr(problem.solve()).split())


@pytest.mark.parametrize(
    ("label", "statement", "words"),
    [
        ("woman", "", "the 3 women"),
        ("box", "The boxes are marked.", "the 3 boxes"),
        ("lady", "Some ladies sit down.", "the 3 ladies"),
        ("sheep", "Each sheep has a pen.", "the 3 sheep items"),
        ("S", "", "the 3 S's"),
        ("0", "", "the 3 copies of 0"),
    ],
)
def test_a_label_is_inflected_only_where_that_is_certain(label, statement, words):
    row = f'from = {{ {label} = 3, other = 4 }}\ntake = "all"\nordered = true'
    text = solution(f'statement = "{statement}"\n[draw.x]\n{row}', f"ways(apart(x, {label}))")
    assert f"Put {words} into different gaps" in text


BOOKS = '[group.book]\noutcomes = ["Ann", "Bo", "Cy"]\nrepeat = 6'


@pytest.mark.parametrize(
    ("event", "working"),
    [
        ("count(book = Ann) = 2, count(book = Bo) = 2", "C(6, 2) × C(4, 2) × C(2, 2) = 90"),
        ("count(book = Ann) = 2", "C(6, 2) × 2⁴"),
        ("count(book = Ann) >= 1", "3⁶ − 2⁶"),
    ],
)
def test_groups_are_chosen_in_turn_with_no_word_of_chance(event, working):
    text = solution(f'statement = "Six books are given out."\n{BOOKS}', f"ways({event})")
    assert working in text
    assert "trial" not in text
    assert "Let " not in text[: text.index("Solution")]


@pytest.mark.parametrize("seed", range(8))
def test_groups_of_given_sizes_agree_with_listing(seed, tmp_path):
    chance = random.Random(seed)
    n, values = chance.randint(3, 6), "abcd"[: chance.randint(2, 4)]
    named = chance.sample(values, chance.randint(1, len(values)))
    sizes = {value: chance.randint(0, 2) for value in named}
    spec = f"[group.x]\noutcomes = {list(values)}\nrepeat = {n}"
    problem = base_problem(loads(spec, tmp_path / "x.bayes.toml"))
    event = ", ".join(f"count(x = {value}) = {k}" for value, k in sizes.items())
    rows = product(values, repeat=n)
    count = sum(all(row.count(value) == k for value, k in sizes.items()) for row in rows)
    result = problem.explain(problem.bind(f"ways({event})").expr).result
    assert evaluate(result.formula) == count


def test_a_denied_place_is_asked_plainly():
    assert "满足“第 1 位不是甲”的排法" in solution(draw(list("甲乙丙")), "ways(x[1] != 甲)", "zh")


def test_wrong_arithmetic_is_set_as_maths():
    text = solution(SIX, "ways(together(x, a, b))", wrong=["factorial(5)"])
    assert "5! comes from" in text
    assert "factorial" not in text


def test_a_later_question_reads_the_joint_table():
    spec = """
        draw.x = { from = { red = 2, white = 2 }, take = 2 }
        define = { X = "count(x[1] = red)", Y = "count(x[2] = red)" }
        [[question]]
        ask = "dist(X, Y)"
    """
    assert "from the table above" in solution(spec, "argmax(X, Y)")


def test_like_variables_are_each_accounted_for():
    pair = "from = '1..6', take = 2, ordered = false"
    text = repr(bayesspec.loads(f"draw.a = {{ {pair} }}\ndraw.b = {{ {pair} }}").solve("ways()"))
    assert " ".join(text.split()).count("choose 2 of the 6") == 2


@pytest.mark.parametrize(
    ("spec", "words"),
    [(WORD, "cannot be told apart"), (SHARES, "order does not matter"), (SIX, "in a row")],
)
def test_the_givens_say_what_an_outcome_is(spec, words):
    assert words in " ".join(repr(bayesspec.loads(spec).solve("ways()")).split())


def test_chinese_names_in_an_event_stay_apart():
    problem = bayesspec.loads(draw(list("甲乙丙丁戊")))
    assert "甲、乙和丙排在一起" in repr(problem.solve("P(together(x, 甲, 乙, 丙))", lang="zh"))


def test_flushes_without_the_royal_ones():
    spec = """
    draw.hand = { deck = { rank = "1..13", suit = "1..4" }, take = 5, ordered = false }
    define = { flush = "distinct(hand.suit) = 1", top = "count(hand.rank > 8) = 5" }
    question = [{ ask = "ways(flush and not top)" }]
    """
    assert f"{4 * 1287 - 4} ways" in str(bayesspec.loads(spec).solve())
