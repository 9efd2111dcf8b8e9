import os
import shutil

import pytest

from bayesspec.figures import scatter
from tests.figures.reading import assert_tidy, coordinates
from tests.figures.samples import SAMPLES, random_inputs

# A font's line box is taller than its letters, so each box is trimmed to one em.
MEASURE = """() => [...document.querySelectorAll("svg")].map(svg => {
  const box = (element, em) => {
    const r = element.getBoundingClientRect(), turned = element.hasAttribute("transform");
    const dx = em && turned ? (r.width - em) / 2 : 0, dy = em && !turned ? (r.height - em) / 2 : 0;
    return [r.left + dx, r.top + dy, r.right - dx, r.bottom - dy];
  };
  const shown = [...svg.querySelectorAll("text")]
    .filter(text => getComputedStyle(text).visibility === "visible");
  return [box(svg), shown.map(t => [t.textContent, box(t, +t.getAttribute("font-size"))])];
})"""
PLACES = """() => [...document.querySelectorAll("[data-at],[data-through]")].map(part =>
  ["x", "y", "transform", "d"].map(name => part.getAttribute(name) ?? "").join(" ")).join(" ")"""


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def show(browser, drawings):
    page = browser.new_page()
    head = f"<style>{drawings[0].style}</style><script>{drawings[0].script}</script>"
    page.set_content(head + "".join(drawing.svg for drawing in drawings))
    return page


@pytest.mark.parametrize("font", ["", "DejaVu Sans"])
def test_real_text_neither_overlaps_nor_is_cut_off(browser, font):
    drawings = [figure.draw(given) for figure in SAMPLES for given in SAMPLES[figure]]
    drawings += [f.draw(given) for seed in range(8) for f, given in random_inputs(seed).items()]
    page = show(browser, list(filter(None, drawings)))
    if font:
        page.add_style_tag(content=f"text {{font-family: '{font}'}}")
    measured = page.evaluate(MEASURE)
    assert len(measured) > 80
    for frame, boxes in measured:
        assert_tidy(frame, boxes)


def test_three_axes_turn_by_key_and_by_drag_and_come_home(browser):
    page = show(browser, [scatter.draw(SAMPLES[scatter][2])])

    def at_home():
        return coordinates(page.evaluate(PLACES)) == pytest.approx(still, abs=0.3)

    still = coordinates(page.evaluate(PLACES))
    assert page.locator(".bs-hint").is_visible()
    page.keyboard.press("Tab")
    for key in ["ArrowDown"] * 5 + ["ArrowLeft"] * 30:
        page.keyboard.press(key)
        assert_tidy(*page.evaluate(MEASURE)[0])
    assert not at_home()
    page.keyboard.press("Home")
    assert at_home()
    page.mouse.move(150, 150)
    page.mouse.down()
    page.mouse.move(220, 160)
    page.mouse.up()
    assert not at_home()
    page.emulate_media(media="print")
    assert not page.locator(".bs-hint").is_visible()
