"""The words for labels, for trials, and for what a trial gives.

A label may be a noun, a verb or an adjective, so no sentence here gives one an article or inflects
it, unless the statement does or the catalogue lists it as a noun.
"""

from collections.abc import Callable
from functools import cached_property

from bayesspec.document.maths import Letter, Maths, Sign, Words
from bayesspec.document.nodes import Paragraph, TeX, Text
from bayesspec.document.nouns import Noun, known_nouns
from bayesspec.document.phrases import Filling, as_text
from bayesspec.document.symbols import label, separated
from bayesspec.document.symbols import name as named
from bayesspec.handout.narration.naming import VAGUE, Naming
from bayesspec.handout.narration.rows import RowWords, is_arranged
from bayesspec.handout.statement import Statement
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    assignment,
    children,
    leaves,
    walk,
)
from bayesspec.solve.problem import BuiltProblem
from bayesspec.spec.placeholders import fill

RELATIONS = {
    "=": "is",
    "!=": "is-not",
    "in": "is",
    "<": "below",
    "<=": "at-most",
    ">": "above",
    ">=": "at-least",
}
_LISTS = ("units", "results")
# “Ball 2” would be taken for the ball with that number.
_OF_ONE_DRAW = {f"words.{key}" for key in ("gives", "gives-not", "stretch", "value-in-trial")}
_PLACES = ("first", "second", "third")
Shown = Callable[[Expr], Maths]


