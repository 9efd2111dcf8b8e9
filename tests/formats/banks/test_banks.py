import re
from fractions import Fraction as F
from importlib.util import find_spec
from unicodedata import normalize

import pytest

from tests.formats.banks import sites
from tests.formats.banks.sites import words
from tests.variants.problems import CHINESE, SCREENING, coin, run, saved

DIE = '[group.d]\noutcomes = "1..6"\n[group.c]\np = { a = 0.4, b = 0.4, e = 0.2 }\n'


@pytest.fixture(params=["moodle", "canvas"])
def site(request):
    return request.param


@pytest.fixture
def export(site, tmp_path, monkeypatch):
    """As on a plain install, which is also quicker."""
    monkeypatch.setattr("bayesspec.formats.banks.canvas.can_rasterise", lambda: False)

    def exported(*texts, options=(), status=0):
        paths = [saved(tmp_path, text, f"p{n}") for n, text in enumerate(texts)]
        assert run("export", *paths, "--to", site, "--out", tmp_path / "bank", *options) == status
        return getattr(sites, site)(tmp_path / "bank") if (tmp_path / "bank").exists() else None

    return exported


def as_told(question, value):
    """What a student who has this value types, and one unit in its last place."""
    told = words(question.html)
    value = 1 - value if "Subtract" in told else value
    if power := re.search(r"multiplied by \\\(\{?10\}?\^\{?([-−]? ?\d+)", told):
        value *= F(10) ** int(power[1].replace("−", "-").replace(" ", ""))
    places = 0 if "whole number" in told else int(re.search(r"(\d+) decimal places", told)[1])
    return round(value, places), F(1, 10**places)


def test_each_variant_is_marked_by_its_own_numbers(export):
    questions = export(SCREENING, options=["--variants", 6])
    assert len({q.name for q in questions}) == 12 and len({q.group for q in questions}) == 2
    assert [q.marks for q in questions] == [1] * 6 + [3] * 6
    for question in questions[6:]:
        rate, hit, alarm = (F(n) / 100 for n in re.findall(r"(\d+)%", question.html)[:3])
        right = rate * hit / (rate * hit + (1 - rate) * alarm)
        typed, unit = as_told(question, right)
        marks = [question.mark(n)[0] for n in (typed, right, typed + unit, typed - unit, 0, 1)]
        assert marks == [1, 1, 0, 0, 0, 0]
        score, feedback = question.mark(hit)
        assert score == 0 and "wrong way" in feedback
        assert "Bayes" in question.solution and "question 1" not in question.solution.lower()
        assert question.pictures


@pytest.mark.parametrize(
    ("ask", "value"),
    [
        ("P(d = 1)^4", F(1, 6**4)),
        ("P(d = 1)^6", F(1, 6**6)),
        ("P(d = 1)^40", F(1, 6**40)),
        ("1 - P(d = 1)^6", 1 - F(1, 6**6)),
        ("1 - P(d = 1)^40", 1 - F(1, 6**40)),
        ("P(d < 4)^5", F(1, 32)),
        ("P(d < 4)^12", F(1, 4096)),
        ("P(d = 7)", F(0)),
        ("P(d < 7)", F(1)),
        ("-Var(d)", F(-35, 12)),
        ("-P(d = 1)^9", -F(1, 6**9)),
        ("C(52, 5)", F(2598960)),
        ("6^30", F(6**30)),
    ],
)
def test_a_number_of_any_size_is_marked_as_its_instruction_says(export, ask, value):
    (question,) = export(f'{DIE}[[question]]\nask = "{ask}"')
    typed, unit = as_told(question, value)
    assert [question.mark(n)[0] for n in (typed, typed + unit, typed - unit)] == [1, 0, 0]
    assert question.mark(0)[0] == (value == 0)
    assert question.mark(1)[0] == (value == 1)


