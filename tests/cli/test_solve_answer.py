import pytest

from tests.samples import MODEL, RIGHT, WRONG, question

ASK = "P(carrier | positive)"


@pytest.mark.parametrize(
    ("answer", "status", "start"),
    [
        ("297/782", 0, "297/782 is right."),
        ("38%", 0, "38% is right, to the digits given."),
        ("0.4", 1, "Not quite. 0.4 is right only to one digit"),
        ("0.99", 1, "0.99 is not right.\n\n0.99 is P(positive | carrier)"),
        ("0.617", 1, "0.617 is not right."),
        ("undefined", 1, "undefined is not right."),
    ],
)
def test_the_verdict_comes_first(command, write_spec, answer, status, start):
    run = command("solve", write_spec(MODEL), "--ask", ASK, "--answer", answer)
    assert run.status == status
    assert run.out.startswith(start)
    assert "Bayes" in run.out


def test_it_is_in_the_language_of_the_spec(command, write_spec):
    run = command("solve", write_spec('lang = "zh"\n' + RIGHT), "--answer", "0.99")
    assert run.out.startswith("0.99 不正确。")
    assert "颠倒" in run.out


def test_the_one_question_keeps_what_it_supposes_but_not_what_it_expects(command, write_spec):
    spec = "[params]\nrate = 0.03\n" + WRONG.replace("0.03", '"rate"') + "with = { rate = 0.5 }\n"
    assert command("solve", write_spec(spec), "--answer", "99/104").status == 0


@pytest.mark.parametrize("spec", [MODEL, RIGHT + question("P(positive)")])
def test_an_answer_needs_its_question(command, write_spec, spec):
    run = command("solve", write_spec(spec), "--answer", "0.38")
    assert (run.status, run.out) == (2, "")
    assert "--ask" in run.err


@pytest.mark.parametrize("answer", ["", "0.3.8", "1/0", "{ a", "about a third"])
def test_an_answer_that_cannot_be_read_is_no_wrong_answer(command, write_spec, answer):
    run = command("solve", write_spec(RIGHT), "--answer", answer)
    assert (run.status, run.out) == (2, "")
    assert "--answer" in run.err


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        ("argmax(status | positive)", "healthy"),
        ("independent(carrier, positive)", "no"),
        ("dist(status)", '{ carrier = 0.03, healthy = "97/100" }'),
    ],
)
def test_answers_that_are_not_numbers(command, write_spec, ask, answer):
    assert command("solve", write_spec(MODEL), "--ask", ask, "--answer", answer).status == 0


def test_the_authors_reason_is_given_for_the_same_question(command, write_spec):
    path = write_spec(RIGHT + 'wrong = [{ answer = 0.99, why = "Most people are healthy." }]\n')
    run = command("solve", path, "--ask", "P(status = carrier | positive)", "--answer", "99%")
    assert run.out.index("Most people are healthy.") < run.out.index("wrong way round")


def test_a_bare_query_has_no_number_and_no_marks(command, write_spec):
    out = command("solve", write_spec(RIGHT), "--ask", "P(positive)").out
    assert "0.0782" in out
    assert "Question 1" not in out
    assert "mark" not in out


@pytest.mark.parametrize(
    ("ask", "answer", "status"),
    [
        *(("P(d = 1)", each, 1) for each in ("~0", "≈0.2", "～0", "~2e-1", "~0e9", "0.2", "0%")),
        *(("P(d = 1)", each, 0) for each in ("~0.17", "≈.167", "~17%")),
        *(("1 - P(d = 1)^4", each, 1) for each in ("~1", "~1.00", "~100%")),
        ("E(d)", "~4", 1),
        ("E(d^2)", "~15", 0),
        ("P(d < 4)", "~0.5", 0),
        ("dist(d < 2)", '{ true = "~0", false = "~1" }', 1),
        ("dist(d < 2)", '{ true = "~0.17", false = "~0.83" }', 0),
    ],
)
def test_a_student_cannot_choose_a_tolerance(command, write_spec, ask, answer, status):
    path = write_spec('[group.d]\noutcomes = "1..6"')
    assert command("solve", path, "--ask", ask, "--answer", answer).status == status
