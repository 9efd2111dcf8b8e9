import json
import os
import subprocess
import sys

import jsonschema
import pytest
import tomli

from bayesspec.language import FOLDER
from bayesspec.solve.problem import BuiltProblem
from tests.samples import BROKEN, LIBRARY, MODEL, RIGHT, WRONG, question

STARTERS = sorted(path.stem for path in (FOLDER / "en/starters").iterdir())


def process(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], **{"capture_output": True, **options})


@pytest.mark.parametrize(
    ("specs", "status"),
    [
        ([RIGHT], 0),
        ([MODEL + question("1")], 0),
        ([RIGHT, WRONG], 1),
        ([WRONG, BROKEN], 2),
        ([], 2),
    ],
)
def test_the_exit_status_is_that_of_the_worst_spec(write_spec, command, specs, status):
    for number, spec in enumerate(specs):
        write_spec(spec, f"specs/{number}")
    assert command("check").status == status


def test_a_failure_shows_expected_computed_and_the_working(write_spec, command):
    write_spec(WRONG)
    out = command("check").out
    for part in ["problem.bayes.toml:11:", "0.99", "297/782", "0.03 × 0.99 + 0.97 × 0.05"]:
        assert part in out
    assert "\x1b" not in out


def test_a_coarse_answer_is_told_about_the_tilde(write_spec, command):
    write_spec(MODEL + question("P(carrier | positive)", expect="0.4"))
    assert '"~0.4"' in command("check").out


def test_json_has_each_kind_of_value_and_one_bad_file_stops_nothing(write_spec, command):
    asks = ["P(carrier | positive)", "sqrt(2)", "argmax(status)", "1 < 2", "dist(status)", "1/0"]
    write_spec("[", "a")
    write_spec(MODEL + "".join(map(question, asks)), "b")
    broken, sound = command("check", "--json").specs
    assert [error["code"] for error in broken["errors"]] == ["syntax"]
    assert [(each["value"], each["decimal"]) for each in sound["questions"]] == [
        ("297/782", "0.379795396419"),
        ("1.41421356237", "1.41421356237"),
        ("healthy", None),
        (True, None),
        ({"carrier": "3/100", "healthy": "97/100"}, None),
        ("undefined", None),
    ]


def test_an_answer_keeps_its_spelling(write_spec, command):
    write_spec(MODEL + question("68/10^6", expect="6.80e-5"))
    assert command("check", "--json").specs[0]["questions"][0]["expected"] == "6.80e-5"