@pytest.mark.parametrize(
    ("ask", "right"),
    [
        ("argmax(c | not b)", "^a$"),
        ("argmax(c)", r"tie between \W*a\W* and \W*b\W*$"),
        ("independent(a, d = 1)", "^True$"),
        ("disjoint(a, d = 1)", "^False$"),
        ("P(a | d = 7)", "undefined"),
        ("dist(c)", r"a.*(0\.4|2\}\{5).*b.*(0\.4|2\}\{5).*e.*(0\.2|1\}\{5)"),
    ],
)
def test_what_is_not_a_number_is_a_choice(export, ask, right):
    (question,) = export(f'{DIE}[[question]]\nask = "{ask}"')
    (option,) = question.right_options()
    assert re.search(right, option)
    assert len({html for html, _, _ in question.options}) == len(question.options) > 1


def test_a_long_distribution_is_asked_for_by_one_entry(export):
    text = '[group.d]\noutcomes = "1..6"\nrepeat = 2\n[[question]]\nask = "dist(sum(d))"'
    (question,) = export(text)
    assert "only the probability of 7" in question.html
    assert [question.mark(n)[0] for n in ("0.1667", "0.1389")] == [1, 0]


def test_multiple_choice_has_feedback(export):
    question = export(SCREENING, options=["--choices", 6])[1]
    assert question.right_options() == ["0.38"] and len(question.options) == 6
    explained = [(h, f) for h, score, f in question.options if not score and words(h) in words(f)]
    assert len(explained) >= 2


def test_labels_and_titles_survive(export):
    labels = ["<b>x</b>", "R&D", "}{1:NUMERICAL:=1}", "#1 ~ ]]>", "带菌", r"\(a\) $$"]
    states = ", ".join(f"'{label}' = {9 - n}" for n, label in enumerate(labels))
    title = "/ A & B> / 甲 /"
    text = f'title = "{title}"\n[group.s]\ncounts = {{ {states} }}\n[[question]]\nask = "argmax(s)"'
    first, second = export(text, text)
    shown = [words(html) for html, _, _ in first.options]
    assert sorted(each for each in shown if not each.startswith("A tie")) == sorted(labels)
    assert first.right_options() == labels[:1]
    assert first.group.startswith(title) and second.group != first.group


def test_a_chinese_item_has_no_english(export):
    for question in export(CHINESE, options=["--variants", 1]):
        shown = [question.html, question.solution, *(feedback for *_, feedback in question.ranges)]
        assert "保留 4 位小数" in question.html
        assert not re.search("[a-z]{3}", re.sub(r"\\\(.*?\\\)", "", words(" ".join(shown))))


def test_a_spec_that_fails_is_left_out(export):
    invalid = coin("x = { value = 0.5, choices = [0.5, 1.5] }")
    assert export(invalid, options=["--variants", 2], status=1) is None
    assert len(export(SCREENING.replace("0.38", "0.39"), invalid, status=1)) == 1


def test_a_bank_is_the_same_each_time_and_never_replaces_another_file(site, tmp_path):
    arguments = ["export", saved(tmp_path, SCREENING), "--to", site, "--variants", 1, "--out"]
    assert run(*arguments, tmp_path / "a") == run(*arguments, tmp_path / "b") == 0
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    start = b"\x89PNG" if site == "canvas" and find_spec("typst") else b"<"
    assert getattr(sites, site)(tmp_path / "a")[1].pictures[0].startswith(start)
    assert run(*arguments, tmp_path / "a", "--seed", 1) == 0
    (tmp_path / "b").write_text("mine")
    assert run(*arguments, tmp_path / "b") == 2 and (tmp_path / "b").read_text() == "mine"


@pytest.mark.parametrize(
    ("ask", "right", "wrong"),
    [
        ("P(d < 7)", ["1", "1.0", "1.0000", "1,0000"], ["1/2", "1%", "1,000", "1-0.4", "1,5"]),
        ("P(d = 7)", ["0", "0.0000"], ["1/2", "none", "0,5", "38%"]),
        ("E(d) + 11.5", ["15", "15.00"], ["1,5", "15/2", "15%", "15!", "15^2"]),
        ("6^4", ["1296", "1,296", "1 296"], ["1296/5", "1.296"]),
        ("-2 * E(d)", ["-7"], ["-7/2", "7"]),
        ("2 + P(d = 1)^6", ["2.000", "2", "2.00002"], ["2/3", "2,000"]),
        ("P(a)", ["0.4", ".4", "0.4000", "0.40001"], ["0.4%", "4/10", "40", "0.004"]),
        ("10 * E(d) + P(a)", ["35.4"], ["35.4%", "35"]),
    ],
)
def test_no_wrong_answer_earns_marks_however_it_is_typed(export, ask, right, wrong):
    (question,) = export(f'{DIE}[[question]]\nask = "{ask}"')
    assert [typed for typed in right + wrong if question.mark(typed)[0]] == right


