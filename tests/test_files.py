"""Which files a spec may read."""

import pytest

from tests.samples import RIGHT, question

TABLE = "secret\nhunter\nhunter\nother\n"
READERS = {
    ".csv": (TABLE, '[data]\nfile = "{}"' + question("P(hunter)")),
    ".bif": (
        "network n {}\nvariable secret { type discrete [ 2 ] { hunter, other }; }\n"
        "probability ( secret ) { table 0.5, 0.5; }\n",
        '[network]\nfile = "{}"' + question("P(hunter)"),
    ),
    ".svg": (
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><text>hunter</text></svg>',
        "statement = '![a]({})'\n" + RIGHT.replace("{", "{{").replace("}", "}}"),
    ),
}
each_reader = pytest.mark.parametrize("suffix", READERS)


@pytest.fixture
def reading(folder, write_spec, command):
    """Saves a file, and reports a spec in `week` that names it."""

    def run(suffix, saved, named=None, *options):
        content, spec = READERS[suffix]
        (folder / saved).parent.mkdir(parents=True, exist_ok=True)
        (folder / saved).write_text(content)
        return command(
            "report", write_spec(spec.format(named or f"../{saved}"), "week/a"), *options
        )

    return run


@each_reader
@pytest.mark.parametrize("place", [".private/a", ".a", "week/.a", "week/in/.private/deep/a"])
def test_a_hidden_file_is_never_read(reading, folder, suffix, place):
    run = reading(suffix, place + suffix)
    assert (run.status, "hidden" in run.err) == (2, True)
    assert not list(folder.glob("reports/a.*"))


@each_reader
def test_outside_its_folder_a_spec_reads_only_what_is_named_for_its_use(reading, suffix):
    for name in ["keys", "keys.txt", *(f"keys{other}" for other in READERS if other != suffix)]:
        run = reading(suffix, f"shared/{name}")
        assert (run.status, f"`{suffix}`" in run.err) == (2, True)
    assert reading(suffix, f"shared/keys{suffix.upper()}").status == 0
    assert reading(suffix, "week/in/keys.txt").status == 0


@each_reader
@pytest.mark.parametrize("target", [".private/a{}", "keys"])
def test_a_link_is_judged_by_where_it_leads(reading, folder, suffix, target):
    (folder / "week").mkdir()
    (folder / f"week/plain{suffix}").symlink_to(folder / target.format(suffix))
    assert reading(suffix, target.format(suffix), f"plain{suffix}").status == 2


def test_a_project_may_itself_be_in_a_hidden_folder(write_spec, command):
    write_spec(READERS[".csv"][1].format("a.csv"), ".course/a").with_name("a.csv").write_text(TABLE)
    assert command("check", ".course").status == 0


@pytest.mark.parametrize(
    ("saved", "named"), [("week/.keys", "keys"), ("keys.pem.csv~", "../k.csv")]
)
def test_a_remedy_names_no_file_that_could_not_be_read(reading, saved, named):
    run = reading(".csv", saved, named)
    assert "there is no file" in run.err and saved.removeprefix("week/") not in run.err
