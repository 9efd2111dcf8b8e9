"""A handout says what its spec means, and a spec whose text cannot be set fails its check."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction as F

import pytest

from bayesspec.check.verdicts import check_problem, check_source
from bayesspec.document import line_breaking
from bayesspec.document.maths import Sign
from bayesspec.formats import markdown, render, text
from bayesspec.handout.handout import Handout
from bayesspec.query.tree import Const
from bayesspec.spec.loader import loads
from bayesspec.spec.placeholders import fill
from tests.browser import chromium
from tests.samples import MODEL, question
from tests.spec.specs import PATH, faults_of, only_fault


def handout(spec):
    verdict = check_source(loads(spec, PATH))
    assert not verdict.faults
    return Handout(verdict)


def solution(spec):
    return " ".join(text.render(handout(spec).document()).split())


@pytest.mark.parametrize(
    "typed, filled",
    [
        ("${{ z }}^2$", "$(-3)^2$"),
        ("${{ k }}^2$", "$(2/3)^2$"),
        ("${{ k | percent }}^2$", r"$(66 2/3\%)^2$"),
        ("$10 - {{ z }}$", "$10 - (-3)$"),
        (r"\(2 \times {{ z }}\)", r"\(2 \times {(-3)}\)"),
        ("$x{{ z }} + 1/{{ k }} + {{ k }}x$", "$x(-3) + 1/(2/3) + (2/3)x$"),
        ("{{ z }}² and 10 − {{ z }} and 2^{{ k }}", "(-3)² and 10 − (-3) and 2^(2/3)"),
        (r"$x = {{ z }}, x \le {{ z }}, x^{{ z }}$", r"$x = -3, x \le {-3}, x^{-3}$"),
        (r"$\frac{{ z }}{{ k }}$", r"$\frac{-3}{2/3}$"),
        ("Gains:\n- {{ z }}\n- *{{ z }}*, or {{ k }}!", "Gains:\n- -3\n- *-3*, or 2/3!"),
        ("Pay ${{ n }} to win ${{ n }}.", "Pay $12 to win $12."),
    ],
)
def test_a_parameter_has_brackets_just_where_it_needs_them(typed, filled):
    assert fill(typed, {"z": Const(-3), "k": Const(F(2, 3), "2/3"), "n": Const(12)}) == filled


def test_dots_stand_only_for_a_progression():
    irregular = [*range(1, 13), 25, 60]
    listed = ", ".join(map(str, irregular))
    spec = f"group.X.outcomes = {irregular}\n" + question("E(X)") + question(f"P(X in {irregular})")
    page = solution(spec)
    assert "…" not in page and f"{{{listed}}}" in page and "11, 12, 25 and 60" in page
    page = solution(f"group.X.outcomes = {list(range(5, 101, 5))}\n" + question("E(X)"))
    assert "5, 10, 15, …, 100" in page and "+ … +" in page


def test_long_irregular_working_says_how_much_it_leaves_out():
    page = solution(f"group.X.outcomes = {[n * n for n in range(40)]}\n" + question("E(X)"))
    assert "…" not in page and "+ (34 more) +" in page


def test_a_table_has_its_rows_and_columns_in_one_order():
    spec = """
        group.now.outcomes = ["up", "down"]
        table.next = { given = "now", p = { down = { up = 1 }, up = { down = 1 } } }
        table.last = { given = "next", p = { up = { down = 1 }, down = { up = 1 } } }
    """
    page = (
        " ".join(text.render(handout(spec).document("student")).split())
        .replace("─", "")
        .replace("  ", " ")
    )
    assert "now up down up 0 1 down 1 0" in page and "next up down up 0 1 down 1 0" in page


def test_a_mean_square_is_derived_once():
    spec = "group.X.p = { 1 = 0.5, 3 = 0.5 }\n" + question("E(X^2)") + question("Var(X)")
    assert "From question 1, Var(X) = E(X²) − [E(X)]² = 5 − 2²" in solution(spec)


def test_a_fraction_of_fractions_has_one_bar():
    spec = "[facts]\nevents = ['A', 'B']\nknown = ['P(AB) = 1/6', 'P(B) = 1/4']\n"
    page = markdown.files(handout(spec + question("P(A | B)")).document(), "x", None)["x.md"]
    assert rb"\frac{1/6}{1/4}" in page.replace(b" ", b"")


def test_an_answer_made_of_fixed_parameters_belongs_to_the_base_problem():
    spec = """
        params = { r = { value = 3, choices = [3, 4] }, k = 2, all = "r + k" }
        draw.ball.from = { red = "r", blue = "k" }
    """ + question("P(red)", expect='"1 - k/5"', wrong='["k/5", "k/all"]')
    source = loads(spec, PATH)
    base = check_source(source)
    (varied,) = check_problem(source, base.problem.varied({"r": 4})).questions
    assert len(base.questions[0].wrong) == 2
    assert (varied.expected, [answer.text for answer in varied.wrong]) == (None, ["k/all"])


@pytest.mark.parametrize(
    "markup",
    [
        r"Let $A = \{\text{the $k$th of $n$ tosses}\}$.",
        r"$$X = \begin{cases} 1 & \mbox{if $A$ holds} \\ 0 & \text{if \(B\)} \end{cases}$$",
        "So\n\n\\begin{align*}\na &= b_1 * 2 \\\\\n- c &= d_2 * 3\n\\end{align*}",
        "So\n\\begin{equation}\na = b \\label{one}\n\\end{equation}\nholds.",
        r"With \begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix} as before.",
    ],
)
def test_ordinary_tex_is_typeset(markup):
    document = handout(f"statement = '''\n{markup}\n'''\n{MODEL}").document()
    body = render(document, "html", "x")["x.html"].decode().rpartition("</style>")[2]
    assert not {"\\", "$"} & set(body + text.render(document)) and "<code>" not in body


@pytest.mark.parametrize(
    "markup, code, cause",
    [
        ("![x](absent.png)", "bad-data", "no file `absent.png`"),
        (r"$\fracc{1}{2}$", "syntax", r"`\fracc` is not known"),
        (r"$\frac{1}{2$", "syntax", "braces"),
        (r"A \cap B", "syntax", "outside maths"),
        (r"$\frac{1}{2} is unclosed", "syntax", "outside maths"),
        (r"\begin{itemize} \item a", "syntax", "outside maths"),
    ],
)
def test_text_that_cannot_be_set_fails_the_check_at_its_line(markup, code, cause):
    fault = only_fault(f"statement = '''\nFirst.\n\n{markup}\n'''\n{MODEL}")
    assert (fault.line, fault.code) == (4, code) and cause in fault.message
    for keys in ({"text": f"'{markup}'"}, {"wrong": f"[{{ answer = 0, why = '{markup}' }}]"}):
        assert only_fault(MODEL + question("P(carrier)", **keys)).line == 11


def test_code_and_paths_are_not_markup():
    assert faults_of(r"statement = '`![x](a.png)`, `\cap`, C:\data, $5 or $6'" + "\n" + MODEL) == []


def test_plain_text_is_checked_without_the_markdown_reader(write_spec):
    path = write_spec("statement = 'Let $A$ be *rare*: $P(A) = 0.03$.'\n" + MODEL)
    program = (
        "import sys; from bayesspec.cli import main; main(['check', sys.argv[1]]);"
        "sys.exit('bayesspec.document.prose' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, path], check=False).returncode == 0


def test_no_line_starts_with_a_relation_from_within_brackets():
    made = handout(MODEL.replace("positive", "yes").replace("test", "result_of_the_second_test"))
    narrator = made.step_writer(made.verdict.problem).narrator
    maths = narrator.notation(made.verdict.problem.bind("P(yes | status = carrier)").expr)
    for room in range(6, 22):
        runs = line_breaking.pieces(maths, room)
        assert Sign("=") not in [run[0] for run in runs] and len(line_breaking.bracketed(runs)) == 1
    assert len(line_breaking.pieces(maths, 10)) > 1


def test_figures_can_be_read_on_a_phone():
    spec = "[facts]\nevents = ['A', 'B']\nknown = ['P(A) = 0.5', 'P(B) = 0.4', 'P(AB) = 0.1']\n"
    venn = handout(spec + question("P(not A or not B)")).document()
    wide = MODEL.replace("carrier", "carries_the_germ_unknowingly") + question(
        "P(healthy | positive)"
    )
    document = replace(venn, blocks=venn.blocks + handout(wide).document().blocks)
    sizes = """() => [...document.querySelectorAll("svg text")]
        .map(text => text.getAttribute("font-size") * text.ownerSVGElement.getScreenCTM().a)"""
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 320, "height": 600})
        page.set_content(render(document, "html", "x")["x.html"].decode())
        assert min(page.evaluate(sizes)) > 9.4
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.locator("[text-decoration=overline]").all_text_contents() == ["A", "B"]
