"""The hardware and the versions that the figures belong to."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

PACKAGES = (
    *("bayesspec", "pydantic", "pytest", "numpy", "pandas", "pyarrow"),
    *("sympy", "lea", "icepool", "stormpy", "python-flint", "pyAgrum", "pgmpy", "scikit-learn"),
)


def describe() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"Hardware: {_processor()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}."
        f"\n\nVersions: {platform.python_implementation()} {platform.python_version()}, {versions}."
    )


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    found = details.exists() and re.search(r"model name\s*: (.*)", details.read_text())
    return found[1] if found else platform.machine()
