"""Letters and words: what a reader is told of each thing, and that nothing else leaks through."""

import random
import re

import pytest

import bayesspec
from bayesspec.check.verdicts import check_source
from bayesspec.document.nodes import Figure, Section
from bayesspec.formats import text
from bayesspec.formats.banks.items import topic
from bayesspec.handout.handout import Handout
from bayesspec.handout.paper import Paper
from bayesspec.spec.loader import loads
from bayesspec.spec.sheet import bound
from bayesspec.variants.forms import with_stamp
from tests.handout.test_calculator import within
from tests.samples import MODEL, question
from tests.spec.specs import PATH, only_fault

DICE = 'group.die = { outcomes = "1..6", repeat = 4 }\n'
SHOTS = "group.hit = { p = 0.3, repeat = 3 }\n"
URN = "draw.ball = { from = { red = 5, blue = 4, green = 3 }, take = 3 }\n"
DECK = 'draw.hand = { deck = { rank = "1..13", suit = ["s", "h", "d", "c"] }, take = 5 }\n'
EVENTS = "group = { A.p = 0.5, B.p = 0.4, C.p = 0.8 }\n"
DESCRIBED = """
[describe]
carrier = "the person carries the germ"
positive = { text = "the test is $+$", symbol = "B" }
"""
BAYES = MODEL + DESCRIBED + question("P(positive)") + question("P(carrier | positive)")


def handout(spec, language="en", extent="full"):
    verdict = check_source(loads(spec, PATH))
    assert not verdict.faults
    return Handout(verdict, language, extent=extent)


def page(spec, language="en", extent="full", edition="solution"):
    return " ".join(text.render(handout(spec, language, extent).document(edition)).split())


@pytest.mark.parametrize(
    ("model", "thing", "english", "chinese"),
    [
        (
            DICE,
            "count(die = 6)",
            "the number of times that 6 comes up in the 4 rolls",
            "6 出现的次数",
        ),
        (DICE, "6 in die", "at least one of the 4 rolls is 6", "6 至少出现 1 次"),
        (DICE, "count(die > 4) > 1", "2 of the 4 rolls give a value above 4", "至少出现 2 次"),
        (DICE, "max(die)", "the largest of the 4 rolls", "4 个“die”中的最大值"),
        (DICE, "distinct(die) != 4", "at least two of the 4 rolls are", "至少有两个相同"),
        (SHOTS, "count(hit) = 0", "none of the 3 trials gives a hit", "一次也不出现"),
        (SHOTS.replace("hit", "late"), "count(late)", "late results in the 3 trials", "出现的次数"),
        (SHOTS, "not hit[2]", "trial 2 does not give a hit", "第 2 次不出现“hit”"),
        (URN, "count(red)", "red balls among the 3 drawn", "取出的 3 个中“red”的个数"),
        (URN.replace("= 3 }\n", "= 2 }\n"), "count(red) = 2", "are both red", "都是“red”"),
        (DECK, "distinct(hand.suit) = 1", "the suits of the 5 cards drawn", "全都相同"),
        (URN, "count(red) = 3", "the 3 balls drawn are all red", "取出的 3 个都是“red”"),
        (URN, "count(ball[2..3] = red) = 0", "none of draws 2 to 3 is red", "第 2 至 3 次"),
        (DECK, "distinct(hand.suit) < 4", "one value of suit is missing", "至少缺一种“suit”"),
        (DECK, "pattern(hand.rank) = [2, 2, 1]", "2 values occur twice each", "有 2 种各出现 2 次"),
        (EVENTS, "count(A, B, C) = 1", "exactly one of A, B and C happens", "A，B，C 中恰有 1 个"),
        (EVENTS, "if(A, 5, if(B, 2, 0))", "5 if A occurs, 2 if B occurs, and 0", "否则取 0"),
    ],
)
def test_a_tree_is_put_in_words(model, thing, english, chinese):
    for language, wanted in (("en", english), ("zh", chinese)):
        made = handout(model + question("1"), language)
        problem = made.verdict.problem
        words = made.step_writer(problem).narrator.notation.words
        assert wanted in text.inline(words(problem.model.binder.bind_text(thing).expr))


