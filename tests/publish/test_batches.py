"""A set of papers comes out the same however many cores make it."""

import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.samples import MODEL, question

SPEC = (
    "[params]\nx = { value = 0.03, from = 0.001, to = 0.09, step = 0.001 }\n"
    + MODEL.replace("0.03", '"x"')
    + question("P(positive)")
)
RUN = """
import sys
from bayesspec.cli import main
from bayesspec.core import limits, parallel
from bayesspec.publish import publisher
publisher._PAPERS_WORTH_A_PROCESS = 1
cores, start, *arguments = sys.argv[1:]
parallel.cores, parallel._AFRESH, limits.VARIANTS_KEPT = lambda: int(cores), 1, 5
if start == "afresh":
    import typst
sys.exit(main(["report", "a.bayes.toml", "--variants=41", *arguments]))
"""


def report(cores, start, *arguments):
    command = [sys.executable, "-c", RUN, str(cores), start, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_every_way_of_working_gives_the_same_files_in_order(folder):
    Path("a.bayes.toml").write_text(SPEC)
    made = []
    for cores, start in [(1, "alone"), (2, "forked"), (2, "afresh")]:
        options = ["--format=pdf", "--edition=student", "--edition=key", f"--out={start}"]
        assert report(cores, start, *options).returncode == 0
        made.append({path.name: path.read_bytes() for path in Path(start).glob("*.pdf")})
    assert made[0] == made[1] == made[2]
    sheets = sorted(Path("forked").glob("a.[0-9]*.student.pdf"))
    pages = PdfReader("forked/a.variants.student.pdf").pages
    assert len(pages) == 2 * len(sheets) == 82
    for sheet, front in zip(sheets, pages[::2], strict=True):
        assert front.extract_text() == PdfReader(sheet).pages[0].extract_text()


@pytest.mark.parametrize("start", ["forked", "afresh"])
def test_a_failure_in_another_process_is_reported_and_nothing_is_half_written(folder, start):
    Path("a.bayes.toml").write_text(f'statement = "![a picture](a.png)"\n{SPEC}')
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\nbroken")
    run = report(2, start, "--format=pdf")
    assert run.returncode == 2 and "image" in run.stderr and "Traceback" not in run.stderr
    assert {path.suffix for path in Path("reports").iterdir()} <= {".html", ".txt"}
