"""The examples in the READMEs and the manual, run as a reader would run them."""

import doctest
import json
import re
import shlex
import shutil
from urllib.parse import unquote

import pytest

import bayesspec
from bayesspec.language import FOLDER
from bayesspec.query.calls import CALLABLE
from bayesspec.solve.laws.families import FAMILIES
from tests.samples import MODEL, ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples(page):
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def with_examples(*languages):
    pages = [p for p in PAGES if any(language in languages for language, _, _ in examples(p))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@with_examples("console")
def test_commands_print_what_is_shown(page, folder, write_spec, command):
    if page.name == "mistakes.md":
        write_spec(MODEL, "screening")
    for language, name, text in examples(page):
        if name := name or "".join(re.findall(r"\A# (\S+\.bayes\.toml)", text)):
            (folder / name).write_text(text, "utf-8")
        for typed, shown in re.findall(r"^\$ (.*)\n([^$]*)", text * (language == "console"), re.M):
            run = command(*shlex.split(typed)[1:])
            if "fonts-noto-cjk" in run.err:
                pytest.skip("no Chinese font is installed")
            assert run.status == (1 if "expected" in shown or "not right" in shown else 0), run.err
            assert [line for line in shown.splitlines() if line not in run.out] == []
        if page.name == "marking.md" and language == "python":
            exec(text, {"bayesspec": bayesspec})


@pytest.mark.parametrize(
    "name",
    [
        "format",
        "format.zh",
        "counting",
        "answers",
        "facts",
        "data",
        "classifiers",
        "decisions",
        "processes",
        "unknowns",
    ],
)
def test_whole_specs_pass(name):
    specs = [text for language, _, text in examples(ROOT / f"docs/{name}.md") if language == "toml"]
    assert {bayesspec.loads(text).check().status for text in specs} == {"passed"}


@with_examples("pycon")
def test_python_sessions_give_what_is_shown(page, folder):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, tried > 0) == (0, True)


def test_the_variants_example_runs(folder):
    shutil.copytree(ROOT / "specs/variants", folder / "specs/variants")
    [script] = [text for kind, _, text in examples(ROOT / "docs/variants.md") if kind == "python"]
    exec(script, {"bayesspec": bayesspec})
    assert (folder / "sheet.pdf").read_bytes().startswith(b"%PDF")


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / unquote(target) if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_ci_runs_the_test_command_of_the_readme():
    tests = [text for _, _, text in examples(ROOT / "README.md") if "pytest" in text]
    assert tests[0].strip() in (ROOT / ".ci/run").read_text("utf-8")


def test_the_examples_of_reasoning_on_a_graph_pass():
    specs = [text for kind, _, text in examples(ROOT / "docs/networks.md") if kind == "toml"]
    whole = [text for text in specs if "[network]" not in text]
    assert [bayesspec.loads(text).check().status for text in whole] == ["passed"] * 2


def words_in_code(pages):
    text = "\n".join(page.read_text("utf-8") for page in pages)
    code = re.findall(r"(?s)```.*?```|`[^`\n]*`", text)
    return set(re.findall(r"\w+", " ".join(code)))


def keys_of(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else ():
        yield from keys_of(inner)


@pytest.mark.parametrize("is_chinese", [False, True], ids=["en", "zh"])
def test_the_reference_names_every_key_function_and_law(command, is_chinese):
    schemas = [json.loads(command("schema", *option).out) for option in ([], ["--sheet"])]
    names = {*keys_of(schemas), *CALLABLE, *(law.name for law in FAMILIES)} - {"Pr"}
    pages = [page for page in ROOT.glob("docs/*.md") if (".zh." in page.name) == is_chinese]
    assert names - words_in_code(p for p in pages if p.name != "architecture.md") == set()


def test_the_manual_leads_to_every_page_and_starter():
    contents = (ROOT / "docs/README.md").read_text("utf-8")
    pages = {page.name for page in ROOT.glob("docs/*.md")} - {"README.md"}
    assert pages - set(re.findall(r"\]\(([\w.]+)", contents)) == set()
    starters = {path.stem for path in (FOLDER / "en/starters").iterdir()}
    assert starters - words_in_code([ROOT / "docs/problems.md"]) == set()


def test_each_folder_of_specs_is_among_the_kinds_of_problem():
    linked = re.findall(r"\.\./specs/([^/]+)/", (ROOT / "docs/problems.md").read_text("utf-8"))
    assert set(linked) == {spec.parent.name for spec in ROOT.glob("specs/*/*.toml")}
