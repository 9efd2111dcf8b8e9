from fractions import Fraction as F

import pytest

from bayesspec.solve.chance.tables.bif import read_network
from tests.spec.networks import BY_ROWS, BY_TABLE, HEAD, WITH_REMARKS
from tests.spec.specs import asker, faults_of, only_fault

SPEC = '[network]\nfile = "n.bif"\n'
NETWORK = HEAD + BY_ROWS


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "n.bif").write_bytes(text.encode(encoding))
        return tmp_path / "a.bayes.toml"

    return save


@pytest.mark.parametrize(
    "text",
    [
        NETWORK,
        BY_ROWS + HEAD,
        HEAD + BY_TABLE,
        HEAD + WITH_REMARKS,
        "\ufeff" + NETWORK.replace("\n", "\r\n"),
        NETWORK.replace("\n", " "),
    ],
)
def test_each_way_of_writing_a_table_gives_the_same_network(saved, text):
    ask = asker(SPEC, saved(text))
    if_rain, if_dry = F(35 + 24 + 18, 100), F(5 + 12 + 2, 100)
    assert ask("P(rain = yes | wet)") == if_rain / (if_rain + 4 * if_dry)
    assert ask('P(wet | no, hose = "5-12")') == F(2, 5)


def test_names_of_any_kind(saved):
    text = """variable "the sky" { type discrete[3] { "a, b", "c; {d} // e", (0-5] }; }
    variable 天气 { type discrete [2] { very good, 1.50 }; }
    probability ("the sky") { table 0.5 0.25 0.25; }
    probability (天气 | "the sky") { ("c; {d} // e") 1 0; ((0-5]) 0.5 0.5; ("a, b") 0 1; }"""
    ask = asker(SPEC, saved(text))
    assert ask('P("the sky" = "c; {d} // e" | 天气 = "very good")') == F(2, 3)
    assert ask("P(天气 = 1.5)") == F(5, 8)


def test_a_rounded_row_is_scaled_and_marked(saved):
    path = saved(NETWORK.replace("0.5, 0.3, 0.2", "0.333, 0.333, 0.333")).with_name("n.bif")
    network = read_network(path)
    assert network["hose"].rows[()].probability("<5") == F(1, 3)
    assert network["hose"].rows[()].scaled
    assert not network["rain"].rows[()].scaled


def test_a_spec_can_add_to_a_network(saved):
    slip = '[table.slip]\ngiven = "rain"\np = { yes = 0.5, no = 0 }'
    assert asker(SPEC + slip, saved(NETWORK))("P(slip)") == F(1, 10)


@pytest.mark.parametrize(
    ("old", "new", "code", "place", "words"),
    [
        ("0.7, 0.3", "0.7, 0.2989", "not-a-partition", (9, 3), "sums to 0.9989"),
        ("0.7, 0.3", "0, 0", "not-a-partition", (9, 3), "sums to 0"),
        ("0.7, 0.3", "1.3, -0.3", "bad-probability", (9, 3), "-0.3"),
        ("0.7, 0.3", "1", "syntax", (9, 3), "2 are needed"),
        ("0.7, 0.3", "nan, 0.3", "syntax", (9, 3), "`nan` is not a number"),
        ("0.7, 0.3;", "0.7, 0.3", "syntax", (9, 3), "`;`"),
        ("(yes, <5)", "(yess, <5)", "unknown-name", (9, 3), "did you mean `yes`"),
        ("(yes, <5)", "(yes)", "syntax", (9, 3), "`rain` and `hose`"),
        ("(yes, <5)", "(no, on/off)", "schema", (9, 3), "twice"),
        ("  (yes, <5) 0.7, 0.3;\n", "", "missing-row", (7, 1), "`(yes, <5)`"),
        ("| rain", "| rian", "unknown-name", (7, 1), "`rain`"),
        ("probability ( rain ) { table 0.2, 0.8; }", "", "missing-row", (2, 1), "probabilities"),
        ("( rain ) { table", "( rain | wet ) { default", "cycle", (5, 1), "rain → wet → rain"),
        ("table 0.2, 0.8", "tabel 0.2, 0.8", "syntax", (5, 24), "`tabel`"),
        ("[ 3 ]", "[ 4 ]", "syntax", (3, 33), "lists 3"),
        ("<5, 5-12,", "1, 1.0,", "schema", (3, 1), "twice"),
        ("variable wet", "variable rain", "schema", (4, 1), "keep one"),
        ("variable wet", "varible wet", "syntax", (4, 13), "spelling"),
        ("discrete [ 3 ]", "continuous", "syntax", (3, 1), "type discrete"),
        ("0.6;\n}", "0.6", "syntax", (13, 3), "not finished"),
        ("network", "/* network", "syntax", (1, 1), "never closed"),
        (NETWORK, "<BIF></BIF>", "syntax", (1, 1), "XMLBIF"),
    ],
)
def test_a_fault_is_placed_in_the_bif_file(saved, old, new, code, place, words):
    path = saved(NETWORK.replace(old, new))
    fault = only_fault(SPEC, path)
    assert fault.path == str(path.with_name("n.bif"))
    assert (fault.code, (fault.line, fault.column)) == (code, place)
    assert words in fault.message


def test_the_faults_of_several_tables_come_together(saved):
    path = saved(NETWORK.replace("0.2, 0.8", "0.2, 0.9").replace("0.4, 0.6", "0.4"))
    assert [fault.line for fault in faults_of(SPEC, path)] == [5, 13]


def test_another_encoding_is_refused(saved):
    assert "UTF-8" in only_fault(SPEC, saved(NETWORK, "utf-16")).message


def test_a_default_for_a_vast_table_is_refused(saved):
    names = [f"v{n}" for n in range(60)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}\n" for name in names)
    text += f"probability ( {' '.join(names)} ) {{ default 0.5 0.5; }}"
    assert only_fault(SPEC, saved(text)).code == "too-large"