def test_colour_is_for_terminals(write_spec, command, monkeypatch):
    write_spec(RIGHT)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[32mpassed" in command("check").out


def test_a_passing_check_loads_only_what_its_spec_needs(write_spec):
    script = """
import sys
from bayesspec import cli
cli.main(["check"])
from bayesspec.spec import schema
sections = [each for each in vars(schema).values() if hasattr(each, "model_fields")]
print(*sys.modules, "|", *[s.__name__ for s in sections if s.__pydantic_complete__])
"""
    write_spec(RIGHT)
    printed = process("-c", script, text=True).stdout.splitlines()[-1]
    modules, built = (set(part.split()) for part in printed.split("|"))
    libraries = "flint jinja2 markdown_it mpmath numpy pandas pyarrow pytest scipy sympy tqdm"
    assert not modules & set(libraries.split())
    ours = {name.partition(".")[2] for name in modules if name.startswith("bayesspec.")}
    assert {name.split(".")[0] for name in ours} <= {
        *("check", "cli", "core", "document", "formats", "language"),
        *("numbers", "query", "solve", "spec"),
    }
    assert not [name for name in ours if name.startswith(("document.", "formats.", "spec.toml"))]
    assert not [name for name in ours if ".steps" in name or ".repeats" in name]
    assert {name.split(".")[1] for name in ours if name.count(".") > 1} <= {"chance", "named"}
    assert "Spec" in built
    assert built <= {"Spec", "WeightedGroup", "ConditionalTable", "Question"}


@pytest.mark.parametrize("options", [[], ["--json", "--variants", "2"]])
def test_a_large_bank_is_reported_alike_on_one_core_and_on_several(write_spec, options):
    folder = write_spec(RIGHT).parent
    for n in range(210):
        text = f'[group.die]\noutcomes = "1..{n}"\n[[question]]\nask = "E(die)"\nexpect = 4'
        (folder / f"die-{n}.bayes.toml").write_text(text)
    script = """
import sys
from bayesspec import cli
from bayesspec.core import parallel
cores = int(sys.argv.pop(1))
parallel.cores = lambda: cores
cli.main(sys.argv[1:])
print("concurrent.futures.process" in sys.modules, file=sys.stderr)
"""
    one, two = (process("-c", script, n, "check", folder, *options, text=True) for n in "12")
    assert (one.stderr, two.stderr) == ("False\n", "True\n")
    assert one.stdout == two.stdout
    assert one.stdout.count("die-") >= 210


def test_each_failed_question_is_worked_once(write_spec, command, monkeypatch):
    worked, explain = [], BuiltProblem.explain

    def counted(problem, query, *others):
        worked.append(query)
        return explain(problem, query, *others)

    monkeypatch.setattr(BuiltProblem, "explain", counted)
    asked = (f'[[question]]\nask = "P(die > {n})"\nexpect = 7' for n in range(1, 6))
    write_spec("\n".join(['[group.die]\noutcomes = "1..6"', *asked]))
    assert "5 questions: 5 failed" in command("check").out
    assert len(worked) == 5


def test_a_terminal_that_is_not_utf8_gets_no_traceback():
    chinese = next(path for path in LIBRARY if path.name == "carrier-zh.bayes.toml")
    done = process(
        "-m", "bayesspec", "solve", chinese, env={**os.environ, "PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr, b"297/782" in done.stdout) == (0, b"", True)


def test_a_closed_pipe_gets_no_traceback(write_spec):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = ["-m", "bayesspec", "solve", write_spec(RIGHT)]
    done = process(*arguments, capture_output=False, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line(write_spec):
    with open("/dev/full", "w") as full:
        arguments = ["-m", "bayesspec", "check", write_spec(RIGHT)]
        done = process(*arguments, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_ctrl_c_leaves_no_half_written_file(write_spec, command, folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_spec(RIGHT)
    monkeypatch.setattr("pathlib.Path.replace", interrupt)
    assert command("report") == (130, "", "")
    assert not [path for path in (folder / "reports").rglob("*") if path.is_file()]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("kind", [kind for kind in STARTERS if kind != "sheet"])
def test_each_starter_passes_and_is_never_overwritten(command, kind, language):
    assert command("new", "first", "--kind", kind, "--lang", language).status == 0
    assert command("check", "--json").specs[0]["status"] == "passed"
    solution = command("solve", "first.bayes.toml", "--lang", "en")
    assert solution.status == 0
    assert "No short formula" not in solution.out
    assert command("new", "first").status == 2


def test_the_schema_accepts_the_library_and_refuses_a_slip(command):
    validator = jsonschema.Draft202012Validator(json.loads(command("schema").out))
    validator.check_schema(validator.schema)
    for path in LIBRARY:
        validator.validate(tomli.loads(path.read_text("utf-8")))
    assert not validator.is_valid(tomli.loads(RIGHT.replace("expect", "expected")))


def test_paths_may_stand_on_both_sides_of_an_option(write_spec, command):
    run = command("check", write_spec(RIGHT, "a"), "--json", write_spec(WRONG, "b"))
    assert [spec["status"] for spec in run.specs] == ["passed", "failed"]


def test_json_is_printed_even_if_no_spec_is_found(command):
    run = command("check", "--json")
    assert (run.status, run.specs) == (2, [])


def test_solve_works_the_questions_that_are_not_in_error(write_spec, command):
    run = command("solve", write_spec(MODEL + question("P(nobody)") + RIGHT.removeprefix(MODEL)))
    assert run.status == 2
    assert "297/782" in run.out
    assert "unknown-name" in run.err


def test_a_parameter_that_begins_an_unknown_word_is_no_cycle(write_spec, command):
    (spec,) = command("check", "--json", write_spec('params.r = "red"\n' + RIGHT)).specs
    assert [error["code"] for error in spec["errors"]] == ["unknown-name"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere paths are always Unicode")
def test_chinese_paths_work_in_an_ascii_locale(write_spec, folder):
    write_spec('data.file = "数据.csv"' + question("P(红)", expect='"1/3"'), "第 1 章/题")
    (folder / "第 1 章/数据.csv").write_text("颜色\n红\n蓝\n蓝\n", "utf-8")
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = process("-m", "bayesspec", "report", "第 1 章", env=plain)
    assert (run.returncode, run.stderr) == (0, b"")
    assert (folder / "reports/题.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere paths are always Unicode")
def test_a_name_in_another_encoding_is_no_traceback(write_spec):
    write_spec(RIGHT, os.fsdecode("题目".encode("gbk")))
    assert process("-m", "bayesspec", "check").returncode == 0
    assert b"Traceback" not in process("-m", "bayesspec", "report").stderr


def test_a_closed_output_is_an_error(write_spec, command, monkeypatch):
    write_spec(RIGHT)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        assert command("check").status == 2


def test_a_query_and_an_answer_may_start_with_a_minus(write_spec, command):
    run = command("solve", write_spec(MODEL), "--ask", "-P(carrier)", "--answer", "-3/100")
    assert run.status == 0
