"""The body of a large CSV file, split into cells by Arrow a few megabytes at a time."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from pyarrow import csv

from bayesspec.datasets.coded import Coded, CodedBatch, integers
from bayesspec.datasets.source import IrregularFile, is_blank

_WORKERS = 2


def parsed(
    blocks: Iterable[bytes], separator: str, width: int, kept: Sequence[int]
) -> Iterator[CodedBatch]:
    """A batch for each block of whole lines. Raises IrregularFile unless each is a plain table."""
    with ThreadPoolExecutor(_WORKERS) as pool:
        pending: deque[Future[CodedBatch]] = deque()
        for block in blocks:
            pending.append(pool.submit(_batch, block, separator, width, kept))
            if len(pending) > _WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _batch(block: bytes, separator: str, width: int, kept: Sequence[int]) -> CodedBatch:
    if b"\0" in block or (b'"' in block and not _is_plainly_quoted(block, separator)):
        raise IrregularFile
    names = [str(n) for n in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
            csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        raise IrregularFile from None
    # This is quicker than having the reader make dictionaries.
    arrays = [column.combine_chunks().dictionary_encode() for column in table.columns]
    columns = [Coded(array.dictionary, integers(array.indices, np.int32)) for array in arrays]
    if any(not is_blank(columns[n].texts) for n in {*range(width)}.difference(kept)):
        raise IrregularFile
    return CodedBatch([columns[n] for n in kept])


def _is_plainly_quoted(block: bytes, separator: str) -> bool:
    """Whether all quotations are closed, and each is a whole cell but for doubled marks."""
    text = np.frombuffer(block, np.uint8)
    marks = np.flatnonzero(text == ord('"'))
    before = text[marks[::2][marks[::2] > 0] - 1]
    after = text[marks[1::2][marks[1::2] < len(text) - 1] + 1]
    edges = [*f'{separator}"\r\n'.encode()]
    return len(marks) % 2 == 0 and all(np.isin(side, edges).all() for side in (before, after))
