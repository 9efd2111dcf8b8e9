"""What an author's own words already tell a student: which numbers, names and parameters."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from bayesspec.core.errors import SpecError
from bayesspec.language.letters import GREEK
from bayesspec.numbers.values import is_number, label
from bayesspec.query.tree import Const, walk
from bayesspec.solve.chance.tables.rows import REST
from bayesspec.spec.numbers import Params, arithmetic, read_number
from bayesspec.spec.parameter_space import inputs, words
from bayesspec.spec.placeholders import BLANK, fill
from bayesspec.spec.schema import Spec

_DIGITS = r"\d{1,3}(?:,\d{3}){1,9}(?![\d,])(?:\.\d{1,30})?|\d{0,30}\.\d{1,30}|\d{1,30}"
_NUMBER = re.compile(
    rf"(?<![A-Za-z_\d])(?P<sign>(?<![\w)])-)?(?P<top>(?:{_DIGITS})(?:[eE]-?\d{{1,2}})?)"
    rf"(?: ?/ ?(?P<bottom>{_DIGITS}))?(?P<unit> ?(?:%|‰|per ?cent))?"
)
_TEX_FRACTION = re.compile(r"\\[dt]?frac\s*(?:\{([\d.]+)\}|(\d))\s*(?:\{([\d.]+)\}|(\d))")
_ONE_IN = re.compile(r"(\d+) (?:\w+ ){0,2}(?:in|out of) (?:every )?(\d[\d,]*)")
_COUNTING = "one two three four five six seven eight nine ten eleven twelve"
_IN_WORDS: dict[str, Fraction | int] = {
    **{word: n for n, word in enumerate(_COUNTING.split(), start=1)},
    **{word: n for n, word in enumerate("一二三四五六七八九十", start=1)},
    "twice": 2,
    "两": 2,
    "half": Fraction(1, 2),
}
_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*|[〇零一二两三四五六七八九十百千万]+")


class Statement:
    """A reading that misses something only makes the sheet repeat it."""

    def __init__(self, markdown: str, spec: Spec, params: Params) -> None:
        self.parameters = inputs((blank[1] for blank in BLANK.finditer(markdown)), spec)
        self._text = unicodedata.normalize("NFKC", fill(markdown, params))
        self._numbers = set(_numbers(self._text))

    def has(self, numbers: Iterable[object]) -> bool:
        """Arithmetic comes as its value with its parts, and either will do. A 1 needs no saying."""
        pairs = (n if isinstance(n, tuple) else (n, None) for n in numbers)
        said = self._numbers
        return all(value in said or (parts and parts <= said) for value, parts in pairs)

    def has_most(self, numbers: Iterable[object]) -> bool:
        """Whether it has at least half of them. Words often stand for a 0 or a 1."""
        others = [n for n in numbers if (n[0] if isinstance(n, tuple) else n) not in (0, 1)]
        return 2 * sum(self.has([number]) for number in others) >= len(others)

    def names(self, word: str) -> bool:
        """Whether it uses this name. `A_1` is `A1`, and the article in “A coin” is no name."""
        text = re.sub(
            r"(?<=\w)_\{?(?=\d)|(^|(?<=[.?!] ))A (?=[a-z]{2})", "", self._text, flags=re.M
        )
        forms = {word.replace("_", " "), word, GREEK.get(word, word)}
        if len(word) == 1 and (title := unicodedata.name(word, "")).startswith("GREEK"):
            forms.add("\\" + title.split()[-1].lower().replace("lamda", "lambda"))
        spellings = "|".join(map(re.escape, forms))
        flags = re.IGNORECASE if len(word) > 2 else re.NOFLAG
        found = re.search(rf"(?<![A-Za-z\d])(?:{spellings})(?![A-Za-z\d])", text, flags)
        return bool(found) and (word != "a" or "$a" in text)

    def defines(self, letter: str, words: str) -> bool:
        """Whether one of its sentences has both the letter and these words for it."""
        wanted = unicodedata.normalize("NFKC", words).strip().rstrip(".。")
        sentences = re.split(r"[.。;]\s*", self._text)
        return any(wanted in each and f"${letter}$" in each for each in sentences)


def numbers_in(
    parts: Iterable[object], params: Params, parents: int = 0
) -> tuple[frozenset[object], frozenset[str]]:
    """The numbers and the words in some of a spec's values. A range has no numbers of its own.

    The first levels of a table are keyed by the states of so many `parents`, which have theirs.
    """
    numbers: set[object] = set()
    named: set[str] = set()
    pending = [(part, parents) for part in parts]
    for raw, depth in pending:
        if isinstance(raw, dict | list):
            states = (label(state) for state in raw if isinstance(state, str | int | Decimal))
            numbers.update(filter(is_number, states) if depth <= 0 else ())
            pending += (
                [(inner, depth - 1) for inner in raw.values()] if isinstance(raw, dict) else []
            )
        elif isinstance(raw, int | Decimal | str) and (raw not in REST or raw in params):
            named.update(words(raw, params))
            with suppress(SpecError):
                value, written = read_number(raw, params)
                nodes = () if written else walk(arithmetic(str(raw), params))
                atoms = frozenset(node.value for node in nodes if type(node) is Const)
                numbers.add((value, atoms - {1}))
    return frozenset(numbers), frozenset(named)


def _numbers(text: str) -> Iterator[Fraction | int]:
    yield from (_IN_WORDS[word] for word in _WORD.findall(text.lower()) if word in _IN_WORDS)
    text = _ONE_IN.sub(r"\g<0> \1/\2", text)
    text = _TEX_FRACTION.sub(r"\1\2/\3\4", text.replace("{,}", ",").replace("\\%", "%"))
    for number in _NUMBER.finditer(text.translate(str.maketrans("−⁄", "-/", "{}"))):
        top, bottom = (
            Fraction(part.replace(",", "")) for part in (number["top"], number["bottom"] or "1")
        )
        scale = 1000 if "‰" in number[0] else 100 if number["unit"] else 1
        with suppress(ZeroDivisionError):
            yield (-top if number["sign"] else top) / bottom / scale
