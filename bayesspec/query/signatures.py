"""The names that a query can call, and how many arguments each takes."""

from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.measures import MEASURES

ALIASES = {"D": "Var", "Pr": "P", "A": "perm", "position": "first"}
CALLABLE = (*MEASURES, *(name for name, entry in FUNCTIONS.items() if entry.arity), *ALIASES)
# These are functions whatever a spec declares. Any other gives way to an event of the same name.
RESERVED = frozenset(
    "P Pr E D Var SD Cov dist argmax independent disjoint partition implies lower upper "  # noqa: SIM905
    "likelihood score freq count sum min max distinct pattern C factorial abs sqrt exp ln log2 "
    "log10 if".split()
)


def arity(name: str) -> tuple[int, int]:
    """The fewest and the most arguments."""
    name = ALIASES.get(name, name)
    found = MEASURES[name].arity if name in MEASURES else FUNCTIONS[name].arity
    assert found
    return found
