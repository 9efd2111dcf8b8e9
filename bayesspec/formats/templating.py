"""The Jinja templates: ours, or a user's of the same name, which run in a sandbox."""

from functools import lru_cache
from pathlib import Path
from traceback import extract_tb

from jinja2 import (
    FileSystemLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
    select_autoescape,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bayesspec.core.errors import UsageError, nearest
from bayesspec.language import Message, verbatim

OURS = Path(__file__).with_name("templates")


class Templates:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder and folder.resolve()
        if self.folder:
            _check(self.folder)
        self.environment = _environment(self.folder)

    def __call__(self, name: str, /, **values: object) -> str:
        try:
            return self.environment.get_template(name).render(values)
        except TemplateSyntaxError as failure:
            raise UsageError(
                verbatim(f"{failure.filename}:{failure.lineno}: {failure.message}")
            ) from None
        except Exception as failure:  # a user's template can raise anything
            if self.folder is None:
                raise
            raise UsageError(_describe(failure, self.folder, name)) from None


@lru_cache(maxsize=8)
def _environment(folder: Path | None) -> ImmutableSandboxedEnvironment:
    # The last entry lets a user's template extend `templates/NAME`, ours of the same name.
    folders = [folder, OURS, OURS.parent] if folder else [OURS]
    environment = ImmutableSandboxedEnvironment(
        loader=FileSystemLoader(folders, encoding="utf-8-sig"),
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        cache_size=0 if folder else 50,  # a user may add or edit theirs while a preview runs
        auto_reload=False,
    )
    if not folder:
        environment.globals.clear()  # ours use none, and each render would copy them
    return environment


def _check(folder: Path) -> None:
    if not folder.is_dir():
        raise UsageError(Message("command.no-templates", folder=folder))
    names = sorted(path.name for path in OURS.iterdir() if path.suffix in (".j2", ".css"))
    if not any((folder / name).is_file() for name in names):
        found = min((path.name for path in folder.iterdir()), default="")
        raise UsageError(
            Message("command.no-template-names", folder=folder, remedy=nearest(found, names))
        )


def _describe(failure: Exception, folder: Path, name: str) -> Message:
    frames = extract_tb(failure.__traceback__)
    theirs = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
    place = f"{theirs[-1].filename}:{theirs[-1].lineno}" if theirs else str(folder)
    if isinstance(failure, UnicodeError):
        return Message("command.template-not-utf8", place=place, name=name)
    if isinstance(failure, TemplateNotFound):
        return Message("command.no-template", place=place, name=failure.name)
    return Message("command.template-fails", place=place, failure=failure)
