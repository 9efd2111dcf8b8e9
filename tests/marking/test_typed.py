import random
from decimal import Decimal
from fractions import Fraction as F
from functools import cache

import pytest

import bayesspec
from bayesspec.check.typed import Unreadable, read_typed

MODEL = """
params.hit = 0.99
group.sky.p = { Very_wet = 0.4, dry = 0.4, B = 0.2 }
group.coin = { p = { head = "1/2", tail = "rest" }, repeat = 3 }
define.X = "count(coin = head)"
"""


@cache
def question(ask):
    (only,) = bayesspec.loads(f'{MODEL}[[question]]\nask = "{ask}"').check().questions
    return only


def outcome(ask, text):
    try:
        typed = read_typed(text, question(ask))
    except Unreadable:
        return "unread"
    if typed is None:
        return "blank"
    return "right" if typed.answer.matches(question(ask).solved.value) else "wrong"


CASES = {
    "297/782": {
        "right": r"297/782;594 / 1564;38%;38 %;0,38;"
        "0.38.;,38;P = 0.38;≈.38;３８％;０．３８;0。38;0·38;"
        r"~0.38;P(A | B) ≈ 0.38;P(X = 2) = 297/782 ≈ 0.38;297/782 = 0.4;about 38 percent;0.38.;"
        r"答：约 0.38。;百分之38;37,98%;3.8e-1;3.8×10⁻¹;3,8 x 10^-1;"
        r"$\frac{297}{782}$;38\%;=297/782;"
        r"0.0297/0.0782;0,0297/0,0782;297 out of 782;"
        "0.379...;0.3797…;Answer: 0.38;P(A, B) = 0.38",
        "wrong": "0.99;0.4;~0.4;38;0.379;0,279;-0.38;0.38%;1;P = 0,5;0.25...",
        "unread": "hit;0.3.8;0.38 or 0.5;0.38, 0.5;0.5 = 0.38;< 0.38;P >= 0.38;P != 0.38;"
        "0.3-0.4;B;e;?;1,234;3/4/2025;2025-03-04;4-Mar;Mar-04;3月4日;04.03.2025;0 38;1:3;"
        "yes;true;0.38 million;"
        "=SUM(A1:A9);<b>0.38</b>;1/0;9^9^9^9;P(A) = 0.5, P(B) = 0.38;0.38 =;≈;[0.38]x;1/1,000",
        "blank": "; ;-;—;/",
    },
    "3/2": {"right": "1 1/2;1½;1,5;1.50;1又1/2;150%", "wrong": "11/2;½", "unread": "1,500;3·2"},
    "100": {"right": "10²;100;100 ways;100种;C(5,2)*10;1e2;$100", "wrong": "102", "unread": "10 0"},
    "C(52, 5)": {"right": "2,598,960;2 598 960;2.598.960;2'598'960;2.6×10^6", "unread": "25,98,9"},
    "C(12, 4)": {
        "right": r"12C4;C_12^4;C_{12}^{4};C₁₂⁴;\binom{12}{4};12 choose 4;12!/(4!8!);12P4/24;"
        "A_12^4/A_4^4;12x11x10x9/24",
        "wrong": "12P4;C_12^3",
        "unread": "12!/4!8!",
    },
    "3 * exp(-2)": {
        "right": r"3e^-2;3e^(-2);$3e^{-2}$;3/e²;3e⁻²;e^-2 + 2e^-2;\frac{3}{e^2};3e^-2 ≈ 0.406",
        "wrong": "3e-2;3/e;2e^-2",
    },
    "sqrt(15) / 10": {
        "right": r"√15/10;√(0.15);√0.15;根号15/10;\frac{\sqrt{15}}{10}",
        "wrong": "√15;ln 2;ln2",
        "unread": "1/2√3",
    },
    "Phi(1.5)": {"right": r"Φ(1.5);1 − Φ(−1.5);\Phi(1.5);Φ(1.501) ≈ 0.9332", "wrong": "Φ(1.4)"},
    "1234.5": {"right": "1,234.5;1.234,5;1 234,5;1234,5", "unread": "1,234,5"},
    "-1/4": {"right": "−0.25;-1/4;- 0,25;–¼", "wrong": "1/4"},
    "independent(coin[1], coin[2])": {
        "right": "yes;TRUE;是;Y;√;Independent;相互独立;Yes, they are independent.",
        "wrong": "No;f;否;not independent;不独立;×",
        "unread": "maybe;1;yes, not independent;yes no",
    },
    "argmax(sky)": {
        "right": "very wet, DRY;Dry and Very_wet;dry或very wet;[dry, very wet]",
        "wrong": "dry;b;ＤＲＹ;sky = dry",
        "unread": "damp;not dry;0.4",
    },
    "argmax(X)": {
        "right": "1, 2;2 and 1;X = 1 or X = 2;{1,2}",
        "wrong": "1;X = 3",
        "unread": "many",
    },
    "argmax(coin[1], X > 0)": {
        "right": "head, true;(Head,true)",
        "wrong": "tail, true",
        "unread": "head",
    },
    "argmax(coin[1], coin[1] = head)": {
        "right": "(head, true), (tail, false)",
        "wrong": "head, true",
    },
    "P(dry | X > 3)": {"right": "Undefined;没有定义;不存在", "wrong": "0;cannot be determined"},
}


