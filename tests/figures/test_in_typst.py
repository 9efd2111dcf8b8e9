import shutil
import subprocess

import pytest

from bayesspec.figures import venn

typst = pytest.importorskip("typst")


def has_chinese_font():
    return shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"])


@pytest.mark.parametrize("labels", [("6", "9"), ("10⁻⁶", "10⁻⁹"), ("甲", "乙")])
def test_typst_prints_real_glyphs(tmp_path, labels):
    """Missing glyphs would come out alike, as boxes or as nothing."""
    if "甲" in labels and not has_chinese_font():
        pytest.skip("no Chinese font is installed")
    source = tmp_path / "page.typ"
    source.write_text('#set page(width: auto, height: auto)\n#image("figure.svg")')
    pictures = set()
    for label in labels:
        (tmp_path / "figure.svg").write_bytes(venn.draw(venn.Venn((label, ""))).svg.encode())
        pictures.add(typst.compile(str(source), format="png", ppi=72))
    assert len(pictures) == 2
