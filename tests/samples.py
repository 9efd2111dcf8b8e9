"""Specs that several tests start from."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
LIBRARY = sorted((ROOT / "specs").rglob("*.bayes.toml"))

MODEL = """\
[group.status]
p = { carrier = 0.03, healthy = "rest" }

[table.test]
given = "status"
p.carrier = { positive = 0.99, negative = "rest" }
p.healthy = { positive = 0.05, negative = "rest" }
"""


def question(ask, **keys):
    """Each key's value is TOML, as typed."""
    lines = [f"ask = '{ask}'", *(f"{key.rstrip('_')} = {value}" for key, value in keys.items())]
    return "\n[[question]]\n" + "\n".join(lines) + "\n"


# 0.03 × 0.99 / (0.03 × 0.99 + 0.97 × 0.05) = 297/782
RIGHT = MODEL + question("P(carrier | positive)", expect="0.38")
WRONG = MODEL + question("P(carrier | positive)", expect="0.99")
BROKEN = RIGHT.replace('"rest"', "0.9", 1)
