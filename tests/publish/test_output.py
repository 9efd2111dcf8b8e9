import errno
import io
import zipfile
from pathlib import Path

import pytest

from bayesspec.core.errors import UsageError
from bayesspec.publish import output

FILES = {"t/a.md": b"# A\n", "t/a.figures/1.svg": b"<svg/>\n", "t/a.figures/2.png": b"\x89PNG\r\n"}


def archive(content):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as file:
        file.writestr("a", content)
    return saved.getvalue()


def snapshot(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def test_only_what_changed_is_written(tmp_path):
    paths = [tmp_path / name for name in FILES]
    assert output.stale(tmp_path, FILES) == paths
    assert not any(tmp_path.iterdir())
    assert output.write(tmp_path, FILES) == paths
    assert output.stale(tmp_path, FILES) == output.write(tmp_path, FILES) == []
    assert output.write(tmp_path, FILES | {"t/a.md": b"# B\n"}) == paths[:1]


def test_a_crlf_checkout_is_still_ours_and_fresh(tmp_path):
    output.write(tmp_path, FILES)
    page = tmp_path / "t/a.md"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    assert output.stale(tmp_path, FILES) == []
    assert output.write(tmp_path, FILES | {"t/a.md": b"# B\n"}) == [page]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.pdf", "a.docx", "a.zip", "a.xml", "a.txt"])
def test_an_edited_file_is_theirs(tmp_path, name):
    pack = archive if name in ("a.docx", "a.zip") else bytes
    path = tmp_path / name
    assert output.write_file(path, pack(b"first"))
    assert output.write_file(path, pack(b"second"))
    if pack is archive:
        assert zipfile.ZipFile(path).read("a") == b"second"
    path.write_bytes(edited := path.read_bytes().replace(b"second", b"theirs"))
    with pytest.raises(UsageError, match="move or delete"):
        output.write_file(path, pack(b"third"))
    assert output.remove(tmp_path, name) == []
    assert path.read_bytes() == edited


def test_a_refusal_comes_before_any_writing(tmp_path):
    (tmp_path / "t/a.figures").mkdir(parents=True)
    (tmp_path / "t/a.figures/2.png").write_bytes(b"")
    with pytest.raises(UsageError):
        output.write(tmp_path, FILES)
    assert snapshot(tmp_path) == {"t/a.figures/2.png": b""}


def test_only_our_leftover_figures_go(tmp_path):
    output.write(tmp_path, FILES)
    figures = tmp_path / "t/a.figures"
    (figures / "3.svg").write_text("theirs")
    (figures / "copy.svg").write_bytes((figures / "1.svg").read_bytes())
    bare = {"t/a.md": FILES["t/a.md"]}
    assert output.stale(tmp_path, bare) == [figures / "1.svg", figures / "2.png"]
    output.write(tmp_path, bare)
    assert {path.name for path in figures.iterdir()} == {"3.svg", "copy.svg"}


def test_remove(tmp_path):
    output.write(tmp_path, FILES)
    assert output.remove(tmp_path, "t/a.md") == [tmp_path / name for name in FILES]
    assert list(tmp_path.rglob("*")) == [tmp_path / "t"]
    assert output.remove(tmp_path, "t/a.md") == []


@pytest.mark.parametrize("link", ["t", "t/a.figures", "t/a.md"])
def test_links_are_not_followed_out(tmp_path, link):
    output.write(tmp_path / "elsewhere", dict.fromkeys(FILES, b"old"))
    before = snapshot(tmp_path / "elsewhere")
    (tmp_path / "out" / link).parent.mkdir(parents=True)
    (tmp_path / "out" / link).symlink_to(tmp_path / "elsewhere" / link)
    with pytest.raises(UsageError):
        output.write(tmp_path / "out", FILES)
    assert snapshot(tmp_path / "elsewhere") == before


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space"), UsageError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_part_way_changes_nothing(tmp_path, monkeypatch, failure, raised):
    output.write(tmp_path, FILES)
    before, real_open, made = snapshot(tmp_path), Path.open, []

    def failing_open(path, mode="r", *args, **options):
        file = real_open(path, mode, *args, **options)
        made.extend([path] * ("x" in mode))
        if len(made) == 2 and "x" in mode:
            file.close()
            raise failure
        return file

    monkeypatch.setattr(Path, "open", failing_open)
    with pytest.raises(raised):
        output.write(tmp_path, dict.fromkeys(FILES, b"new"))
    assert snapshot(tmp_path) == before


def test_a_file_in_the_folders_place(tmp_path):
    (tmp_path / "out").write_text("")
    with pytest.raises(UsageError, match="cannot write"):
        output.write(tmp_path / "out", FILES)
