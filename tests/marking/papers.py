"""A small exam, whose answers the tests work out from the numbers printed on each paper."""

SCREENING = """
title = "Screening"
statement = "Of all people {{ rate | percent }} carry a germ. A test finds {{ hit | percent }} of them, and flags {{ alarm | percent }} of the others."
[params]
rate = { value = 0.03, from = 0.02, to = 0.09, step = 0.01 }
hit = { value = 0.99, choices = [0.85, 0.92, 0.99] }
alarm = { value = 0.05, choices = [0.03, 0.07, 0.11] }
[group.status]
p = { carrier = "rate", healthy = "rest" }
[table.positive]
given = "status"
p = { carrier = "hit", healthy = "alarm" }
[[question]]
text = "How likely is a positive result?"
ask = "P(positive)"
expect = "rate * hit + (1 - rate) * alarm"
[[question]]
text = "How likely is someone who tests positive to be a carrier?"
ask = "P(carrier | positive)"
marks = 3
[[question]]
text = "Which is likelier of someone who tests positive?"
ask = "argmax(status | positive)"
"""  # noqa: E501

SOCKS = """
title = "Socks"
statement = "A drawer holds {{ b }} black socks and {{ g }} grey ones. Two are taken."
[params]
b = { value = 6, from = 7, to = 13, step = 1 }
g = { value = 4, from = 3, to = 6, step = 1 }
[draw.sock]
from = { black = "b", grey = "g" }
take = 2
[[question]]
text = "How likely are two black socks?"
ask = "P(count(sock = black) = 2)"
expect = "C(b, 2) / C(b + g, 2)"
marks = 2
[[question]]
text = "How likely is a second black sock?"
ask = "P(sock[2] = black)"
[[question]]
id = "why"
text = "Explain why the draws are dependent."
"""

DIE = """
title = "A die"
statement = "A fair die is thrown."
group.die.outcomes = "1..6"
[[question]]
text = "How likely is more than 4?"
ask = "P(die > 4)"
expect = "1/3"
"""

SHEET = """
title = "Midterm"
heading = "Probability I"
instructions = "**No** notes."
problems = [
  "screening.bayes.toml",
  { file = "socks.bayes.toml", questions = [1, "why"] },
  { file = "die.bayes.toml", choices = 4 },
]
"""
IDS = ["1.1", "1.2", "1.3", "2.1", "2.why", "3.1"]


def write_exam(folder, sheet=SHEET):
    for name, text in {"screening": SCREENING, "socks": SOCKS, "die": DIE}.items():
        (folder / f"{name}.bayes.toml").write_text(text, "utf-8")
    (folder / "exam.sheet.toml").write_text(sheet, "utf-8")
    return folder / "exam.sheet.toml"