class LabelWords:
    """`show` gives an expression's notation, and `spell` gives it without its own letter."""

    def __init__(self, problem: BuiltProblem, naming: Naming, show: Shown, spell: Shown) -> None:
        self.problem, self.naming, self.say = problem, naming, naming.say
        self.show, self.spell = show, spell
        self.rows = RowWords(problem, self.say, show)
        self._has_letter: Callable[[Expr], bool] = naming.has
        self._units, self._results = (known_nouns(self.say, f"words.{k}") for k in _LISTS)

    @cached_property
    def statement(self) -> Statement:
        return Statement(self.problem.spec.statement, self.problem.spec, self.problem.params)

    def described(self, word: str) -> Text:
        """The author's words for a key of `[describe]`."""
        if word not in self.naming.described:
            return ()
        from bayesspec.document import prose

        text = fill(self.naming.described[word].text, self.problem.params).strip().rstrip(".。")
        blocks = prose.blocks(text, self.problem.setup.folders)
        return self.say.sentences(b.text for b in blocks if isinstance(b, Paragraph)) or (
            (text,) if text else ()
        )

    def briefly(self, event: Expr) -> Text:
        """An event as a noun: its label or its description if it has one, and else its notation."""
        is_single = self.naming.of_any_copy(event)[1] is None
        has_words = is_single and (self._label_of(event) or self._authors(event))
        return self.outcome(event) if has_words else as_text(self.show(event))

    def outcome(self, event: Expr) -> Text:
        """What one trial may give, as a noun: “6”, “a value above 4”, “girl with month 3”."""
        say, event = self.say, self.naming.of_any_copy(event)[0]
        text = self._authors(event)
        # Words for copy i do not say what any copy gives.
        if text and not (TeX("i") in text and assignment(event)):
            return say("words.quoted", words=text)
        if state := self._label_of(event):
            return say("words.label", name=named(state))
        if type(event) is Op and event.op in ("and", "or"):
            return say.series(map(self.outcome, event.args), "with" if event.op == "and" else "or")
        if type(event) is Op and event.op == "not":
            return say("words.other-than", outcome=self.outcome(event.args[0]))
        var, *values = children(event) or [event]
        is_plain = type(event) is Op and event.op in RELATIONS
        if not is_plain or type(var) is not Var or {*map(type, values)} != {Const}:
            return as_text(self.show(event))
        assert type(event) is Op
        relation, value = RELATIONS[event.op], say.series(map(self.show, values), "or")
        is_only = sum(1 for _ in self.naming.scope.names()) == 1
        is_only |= not var.field and bool(self._unit(var))
        if (is_only or self._urn_of(event)) and all(self._is_telling(value) for value in values):
            return say(f"words.value-{relation}", value=value)
        return say(f"words.named-{relation}", value=value, name=named(var.field or var.name))

    def kind(self, about: Expr) -> Text:
        """Several things that have a state, or give an event: “women”, “S's”, “red items”."""
        if type(about) is Const:
            return self.rows.plural(about)
        about = self.naming.of_any_copy(about)[0]
        if (pair := assignment(about)) and self._label_of(about):
            return self.rows.plural(Const(pair[1]))
        return self.say("counting.items-giving", outcome=self.outcome(about))

    def are(self, event: Expr) -> Text:
        """What several things are: “women”, or else just “red”."""
        return self.rows.inflected(self._label_of(event)) or self.outcome(event)

    def outcomes(self, event: Expr) -> dict[str, Filling]:
        """What a trial gives, also as `one` of them and as `many`: “a head”, “heads”."""
        outcome, noun = self.outcome(event), self._result(event)
        one, many = noun or (outcome, outcome)
        return {"outcome": outcome, "one": one, "many": many}

    def values_of(self, field: Const) -> Filling:
        """“suits”, or “values of pip” for a name whose plural is not known."""
        noun = self._units.get(str(field.value))
        return noun.many if noun else self.say("words.values-of", name=self.show(field))

    def _result(self, event: Expr) -> Noun | None:
        event = self.naming.of_any_copy(event)[0]
        return None if self._authors(event) else self._results.get(self._label_of(event))

    def _unit(self, about: Expr) -> Noun | None:
        """What one trial is, if its variable's name says so: a toss, a card."""
        variables = {node.name: node for node in walk(about) if type(node) is Var}
        if len(variables) != 1 or is_arranged(self.problem, about):
            return None
        name, var = variables.popitem()
        noun = self._units.get(name)
        # A yes/no variable called `toss` names its own result.
        return None if noun and name in noun and self.naming.is_event(var) else noun

    def _urn_of(self, event: Expr) -> str:
        """The draw that it is about, if another variable has the same state."""
        var, state = assignment(event) or (None, None)
        if not var or not isinstance(state, str) or var.field:
            return ""
        is_repeated = (typed := self.naming.variable(var)) and typed.copies
        is_shared = len(self.naming.scope.owners(state)) > 1
        return var.name if is_shared and is_repeated and var.name in self.problem.spec.draw else ""

    def _is_telling(self, state: Expr) -> bool:
        return type(state) is Const and str(state.value).lower() not in VAGUE

    def _label_of(self, event: Expr) -> str:
        """The one word that says it: a yes/no variable's name, or a state of just one variable."""
        if type(event) is Var:
            return label(event.name) if self.naming.is_event(event) else ""
        _, state = assignment(event) or (None, None)
        if not isinstance(state, str) or state.lower() in VAGUE:
            return ""
        return label(state) if len(self.naming.scope.owners(state)) == 1 else ""

    def _variant(self, key: str, about: Expr) -> str:
        """The message's form for a described outcome or for draws, if there is one."""
        draws, naming = self.problem.spec.draw, self.naming
        own = [draws[v.name] for v in walk(about) if type(v) is Var and v.name in draws]
        # To count draws with replacement is to count free choices.
        is_counted = self.rows.only_counts and all(draw.replace for draw in own)
        is_drawn = bool(own)
        each = naming.of_any_copy(about.arg)[0] if type(about) is Aggregate else None
        unit, is_noun = self._unit(about), each and self._result(each)
        # A roll “is” a 6, but “gives” a value above 4.
        unit = None if each and self.naming.is_event(each) and not assignment(each) else unit
        is_whole = not any(type(node) is Var and node.stretch for node in walk(about))
        forms = {
            f"{key}-described": each and self._authors(each),
            f"{key}-counted": is_counted,
            f"{key}-placed": is_drawn and is_arranged(self.problem, about),
            f"{key}-chosen": any(draw.ordered is False for draw in own),
            f"{key}-noun-drawn": is_noun and is_drawn,
            f"{key}-noun": is_noun,
            f"{key}-kind": each and is_drawn and is_whole and self._label_of(each),
            f"{key}-label": each and not is_drawn and self._label_of(each),
            f"{key}-unit-drawn": unit and is_drawn,
            f"{key}-unit": unit and not (is_drawn and key in _OF_ONE_DRAW),
            f"{key}-drawn": is_drawn,
        }
        return next((form for form, fits in forms.items() if fits and self.say.has(form)), key)

    def _of_trials(self, key: str, about: Expr, **fillings: Filling) -> Text:
        unit, units = self._unit(about) or self._units["item"]
        return self.say(self._variant(key, about), unit=unit, units=units, **fillings)

    def _authors(self, expr: Expr) -> Text:
        return self.described(self.naming.words.get(expr, ""))

    def _at(self, about: Expr, copy: int, text: Text) -> Text:
        """An author's words for any copy. They may place the copy's number, as `$i$`."""
        number: Filling = copy or Letter("i")
        if TeX("i") in text:
            return tuple(p for part in text for p in as_text(number if part == TeX("i") else part))
        key = "words.in-trial" if self.naming.is_event(about) else "words.of-trial"
        return self._of_trials(key, about, words=text, i=number)

    def _blanks(self, call: Expr) -> dict[str, Filling]:
        """What the words of any function may use. The catalogue's comments say what each is."""
        say = self.say
        if type(call) is not Aggregate:
            args = call.args if isinstance(call, Op | Measure) else ()
            parts = list(map(self.show, args))
            every = (
                say.listed(parts) if parts and Words not in map(type, parts) else say.series(parts)
            )
            places = dict(zip(_PLACES, parts, strict=False))
            return {"all": every, "values": every, "rest": say.series(parts[1:]), **places}
        arg, n = call.arg, call.copies
        trials = self._of_trials("words.trials", arg, n=n)
        if stretch := next((v.stretch for v in leaves(arg) if type(v) is Var and v.stretch), None):
            ends = self.naming.scope.written_ends.get(stretch, stretch)
            trials = self._of_trials("words.stretch", arg, first=ends[0], last=ends[-1])
        if urn := self._urn_of(arg):
            trials = say("words.from-urn", draws=trials, name=named(urn))
        blanks: dict[str, Filling] = {"n": n, "copies": n, "trials": trials}
        if self.naming.is_event(arg):
            words = self._authors(self.naming.of_any_copy(arg)[0])
            blanks |= {**self.outcomes(arg), "words": words, "kind": self.kind(arg)}
        if type(arg) is Var and arg not in self.naming.words:
            word = named(arg.field or arg.name)
            values = say("words.values", n=n, name=word)
            values = say("words.values-in", name=word, trials=trials) if stretch else values
            if self._unit(arg) and not arg.field:
                values = trials
            elif noun := self._units.get(arg.field):
                values = say("words.values-of-trials", values=noun.many, trials=trials)
            return blanks | {"name": word, "values": values}
        if "outcome" in blanks:
            return blanks | {"name": blanks["outcome"], "values": blanks["trials"]}
        copies = [self.show(self.naming.scope.at_copy(arg, k)) for k in sorted({1, 2, 3, n})[:n]]
        listed = [copies[0], Sign("…"), copies[-1]] if n > 3 else copies
        return blanks | {"name": self.show(arg), "values": separated(listed)}
