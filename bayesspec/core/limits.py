"""The sizes past which a spec is refused as `too-large`. docs/limits.md lists them."""

from bayesspec.core.errors import SpecError, error
from bayesspec.language import Message

SPEC_BYTES = 5_000_000
NETWORK_BYTES = 20_000_000
NESTING = 100
PARAMETER_DEPTH = 20
QUERY_PARTS = 50_000
DIGITS = 100_000
STATES = 100_000
COPIES = 10_000
REACHABLE_STATES = 40_000
LAST_INDEX = 10_000
TABLE_CELLS = 1_000_000
WORKING_CELLS = 2_000_000
COLUMNS = 20_000
LINE_CHARACTERS = 5_000_000
WORKBOOK_BYTES = 50_000_000
TEST_CELLS = 50_000_000
TEST_FACTORS = 1_000_000_000
WORK = 20_000_000
WORKING_WORK = 20_000_000
DIAGNOSIS_WORK = 4_000_000
EVENTS = 10
FACTS = 200
CASES = 1_000
UNKNOWNS = 8
UNKNOWN_VALUES = 10_000
UNKNOWN_CASES = 1_000
UNKNOWN_WORK = 3 * WORK
COMBINATION_DIGITS = 60
VARIANTS = 100_000
PROBLEMS_TRIED = 10_000
SEARCH_SECONDS = 10
FAILURES_KEPT = 100
VARIANTS_KEPT = 200
SHEETS = 10_000
SHEET_PROBLEMS = 500
STUDENTS = 100_000
ANSWER_CHARACTERS = 1_000
PRACTICE_VARIANTS = 100
PRACTICE_STATES = 20
PRINTED_ROWS = 500
PRINTED_CELLS = 10_000


def too_large(what: Message, limit: int) -> SpecError:
    """The remedy is the message whose key is that of `what`, with `-remedy` after it."""
    remedy = Message(f"{what.key}-remedy")
    return error("too-large", Message("common.too-large", what=what, limit=limit, remedy=remedy))
