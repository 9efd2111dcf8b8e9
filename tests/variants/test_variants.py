import json
from fractions import Fraction as F
from hashlib import sha256
from itertools import product

import pytest

import bayesspec
from bayesspec.core.errors import UsageError
from bayesspec.spec.placeholders import spoken
from bayesspec.variants.family import VariantFamily, check_variants
from bayesspec.variants.forms import StableRandom
from bayesspec.variants.sheets import Forms
from tests.variants.problems import SCREENING, checked, coin, run, saved

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
TENTHS = "x = { value = 0.5, from = 0.1, to = 0.9, step = 0.1 }"
HUGE = "\n".join(f"{n} = {{ value = 1, from = 1, to = 1000, step = 1 }}" for n in "abcd")
# In the documented order: by name (alarm, hit, rate), each from its smallest value.
COMBINATIONS = list(
    product(
        [F(2, 100), F(5, 100), F(10, 100)],
        [F(90, 100), F(95, 100), F(99, 100)],
        [F(n, 100) for n in range(1, 10)],
    )
)


def digest(text):
    return int(sha256(text.encode()).hexdigest(), 16)


def documented_order(size, seed):
    numbers = list(range(size))
    for i in range(size):
        j = i + digest(f"{seed}:{i + 1}") % (size - i)
        numbers[i], numbers[j] = numbers[j], numbers[i]
    return numbers


