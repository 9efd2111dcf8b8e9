"""What a question tells its reader: enough to answer it, and nothing of the answer."""

from collections.abc import Iterator

from bayesspec.check.descriptions import plain_symbol
from bayesspec.core.errors import error
from bayesspec.document.maths import Sign, row
from bayesspec.document.nodes import Block, Paragraph
from bayesspec.document.phrases import Filling, Phrases, is_equation
from bayesspec.handout.narration import narrator_for
from bayesspec.handout.narration.narrator import Given, Narrator
from bayesspec.handout.statement import Statement
from bayesspec.language import Message
from bayesspec.language.letters import LETTER
from bayesspec.query.tree import Expr, Var, children, leaves
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.parameter_space import inputs, words
from bayesspec.spec.schema import Question, Spec


def givens(narrator: Narrator, asked: list[Expr], queries: list[Expr]) -> list[Block]:
    """What is `asked` about and the statement omits, and what the printed `queries` name."""
    problem, stated = narrator.problem, narrator.stated(asked)
    spec, names = problem.spec, problem.model.binder.names
    statement = Statement(spec.statement, spec, problem.params)
    is_chosen = spec.givens is not None
    unsaid = problem.variant.keys() - statement.parameters
    random = [word for word in names.definitions if names.definition(word).random]
    if isinstance(spec.givens, list):
        kept = [given for given in stated if not given.names.isdisjoint(spec.givens)]
        defined = [word for word in names.definitions if word in spec.givens]
    elif is_chosen or not spec.statement.strip():
        kept, defined = ([], []) if spec.givens is False else (stated, random)
    else:
        kept = [given for given in stated if _is_lacking(given, statement, problem)]
        defined = [
            word for word in random if unsaid & inputs(words(spec.define[word], spec.params), spec)
        ]
    printed = [*queries, *(names.definition(word).expr for word in defined)]
    printed += [expr for given in kept for expr in given.uses]
    needed = dict.fromkeys(n for expr in printed for n in _unexplained(expr, narrator, statement))
    meanings: list[Block] = []
    for word in needed if not is_chosen else ():
        about = [given for given in stated if word in given.names and given not in kept]
        states = narrator.named_states(word)
        if LETTER.fullmatch(word) and all(LETTER.fullmatch(s) for s in states):
            # Only its numbers can tie a bare letter to the story.
            kept += [] if any(map(statement.names, states)) else about
        elif about and not (states and all(map(statement.names, states))):
            meanings += narrator.meaning(word)
    defined = [word for word in names.definitions if word in defined or word in needed]
    blocks = narrator.some_givens(kept) + meanings
    return narrator.definitions(defined, blocks) + blocks


def lacking_in_solution(narrator: Narrator) -> list[Given]:
    """A solution shows each number where it is used, so a statement need only have most of them."""
    problem = narrator.problem
    statement = Statement(problem.spec.statement, problem.spec, problem.params)
    return [
        given
        for given in narrator.stated()
        if _is_lacking(given, statement, problem)
        and not (given.numbers and statement.has_most(given.numbers) and not problem.variant)
    ]


def meanings(narrator: Narrator, question: Question) -> list[Block]:
    """What the letters in a question's text stand for, unless it or the statement says so."""
    problem, naming = narrator.problem, narrator.notation.naming
    if problem.spec.givens is not None or not (naming.described or naming.definitions):
        return []
    text = Statement(question.text, problem.spec, problem.params)
    cues = narrator.say.plain("words.defining").split()
    untold = []
    for word in {**naming.definitions, **naming.described}:
        description = naming.described.get(word)
        symbol = (description and description.symbol) or plain_symbol(word)
        is_explained = narrator.notation.words.statement.names(symbol) or any(map(text.names, cues))
        untold += [word] if symbol and text.names(symbol) and not is_explained else []
    return narrator.definitions(untold)


def _is_lacking(given: Given, statement: Statement, problem: BuiltProblem) -> bool:
    # The statement may happen to hold the value of a varying parameter that it does not show.
    unsaid = problem.variant.keys() - statement.parameters
    is_said = given.numbers is not None and statement.has(given.numbers)
    return not is_said or bool(unsaid & inputs(given.words, problem.spec))