@pytest.mark.parametrize(
    "statement",
    [
        r"Prizes of {\$1, \$2}, worth $X$.",
        r"The set {a, **b**} has $n$ members.",
        r"An open { brace, *and* $\frac{1}{2}$.",
        r"Answer yes (y) or no (n): ( ), as in A:(1), with $f(n)$.",
        r"See [this](https://example.org/$$) for $X$.",
    ],
)
def test_the_authors_text_comes_through_the_sites_filters(export, statement):
    (question,) = export(f"statement = '{statement}'\n{DIE}[[question]]\nask = 'P(a)'")
    plain = re.sub(r"(?<!\\)\$([^$]+)\$", r"\\(\1\\)", re.sub(r"[*\[]|\]\(.*?\)", "", statement))
    assert words(question.html).startswith(plain.replace(r"\$", "$"))


def test_a_formula_with_an_open_brace_spoils_no_tag(export):
    statement = r"$\{ a$ *and* $\frac{1}{2}$"
    (question,) = export(f"statement = '{statement}'\n{DIE}[[question]]\nask = 'P(a)'")
    assert "<em>and</em>" in question.html


def test_problems_and_questions_with_like_names_stay_apart(export):
    long = "x" * 150
    titles = ["n<3", "n<4", "n＜4", "Café", "cafe", f"{long}1{long}", f"{long}2{long}"]
    text = coin("x = { value = 0.1, choices = [0.1, 0.3] }", question='ask = "P(A)"\nid = "a"')
    text += '[[question]]\nask = "P(not A)"\nid = "A"'
    questions = export(*(f'title = "{t}"\n{text}' for t in titles), options=["--variants", 2])
    groups = {normalize("NFKD", q.group).encode("ascii", "ignore").lower() for q in questions}
    assert len(groups) == 14 and all(q.name.count("·") == 2 for q in questions)


def table(rows, columns):
    names = [f"f{n}" for n in range(columns)]
    cells = [["yes" if r % 3 else "no", *(f"{c}v{r * r % 7}" for c in names)] for r in range(rows)]
    ask = ", ".join(f"{name}v1" for name in names)
    return (
        f"[data]\ncolumns = {['kind', *names]}\nrows = {cells}\n"
        f'[naive_bayes]\nclass = "kind"\n[[question]]\nask = "P(yes | {ask})"\n'
        f'remark = "{"A long remark. " * 600}"'
    )


def test_a_long_item_keeps_its_data_and_its_answer(export, site, capsys):
    (question,) = export(table(50, 12))
    assert "f11v4" in question.html and 'class="answer"' in question.solution
    is_cut = "left out for want of room" in question.solution
    assert is_cut == ("shortened" in capsys.readouterr().err) == (site == "canvas")


def test_a_text_that_canvas_would_drop_is_not_exported(export, site, capsys):
    long = f'statement = "{"Words. " * 2400}"\n{DIE}[[question]]\nask = "P(a)"'
    is_canvas = site == "canvas"
    assert len(export(long, SCREENING, status=2 * is_canvas)) == 3 - is_canvas
    assert ("too many characters for Canvas" in capsys.readouterr().err) == is_canvas


def test_having_options_does_not_mark_what_cannot_be_determined(export):
    facts = '[facts]\nevents = ["A", "B"]\nknown = ["P(A) = 0.3"]\n[[question]]\nask = "P(not A)"\n'
    assert not export(facts)[0].options
    assert all(q.options for q in export(facts + '[[question]]\nask = "P(B)"'))