@pytest.mark.parametrize("ask", CASES)
def test_what_students_type(ask):
    wanted = {text: kind for kind, texts in CASES[ask].items() for text in texts.split(";")}
    assert {text: outcome(ask, text) for text in wanted} == wanted


def test_a_distribution_is_read_from_its_pairs():
    wanted = {
        "0: 1/8; 1: 3/8; 2: 3/8; 3: 1/8": "right",
        "0:0,125;1:0,375;2:37.5%;3:1/8": "right",
        "P(X=0)=1/8, P(X=1)=3/8, P(X=2)=3/8, P(X=3)=1/8": "right",
        "{ 0 = 0.125, 1 = 0.375, 2 = 0.375, 3 = 0.125 }": "right",
        "0:1/8,1:3/8,2:3/8,3:1/8": "right",
        "0: 1/4, 1: 1/4, 2: 1/4, 3: 1/4": "wrong",
        "1/8, 3/8, 3/8, 1/8": "unread",
        "0: 1/2; 0: 1/8; 1: 3/8; 2: 3/8; 3: 1/8": "unread",
    }
    assert {text: outcome("dist(X)", text) for text in wanted} == wanted


@pytest.mark.parametrize(
    ("law", "ask", "texts"),
    [
        ("N(1, sd = 2)", "dist(2X)", "N(2, 4²);Y ~ Normal(2, variance = 16);N(2, 2^2);N(2, 16)"),
        ("B(3, 0.5)", "dist(X)", "B(3, 1/2);X~Binomial(3,0.5);B(4, 0.5);Bi(3, 0.5)"),
        ("Geometric(0.5)", "E(2^X)", "∞;infinite;5;does not exist"),
    ],
)
def test_two_right_spellings_of_a_law_a_wrong_one_and_a_doubtful_one(law, ask, texts):
    spec = f'variable.X.law = "{law}"\nquestion = [{{ ask = "{ask}" }}]'
    (only,) = bayesspec.loads(spec).check().questions
    *read, doubtful = texts.split(";")
    found = [read_typed(text, only).answer.matches(only.solved.value) for text in read]
    assert found == [True, True, False]
    with pytest.raises(Unreadable):
        read_typed(doubtful, only)


def test_a_dash_is_no_blank_where_it_is_a_state():
    spec = 'group.sign.p = { "+" = 0.4, "-" = 0.6 }\n[[question]]\nask = "argmax(sign)"'
    (only,) = bayesspec.loads(spec).check().questions
    assert read_typed("−", only).answer.matches("-")


def test_an_option_goes_by_its_letter_or_its_value():
    options = [F(1, 2), F(1, 3), Decimal("0.38"), F(1, 5)]
    for text in ["c", "(C)", "C.", "Ｃ", "选C", "option c", "C) 0.38", "C 38%", "0,38"]:
        assert read_typed(text, question("297/782"), options).option == 2, text
    for text in ["E", "A. 0.38", "A or C", "AC", "A, C"]:
        with pytest.raises(Unreadable):
            read_typed(text, question("297/782"), options)


def test_a_letter_that_is_also_a_state_is_not_guessed_at():
    ask = question("argmax(sky)")
    assert read_typed("b", ask, ["dry", "B"]).option == 1
    assert read_typed("B. dry", ask, ["B", "dry"]).option == 1
    with pytest.raises(Unreadable):
        read_typed("B", ask, ["B", "dry"])


def test_any_text_is_read_or_refused():
    pick = random.Random(1)
    pieces = [
        *"0123456789,./%=≈()[]{}:;- ^e!½²…$\\\0",
        "or",
        "dry",
        "C(",
        "P(",
        "sqrt",
        "答",
        "inf",
    ]
    for _ in range(1500):
        text = "".join(pick.choices(pieces, k=pick.randint(1, 7)))
        ask = pick.choice([*CASES, "dist(X)"])
        assert outcome(ask, text) in ("right", "wrong", "unread", "blank")
