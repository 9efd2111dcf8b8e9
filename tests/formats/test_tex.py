import random
import re
import shutil
import subprocess
from cmath import rect
from math import radians

import pytest

from bayesspec import loads
from bayesspec.document import maths as m
from bayesspec.document import nodes as d
from bayesspec.formats import render
from bayesspec.formats.maths.latex import COMMANDS
from bayesspec.formats.tex import tikz
from bayesspec.publish import output
from tests.figures import samples as figures
from tests.formats.samples import HOSTILE, SAMPLES, cells, document, png, say, section

COMMANDING = r"\input{leak} ^^5cinput{leak} \end{document} % # & ~ [ * ]"
AUTHORS = [r"\input{leak}", r"\text{\input{leak}}", "^^5cinput{leak}", r"\left\input leak \right."]


def source(handout):
    return render(handout, "tex", "a")["a.tex"].decode()


def body(handout):
    return source(handout).partition(r"\begin{document}")[2].rpartition(r"\end{document}")[0]


def everywhere(text):
    """A document with this text in every place that takes any."""
    formulas = [d.Formula(leaf(text)) for leaf in (m.Words, m.Digits)]
    blocks = (
        say(text, d.LineBreak(), text, *formulas, d.Styled("code", (text,))),
        say(d.Link(f"https://example.org/{text}", (text,)), d.TeX(text)),
        d.Table(cells(text), (cells(text),), "l", caption=(text,)),
        d.Listing(((say(text),),)),
        d.Verbatim(text),
        d.Heading((text,)),
        d.Blanks(((text, text),)),
        d.WritingSpace(1, text),
        d.Figure(figures.venn.draw(figures.venn.Venn((text[:12], "B"))), text),
        *(section(role, text, say(text), aside=text) for role in ("item", "part", "note")),
    )
    return d.Document(text, "en", blocks, text, text, heading=text, running=text)


def compiled(folder, text, engine=None):
    """The text of the PDF. TeX Live is large, so this is skipped without it, even in CI."""
    engine = engine or text.split("\n")[0].split()[-1]
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"{engine} is not on PATH")
    (folder / "a.tex").write_text(text, "utf-8")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "a.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-800:]
    return subprocess.check_output(["pdftotext", "-raw", folder / "a.pdf", "-"]).decode()


@pytest.mark.parametrize("text", [COMMANDING, HOSTILE, *AUTHORS])
def test_text_brings_no_command_comment_or_group(text):
    written = source(everywhere(text))
    assert not re.search(r"\\input|\^\^", written)
    assert written.count(r"\end{document}") == 1
    bare = re.sub(r"\\[^a-zA-Z]", "", body(everywhere(text)))
    assert bare.count("{") == bare.count("}")
    assert not re.search(r"(?m)^[^%\n]+%.|[#$]", bare)


def test_text_is_printed_as_it_is(tmp_path):
    (tmp_path / "leak.tex").write_text("SECRET")
    handout = everywhere(COMMANDING)
    handout = document(*handout.blocks, *(say(d.TeX(each)) for each in AUTHORS))
    printed = compiled(tmp_path, source(handout))
    assert "SECRET" not in printed
    assert COMMANDING.replace(" ", "") in re.sub(r"\s", "", printed)


def test_the_body_compiles_in_other_notes(tmp_path):
    nested = say("deep")
    for _ in range(8):
        nested = d.Listing(((nested,),))
    signs = say(" ".join(COMMANDS), d.Formula(m.row(*map(m.Sign, COMMANDS), m.Letter("ℝ"))))
    long = d.Table(cells("n"), tuple(cells(f"row{n}") for n in range(80)), "l")
    handout = document(*SAMPLES["en"].blocks, *SAMPLES["oversized"].blocks, nested, signs, long)
    output.write(tmp_path, render(handout, "tex", "a"))
    packages = re.search(r"(?m)^% (\\usepackage.*)", body(handout))[1]
    notes = rf"\documentclass{{book}}{packages}\begin{{document}}{body(handout)}\end{{document}}"
    printed = compiled(tmp_path, notes, "pdflatex")
    assert all(word in printed for word in ("0.3798", "deep", "row0", "row79"))


def test_chinese_compiles(tmp_path):
    output.write(tmp_path, render(SAMPLES["zh"], "tex", "a"))
    assert source(SAMPLES["zh"]).startswith("% !TeX program = xelatex\n")
    assert "0.3798" in compiled(tmp_path, source(SAMPLES["zh"]))


def test_english_needs_only_pdflatex():
    spec = '[[question]]\ntext = "λ ≤ 10⁻³ — “café”"\nask = "1/3"'
    assert loads(spec).solve().render("tex").startswith(b"% !TeX program = pdflatex\n")


def test_pictures_have_a_folder_that_tex_can_name(tmp_path):
    with_picture = document(say(d.Picture(png(), "image/png", "grey")))
    files = render(with_picture, "tex", r"a} 5%\x")
    main, picture = files
    assert re.fullmatch(r"[\w.+-]+/1\.png", picture)
    assert rf"\includegraphics{{{picture}}}".encode() in files[main]
    output.write(tmp_path, render(with_picture, "tex", "a b"))
    output.write(tmp_path, render(document(say("None.")), "tex", "a b"))
    assert [path.name for path in tmp_path.iterdir()] == ["a b.tex"]


@pytest.mark.parametrize("figure", figures.SAMPLES, ids=lambda module: module.__name__)
def test_every_part_of_a_figure_is_drawn(figure):
    for drawing in map(figure.draw, figures.SAMPLES[figure]):
        written = tikz.picture(drawing)
        assert written.count(r"\path") == len(re.findall("<path|<rect", drawing.svg))
        assert written.count(r"\node") == drawing.svg.count("<text") - drawing.svg.count("hidden")


def test_an_arc_has_the_angles_that_it_was_made_from():
    rng = random.Random(1)
    for _ in range(50):
        first, turn = rng.uniform(-180, 180), rng.choice((-1, 1)) * rng.uniform(10, 350)
        start, end = (rect(50, radians(angle)) for angle in (first, first + turn))
        flags = f"{abs(turn) > 180:d} {turn > 0:d}"
        outline = f"M{start.real:f} {start.imag:f}A50 50 0 {flags} {end.real:f} {end.imag:f}"
        written = tikz.picture(d.Drawing(f'<svg><path d="{outline}"/></svg>', 9, 9))
        begins, ends = map(float, re.search(r"arc\((.*?):(.*?):", written).groups())
        assert ends - begins == pytest.approx(turn, abs=0.1)
        assert abs(rect(50, radians(begins)) - start) < 0.1
