"""A student's sheet, like an exported item, has every number needed and nothing computed."""

import random
import re
from decimal import Decimal
from fractions import Fraction as F

import pytest

from bayesspec.check.verdicts import check_problem, check_source
from bayesspec.core.errors import SpecError
from bayesspec.formats import text
from bayesspec.formats.banks.items import topic
from bayesspec.handout.handout import Handout
from bayesspec.spec.loader import loads
from tests.samples import MODEL, question
from tests.spec.specs import PATH, only_fault

TOLD = (
    r"statement = '3% carry it. The test finds 99 percent of them, and $\frac{1}{20}$ of others.'"
)
WORDED = question("P(carrier | positive)", text="'State the chance.'")
DICE = 'group.die = { outcomes = "1..6", repeat = 2 }\ndefine.sixes = "count(die = 6)"\n'


def handout(spec, path=PATH, **variant):
    source = loads(spec, path)
    verdict = check_source(source)
    assert not verdict.faults
    return Handout(check_problem(source, verdict.problem.varied(variant)) if variant else verdict)


def sheet(spec, path=PATH, **variant):
    return " ".join(text.render(handout(spec, path, **variant).document("student")).split())


def numbers_on(page):
    """Each numeral's value; a fraction or a percentage is one number."""
    found = re.findall(r"(?<![\w.])(\d[\d,]*\.?\d*)(?:/(\d+))?(%?)", page)
    return {
        F(a.replace(",", "").rstrip(".")) / int(b or 1) / (100 if c else 1) for a, b, c in found
    }


def random_problem(chance):
    """A model, a query, the author's numbers, and some that only working can give."""
    size = chance.choice([2, 3, 14, 25])
    # An author's decimals end in 1, so no remainder, which ends in 9, is among them.
    decimals = [Decimal(10 * n + 1) / 10_000 for n in chance.sample(range(100, 400), size + 1)]
    counts = chance.sample(range(1001, 9000), size)
    tally = ", ".join(f"s{'x' * n} = {count}" for n, count in enumerate(counts))
    shares = [F(count, sum(counts)) for count in counts]
    kind = chance.choice(["table", "urn", "listed", "facts", "rows", "crossed"])
    if kind == "table":
        rows = (f"p.s{'x' * n} = {{ hit = {decimals[n]}, miss = 'rest' }}" for n in range(size))
        model = f"group.cause.counts = {{ {tally} }}\n[table.test]\ngiven = 'cause'\n"
        rests = [1 - F(p) for p in decimals]
        return model + "\n".join(rows), "P(s | hit)", counts + decimals[:size], shares + rests
    if kind == "urn":
        return f"[draw.ball]\nfrom = {{ {tally} }}\ntake = 7", "P(s in ball)", [*counts, 7], shares
    if kind == "listed":
        model = f"group.prize.outcomes = {[counts[0], *counts]}"
        return model, "E(prize)", counts, [F(2, size + 1)]
    if kind == "facts":
        a, b = decimals[:2]
        known = f"known = ['P(A) = {a}', 'P(B | A) = {b}']"
        return f"[facts]\nevents = ['A', 'B']\n{known}", "P(AB)", [a, b], [1 - F(a)]
    if kind == "rows":
        values = chance.sample(range(1001, 9000), chance.choice([5, 130]))
        model = f"[data]\ncolumns = ['mass']\nrows = {[[value] for value in values]}"
        return model, "sum(mass)", values, []
    model = f"[data]\ncolumns = ['place', 'kind']\ncounts.here = {{ {tally} }}"
    return model, "P(s)", counts, [*shares, sum(counts)]


