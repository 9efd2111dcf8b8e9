"""What solutions say of scores, tests, decisions, paths and factors."""

import random
import re
from itertools import product

import pytest

import bayesspec
from bayesspec.check.verdicts import check_file
from bayesspec.document.nodes import Figure
from bayesspec.formats.text import render
from bayesspec.handout.handout import Handout
from bayesspec.variants.forms import with_stamp
from tests.samples import MODEL, ROOT, question
from tests.solve.test_separation import random_case

TEXTS = """
data.columns = ["text", "kind"]
data.rows = [["a a b", "spam"], ["b c", "ham"], ["c c", "ham"]]
naive_bayes = { class = "kind", multinomial = ["text"], smoothing = 1 }
"""
CHAIN = """
group.A.p = "1/2"
table.B = { given = "A", p = { true = "1/2", false = "1/4" } }
table.C = { given = "B", p = { true = "2/3", false = "1/3" } }
table.D = { given = "C", p = { true = 1, false = "1/2" } }
table.spare = { given = "A", p = { true = 1, false = 0 } }
"""


@pytest.fixture
def told(tmp_path):
    def text(spec, edition="solution", **options):
        (path := tmp_path / "t.bayes.toml").write_text(spec, "utf-8")
        verdict = check_file(path)
        assert not verdict.faults
        return " ".join(render(Handout(verdict, **options).document(edition)).split())

    return text


def captions(blocks):
    for block in blocks:
        yield from (
            [block.caption] if isinstance(block, Figure) else captions(getattr(block, "blocks", ()))
        )


def test_a_score_is_one_product_of_counts(told):
    text = told(TEXTS + question('argmax(kind | text = "a z c")'), extent="brief")
    assert "1/3 × (2 + 1) / (3 + 3) × (0 + 1) / (3 + 3) = 1/36" in text
    assert "2/3 × (0 + 1) / (4 + 3) × (3 + 1) / (4 + 3) = 8/147" in text
    assert "z is not in the vocabulary" in text
    assert text.endswith("Since 0.054422 > 0.027778, the most probable class is ham.")


def test_a_log_score_is_a_sum(told):
    text = told(TEXTS + question('ln(score(spam | text = "a a"))'))
    assert "ln(1/3) + 2 × ln((2 + 1) / (3 + 3)) ≈ −1.0986 − 1.3863 ≈ −2.4849" in text


@pytest.mark.parametrize(
    "form", ["argmax(kind | {})", "P(ham | {})", "dist(kind | {})", "score(ham | {})"]
)
def test_logs_apply_unless_a_score_is_zero(told, form):
    asked = question(form.format('text = "a c"'), method='"logs"')
    assert "ln(2/3) + ln(" in told(TEXTS + asked)
    unsmoothed = bayesspec.loads(TEXTS.replace("smoothing = 1", "smoothing = 0") + asked)
    assert [fault.code for fault in unsmoothed.check().faults] == ["unsupported"]


def test_a_test_tells_of_new_values_and_ties(told):
    spec = TEXTS.replace('multinomial = ["text"]', 'prior = "uniform"')
    spec += 'evaluation.rows = [["new", "ham"], ["c c", "ham"], ["b c", ""]]'
    text = told(spec + question("recall(ham)"))
    assert "never has text = new" in text
    assert "row 1 is tied" in text
    assert "Rows with no class are not tested (1 here)" in text
    assert "spam 0 0 0 ham 1 1 2" in text
    assert "TP / (TP + FN) = 1 / (1 + 1)" in text
    sheet = told(spec + question("recall(ham)"), "student")
    assert "new ham" in sheet
    assert "TP" not in sheet


def test_a_long_test_has_a_short_solution_and_each_figure_once():
    document = Handout(check_file(ROOT / "specs/naive-bayes/leaves.bayes.toml")).document()
    assert "These are the 2 rows that are misclassified" in render(document)
    assert ["region" in caption for caption in captions(document.blocks)] == [True, True]


def test_the_stamp_of_a_form_follows_the_test_file(tmp_path):
    (path := tmp_path / "t.bayes.toml").write_text(TEXTS + 'evaluation.file = "t.csv"')
    stamps = set()
    for kind in ("ham", "spam"):
        (tmp_path / "t.csv").write_text(f"text,kind\na,{kind}\n")
        stamps.add(with_stamp("ABC", [verdict := check_file(path)]))
    assert len(stamps) == 2
    assert tmp_path / "t.csv" in verdict.source.folders.sought


