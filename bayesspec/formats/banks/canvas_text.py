"""An item's text as Canvas takes it, and within its limits."""

import re
from collections.abc import Callable

from bayesspec.core import limits
from bayesspec.document.nodes import Paragraph, Picture, Section
from bayesspec.document.phrases import Phrases
from bayesspec.formats.banks.items import Blocks, Item, Numeric
from bayesspec.formats.html import portable
from bayesspec.language import Message

# Canvas drops a longer text on import, and will not save an edited item with longer feedback.
_LONGEST_TEXT, _LONGEST_FEEDBACK = 16_384, 5_120
# It counts after it has rewritten the tags, and each picture's address to one about this long.
_SPARE, _ADDRESS = 100, "x" * 200
_TABLE = '<table border="1" cellpadding="4" style="text-align:center;'


def html(blocks: Blocks, say: Phrases, source: Callable[[Picture], str]) -> str:
    """A style on each cell would take much room. A bare paragraph would be read as plain text."""
    text = re.sub(r'<(t[dh]) style="[^"]*"', r"<\1", portable(blocks, say.language, source))
    text = text.replace('<table style="', _TABLE)
    return f'<div lang="{say.language}">{text}</div>'


def fitted(item: Item, say: Phrases) -> Item:
    """The item with its feedback cut to Canvas's limit. Text that is too long is an error."""
    if _length(item.text, say) > _LONGEST_TEXT:
        raise limits.too_large(Message("command.canvas-size", name=item.name), _LONGEST_TEXT)
    response = item.response
    if isinstance(response, Numeric):
        kept = list(response.mistakes)
        while _length([block for _, blocks in kept for block in blocks], say) > _LONGEST_FEEDBACK:
            kept.pop()
        response = response._replace(mistakes=kept)
    else:
        response = [o._replace(feedback=tuple(_shortened(o.feedback, say))) for o in response]
    return item._replace(solution=_shortened(item.solution, say), response=response)


def _length(blocks: Blocks, say: Phrases) -> int:
    return len(html(blocks, say, lambda _: _ADDRESS)) + _SPARE


def _shortened(blocks: Blocks, say: Phrases) -> Blocks:
    """Long parts go first, and what follows the answer sooner than its working."""
    if (excess := _length(blocks, say) - _LONGEST_FEEDBACK) <= 0:
        return blocks
    is_answer = (isinstance(block, Section) and block.role == "answer" for block in blocks)
    answer = next((n for n, found in enumerate(is_answer) if found), len(blocks))
    sizes = [_length([block], say) - _length([], say) for block in blocks]
    note = Paragraph(say("export.shortened"))
    excess += _length([note], say)
    kept = sorted(range(len(blocks)), key=lambda n: sizes[n] * ((n < answer) + 5 * (n > answer)))
    while kept and excess > 0:
        excess -= sizes[kept.pop()]
    return [*(blocks[n] for n in sorted(kept)), note]