def test_a_description_opens_the_solution_once():
    english = page(
        "statement = '3%, 99% and 5%.'\n" + BAYES.replace("ask =", "text = 'So?'\nask =")
    )
    opening = "Let C be the event that the person carries the germ, and B be the event that the"
    assert english.count("carries the germ,") == 1 and english.index(opening) < english.index(
        "P(B) ="
    )
    assert "Given" not in english.partition("Question 1")[0]
    assert "B 表示“the test is +”" in page(BAYES, "zh")


@pytest.mark.parametrize("edition", ["student", "solution"])
def test_a_described_definition_never_shows_its_formula(edition):
    spec = (
        DICE + "define.pay = '17 * max(die)'\ndescribe.pay = 'the prize'" + question("P(pay = 0)")
    )
    said = page(spec, edition=edition).partition("Question 1")
    assert "Let X be the prize." in "".join(said) and "17" not in said[0]


def test_a_letter_that_the_statement_uses_is_neither_taken_nor_explained():
    spec = f"statement = 'Let $X$ be the sixes in 4 throws.'\n{DICE}define.X = 'count(die = 6)'\n"
    said = page(spec + question("P(X = 1)") + question("P(max(die) = 3)"))
    assert said.count("Let X") == 1 and "Let Y be the largest" in said


def test_a_student_is_told_what_a_letter_in_a_question_means():
    spec = f"statement = 'Four dice.'\n{DICE}define.S = 'sum(die)'\ndescribe.S = 'the total'\n"
    assert "Let S be the total." in page(
        spec + question("E(S)", text="'Find $E(S)$.'"), edition="student"
    )
    assert "the total" not in page(
        spec + question("E(S)", text="'Let $S$ be the sum.'"), edition="student"
    )


@pytest.mark.parametrize("seed", range(30))
def test_no_query_syntax_reaches_a_reader_and_every_letter_is_introduced(seed):
    rng = random.Random(seed)
    model = """
        group.fair_coin = { p = 0.5 }
        table.first_die.given = "fair_coin"
        table.first_die.repeat = 2
        table.first_die.outcomes = { true = "1..3", false = "1..2" }
        draw.some_ball = { from = { dark_red = 2, pale_blue = 3 }, take = 2 }
        define = { big_total = "sum(first_die) > 3", red_count = "count(dark_red)" }
    """
    events = ["big_total", "dark_red in some_ball", "distinct(first_die) = 1", "not fair_coin"]
    events += ["pattern(some_ball) = [1, 1]", "some_ball[2] = pale_blue", "red_count > 0"]
    numbers = ["if(big_total, 5, red_count)", "count(fair_coin, big_total)", "min(first_die)"]
    first, second = rng.sample(events, 2)
    asks = [f"P({first} or {second})", f"P({first} | {second})", f"E({rng.choice(numbers)})"]
    asks += ["argmax(some_ball[1])", f"independent({first}, {second})"]
    made = handout(model + "".join(map(question, rng.sample(asks, 2))), rng.choice(["en", "zh"]))
    documents = [made.document(edition) for edition in ("solution", "student", "key")]
    items = [item for pool in topic("", [made], 4).pools for item in pool.items]
    pages = [*map(text.render, documents), *(text.blocks(i.text + i.solution) for i in items)]
    figures = [" ".join(re.findall(">([^<]+)<", f.drawing.svg)) for f in within(documents, Figure)]
    for said in pages + figures:
        assert not re.search(r"[a-z]_[a-z]|\b(count|if|distinct|pattern|sum)\(", said)
    for said in (" ".join(each.split()) for each in pages):
        for letter in set(re.findall(r"(?<![A-Za-z])[ABFGHJKLMR-Z](?![A-Za-z.]| [a-z]{2})", said)):
            assert re.search(rf"{letter}\S?(?:[,，]| and| be | (分别)?表示| = )", said), letter


