import pytest

from bayesspec.variants.family import check_variants
from tests.variants.problems import checked

N = "n = { value = 2, from = 2, to = 4 }"
COINS = '[group.coin]\noutcomes = ["y", "n"]\nrepeat = '


def spec(params=N, model=COINS + "2", question='ask = "P(y in coin)"', shown="n"):
    statement = f'statement = "Toss {{{{ {shown} }}}} coins."'
    return f"{statement}\n[params]\n{params}\n{model}\n[[question]]\n{question}\n"


@pytest.mark.parametrize(
    "text",
    [
        spec(),
        spec(N + '\nm = "n + 1"', shown="m"),
        spec(shown="n | percent"),
        spec(question='ask = "P(coin[1] = n)"'),
        spec(question='ask = "P(y in coin)"\nexpect = "1 - 2^-n"'),
        spec(model=COINS + '2\n[variants]\nrequire = ["n > 2"]'),
        spec("n = 2", question='ask = "P(y in coin)"\nwith = { n = 3 }'),
        spec(question='ask = "P(y in coin)"\ntext = "Of {{ n }}?"').replace("Toss {{ n }}", ""),
        spec(model='[data]\ncolumns = ["c"]\ncounts = { y = 1, z = 2 }', question='ask = "P(y)"'),
    ],
)
def test_a_number_that_changes_only_in_the_text_is_an_error(text):
    (fault,) = checked(text).faults
    assert (fault.code, fault.line) == ("schema", 3) and "text_only" in fault.message


@pytest.mark.parametrize(
    "text",
    [
        spec(N.replace(" }", ", text_only = true }")),
        spec("n = 2"),
        spec(model=COINS + '"n"'),
        spec(N + '\nm = "n + 1"', COINS + '"m"'),
        spec(N + '\nm = "n + 1"', COINS + '"n"', shown="m"),
        spec(question='ask = "n * P(y in coin)"'),
        spec(model=COINS + '2\n[define]\nfew = "count(coin = y) < n"', question='ask = "P(few)"'),
        spec(N + "\nm = 2", COINS + '"m"', 'ask = "P(y in coin)"\nwith = { m = "n" }'),
        spec(model='[facts]\nevents = ["A"]', question='ask = "P(A)"\nassume = ["P(A) = 1 / n"]'),
        spec(model='[data]\ncolumns = ["c"]\ncounts = { y = "n", z = 2 }', question='ask = "P(y)"'),
    ],
)
def test_any_use_of_it_will_do(text):
    assert checked(text).status == "unchecked"


def test_text_only_keeps_the_form_codes():
    used, marked = spec(model=COINS + '"n"'), spec(N.replace(" }", ", text_only = true }"))
    first, second = (
        check_variants(checked(text), 3, 0, keep=True).variants for text in (used, marked)
    )
    assert [each.form for each in first] == [each.form for each in second]
