"""Past a limit, a spec is refused as `too-large`: in one process, with little time and memory."""

import json
import subprocess
import sys

import pytest

MODEL = '[group.A]\np = 0.5\n[group.die]\noutcomes = "1..6"\n'
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from bayesspec.cli import main
sys.exit(main(["check", "--json", sys.argv[1]]))
"""


def asking(query, expect=1):
    return f'{MODEL}[[question]]\nask = "{query}"\nexpect = {expect}\n'


def defining(count, formula, step=1):
    lines = ['d0 = "die"'] + [f'd{n + 1} = "{formula.replace("x", f"d{n}")}"' for n in range(count)]
    return asking(f"E(d{count})") + "[define]\n" + "\n".join(lines[::step])


SPECS = {
    "tower": asking("9^9^9^9"),
    "exponent": asking("1e-999999999"),
    "longer-exponent": asking("1e99999999999999999999999"),
    "exp": asking("exp(exp(exp(10)))"),
    "combinations": asking("C(10^9, 10^8)"),
    "factorial": asking("factorial(factorial(20))"),
    "brackets": asking("(" * 50_000 + "1" + ")" * 50_000),
    "signs": asking("-" * 40_000 + "1"),
    "primes": asking("P(A^c" + "'" * 40_000 + ")"),
    "chained-comparisons": asking("if(0 < " * 30 + "1" + " < 2, 1, 0)" * 30),
    "doubling": defining(60, "x + x"),
    "chain": defining(300, "x + 1"),
    "chain-backwards": defining(300, "if(x = 1, 1, 2)", step=-1),
    "independence": asking(f"independent({', '.join(f'x[{n + 1}]' for n in range(20))})")
    + "[group.x]\np = 0.5\nrepeat = 20",
    "toml-exponent": asking(1, "1e-999999999"),
    "toml-longer-exponent": asking(1, "1e99999999999999999999999"),
    "toml-integer": asking(1, "9" * 5000),
    "toml-hexadecimal": asking(1, "0x" + "f" * 100_000),
    "toml-lists": asking(1, "[" * 50_000 + "]" * 50_000),
    "toml-tables": asking(1, "{a=" * 50_000 + "1" + "}" * 50_000),
    "toml-tables-that-parse": "[group.x]\np = " + "{a=" * 150 + "1" + "}" * 150,
    "toml-key": "[group.x]\np" + ".a" * 900 + " = 1",
    "range": '[group.x]\noutcomes = "1..99999999999"',
    "repeat": "[group.x]\np = 0.5\nrepeat = 99999999999",
    "take": '[draw.x]\nfrom = "1..6"\nreplace = true\ntake = 99999999999',
    "deck": '[draw.x]\ndeck = { a = "1..9999", b = "1..9999" }',
}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    pytest.importorskip("resource")
    folder = tmp_path_factory.mktemp("limits")
    for name, text in SPECS.items():
        (folder / f"{name}.bayes.toml").write_text(text)
    run = subprocess.run([sys.executable, "-c", CAPPED, "."], cwd=folder, capture_output=True)
    assert (run.returncode, run.stderr) == (2, b"")
    return {spec["path"]: spec["errors"] for spec in json.loads(run.stdout)["specs"]}


@pytest.mark.parametrize("name", SPECS)
def test_too_large(errors, name):
    found = errors[f"{name}.bayes.toml"]
    assert {error["code"] for error in found} == {"too-large"}
    assert all("the limit is" in error["message"] and error["line"] > 1 for error in found)
