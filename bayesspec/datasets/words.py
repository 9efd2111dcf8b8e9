"""How a text is split into words."""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

_LETTERS = re.compile(r"[^\W_]+")
_HAN = re.compile("[\u3400-\u9fff]")


@cache
def _jieba() -> Any:
    with warnings.catch_warnings(action="ignore"):
        import jieba

        # Left to itself, it logs, and trusts a cache that anyone can write in the temporary folder.
        tokenizer = jieba.Tokenizer()
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


SPLITTERS: dict[str | None, Callable[[str], list[str]]] = {
    None: str.split,
    "spaces": str.split,
    "letters": lambda text: _LETTERS.findall(text.lower()),
    "chinese": lambda text: [word for word in _jieba().cut(text) if _LETTERS.search(word)],
}


def are_sentences(words: Iterable[str], are_alone: bool) -> bool:
    """Whether most of their Chinese is in runs too long for a word, or for a text's only word."""
    runs = [len(_HAN.findall(word)) for word in words if not word.isascii()]
    return 2 * sum(run for run in runs if run > 4 - are_alone) > sum(runs)
