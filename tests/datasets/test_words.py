import os
import subprocess
import sys
from fractions import Fraction

import pytest

from tests.samples import question
from tests.solve.data.problems import ask, inline, refusal

TYPED = [["FREE offer, free!", "spam"], ["Offer_ends at 5.", "ham"], ["?!", "ham"]]
CHINESE = [["免费领取礼物！", "广告"], ["今天下午考试，免费", "通知"]]


def texts(rows, role="multinomial", **keys):
    return inline("text kind", rows, {"class": "kind", role: ["text"], "smoothing": 1, **keys})


def test_letters_are_lower_case_runs_in_the_rows_and_in_a_query():
    problem = texts(TYPED, words="letters")
    # The vocabulary is free, offer, ends, at and 5.
    assert ask(problem, 'P("Free" in text | spam)') == Fraction(2 + 1, 3 + 5)
    assert ask(problem, 'likelihood(text = "Free: OFFER" | spam)') == Fraction(3 * 2, 8 * 8)
    assert ask(problem, 'freq("offer" in text)') == Fraction(2, 3)
    assert ask(problem, 'count(text = "Free offer free")') == 1
    problem = texts(TYPED, "bernoulli", words="letters")
    assert ask(problem, 'P("offer" in text | ham)') == Fraction(1 + 1, 2 + 2)


def test_spaces_keep_case_and_punctuation():
    assert ask(texts(TYPED), 'count("offer," in text)') == 1


def test_chinese_is_split_by_the_dictionary_without_punctuation():
    problem = texts(CHINESE, words="chinese")
    spaced = texts([["免费 领取 礼物", "广告"], ["今天下午 考试 免费", "通知"]])
    answer = ask(problem, 'P(广告 | text = "免费礼物。")')
    assert answer == ask(spaced, 'P(广告 | text = "免费 礼物")') == Fraction(2, 3)


@pytest.mark.parametrize("keys", [{}, {"words": "letters"}])
def test_chinese_sentences_are_not_taken_for_words(keys):
    fault = refusal(texts, CHINESE, **keys)
    assert (fault.code, '`words = "chinese"`' in fault.message) == ("bad-data", True)
    spaced = texts([["免费 礼物", "广告"], ["考试 通知", "通知"]], **keys)
    assert '`words = "chinese"`' in refusal(ask, spaced, 'P(广告 | text = "免费礼物")').message


def test_long_chinese_words_can_be_kept_whole():
    problem = texts([["中华人民共和国", "a"], ["美利坚合众国", "b"]], words="spaces")
    assert ask(problem, 'P(a | text = "中华人民共和国")') == Fraction(2, 3)


def test_the_dictionary_loads_quietly_and_leaves_no_file(write_spec, folder):
    spec = f'[data]\ncolumns = ["text", "kind"]\nrows = {CHINESE}\n'
    spec += '[naive_bayes]\nclass = "kind"\nmultinomial = ["text"]\nwords = "chinese"\n'
    path = write_spec(spec + question('P("礼物" in text | 广告)', expect='"1/3"'))
    command = [sys.executable, "-W", "error", "-m", "bayesspec", "check", path]
    run = subprocess.run(command, capture_output=True, env={**os.environ, "TMPDIR": str(folder)})
    assert (run.returncode, run.stderr, [*folder.iterdir()]) == (0, b"", [path])
