"""An event as a clause, and a quantity as a noun phrase."""

from collections import Counter
from copy import copy as duplicate
from itertools import chain

from bayesspec.document.maths import Letter, Maths, Sign, row
from bayesspec.document.nodes import Text
from bayesspec.document.phrases import as_text
from bayesspec.document.symbols import label, separated
from bayesspec.document.symbols import name as named
from bayesspec.handout.narration.letters import Meaning
from bayesspec.handout.narration.naming import Name, is_chain, remainder_of
from bayesspec.handout.narration.rows import is_arranged
from bayesspec.handout.narration.tallies import Span, span_of
from bayesspec.handout.narration.words.labels import RELATIONS, LabelWords
from bayesspec.language.letters import GREEK
from bayesspec.query.tree import (
    Aggregate,
    Const,
    Expr,
    Measure,
    Op,
    Var,
    children,
    leaves,
    negation,
    operands,
    product_of,
)

_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MOST_NAMED = 5


class Wording(LabelWords):
    def __call__(self, expr: Expr) -> Text:
        """“at least one of the 4 rolls is 6”; “the largest of the 3 rolls”."""
        general, copy = self.naming.of_any_copy(expr)
        if text := self._authors(expr):
            return text if copy is None else self._at(general, copy, text)
        if text := self._authors(general):
            return self._at(general, copy or 0, text)
        return self._clause(expr) if self.naming.is_event(expr) else self._noun(expr)

    def meaning(self, name: Name, letter: Maths) -> Meaning | None:
        """What introduces a letter; nothing, for one that its author has made plain."""
        about, word, say = name.about, name.word, self.say
        is_event = self.naming.is_event(about)
        if text := self.described(word):
            if self.statement.defines(name.symbol, self.naming.described[word].text):
                return None
            text = text if name.copy is None else self._at(about, 0, text)
            return Meaning(letter, "event" if is_event else "quantity", say.unquoted(text))
        is_own = label(word) == label(name.symbol) or word.replace("_", "") == name.symbol
        is_own |= GREEK.get(word) == name.symbol
        is_defined = word in self.naming.definitions
        if word and self.statement.names(name.symbol) and (is_own or word in self.naming.described):
            return None
        if not is_defined and (type(about) is Const or (is_own and name.copy is None)):
            return None
        title = say("words.quoted", words=label(word)) if is_defined and not is_own else ()
        if is_defined and self._is_formula(about):
            formula = row(letter, Sign("="), self.spell(about))
            if not title:
                return Meaning(letter, "formula", as_text(formula))
            key = "words.titled-event" if is_event else "words.titled"
            return Meaning(letter, "quantity", say(key, title=title, formula=formula))
        is_single = self.naming.of_any_copy(about)[1] is None
        if name.copy is None and is_single and (state := self._label_of(about)):
            return Meaning(letter, "label", (say.plain("words.quoted", words=state),))
        if type(about) is Var and not is_event and name.copy is None and not is_defined:
            title = say("words.quoted", words=label(about.field or about.name))
            return Meaning(letter, "name", title)
        if type(about) is Var and is_event and not self._result(about):
            text = say("words.label-in-trial", words=label(about.name), i=Letter("i"))
            return Meaning(letter, "quantity", text)
        if is_event:
            clause = say.unquoted(self._clause(about), keeps_marks=False)
            if title:
                return Meaning(letter, "quantity", say("words.event-is", title=title, words=clause))
            return Meaning(letter, "event", clause)
        text = self._noun(about)
        if title and type(about) is Op and about.op in ("if", "+", "*"):
            text = say("words.prize-is", name=named(word), words=text)
        return Meaning(letter, "quantity", text)

    def in_full(self, event: Expr) -> Text:
        """A clause with no letters but its author's, as a question states what it counts."""
        wording = duplicate(self)
        wording._has_letter = self.naming.words.__contains__
        return wording(event)

    def _is_formula(self, expr: Expr) -> bool:
        """Whether it reads best in symbols: arithmetic, or events joined by signs."""
        if not self.naming.is_event(expr):
            return type(expr) is not Var and not self._terms(expr)
        if type(expr) is not Op or expr.op not in ("and", "or", "not"):
            return False
        parts = operands(expr, expr.op) if expr.op != "not" else list(expr.args)
        is_nested = any(type(part) is Op and part.op in ("and", "or") for part in parts)
        return is_nested or all(map(self._is_symbol, parts))

    def _is_symbol(self, expr: Expr) -> bool:
        """Whether the author has named it."""
        if type(expr) is Op and expr.op == "not":
            expr = expr.args[0]
        return expr in self.naming.words or (type(expr) is Var and self.naming.is_event(expr))

    def _part(self, event: Expr) -> Text:
        """A clause within another, where an event that has a name keeps it."""
        is_described = self.naming.words.get(event) in self.naming.described
        if event in self.naming.words and not is_described:
            return self.say("words.happens", event=self.show(event))
        return self(event)

    def _clause(self, event: Expr) -> Text:
        say, naming = self.say, self.naming
        if text := self.rows.clause(event):
            return text
        if (span := span_of(event)) and not self._has_letter(span.tally):
            return self._span(span)
        if naming.words_key(event):
            return self._call(event)
        if parts_of_division := remainder_of(event):
            return self._divided(*parts_of_division)
        general, copy = naming.of_any_copy(event)
        if copy is not None and len(leaves(event)) == 1:
            is_denied = type(event) is Op and event.op == "not"
            happening = negation(general) if is_denied else general
            if type(general) is Op and general.op == "!=":
                is_denied, happening = True, general._replace(op="=")
            if urn := self._urn_of(happening):
                draws = say("words.one-draw", i=copy or Letter("i"))
                draws = say("words.from-urn", draws=draws, name=named(urn))
                return say("words.is-drawn", draw=draws, outcome=self.outcome(general))
            outcomes = self.outcomes(happening)
            if is_arranged(self.problem, event) and (thing := self.rows.one_of(happening)):
                outcomes = dict.fromkeys(outcomes, thing)
            is_bare = self._label_of(happening) or len(list(naming.scope.names())) == 1
            fields = (var.field for var in leaves(happening) if type(var) is Var)
            is_bare = is_bare or bool(self._unit(happening) and not any(fields))
            return self._of_trials(
                "words.gives-not" if is_denied else "words.gives" if is_bare else "words.has",
                event,
                i=copy or Letter("i"),
                **outcomes,
            )
        if type(event) is not Op:
            return say("words.happens", event=self.show(event))
        if is_chain(event):
            return as_text(self.spell(event))
        if event.op in ("and", "or"):
            parts = operands(event, event.op)
            if any(type(part) is Op and part.op in ("and", "or") for part in parts):
                return say("words.happens", event=self.spell(event))
            link = "while" if event.op == "and" else "or-else"
            return say.listed(map(self._part, parts), link)
        if event.op == "not":
            return self._denial(event.args[0])
        return self._relation(event)

    def _divided(self, number: Expr, divisor: Expr, remainder: Expr) -> Text:
        key = "remainder" if remainder != Const(0) else "multiple-of"
        if divisor == Const(2) and remainder in (Const(0), Const(1)):
            key = "even" if remainder == Const(0) else "odd"
        is_worded = self.naming.words_key(number) and not self._has_letter(number)
        return self.say(
            f"words.{key}",
            quantity=self._noun(number) if is_worded else self.show(number),
            divisor=self.show(divisor),
            remainder=self.show(remainder),
        )

    def _denial(self, event: Expr) -> Text:
        if self._is_symbol(event):
            return self.say("words.fails", event=self.show(event))
        if type(event) is Op and event.op in _OPPOSITES:
            return self._clause(Op(_OPPOSITES[event.op], event.args))
        return self.say("words.is-false", clause=self(event))

    def _relation(self, event: Op) -> Text:
        say, (subject, *others) = self.say, event.args
        sizes = others[0].value if others and type(others[0]) is Const else None
        if event.op == "=" and isinstance(sizes, tuple) and isinstance(subject, Aggregate | Op):
            groups = (
                say("words.like-values", n=n, times=self._times(size))
                for size, n in Counter(sizes).items()
            )
            return say("words.has-pattern", groups=say.listed(groups), **self._blanks(subject))
        found = self.naming.of(subject) if type(subject) is Var else None
        is_label = type(subject) is Var and not (found and (found.word or found.copy is not None))
        is_worded = self.naming.words_key(subject) and not self._has_letter(subject)
        if not (is_label or is_worded) or event.op not in RELATIONS:
            return as_text(self.spell(event))
        return say(
            f"words.quantity-{RELATIONS[event.op]}",
            quantity=named(subject.field or subject.name)
            if type(subject) is Var
            else self._noun(subject),
            value=say.series(map(self.show, others), "or"),
        )

    def _times(self, count: int) -> Text:
        return self.say("words.twice") if count == 2 else self.say("words.times", n=count)

    def _span(self, span: Span) -> Text:
        tally, function = span.tally, self.naming.words_key(span.tally)
        if type(tally) is Aggregate and tally.op == "distinct" and type(tally.arg) is Var:
            # With more draws than values, what matters is whether every value comes up.
            states = ((typed := self.naming.variable(tally.arg)) and typed.states) or ()
            kinds = len(states)
            if 1 < kinds < tally.copies and kinds in (span.values.start, span.values.stop):
                key = "words.covers" if kinds in span.values else "words.misses"
                if key == "words.covers" and self.rows.only_counts and kinds <= _MOST_NAMED:
                    names = self.say.series(self.show(Const(state)) for state in states)
                    return self.say("words.covers-named", states=names)
                if kinds in span.values or (span.values.start == 1 and kinds > 2):
                    return self._of_trials(key, tally, **self._blanks(tally))
        blanks = self._blanks(tally)
        for way, k in span.wordings():
            if self.say.has(key := self._variant(f"{function}-{way}", tally)):
                return self.say(
                    key,
                    **{
                        **blanks,
                        "n": k,
                        "k": k,
                        "times": self._times(k),
                        "every": self.say("words.both" if k == 2 else "words.all"),
                    },
                )
        relation = "is" if way == "exactly" else way
        return self.say(f"words.quantity-{relation}", quantity=self._noun(tally), value=k)

    def _noun(self, quantity: Expr) -> Text:
        if self.naming.words_key(quantity):
            return self._call(quantity)
        if terms := self._terms(quantity):
            parts = [self._multiple(*term) for term in terms]
            return tuple(chain(parts[0], *(self.say("words.plus", words=p) for p in parts[1:])))
        if type(quantity) is not Var:
            return as_text(self.spell(quantity))
        text = self.say("words.value-of", name=named(quantity.field or quantity.name))
        general, copy = self.naming.of_any_copy(quantity)
        if copy is not None and not quantity.field:
            name = named(quantity.name)
            return self._of_trials(
                "words.value-in-trial", general, name=name, i=copy or Letter("i")
            )
        return text if copy is None else self._at(general, copy, text)

    def _terms(self, quantity: Expr) -> list[tuple[Expr, Expr]]:
        """The multiples that it is the sum of, if each is of a function that needs words."""
        terms = []
        for term in operands(quantity, "+"):
            *numbers, last = sorted(operands(term, "*"), key=lambda f: type(f) is not Const)
            is_named = last != quantity and last in self.naming.words
            if is_named or not self.naming.words_key(last) or leaves(product_of(numbers)):
                return []
            terms.append((product_of(numbers), last))
        return terms

    def _multiple(self, times: Expr, call: Expr) -> Text:
        if type(call) is Op and (call.op, len(call.args)) == ("count", 1):
            return self.say("words.case", value=self.show(times), clause=self._part(call.args[0]))
        text = self._call(call)
        is_once = times == Const(1)
        return text if is_once else self.say("words.multiple", times=self.show(times), words=text)

    def _call(self, call: Expr) -> Text:
        say, key = self.say, self.naming.words_key(call)
        if type(call) is Op and (call.op, len(call.args)) == ("count", 1):
            call = Op("if", (call.args[0], Const(1), Const(0)))
        if type(call) is Op and call.op == "if":
            cases = []
            while type(call) is Op and call.op == "if":
                event, value, call = call.args
                cases.append(say("words.case", value=self.show(value), clause=self._part(event)))
            return say("words.if-of", cases=say.clauses(cases), otherwise=self.show(call))
        if text := self.rows.position(call):
            return text
        if (
            type(call) is Aggregate
            and len({v.stretch for v in leaves(call.arg) if type(v) is Var and v.stretch}) > 1
        ):
            return self._shifted(call)
        is_bare = not children(call) and say.has(f"{key}-bare")
        text = self._of_trials(f"{key}-bare" if is_bare else key, call, **self._blanks(call))
        if type(call) is Measure and call.given:
            return say("words.given", words=text, given=self.show(call.given))
        return text

    def _shifted(self, total: Aggregate) -> Text:
        """Copies that are compared with their neighbours: the first two terms and the last."""
        terms = [
            self.show(self.naming.scope.at_copy(total.arg, k))
            for k in sorted({1, 2, total.copies})[: total.copies]
        ]
        listed = [*terms[:2], Sign("…"), terms[-1]] if total.copies > 3 else terms
        if total.op in ("sum", "min", "max", "increasing"):
            return self.say(f"words.{total.op}", values=separated(listed))
        key = "words.count-of-not-lowest" if total.op == "any" else f"words.{total.op}-of"
        return self.say(key, all=separated(listed))
