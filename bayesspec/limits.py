"""The sizes past which a spec is refused as `too-large`. docs/limits.md lists them."""

from bayesspec.errors import SpecError, error

SPEC_BYTES = 5_000_000
NETWORK_BYTES = 20_000_000
NESTING = 100
PARAMETER_DEPTH = 20
QUERY_PARTS = 50_000
DIGITS = 100_000
STATES = 100_000
COPIES = 10_000
TABLE_CELLS = 1_000_000
COLUMNS = 20_000
LINE_CHARACTERS = 5_000_000
WORKBOOK_BYTES = 50_000_000
WORK = 20_000_000
EVENTS = 10
FACTS = 200
CASES = 1_000


def too_large(what: str, limit: int, remedy: str) -> SpecError:
    return error("too-large", f"{what} (the limit is {limit:,}); {remedy}")


class Budget:
    """The work left for one query, counted in multiplications and spent before they are done."""

    def __init__(self) -> None:
        self.left: float = WORK

    def foresee(self, work: float) -> None:
        if work > self.left:
            raise too_large(
                "this query needs too many steps to answer exactly",
                WORK,
                "ask about fewer things at once, or make the problem smaller",
            )

    def spend(self, work: float) -> None:
        self.foresee(work)
        self.left -= work
