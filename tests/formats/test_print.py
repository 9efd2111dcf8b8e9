import io
import re
import shutil
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest

from bayesspec.core.errors import UsageError
from bayesspec.document import nodes as d
from bayesspec.formats import render
from bayesspec.publish import output
from tests.formats.samples import HOSTILE, SAMPLES, SVG, N, document, p, say, section

docx = pytest.importorskip("docx")
typst = pytest.importorskip("typst")


def made(handout, format):
    return render(handout, format, "a")[f"a.{format}"]


def pdf_text(handout, *options):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    command = ["pdftotext", *options, "-", "-"]
    return subprocess.check_output(command, input=made(handout, "pdf")).decode()


def test_text_never_becomes_typst_code():
    written = re.sub(r"\s", "", pdf_text(SAMPLES["hostile"], "-raw"))
    assert written.count(HOSTILE.replace(" ", "")) == repr(SAMPLES["hostile"]).count(repr(HOSTILE))


def test_nothing_crosses_the_margin():
    boxes = pdf_text(SAMPLES["oversized"], "-bbox")
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < (210 - 19) / 25.4 * 72


def test_no_step_is_torn_and_pages_are_numbered():
    chain = d.Equation(p("a"), (("=", N("1" * 40)),) * 5)
    steps = [section("step", "Opening", chain, say("Closing")) for _ in range(15)]
    pages = pdf_text(document(*steps)).split("\f")[:-1]
    assert len(pages) > 2
    for number, page in enumerate(pages, 1):
        assert page.count("Opening") == page.count("Closing") > 0
        assert f"Page {number} of {len(pages)}" in page


def test_a_step_longer_than_a_page_is_all_there():
    chain = d.Equation(p("a"), tuple(("=", N(f"{k}" * 20)) for k in range(100, 200)))
    written = pdf_text(document(section("step", "Long", chain)))
    assert all(f"{k}" * 20 in written for k in range(100, 200))


@pytest.mark.parametrize(
    ("block", "format"),
    [
        (say("甲"), "pdf"),
        (d.Equation(p("甲")), "pdf"),
        *((d.Figure(d.Drawing(SVG.format("甲", ""), 300, 80), ""), f) for f in ("pdf", "docx")),
    ],
)
def test_no_empty_boxes(monkeypatch, block, format):
    bare = typst.Fonts(include_system_fonts=False)
    monkeypatch.setattr("bayesspec.formats.typesetter._fonts", lambda: bare)
    monkeypatch.setattr("bayesspec.formats.typesetter._drawable", set())
    monkeypatch.setattr("bayesspec.formats.typesetter._this_thread", SimpleNamespace())
    with pytest.raises(UsageError, match=r"`甲`.*fonts-noto-cjk"):
        made(document(block), format)
    assert made(SAMPLES["en"], format)


@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_a_broken_picture_is_reported(format):
    with pytest.raises(UsageError, match="image"):
        made(document(say(d.Picture(b"\x89PNG\r\n\x1a\n", "image/png", ""))), format)


@pytest.mark.parametrize(("format", "module"), [("pdf", "typst"), ("docx", "docx")])
def test_a_missing_extra(monkeypatch, format, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UsageError, match="pip install typst pypdf python-docx"):
        made(document(), format)


def test_word_has_real_headings_equations_and_figures(tmp_path):
    output.write(tmp_path, render(SAMPLES["en"], "docx", "a"))
    file = docx.Document(tmp_path / "a.docx")
    headings = [each.text for each in file.paragraphs if each.style.name == "Heading 1"]
    assert headings[:2] == ["Given", "Question 1\t4 marks"]
    assert "297" in file.element.xpath("//m:oMathPara//m:f/m:num//m:t/text()")
    assert len(file.inline_shapes) == 2
    opening = next(each for each in file.paragraphs if each.text.startswith("2. Bayes"))
    assert opening.paragraph_format.keep_with_next
    assert file.tables[0].cell(1, 4).text == "0.3798"


def test_word_shows_hostile_text_as_itself():
    file = docx.Document(io.BytesIO(made(SAMPLES["hostile"], "docx")))
    assert file.paragraphs[0].text == file.tables[0].cell(0, 0).text == HOSTILE


def test_another_process_writes_the_same_bytes():
    code = (
        "import sys; from tests.formats.test_print import *\n"
        "for f in 'md html pdf docx'.split(): sys.stdout.buffer.write(made(SAMPLES['en'], f))"
    )
    ours = [made(SAMPLES["en"], format) for format in ("md", "html", "pdf", "docx")]
    root = __file__.rpartition("tests")[0]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root) == b"".join(ours)
    assert {entry.date_time[0] for entry in zipfile.ZipFile(io.BytesIO(ours[3])).infolist()} == {
        1980
    }


def test_pictures_drawn_together_each_get_their_own_png():
    typesetter = pytest.importorskip("bayesspec.formats.typesetter")
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="{}0" height="9pt"/>'
    pictures = {w: d.Picture(svg.format(w).encode(), "image/svg+xml", "") for w in range(10, 35)}
    pngs = typesetter.pngs(pictures.values(), 72)
    widths = [int.from_bytes(pngs[picture.content][16:20]) for picture in pictures.values()]
    assert widths == sorted(set(widths))
