"""The project's own problems, as handouts."""

import re

import pytest

from bayesspec.check.verdicts import check_file
from bayesspec.formats import html, text
from bayesspec.handout.handout import Handout
from tests.browser import chromium, faults
from tests.samples import LIBRARY, ROOT

CHINESE = [path for path in LIBRARY if path.name.endswith("-zh.bayes.toml")]


def test_every_page_fits_a_phone_and_a_desktop_and_needs_no_network(command, folder):
    assert command("report", ROOT / "specs", "--format", "html").status == 0
    command("report", *CHINESE[:6], "--format", "html", "--edition", "student", "--edition", "key")
    pages = sorted(folder.glob("reports/*.html"))
    assert len(pages) > len(LIBRARY) >= 25
    with chromium() as browser:
        assert {page.name: found for page in pages if (found := faults(browser, page))} == {}


@pytest.mark.parametrize("path", LIBRARY, ids=lambda path: path.name)
def test_every_edition_comes_in_both_languages(path):
    verdict = check_file(path)
    for language, tag in [("en", "en"), ("zh", "zh-Hans")]:
        handout = Handout(verdict, language)
        for edition in ("solution", "student", "key"):
            assert f'<html lang="{tag}">' in html.page(handout.document(edition))


@pytest.mark.parametrize("path", CHINESE, ids=lambda path: path.name)
def test_a_chinese_handout_has_no_english_of_ours(path):
    handout = text.render(Handout(check_file(path)).document())
    source = re.sub(r"(?m)^(tags|ask) = .*|^#.*", "", path.read_text("utf-8"))
    symbols = {"exp", "min", "max", "Cov", "log"}
    words = set(re.findall(r"[A-Za-z][a-z]{2,}", handout)) - symbols
    assert [word for word in words if word not in source] == []
