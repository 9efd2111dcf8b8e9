"""Joint tables: as their author gave them, and with their margins."""

from itertools import product

from bayesspec.document.maths import Sign, row
from bayesspec.document.nodes import Block, Paragraph, Table
from bayesspec.document.numerals import numeral
from bayesspec.document.phrases import Filling
from bayesspec.document.symbols import name
from bayesspec.handout.narration.narrator import Narrator, cells, in_cell
from bayesspec.numbers.spelling import joint_value
from bayesspec.numbers.values import Label
from bayesspec.query.tree import Const
from bayesspec.solve.chance.tables.variables import JointSection
from bayesspec.solve.steps.step import is_decimal


def given(narrator: Narrator, table: JointSection, for_student: bool) -> list[Block]:
    """The last variable goes across. A student works out the cell that is the rest."""
    say, notation, written = narrator.say, narrator.notation, table.cells.written
    is_decimals = any(map(is_decimal, written.values()))

    def entry(cell: Label) -> Filling:
        if cell in written:
            return notation(written[cell])
        if not written or cell not in table.cells.weights:
            return notation(Const(table.cells.weights.get(cell, 0)))
        return "?" if for_student else in_cell(numeral(table.cells.probability(cell), is_decimals))

    *down, across = table.axes
    *before, last = map(name, table.of)
    rows = tuple(
        cells(*map(notation.state, heads), *(entry(joint_value(*heads, end)) for end in across))
        for heads in product(*down)
    )
    columns = (row(last, Sign("="), notation.state(state)) for state in across)
    is_shares = not written or table.cells.scaled
    key = "joint.given-shares" if is_shares else "joint.given"
    return [
        Paragraph(say(key, names=say.series([*before, last]))),
        Table(cells(*before, *columns), rows, "l" * len(down) + "c" * len(across)),
    ]