def test_the_brief_form_states_each_result_once_with_no_commentary():
    spec = BAYES + 'remark = "Rare things stay rare."\nwrong = [0.99]\n'
    full, brief = (handout(spec, extent=extent).document() for extent in ("full", "brief"))
    roles = [{section.role for section in sections(each.blocks)} for each in (full, brief)]
    assert roles[0] - roles[1] == {"answer", "note", "mistake"}
    assert any(within(full, Figure)) and not any(within(brief, Figure))
    assert text.render(brief).count("0.3798") == 1
    assert repr(bayesspec.loads(spec).solve(detail="brief")).count("0.3798") == 1


def sections(blocks):
    for section in within(blocks, Section):
        yield from (section, *sections(section.blocks))


def test_a_sheet_teaches_a_rule_once_and_repeats_no_figure():
    spec = "[facts]\nevents = ['A', 'B']\nknown = ['P(A) = 0.5', 'P(B) = 0.4', 'P(AB) = 0.1']\n"
    spec += question("P(not A and not B)")
    sheet = Paper([handout(spec), handout(spec)], bound("Twice", [], [])).document("solution")
    said = " ".join(text.render(sheet).split())
    assert (said.count("De Morgan"), said.count("The complement of")) == (2, 1)
    assert len(list(within(sheet, Figure))) == 1


def test_a_distribution_has_the_form_of_an_exam():
    said = page(URN + "define.X = 'count(red)'" + question("dist(X)"), "zh", "brief")
    said = re.sub(r"─+ ", "", said)
    assert said.index("X 的所有可能取值为 0，1，2，3") < said.index("P(X = 0) =")
    # C(7, 3), 5 × C(7, 2), C(5, 2) × 7 and C(5, 3), of C(12, 3) = 220.
    assert said.endswith("X 的分布列为 X 0 1 2 3 P 7/44 21/44 7/22 1/22")


def test_hints_are_for_the_student_and_remarks_for_the_solution():
    spec = MODEL + question("P(positive)", hint="'Split.'", remark="'Neat.'")
    spec += "[[question]]\ntext = 'Why?'\nsolution = 'Because.'\n"
    shown = {
        edition: [w in page(spec, edition=edition) for w in ("Split.", "Neat.", "Because.")]
        for edition in ("student", "solution", "key")
    }
    assert shown == {"student": [1, 0, 0], "solution": [0, 1, 1], "key": [0, 0, 1]}
    assert handout(spec).verdict.questions[1].status == "unchecked"


def test_wording_leaves_a_form_code_as_it_was():
    plain, worded = MODEL + question("P(positive)"), BAYES + "hint = 'Split.'"
    assert len({with_stamp("ABC", [handout(spec).verdict]) for spec in (plain, worded)}) == 1


@pytest.mark.parametrize(
    ("keys", "code", "said"),
    [
        ("[describe]\ncarier = 'x'", "unknown-name", "`carrier`"),
        ("[describe]\n'1 + 2' = 'x'", "unknown-name", "not a variable"),
        ("[describe]\ncarrier = { symbol = 'Car' }", "schema", "not a symbol"),
        ("[describe]\ncarrier.symbol = 'A'\npositive.symbol = 'A'", "schema", "already stands"),
        ("[describe]\ncarrier = 3", "schema", "text"),
        ("[describe]\ncarrier = '$\\fracc$'", "syntax", "fracc"),
        ("[[question]]\ntext = 'Why?'\nexpect = 1", "schema", "`expect` needs a query"),
        ("[[question]]\nask = '1'\nsolution = 'So.'", "schema", "`remark`"),
    ],
)
def test_faulty_wording_is_an_error_at_its_place(keys, code, said):
    fault = only_fault(MODEL + keys)
    assert (fault.code, fault.line > MODEL.count("\n")) == (code, True) and said in fault.message


def test_a_state_is_right_as_the_handout_prints_it(write_spec, command):
    path = write_spec("group.risk.p = { very_high = 0.6, low = 0.4 }")
    run = command("solve", path, "--ask", "argmax(risk)", "--answer", "very high")
    assert run.status == 0 and "_" not in run.out