@pytest.mark.parametrize("seed", range(120))
def test_a_sheet_and_an_item_hold_every_needed_number_and_no_computed_one(seed):
    chance = random.Random(seed)
    model, ask, needed, computed = random_problem(chance)
    told = chance.sample(needed, chance.choice([0, len(needed) // 2, len(needed) - 1, len(needed)]))
    spelled = [f"{n * 100}%" if n < 1 and chance.random() < 0.5 else str(n) for n in told]
    top = f"lang = '{chance.choice(['en', 'zh'])}'\n"
    top += f"statement = 'We know {'; '.join(spelled)}.'\n" if told else ""
    keys = chance.choice([{}, {"text": "'Work it out.'"}, {"text": "'What is it?'"}])
    made = handout(top + model + question(ask, **keys))
    answer = made.questions[0].solved.value
    (pool,) = topic("", [made], 4).pools
    for page in (text.render(made.document("student")), text.blocks(pool.items[0].text)):
        shown = numbers_on(page)
        assert set(map(F, needed)) <= shown
        assert not {answer, *computed} & shown
        assert not any(n.denominator > 1 and 0 < abs(n - answer) < answer / 2000 for n in shown)


@pytest.mark.parametrize("words", ["Count the ways.", "Pick three.", "写出方法数。"])
def test_a_text_is_the_whole_question(words):
    assert "17" not in sheet("define.ways = 'C(17, 3)'" + question("ways", text=f"'{words}'"))
    assert "P(" not in sheet(f"{TOLD}\n{MODEL}" + question("P(carrier)", text=f"'{words}'"))


def test_arithmetic_under_a_statement_is_never_printed():
    spec = "statement = 'In how many ways?'" + question("C(17, 3)")
    assert "17" not in sheet(spec) and "C(17, 3)" in sheet(question("C(17, 3)"))
    with pytest.raises(SpecError, match=r":3:.*give it a `text`"):
        sheet(spec + question("C(17, 4)", text="'And four?'"))


def test_only_what_the_statement_lacks_is_shown():
    assert "Given" not in sheet(f"{TOLD}\n{MODEL}{WORDED}")
    page = sheet(f"{TOLD.replace('99', 'most')}\n{MODEL}{WORDED}")
    assert "0.99" in page and "0.03" not in page
    page = sheet("statement = 'Two dice are thrown.'\n" + DICE + question("E(sixes)", text="'So?'"))
    assert "Given" not in page
    spec = "statement = 'It fails 2% of days.'\ngroup.works.p = '1 - 0.02'"
    assert "Given" not in sheet(spec + question("P(works)", text="'So?'"))


@pytest.mark.parametrize(
    "givens, prior, table", [("true", 1, 1), ("false", 0, 0), ("['test']", 0, 1)]
)
@pytest.mark.parametrize("statement", [TOLD, ""])
@pytest.mark.parametrize("model", [MODEL, MODEL.replace('"rest"', "0.9", 1)])
def test_the_author_can_choose_the_givens(givens, prior, table, statement, model):
    flaw = "" if model == MODEL else "expect_error = 'not-a-partition'\n"
    verdict = check_source(loads(f"{flaw}givens = {givens}\n{statement}\n{model}{WORDED}", PATH))
    page = text.render(Handout(verdict).document("student"))
    assert ("0.03" in page, "0.99" in page) == (prior, table)
    assert "0.03" in text.render(Handout(verdict).document())


def test_a_name_in_givens_is_checked():
    fault = only_fault(f"givens = ['tset']\n{MODEL}")
    assert (fault.line, fault.code) == (1, "unknown-name") and "`test`" in fault.message


def test_the_names_in_a_printed_query_are_explained():
    page = sheet("statement = 'Two cubes are thrown.'\n" + DICE + question("P(sixes = 1)"))
    assert (
        "Let X be the number of times that 6 comes up" in page
        and "2 results in order, each of which is 1, 2" in page
    )
    assert "is carrier or healthy" in sheet(f"{TOLD}\n{MODEL}" + question("P(carrier)"))
    events = "group = { A.p = 0.25, B.p = 0.75 }" + question("P(AB)")
    assert "P(A) = 0.25" in sheet(f"statement = 'A shot hits 25% or 75% of days.'\n{events}")
    assert "Given" not in sheet(f"statement = '$A$ has 25%, and $B$ 75%.'\n{events}")


def test_a_variant_shows_a_parameter_that_the_statement_does_not():
    spec = """
        statement = "Spin a wheel 3 times."
        params = { n = { value = 8, choices = [8, 9] }, k = { value = 2, choices = [2, 3] } }
        group.wheel = { outcomes = "1..n", repeat = 3 }
    """ + question("P(max(wheel) > k)", text="'How likely is a number above $k$?'")
    page = sheet(spec, n=9, k=3)
    assert "1, 2, 3, …, 9" in page and "k = 3" in page


def test_a_question_shows_the_givens_that_it_changes():
    spec = "params = { p = 0.25, q = '1 - p', n = 3 }\n[group.miss]\np = 'q'\nrepeat = 'n'"
    made = handout(spec + question("E(count(miss))", with_="{ p = 0.375 }"))
    for edition in ("student", "solution"):
        after = text.render(made.document(edition)).partition("Question 1")[2]
        assert "0.625" in after and "0.375" not in after and "There are 3" not in after
    told = question("E(count(miss))", with_="{ n = 7 }", text="'And with {{ n }} shots?'")
    assert "givens change" not in sheet(spec + told)


@pytest.mark.parametrize("rest", ["rest", "其余"])
def test_the_rest_is_left_to_the_student(rest):
    page = sheet(f"lang = 'zh'\ngroup.X.p = {{ a = 0.25, b = '{rest}' }}" + question("P(b)"))
    assert "0.25 ?" in page and "其余" not in page and "0.75" not in page


def test_long_data_is_counted_or_refused_but_never_cut(tmp_path):
    spec, path = "data.file = 'rows.csv'" + question("count(kind = a)"), tmp_path / PATH
    rows = ["a,p"] * 700 + ["a,q"] * 41 + ["b,q"] * 13
    (tmp_path / "rows.csv").write_text("\n".join(["kind,place", *rows]))
    assert "a p 700 a q 41 b q 13" in sheet(spec, path)
    (tmp_path / "rows.csv").write_text("kind,mass\n" + "".join(f"a,{n}\n" for n in range(501)))
    with pytest.raises(SpecError, match=r":1:.*too-large.*givens = false"):
        sheet(spec, path)
    assert "mass" not in sheet(f"givens = false\n{spec}", path)


def test_wide_data_and_long_texts_are_whole():
    names, long = [f"c{'x' * n}" for n in range(15)], "word " * 40 + "end"
    page = sheet(f"[data]\ncolumns = {names}\nrows = [{[*range(101, 115), long]}]")
    assert set(range(101, 115)) <= numbers_on(page) and "end" in page and "…" not in page


def test_a_large_network_shows_the_part_that_is_asked_about():
    tables = (
        f"table.v{n} = {{ given = 'v{n - 1}', p = {{ true = 0.{n}1, false = 0.5 }} }}\n"
        for n in range(1, 20)
    )
    shown = numbers_on(sheet("group.v0.p = 0.5\n" + "".join(tables) + question("P(v14)")))
    assert {F(f"0.{n}1") for n in range(1, 15)} <= shown and F("0.151") not in shown
