"""The stamp of the model, which follows a printed form code."""

import re
from hashlib import sha256

import pandas as pd
import pytest

import bayesspec
from bayesspec.core.errors import UsageError
from bayesspec.spec.schema import Spec
from bayesspec.variants.forms import UNSTAMPED
from tests.samples import MODEL, RIGHT, question

PARAMS = "[params]\nrate = { value = 0.03, choices = [0.02, 0.04] }\n"
VARYING = PARAMS + MODEL.replace("0.03", '"rate"') + question("P(carrier | positive)")
DATA = PARAMS + '[data]\nfile = "rows.csv"' + question("rate * P(a)")


def code_on(sheet):
    return re.search(r"Form ([0-9A-Z-]+)", str(sheet))[1]


def printed(problem):
    return code_on(problem.variants(1)[0].solve(edition="student"))


def test_the_stamp_is_as_documented():
    model = (
        '{"group":{"status":{"p":{"carrier":"rate","healthy":"rest"}}},"table":{"test":{'
        '"given":"status","p":{"carrier":{"negative":"rest","positive":"99/100"},'
        '"healthy":{"negative":"rest","positive":"1/20"}}}}}'
    )
    bits = f"{int(sha256(model.encode()).hexdigest()[-5:], 16):020b}"
    signs = ["0123456789ABCDEFGHJKMNPQRSTVWXYZ"[int(five, 2)] for five in re.findall(".{5}", bits)]
    problem = bayesspec.loads(VARYING)
    assert printed(problem) == f"{problem.variants(1)[0].form}-{''.join(signs)}"


def test_each_key_of_a_spec_is_known_to_be_stamped_or_not():
    stamped = {
        "group",
        "table",
        "draw",
        "joint",
        "network",
        "define",
        "facts",
        "data",
        "naive_bayes",
        "evaluation",
        "decision",
        "graph",
        "chain",
        "process",
        "variable",
        "unknowns",
    }
    assert Spec.model_fields.keys() - UNSTAMPED == stamped


def test_a_changed_model_refuses_the_code_unless_it_has_no_stamp():
    code = printed(problem := bayesspec.loads(VARYING))
    changed = bayesspec.loads(VARYING.replace("0.05", "0.10"))
    with pytest.raises(UsageError, match="model has changed"):
        changed.variant(code)
    assert changed.variant(code[:-5]).params == problem.variant(code).params


@pytest.mark.parametrize(
    "text",
    [
        f'title = "New"\nlang = "zh"\nstatement = "Words."\n# A comment.\n{VARYING}',
        VARYING.replace("0.05", "5.0e-2").replace("\n", "\r\n"),
        VARYING.replace('positive = 0.99, negative = "rest"', 'negative = "rest", positive = 0.99'),
        VARYING + question("P(positive)"),
    ],
)
def test_the_same_model_in_other_words_keeps_its_codes(text):
    code = printed(problem := bayesspec.loads(VARYING))
    assert bayesspec.loads(text).variant(code.lower()).params == problem.variant(code).params


def test_the_data_is_part_of_the_model(folder):
    (folder / "rows.csv").write_bytes(b"kind\na\nb\n")
    code = printed(bayesspec.loads(DATA))
    (folder / "same.csv").write_bytes(b"\xef\xbb\xbfkind\r\na\r\nb\r\n")
    assert printed(bayesspec.loads(DATA.replace("rows.csv", "same.csv"))) == code
    (folder / "rows.csv").write_bytes(b"kind\na\nb\nb\n")
    with pytest.raises(UsageError, match="model has changed"):
        bayesspec.loads(DATA).variant(code)
    frames = [pd.DataFrame({"kind": list(rows)}) for rows in ("ab", "ab", "abb")]
    first, same, other = (printed(bayesspec.loads(DATA, data=frame)) for frame in frames)
    assert first == same != other


@pytest.mark.parametrize(
    ("writing", "reading"),
    [
        (["report", "a.bayes.toml", "--out", "out"], ["report", "a.bayes.toml"]),
        (["export", "a.bayes.toml", "--to", "moodle", "--out", "out/a"], ["solve", "a.bayes.toml"]),
        (["report", "--worksheet", "Q", "--out", "out"], ["report", "--worksheet", "Q"]),
    ],
)
def test_each_command_prints_the_stamp_and_checks_it(write_spec, command, folder, writing, reading):
    write_spec(VARYING, "a"), write_spec(RIGHT, "b")
    assert command(*writing, "--variants", 1).status == 0
    code = code_on("".join(p.read_text("utf-8") for p in folder.glob("out/*") if p.is_file()))
    assert command(*reading, "--form", code)[::2] == (0, "")
    bare = command(*reading, "--form", code[:-5])
    assert (bare.status, "no stamp" in bare.err) == (0, True)
    # A worksheet's stamp covers the problems that do not vary, too.
    name, text = ("b", RIGHT) if "Q" in writing else ("a", VARYING)
    write_spec(text.replace("0.05", "0.0501"), name)
    refused = command(*reading, "--form", code)
    assert (refused.status, "model has changed" in refused.err) == (2, True)
