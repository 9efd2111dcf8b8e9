"""A spec's `[data]` as a table of counts, whatever it is read from."""

from typing import Any

from bayesspec.core.errors import Fault, SpecError, error, listing
from bayesspec.core.files import ReadableFolders
from bayesspec.datasets.dataset import Dataset
from bayesspec.datasets.first_pass import first_pass
from bayesspec.datasets.readers import inline
from bayesspec.datasets.roles import ROW_NAMES, named_columns, spelling
from bayesspec.datasets.source import RowSource
from bayesspec.language import Message
from bayesspec.spec.numbers import Params
from bayesspec.spec.schema import Data, Spec

_FILE_KEYS = ("sheet", "encoding", "separator", "header", "decimal")
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers", ".et")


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


def read_tests(spec: Spec, folders: ReadableFolders, table: Dataset) -> Dataset:
    """The rows of `[evaluation]`, read by the same rules as the `table` that they test."""
    assert spec.data and spec.evaluation
    own = {key: getattr(spec.evaluation, key) for key in (*_FILE_KEYS, "file", "rows")}
    own = {key: value for key, value in own.items() if value is not None}
    data = spec.data.model_copy(update={"sheet": None, "header": None, "file": None, **own})
    needed = [name for name, column in table.columns.items() if column.position >= 0]
    needed = [name for name in needed if name != ROW_NAMES]
    try:
        if data.file is None:
            columns = [name for n, name in enumerate(table.sheet.header) if n != table.sheet.weight]
            data = data.model_copy(update={"columns": columns})
            sheet: RowSource = inline.InlineRows(data, "evaluation")
        else:
            if data.file.lower().endswith(WORKBOOKS):
                data = data.model_copy(update={k: own.get(k) for k in ("encoding", "separator")})
            sheet = _open(data, folders, needed)
        return first_pass(sheet, _for_tests(spec, sheet, needed), is_test=True)
    except SpecError as failure:
        placed = failure.at(("data",)).faults
        raise SpecError(*map(_in_evaluation, placed)) from None


def _for_tests(spec: Spec, sheet: RowSource, needed: list[str]) -> Spec:
    """The spec as it applies to test rows, which may lack or add columns that no model uses."""
    assert spec.data
    found = {spelling(name, sheet.is_file): name for name in sheet.header}
    if absent := [name for name in needed if not found.pop(spelling(name, sheet.is_file), "")]:
        message = Message("evaluation.no-column", names=listing(absent))
        raise error("bad-data", message, ("data", "file"))
    weight = spec.data.weight and found.pop(spelling(spec.data.weight, sheet.is_file), None)
    data = spec.data.model_copy(update={"weight": weight, "ignore": list(found.values())})
    return spec.model_copy(update={"data": data})


def _in_evaluation(fault: Fault) -> Fault:
    is_moved = fault.key[:1] == ("data",)
    return fault._replace(key=("evaluation", *fault.key[1:])) if is_moved else fault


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
        if suffix in OTHER_WORKBOOKS:
            raise error("bad-data", Message("data.other-workbook", suffix=suffix))
        if suffix in WORKBOOKS:
            from bayesspec.datasets.readers.workbook import open_workbook

            return open_workbook(path, data, named)
        from bayesspec.datasets.readers.delimited import Delimited

        return Delimited(path, data, named)
    except SpecError as failure:
        raise failure.at(("data", "file")) from None