def documented_code(number):
    described = "alarm=1/50,1/20,1/10;hit=9/10,19/20,99/100;rate=1/100+1/100*9"
    whole = digest(f"{described}:{number}") % (32**6 // 81) * 81 + number
    signs = "".join(ALPHABET[whole // 32**n % 32] for n in range(5, -1, -1))
    return f"{signs[:3]}-{signs[3:]}"


def is_required(alarm, hit, rate):
    return rate * hit < (1 - rate) * alarm


def variants(text, count, seed=0):
    return check_variants(checked(text), count, seed, keep=True).variants


@pytest.mark.parametrize("seed", [0, 1, -3, 2027])
def test_the_order_and_the_codes_are_those_documented(seed):
    numbers = [n for n in documented_order(81, seed) if is_required(*COMBINATIONS[n])]
    found = variants(SCREENING, "all", seed)
    values = [tuple(v.values[name].value for name in ("alarm", "hit", "rate")) for v in found]
    assert values == [COMBINATIONS[n] for n in numbers]
    assert [v.form for v in found] == list(map(documented_code, numbers))
    assert [v.form for v in variants(SCREENING, 7, seed)] == [v.form for v in found[:7]]


@pytest.mark.parametrize("size", [1, 2, 3, 50])
def test_the_lazy_shuffle_is_the_plain_one(size):
    assert list(StableRandom("5").order(size)) == documented_order(size, 5)


@pytest.mark.parametrize(("count", "solved"), [("all", 45), (5, 5), (1000, 45)])
def test_the_counts_are_honest(tmp_path, capsys, count, solved):
    assert sum(is_required(*each) for each in COMBINATIONS) == 45
    assert run("check", saved(tmp_path, SCREENING), "--json", "--variants", count) == 0
    (spec,) = json.loads(capsys.readouterr().out)["specs"]
    assert spec["variants"] == {
        "checked": solved,
        "failed": 0,
        "possible": 45,
        "with_expect": solved,
        "only_solved": 0,
    }


def test_variants_with_nothing_to_meet_are_told_as_only_solved(command, write_spec):
    text = coin("x = { value = 0.5, choices = [0.2, 0.4] }", question='ask = "P(A)"\nexpect = 0.5')
    arguments = "check", write_spec(text), "--variants", "all"
    assert "2 of 2 variants: 0 with an `expect` to meet, 2 only solved" in command(*arguments).out
    counts = command(*arguments, "--json").specs[0]["variants"]
    assert (counts["with_expect"], counts["only_solved"]) == (0, 2)


def test_a_formula_right_only_in_the_base_problem_fails(tmp_path, capsys):
    path = saved(tmp_path, SCREENING.replace("(1 - rate) * alarm", "0.97 * alarm"))
    assert run("check", path) == 0
    assert run("check", path, "--variants", "all") == 1
    assert "fails, with rate = " in capsys.readouterr().out
    assert run("check", path, "--variants", "all", "--json") == 1
    (spec,) = json.loads(capsys.readouterr().out)["specs"]
    wrong = [each for each in COMBINATIONS if is_required(*each) and each[2] != F(3, 100)]
    assert (spec["status"], spec["variants"]["failed"]) == ("failed", len(wrong))
    assert {F(each["params"]["rate"]) for each in spec["failed_variants"]} == {w[2] for w in wrong}


def test_equal_choices_are_one():
    text = coin('x = { value = 0.5, choices = [0.5, "1/2", "50%", 0.25] }')
    assert sorted(spoken(v.values["x"]) for v in variants(text, 9)) == ["0.25", "0.5"]


@pytest.mark.parametrize(
    ("limits", "spellings"),
    [
        ("from = 0.05, to = 0.16, step = 0.05", {"0.05", "0.1", "0.15"}),
        ('from = "5%", to = "10%", step = "2.5%"', {"5%", "7.5%", "10%"}),
        ('from = "1/6", to = "1/2", step = "1/6"', {"1/6", "1/3", "1/2"}),
        ("from = 1e-6, to = 2e-6, step = 1e-6", {"0.000001", "0.000002"}),
    ],
)
def test_values_are_spelled_as_the_range_is(limits, spellings):
    found = variants(coin(f"x = {{ value = 0.1, {limits} }}"), "all")
    assert {spoken(variant.values["x"]) for variant in found} == spellings


@pytest.mark.parametrize(
    ("require", "possible"),
    [([], 10**12), (["a > 990"], 10**10), (["a < b"], None), (["P(A) < 0.5"], None)],
)
def test_a_huge_space_is_sampled(require, possible):
    base = checked(coin(HUGE, require, '"a / (a + b + c + d)"'))
    found = check_variants(base, 20, 0)
    assert (found.checked, found.failed, found.possible) == (20, 0, possible)
    assert check_variants(base, "all", 0).verdict.faults[0].code == "too-large"
    (first,) = check_variants(base, 1, 0, keep=True).variants
    assert Forms(base).named(first.form).variants[0].values == first.values


@pytest.mark.parametrize(
    "text", [coin(TENTHS, ["P(A) > 1"]), coin(TENTHS, ["x > 1"]), coin(HUGE, ["a < 0"], "0.5")]
)
def test_a_requirement_that_nothing_satisfies_is_an_error(text, monkeypatch):
    monkeypatch.setattr("bayesspec.core.limits.VARIANTS", 500)
    verdict = check_variants(checked(text), 3, 0).verdict
    assert verdict.status == "error"
    assert text.split("\n")[verdict.faults[0].line - 1].startswith("require")


@pytest.mark.parametrize(
    ("params", "require", "code"),
    [
        (TENTHS, ["P(A)"], "bad-query"),
        (TENTHS, ["A"], "bad-query"),
        (TENTHS, ["y < 1"], "unknown-name"),
        ("x = { value = 0.5, choices = [] }", [], "schema"),
        ("x = { value = 0.5, choices = [0.1], step = 1 }", [], "schema"),
        ("x = { value = 0.5, from = 0.1 }", [], "schema"),
        ("x = { value = 0.5, from = 0.1, to = 0.9 }", [], "schema"),
        ("x = { value = 0.5, from = 0.9, to = 0.1, step = 0.1 }", [], "schema"),
        ("x = { value = 0.5, from = 0.1, to = 0.9, step = 0 }", [], "schema"),
        ("x = { value = 0.5, from = 0, to = 1, step = 1e-99 }", [], "too-large"),
        (f'{TENTHS}\nz = "x / 2"\ny = {{ value = 0, choices = [0, "z"] }}', [], "schema"),
    ],
)
def test_a_plain_check_finds_faults_in_the_variants(params, require, code):
    (fault,) = checked(coin(params, require)).faults
    assert (fault.code, fault.line > 0) == (code, True)


def test_an_invalid_variant_fails_unless_it_is_ruled_out():
    params = "x = { value = 0.5, choices = [0.5, 0.7, 1.5] }"
    found = check_variants(checked(coin(params)), "all", 0)
    assert (found.verdict.status, found.checked, found.failed) == ("failed", 3, 1)
    assert found.failures[0].values["x"].value == F(3, 2)
    found = check_variants(checked(coin(params, ["P(A) > 0.6 and x < 1"])), "all", 0)
    assert (found.checked, found.failed, found.possible) == (1, 0, 1)


@pytest.mark.parametrize(("base", "failed"), [(0.5, 1), (0, 0)])
def test_an_answer_may_be_undefined_only_if_the_base_answer_is(base, failed):
    text = coin(f"x = {{ value = {base}, choices = [0, 0.5] }}", question='ask = "P(A | A)"')
    assert check_variants(checked(text), "all", 0).failed == failed


def test_a_derived_parameter_follows_its_source():
    text = coin(f'{TENTHS}\ny = "1 - x"', ["y < 0.25"], '"y"', 'ask = "P(A)"\nexpect = "1 - x"')
    found = check_variants(checked(text), 1, 0)
    assert (found.failed, found.possible) == (0, 2)


def test_a_mistyped_code_is_refused():
    base = checked(SCREENING)
    codes = VariantFamily(base).codes
    for number in range(0, 81, 8):
        code = documented_code(number).replace("-", "")
        assert codes.indices(f" {code.lower().replace('0', 'o').replace('1', 'l')} ") == [number]
        slips = {code[:at] + sign + code[at + 1 :] for at in range(6) for sign in [*ALPHABET, ""]}
        slips |= {code[:at] + code[at + 1] + code[at] + code[at + 2 :] for at in range(5)}
        for slip in slips - {code}:
            with pytest.raises(UsageError):
                codes.indices(slip)


@pytest.mark.parametrize(
    ("old", "new"),
    [("to = 0.09", "to = 0.1"), ("[0.9, 0.95,", "[0.8, 0.95,"), ("< 0.5", "> 0.5")],
)
def test_a_code_is_refused_once_the_parameters_change(old, new):
    (variant,) = variants(SCREENING, 1)
    reworded = SCREENING.replace("germ", "virus").replace("0.9, 0.95, 0.99", "0.99, 0.9, 0.95")
    assert Forms(checked(reworded)).named(variant.form).variants[0].values == variant.values
    with pytest.raises(UsageError):
        Forms(checked(SCREENING.replace(old, new))).named(variant.form)


def test_variants_from_python():
    problem = bayesspec.loads(SCREENING)
    for variant in problem.variants(3, seed=4):
        rate, hit, alarm = variant.params.values()
        assert variant.ask("P(positive)") == rate * hit + (1 - rate) * alarm
        assert problem.variant(variant.form).params == variant.params
        assert variant.form in repr(variant.solve(edition="student", choices=4))
        assert variant.check().status == "passed"
    with pytest.raises(UsageError, match=r"x = 1\.5"):
        bayesspec.loads(coin("x = { value = 0.5, choices = [1.5] }")).variants()


def test_variants_under_pytest(pytester):
    saved(pytester.path, SCREENING)
    pytester.runpytest("--bayes-variants", "all").assert_outcomes(passed=2 + 45)
    saved(pytester.path, coin("x = { value = 0.5, choices = [0.5, 1.5] }"))
    result = pytester.runpytest("--bayes-variants=9", "--bayes-seed=3")
    result.assert_outcomes(passed=1, failed=1, skipped=1)
    result.stdout.fnmatch_lines(["*fails, with x = 1.5", "*::variants[[]???-*]*"])
