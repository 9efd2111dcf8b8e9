"""Numbers and answers as plain text, for messages, JSON and statements."""

from decimal import Decimal
from fractions import Fraction

from bayesspec.numbers.rounding import (
    LOSSLESS,
    SIGNIFICANT_DIGITS,
    shifted,
    significant,
    terminating,
)
from bayesspec.numbers.values import (
    EndlessDistribution,
    Exact,
    Infinite,
    JointValue,
    NoValue,
    Number,
    Scalar,
    Symbolic,
    Tie,
    Value,
    is_open,
)


def decimal_text(number: Number) -> str:
    """Twelve significant digits, as programs read them."""
    rounded = significant(number, SIGNIFICANT_DIGITS).normalize(LOSSLESS)
    return f"{rounded:f}" if -7 < rounded.adjusted() < SIGNIFICANT_DIGITS else f"{rounded:e}"


def fraction_text(number: Exact) -> str:
    # Python refuses to print an int of thousands of digits, but prints any Decimal.
    numerator = Decimal(number.numerator)
    return (
        f"{numerator}" if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)}"
    )


def label_text(state: Scalar) -> str:
    """A state as an author writes it."""
    if isinstance(state, Fraction) and (decimal := terminating(state)) is not None:
        return f"{decimal:f}"
    return value_text(state)


def joint_value(*parts: Scalar) -> JointValue:
    value = JointValue(", ".join(map(label_text, parts)))
    value.parts = parts
    return value


def value_text(value: Value) -> str:
    """An answer in full: a fraction in lowest terms, or a decimal if it is approximate."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, NoValue | Infinite):
        return str(value.value)
    if is_open(value):
        return repr(value)
    if isinstance(value, Decimal | Symbolic):
        return decimal_text(value)
    if isinstance(value, EndlessDistribution):
        if isinstance(law := value.spelled(), str):
            return law
        return "{ " + ", ".join(f'"{where}" = "{formula}"' for where, formula in law.items()) + " }"
    if isinstance(value, dict):
        entries = (f"{label_text(state)} = {value_text(p)}" for state, p in value.items())
        return "{ " + ", ".join(entries) + " }"
    if isinstance(value, tuple):
        members = value.states if isinstance(value, Tie) else value
        return "[" + ", ".join(map(label_text, members)) + "]"
    return fraction_text(value)


_LONGEST_VALUE = 200


def exact_and_decimal(value: Value) -> str:
    """An answer for a terminal: `297/782 ≈ 0.379795396419`."""
    text = value_text(value)
    if not isinstance(value, Fraction):
        return text if len(text) < _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
    decimal = decimal_text(value)
    relation = "=" if value.denominator.bit_length() < 99 and Fraction(decimal) == value else "≈"
    return f"{text} {relation} {decimal}" if len(text) < _LONGEST_VALUE else f"≈ {decimal}"


def prose_text(value: Number, percent: bool = False) -> str:
    """A number as a person writes it in a sentence: 0.3, 1/3, 7.5%, 33 1/3%."""
    if not isinstance(value, Exact):
        short = significant(value, 4)
        return f"{shifted(short, 2):f}%" if percent else f"{short:f}"
    if not percent:
        return label_text(value)
    hundredths = value * 100
    if terminating(hundredths) is not None or hundredths < 1:
        return f"{label_text(hundredths)}%"
    return f"{int(hundredths)} {value_text(hundredths % 1)}%"


def superscript(number: int) -> str:
    return str(number).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
