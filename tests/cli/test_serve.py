import re
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from tests.browser import chromium
from tests.samples import BROKEN, RIGHT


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
