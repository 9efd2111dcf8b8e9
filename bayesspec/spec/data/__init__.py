"""A spec's `[data]` as a table of counts, whatever it is read from."""

from typing import Any

from bayesspec.errors import SpecError, error
from bayesspec.files import Folders
from bayesspec.spec.data import inline
from bayesspec.spec.data.roles import named_columns
from bayesspec.spec.data.sheet import Sheet
from bayesspec.spec.data.survey import survey
from bayesspec.spec.data.table import Table
from bayesspec.spec.numbers import Params
from bayesspec.spec.schema import Data, Spec

_FILE_KEYS = ("sheet", "encoding", "separator", "header", "decimal")
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers", ".et")


def read_table(spec: Spec, folders: Folders, params: Params, frame: Any = None) -> Table:
    """A pandas `frame` takes the place of the spec's own rows."""
    assert spec.data
    if frame is not None:
        from bayesspec.spec.data.frame import Frame

        return survey(Frame(frame), spec)
    _check_keys(spec.data)
    if spec.data.file is not None:
        return survey(_open(spec.data, folders, named_columns(spec)), spec)
    if spec.data.counts is not None:
        return survey(inline.CrossTable(spec.data, params), spec)
    return survey(inline.Rows(spec.data), spec)


def _check_keys(data: Data) -> None:
    given = [key for key in ("rows", "counts", "file") if getattr(data, key) is not None]
    if len(given) != 1:
        message = "[data] needs exactly one of `rows`, `counts` and `file`; give just one"
        raise error("schema", message, ("data", *given[1:2]))
    if data.file is not None:
        if data.columns is not None:
            message = "a file names its own columns, in its first row; remove `columns`"
            raise error("schema", message, ("data", "columns"))
        return
    if not data.columns:
        message = f'`{given[0]}` needs the names of its columns; add `columns = ["…", "…"]`'
        raise error("schema", message, ("data", given[0]))
    for key in _FILE_KEYS:
        if getattr(data, key) is not None:
            raise error("schema", f"`{key}` says how to read a `file`; remove it", ("data", key))
    if data.counts is not None and data.weight is not None:
        message = "the numbers in `counts` are the weights already; remove `weight`"
        raise error("schema", message, ("data", "weight"))


def _open(data: Data, folders: Folders, named: list[str]) -> Sheet:
    assert data.file is not None
    try:
        path = folders.find(data.file, "table")
        suffix = path.suffix.lower()
        if suffix in _OTHER_WORKBOOKS:
            raise error("bad-data", f"`{suffix}` files cannot be read; save it as .xlsx or .csv")
        if suffix in _WORKBOOKS:
            from bayesspec.spec.data.workbook import open_workbook

            return open_workbook(path, data, named)
        from bayesspec.spec.data.delimited import Delimited

        return Delimited(path, data, named)
    except SpecError as failure:
        raise failure.at(("data", "file")) from None
