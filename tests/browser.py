"""A real browser for tests: does a page fit, stay quiet and stay off the network?"""

import os
import shutil
from contextlib import contextmanager

import pytest

PHONE, DESKTOP = 360, 1280
# What sticks out of the window, and what hides content behind a scroll bar of its own.
# A wide figure may scroll, rather than shrink past reading.
OVERFLOW = """() => [...document.querySelectorAll("html, body *:not(.drawing, .drawing *)")]
.filter(e => {
    const box = e.getBoundingClientRect();
    const scrolls = e === document.documentElement || getComputedStyle(e).overflowX === "auto";
    return box.width && (box.right > document.documentElement.clientWidth + 1 || box.left < -1
        || scrolls && e.scrollWidth > e.clientWidth + 1);
}).slice(0, 3).map(e => `overflow: <${e.localName}> ${e.textContent.slice(0, 60)}`)"""


@contextmanager
def chromium():
    """Skips the test where there is no browser, except in CI."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    if not os.environ.get("CI"):
        pytest.importorskip("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser
        finally:
            browser.close()


def faults(browser, path, widths=(PHONE, DESKTOP)):
    """What is wrong with the page in this file. Any request is noted and stopped."""
    found, url = [], path.resolve().as_uri()

    def on_request(route):
        if route.request.is_navigation_request() and route.request.url.startswith("file:"):
            route.continue_()
        else:
            found.append(f"request: {route.request.url}")
            route.abort()

    page = browser.new_page()
    try:
        page.route("**/*", on_request)
        page.on("console", lambda m: m.type == "error" and found.append(f"console: {m.text}"))
        page.on("pageerror", lambda error: found.append(f"error: {error}"))
        page.on("dialog", lambda dialog: (found.append("a script ran"), dialog.dismiss()))
        page.goto(url)
        for width in widths:
            page.set_viewport_size({"width": width, "height": 800})
            found += [f"{width} px: {fault}" for fault in page.evaluate(OVERFLOW)]
    finally:
        page.close()
    return found
