from bayesspec.report.narration.narrator import Narrator as NARRATOR  # noqa
