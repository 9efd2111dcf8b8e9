import pytest

import bayesspec
from bayesspec.cli import main
from bayesspec.publish.preview import Preview
from tests.browser import PHONE, faults
from tests.formats.samples import HOSTILE
from tests.marking.papers import SCREENING, write_exam

HINTED = SCREENING.replace("marks = 3", 'hint = "Divide by the answer to question 1."')


def report(folder, path, *options):
    out = folder / "out"
    return main(["report", str(path), "--out", str(out), "--edition", "practice", *options]), out


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "test.bayes.toml").write_text(HINTED, "utf-8")
    return tmp_path / "test.bayes.toml"


def test_a_student_practises_by_keyboard(browser, spec, tmp_path):
    assert report(tmp_path, spec, "--variants", "3")[0] == 0
    page, noticed = browser.new_page(viewport={"width": PHONE, "height": 700}), []
    page.on("request", lambda request: noticed.append(request.url))
    page.on("console", lambda message: noticed.append(message.text))
    page.on("pageerror", lambda error: noticed.append(error))
    page.goto(url := (tmp_path / "out/test.practice.html").as_uri())

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.innerText")

    def answered(text):
        page.get_by_role("textbox", name="question 2").fill(text)
        press("Enter")
        return page.get_by_role("status").nth(1).inner_text()

    def numbers():
        statement = page.locator("p:visible", has_text="Of all people").inner_text()
        return [int(word[:-1]) for word in statement.split() if word.endswith("%")]

    rate, hit, alarm = first = numbers()
    right = f"{rate * hit}/{rate * hit + (100 - rate) * alarm}"
    assert "Answer" not in page.inner_text("body")
    assert "the condition is the wrong way round" in answered(f"{hit}%")
    assert "Divide by the answer" in press("Tab", "Tab", "Enter")
    assert "Answer" not in press("Tab", "Enter")
    assert answered(right) == "Right."
    assert "cannot be read" in answered("0.3 or 0.4")
    button = page.locator(".exercise").nth(1).get_by_role("button", name="Show the")
    while button.count():
        button.click()
    assert "Answer." in press()
    page.get_by_role("button", name="Another variant").last.click()
    assert press().startswith("Variant 2 of 3")
    assert numbers() != first
    assert answered(right).startswith("Not right.")
    assert noticed == [url]
    page.close()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_sheet_fits_a_phone_and_takes_a_tap_on_an_option(browser, tmp_path, language):
    status, out = report(tmp_path, write_exam(tmp_path), "--variants", "2", "--lang", language)
    assert status == 0
    assert [path.name for path in out.glob("exam*")] == ["exam.practice.html"]
    assert 'href="exam.practice.html"' in (out / "index.html").read_text("utf-8")
    assert faults(browser, out / "exam.practice.html") == []
    page = browser.new_page()
    page.goto((out / "exam.practice.html").as_uri())
    assert (page.get_by_role("textbox").count(), page.get_by_role("link").count()) == (5, 0)
    are_right = []
    for option in page.locator("li:visible").all():
        option.click()
        are_right.append(page.locator(".reply .is-right").count())
    assert sorted(are_right) == [0, 0, 0, 1]
    page.close()


def test_a_specs_text_stays_text(browser, tmp_path):
    text = f"""
        group.x.outcomes = ['''{(state := "</script><script>alert(1)</script>'>")}''', "b"]
        [[question]]
        id = "<b>'"
        ask = "argmax(x)"
        hint = '''{HOSTILE}'''
    """
    bayesspec.loads(text).solve(edition="practice").save(path := tmp_path / "a.html")
    assert faults(browser, path) == []
    page = browser.new_page()
    page.goto(path.as_uri())
    page.get_by_role("textbox").fill(f"b, {state}")
    page.keyboard.press("Enter")
    assert page.get_by_role("status").inner_text() == "Right."
    page.close()


def test_a_rosters_forms_are_not_given_away_and_its_papers_stay(spec, tmp_path):
    (roster := tmp_path / "class.csv").write_text("student\na\nb\n")
    status, out = report(tmp_path, spec, "--roster", str(roster), "--edition", "student")
    papers = sorted(out.glob("*.student.html"))
    assert (status, len(papers)) == (0, 2)
    assert "Of all people 3%" in (page := (out / "test.practice.html").read_text("utf-8"))
    assert page.count('<div class="form">') == 1
    assert report(tmp_path, spec, "--variants", "3", "--seed", "5")[0] == 0
    assert report(tmp_path, spec, "--variants", "3", "--seed", "5", "--check")[0] == 0
    assert sorted(out.glob("*.student.html")) == papers


def test_too_many_variants_are_refused(spec, tmp_path, capsys):
    spec.write_text(HINTED.replace("to = 0.09", "to = 0.2"), "utf-8")
    status, out = report(tmp_path, spec, "--variants", "101")
    assert (status, list(out.glob("test*"))) == (2, [])
    assert "at most 100 variants" in capsys.readouterr().err


def test_the_preview_shows_it(spec):
    preview = Preview([spec], [], None, None)
    assert "test.practice.html" in preview.page("index.html", preview.stamp("index.html"))
    name = "test.practice.html"
    assert "Variant 3 of 3" in preview.page(name, preview.stamp(name))
