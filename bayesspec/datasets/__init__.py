"""A spec's `[data]` as a table of counts, whatever it is read from."""

from typing import Any

from bayesspec.core.errors import SpecError, error
from bayesspec.core.files import ReadableFolders
from bayesspec.datasets.dataset import Dataset
from bayesspec.datasets.first_pass import first_pass
from bayesspec.datasets.readers import inline
from bayesspec.datasets.roles import named_columns
from bayesspec.datasets.source import RowSource
from bayesspec.language import Message
from bayesspec.spec.numbers import Params
from bayesspec.spec.schema import Data, Spec

_FILE_KEYS = ("sheet", "encoding", "separator", "header", "decimal")
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers", ".et")


def read_table(spec: Spec, folders: ReadableFolders, params: Params, frame: Any = None) -> Dataset:
    """A pandas `frame` takes the place of the spec's own rows."""
    assert spec.data
    if frame is not None:
        from bayesspec.datasets.readers.frame import Frame

        return first_pass(Frame(frame), spec)
    _check_keys(spec.data)
    if spec.data.file is not None:
        return first_pass(_open(spec.data, folders, named_columns(spec)), spec)
    if spec.data.counts is not None:
        return first_pass(inline.CrossTable(spec.data, params), spec)
    return first_pass(inline.InlineRows(spec.data), spec)


def _check_keys(data: Data) -> None:
    given = [key for key in ("rows", "counts", "file") if getattr(data, key) is not None]
    if len(given) != 1:
        raise error("schema", Message("data.one-source"), ("data", *given[1:2]))
    if data.file is not None:
        if data.columns is not None:
            raise error("schema", Message("data.file-has-columns"), ("data", "columns"))
        return
    if not data.columns:
        raise error("schema", Message("data.needs-columns", given=given[0]), ("data", given[0]))
    for key in _FILE_KEYS:
        if getattr(data, key) is not None:
            raise error("schema", Message("data.only-for-file", name=key), ("data", key))
    if data.counts is not None and data.weight is not None:
        raise error("schema", Message("data.counts-are-weights"), ("data", "weight"))


def _open(data: Data, folders: ReadableFolders, named: list[str]) -> RowSource:
    assert data.file is not None
    try:
        path = folders.find(data.file, "table")
        suffix = path.suffix.lower()
        if suffix in _OTHER_WORKBOOKS:
            raise error("bad-data", Message("data.other-workbook", suffix=suffix))
        if suffix in _WORKBOOKS:
            from bayesspec.datasets.readers.workbook import open_workbook

            return open_workbook(path, data, named)
        from bayesspec.datasets.readers.delimited import Delimited

        return Delimited(path, data, named)
    except SpecError as failure:
        raise failure.at(("data", "file")) from None
