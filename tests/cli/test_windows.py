"""What Windows leaves to a program."""

import os
import subprocess
import sys

from tests.samples import RIGHT


def test_patterns_are_expanded(write_spec, command):
    for name in ("b", "a", ".hidden", "week/c", "[a]"):
        write_spec(RIGHT, name)

    def checked(*paths):
        return [spec["path"][:-11] for spec in command("check", "--json", *paths).specs]

    assert checked("*.bayes.toml") == ["[a]", "a", "b"]
    assert checked("[a].bayes.toml", "w*") == ["[a]", os.path.join("week", "c")]
    assert command("solve", "a.*").status == 0
    assert "no such file" in command("check", "z*.toml").out


def test_piped_output_is_utf8_whatever_the_code_page(write_spec):
    arguments = [sys.executable, "-m", "bayesspec", "solve", write_spec(f'title = "概率"\n{RIGHT}')]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output(arguments, env=environment).decode().split()[:2] == [
        "概率",
        "════",
    ]