def test_a_decision_compares_the_risks(told):
    losses = '[decision]\ngiven = "status"\nloss.go = { carrier = 20, healthy = 0 }\n'
    spec = MODEL + losses + "loss.stay = { carrier = 0, healthy = 1 }\n" + question("decide()")
    text = told(spec)
    assert "R(go) = 20P(carrier) = 20 × 0.03 = 0.6" in text
    assert "Since 0.6 < 0.97, the action of least risk is go." in text
    assert "go 20 0 stay 0 1" in told(spec, "student")


@pytest.mark.parametrize("seed", range(40))
def test_the_paths_shown_settle_the_question(seed):
    for problem, query, expected in random_case(seed):
        step = problem.explain(problem.bind(query).expr).result
        assert (step.rule.key, step.value) == ("graph.separation", expected)
        assert all(len(set(path.nodes)) == len(path.nodes) for path in step.detail.paths)


def test_a_dense_graph_gets_one_open_path_or_the_moral_graph(told):
    layers = [["s"], *([f"{name}{n}" for n in range(3)] for name in "abcd"), ["t"]]
    edges = [f"{', '.join(a)} -> {', '.join(b)}" for a, b in zip(layers, layers[1:], strict=False)]  # noqa: RUF007
    spec = f"graph.edges = {edges}"
    assert "s → a₀ → b₂ → c₀ → d₀ → t is open" in told(spec + question("separated(s, t | b0, b1)"))
    assert "only s, a₀, a₁ and a₂" in told(spec + question("separated(s, t | b0, b1, b2)"))


def test_elimination_follows_each_question_s_order(told):
    asked = [question("P(A | D)", method='"elimination"', order=o) for o in ('["C"]', '["B", "C"]')]
    first, second = told(CHAIN + "".join(asked)).split("Question 2")
    assert re.findall(r"Sum out (\w)", first + second) == list("CBBC")
    assert "2/3 × 1 + 1/3 × 1/2 = 5/6" in first
    assert "its factor sums to 1" in first
    assert "(3/8) / (3/8 + 17/48) = 18/35" in second


@pytest.mark.parametrize(
    "ask, keys, code",
    [
        ("P(A | D)", {"order": '["B"]'}, "schema"),
        ("P(A | D)", {"method": '"elimination"', "order": '["b"]'}, "unknown-name"),
        ("P(A | D)", {"method": '"elimination"', "order": '["B", "B"]'}, "schema"),
        ("P(A | D)", {"method": '"elimination"', "order": '["D"]'}, "schema"),
        ("P(A | C or D)", {"method": '"elimination"'}, "unsupported"),
    ],
)
def test_elimination_refuses_what_it_cannot_follow(ask, keys, code):
    [fault] = bayesspec.loads(CHAIN + question(ask, **keys)).check().faults
    assert fault.code == code


@pytest.mark.parametrize("seed", range(12))
def test_elimination_agrees_with_the_solver_on_random_networks(told, seed):
    rng, names, lines = random.Random(seed), [f"v{n}" for n in range(7)], []
    for n, name in enumerate(names):
        parents = rng.sample(names[:n], min(n, rng.randint(0, 3)))
        start = f"table.{name}" if parents else f"group.{name}"
        lines += [f"{start}.given = {parents}"] * bool(parents)
        for states in product("xyz", repeat=len(parents)):
            key = ".".join([start, "counts", *states])
            lines += [f"{key}.{state} = {rng.randint(1, 5)}" for state in "xyz"]
    for form in ("P({} = x | {} = y, {} = z)", "dist({} | {} = x)", "argmax({})", "P({} != {})"):
        ask = form.format(*rng.sample(names, 3))
        lines.append(question(ask, method='"elimination"'))
    # A step that disagreed with the solver would raise, and one that gave up would be a fault.
    assert told("\n".join(lines)).count("Write the joint distribution") == 4


def test_a_query_from_python_is_told_like_a_question():
    assert "A → B → C is blocked" in str(bayesspec.loads(CHAIN).solve("separated(A, C | B)"))
    assert "all words" in str(bayesspec.loads(TEXTS).solve('P(ham | text = "c")'))


@pytest.mark.parametrize("pair", ["elm, willow", "elm, elm", "birch, elm"])
def test_the_options_for_a_count_are_counts(pair):
    problem = bayesspec.load(ROOT / "specs/naive-bayes/leaves.bayes.toml")
    text = str(problem.solve(f"confusion({pair})", choices=6))
    options = re.findall(r"^ *[A-F]\. (.*)", text, re.M)
    assert list(map(str.isdigit, options)) == [True] * 6
