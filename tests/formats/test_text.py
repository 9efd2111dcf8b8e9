import subprocess
import sys

from bayesspec.document import nodes as d
from bayesspec.formats import text
from tests.formats.samples import HOSTILE, SAMPLES, cells, document, say


def test_chinese_takes_two_columns():
    table = d.Table(cells("厂", "p"), (cells("甲厂", "0.5"), cells("b", "1")), "lr")
    assert [line[4:] for line in text.blocks([table]).splitlines()] == [
        "厂      p",
        "─────────",
        "甲厂  0.5",
        "b       1",
    ]


def test_a_spec_cannot_drive_the_terminal():
    bad = "\x1b[2J\x9b\r\u202e"
    page = text.render(document(say(bad, d.TeX(bad)), d.Verbatim(bad), title=bad))
    assert not set(page) & set("\x1b\x9b\r\u202e")


def test_content_and_colour():
    assert "= 0.03 × 0.99 + 0.97 × 0.05 = 0.0782" in text.render(SAMPLES["en"])
    assert text.render(SAMPLES["hostile"]).startswith(HOSTILE)
    assert text.render(SAMPLES["en"], colour=True).startswith("\x1b[1mThe carrier test\x1b[0m")


def test_nothing_heavy_is_imported():
    code = "import sys, bayesspec.formats.text; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jinja2", "latex2mathml", "markdown_it", "typst", "docx"} & set(loaded)
