"""Where a fault is: from a key and an offset in its string, to a line and a column."""

from pathlib import Path

from bayesspec.core.errors import Fault
from bayesspec.core.reading import placed
from bayesspec.core.text import columns
from bayesspec.language import series
from bayesspec.spec.toml.quoting import position_in_string
from bayesspec.spec.toml.scanner import scan

_SHOWN = 60


def in_spec(fault: Fault, text: str, path: Path) -> Fault:
    """The fault at its key, or at the nearest thing that holds the key if that is absent."""
    spots, key = scan(text).spots, fault.key
    while key and key not in spots:
        key = key[:-1]
    at, value = spots.get(key, (0, None))
    if key == fault.key and fault.offset is not None and value is not None:
        at = position_in_string(text, value, fault.offset)
    return placed(fault, path, text, at)


def in_query(fault: Fault, query: str) -> Fault:
    """A fault in a question that is in no file: the query is shown, with a mark under the place."""
    if fault.offset is None or fault.key[2:] != ("ask",):
        return fault._replace(path="<query>", line=1, column=1)
    flat = query.replace("\n", " ").replace("\t", " ")
    start = max(0, fault.offset - _SHOWN)
    before = ("…" if start else "") + flat[start : fault.offset]
    shown = before + flat[fault.offset : fault.offset + _SHOWN]
    message = series([fault.text, f"\n    {shown}\n    {' ' * columns(before)}^"], "then")
    return fault._replace(text=message, path="<query>", line=1, column=fault.offset + 1)