def _unexplained(expr: Expr, narrator: Narrator, statement: Statement) -> Iterator[str]:
    """The definitions and variables that printing this brings in, and the statement lacks."""
    word = narrator.notation.naming.words.get(expr) or (expr.name if type(expr) is Var else "")
    if word and statement.names(word):
        return
    yield from filter(None, [word, getattr(expr, "name", "")])
    for child in children(expr):
        yield from _unexplained(child, narrator, statement)


def shows_query(spec: Spec, index: int, query: Expr) -> bool:
    """A `text` is the whole question. Bare arithmetic under a statement is its answer's formula."""
    if spec.question[index].text.strip():
        return False
    if leaves(query) or not spec.statement.strip():
        return True
    if len(spec.question) > 1:
        raise error("schema", Message("spec.needs-text"), ("question", index, "ask"))
    return False


def suppositions(
    base: BuiltProblem, narrator: Narrator, question: Question, for_student: bool
) -> list[Block]:
    """What a question changes, and any parameter of it that nothing else on the sheet shows."""
    problem, say, notation = narrator.problem, narrator.say, narrator.notation
    spec = problem.spec
    if problem is base and not problem.variant:
        return []
    text = Statement(question.text, spec, problem.params)
    statement = Statement(spec.statement, spec, base.params)
    supposed = {word for word in problem.suppose if word in spec.params}
    untold = supposed - text.parameters
    shown = inputs((word for given in narrator.stated() for word in given.words), spec)
    untold |= problem.variant.keys() - statement.parameters - text.parameters - shown
    is_worded = question.text.strip() or not leaves(problem.bind(question.ask).expr)
    untold &= inputs(words(question.ask, spec.params), spec) if is_worded else set()
    clauses: list[Filling] = [
        say(
            "handout.instead" if problem.params[word] != base.params[word] else "handout.as-before",
            now=row(notation.name(word), Sign("="), notation(problem.params[word])),
            before=notation(base.params[word]),
        )
        for word in spec.params
        if word in untold or (word in supposed and statement.names(word))
    ]
    clauses += narrator.suppositions()
    blocks: list[Block] = []
    if clauses:
        blocks.append(Paragraph(say("handout.suppose", what=say.series(clauses))))
    # The question may give in its own words a new value for a number of the statement's.
    said = {
        word for word in supposed & statement.parameters if text.has([problem.params[word].value])
    }
    if supposed - text.parameters - said if for_student else supposed:
        before, after = (
            _all_givens(n, for_student) for n in (narrator_for(base, narrator.telling), narrator)
        )
        if changed := [block for block in after if block not in before]:
            blocks += _changes(changed, before, say)
    return blocks


def _changes(changed: list[Block], before: list[Block], say: Phrases) -> list[Block]:
    """Of a sentence that lists equations, only those that differ are said again."""
    texts = [block.text for block in changed if isinstance(block, Paragraph)]
    old = {part for block in before if isinstance(block, Paragraph) for part in block.text}
    new = [part for text in texts for part in text if part not in old]
    if new and len(texts) == len(changed) and all(is_equation((part,)) for part in new):
        return [Paragraph(say("handout.changed-to", facts=say.listed(new)))]
    return [Paragraph(say("handout.changed")), *changed]


def _all_givens(narrator: Narrator, for_student: bool) -> list[Block]:
    """With what each definition means, whether or not that has been said."""
    params, letters = narrator.problem.params, narrator.telling.letters
    definitions = narrator.notation.naming.definitions.items()
    names = (
        narrator.notation.name(w) for w, typed in definitions if typed.random or not for_student
    )
    meanings: list[Block] = [Paragraph(text) for name in names if (text := letters.meanings(name))]
    if not for_student:
        return narrator.givens() + meanings
    varying = [given for given in narrator.stated() if given.words & params.keys()]
    return narrator.some_givens(varying) + meanings
