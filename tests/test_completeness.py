"""Whatever is declared in a table has all of its pieces, in every language."""

import ast
import re
from importlib import import_module
from pathlib import Path
from string import Formatter

import pytest
import tomli

from bayesspec.formats import FORMATS, QUIZ_SITES
from bayesspec.handout.narration.narrator import Narrator
from bayesspec.language import DEFAULT, FOLDER, LANGUAGES, locale, wording
from bayesspec.mistakes.diagnoser import MISTAKES
from bayesspec.query.functions import FUNCTIONS
from bayesspec.query.measures import ALL_MEASURES, APPROXIMATIONS, Definition
from bayesspec.solve.kinds import KINDS
from bayesspec.solve.steps.step import Detail
from bayesspec.spec.schema import Spec
from tests.samples import ROOT

SOURCES = [path.read_text("utf-8") for path in (ROOT / "bayesspec").rglob("*.py")]
NODES = [node for source in SOURCES for node in ast.walk(ast.parse(source))]
CALLS = [node for node in NODES if isinstance(node, ast.Call) and node.args]


def keys_of(argument):
    """The keys that an argument can be, if they are written out."""
    if isinstance(argument, ast.IfExp):
        return [*keys_of(argument.body), *keys_of(argument.orelse)]
    is_text = isinstance(argument, ast.Constant) and isinstance(argument.value, str)
    return [argument.value] if is_text and "." in argument.value else []


def calls(*names):
    for call in CALLS:
        if getattr(call.func, "id", getattr(call.func, "attr", "")) in names:
            yield from ((key, call) for key in keys_of(call.args[0]))


def lacking(keys, part="handout"):
    return sorted(key for key in keys if wording(DEFAULT, part, key) is None)


def blanks(forms):
    texts = forms.values() if isinstance(forms, dict) else [forms]
    return {field for text in texts for _, field, _, _ in Formatter().parse(text) if field}


def subclasses(base):
    return {each for child in base.__subclasses__() for each in (child, *subclasses(child))}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_has_every_file_and_message(language):
    def files(code):
        return {path.relative_to(FOLDER / code) for path in (FOLDER / code).rglob("*.toml")}

    assert files(language) == files(DEFAULT)
    assert locale(language).html_tag
    for name in (name for name in files(DEFAULT) if name.parent.name in ("handout", "errors")):
        ours, theirs = (
            tomli.loads((FOLDER / c / name).read_text("utf-8")) for c in (DEFAULT, language)
        )
        assert theirs.keys() == ours.keys(), f"{language}/{name}"
        if name.parent == Path("errors"):
            assert [key for key in ours if blanks(ours[key]) != blanks(theirs[key])] == []


def test_every_error_has_its_message_and_fills_its_blanks():
    assert lacking((key for key, _ in calls("Message")), "errors") == []
    for key, call in calls("Message"):
        assert blanks(wording(DEFAULT, "errors", key)) <= {k.arg for k in call.keywords}, key


def test_every_limit_has_its_remedy():
    limited = (
        c for c in CALLS if getattr(c.func, "id", getattr(c.func, "attr", "")) == "too_large"
    )
    inline = (c.args[0] for c in limited if isinstance(c.args[0], ast.Call))
    assert lacking((f"{key}-remedy" for c in inline for key in keys_of(c.args[0])), "errors") == []


def test_every_phrase_and_rule_has_its_words():
    assert lacking(key for key, _ in calls("say", "plain", "Rule")) == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_rule_is_named_by_words_that_lead_into_its_formula(language):
    """Such as “By the complement,” or “So”, or nothing; never a title such as “Complement”."""
    meanings = [measure.meaning for measure in ALL_MEASURES.values()]
    rules = [key for key, _ in calls("Rule")]
    rules += [meaning.rule for meaning in meanings if isinstance(meaning, Definition)]
    leads = {key: wording(language, "handout", key) or "" for key in rules}
    ending = re.compile(r"(^|[,:.，：。则得故为有]|\b([Ss]o|is|are|[Tt]hen|[Hh]ence|gives)|所以)$")
    assert {key: lead for key, lead in leads.items() if not ending.search(lead)} == {}


def test_every_function_and_measure_has_its_notation():
    called = [name for name, f in FUNCTIONS.items() if f.shape.form == "call" and not f.shape.text]
    meanings = [measure.meaning for measure in ALL_MEASURES.values()]
    worded = {name for name in called if not lacking([f"words.{name}-of"])}
    worded |= {name for name in ALL_MEASURES if not lacking([f"words.{name}-measure"])}
    worded |= APPROXIMATIONS.keys()  # These are written as what they approximate.
    assert lacking(f"notation.{name}" for name in {*called, *ALL_MEASURES} - worded) == []
    assert lacking(f"words.{name}" for name, f in FUNCTIONS.items() if f.over_copies) == []
    assert lacking(meaning.rule for meaning in meanings if isinstance(meaning, Definition)) == []


def test_every_measure_that_the_code_builds_is_in_the_table():
    built = {name for source in SOURCES for name in re.findall(r'\bMeasure\("(\w+)"', source)}
    assert built - ALL_MEASURES.keys() == set()


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.code)
def test_every_mistake_has_its_words(mistake):
    reasons = [*mistake.swaps, *mistake.changes, *mistake.slips]
    assert reasons
    headings = [f"{reason}-if" for reason in mistake.changes]
    assert lacking(f"mistakes.{reason}" for reason in reasons + headings) == []
    assert f"`{mistake.code}`" in (ROOT / "docs" / "mistakes.md").read_text("utf-8")


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_every_kind_of_model_has_its_parts(kind):
    assert callable(kind.part("solve.{}.build").build)
    assert callable(kind.part("solve.{}.steps").derivers)
    assert callable(kind.part("handout.{}.narrator").narrator)
    assert {*kind.sections, *kind.files} <= Spec.model_fields.keys()


def test_every_detail_of_a_step_can_be_shown():
    for kind in KINDS:
        kind.part("solve.{}.steps"), kind.part("handout.{}.narrator")
    shown = {detail for narrator in subclasses(Narrator) for detail in narrator.details}
    assert subclasses(Detail) - shown == set()


def test_every_format_and_site_has_its_writer():
    for name, entry in FORMATS.items():
        assert callable(import_module(f"bayesspec.formats.{entry.module}").files)
        assert entry.templated or not lacking([f"index.{name}"])
    for site in QUIZ_SITES:
        assert callable(import_module(f"bayesspec.formats.banks.{site}").SITE.bank)
