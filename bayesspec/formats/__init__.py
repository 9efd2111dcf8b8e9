"""Lays a `Document` out. Each format's module is imported only when it is used."""

from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from bayesspec.core.errors import UsageError
from bayesspec.document.nodes import Document

Format = Literal["md", "html", "pdf", "docx"]


def render(
    document: Document, format: Format, stem: str, templates: Path | None = None
) -> dict[str, bytes]:
    """File name to content: `STEM.EXT` first, then any files that it links."""
    name = f"{stem}.{format}"
    match format:
        case "md":
            from bayesspec.formats import markdown

            return markdown.render(document, stem, templates)
        case "html":
            from bayesspec.formats import html

            return {name: html.page(document, templates).encode()}
        case "pdf":
            _require("PDF", "typst")
            from bayesspec.formats import pdf

            return {name: pdf.render(document)}
        case "docx":
            _require("Word", "docx", "typst")
            from bayesspec.formats import word

            return {name: word.render(document)}
    raise UsageError(f"there is no format `{format}`; use md, html, pdf or docx")


def _require(kind: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise UsageError(
            f"{kind} output needs an extra that is not installed; "
            'in bayesspec\'s folder, run: pip install ".[all]"'
        )
