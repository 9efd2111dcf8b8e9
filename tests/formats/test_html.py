import pytest

from bayesspec.core.errors import UsageError
from bayesspec.document import nodes as d
from bayesspec.formats import html, render
from tests.browser import chromium, faults
from tests.formats.samples import HOSTILE, SAMPLES, SVG, document, say


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    opened = browser.new_page()
    yield opened
    opened.close()


@pytest.mark.parametrize("name", SAMPLES)
def test_pages_fit_and_are_quiet(browser, tmp_path, name):
    (tmp_path / "a.html").write_text(html.page(SAMPLES[name]), "utf-8")
    assert faults(browser, tmp_path / "a.html") == []


def test_the_browser_check_notices_faults(browser, tmp_path):
    (tmp_path / "a.html").write_text('<p style="width:500px"><img src="a.png"><script>x</script>')
    found = " ".join(faults(browser, tmp_path / "a.html"))
    assert all(kind in found for kind in ("360 px: overflow", "request:", "error:"))


def test_hostile_text_shows_as_itself(page):
    page.set_content(html.page(SAMPLES["hostile"]))
    for place in ("title", "h1", "h2", ".aside", "th", "td", "caption", "figcaption", "pre"):
        assert page.locator(place).first.text_content() == HOSTILE
    assert page.locator("script").count() == 0


def test_a_full_stop_stays_with_its_formula(page):
    page.set_content(html.page(document(say(d.TeX("x"), "."))) + "<style>p { width: 0 }</style>")
    assert page.locator("p").bounding_box()["height"] < 40  # one line of 17 px text


def test_a_figures_script_is_included_once_and_runs(page):
    drawing = d.Drawing(
        SVG.format("a", "b"), 300, 80, script="window.runs = (window.runs || 0) + 1"
    )
    page.set_content(html.page(document(*[d.Figure(drawing, "")] * 2)))
    assert page.evaluate("window.runs") == 1


def test_brackets_stretch_with_no_maths_font(page):
    written = html.page(document(say(d.TeX(r"\binom{10}{3}", display=True))))
    page.set_content(written + '<style>math { font-family: "Handout Brackets" !important }</style>')
    page.evaluate("document.fonts.ready")
    bracket, inside = (page.locator(tag).first.bounding_box()["height"] for tag in ("mo", "mfrac"))
    assert bracket > 0.85 * inside


def test_a_fragment_leaves_the_notebook_alone(page):
    notebook = "<h1>a</h1><p class='answer'>b</p><table><tr><td>c</table>"
    styles = """() => [...document.querySelectorAll("html, body, #n *")].map(e =>
        ["color", "font", "margin", "padding", "background"].map(k => getComputedStyle(e)[k]))"""
    page.set_content(f"<div id=n>{notebook}</div>")
    before = page.evaluate(styles)
    page.set_content(f"<div id=n>{notebook}</div>{html.fragment(SAMPLES['en'])}")
    assert page.evaluate(styles) == before


def test_portable_fragment():
    written = html.portable(SAMPLES["en"].blocks, "en", lambda picture: f"{picture.media_type}&")
    assert r"\(P(\text{carrier}) = 0.03\)" in written
    assert 'src="image/svg+xml&amp;"' in written
    assert 'src="image/png&amp;"' in written
    assert not any(tag in written for tag in ("<math", "<svg", "<style"))
    assert "\\(" not in html.portable([say(r"\(x\)")], "en", str)


def test_templates_can_be_replaced_extended_and_edited(tmp_path):
    (tmp_path / "custom.css").write_text("h1 { color: teal }")
    (tmp_path / "handout.html.j2").write_text(
        '{% extends "templates/handout.html.j2" %}'
        "{% block header %}<b>{{ title }}</b>{% endblock %}"
    )
    written = html.page(document(title="<i>"), tmp_path)
    assert "<b>&lt;i&gt;</b>" in written
    assert "color: teal" in written
    for word in ("one", "two"):
        (tmp_path / "handout.md.j2").write_text(word + " {{ title }}", "utf-8-sig")
        assert render(document(), "md", "a", tmp_path)["a.md"] == f"{word} Title\n".encode()


@pytest.mark.parametrize(
    "line",
    [
        "{% if %}",
        "{{ titel }}",
        "{{ title.__class__.__mro__ }}",
        "{{ 1 / 0 }}",
        '{% include "../x" %}',
    ],
)
def test_template_errors_name_file_and_line(tmp_path, line):
    (tmp_path / "handout.html.j2").write_text(f"fine\n{line}\n")
    with pytest.raises(UsageError, match=r"handout\.html\.j2:2: "):
        html.page(document(), tmp_path)


def test_a_folder_with_no_template_is_a_mistake(tmp_path):
    (tmp_path / "handout.html").write_text("")
    with pytest.raises(UsageError, match=r"did you mean `handout\.html\.j2`"):
        html.page(document(), tmp_path)
    with pytest.raises(UsageError, match="no templates folder"):
        html.page(document(), tmp_path / "none")
