import re
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from tests.browser import chromium
from tests.samples import BROKEN, MODEL, RIGHT, question


@pytest.fixture
def port(write_spec, folder):
    write_spec('title = "Before"\n' + RIGHT)
    (folder / "private.html").write_text("private")
    arguments = [sys.executable, "-m", "bayesspec", "serve", "--port", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())[1])
        finally:
            server.terminate()


def get(port, path, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=20)
    try:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def test_only_handouts_are_served_and_only_to_this_machine(port):
    assert "problem.student.html" in get(port, "/")[1]
    assert "0.3798" in get(port, "/problem.key.html")[1]
    for path in ["/private.html", "/problem.bayes.toml", "/../private.html", "/%2e%2e/x?stamp"]:
        assert get(port, path)[0] == 404
    assert get(port, "/", Host="example.org")[0] == 403


def test_a_change_to_a_data_file_changes_the_page(port, write_spec, folder):
    write_spec('[data]\nfile = "rows.csv"\n[[question]]\nask = "P(a)"', "table")
    assert "no file" in get(port, "/table.html")[1]
    before = get(port, "/table.html?stamp")
    (folder / "rows.csv").write_text("kind\na\nb\nb\nb\n")
    assert get(port, "/table.html?stamp") != before
    assert "0.25" in get(port, "/table.html")[1]


def test_the_page_follows_the_spec_through_an_error(port, write_spec):
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/problem.html")
        assert page.title() == "Before"
        write_spec(BROKEN)
        page.get_by_text("not-a-partition").wait_for()
        write_spec('title = "After"\n' + RIGHT)
        page.get_by_role("heading", name="After").wait_for()
        assert page.title() == "After"


LONG = MODEL + "".join(question(f"{n} * P(positive)") for n in range(2, 12))


def test_a_wrong_answer_is_always_in_view_and_gives_the_student_no_value(port, write_spec):
    write_spec(LONG + question("P(carrier | positive)", expect="0.99"))
    with chromium() as browser:
        page = browser.new_page()
        for name, has_values in (("problem.student.html", False), ("problem.html", True)):
            page.goto(f"http://127.0.0.1:{port}/{name}")
            assert bool(re.search(r"297|782|0\.379", page.inner_text("body"))) == has_values
            for share in (0, 0.5, 1):
                page.evaluate(f"scrollTo(0, {share} * document.body.scrollHeight)")
                box = page.get_by_role("alert").bounding_box()
                assert 0 <= box["y"] <= page.viewport_size["height"] - box["height"] + 1


def test_an_error_in_one_question_gives_the_student_no_answer_to_another(port, write_spec):
    write_spec(MODEL + question("P(positive)") + question("P(nonsense)"))
    student = get(port, "/problem.student.html")[1]
    assert ("unknown-name" in student, "0.0782" in student) == (True, False)


def test_the_reader_keeps_their_place_through_an_error_and_a_deletion(port, write_spec):
    path = write_spec(LONG)
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/problem.html")
        page.evaluate("scrollTo(0, 1500)")
        write_spec(BROKEN)
        page.get_by_text("not-a-partition").wait_for()
        path.unlink()
        page.get_by_text("renamed or deleted").wait_for()
        assert get(port, "/problem.html")[0] == 404
        write_spec('title = "Mended"\n' + LONG)
        page.get_by_role("heading", name="Mended").wait_for()
        page.wait_for_load_state()
        assert page.evaluate("scrollY") == 1500
