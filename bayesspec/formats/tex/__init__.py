"""A LaTeX document. Its body defines no command, so it can be pasted into other notes."""

import re
from pathlib import Path

from bayesspec.document.nodes import Document
from bayesspec.formats import figures_folder
from bayesspec.formats.tex.body import BodyWriter
from bayesspec.formats.tex.characters import CHINESE, escaped

_PACKAGES = r"\usepackage{amsmath,amssymb,booktabs,colortbl,tikz}"
_BEYOND_LATIN = re.compile("[^\x00-\u017e]")
_LATIN = (r"\usepackage[T1]{fontenc}", r"\usepackage{lmodern}")


def files(document: Document, stem: str, templates: Path | None) -> dict[str, bytes]:
    writer = BodyWriter(document, figures_folder(f"{stem}.tex"))
    body, running = writer.body(), escaped(document.running)
    has_chinese = bool(CHINESE.search(body + running))
    needs_unicode = _BEYOND_LATIN.search(body + running)
    lines = [
        f"% !TeX program = {'xelatex' if needs_unicode else 'pdflatex'}",
        rf"\documentclass[{document.paper}paper,11pt]{{article}}",
        *([r"\usepackage[scheme=plain]{ctex}"] if has_chinese else []),
        *([] if needs_unicode else _LATIN),
        _PACKAGES,
        r"\usepackage[margin=20mm,top=24mm]{geometry}",
        r"\usepackage{parskip}",
        r"\allowdisplaybreaks",
        r"\emergencystretch=6em",
        r"\tracinglostchars=3 % A character that the font lacks is an error, and not a gap.",
        *([rf"\pagestyle{{myheadings}}\markright{{{running}}}"] if running else []),
        r"\begin{document}",
        *([r"\thispagestyle{plain}"] if running else []),
        f"% To paste what follows into other notes, give them{' ctex and' * has_chinese}:",
        f"% {_PACKAGES}",
        "",
        body,
        "",
        r"\end{document}",
    ]
    return {f"{stem}.tex": "\n".join(lines).encode() + b"\n", **writer.picture_files()}
